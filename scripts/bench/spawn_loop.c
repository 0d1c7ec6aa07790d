/* The baseline: starts PROGRAM once for each of COUNT inputs, JOBS at a time, and nothing else. */
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static char *program, *folder;
static int count;
static atomic_int next;

static void *work(void *unused) {
    for (int number; (number = next++) < count;) {
        /* The judge sets this too, and loading a locale is a good part of what a small tool does. */
        char input[4096], *arguments[] = {program, NULL}, *environment[] = {"LANG=C.UTF-8", NULL};
        snprintf(input, sizeof input, "%s/%d.in", folder, number);
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, 0, input, O_RDONLY, 0);
        posix_spawn_file_actions_addopen(&actions, 1, "/dev/null", O_WRONLY, 0);
        pid_t child;
        int status;
        if (posix_spawn(&child, program, &actions, NULL, arguments, environment)) exit(1);
        if (waitpid(child, &status, 0) < 0 || status) exit(1);
        posix_spawn_file_actions_destroy(&actions);
    }
    return unused;
}

int main(int argc, char **argv) {
    if (argc != 5) return 2;
    program = argv[1], folder = argv[2], count = atoi(argv[3]);
    pthread_t others[64];
    int jobs = atoi(argv[4]);
    if (jobs < 1 || jobs > 64) return 2;
    for (int i = 1; i < jobs; i++) pthread_create(&others[i], NULL, work, NULL);
    work(NULL);
    for (int i = 1; i < jobs; i++) pthread_join(others[i], NULL);
}
