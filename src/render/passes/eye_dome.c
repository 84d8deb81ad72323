/* Eye-dome lighting: a pixel darkens by how far its neighbours stand in front of it. That brings
 * out the form of a scan that has neither colours nor normals. */
#include "render/passes/passes.h"

#define STRENGTH 0.2f /* for each unit of slope */
#define STEEPEST 3.0f /* counts for any greater slope */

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

void rst_eye_dome_pass(const rst_frame_camera *camera, const float *depths, uint8_t *pixels)
{
    const int32_t step = RST_MAX(RST_MIN(camera->width, camera->height) / 170, 2);
    for (int32_t y = 0; y < camera->height; y++) {
        for (int32_t x = 0; x < camera->width; x++) {
            const size_t i = (size_t)y * camera->width + x;
            if (depths[i] > 0) {
                float run = (float)(step * (camera->orthographic ? 1.0 : depths[i]) / camera->fy);
                float shade = 1 / (1 + STRENGTH * sum_slopes(camera, depths, x, y, step, run));
                for (size_t c = 4 * i; c < 4 * i + 3; c++) {
                    pixels[c] = (uint8_t)((float)pixels[c] * shade + 0.5f);
                }
            }
        }
    }
}
