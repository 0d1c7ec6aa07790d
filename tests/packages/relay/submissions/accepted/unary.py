#!/usr/bin/env python3
_, job, text = input().split()
print("a" * int(text) if job == "encode" else len(text))
