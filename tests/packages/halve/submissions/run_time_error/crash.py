#!/usr/bin/env python3
print("Half", 1 / 0)
