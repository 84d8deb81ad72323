/* bench splats [FILE]: a million Gaussian splats at 1080p, and their error against a plain
 * reference. They are generated, or come from enough copies of a file, side by side. */
#include "splats/clouds.h"
#include "suites.h"
#include "timing.h"

#include <rastrum/formats.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SPLATS = 1000000,
    MOST_COPIES = 64,
    LEAST_DECIBELS = 40,
};

typedef struct view {
    rst_renderer *renderer;
    rst_shot shot;
    rst_frame frame;
    rst_result result;
} view;

static void draw(void *argument)
{
    view *v = argument;
    v->result = rst_renderer_draw(v->renderer, &v->shot, &v->frame);
}

static bool measure(const char *name, view *v, const placed_cloud *clouds, size_t count)
{
    const bench_time time = bench_measure(draw, v, 1000);
    if (v->result != RST_OK) {
        return false;
    }
    reference_pixel *reference = reference_draw(clouds, count, &v->frame.camera, NULL);
    const double decibels = reference_psnr(reference, &v->frame, v->shot.background);
    free(reference);
    printf("%-8s %8.1f %8.1f %8.1f\n", name, time.best, time.median, decibels);
    return decibels >= LEAST_DECIBELS;
}

/* Returns how many copies it placed, in a row. */
static size_t place_copies(rst_scene *scene, const rst_model *model, placed_cloud *clouds)
{
    const rst_model_part *part = model->meshes[0].parts;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < part->vertex_count; i++) {
        sum += part->positions[i].x / (double)part->vertex_count;
        squares += part->positions[i].x * (part->positions[i].x / (double)part->vertex_count);
    }
    const double spacing = 3 * sqrt(squares - sum * sum);
    size_t count = 0;
    for (rst_object *object; count * part->vertex_count < SPLATS && count < MOST_COPIES; count++) {
        clouds[count] = (placed_cloud){part, {[0] = 1, [5] = 1, [10] = 1, [15] = 1}, 1};
        clouds[count].matrix[12] = spacing * (double)count;
        if (rst_scene_add(scene, model, &object) != RST_OK ||
            rst_object_set_transform(object, clouds[count].matrix) != RST_OK) {
            return 0;
        }
    }
    return count;
}

static bool measure_views(rst_scene *scene, const rst_model *model, bool is_generated)
{
    placed_cloud clouds[MOST_COPIES];
    const size_t count = place_copies(scene, model, clouds);
    view v = {.shot = rst_shot_default()};
    if (!count || rst_renderer_create_for_scene(scene, &v.renderer) != RST_OK) {
        return false;
    }
    printf("%zu splats of degree %d, 1920x1080\n%-8s %8s %8s %8s\n",
           count * clouds->part->vertex_count, (int)clouds->part->splats->degree, "view", "best ms",
           "median", "dB");
    v.shot.width = 1920;
    v.shot.height = 1080;
    v.shot.background = 0xff000000;
    bool right = measure("fitted", &v, clouds, count);
    if (is_generated) { /* so near that splats fill the picture */
        v.shot.aim = RST_AIM_LOOK;
        v.shot.has_eye = v.shot.has_target = true;
        v.shot.fov = 45;
        v.shot.eye[1] = 3;
        v.shot.eye[2] = 3.6;
        v.shot.target[1] = 0.4;
        right &= measure("inside", &v, clouds, count);
    }
    rst_renderer_destroy(v.renderer);
    return right;
}

int bench_splats(int argc, char **argv)
{
    rst_context *ctx = NULL;
    rst_scene *scene = NULL;
    rst_model *loaded = NULL;
    test_cloud *generated = argc ? NULL : test_cloud_create(SPLATS, 3, 1);
    const bool right =
        rst_context_create(NULL, &ctx) == RST_OK && rst_scene_create(ctx, &scene) == RST_OK &&
        (generated || (rst_model_load(ctx, argv[0], NULL, &loaded) == RST_OK &&
                       loaded->meshes[0].part_count && loaded->meshes[0].parts->splats)) &&
        measure_views(scene, generated ? &generated->model : loaded, generated != NULL);
    if (!right) {
        fprintf(stderr, "bench: no splats, or wrong pixels. %s\n", rst_error_message(ctx));
    }
    rst_scene_destroy(scene);
    rst_model_destroy(loaded);
    rst_context_destroy(ctx);
    if (generated) {
        test_cloud_destroy(generated);
    }
    return !right;
}
