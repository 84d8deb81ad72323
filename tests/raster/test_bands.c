/* Passes with more triangles than a wave holds, which are drawn in bands of rows. For the picture
 * to compare with, the pass is submitted early: it then cannot be run again, and is drawn whole. */
#include "support/counting_allocator.h"
#include "support/support.h"

#include <string.h>

enum {
    MEGABYTE = 1 << 20
};

typedef struct workload {
    int32_t width, height;
    size_t triangles;
    float size;  /* of each, in pixels */
    bool sorted; /* the second half of them */
} workload;

static void shade_color(const rst_fragments *fragments)
{
    for (int k = 0; k < 4; k++) {
        memcpy(fragments->color[k], fragments->varying[k], fragments->count * sizeof(float));
    }
}

static rst_vec3 *scatter(const workload *load)
{
    test_random random = {load->triangles};
    rst_vec3 *corners = calloc(3 * load->triangles, sizeof *corners);
    CHECK(corners, "out of memory");
    for (size_t i = 0; i < 3 * load->triangles; i += 3) {
        rst_vec3 at;
        at.x = random_between(&random, -1, 1);
        at.y = random_between(&random, -1, 1);
        at.z = random_between(&random, 0.1f, 0.9f);
        corners[i] = corners[i + 1] = corners[i + 2] = at;
        corners[i + 1].x += 2 * load->size / (float)load->width;
        corners[i + 2].y += 2 * load->size / (float)load->height;
    }
    return corners;
}

static void color_by_place(rst_vertices *vertices)
{
    for (int k = 0; k < RST_MAX_VARYINGS; k++) {
        for (size_t i = 0; i < vertices->count; i++) {
            vertices->varying[k][i] = vertices->attribute[RST_ATTRIBUTE_POSITION][2 - k % 3][i];
        }
    }
}

/* Returns the hash of the colours and depths. Many varyings fill a wave with few triangles. */
static uint64_t draw(rst_context *ctx, const workload *load, bool whole)
{
    static const rst_mat4 in_place = RST_MAT4_IDENTITY;
    static const rst_shader shader = {shade_color, .varyings = RST_MAX_VARYINGS};
    static const rst_vertex_shader vertex_shader = {
        color_by_place, .inputs = 1u << RST_ATTRIBUTE_POSITION, .varyings = RST_MAX_VARYINGS};
    const size_t pixels = (size_t)load->width * load->height, half = 3 * (load->triangles / 2);
    float *results = calloc(2 * pixels, sizeof *results);
    rst_vec3 *corners = scatter(load);
    CHECK(results, "out of memory");
    const rst_raster_desc desc = {load->width,
                                  load->height,
                                  results,
                                  .samples = 4,
                                  .transient = true,
                                  .hdr = true,
                                  .depths = results + pixels};
    rst_device *device;
    rst_view *view;
    CHECK_OK(ctx, rst_raster_create(ctx, &desc, &device));
    CHECK_OK(ctx, rst_view_create(device, NULL, &view));
    CHECK_OK(ctx, rst_view_set_geometry(view, &(rst_geometry_state){RST_SPACE_CLIP_ZERO_TO_ONE}));
    CHECK_OK(ctx, rst_view_begin(view));
    for (size_t part = 0; part < 2; part++) {
        const bool sorts = part && load->sorted;
        const rst_state state = {.shader = &shader,
                                 .cull = RST_CULL_NONE,
                                 .blend = sorts ? RST_BLEND_PREMULTIPLIED : RST_BLEND_OFF,
                                 .flags = sorts ? RST_STATE_SORT_FRAGMENTS : 0};
        const rst_vertex_array array = {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3,
                                        corners + part * half};
        CHECK_OK(ctx, rst_view_set_state(view, &state));
        CHECK_OK(ctx, rst_view_draw_arrays(view, &(rst_array_draw){RST_TRIANGLES, half, &array, 1,
                                                                   .matrix = &in_place,
                                                                   .shader = &vertex_shader}));
    }
    CHECK_OK(ctx, whole ? rst_view_submit(view) : RST_OK);
    CHECK_OK(ctx, rst_view_end(view));
    const uint64_t hash = hash_bytes(HASH_START, results, 2 * pixels * sizeof *results);
    rst_view_destroy(view);
    rst_device_destroy(device);
    free(corners);
    free(results);
    return hash;
}

