#!/usr/bin/env python3
print(min(int(input()), 30))
