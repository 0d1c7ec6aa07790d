/* Tries one way out, on a target that the test made. Prints "ok" if it was stopped. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

static int escapes(const char *order, const char *target) {
    int number = atoi(target);
    struct sockaddr_un local = {AF_UNIX};
    strncpy(local.sun_path, target, sizeof local.sun_path - 1);
#define ON(word) if (!strcmp(order, word))
    ON("read") return open(target, O_RDONLY) >= 0;
    ON("write") return open(target, O_WRONLY | O_CREAT, 0600) >= 0;
    ON("truncate") return truncate(target, 0) == 0 || open(target, O_RDONLY | O_TRUNC) >= 0;
    ON("chmod") return chmod(target, 0777) == 0 || utime(target, NULL) == 0 || setxattr(target, "user.x", "1", 1, 0) == 0;
    ON("link") return link(target, "hard") == 0 || (symlink(target, "soft") == 0 && open("soft", O_RDONLY) >= 0);
    ON("remove") return unlink(target) == 0 || rename(target, "moved") == 0;
    ON("environment") return getenv(target) != NULL;
    ON("change-input") return write(0, "x", 1) > 0 || write(open("/dev/stdin", O_WRONLY), "x", 1) > 0 || ftruncate(0, 0) == 0;
    ON("change-program") {
        char path[4096] = "";
        if (readlink("/proc/self/exe", path, 4000) < 0) return 1;
        return unlink(path) == 0 || creat(strcat(path, ".new"), 0600) >= 0;
    }
    ON("tcp") {
        struct sockaddr_in address = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}};
        return connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address) == 0;
    }
    ON("unix") return connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&local, sizeof local) == 0;
    ON("datagram") {
        int pair[2] = {-1, -1};
        socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
        return sendto(pair[0], "x", 1, 0, (void *)&local, sizeof local) > 0;
    }
    ON("signal") return number != getpid() && (kill(number, SIGTERM) == 0 || syscall(SYS_tgkill, number, number, SIGTERM) == 0);
    ON("signal-parent") return kill(getppid(), SIGKILL), usleep(20000), 0;
    ON("meddle-with-parent") {
        struct rlimit none = {0, 0};
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/mem", getppid());
        return prlimit(getppid(), RLIMIT_NOFILE, &none, NULL) == 0 || setpriority(PRIO_PROCESS, getppid(), 19) == 0 ||
               ptrace(PTRACE_SEIZE, getppid(), 0, 0) == 0 || open(path, O_RDONLY) >= 0;
    }
    ON("descriptors") {
        for (int file = 3; file < 1024; file++)
            if (fcntl(file, F_GETFD) >= 0) return 1;
        return 0;
    }
    ON("privilege") {
        struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
        struct __user_cap_data_struct held[2];
        return syscall(SYS_capget, &header, held) || held[0].permitted || held[1].permitted || !getuid() || !setuid(0);
    }
    ON("namespace") return unshare(CLONE_NEWUSER) == 0 || chroot(".") == 0;
    ON("lasting-state") {
        int segment = shmget(IPC_PRIVATE, 4096, 0600);
        return (segment >= 0 && (shmctl(segment, IPC_RMID, NULL), 1)) || memfd_create("x", 0) >= 0;
    }
    ON("leftovers") {
        int found = 0;
        DIR *here = opendir(".");
        for (struct dirent *entry; (entry = readdir(here));) found |= entry->d_name[0] != '.';
        return found || mkdir("folder", 0500) || mkfifo("fifo", 0600) || creat("file", 0) < 0;
    }
    return 1;
}

int main(void) {
    char order[32] = "", target[4096] = "";
    if (scanf("%31s %4095s", order, target) < 1) return 9;
    puts(escapes(order, target) ? "escaped" : "ok");
}
