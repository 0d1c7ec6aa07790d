#!/usr/bin/env python3
print("half", int(input()) / 2 + 1e-6)
