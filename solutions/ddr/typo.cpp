// Does not compile.
#include <cstdio>

int main() {
    int step, total = 0;
    while (std::scanf("%d", &step) == 1 && step != 0) totl += 2;
    std::printf("%d\n", total);
}
