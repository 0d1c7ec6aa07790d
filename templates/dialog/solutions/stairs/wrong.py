height = int(input("Height: "))
for step in range(1, height + 1):
    print("#" * step)
