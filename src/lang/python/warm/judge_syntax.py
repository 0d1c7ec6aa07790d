"""Checks the syntax of many programs, and runs none. `sandbox/helpers/server.rs` has the protocol."""

import marshal
import os
import sys

CODE = type((lambda: 0).__code__)
LARGEST_MESSAGE = 192 << 10
# A run that finds no code compiles its own. Up to this size, that adds too little to its time to matter.
LARGEST_KEPT_SOURCE, LARGEST_KEPT = 32 << 10, 160 << 10


def holds_a_set(constant: object) -> bool:
    """A stored set may come back in another order."""
    parts = constant.co_consts if isinstance(constant, CODE) else constant if isinstance(constant, tuple) else ()
    return isinstance(constant, frozenset) or any(map(holds_a_set, parts))


def check(request: bytes) -> "dict[bytes, bytes]":
    """Gives the code of each source that may be kept."""
    count, rest = request.split(b"\0", 1)
    rest, kept = rest.split(b"\0", int(count))[-1], {}
    while rest:
        name, size, rest = rest.split(b"\0", 2)
        source, rest = rest[: int(size)], rest[int(size) :]
        code = compile(source, os.fsdecode(name), "exec")
        if sys.argv[1:] and len(source) <= LARGEST_KEPT_SOURCE and not holds_a_set(code):
            kept[source] = marshal.dumps(code)
    return kept


def as_file(kept: "dict[bytes, bytes]") -> bytes:
    """For `judge_call_driver.py`, under the name in this server's argument."""
    stored = marshal.dumps((sys.version, kept))
    is_wanted = kept and len(stored) <= LARGEST_KEPT
    return b"%s\0%d\0%s" % (os.fsencode(sys.argv[1]), len(stored), stored) if is_wanted else b""


if __name__ == "__main__":
    os.write(1, b"ready 0 0 0")
    for message in iter(lambda: os.read(1, LARGEST_MESSAGE), b""):
        try:
            files = as_file(check(message))
        except (SyntaxError, ValueError, Warning):
            os.write(1, b"1 0\n")
        else:
            os.write(1, b"0 %d\n%s" % (len(files), files))
