/* Right to left: the cost of fixing the remaining wheels, given the turns that reach into them. */
#include "lock.h"

#include <string.h>

static int least(int a, int b) { return a < b ? a : b; }

int fewest_moves(const char *from, const char *to) {
    int rest[10][10] = {{0}}, here[10][10];
    for (int i = (int)strlen(from) - 1; i >= 0; i--) {
        for (int carry = 0; carry < 10; carry++) {
            for (int turned = 0; turned < 10; turned++) here[turned][carry] = 1 << 20;
            for (int step = 1; step < 10; step += 8) {
                int cheapest = 1 << 20;
                for (int moves = 0; moves < 10; moves++) {
                    for (int b = 0; b <= moves; b++)
                        cheapest = least(cheapest, rest[(carry + moves * step) % 10][b * step % 10]);
                    int *cell = &here[(100 + to[i] - from[i] - moves * step) % 10][carry];
                    *cell = least(*cell, moves + cheapest);
                }
            }
        }
        memcpy(rest, here, sizeof rest);
    }
    return rest[0][0];
}
