#!/usr/bin/env python3
import sys

secret = int(open(sys.argv[1]).read())
for turn, line in zip(range(10), sys.stdin):
    gap = secret - int(line)
    print(gap and gap // abs(gap), flush=True)
    if not gap:
        sys.exit(42)
sys.exit(43)
