# Keeps the cheapest way to reach each pair of pads.
import sys


def cost(start, end):
    if start == end:
        return 1
    if start == 0:
        return 2
    return 4 if abs(start - end) == 2 else 3


best = {(0, 0): 0}
for step in map(int, sys.stdin.read().split()[:-1]):
    reached = {}
    for feet, total in best.items():
        for moved, stays in (feet, feet[::-1]):
            price = total + cost(moved, step)
            if stays != step and price < reached.get((step, stays), price + 1):
                reached[step, stays] = price
    best = reached
print(min(best.values()))
