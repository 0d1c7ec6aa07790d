// Top-down over (step, left foot, right foot). It recurses 100,000 deep.
#include <algorithm>
#include <cstdio>
#include <vector>

std::vector<int> steps;
int memo[100001][5][5];

int cost(int from, int to) { return from == to ? 1 : from == 0 ? 2 : (from + to) % 2 ? 3 : 4; }

int best(size_t i, int left, int right) {
    if (i == steps.size()) return 0;
    int &known = memo[i][left][right], to = steps[i];
    if (known) return known;
    int least = 1 << 30;
    if (right != to) least = cost(left, to) + best(i + 1, to, right);
    if (left != to) least = std::min(least, cost(right, to) + best(i + 1, left, to));
    return known = least;
}

int main() {
    for (int step; std::scanf("%d", &step) == 1 && step;) steps.push_back(step);
    std::printf("%d\n", best(0, 0, 0));
}
