#!/usr/bin/env python3
print("Half", int(input()) // 2)
