CFLAGS = -std=c11 -Wall -Wextra -O2

number: $(wildcard *.c)
	$(CC) $(CFLAGS) -o $@ $^
