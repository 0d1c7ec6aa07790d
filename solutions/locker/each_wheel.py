# Wrong: turns every wheel on its own.
import sys

for line in sys.stdin:
    if line.strip():
        gaps = [abs(int(a) - int(b)) for a, b in zip(*line.split())]
        print(sum(min(gap, 10 - gap) for gap in gaps))
