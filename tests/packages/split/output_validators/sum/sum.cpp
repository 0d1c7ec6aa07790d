#include <fstream>
#include <iostream>
#include <string>

int main(int argc, char **argv) {
    long n, a, b;
    std::ifstream(argv[1]) >> n;
    long least = argc > 4 && std::string(argv[4]) == "positive";
    if (std::cin >> a >> b && a + b == n && a >= least && b >= least) return 42;
    std::ofstream(std::string(argv[3]) + "judgemessage.txt") << "bad parts";
    return 43;
}
