"""Turns a starting interpreter into a server. It is short, since compiling it counts as the interpreter's start."""

import os
import time

try:
    with open("/proc/self/statm", "rb") as file:
        used = time.process_time(), file.read()
    __import__("judge_server").Server(*used)
except BaseException as error:
    try:
        os.write(2, str(error).encode())
    finally:
        # `site` would go on to the script, and an exit code would be taken for the script's.
        os.kill(os.getpid(), 9)
