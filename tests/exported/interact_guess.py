import sys
from pathlib import Path

secret = int(Path(sys.argv[1]).read_text())
for _ in range(4):
    guess = sys.stdin.buffer.readline().strip()
    is_right = guess == str(secret).encode()
    print("yes" if is_right else "no", flush=True)
    if is_right:
        sys.exit(0)
sys.exit(1)
