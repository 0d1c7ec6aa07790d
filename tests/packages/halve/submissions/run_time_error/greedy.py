#!/usr/bin/env python3
data = b"x" * (1 << 29)
