"""Checks the syntax of many programs, and runs none. `sandbox/helpers/server.rs` has the protocol."""

import os

LARGEST_MESSAGE = 256 << 10


def check(request: bytes) -> None:
    count, rest = request.split(b"\0", 1)
    rest = rest.split(b"\0", int(count))[-1]
    while rest:
        name, size, rest = rest.split(b"\0", 2)
        compile(rest[: int(size)], os.fsdecode(name), "exec")
        rest = rest[int(size) :]


if __name__ == "__main__":
    os.write(1, b"ready 0 0 0")
    for message in iter(lambda: os.read(1, LARGEST_MESSAGE), b""):
        try:
            check(message)
        except (SyntaxError, ValueError, Warning):
            os.write(1, b"1 0\n")
        else:
            os.write(1, b"0 0\n")
