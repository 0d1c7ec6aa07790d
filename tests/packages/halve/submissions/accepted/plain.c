#include <stdio.h>
int main(void) { double n; return scanf("%lf", &n) != 1 || printf("Half %e\n", n / 2) < 0; }
