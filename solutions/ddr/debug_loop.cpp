// Prints too much: the loop waits for a -1 that never comes, and a debug line was left in it.
#include <iostream>

int main() {
    int step = 0, count = 0;
    while (step != -1) {
        std::cin >> step;
        std::cout << "step " << ++count << " is " << step << '\n';
    }
}
