#include "render/splats/tile.h"

#include <rastrum/math.h>

RST_INLINE void copy_pixels(const rst_splat_frame *frame, const rst_splat_tile *tile, void *to,
                            const void *from, bool into_tile)
{
    for (int32_t y = 0; y < tile->height; y++) {
        for (int32_t x = 0; x < tile->width; x += RST_SPLAT_BLOCK) {
            const size_t outer = rst_in_frame(frame, tile, x, y), inner = rst_in_tile(x, y);
            char *target = (char *)to + 4 * (into_tile ? inner : outer);
            const char *source = (const char *)from + 4 * (into_tile ? outer : inner);
            if (RST_LIKELY(x + RST_SPLAT_BLOCK <= tile->width)) {
                memcpy(target, source, (size_t)4 * RST_SPLAT_BLOCK);
            } else {
                memcpy(target, source, (size_t)4 * (tile->width - x));
            }
        }
    }
}

static void fill(uint32_t pixels[RST_SPLAT_TILE_PIXELS], uint32_t value)
{
    for (size_t i = 0; i < RST_SPLAT_TILE_PIXELS; i++) {
        pixels[i] = value;
    }
}

/* An anti-aliased edge colours pixels whose centres it misses. They take their neighbours' depth;
 * with none, as under a shadow on the ground, they lie behind all splats. */
static float nearest_neighbour(const rst_splat_frame *frame, int32_t x, int32_t y)
{
    const rst_frame_camera *camera = &frame->view->camera;
    float nearest = 0;
    for (int32_t row = RST_MAX(y - 1, 0); row <= RST_MIN(y + 1, camera->height - 1); row++) {
        for (int32_t at = RST_MAX(x - 1, 0); at <= RST_MIN(x + 1, camera->width - 1); at++) {
            const float depth = frame->mesh_depth[(size_t)row * camera->width + at];
            nearest = depth > 0 && (depth < nearest || nearest == 0) ? depth : nearest;
        }
    }
    return nearest;
}

/* For colour, `pixels` must be loaded. Sets `has_meshes`. */
static void load_mesh_depth(const rst_splat_frame *frame, rst_splat_tile *tile, bool for_color)
{
    tile->has_meshes = false;
    for (size_t i = 0; i < RST_SPLAT_TILE_PIXELS; i++) {
        tile->mesh_depth[i] = FLT_MAX;
    }
    const double scale = 1 / frame->view->unit;
    for (int32_t y = 0; frame->mesh_depth && y < tile->height; y++) {
        for (int32_t x = 0; x < tile->width; x++) {
            float depth = frame->mesh_depth[rst_in_frame(frame, tile, x, y)];
            const uint32_t alpha = for_color ? tile->pixels[rst_in_tile(x, y)] >> 24 : 0;
            tile->has_meshes |= alpha > 0;
            if (depth == 0 && alpha > 0 && alpha < 255) {
                depth = nearest_neighbour(frame, tile->x + x, tile->y + y);
            }
            tile->mesh_depth[rst_in_tile(x, y)] = depth > 0 ? (float)(depth * scale) : FLT_MAX;
        }
    }
}

static void draw_color(const rst_splat_frame *frame, rst_splat_tile *tile,
                       const rst_splat_blender *kernels)
{
    const rst_splat_desc *desc = &frame->desc;
    const uint32_t argb = desc->background;
    tile->background = (argb & 0xff00ff00) | (argb >> 16 & 255) | (argb & 255) << 16;
    tile->has_meshes = false;
    if (frame->mesh_depth) {
        fill(tile->pixels, 0);
        copy_pixels(frame, tile, tile->pixels, desc->arrays.pixels, true);
        load_mesh_depth(frame, tile, true);
    }
    if (tile->entry_count || tile->has_meshes) {
        kernels->blend(tile);
    } else {
        fill(tile->pixels, tile->background);
    }
    copy_pixels(frame, tile, desc->arrays.pixels, tile->pixels, false);
}

/* Here the splats behind the nearest surface are left out, even if that is glass. */
static void draw_linear(const rst_splat_frame *frame, const rst_splat_tile *tile)
{
    const float *decoded = rst_srgb_table();
    for (int32_t y = 0; y < tile->height; y++) {
        for (int32_t x = 0; x < tile->width; x++) {
            const uint32_t rgba = tile->pixels[rst_in_tile(x, y)];
            rst_vec4 *to = &frame->desc.arrays.linear[rst_in_frame(frame, tile, x, y)];
            const rst_vec4 behind = frame->mesh_depth ? *to : (rst_vec4){0};
            const float alpha = (float)(rgba >> 24) / 255, through = 1 - alpha;
            *to = (rst_vec4){decoded[rgba & 255] * alpha + behind.x * through,
                             decoded[rgba >> 8 & 255] * alpha + behind.y * through,
                             decoded[rgba >> 16 & 255] * alpha + behind.z * through,
                             alpha + behind.w * through};
        }
    }
}

void rst_splat_draw_tile(const rst_splat_frame *frame, rst_splat_tile *tile)
{
    const rst_splat_blender *kernels =
        RST_SELECT_KERNELS(rst_splat_blend, rst_context_isa(frame->view->list->ctx));
    const uint32_t outputs = frame->desc.outputs;
    if (frame->mesh_depth && !tile->entry_count && !(frame->desc.background >> 24)) {
        return;
    }
    if (outputs & RST_OUTPUT_COLOR) {
        draw_color(frame, tile, kernels);
    }
    if (outputs & ~RST_OUTPUT_COLOR) {
        load_mesh_depth(frame, tile, false);
    }
    if (outputs & RST_OUTPUT_LINEAR) {
        kernels->blend_front(tile);
        draw_linear(frame, tile);
    }
    if (outputs & ~(RST_OUTPUT_COLOR | RST_OUTPUT_LINEAR)) {
        kernels->find_surface(tile);
        rst_splat_write_surfaces(frame, tile);
    }
}
