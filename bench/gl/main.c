/* usage: bench_gl [jobs [PREFIX...]]
 *
 * Times the frames of tests/gl/scenes.c on the system's OSMesa, then on ours. With "jobs", it times
 * those of jobs.c instead, or those whose names start so, at two sizes. */
#include "gl/scenes.h"
#include "jobs.h"
#include "timing.h"

#include <GL/osmesa.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The run on our OSMesa finds the first run's times in this variable. */
#define PEER_TIMES "BENCH_GL_PEER_TIMES"

enum {
    WIDTH = 1280,
    HEIGHT = 960,
    MAX_CASES = 128,
};

/* A scene, or a job. */
typedef struct timed_case {
    const test_scene *scene;
    const job *job;
    job_size size;
} timed_case;

static void run_case(void *argument)
{
    const timed_case *timed = argument;
    if (timed->scene) {
        timed->scene->draw(0);
    } else {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        timed->job->run(timed->job, timed->size);
    }
    glFinish();
}

static double time_case(timed_case *timed)
{
    static uint32_t pixels[WIDTH * HEIGHT];
    OSMesaContext context = OSMesaCreateContextExt(OSMESA_BGRA, 24, 8, timed->job ? 16 : 0, NULL);
    if (!OSMesaMakeCurrent(context, pixels, GL_UNSIGNED_BYTE, timed->size.width,
                           timed->size.height)) {
        fputs("bench_gl: no context\n", stderr);
        exit(1);
    }
    timed->scene ? timed->scene->prepare() : prepare_job(timed->size);
    double milliseconds = bench_measure(run_case, timed, timed->scene ? 400 : 15).median;
    if (glGetError() != GL_NO_ERROR) {
        fputs("bench_gl: OpenGL reports an error\n", stderr);
        exit(1);
    }
    OSMesaDestroyContext(context);
    return milliseconds;
}

static bool is_chosen(const char *name, char **prefixes)
{
    bool chosen = !*prefixes;
    for (; *prefixes; prefixes++) {
        chosen |= strncmp(name, *prefixes, strlen(*prefixes)) == 0;
    }
    return chosen;
}

static size_t list_cases(char **arguments, timed_case cases[MAX_CASES])
{
    size_t count = 0;
    for (size_t i = 0; i < test_scene_count && !*arguments; i++) {
        if (!test_scenes[i].is_untimed) {
            cases[count++] = (timed_case){&test_scenes[i], .size = {WIDTH, HEIGHT}};
        }
    }
    for (size_t i = 0; i < job_count && *arguments && strcmp(*arguments, "jobs") == 0; i++) {
        if (is_chosen(jobs[i].name, arguments + 1)) {
            cases[count++] = (timed_case){NULL, &jobs[i], {404, 304, 1000}};
            cases[count++] = (timed_case){NULL, &jobs[i], {WIDTH, HEIGHT, 10000}};
        }
    }
    return count;
}

static void compare_with(char *peer_times, timed_case *cases, size_t count)
{
    double ratios[MAX_CASES];
    printf("%-21s %10s %10s\n", "ms a frame     width", "Mesa", "Rastrum");
    for (size_t i = 0; i < count; i++) {
        double peer = strtod(peer_times, &peer_times), ours = time_case(&cases[i]);
        ratios[i] = peer / ours;
        printf("%-16s %4d %10.2f %10.2f %6.1fx\n",
               cases[i].scene ? cases[i].scene->name : cases[i].job->name, cases[i].size.width,
               peer, ours, ratios[i]);
    }
    printf("geometric mean %.1fx\n", bench_geometric_mean(ratios, count));
}

int main(int argc, char **argv)
{
    timed_case cases[MAX_CASES];
    size_t count = argc < MAX_CASES ? list_cases(argv + 1, cases) : 0;
    if (count == 0) {
        fputs("usage: bench_gl [jobs [PREFIX...]]\n", stderr);
        return 2;
    }
    char *peer_times = getenv(PEER_TIMES);
    if (peer_times) {
        compare_with(peer_times, cases, count);
        return 0;
    }
    char times[MAX_CASES * 16] = "";
    for (size_t i = 0; i < count; i++) {
        snprintf(times + strlen(times), 16, "%.6g ", time_case(&cases[i]));
    }
    setenv(PEER_TIMES, times, true);
    char *command[MAX_CASES + 4] = {RASTRUM_COMMAND, "gl", "--"};
    memcpy(command + 3, argv, (size_t)argc * sizeof *argv);
    execv(command[0], command);
    perror(command[0]);
    return 1;
}
