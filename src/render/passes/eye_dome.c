/* Eye-dome lighting: a pixel darkens by how far its neighbours stand in front of it. That brings
 * out the form of a scan that has neither colours nor normals. */
#include "render/passes/passes.h"

#define STRENGTH 0.2f      /* for each unit of slope */
#define STEEPEST 3.0f      /* counts for any greater slope */
#define STEPS_PER_SIDE 170 /* of the picture; the neighbours are one step away */

bool rst_needs_eye_dome(const rst_draw_list *list)
{
    for (size_t i = 0; i < list->item_count; i++) {
        const rst_geometry *geometry = list->items[i].geometry;
        if (geometry->topology != RST_MODEL_POINTS || geometry->mesh.normals ||
            geometry->mesh.colors || list->items[i].material->unlit) {
            return false;
        }
    }
    return list->item_count > 0 && !list->has.splats;
}

/* `run` is the distance to the neighbours, in the units of depth. */
static float sum_slopes(const rst_frame_camera *camera, const float *depths, int32_t x, int32_t y,
                        int32_t step, float run)
{
    const int32_t places[4][2] = {{x - step, y}, {x + step, y}, {x, y - step}, {x, y + step}};
    const float depth = depths[(size_t)y * camera->width + x];
    float sum = 0;
    for (int k = 0; k < 4; k++) {
        int32_t column = RST_CLAMP(places[k][0], 0, camera->width - 1);
        int32_t row = RST_CLAMP(places[k][1], 0, camera->height - 1);
        float neighbour = depths[(size_t)row * camera->width + column];
        sum +=
            neighbour > 0 && neighbour < depth ? RST_MIN((depth - neighbour) / run, STEEPEST) : 0;
    }
    return sum;
}

int32_t rst_eye_dome_reach(const rst_scene_view *view)
{
    return RST_MAX(RST_MIN(view->whole_width, view->whole_height) / STEPS_PER_SIDE, 2);
}

typedef struct row_job {
    const rst_scene_view *view;
    const float *depths;
    uint8_t *pixels;
} row_job;

static void shade_row(void *argument, size_t y, int worker)
{
    (void)worker;
    const row_job *job = argument;
    const rst_frame_camera *camera = &job->view->camera;
    const int32_t step = rst_eye_dome_reach(job->view);
    for (int32_t x = 0; x < camera->width; x++) {
        const size_t i = y * camera->width + x;
        if (job->depths[i] > 0) {
            const double depth = camera->orthographic ? 1.0 : job->depths[i];
            const float slopes = sum_slopes(camera, job->depths, x, (int32_t)y, step,
                                            (float)(step * depth / camera->fy));
            const float shade = 1 / (1 + STRENGTH * slopes);
            for (size_t c = 4 * i; c < 4 * i + 3; c++) {
                job->pixels[c] = (uint8_t)((float)job->pixels[c] * shade + 0.5f);
            }
        }
    }
}

void rst_eye_dome_pass(const rst_scene_view *view, const float *depths, uint8_t *pixels)
{
    row_job job = {view, depths, pixels};
    rst_parallel_for(view->list->ctx, (size_t)view->camera.height, shade_row, &job);
}
