# The Kattis protocol: INPUT ANSWER FEEDBACK/ as arguments; exit 42 accepts and 43 rejects.
import sys


def reject(why):
    with open(sys.argv[3] + "teammessage.txt", "w") as message:
        message.write(why)
    sys.exit(43)


secret = int(open(sys.argv[1]).read())
for _ in range(10):
    try:
        guess = int(input())
    except (EOFError, ValueError):
        reject("expected a guess")
    print("correct" if guess == secret else "higher" if guess < secret else "lower", flush=True)
    if guess == secret:
        sys.exit(42)
reject("not found in ten guesses")
