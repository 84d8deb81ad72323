/* frames_in_c MODEL THREADS OUTPUTS: the yardstick of overhead.py. For each count on standard
 * input, it draws that many default frames and prints the milliseconds that each took. */
#include "../timing.h"

#include <rastrum/formats.h>
#include <rastrum/scene.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 512,
    PIXELS = SIDE * SIDE,
};

static rst_result serve(rst_renderer *renderer, const rst_shot *shot)
{
    /* Like Python, it brings its own arrays. */
    static uint8_t pixels[4 * PIXELS];
    static float depth[PIXELS];
    static rst_vec3 normals[PIXELS];
    static uint32_t ids[PIXELS];
    const rst_frame_arrays arrays = {pixels, depth, normals, ids};
    rst_result result = RST_OK;
    for (char line[32]; result == RST_OK && fgets(line, sizeof line, stdin);) {
        for (long left = strtol(line, NULL, 10); result == RST_OK && left > 0; left--) {
            rst_frame frame;
            double start = bench_now();
            result = rst_renderer_draw_into(renderer, shot, &arrays, &frame);
            printf("%.6f ", bench_now() - start);
        }
        puts("");
        fflush(stdout);
    }
    return result;
}

int main(int argc, char **argv)
{
    rst_context *ctx;
    if (argc != 4 ||
        rst_context_create(&(rst_context_desc){(int)strtol(argv[2], NULL, 10)}, &ctx) != RST_OK) {
        fputs("usage: frames_in_c MODEL THREADS OUTPUTS\n", stderr);
        return 2;
    }
    rst_shot shot = rst_shot_default();
    shot.width = shot.height = SIDE;
    shot.outputs = (uint32_t)strtoul(argv[3], NULL, 10);
    rst_model *model;
    rst_renderer *renderer = NULL;
    rst_result result = rst_model_load(ctx, argv[1], NULL, &model);
    result = result == RST_OK ? rst_renderer_create(ctx, model, &renderer) : result;
    result = result == RST_OK ? serve(renderer, &shot) : result;
    if (result != RST_OK) {
        fprintf(stderr, "%s\n", rst_error_message(ctx));
    }
    rst_renderer_destroy(renderer);
    rst_model_destroy(model);
    rst_context_destroy(ctx);
    return result != RST_OK;
}
