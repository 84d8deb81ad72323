/* usage: bench_gl    Times the frames of tests/gl/scenes.c on the system's OSMesa, then on ours. */
#include "gl/scenes.h"
#include "timing.h"

#include <GL/osmesa.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WIDTH = 1280,
    HEIGHT = 960,
    MAX_SCENES = 16,
};

static void draw_frame(void *scene)
{
    ((const test_scene *)scene)->draw(0);
    glFinish();
}

static double time_scene(const test_scene *scene)
{
    static uint32_t pixels[WIDTH * HEIGHT];
    OSMesaContext context = OSMesaCreateContextExt(OSMESA_BGRA, 24, 8, 0, NULL);
    if (!OSMesaMakeCurrent(context, pixels, GL_UNSIGNED_BYTE, WIDTH, HEIGHT)) {
        fputs("bench_gl: no context\n", stderr);
        exit(1);
    }
    scene->prepare();
    double milliseconds = bench_measure(draw_frame, (void *)scene, 400).median;
    OSMesaDestroyContext(context);
    return milliseconds;
}

/* The second run gets the first one's times as its arguments. */
static int compare_with(char **peer_times)
{
    double ratios[MAX_SCENES];
    printf("%-16s %10s %10s\n", "ms a frame", "Mesa", "Rastrum");
    for (size_t i = 0; i < test_scene_count; i++) {
        double peer = strtod(peer_times[i], NULL), ours = time_scene(&test_scenes[i]);
        ratios[i] = peer / ours;
        printf("%-16s %10.2f %10.2f %6.1fx\n", test_scenes[i].name, peer, ours, ratios[i]);
    }
    printf("geometric mean %.1fx\n", bench_geometric_mean(ratios, test_scene_count));
    return 0;
}

int main(int argc, char **argv)
{
    if ((size_t)argc == 1 + test_scene_count) {
        return compare_with(argv + 1);
    }
    char times[MAX_SCENES][32];
    char *command[MAX_SCENES + 5] = {RASTRUM_COMMAND, "gl", "--", argv[0]};
    for (size_t i = 0; i < test_scene_count; i++) {
        snprintf(times[i], sizeof times[i], "%f", time_scene(&test_scenes[i]));
        command[4 + i] = times[i];
    }
    execv(command[0], command);
    perror(command[0]);
    return 1;
}
