/* counters none|faults COMMAND...: runs COMMAND as on a machine that has no hardware counters, or whose
   counter of instructions counts page faults, which every kernel can. Only the event asked for is changed. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int filter_counters(unsigned action, unsigned flags) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {4, rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ? -1 : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
}

static void ask_for_faults(int listener) {
    struct seccomp_notif call = {0};
    struct perf_event_attr asked;
    char path[64];
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call)) return;
    snprintf(path, sizeof path, "/proc/%d/mem", call.pid);
    int memory = open(path, O_RDWR);
    if (pread(memory, &asked, 16, call.data.args[0]) == 16 && asked.type == PERF_TYPE_HARDWARE &&
        asked.config == PERF_COUNT_HW_INSTRUCTIONS) {
        asked.type = PERF_TYPE_SOFTWARE, asked.config = PERF_COUNT_SW_PAGE_FAULTS;
        if (pwrite(memory, &asked, 16, call.data.args[0]) != 16) _exit(9);
    }
    close(memory);
    struct seccomp_notif_resp answer = {.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

int main(int argc, char **argv) {
    if (argc < 3) return 9;
    if (!strcmp(argv[1], "none")) return filter_counters(SECCOMP_RET_ERRNO | ENOENT, 0) ? 9 : execv(argv[2], argv + 2);
    struct perf_event_attr trial = {.type = PERF_TYPE_SOFTWARE, .size = sizeof trial, .exclude_kernel = 1};
    int counter = syscall(SYS_perf_event_open, &trial, 0, -1, -1, PERF_FLAG_FD_CLOEXEC), status;
    /* This machine allows no counter of any kind. */
    if (counter < 0) return 77;
    struct pollfd listener = {filter_counters(SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER), POLLIN};
    pid_t first = listener.fd < 0 ? -1 : fork();
    if (first <= 0) return first ? 9 : execv(argv[2], argv + 2);
    while (!waitpid(first, &status, WNOHANG))
        if (poll(&listener, 1, 10) > 0) ask_for_faults(listener.fd);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 9;
}
