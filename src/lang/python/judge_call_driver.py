"""Calls one function of a solution. A cold run compiles it, so it is short and imports nothing new."""

import _imp
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

COMPILED = os.fsencode(os.path.join(os.path.dirname(__file__), "compiled"))
IS_OPTIMISED = sys.flags.optimize
SEQUENCES: "dict[str, Any]" = {"l": list, "t": tuple, "e": (set, frozenset)}
TOO_DEEP = "o" + b"value that holds itself or is nested too deeply".hex()


def read(words: "Iterator[str]") -> "Any":
    word = next(words)
    tag, rest = word[0], word[1:]
    if tag in "if":
        return int(rest) if tag == "i" else float(rest)
    if tag in "nb":
        return rest == "1" if rest else None
    if tag == "s":
        # As Python does with a literal that looks like a name, on which a beginner's `is` then works.
        text = bytes.fromhex(rest)
        return sys.intern(text.decode()) if text.replace(b"_", b"a").isalnum() else text.decode()
    if tag == "d":
        # Before Python 3.8, a dict comprehension would read the value first.
        pairs = [(read(words), read(words)) for _ in range(int(rest))]
        return dict(pairs)
    return (set if tag == "e" else SEQUENCES[tag])([read(words) for _ in range(int(rest))])


class TooDeepError(Exception):
    pass


def written(value: "Any", is_typed: bool = True, depth: int = 0) -> str:
    kind = type(value)
    if value is None or kind is bool:
        return "n" if value is None else f"b{value:d}"
    if issubclass(kind, (int, float)):
        return "i" + int.__repr__(value) if issubclass(kind, int) else "f" + float.__repr__(value)
    if issubclass(kind, str):
        return "s" + str.encode(value, "utf-8", "surrogatepass").hex()
    if depth > 64:
        raise TooDeepError
    if issubclass(kind, dict):
        parts = [written(half, is_typed, depth + 1) for pair in value.items() for half in pair]
        return " ".join([f"d{len(value)}", *parts])
    for tag, sequence in SEQUENCES.items():
        if issubclass(kind, sequence):
            return " ".join([f"{tag}{len(value)}", *[written(item, is_typed, depth + 1) for item in value]])
    if kind.__name__ == "generator" and not is_typed:
        return "a" + written(list(value), is_typed, depth)[1:]
    numpy = sys.modules.get("numpy")
    if numpy and hasattr(numpy, "ndarray") and issubclass(kind, (numpy.generic, numpy.ndarray)):
        return written(float(value) if issubclass(kind, numpy.floating) else value.tolist(), is_typed, depth + 1)
    if kind.__module__.startswith("pandas"):
        return written(part("extras").plain(value), is_typed, depth + 1)
    return "o" + f"{kind.__name__} object".encode().hex()


def written_arguments(arguments: "Any") -> str:
    try:
        return written(list(arguments))
    except TooDeepError:
        return f"l{len(arguments)}" + f" {TOO_DEEP}" * len(arguments)


def part(name: str) -> "Any":
    sys.path.insert(0, os.path.dirname(__file__))
    module = __import__("judge_call_" + name)
    del sys.path[0]
    return module


def all_of(file: int) -> bytes:
    return os.pread(file, os.lseek(file, 0, os.SEEK_END), 0)


def content(path: bytes) -> bytes:
    file = os.open(path, os.O_RDONLY)
    whole = all_of(file)
    os.close(file)
    return whole


def compiled(source: bytes, path: str) -> "Any":
    """`warm/judge_syntax.py` may have kept the code that it checked."""
    try:
        version, kept = marshal.loads(content(COMPILED))
    except FileNotFoundError:
        version = None
    if version != sys.version or IS_OPTIMISED or source not in kept:
        return compile(source, path, "exec")
    code = marshal.loads(kept[source])
    vars(_imp)["_fix_co_filename"](code, path)
    return code


