"""Exits with 0 if a script that raises `SystemExit` keeps its `__file__`. In late releases of 3.13 it does not."""

import atexit

atexit.register(lambda: __import__("posix")._exit(0 if "__file__" in globals() else 1))
raise SystemExit(1)
