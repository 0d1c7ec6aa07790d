#include <stdio.h>
#include <string.h>

static const int effort[5][5] = {
    {0, 2, 2, 2, 2}, {0, 1, 3, 4, 3}, {0, 3, 1, 3, 4}, {0, 4, 3, 1, 3}, {0, 3, 4, 3, 1}};
static int now[5][5], next[5][5];

static void relax(int *cell, int value) {
    if (value < *cell) *cell = value;
}

int main(void) {
    memset(now, 0x3f, sizeof now);
    now[0][0] = 0;
    for (int pad; scanf("%d", &pad) == 1 && pad;) {
        memset(next, 0x3f, sizeof next);
        for (int l = 0; l < 5; l++)
            for (int r = 0; r < 5; r++) {
                relax(&next[pad][r], now[l][r] + effort[l][pad]);
                relax(&next[l][pad], now[l][r] + effort[r][pad]);
            }
        memcpy(now, next, sizeof now);
    }
    int least = 1 << 30;
    for (int i = 0; i < 25; i++) relax(&least, now[i / 5][i % 5]);
    printf("%d\n", least);
}
