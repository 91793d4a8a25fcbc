/* Preloaded into vaisql, this counts the calls that change the store, and spoils one of them.
 *
 * FAULT_STORE  The store's absolute path.
 * FAULT_KIND   `kill` ends the process before call number FAULT_STEP, and `full` fails that call
 *              as on a full disk. `read-only` fails them all.
 * FAULT_LOG    A file that gets a line for each call.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((int (*)())dlsym(RTLD_NEXT, name))

static int steps;

static int is_spoilt(const char *call, const char *path) {
    const char *store = getenv("FAULT_STORE"), *kind = getenv("FAULT_KIND"), *log = getenv("FAULT_LOG");
    if (strncmp(path, store, strlen(store)) != 0) return 0;
    if (log) {
        int out = syscall(SYS_openat, AT_FDCWD, log, O_WRONLY | O_CREAT | O_APPEND, 0644);
        dprintf(out, "%s %s\n", call, path + strlen(store));
        close(out);
    }
    int is_due = __atomic_fetch_add(&steps, 1, __ATOMIC_SEQ_CST) == atoi(getenv("FAULT_STEP"));
    if (strcmp(kind, "read-only") == 0) return errno = EROFS;
    if (is_due && strcmp(kind, "kill") == 0) {
        kill(getpid(), SIGKILL);
        pause();
    }
    return is_due ? errno = ENOSPC : 0;
}

static int is_spoilt_on(const char *call, int descriptor) {
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && is_spoilt(call, path);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    return (flags & O_ACCMODE) != O_RDONLY && is_spoilt("create", path) ? -1 : REAL("open64")(path, flags, mode);
}

ssize_t write(int descriptor, const void *bytes, size_t length) {
    return descriptor > 2 && is_spoilt_on("write", descriptor) ? -1 : syscall(SYS_write, descriptor, bytes, length);
}

/* A killed process loses nothing that it wrote, so the disk need not be waited for. */
int fsync(int descriptor) { return is_spoilt_on("sync", descriptor) ? -1 : 0; }

int mkdir(const char *path, mode_t mode) {
    return access(path, F_OK) != 0 && is_spoilt("mkdir", path) ? -1 : REAL("mkdir")(path, mode);
}

int rename(const char *from, const char *to) { return is_spoilt("rename", from) ? -1 : REAL("rename")(from, to); }

int unlink(const char *path) {
    return access(path, F_OK) == 0 && is_spoilt("remove", path) ? -1 : REAL("unlink")(path);
}

int unlinkat(int folder, const char *path, int flags) {
    int is_failing = folder == AT_FDCWD ? is_spoilt("remove", path) : is_spoilt_on("remove", folder);
    return is_failing ? -1 : REAL("unlinkat")(folder, path, flags);
}
