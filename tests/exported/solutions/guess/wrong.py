for _ in range(4):
    print(1, flush=True)
    if input() == "yes":
        break
