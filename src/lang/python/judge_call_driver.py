"""Calls one function of a solution. A cold run compiles it, so it is short and imports nothing new."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

SEQUENCES: "dict[str, Any]" = {"l": list, "t": tuple, "e": (set, frozenset)}


def read(words: "Iterator[str]") -> "Any":
    word = next(words)
    tag, rest = word[0], word[1:]
    if tag in "if":
        return int(rest) if tag == "i" else float(rest)
    if tag in "nb":
        return rest == "1" if rest else None
    if tag == "s":
        return bytes.fromhex(rest).decode()
    if tag == "d":
        return {read(words): read(words) for _ in range(int(rest))}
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
        parts = [written(part, is_typed, depth + 1) for pair in value.items() for part in pair]
        return " ".join([f"d{len(value)}", *parts])
    for tag, sequence in SEQUENCES.items():
        if issubclass(kind, sequence):
            return " ".join([f"{tag}{len(value)}", *[written(item, is_typed, depth + 1) for item in value]])
    if kind.__name__ == "generator" and not is_typed:
        return "a" + written(list(value), is_typed, depth)[1:]
    return "o" + f"{kind.__name__} object".encode().hex()


def errors() -> "Any":
    sys.path.insert(0, os.path.dirname(__file__))
    return __import__("judge_call_errors")


def no_input(*_: object) -> str:
    return str(errors().refuse_input())


def main() -> None:
    words = iter(sys.stdin.buffer.read().decode().split())
    mark, name, is_typed = next(words), next(words), next(words) == "typed"
    channel, stdout = os.dup(1), sys.stdout

    def say(kind: str, value: str, code: "int | None" = 0) -> None:
        for stream in stdout, sys.stderr:
            if not stream.closed:
                stream.flush()
        line = f"{mark} {kind} {value}\n".encode()
        while line:
            line = line[os.write(channel, line) :]
        if code is not None:
            os._exit(code)

    arguments, path, module = read(words), sys.argv[1], type(sys)(sys.argv[2])
    module.__file__, module.__package__ = path, module.__name__.rpartition(".")[0]
    sys.argv, sys.path[0] = [path], os.path.dirname(path)
    sys.modules.setdefault(module.__name__, module)
    built_in, is_whole = vars(sys.modules["builtins"]), True
    own_input, built_in["input"] = input, no_input
    with open(path, "rb") as file:
        source = file.read()
    try:
        exec(compile(source, path, "exec"), vars(module))
    except BaseException as error:
        is_whole = False
        errors().load_the_rest(error, source, path, vars(module))
    built_in["input"] = own_input
    say("loaded", written(is_whole), None)
    function = vars(module).get(name)
    if callable(function):
        try:
            say("returned", written(function(*arguments), is_typed))
        except TooDeepError:
            say("returned", "o" + b"value that holds itself or is nested too deeply".hex())
        except Exception as error:
            kind, texts, code = errors().describe(error, function, arguments)
            say(kind, written(texts), code)
    say("missing", written([key for key, value in vars(module).items() if callable(value)]))
