/* A context and a raster device for tests. Any failure fails the test. */
#ifndef TEST_RASTER_RENDER_TARGET_H
#define TEST_RASTER_RENDER_TARGET_H

#include "support/support.h"

#include <math.h>
#include <string.h>

#define WHITE 0xffffffffu
#define BLACK 0xff000000u
#define RED 0xffff0000u
#define GREEN 0xff00ff00u
#define BLUE 0xff0000ffu

/* The call must give RST_ERR_ARGUMENT, and a message of its own that holds the word. */
#define CHECK_REFUSED(ctx, call, word)                                                  \
    do {                                                                                \
        rst_fail(ctx, RST_OK, "-");                                                     \
        CHECK((call) == RST_ERR_ARGUMENT && strcmp(rst_error_message(ctx), "-") != 0 && \
                  strstr(rst_error_message(ctx), word),                                 \
              "the message is \"%s\"", rst_error_message(ctx));                         \
    } while (0)

typedef struct render_target {
    rst_context *ctx;
    rst_device *device;
    int width, height;
    size_t area;
    uint32_t *pixels; /* 0xAARRGGBB, without padding */
    test_path path;
    bool blends_bytes;
} render_target;

/* The description's pixels and format are filled in. */
render_target target_open(test_path path, rst_raster_desc desc);
void target_close(render_target *c);

/* Gives the device another description, which is taken as it is. */
void target_configure(const render_target *c, rst_raster_desc desc);

/* Names the path, for messages. The text lasts until the next call. */
const char *target_name(const render_target *c);

void target_begin(const render_target *c, rst_clear clear);
void target_draw(const render_target *c, const rst_state *state, rst_primitive primitive,
                 const rst_vertex *vertices, size_t count);
void target_end(const render_target *c);

/* Covers the render target with one quad like `like`, whose two uv sets run from 0 to 1. */
void target_cover(const render_target *c, const rst_state *state, rst_vertex like);

/* The caller frees the copy. */
void *target_read(const render_target *c, rst_plane plane);

/* Of the pixels, and the planes named. */
uint64_t target_hash(const render_target *c, uint32_t planes);

static inline uint32_t target_at(const render_target *c, int x, int y)
{
    return c->pixels[(size_t)y * c->width + x];
}

/* From words 0xAARRGGBB. */
rst_texture *make_texture(rst_context *ctx, int width, int height, const uint32_t *texels);

/* Of random texels, each ORed with `set`. */
rst_texture *noise_texture(rst_context *ctx, test_random *random, int width, int height,
                           uint32_t set);

static inline bool in_rect(rst_rect rect, int x, int y)
{
    return x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
}

/* Blue is 0, and alpha 3. */
static inline int channel_of(uint32_t color, int channel)
{
    return (int)(color >> 8 * channel & 0xff);
}

/* The greatest difference in any channel. */
int color_distance(uint32_t a, uint32_t b);

/* Zeroed; the caller frees it. */
void *test_array(size_t count, size_t size) __attribute__((returns_nonnull));

#endif
