#include "raster/render_target.h"

#include <stdio.h>

void *test_array(size_t count, size_t size)
{
    void *array = calloc(count ? count : 1, size);
    CHECK(array, "%zu elements of %zu bytes", count, size);
    return array;
}

render_target target_open(test_path path, rst_raster_desc desc)
{
    render_target c = {test_context(path),
                       NULL,
                       desc.width,
                       desc.height,
                       (size_t)desc.width * desc.height,
                       .path = path,
                       .blends_bytes = !desc.linear && !desc.hdr};
    desc.pixels = c.pixels = test_array(c.area, sizeof *c.pixels);
    desc.format = RST_FORMAT_BGRA8;
    CHECK_OK(c.ctx, rst_raster_create(c.ctx, &desc, &c.device));
    return c;
}

void target_close(render_target *c)
{
    rst_device_destroy(c->device);
    rst_context_destroy(c->ctx);
    free(c->pixels);
}

void target_configure(const render_target *c, rst_raster_desc desc)
{
    CHECK_OK(c->ctx, rst_raster_configure(c->device, &desc));
}

const char *target_name(const render_target *c)
{
    static char name[64];
    snprintf(name, sizeof name, "%dx%d, %s, %d threads", c->width, c->height,
             rst_isa_name(rst_context_isa(c->ctx)), rst_context_threads(c->ctx));
    return name;
}

void target_begin(const render_target *c, rst_clear clear)
{
    CHECK_OK(c->ctx, rst_device_begin(c->device, &(rst_pass){.clear = clear}));
}

void target_draw(const render_target *c, const rst_state *state, rst_primitive primitive,
                 const rst_vertex *vertices, size_t count)
{
    CHECK_OK(c->ctx,
             rst_device_draw(c->device, state, &(rst_screen_draw){primitive, vertices, count}));
}

void target_end(const render_target *c)
{
    CHECK_OK(c->ctx, rst_device_end(c->device));
}

void target_cover(const render_target *c, const rst_state *state, rst_vertex like)
{
    static const rst_vec2 corners[4] = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};
    rst_vertex quad[4];
    for (int i = 0; i < 4; i++) {
        quad[i] = like;
        quad[i].x = corners[i].x * (float)c->width - 0.5f;
        quad[i].y = corners[i].y * (float)c->height - 0.5f;
        quad[i].u = quad[i].u2 = corners[i].x;
        quad[i].v = quad[i].v2 = corners[i].y;
    }
    target_draw(c, state, RST_QUADS, quad, 4);
}

static size_t plane_bytes(rst_plane plane)
{
    return plane == RST_PLANE_EXTRA ? 4 * RST_EXTRA_OUTPUTS : 4;
}

void *target_read(const render_target *c, rst_plane plane)
{
    void *values = test_array(c->area, plane_bytes(plane));
    CHECK_OK(c->ctx, rst_raster_read(c->device, plane, values));
    return values;
}

uint64_t target_hash(const render_target *c, uint32_t planes)
{
    uint64_t hash = hash_bytes(HASH_START, c->pixels, c->area * sizeof *c->pixels);
    for (uint32_t plane = 1; plane <= planes; plane *= 2) {
        if (planes & plane) {
            void *values = target_read(c, plane);
            hash = hash_bytes(hash, values, c->area * plane_bytes(plane));
            free(values);
        }
    }
    return hash;
}

rst_texture *make_texture(rst_context *ctx, int width, int height, const uint32_t *texels)
{
    rst_texture *texture = NULL;
    rst_texture_desc desc = {width, height, texels, RST_FORMAT_BGRA8};
    CHECK_OK(ctx, rst_texture_create(ctx, &desc, &texture));
    return texture;
}

rst_texture *noise_texture(rst_context *ctx, test_random *random, int width, int height,
                           uint32_t set)
{
    uint32_t *texels = test_array((size_t)width * height, sizeof *texels);
    for (int i = 0; i < width * height; i++) {
        texels[i] = random_bits(random) | set;
    }
    rst_texture *texture = make_texture(ctx, width, height, texels);
    free(texels);
    return texture;
}

int color_distance(uint32_t a, uint32_t b)
{
    int greatest = 0;
    for (int channel = 0; channel < 4; channel++) {
        int difference = abs(channel_of(a, channel) - channel_of(b, channel));
        greatest = difference > greatest ? difference : greatest;
    }
    return greatest;
}
