"""Forks an interpreter for each run, at the last step of its start. `sandbox/helpers/server.rs` has the protocol.

`sitecustomize` calls `serve`. A child returns from that call, so the interpreter itself runs the script,
with the same stack, `__main__`, tracebacks and exit codes as ever.
"""

import os
import sys
import time

from judge_shutdown import Shutdown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ALL_CHILDREN = 0x40000000
LARGEST_MESSAGE = 64 << 10
LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT, PATH_BENEATH, READ_FILES_AND_FOLDERS = 445, 446, 1, 0b1100
WORK = os.getcwd()
TYPICAL = """
def lines(path): return [line.split() for line in open(path)]
for n in sorted({1.5, 2}): print(f"{n * 2 // 1}", *map(int, "1 2".split()), lines("/dev/null"), flush=True)
"""


class Asked(set):  # type: ignore[type-arg]
    """The modules that were looked for, each of which a program's own file might have hidden."""

    def find_spec(self, name: str, *_: object) -> None:
        self.add(name)


def finish_starting() -> None:
    """Leaves no sign of how this file got here, and lets the system's own customisations run."""
    del sys.modules[__name__], sys.modules["judge_shutdown"], os.environ["PYTHONPATH"]
    sys.path[:] = [folder for folder in sys.path if folder not in (".", WORK)]
    for folder in ".", WORK:
        sys.path_importer_cache.pop(folder, None)
    own, site = sys.modules.pop("sitecustomize"), sys.modules["site"]
    site.execsitecustomize()
    sys.modules.setdefault("sitecustomize", own)
    if site.ENABLE_USER_SITE:
        site.execusercustomize()
    # Each child would otherwise search for that again, and ask whether the script is an archive.
    vars(site)["execusercustomize"] = lambda: None
    if sys.argv[0].endswith(".py"):
        sys.path_importer_cache[sys.argv[0]] = None


def preload(name: str) -> None:
    if not name.endswith(".py"):
        __import__(name)
        return
    # A driver of the judge's, under the path that it has beside the script.
    module = sys.modules[name[:-3]] = type(sys)(name[:-3])
    module.__file__ = path = os.path.join(os.path.dirname(sys.argv[0]), name)
    with open(name, "rb") as source:
        exec(compile(source.read(), path, "exec"), vars(module))


def resident(pages: bytes = b"") -> int:
    if not pages:
        with open("/proc/self/statm", "rb") as file:
            pages = file.read()
    return int(pages.split()[1]) * os.sysconf("SC_PAGESIZE")


def unmapped_in_a_child() -> int:
    if not os.fork():
        exec(TYPICAL, {})
        os._exit(0)
    return max(0, resident() - os.wait4(-1, 0)[2].ru_maxrss * 1024)


def check_nothing_is_shared() -> None:
    """A file or shared memory could carry something from one run to the next, and a thread is lost in a fork."""
    with open("/proc/self/maps", "rb") as file:
        maps = file.read()
    # The standard three, and the one that lists them.
    holds_files = len(os.listdir("/proc/self/fd")) > 4
    if holds_files or len(os.listdir("/proc/self/task")) > 1 or b" rw-s " in maps or b" rwxs " in maps:
        raise OSError("this Python starts with a thread, a file or shared memory that all runs would share")


def system_calls() -> "Any":
    """Makes a system call by its number."""
    try:
        # The package around it takes longer to load than the interpreter does.
        ctypes = __import__("_ctypes")
    except ImportError:
        raise OSError("this Python has no ctypes, which the landlock level needs; use your system's own") from None
    # A program that imports it has loaded a C library, which its end must allow for.
    del sys.modules["_ctypes"]
    call, address = ctypes.call_function, ctypes.dlsym(ctypes.dlopen(None), "syscall")
    return lambda *arguments: call(address, arguments)


def confine(ruleset: int, system_call: "Any") -> None:
    """Enters the Landlock rules of one run, as `sandbox/confinement/landlock.rs` does for a cold one."""
    itself = os.open("/proc/self", os.O_PATH)
    rule = READ_FILES_AND_FOLDERS.to_bytes(8, sys.byteorder) + itself.to_bytes(4, sys.byteorder)
    if system_call(LANDLOCK_ADD_RULE, ruleset, PATH_BENEATH, rule, 0) or system_call(LANDLOCK_RESTRICT, ruleset, 0):
        raise PermissionError
    os.close(itself)
    os.close(ruleset)


def has_children() -> bool:
    try:
        os.waitpid(-1, os.WNOHANG | ALL_CHILDREN)
    except ChildProcessError:
        return False
    return True


def fork_each_run(channel: int, signals: "Any") -> None:
    """Returns in each child."""
    while True:
        child = os.fork()
        if not child:
            return
        ended, status, usage = os.wait4(-1, ALL_CHILDREN)
        if ended != child or not os.WIFEXITED(status) or has_children() or signals.sigpending() - {signals.SIGCHLD}:
            os._exit(1)
        micros = (usage.ru_utime + usage.ru_stime) * 1e6
        os.write(channel, b"%d %d %d" % (os.WEXITSTATUS(status), micros, usage.ru_maxrss * 1024))


def take_run(socket: "Any", asked: Asked, system_call: "Any") -> None:
    words, [(_, _, descriptors)], _, _ = socket.recvmsg(LARGEST_MESSAGE, 32)
    socket.close()
    for own, passed in enumerate(memoryview(descriptors).cast("i")):
        if own == 3:
            confine(passed, system_call)
        else:
            os.dup2(passed, own)
            os.close(passed)
    own_modules, *arguments = os.fsdecode(words).split("\0")[:-1]
    if not asked.isdisjoint(own_modules.split("/")):
        raise ImportError
    sys.argv += arguments
    getattr(sys, "orig_argv", []).extend(arguments)
    os.chdir(WORK)
    os.setpgid(0, 0)
    # The standard `random` sees to this itself.
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()


def serve(cpu_before: float, pages_before: bytes) -> None:
    """Is told what the interpreter had used before it came to the judge's own code."""
    asked = Asked()
    sys.meta_path.insert(0, asked)
    sockets, signals, _ = map(__import__, ["_socket", "_signal", "resource"])
    system_call = system_calls() if os.environ.pop("JUDGE_LANDLOCK", "") else None
    own_cpu, own_memory = time.process_time() - cpu_before, max(0, resident() - resident(pages_before))
    finish_starting()
    shutdown = Shutdown()
    for name in os.environ.pop("JUDGE_PRELOAD").split():
        preload(name)
    sys.meta_path.remove(asked)
    sys.stdout.flush()
    sys.stderr.flush()
    check_nothing_is_shared()
    socket = sockets.socket(fileno=os.dup(2))
    os.dup2(0, 1)
    os.dup2(0, 2)
    os.chdir("/")
    usual_mask = signals.pthread_sigmask(signals.SIG_BLOCK, signals.valid_signals())
    shutdown.keep_what_exists()
    socket.send(b"ready %d %d %d" % (own_cpu * 1e6, own_memory, unmapped_in_a_child()))
    fork_each_run(socket.fileno(), signals)
    take_run(socket, asked, system_call)
    shutdown.begin_run()
    signals.pthread_sigmask(signals.SIG_SETMASK, usual_mask)
