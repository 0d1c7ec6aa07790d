rejected/capped.py:
  score: 52.5
  message: not the same
  secret/g1:
    permitted: [AC]
wrong_answer/*.py:
  score: [0, 1]
