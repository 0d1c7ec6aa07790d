# The testlib protocol: INPUT OUTPUT ANSWER as arguments; exit 0 accepts and 1 rejects.
import sys

n = int(open(sys.argv[1]).read())
try:
    a, b = map(int, open(sys.argv[2]).read().split())
except ValueError:
    sys.exit("wrong answer expected two integers")
if min(a, b) <= 1 or a * b != n:
    sys.exit(f"wrong answer {a} and {b} are not proper factors of {n}")
