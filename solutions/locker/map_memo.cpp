// Too slow: the right recursion, remembered in a tree of tuples.
#include <iostream>
#include <map>
#include <string>
#include <tuple>

std::string from, to;
std::map<std::tuple<size_t, int, int>, int> memo;

int best(size_t i, int turned, int carry) {
    if (i == from.size()) return 0;
    auto known = memo.find({i, turned, carry});
    if (known != memo.end()) return known->second;
    int up = (20 + to[i] - from[i] - turned) % 10, least = 1 << 20;
    for (int step : {1, 9}) {
        int moves = up * step % 10;
        for (int a = 0; a <= moves; a++)
            for (int b = 0; b <= a; b++)
                least = std::min(least, moves + best(i + 1, (carry + a * step) % 10, b * step % 10));
    }
    return memo[{i, turned, carry}] = least;
}

int main() {
    while (std::cin >> from >> to) {
        memo.clear();
        std::cout << best(0, 0, 0) << '\n';
    }
}
