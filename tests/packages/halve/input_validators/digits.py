#!/usr/bin/env python3
import sys

sys.exit(42 if sys.stdin.read().split()[0].isdigit() else 43)
