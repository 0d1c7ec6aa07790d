"""Forks an interpreter for each run, at the last step of its start. `sandbox/helpers/server.rs` has the protocol.

That step is to ask `sys.path_hooks` whether the script is an archive. A child returns from that question, so the
interpreter itself runs the script, with the same stack, `__main__`, tracebacks and exit codes as ever.

After a fork, each process pays for every page that it touches. So both do as little as they can.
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
REHEARSALS = 12
# The descriptor after the standard three and the socket.
RULESET = 4
WORK, ENCODED_WORK = os.getcwd(), os.getcwdb()
TYPICAL = """
def lines(path): return [line.split() for line in open(path)]
for n in sorted({1.5, 2}): str([f"{n * 2 // 1}", *map(int, "1 2".split()), lines("/dev/null")])
"""


class Asked(set):  # type: ignore[type-arg]
    """The modules that were looked for, each of which a program's own file might have hidden."""

    def find_spec(self, name: str, *_: object) -> None:
        self.add(os.fsencode(name))


def hide_own_files() -> None:
    """Leaves no sign of how this file got here, and lets the system's own customisations run."""
    del sys.modules[__name__], sys.modules["judge_shutdown"]
    del os.environ["PYTHONPATH"], os.environ["LD_BIND_NOW"]
    sys.path[:] = [folder for folder in sys.path if folder not in (".", WORK)]
    for folder in ".", WORK:
        sys.path_importer_cache.pop(folder, None)
    own = sys.modules.pop("sitecustomize")
    sys.modules["site"].execsitecustomize()
    sys.modules.setdefault("sitecustomize", own)


def preload(name: str) -> None:
    if not name.endswith(".py"):
        __import__(name)
        return
    # A driver of the judge's, under the path that it has beside the script.
    module = sys.modules[name[:-3]] = type(sys)(name[:-3])
    module.__file__ = path = os.path.join(os.path.dirname(sys.argv[0]), name)
    with open(name, "rb") as source:
        exec(compile(source.read(), path, "exec"), vars(module))


def rehearse(drivers: "list[str]") -> None:
    """The interpreter fills caches and rewrites code as it first runs it, and each child would copy those pages."""
    for _ in range(REHEARSALS):
        exec(TYPICAL, {})
        for name in drivers:
            getattr(sys.modules[name], "rehearse", int)()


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


class Server:
    def __init__(self, cpu_before: float, pages_before: bytes) -> None:
        """Is told what the interpreter had used before it came to the judge's own code."""
        if not os.path.isabs(sys.argv[0]):
            raise OSError("its command starts no script")
        self.asked = Asked()
        sys.meta_path.insert(0, self.asked)
        self.sockets, self.signals, _ = map(__import__, ["_socket", "_signal", "resource"])
        self.system_call = system_calls() if os.environ.pop("JUDGE_LANDLOCK", "") else None
        self.preloaded, self.driver = os.environ.pop("JUDGE_PRELOAD").split(), os.environ.pop("JUDGE_DRIVER", "")
        self.own_cpu = time.process_time() - cpu_before
        self.own_memory = max(0, resident() - resident(pages_before))
        hide_own_files()
        self.shutdown = Shutdown()
        sys.path_hooks.insert(0, self.hook)

    def get_ready(self) -> None:
        sys.path_hooks.remove(self.hook)
        for name in self.preloaded:
            preload(name)
        self.own_cpu -= time.process_time()
        rehearse([name[:-3] for name in self.preloaded if name.endswith(".py")])
        self.own_cpu += time.process_time()
        sys.meta_path.remove(self.asked)
        sys.stdout.flush()
        sys.stderr.flush()
        check_nothing_is_shared()
        # The standard `random` sees to a new seed itself.
        self.numpy_random = sys.modules.get("numpy.random")

    def serve(self) -> None:
        """Returns in each child."""
        self.socket = self.sockets.socket(fileno=os.dup(2))
        os.chdir("/")
        self.usual_mask = self.signals.pthread_sigmask(self.signals.SIG_BLOCK, self.signals.valid_signals())
        self.shutdown.keep_what_exists()
        self.socket.send(b"ready %d %d %d" % (self.own_cpu * 1e6, self.own_memory, unmapped_in_a_child()))
        # A run's own then arrive under these numbers.
        os.closerange(0, 3)
        fork_each_run(self.socket.fileno(), self.signals)
        self.take_run()

    def take_run(self) -> None:
        own_modules, _, arguments = self.socket.recvmsg(LARGEST_MESSAGE, 32)[0].partition(b"\0")
        self.socket.close()
        if self.system_call:
            confine(RULESET, self.system_call)
        if not self.asked.isdisjoint(own_modules.split(b"/")):
            raise ImportError
        if arguments:
            words = os.fsdecode(arguments).split("\0")[:-1]
            sys.argv += words
            getattr(sys, "orig_argv", []).extend(words)
        os.chdir(ENCODED_WORK)
        os.setpgid(0, 0)
        if self.numpy_random:
            self.numpy_random.seed()
        self.shutdown.begin_run()
        self.signals.pthread_sigmask(self.signals.SIG_SETMASK, self.usual_mask)

    def hook(self, path: str) -> "Any":
        if path != sys.argv[0]:
            raise ImportError
        try:
            self.get_ready()
            if self.driver:
                # All that its script would do, at the same depth of the stack. It ends the process.
                sys.path.insert(0, os.path.dirname(path))
                sys.modules["__main__"].__file__ = path
                sys.modules[self.driver].main(self.serve)
            else:
                self.serve()
        except BaseException as error:
            self.give_up(error)

    def give_up(self, error: BaseException) -> None:
        try:
            os.write(2, str(error).encode())
        finally:
            # The interpreter would go on to the script, and an exit code would be taken for the script's.
            # This may be a child of the run, which must then be made again as a whole.
            os.kill(self.shutdown.run or os.getpid(), 9)
            os.kill(os.getpid(), 9)
