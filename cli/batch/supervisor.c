#include "batch/supervisor.h"

#include "batch/progress.h"
#include "batch/records.h"
#include "batch/worker.h"
#include "job/pending_files.h"
#include "json.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT 600.0
#define LONGEST_TICK 1.0 /* seconds; time beyond it was spent suspended, and does not count */

enum {
    TICK_MILLISECONDS = 100
};

typedef struct supervisor {
    const plan *plan;
    const task_list *list;
    size_t next; /* of the list */
    worker workers[RST_MAX_THREADS];
    int worker_count, threads_each;
    double timeout;
    progress progress;
    bool lines_on_terminal, aborted;
} supervisor;

static volatile sig_atomic_t stop_signal;

static void note_signal(int signal)
{
    stop_signal = signal;
}

static void abort_batch(supervisor *s, const char *what)
{
    const int error = errno;
    hide_progress(&s->progress);
    if (!s->aborted && !stop_signal) {
        report_failure("%s: %s", what, strerror(error));
    }
    s->aborted = true;
}

/* Prints, counts and frees a model's line. */
static void report_result(supervisor *s, char *line)
{
    cJSON *json = cJSON_Parse(line);
    const char *status = cJSON_GetStringValue(cJSON_GetObjectItem(json, "status"));
    const char *error = cJSON_GetStringValue(cJSON_GetObjectItem(json, "error"));
    const bool failed = error || !status;
    if (failed || s->lines_on_terminal) {
        hide_progress(&s->progress);
    }
    if (!line || fputs(line, stdout) < 0 || fflush(stdout) != 0) {
        abort_batch(s, "standard output");
    } else if (failed) {
        s->progress.failed++;
        s->aborted = cJSON_HasObjectItem(json, "disk_full"); /* all the rest would fail too */
        report_failure("%s%s", error ? error : "out of memory",
                       s->aborted ? "; the batch stops" : "");
    } else if (strcmp(status, "skipped") == 0) {
        s->progress.skipped++;
    } else {
        s->progress.done++;
    }
    cJSON_Delete(json);
    free(line);
}

static void report_lost_worker(supervisor *s, worker *lost, bool overdue)
{
    const task *model = lost->model;
    const int status = stop_worker(lost);
    char cause[128] = "its process was stopped";
    if (overdue) {
        snprintf(cause, sizeof cause, "it took more than %g seconds (--timeout)", s->timeout);
    } else if (WIFSIGNALED(status)) {
        snprintf(cause, sizeof cause, "its process died: %s%s", strsignal(WTERMSIG(status)),
                 WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : "");
    }
    remove_stale_temporaries(s->plan->views.given);
    if (!stop_signal) {
        report_result(s, failure_line(model, cause));
    }
}

static void assign_or_abort(supervisor *s, worker *w, const task *model)
{
    if (!assign_task(w, s->plan, model, s->threads_each)) {
        abort_batch(s, "cannot start a process");
    }
}

static void read_result(supervisor *s, worker *w)
{
    const task *model = w->model;
    char *line = read_worker_line(w);
    if (line) {
        report_result(s, line);
        w->model = NULL;
    } else if (w->answers) {
        /* An earlier model may have damaged its memory, so this one gets a fresh process. */
        stop_worker(w);
        remove_stale_temporaries(s->plan->views.given);
        assign_or_abort(s, w, model);
    } else {
        report_lost_worker(s, w, false);
    }
}

/* Returns whether any worker is busy. */
static bool dispatch_tasks(supervisor *s)
{
    bool busy = false;
    for (worker *w = s->workers; w < s->workers + s->worker_count; w++) {
        if (!w->model && s->next < s->list->count && !s->aborted) {
            assign_or_abort(s, w, &s->list->tasks[s->next++]);
        }
        busy |= w->model != NULL;
    }
    return busy;
}

static void watch(supervisor *s)
{
    struct pollfd channels[RST_MAX_THREADS];
    for (int i = 0; i < s->worker_count; i++) {
        const worker *w = &s->workers[i];
        channels[i] = (struct pollfd){w->model ? fileno(w->channel) : -1, POLLIN};
    }
    const double before = seconds_now();
    poll(channels, (nfds_t)s->worker_count, TICK_MILLISECONDS);
    const double waited = fmin(seconds_now() - before, LONGEST_TICK);
    for (int i = 0; i < s->worker_count && !stop_signal && !s->aborted; i++) {
        worker *w = &s->workers[i];
        w->seconds += waited;
        if (channels[i].revents) {
            read_result(s, w);
        } else if (w->model && w->seconds > s->timeout) {
            report_lost_worker(s, w, true);
        }
    }
}

exit_status supervise(const plan *wanted, const task_list *list, int threads)
{
    const settings *given = wanted->views.given;
    const size_t jobs = (size_t)(given->jobs ? given->jobs : threads);
    supervisor s = {wanted,
                    list,
                    .worker_count = (int)(jobs < list->count ? jobs : list->count),
                    .timeout = given->timeout > 0 ? given->timeout : DEFAULT_TIMEOUT,
                    .progress = start_progress(list->count),
                    .lines_on_terminal = isatty(STDOUT_FILENO)};
    s.threads_each = s.worker_count ? (threads + s.worker_count - 1) / s.worker_count : 1;
    signal(SIGCHLD, SIG_DFL);
    catch_stop_signals(note_signal);
    remove_stale_temporaries(given);
    while (!stop_signal && !s.aborted && dispatch_tasks(&s)) {
        show_progress(&s.progress);
        watch(&s);
    }
    for (int i = 0; i < s.worker_count; i++) {
        stop_worker(&s.workers[i]);
    }
    remove_stale_temporaries(given);
    end_progress(&s.progress);
    if (stop_signal) {
        end_by_signal(stop_signal);
    }
    return s.aborted || s.progress.failed ? STATUS_FAILED : STATUS_DONE;
}
