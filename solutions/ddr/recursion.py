# Crashes: right, but deeper than Python's default recursion limit allows.
import functools
import sys

steps = [int(word) for word in sys.stdin.read().split()]


@functools.lru_cache(maxsize=None)
def best(i, left, right):
    to = steps[i]
    if to == 0:
        return 0
    if to in (left, right):
        return 1 + best(i + 1, left, right)
    price = [2 if foot == 0 else 3 if (foot + to) % 2 else 4 for foot in (left, right)]
    return min(price[0] + best(i + 1, to, right), price[1] + best(i + 1, left, to))


print(best(0, 0, 0))
