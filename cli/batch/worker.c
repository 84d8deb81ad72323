#include "batch/worker.h"

#include "job/pending_files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef __linux__
#include <sys/prctl.h>
#endif

/* On Linux the worker ends with its parent, even after SIGKILL. Elsewhere it ends after its current
 * model, when it finds the channel closed. */
static void end_with(pid_t parent)
{
    signal(SIGTERM, SIG_DFL);
    remove_pending_on_signal(true);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
    if (getppid() != parent) {
        _exit(STATUS_FAILED);
    }
}

/* The next model needs much the same memory, and fresh pages are slow. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

static _Noreturn void serve(int channel, const plan *wanted, int threads)
{
    keep_freed_memory();
    rst_context *ctx = create_context(threads);
    rst_picture_cache *pictures = NULL;
    rst_picture_cache_create(ctx, &pictures);
    const task *model;
    while (pictures && recv(channel, &model, sizeof(void *), MSG_WAITALL) == sizeof(void *)) {
        char *line = do_model(ctx, pictures, wanted, model);
        if (!line || dprintf(channel, "%s", line) < 0) {
            break;
        }
        free(line);
    }
    _exit(STATUS_FAILED);
}

static bool start(worker *self, const plan *wanted, int threads)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        return false;
    }
    const pid_t parent = getpid();
    FILE *channel = fdopen(ends[0], "r");
    const pid_t child = channel ? fork() : -1;
    if (child == 0) {
        close(ends[0]);
        end_with(parent);
        serve(ends[1], wanted, threads);
    }
    const int error = errno;
    close(ends[1]);
    if (child > 0) {
        *self = (worker){child, channel};
    } else if (channel) {
        fclose(channel);
    } else {
        close(ends[0]);
    }
    errno = error;
    return child > 0;
}

bool assign_task(worker *self, const plan *wanted, const task *model, int threads)
{
    if (!self->pid && !start(self, wanted, threads)) {
        return false;
    }
    self->model = model;
    self->seconds = 0;
    /* If it has died, reading the answer will tell. */
    (void)!write(fileno(self->channel), &model, sizeof(void *));
    return true;
}

char *read_worker_line(worker *self)
{
    char *line = NULL;
    size_t room = 0;
    const ssize_t length = getline(&line, &room, self->channel);
    if (length <= 0 || line[length - 1] != '\n') {
        free(line);
        return NULL;
    }
    self->answers++;
    return line;
}

int stop_worker(worker *self)
{
    int status = 0;
    if (self->pid) {
        kill(self->pid, SIGKILL);
        while (waitpid(self->pid, &status, 0) < 0 && errno == EINTR) {
        }
        fclose(self->channel);
    }
    *self = (worker){0};
    return status;
}
