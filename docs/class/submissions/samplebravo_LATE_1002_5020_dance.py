import sys

# energy for one move
def energy(a, b):
    if a == b: return 1
    if a == 0: return 2
    return 4 if abs(a-b) == 2 else 3

def solve():
    pads = [int(w) for w in sys.stdin.read().split()][:-1]
    dp = {0: 0}
    prev = 0
    for p in pads:
        nxt = {}
        for foot, so_far in dp.items():
            # try both feet
            for go, stay in ((prev, foot), (foot, prev)):
                c = so_far + energy(go, p)
                if stay != p and c < nxt.get(stay, 10**12):
                    nxt[stay] = c
        dp, prev = nxt, p
    print(min(dp.values()))

solve()
