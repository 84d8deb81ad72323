/* Eye-dome lighting: a pixel darkens by how far its neighbours stand in front of it. That brings
 * out the form of a scan that has neither colours nor normals. */
#include "render/renderer.h"

#define STRENGTH 0.2f /* for each unit of slope */
#define STEEPEST 3.0f /* counts for any greater slope */

static bool is_bare_cloud(const rst_draw_list *list)
{
    for (size_t i = 0; i < list->item_count; i++) {
        const rst_geometry *geometry = list->items[i].geometry;
        if (geometry->topology != RST_MODEL_POINTS || geometry->shape.normals ||
            geometry->shape.colors || list->items[i].instance->material->unlit) {
            return false;
        }
    }
    return true;
}

/* `run` is the distance to the neighbours, in the units of depth. */
static float sum_slopes(const rst_frame *frame, int32_t x, int32_t y, int32_t step, float run)
{
    const int32_t places[4][2] = {{x - step, y}, {x + step, y}, {x, y - step}, {x, y + step}};
    const float depth = frame->depth[(size_t)y * frame->width + x];
    float sum = 0;
    for (int k = 0; k < 4; k++) {
        int32_t column = RST_CLAMP(places[k][0], 0, frame->width - 1);
        int32_t row = RST_CLAMP(places[k][1], 0, frame->height - 1);
        float neighbour = frame->depth[(size_t)row * frame->width + column];
        sum +=
            neighbour > 0 && neighbour < depth ? RST_MIN((depth - neighbour) / run, STEEPEST) : 0;
    }
    return sum;
}

rst_result rst_eye_dome_pass(rst_renderer *renderer, rst_frame *frame)
{
    if (!is_bare_cloud(&renderer->list)) {
        return RST_OK;
    }
    rst_frame cloud = *frame;
    bool seen = false;
    RST_TRY(rst_draw_surfaces(renderer, RST_OUTPUT_DEPTH, &cloud, &seen));
    const rst_viewpoint *camera = &renderer->camera;
    const int32_t step = RST_MAX(RST_MIN(frame->width, frame->height) / 170, 2);
    for (int32_t y = 0; y < frame->height; y++) {
        for (int32_t x = 0; x < frame->width; x++) {
            const size_t i = (size_t)y * frame->width + x;
            if (cloud.depth[i] > 0) {
                float run =
                    (float)(step * (camera->orthographic ? 1.0 : cloud.depth[i]) / camera->fy);
                float shade = 1 / (1 + STRENGTH * sum_slopes(&cloud, x, y, step, run));
                for (size_t c = 4 * i; c < 4 * i + 3; c++) {
                    frame->pixels[c] = (uint8_t)((float)frame->pixels[c] * shade + 0.5f);
                }
            }
        }
    }
    return RST_OK;
}
