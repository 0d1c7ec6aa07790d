PRICE = ["12222", "01343", "03134", "04313", "03431"]

feet = [0, 0]
answer = 0
for pad in map(int, input().split()):
    if pad == 0:
        break
    left, right = int(PRICE[feet[0]][pad]), int(PRICE[feet[1]][pad])
    feet[0 if left <= right else 1] = pad
    answer += min(left, right)
print(answer)
