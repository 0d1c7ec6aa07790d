# Read a count and that many marks, one on each line.
# Print the highest mark, and then the average to two decimals. Print no other numbers.

count = int(input("How many marks? "))
