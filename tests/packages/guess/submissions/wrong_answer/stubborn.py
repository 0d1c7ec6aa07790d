#!/usr/bin/env python3
while True:
    input("5\n")
