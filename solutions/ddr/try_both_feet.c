/* Too slow: tries both feet for every step, and remembers nothing. */
#include <stdio.h>

int steps[100001];

int cost(int from, int to) { return from == to ? 1 : from == 0 ? 2 : (from + to) % 2 ? 3 : 4; }

int best(const int *step, int left, int right) {
    if (*step == 0) return 0;
    if (*step == left || *step == right) return 1 + best(step + 1, left, right);
    int a = cost(left, *step) + best(step + 1, *step, right);
    int b = cost(right, *step) + best(step + 1, left, *step);
    return a < b ? a : b;
}

int main(void) {
    for (int *step = steps; scanf("%d", step) == 1 && *step; step++) {}
    printf("%d\n", best(steps, 0, 0));
}