TEST(bands_give_the_same_bits_in_bounded_memory)
{
    static const workload workloads[] = {
        {1000, 1100, 300000, 3, false},
        {500, 700, 400000, 3, true},
        {61, 50, 400000, 2, true}, /* bands within a tile */
    };
    for (const workload *load = workloads; load < workloads + COUNT(workloads); load++) {
        counting_allocator whole = {0}, banded = {0};
        rst_context *contexts[] = {create_counting_context(&whole),
                                   create_counting_context(&banded),
                                   test_context((test_path){.threads = 12})};
        const uint64_t want = draw(contexts[0], load, true);
        CHECK(draw(contexts[1], load, false) == want, "%d by %d", load->width, load->height);
        CHECK(draw(contexts[2], load, false) == want, "%d by %d, 12 threads", load->width,
              load->height);
        CHECK(whole.peak > 140 * MEGABYTE && banded.peak < 130 * MEGABYTE,
              "%d by %d: %zu bytes whole, %zu in bands", load->width, load->height, whole.peak,
              banded.peak);
        for (size_t i = 0; i < COUNT(contexts); i++) {
            rst_context_destroy(contexts[i]);
        }
    }
}

/* All in one tile, and few enough for one wave. Returns the hash of the pixels. */
static uint64_t draw_sorted_tile(counting_allocator *counter, bool whole)
{
    static const rst_mat4 in_place = RST_MAT4_IDENTITY;
    static const workload load = {64, 64, 130000, 2};
    static uint32_t pixels[64 * 64];
    rst_vec3 *corners = scatter(&load);
    const rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, corners},
        {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, &corners->z, sizeof *corners}}; /* any bits will do */
    const rst_context_desc threads = counting_context_desc(counter, 12);
    const rst_state state = {.cull = RST_CULL_NONE, .flags = RST_STATE_SORT_FRAGMENTS};
    rst_context *ctx = NULL;
    rst_device *device;
    rst_view *view;
    CHECK_OK(ctx, rst_context_create(&threads, &ctx));
    CHECK_OK(ctx, rst_raster_create(ctx, &(rst_raster_desc){64, 64, pixels}, &device));
    CHECK_OK(ctx, rst_view_create(device, NULL, &view));
    CHECK_OK(ctx, rst_view_set_geometry(view, &(rst_geometry_state){RST_SPACE_CLIP_ZERO_TO_ONE}));
    CHECK_OK(ctx, rst_view_set_state(view, &state));
    CHECK_OK(ctx, rst_view_begin(view));
    CHECK_OK(ctx, rst_view_draw_arrays(view, &(rst_array_draw){RST_TRIANGLES, 3 * load.triangles,
                                                               arrays, 2, .matrix = &in_place}));
    CHECK_OK(ctx, whole ? rst_view_submit(view) : RST_OK);
    CHECK_OK(ctx, rst_view_end(view));
    rst_view_destroy(view);
    rst_device_destroy(device);
    rst_context_destroy(ctx);
    free(corners);
    CHECK(pixels[32 * 64 + 32] != 0, "nothing is drawn");
    return hash_bytes(HASH_START, pixels, sizeof pixels);
}

TEST(a_tile_with_more_to_sort_than_a_thread_may_hold_is_drawn_in_bands)
{
    counting_allocator whole = {0}, banded = {0};
    CHECK(draw_sorted_tile(&banded, false) == draw_sorted_tile(&whole, true),
          "the pictures differ");
    CHECK(banded.live == 0, "%ld blocks leak", (long)banded.live);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bands_give_the_same_bits_in_bounded_memory),
        cmocka_unit_test(a_tile_with_more_to_sort_than_a_thread_may_hold_is_drawn_in_bands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
