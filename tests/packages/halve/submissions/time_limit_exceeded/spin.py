#!/usr/bin/env python3
n = int(input())
while n == 7:
    pass
print("Half", n / 2)
