import sys

count, *values = map(int, sys.stdin.read().split())
if not 1 <= count == len(values):
    sys.exit(f"expected {count} values and at least one, found {len(values)}")
