#!/usr/bin/env python3
import sys

print(open(sys.argv[1]).read() if sys.argv[1:] else input())
