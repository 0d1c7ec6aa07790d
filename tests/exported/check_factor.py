import sys
from pathlib import Path

number, words = int(Path(sys.argv[1]).read_text()), Path(sys.argv[2]).read_bytes().split()
factor = int(words[0]) if len(words) == 1 and words[0].isdigit() and len(words[0]) < 9 else 0
sys.exit(0 if 1 < factor < number and number % factor == 0 else 1)
