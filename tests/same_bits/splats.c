/* Splats of each degree, with their depths and normals. */
#include "case_run.h"

#include "splats/clouds.h"

void run_splats(case_run *t, uint32_t seed)
{
    test_cloud *cloud =
        test_cloud_create(1500, (int32_t)(seed % (RST_MAX_SPLAT_DEGREE + 1)), seed + 1);
    cloud->splats.antialiased = seed % 2;
    rst_shot shot = rst_shot_default();
    shot.width = 75;
    shot.height = 50;
    shot.azimuth = 25.0 * seed - 50;
    shot.orthographic = seed == 3;
    shot.outputs = RST_OUTPUT_COLOR | RST_OUTPUT_DEPTH | RST_OUTPUT_NORMALS;

    case_run_enter(t);
    rst_context *ctx = test_context(t->path);
    rst_renderer *renderer = NULL;
    rst_frame frame;
    CHECK_OK(ctx, rst_renderer_create(ctx, &cloud->model, &renderer));
    CHECK_OK(ctx, rst_renderer_draw(renderer, &shot, &frame));
    CHECK(!frame.blank, "seed %u", seed);
    const size_t pixels = (size_t)frame.width * frame.height;
    case_run_add_picture(t, frame.width, frame.height, RST_FORMAT_RGBA8, frame.pixels);
    case_run_add_bytes(t, frame.depth, pixels * sizeof *frame.depth);
    case_run_add_bytes(t, frame.normals, pixels * sizeof *frame.normals);
    rst_renderer_destroy(renderer);
    rst_context_destroy(ctx);
    case_run_leave(t);
    test_cloud_destroy(cloud);
}
