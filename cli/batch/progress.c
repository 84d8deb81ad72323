#include "batch/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_A_DRAWING 0.1

enum {
    BAR_WIDTH = 24
};

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

progress start_progress(size_t total)
{
    return (progress){total, .started = seconds_now(), .on_terminal = isatty(STDERR_FILENO)};
}

void show_progress(progress *self)
{
    const double now = seconds_now();
    if (!self->on_terminal || !self->total ||
        (self->showing && now < self->drawn_at + SECONDS_A_DRAWING)) {
        return;
    }
    const size_t worked = self->done + self->failed, over = worked + self->skipped;
    const int filled = (int)(BAR_WIDTH * over / self->total);
    char line[160];
    int length = snprintf(line, sizeof line, "[%-*.*s] %zu/%zu, %zu failed", BAR_WIDTH, filled,
                          "########################", over, self->total, self->failed);
    if (self->done) {
        const long left =
            (long)((now - self->started) / (double)worked * (double)(self->total - over));
        snprintf(line + length, sizeof line - (size_t)length, ", %ld:%02ld left", left / 60,
                 left % 60);
    }
    /* A line that wrapped could not be drawn over. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", (window.ws_col ? window.ws_col : 80) - 1, line);
    self->drawn_at = now;
    self->showing = true;
}

void hide_progress(progress *self)
{
    if (self->showing) {
        fputs("\r\033[K", stderr);
        self->showing = false;
    }
}

void end_progress(progress *self)
{
    hide_progress(self);
    if (self->on_terminal) {
        fprintf(stderr, "%zu done, %zu up to date, %zu failed, in %.1f s\n", self->done,
                self->skipped, self->failed, seconds_now() - self->started);
    }
}
