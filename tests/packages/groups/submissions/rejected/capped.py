#!/usr/bin/env python3
import sys

print(50 if sys.argv[1:] else min(int(input()), {{small}} + 10))
