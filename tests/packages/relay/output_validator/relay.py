#!/usr/bin/env python3
import os
import sys

feedback, reply = sys.argv[3], sys.stdin.read().strip()
if os.path.exists(feedback + "encoded"):
    sys.exit(42 if reply == open(sys.argv[2]).read().strip() else 43)
if not reply.isalpha():
    sys.exit(43)
open(feedback + "encoded", "w").close()
open(feedback + "nextpass.in", "w").write(f"2 decode {reply}\n")
sys.exit(42)