def reopen_input(same_input: int, start: int) -> None:
    """Top-level code may have closed it, as `open(0).read()` does."""
    os.lseek(same_input, start, os.SEEK_SET)
    try:
        os.get_inheritable(0)
    except OSError:
        os.dup2(same_input, 0)
    os.close(same_input)
    own = sys.__stdin__
    # A stream that has been detached has no buffer, and cannot say whether it is closed.
    if own and sys.stdin is own and own.buffer and own.closed:
        sys.stdin = os.fdopen(0, encoding=own.encoding, errors=own.errors, closefd=False)


def rehearse() -> None:
    written(read(iter("l4 i1 s61 b0 d0".split())))


def main(start_run: "Any" = int) -> None:
    """A server forks each run in `start_run`, so what comes before it is done once."""
    path, module = sys.argv[1], type(sys)(sys.argv[2])
    module.__file__, module.__package__ = path, module.__name__.rpartition(".")[0]
    folder, encoded_path = os.path.dirname(path), os.fsencode(path)
    names: dict[str, Any] = vars(module)
    built_in, stdout = vars(sys.modules["builtins"]), sys.stdout
    is_whole = is_loading = True

    def say(kind: str, value: str = "n", code: "int | None" = None) -> None:
        for stream in stdout, sys.stdout, sys.stderr:
            try:
                stream.flush()
            except (AttributeError, ValueError):
                continue  # The solution has closed or replaced it.
        line = f"{mark} {kind} {value}\n".encode()
        while line:
            line = line[os.write(channel, line) :]
        if code is not None:
            os._exit(code)

    def call(is_whole: bool) -> None:
        nonlocal is_loading
        built_in["input"], is_loading = own_input, False
        if "judge_first_error" in vars(sys):
            say("stumbled", written([vars(sys)["judge_first_error"][:300]]))
        say("loaded", written(is_whole))
        reopen_input(same_input, len(request) + 1)
        if "seed" in extras:
            part("extras").seed(extras["seed"])
        function: Any = names.get(name)
        arguments, keywords = given, extras.get("keywords", {})
        if script:
            try:
                script.set_up(names)
            except Exception as error:
                part("errors").show(error)
                say("unready", written([type(error).__name__]), 1)
            say("ready")
        elif not callable(function):
            say("missing", written([key for key, value in names.items() if callable(value)]), 0)
        try:
            if script:
                function, arguments, keywords = script.last_call()
                if wants_arguments:
                    say("before", written_arguments(arguments))
            returned = written(function(*arguments, **keywords), is_typed)
            if wants_arguments:
                say("after", written_arguments(arguments))
            say("returned", returned, 0)
        except TooDeepError:
            say("returned", TOO_DEEP, 0)
        except Exception as error:
            kind, texts, code = part("errors").describe(error, function, arguments, keywords)
            say(kind, written(texts), code)

    def no_input(*prompt: object) -> object:
        if is_loading:
            part("errors").refuse_input(source, path, names, call)
        # The solution has kept it, as in `def ask(read=input)`.
        return own_input(*prompt)

    start_run()
    request = all_of(0).partition(b"\n")[0]
    words = iter([*request.decode().split(), "d0"])
    mark, name, is_typed = next(words), next(words), next(words) == "typed"
    given, wants_arguments, extras = read(words), read(words), read(words)
    channel, same_input = os.dup(1), os.dup(0)
    script: Any = None
    if "setup" in extras:
        try:
            script = part("extras").Script(extras["setup"], extras["expression"])
        except (SyntaxError, ValueError) as error:
            say("invalid", written([f"the case's code is not Python: {error}"]), 0)
        say("compiled")
    if "seed" in extras:
        part("extras").seed(extras["seed"])
    sys.argv, sys.path[0] = [path], folder
    sys.modules.setdefault(module.__name__, module)
    own_input, built_in["input"] = input, no_input
    source = content(encoded_path)
    try:
        exec(compiled(source, path), names)
    except BaseException as error:
        is_whole = False
        part("errors").recover(error, source, path, names)
    call(is_whole)
