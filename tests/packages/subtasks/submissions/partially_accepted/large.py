#!/usr/bin/env python3
print(max(int(input()), 2))
