/* The part of the call driver that needs the standard library. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void judge_run(void);
static char mark[64];
static const char *returned;

/* A solution's own `strlen` or `strtol` would replace the library's here, so neither is used. */
long long judge_next_integer(void) {
    long long value = 0;
    return scanf("%*c%lld%*c", &value) == 1 ? value : 0;
}

_Bool judge_next_flag(void) { return judge_next_integer() == 1; }

double judge_next_float(void) {
    double value = 0;
    return scanf("%*c%lf%*c", &value) == 1 ? value : 0;
}

/* Not on the heap, where a memory check would charge them to the solution. A call is at most 4 MiB. */
char *judge_next_text(void) {
    static char texts[4 << 20], *end = texts;
    char *text = end;
    int high;
    getchar();
    while ((high = getchar()) > ' ') {
        int low = getchar();
        *end++ = (char)((high % 16 + high / 64 * 9) * 16 + low % 16 + low / 64 * 9);
    }
    *end++ = 0;
    return text;
}

void judge_begin(const char *kind) { printf("%s %s", mark, kind); }

void judge_end(void) {
    putchar('\n');
    fflush(stdout);
}

void judge_put_nothing(const void *value) { printf(value ? " o706f696e746572" /* pointer */ : " n"); }
void judge_put_flag(_Bool value) { printf(" b%d", value); }
void judge_put_integer(long long value) { printf(" i%lld", value); }
void judge_put_unsigned(unsigned long long value) { printf(" i%llu", value); }
void judge_put_float(double value) { printf(" f%.17g", value); }
void judge_put_letter(char value) { printf(" s%02x", (unsigned char)value); }

void judge_put_text(const char *value) {
    if (!returned) returned = value;
    printf(value ? " s" : " n");
    while (value && *value) printf("%02x", (unsigned char)*value++);
}

/* A new string is the caller's to free. Only Valgrind can be asked whether a pointer is the start of a block. */
static void free_returned(void) {
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, "vgpreload") && malloc_usable_size((void *)returned)) free((void *)returned);
}

int __wrap_main(void) {
    if (scanf("%63s%*s%*s%*s", mark) != 1) return 1;
    getchar();
    judge_begin("loaded b1");
    judge_end();
    judge_run();
    free_returned();
    _Exit(0);
}
