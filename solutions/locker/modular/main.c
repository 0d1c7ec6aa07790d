#include <stdio.h>

#include "lock.h"

int main(void) {
    static char from[1001], to[1001];
    while (scanf("%1000s %1000s", from, to) == 2) printf("%d\n", fewest_moves(from, to));
}
