# Wrong: always moves whichever foot is cheaper right now.
import sys


def cost(start, end):
    if start == end:
        return 1
    if start == 0:
        return 2
    return 4 if abs(start - end) == 2 else 3


left = right = total = 0
for step in map(int, sys.stdin.read().split()[:-1]):
    if cost(left, step) < cost(right, step):
        total, left = total + cost(left, step), step
    else:
        total, right = total + cost(right, step), step
print(total)
