#!/usr/bin/env python3
import sys

best, given = int(open(sys.argv[2]).read()), int(input())
if given > best:
    sys.exit(43)
open(sys.argv[3] + "score.txt", "w").write(str(given))
sys.exit(42)
