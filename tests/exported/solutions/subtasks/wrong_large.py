n = int(input())
print(n * 2 if n > 11 else 0)
