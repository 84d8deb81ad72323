/* Random draws through the pipeline, and through the palette rasterizer. */
#include "case_run.h"

#include "pipeline/random_draws.h"
#include "raster/random_states.h"

enum {
    WIDTH = 150, /* several tiles, the last ones partial */
    HEIGHT = 110,
    ALL_PLANES = RST_PLANE_DEPTH | RST_PLANE_DISTANCE | RST_PLANE_ID | RST_PLANE_EXTRA |
                 RST_PLANE_SURFACE_Z | RST_PLANE_STENCIL,
};

static void add_planes(case_run *t, const render_target *c, uint32_t planes)
{
    for (uint32_t plane = 1; plane <= planes; plane *= 2) {
        void *values = target_read(c, plane);
        case_run_add_floats(t, values,
                            c->area * (plane == RST_PLANE_EXTRA ? RST_EXTRA_OUTPUTS : 1));
        free(values);
    }
}

static void draw_random_draws(case_run *t, uint32_t seed, void (*change)(random_draws *scene))
{
    const rst_raster_desc target = random_draws_target(seed, WIDTH, HEIGHT, ALL_PLANES);
    const rst_view_desc view = random_draws_view(seed, WIDTH, HEIGHT);
    case_run_enter(t);
    fixture s = fixture_open(t->path, target, &view);
    case_run_leave(t);
    random_draws *scene = random_draws_create(&s, seed, true);
    if (change) {
        change(scene);
    }
    case_run_enter(t);
    rst_stack_rotate(rst_view_camera(s.view), (float)seed, 0, 0, 1);
    CHECK_OK(s.ctx, random_draws_frame(scene));
    add_planes(t, &s.target, target.planes);
    case_run_leave(t);
    case_run_add_picture(t, WIDTH, HEIGHT, RST_FORMAT_BGRA8, s.target.pixels);
    random_draws_destroy(scene);
    fixture_close(&s);
}

void run_random_draws(case_run *t, uint32_t seed)
{
    draw_random_draws(t, seed, NULL);
}

/* These are where CPUs and compilers differ: in min, max, conversions and denormals. */
static void add_awkward_numbers(random_draws *scene)
{
    static const float awkward[] = {NAN,     -NAN,   INFINITY, -INFINITY, 3e38f,  -1e30f,
                                    0x1p31f, -70000, 1e-40f,   -1e-44f,   1e-20f, -0.0f};
    test_random random = {scene->seed};
    for (random_draw *draw = scene->draws; draw < scene->draws + RANDOM_DRAWS; draw++) {
        for (int i = 0; i < RANDOM_VERTICES / 2; i++) {
            random_vertex *v = &draw->vertices[random_below(&random, RANDOM_VERTICES)];
            float *fields[] = {&v->position.x, &v->position.z, &v->normal.x, &v->normal.y,
                               &v->uv[0].x,    &v->uv[0].y,    &v->uv[1].x,  &v->uv[1].y};
            float *field = fields[random_below(&random, COUNT(fields))];
            *field = awkward[random_below(&random, COUNT(awkward))];
        }
    }
}

void run_awkward_random_draws(case_run *t, uint32_t seed)
{
    draw_random_draws(t, 1000 + seed, add_awkward_numbers);
}

static void add_clears_and_sample_masks(random_draws *scene)
{
    test_random random = {scene->seed};
    for (random_draw *draw = scene->draws; draw < scene->draws + RANDOM_DRAWS; draw++) {
        draw->state.keep |= random_sample_mask(&random);
        draw->clears_first = random_below(&random, 8) == 0;
        draw->clear = random_clear(&random, WIDTH, HEIGHT);
    }
}

void run_random_clears(case_run *t, uint32_t seed)
{
    draw_random_draws(t, 2000 + seed, add_clears_and_sample_masks);
}

static int32_t random_offset(test_random *random, int32_t reach)
{
    return (int32_t)random_below(random, 2 * reach + 1) - reach;
}

static rst_palette_triangle random_triangle(test_random *random, int32_t reach)
{
    static const uint32_t shades[] = {RST_PALETTE_SIZE, 1 << 24, RST_PALETTE_SIZE - 128, 1};
    rst_palette_triangle triangle = {.fill = (uint8_t)random_below(random, COUNT(shades))};
    triangle.alpha = random_below(random, 3) ? 0 : (uint8_t)random_bits(random);
    const uint32_t shade = random_below(random, shades[triangle.fill]);
    const int32_t x = (int32_t)random_below(random, 2 * WIDTH);
    const int32_t y = (int32_t)random_below(random, 2 * HEIGHT);
    for (int i = 0; i < 3; i++) {
        triangle.x[i] = x + random_offset(random, reach);
        triangle.y[i] = y + random_offset(random, reach);
        triangle.shade[i] = (int32_t)(i ? (shade & ~127u) + random_below(random, 128) : shade);
    }
    return triangle;
}

void run_palette_batch(case_run *t, uint32_t seed)
{
    enum {
        TRIANGLES = 1500,
        TEXELS = RST_PALETTE_TEXTURE_SIZE * RST_PALETTE_TEXTURE_SIZE
    };
    test_random random = {seed};
    uint32_t *texels = test_array(TEXELS, sizeof *texels);
    for (int i = 0; i < TEXELS; i++) {
        texels[i] = i & 16 ? random_bits(&random) >> 8 : 0;
    }
    const rst_palette_mapping mapping = {
        {texels, seed & 1}, {-90, -70, 400}, {80, -50, 520}, {-70, 90, 350}};
    rst_palette_triangle *triangles = test_array(TRIANGLES, sizeof *triangles);
    for (int i = 0; i < TRIANGLES; i++) { /* the first are large enough to wrap the arithmetic */
        triangles[i] = random_triangle(&random, i < 10 ? 1 << 3 * i : i < 100 ? 80 : 10);
        triangles[i].mapping = &mapping;
    }

    uint32_t *pixels = test_array((size_t)4 * WIDTH * HEIGHT, sizeof *pixels);
    rst_context *ctx = test_context(t->path);
    rst_palette *palette = NULL;
    case_run_enter(t);
    CHECK_OK(ctx, rst_palette_create(ctx, &palette));
    CHECK_OK(ctx, rst_palette_set_brightness(palette, (int)(6 + seed % 5)));
    CHECK_OK(ctx, rst_palette_set_low_res(palette, seed & 2));
    CHECK_OK(ctx, rst_palette_set_buffer(palette, pixels, 2 * WIDTH, 2 * HEIGHT));
    CHECK_OK(ctx, rst_palette_draw_triangles(palette, triangles, TRIANGLES));
    for (uint32_t i = 0; i < RST_PALETTE_SIZE; i++) {
        case_run_add_bytes(t, &(uint32_t){rst_palette_color(palette, (int32_t)i)}, 4);
    }
    for (int i = 0; i < 200; i++) {
        const uint32_t rgb = random_bits(&random) >> 8;
        case_run_add_bytes(t, &(uint16_t){rst_palette_index_from_rgb(rgb)}, 2);
        case_run_add_bytes(t, &(uint16_t){rst_palette_match(palette, rgb)}, 2);
    }
    case_run_leave(t);
    case_run_add_picture(t, 2 * WIDTH, 2 * HEIGHT, RST_FORMAT_BGRA8, pixels);
    rst_palette_destroy(palette);
    rst_context_destroy(ctx);
    free(pixels);
    free(triangles);
    free(texels);
}
