/* Uses resources as its input says, then prints "ok". Every order is bounded. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long amount;
static char block[1 << 16];

static void touch(long kib, int flags) {
    volatile char *memory = mmap(NULL, kib << 10, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    for (long at = 0; at < kib << 10; at += 4096) memory[at] = 1;
}

static void *spin(void *clock) {
    struct timespec used;
    do clock_gettime((long)clock, &used);
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < amount);
    return NULL;
}

static void *outlive_main(void *unused) {
    usleep(50000);
    touch(amount, MAP_PRIVATE);
    sleep(60);
    return unused;
}

static void fill(int file, long kib) {
    for (long done = 0; done < kib; done += 64)
        if (write(file, block, sizeof block) < 0) exit(9);
}

static long recurse(long kib) {
    volatile char frame[1000];
    frame[0] = 1;
    return kib ? recurse(kib - 1) + frame[0] : 0;
}

int main(void) {
    char order[32], name[32] = "";
    if (scanf("%31s", order) != 1) return 9;
    if (scanf("%ld", &amount) == 1 && scanf("%31s", name) == 1) prctl(PR_SET_NAME, name);
#define ON(word) else if (!strcmp(order, word))
    if (0) {}
    ON("nothing") {}
    ON("touch") touch(amount, MAP_PRIVATE);
    ON("touch-shared") touch(amount, MAP_SHARED);
    ON("reserve") { if (mmap(NULL, amount << 10, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED) return 9; }
    ON("touch-in-children") {
        for (int i = 0; i < 4; i++)
            if (!fork()) touch(amount, MAP_PRIVATE), sleep(60), _exit(0);
        sleep(60);
    }
    ON("touch-in-forgotten-child") {
        signal(SIGCHLD, SIG_IGN);
        if (!fork()) mmap(NULL, amount << 10, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), _exit(0);
        wait(NULL);
    }
    ON("touch-then-fork") {
        touch(amount, MAP_PRIVATE);
        for (int i = 0; i < 4; i++)
            if (!fork()) usleep(200000), _exit(0);
        while (wait(NULL) > 0) {}
    }
    ON("touch-then-vfork") {
        touch(amount, MAP_PRIVATE);
        if (!vfork()) usleep(200000), _exit(0);
    }
    ON("touch-after-main") {
        pthread_t thread;
        pthread_create(&thread, NULL, outlive_main, NULL);
        pthread_exit(NULL);
    }
    ON("touch-and-hide") {
        for (long done = 0; done < amount; done += 1024) {
            char *memory = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
            madvise(memset(memory, 1, 1 << 20), 1 << 20, MADV_DONTNEED);
        }
    }
    ON("write") fill(creat("file", 0600), amount);
    ON("write-and-touch") fill(creat("file", 0600), amount), touch(amount, MAP_PRIVATE), sleep(60);
    ON("write-unnamed") {
        for (int i = 0; i < 4; i++) fill(creat("file", 0600), amount / 4), unlink("file");
        sleep(60);
    }
    ON("write-deep") {
        for (int i = 0; i < 2100; i++)
            if (mkdir("d", 0700) || chdir("d")) return 9;
        for (int i = 0; i < 4; i++) fill(creat((char[]){'0' + i, 0}, 0600), amount / 4);
    }
    ON("write-unreadable") {
        if (mkdir("shut", 0) || mkdir("d", 0300) || chdir("d")) return 9;
        for (int i = 0; i < 4; i++) fill(creat((char[]){'0' + i, 0}, 0600), amount / 4);
    }
    ON("stop-self") raise(SIGSTOP);
    ON("sleep-then-fill-errors") usleep(amount * 1000), fill(2, 1024);
    ON("open") { for (int i = 0; i < amount; i++) if (dup(0) < 0) return 9; }
    ON("map-input") {
        struct stat input;
        fstat(0, &input);
        volatile char *bytes = mmap(NULL, input.st_size, PROT_READ, MAP_PRIVATE, 0, 0);
        for (long at = 0; at < input.st_size; at += 4096) amount += bytes[at];
    }
    ON("read-input") while (read(0, block, sizeof block) > 0) {}
    ON("recurse") recurse(amount);
    ON("segfault") raise(SIGSEGV);
    ON("abort") abort();
    ON("kill-self") raise(SIGKILL);
    ON("exit") return puts("ok"), amount;
    ON("spin") spin((void *)CLOCK_PROCESS_CPUTIME_ID);
    ON("spin-in-threads") {
        pthread_t threads[4];
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, spin, (void *)CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    }
    else if (!strcmp(order, "spin-in-children") || !strcmp(order, "spin-in-forgotten-children")) {
        if (strstr(order, "forgotten")) signal(SIGCHLD, SIG_IGN);
        for (int i = 0; i < 4; i++)
            if (!fork()) spin((void *)CLOCK_PROCESS_CPUTIME_ID), _exit(0);
        while (wait(NULL) > 0) {}
    }
    ON("sleep") usleep(amount * 1000);
    ON("print") fill(1, amount);
    ON("print-errors") fill(2, amount), fputs("\xff\xfe", stderr);
    ON("leave-child") {
        if (!fork()) {
            setsid();
            if (!fork()) sleep(amount);
            _exit(0);
        }
        wait(NULL);
    }
    ON("fork") {
        for (int i = 0; i < amount; i++)
            if (!fork()) sleep(60), _exit(0);
        /* Under emulation, samples of a large tree can be over a second apart. */
        usleep(amount > 256 ? 5000000 : 500000);
    }
    ON("fork-or-fail") {
        for (int i = 0, child; i < amount; i++)
            if ((child = fork()) < 0) return 9;
            else if (!child) sleep(60), _exit(0);
    }
    else return 9;
    puts("ok");
}
