#!/usr/bin/env python3
def parts(n):
    return 0, n
