/* Draws a field of pyramids with one call and a vertex shader, and saves it as instances.ppm. */
#include "ppm.h"

#include <rastrum/rastrum.h>

enum {
    SIDE = 20,
    PLACE = RST_ATTRIBUTE_CUSTOM /* x, z and height, for each pyramid */
};

static void place_pyramid(rst_vertices *v)
{
    const float *m = v->uniforms; /* world to clip space */
    for (size_t i = 0; i < v->count; i++) {
        float x = v->attribute[RST_ATTRIBUTE_POSITION][0][i] + v->attribute[PLACE][0][i];
        float y = v->attribute[RST_ATTRIBUTE_POSITION][1][i] * v->attribute[PLACE][2][i];
        float z = v->attribute[RST_ATTRIBUTE_POSITION][2][i] + v->attribute[PLACE][1][i];
        for (size_t c = 0; c < 4; c++) {
            v->position[c][i] = x * m[c] + y * m[4 + c] + z * m[8 + c] + m[12 + c];
        }
    }
}

int main(void)
{
    static uint8_t pixels[256][512][4];
    static rst_vec3 places[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int column = i % SIDE, row = i / SIDE;
        places[i] =
            (rst_vec3){(float)(3 * column - 27), (float)(-3 * row), (float)(1 + i * i % 7 % 4)};
    }
    const rst_vec3 corners[6] = {{0, 1, 0},  {-1, 0, 1},  {1, 0, 1},
                                 {1, 0, -1}, {-1, 0, -1}, {-1, 0, 1}};
    const uint32_t colors[6] = {0xffffe0a0, 0xffc06020, 0xff602810,
                                0xff301008, 0xff803818, 0xffc06020};
    const rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, corners},
        {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, colors}, /* passes through: no shader writes it */
        {PLACE, RST_FLOAT, 3, places, .divisor = 1},
    };
    const rst_vertex_shader shader = {place_pyramid,
                                      .inputs = 1 << RST_ATTRIBUTE_POSITION | 1 << PLACE,
                                      .outputs = RST_WRITES_POSITION};

    rst_context *ctx = NULL;
    rst_device *device = NULL;
    rst_view *view = NULL;
    rst_mat4 camera, projection;
    bool failed = /* RST_OK is 0 */
        rst_context_create(NULL, &ctx) ||
        rst_raster_create(ctx, &(rst_raster_desc){512, 256, pixels, .samples = 4}, &device) ||
        rst_view_create(device, &(rst_view_desc){.clear.color = 0xff102040}, &view) ||
        rst_look_at(ctx, (rst_vec3){0, 8, 8}, (rst_vec3){0, 0, -10}, (rst_vec3){0, 1, 0},
                    &camera) ||
        rst_perspective(ctx, 0.8f, 2, 0.5f, 100, &projection);
    if (!failed) {
        const rst_mat4 to_clip = rst_mat4_concat(camera, projection);
        const rst_array_draw draw = {RST_TRIANGLE_FAN,
                                     6,
                                     arrays,
                                     3,
                                     .shader = &shader,
                                     .uniforms = &to_clip,
                                     .instance_count = SIDE * SIDE};
        failed = rst_view_begin(view) || rst_view_draw_arrays(view, &draw) || rst_view_end(view);
    }
    if (failed) {
        fprintf(stderr, "instances: %s\n", rst_error_message(ctx));
    }
    rst_view_destroy(view);
    rst_device_destroy(device);
    rst_context_destroy(ctx);
    return failed || !save_ppm("instances.ppm", 512, 256, pixels);
}
