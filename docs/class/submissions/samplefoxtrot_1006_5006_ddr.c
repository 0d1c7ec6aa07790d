#include <stdio.h>

int song[100001], length;

int search(int at, int a, int b) {
    if (at == length) return 0;
    int p = song[at];
    int x = (a == p ? 1 : a == 0 ? 2 : (a + p) % 2 ? 3 : 4) + search(at + 1, p, b);
    int y = (b == p ? 1 : b == 0 ? 2 : (b + p) % 2 ? 3 : 4) + search(at + 1, a, p);
    return x < y ? x : y;
}

int main(void) {
    while (scanf("%d", &song[length]) == 1 && song[length]) length++;
    printf("%d\n", search(0, 0, 0));
}
