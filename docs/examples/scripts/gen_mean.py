import random
import sys

seed, size = map(int, sys.argv[1:])
numbers = random.Random(seed)
print(size)
print(*(numbers.randint(0, 1000) for _ in range(size)))
