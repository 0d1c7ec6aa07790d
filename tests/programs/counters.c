/* counters none|faults COMMAND...: runs COMMAND as on a machine that has no hardware counters, or whose
   counter of instructions counts page faults, which every kernel can. Only the event asked for is changed. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int become(char **command, unsigned action) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {4, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 9;
    return execv(command[0], command);
}

static void ask_for_faults(pid_t pid) {
    struct __ptrace_syscall_info call;
    ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof call, &call);
    char *kind = (char *)call.seccomp.args[0], *event = kind + offsetof(struct perf_event_attr, config);
    long kind_and_size = ptrace(PTRACE_PEEKDATA, pid, kind, 0);
    if ((unsigned)kind_and_size != PERF_TYPE_HARDWARE) return;
    if (ptrace(PTRACE_PEEKDATA, pid, event, 0) != PERF_COUNT_HW_INSTRUCTIONS) return;
    ptrace(PTRACE_POKEDATA, pid, kind, kind_and_size | PERF_TYPE_SOFTWARE);
    ptrace(PTRACE_POKEDATA, pid, event, (long)PERF_COUNT_SW_PAGE_FAULTS);
}

int main(int argc, char **argv) {
    if (argc < 3) return 9;
    if (!strcmp(argv[1], "none")) return become(argv + 2, SECCOMP_RET_ERRNO | ENOENT);
    struct perf_event_attr trial = {.type = PERF_TYPE_SOFTWARE, .size = sizeof trial, .exclude_kernel = 1};
    int counter = syscall(SYS_perf_event_open, &trial, 0, -1, -1, 0), go[2], status;
    /* This machine allows no counter of any kind. */
    if (counter < 0) return 77;
    if (close(counter) || pipe2(go, O_CLOEXEC)) return 9;
    pid_t first = fork();
    if (!first) return close(go[1]) || read(go[0], &status, 1) != 1 ? 9 : become(argv + 2, SECCOMP_RET_TRACE);
    long follow = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
    if (ptrace(PTRACE_SEIZE, first, 0, follow | PTRACE_O_EXITKILL) || write(go[1], "", 1) != 1) return 9;
    for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status) && pid == first) return WIFEXITED(status) ? WEXITSTATUS(status) : 9;
        if (status >> 16 == PTRACE_EVENT_SECCOMP) ask_for_faults(pid);
        if (WIFSTOPPED(status)) ptrace(PTRACE_CONT, pid, 0, (long)(status >> 16 ? 0 : WSTOPSIG(status)));
    }
    return 9;
}
