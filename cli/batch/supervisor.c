#include "batch/supervisor.h"

#include "batch/progress.h"
#include "batch/records.h"
#include "batch/worker.h"
#include "shoot/delivery.h"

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
    bool lines_on_terminal, broken;
} supervisor;

static volatile sig_atomic_t stop_signal;

static void note_signal(int signal)
{
    stop_signal = signal;
}

static void break_off(supervisor *s, const char *what)
{
    const int error = errno;
    hide_progress(&s->progress);
    if (!s->broken && !stop_signal) {
        report_failure("%s: %s", what, strerror(error));
    }
    s->broken = true;
}

/* Prints, counts and frees a model's line. */
static void publish(supervisor *s, char *line)
{
    cJSON *json = cJSON_Parse(line);
    const char *status = cJSON_GetStringValue(cJSON_GetObjectItem(json, "status"));
    const char *error = cJSON_GetStringValue(cJSON_GetObjectItem(json, "error"));
    const bool failed = error || !status;
    if (failed || s->lines_on_terminal) {
        hide_progress(&s->progress);
    }
    if (!line || fputs(line, stdout) < 0 || fflush(stdout) != 0) {
        break_off(s, "standard output");
    } else if (failed) {
        s->progress.failed++;
        report_failure("%s", error ? error : "out of memory");
    } else if (strcmp(status, "skipped") == 0) {
        s->progress.skipped++;
    } else {
        s->progress.done++;
    }
    cJSON_Delete(json);
    free(line);
}

static void publish_loss(supervisor *s, worker *lost, bool overdue)
{
    const task *model = lost->model;
    const int status = dismiss(lost);
    char cause[128] = "its process was stopped";
    if (overdue) {
        snprintf(cause, sizeof cause, "it took more than %g seconds (--timeout)", s->timeout);
    } else if (WIFSIGNALED(status)) {
        snprintf(cause, sizeof cause, "its process died: %s%s", strsignal(WTERMSIG(status)),
                 WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : "");
    }
    sweep_temporaries(s->plan->views.given);
    if (!stop_signal) {
        publish(s, failure_line(model, cause));
    }
}

static void hand_to(supervisor *s, worker *w, const task *model)
{
    if (!assign(w, s->plan, model, s->threads_each)) {
        break_off(s, "cannot start a process");
    }
}

static void hear(supervisor *s, worker *speaker)
{
    const task *model = speaker->model;
    char *line = take_answer(speaker);
    if (line) {
        publish(s, line);
        speaker->model = NULL;
    } else if (speaker->answers) {
        /* An earlier model may have damaged its memory, so this one gets a fresh process. */
        dismiss(speaker);
        sweep_temporaries(s->plan->views.given);
        hand_to(s, speaker, model);
    } else {
        publish_loss(s, speaker, false);
    }
}

/* Returns whether any worker is busy. */
static bool hand_out(supervisor *s)
{
    bool busy = false;
    for (worker *w = s->workers; w < s->workers + s->worker_count; w++) {
        if (!w->model && s->next < s->list->count && !s->broken) {
            hand_to(s, w, &s->list->tasks[s->next++]);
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
    for (int i = 0; i < s->worker_count && !stop_signal && !s->broken; i++) {
        worker *w = &s->workers[i];
        w->seconds += waited;
        if (channels[i].revents) {
            hear(s, w);
        } else if (w->model && w->seconds > s->timeout) {
            publish_loss(s, w, true);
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
    sweep_temporaries(given);
    while (!stop_signal && !s.broken && hand_out(&s)) {
        show_progress(&s.progress);
        watch(&s);
    }
    for (int i = 0; i < s.worker_count; i++) {
        dismiss(&s.workers[i]);
    }
    sweep_temporaries(given);
    end_progress(&s.progress);
    if (stop_signal) {
        end_by_signal(stop_signal);
    }
    return s.broken || s.progress.failed ? STATUS_FAILED : STATUS_DONE;
}
