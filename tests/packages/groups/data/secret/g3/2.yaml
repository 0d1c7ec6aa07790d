args: [extra.txt]
