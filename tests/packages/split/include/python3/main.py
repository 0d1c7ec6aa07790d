#!/usr/bin/env python3
from parts import parts

print(*parts(int(input())))
