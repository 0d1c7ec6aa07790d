from functools import lru_cache

song = list(map(int, input().split()))


def move(source, target):
    return 2 if not source else [1, 3, 4, 3][(target - source) % 4]


@lru_cache(None)
def rest(index, left, right):
    pad = song[index]
    if not pad:
        return 0
    return min(move(left, pad) + rest(index + 1, pad, right), move(right, pad) + rest(index + 1, left, pad))


print(rest(0, 0, 0))
