#!/usr/bin/env python3
def parts(n):
    return 1, n - 1
