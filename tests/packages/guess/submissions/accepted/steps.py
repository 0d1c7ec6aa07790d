#!/usr/bin/env python3
guess, step = 512, 256
while sign := int(input(f"{guess}\n")):
    guess, step = guess + sign * step, step // 2
