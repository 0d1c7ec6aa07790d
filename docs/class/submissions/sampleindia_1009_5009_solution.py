import sys

INF = float("inf")
tokens = sys.stdin.buffer.read().split()
table = [2] + [INF] * 4
for before, after in zip(map(int, tokens), map(int, tokens[1:-1])):
    def step(pad):
        return 2 if pad == 0 else 1 if pad == after else 3 + ((pad + after) % 2 == 0)

    swapped = min(table[pad] + step(pad) for pad in range(5))
    table = [value + step(before) for value in table]
    table[before] = min(table[before], swapped)
print(min(table))
