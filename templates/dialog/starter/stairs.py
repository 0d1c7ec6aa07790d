# Ask for a height until it is from 1 to 8. Then print stairs of that height, made of #.

height = int(input("Height: "))
