#!/usr/bin/env python3
print("a" if "encode" in input() else 0)
