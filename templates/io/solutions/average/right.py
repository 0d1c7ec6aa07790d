count = int(input("How many marks? "))
marks = [int(input("Mark: ")) for _ in range(count)]
print("Highest:", max(marks))
print(f"Average: {sum(marks) / count:.2f}")
