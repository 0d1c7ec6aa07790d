input()
mean = 0.0
for seen, value in enumerate(map(int, input().split()), 1):
    mean += (value - mean) / seen
print(mean)
