/* old_kernel cluster|container COMMAND...: a stand-in for Linux 4.14. It refuses the later calls, and the later flags
   of old calls. In a container, as under Docker's profile, there are no new namespaces either. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD(offset) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)
#define FAIL(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error)
#define REFUSE(call, argument, test, value) \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4), LOAD(16 + 8 * argument), \
    BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, 1), FAIL(EINVAL), LOAD(0)

int main(int argc, char **argv) {
    if (argc < 3) return 9;
    struct sock_filter rules[] = {
        LOAD(0),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, SYS_statx, 0, 1),
        FAIL(ENOSYS),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, strcmp(argv[1], "cluster") ? SYS_unshare : -1, 0, 1),
        FAIL(EPERM),
        REFUSE(SYS_clone, 0, BPF_JSET, 0x1000),     /* CLONE_PIDFD */
        REFUSE(SYS_seccomp, 1, BPF_JSET, ~3u),      /* SPEC_ALLOW, NEW_LISTENER and later */
        REFUSE(SYS_waitid, 0, BPF_JGE, 3),          /* P_PIDFD */
        REFUSE(SYS_ptrace, 0, BPF_JGE, 0x420d),     /* GET_SYSCALL_INFO and others */
        REFUSE(SYS_memfd_create, 1, BPF_JSET, ~7u), /* MFD_NOEXEC_SEAL */
        REFUSE(SYS_madvise, 2, BPF_JGE, 20),        /* MADV_COLD and later */
        REFUSE(SYS_prctl, 0, BPF_JGE, 48),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 9;
    return execvp(argv[2], argv + 2);
}
