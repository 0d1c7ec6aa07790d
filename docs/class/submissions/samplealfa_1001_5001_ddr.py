import sys


def cost(start, end):
    if start == end:
        return 1
    if start == 0:
        return 2
    return 4 if abs(start - end) == 2 else 3


def main():
    steps = [int(word) for word in sys.stdin.read().split()][:-1]
    # One foot is always on the last pad, so only the other needs remembering.
    best = {0: 0}
    last = 0
    for step in steps:
        following = {}
        for other, total in best.items():
            for moved, stays in ((last, other), (other, last)):
                price = total + cost(moved, step)
                if stays != step and price < following.get(stays, 10**9):
                    following[stays] = price
        best, last = following, step
    print(min(best.values()))


main()
