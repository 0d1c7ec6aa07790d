for guess in range(1, 5):
    print(guess, flush=True)
    if input() == "yes":
        break
