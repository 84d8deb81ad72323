#include "formats/convert/child.h"

#include "formats/names.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <link.h>
#endif

double rst_child_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The program, shared library or Python module that this code was linked into. */
static bool find_own_file(char path[PATH_MAX])
{
    static const char anchor = 0;
    Dl_info info;
#ifdef __linux__ /* there dladdr calls a program by its argv[0] */
    struct link_map *map = NULL;
    const bool in_library = dladdr1(&anchor, &info, (void **)&map, RTLD_DL_LINKMAP) && *map->l_name;
    return realpath(in_library ? map->l_name : "/proc/self/exe", path);
#else
    return dladdr(&anchor, &info) && realpath(info.dli_fname, path);
#endif
}

/* Gives a path, or the bare name for a search of the PATH. */
static void find_program(const char *name, char *path, size_t size)
{
    static const char *const nearby[] = {"", RST_LIB_TO_BIN "/"};
    const char *folder = getenv("RASTRUM_CONVERTERS");
    if (folder && *folder) {
        snprintf(path, size, "%s/%s", folder, name);
        return;
    }
    char own[PATH_MAX];
    for (size_t i = 0; i < RST_COUNT(nearby) && find_own_file(own); i++) {
        const char *own_name = rst_base_name(own);
        snprintf(path, size, "%.*s%s%s", (int)(own_name - own), own, nearby[i], name);
        if ((i == 0 || rst_after_prefix(own_name, "librastrum")) && access(path, X_OK) == 0) {
            return;
        }
    }
    snprintf(path, size, "%s", name);
}

/* The libraries print, and we must not. */
static int spawn(pid_t *pid, const char *path, const char *const *arguments, int socket)
{
    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (error) {
        return error;
    }
    error = posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    for (int file = STDOUT_FILENO; !error && file <= STDERR_FILENO; file++) {
        error = posix_spawn_file_actions_addopen(&files, file, "/dev/null", O_WRONLY, 0);
    }
    error =
        error ? error : posix_spawnp(pid, path, &files, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

int rst_child_start(rst_child *child, const char *const *arguments)
{
    char path[2 * PATH_MAX];
    find_program(arguments[0], path, sizeof path);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return errno;
    }
    const int error = spawn(&child->pid, path, arguments, ends[1]);
    close(ends[1]);
    child->socket = ends[0];
    if (error) {
        close(ends[0]);
    }
    return error;
}

static bool transfer(rst_child *child, short direction, char *at, size_t size)
{
    while (size) {
        const double left = child->deadline - rst_child_clock();
        child->timed_out = left <= 0;
        if (child->timed_out) {
            return false;
        }
        const ssize_t moved = direction == POLLOUT
                                  ? send(child->socket, at, size, MSG_DONTWAIT | MSG_NOSIGNAL)
                                  : recv(child->socket, at, size, MSG_DONTWAIT);
        if (moved > 0) {
            at += moved;
            size -= (size_t)moved;
        } else if (moved == 0 || (errno != EAGAIN && errno != EINTR)) {
            return false;
        } else {
            poll(&(struct pollfd){child->socket, direction}, 1, (int)RST_MIN(left * 1000 + 1, 1e6));
        }
    }
    return true;
}

bool rst_child_send(rst_child *child, const void *data, size_t size)
{
    return transfer(child, POLLOUT, (char *)data, size);
}

bool rst_child_receive(rst_child *child, void *into, size_t size)
{
    return transfer(child, POLLIN, into, size);
}

int rst_child_stop(rst_child *child)
{
    int status = 0;
    /* Only one that is known to be running is killed: if the host reaps children, the number of
     * one that has ended may be another process's by now. */
    if (waitpid(child->pid, &status, WNOHANG) == 0) {
        kill(child->pid, SIGKILL);
        while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR) {
        }
    }
    close(child->socket);
    return status;
}
