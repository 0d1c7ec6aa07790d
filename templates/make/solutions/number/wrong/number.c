#include <stdio.h>

int main(int argc, char **argv) {
    FILE *from = argc == 3 ? fopen(argv[1], "r") : NULL;
    FILE *to = from ? fopen(argv[2], "w") : NULL;
    if (!to) {
        fputs("usage: number FROM TO\n", stderr);
        return 1;
    }
    int lines = 0;
    for (int c, last = '\n'; (c = getc(from)) != EOF; last = c) {
        if (last == '\n') {
            fprintf(to, "%d ", lines++);
        }
        putc(c, to);
    }
    printf("%d lines\n", lines);
    fclose(from);
    return fclose(to) != 0;
}
