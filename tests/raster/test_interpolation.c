/* What varies across a triangle, against arithmetic in doubles: colours, depth, fog, texture
 * coordinates and the inputs of shaders. */
#include "raster/reference.h"
#include "raster/render_target.h"
#include "texture/reference_sampler.h"

enum {
    WIDTH = 80,
    HEIGHT = 70,
    PLANES = RST_PLANE_DEPTH | RST_PLANE_DISTANCE | RST_PLANE_EXTRA
};

/* A large triangle in perspective. */
typedef struct test_triangle {
    uint32_t seed;
    test_random random;
    rst_vertex corners[3];
    float varyings[3][RST_MAX_VARYINGS];
    rst_state state;
    reference_texture texels;
    const float *depths, *distances, *extras;
} test_triangle;

static test_triangle random_triangle(uint32_t seed)
{
    static const rst_vec2 places[3] = {{0, 10}, {30, HEIGHT}, {WIDTH, 0}};
    test_triangle s = {seed, {seed}, .state = {.cull = RST_CULL_NONE, .blend = RST_BLEND_OFF}};
    for (uint32_t i = 0; i < 3; i++) {
        rst_vertex *corner = &s.corners[i];
        rst_vec2 place = places[(seed & 1 ? seed + i : seed + 3 - i) % 3];
        corner->x = rintf(256 * (place.x + random_between(&s.random, -12, 12))) / 256;
        corner->y = rintf(256 * (place.y + random_between(&s.random, -12, 12))) / 256;
        corner->z = random_between(&s.random, 0, 1);
        corner->rhw = seed % 7 ? 1 / random_between(&s.random, 1, 5) : 1;
        corner->diffuse = random_bits(&s.random);
        corner->specular = random_bits(&s.random);
        float *coordinates[4] = {&corner->u, &corner->v, &corner->u2, &corner->v2};
        for (int k = 0; k < 4; k++) {
            *coordinates[k] = random_between(&s.random, -1.5f, 2.5f);
        }
        for (int k = 0; k < RST_MAX_VARYINGS; k++) {
            s.varyings[i][k] = random_between(&s.random, -10, 10);
        }
    }
    return s;
}

static double interpolate(const test_triangle *s, double x, double y, const double values[3])
{
    double weights[3];
    perspective_weights(s->corners, x, y, weights);
    return weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2];
}

/* The value, and its derivatives along x and y. */
static void differentiate(const test_triangle *s, int x, int y, const double values[3],
                          double out[3])
{
    out[0] = interpolate(s, x, y, values);
    out[1] = (interpolate(s, x + 0.01, y, values) - interpolate(s, x - 0.01, y, values)) / 0.02;
    out[2] = (interpolate(s, x, y + 0.01, values) - interpolate(s, x, y - 0.01, values)) / 0.02;
}

#define AT_CORNERS(s, field) \
    ((const double[3]){(s)->corners[0].field, (s)->corners[1].field, (s)->corners[2].field})

static uint32_t color_at(const test_triangle *s, int x, int y, bool specular)
{
    uint32_t color = 0;
    for (int k = 0; k < 4; k++) {
        double values[3];
        for (int i = 0; i < 3; i++) {
            const rst_vertex *corner = &s->corners[s->state.shade == RST_SHADE_FLAT ? 0 : i];
            values[i] = channel_of(specular ? corner->specular : corner->diffuse, k);
        }
        color |= (uint32_t)lrint(interpolate(s, x, y, values)) << 8 * k;
    }
    return color;
}

static double linear_at(const test_triangle *s, int x, int y, const double values[3])
{
    double weights[3];
    screen_weights(s->corners, x, y, weights);
    return weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2];
}

typedef void pixel_check(const test_triangle *s, int x, int y, uint32_t got);

/* Checks every `step`th covered pixel. */
static void draw_and_check(const render_target *c, test_triangle *s, int step, pixel_check *check)
{
    rst_screen_draw draw = {RST_TRIANGLES, s->corners, 3, .varyings = s->varyings[0],
                            .varying_count = RST_MAX_VARYINGS};
    target_begin(c, (rst_clear){0});
    CHECK_OK(c->ctx, rst_device_draw(c->device, &s->state, &draw));
    target_end(c);
    float *planes[3] = {target_read(c, RST_PLANE_DEPTH), target_read(c, RST_PLANE_DISTANCE),
                        target_read(c, RST_PLANE_EXTRA)};
    s->depths = planes[0];
    s->distances = planes[1];
    s->extras = planes[2];
    snapped shape = snap_triangle(s->corners);
    for (int at = 0; at < WIDTH * HEIGHT; at += step) {
        if (reference_coverage(&shape, at % WIDTH, at / WIDTH, 1)) {
            check(s, at % WIDTH, at / WIDTH, c->pixels[at]);
        }
    }
    for (int i = 0; i < 3; i++) {
        free(planes[i]);
    }
}

static render_target open_target(void)
{
    return target_open((test_path){0}, (rst_raster_desc){WIDTH, HEIGHT, .planes = PLANES});
}

static void check_colors(const test_triangle *s, int x, int y, uint32_t got)
{
    uint32_t specular = color_at(s, x, y, true);
    double distance = 1 / linear_at(s, x, y, AT_CORNERS(s, rhw));
    uint32_t want = reference_shade(&s->state, color_at(s, x, y, false), specular, NULL);
    want = reference_fog(&s->state.fog, want, channel_of(specular, 3), distance);
    int slack = 1 + (s->state.shade == RST_SHADE_SPECULAR) + (s->state.fog.mode != RST_FOG_OFF);
    CHECK(color_distance(got, want) <= slack, "seed %u: (%d, %d) is %08x, not %08x", s->seed, x, y,
          got, want);
    int at = y * WIDTH + x;
    CHECK(fabs(s->depths[at] - linear_at(s, x, y, AT_CORNERS(s, z))) < 1e-6 &&
              fabs(s->distances[at] / distance - 1) < 1e-5,
          "seed %u: (%d, %d) has Z %g and distance %g", s->seed, x, y, s->depths[at],
          s->distances[at]);
}

TEST(colors_and_fog_are_perspective_correct_and_depth_is_linear)
{
    render_target c = open_target();
    for (uint32_t seed = 0; seed < 60; seed++) {
        test_triangle s = random_triangle(seed);
        s.state.shade = seed / 5 % 3;
        s.state.fog = (rst_fog){seed % 5, random_bits(&s.random), 1.5f, 4, 0.4f};
        draw_and_check(&c, &s, 3, check_colors);
    }
    target_close(&c);
}

/* Any answer is right that a slightly different position or level of detail would give. */
static void check_texel(const test_triangle *s, int x, int y, uint32_t got)
{
    bool second = s->state.stages[1].texture != NULL;
    const rst_stage *stage = &s->state.stages[second];
    const rst_texture_level level = s->texels.sizes[0];
    double u[3];
    double v[3];
    differentiate(s, x, y, second ? AT_CORNERS(s, u2) : AT_CORNERS(s, u), u);
    differentiate(s, x, y, second ? AT_CORNERS(s, v2) : AT_CORNERS(s, v), v);
    double lod = log2(fmax(hypot(u[1] * level.width, v[1] * level.height),
                           hypot(u[2] * level.width, v[2] * level.height)));
    double low[4] = {255, 255, 255, 255};
    double high[4] = {0};
    for (int i = 0; i < 12; i++) {
        const double coords[4] = {u[0] + (i & 1 ? 1e-4 : -1e-4), v[0] + (i & 2 ? 1e-4 : -1e-4), 0,
                                  1};
        double rgba[4];
        reference_sample(&s->texels, &stage->sampler, coords, lod + 0.05 * ((i >> 2) - 1), rgba);
        for (int k = 0; k < 4; k++) {
            const double value = 255 * rgba[k == 3 ? 3 : 2 - k];
            low[k] = fmin(low[k], value);
            high[k] = fmax(high[k], value);
        }
    }
    for (int k = 0; k < 4; k++) {
        CHECK(channel_of(got, k) > low[k] - 4 && channel_of(got, k) < high[k] + 4,
              "seed %u: (%d, %d) at (%g, %g), LOD %g: channel %d is %d, not %g to %g", s->seed, x,
              y, u[0], v[0], lod, k, channel_of(got, k), low[k], high[k]);
    }
}

static void sample_texture(const rst_fragments *f)
{
    const rst_stage *stage = f->uniforms;
    rst_sample(f, stage->texture, &stage->sampler, &f->uv[0], f->color);
}

TEST(every_sampler_matches_the_formula_in_both_stages_and_in_shaders)
{
    static const int sizes[][2] = {{1, 1}, {8, 8}, {64, 64}, {37, 50}, {128, 4}, {1, 23}, {90, 3}};
    static const rst_shader shader = {sample_texture, .inputs = RST_INPUT_UV0};
    const uint32_t samplers = 2 * 3 * 3 * 3;
    render_target c = open_target();
    for (uint32_t seed = 0; seed < 6 * samplers; seed++) {
        test_triangle s = random_triangle(seed);
        const int *size = sizes[random_below(&s.random, COUNT(sizes))];
        rst_texture *texture = noise_texture(c.ctx, &s.random, size[0], size[1], 0);
        rst_sampler sampler = {seed % 2, seed / 2 % 3, seed / 6 % 3, seed / 18 % 3};
        sampler.lod_bias = seed < 3 * samplers ? 0 : random_between(&s.random, -2, 3);
        uint32_t user = seed / samplers % 3; /* stage 0, stage 1 or the shader */
        s.state.stages[0] = (rst_stage){texture, RST_STAGE_REPLACE};
        s.state.stages[user == 1] = (rst_stage){texture, RST_STAGE_REPLACE, sampler};
        s.state.shader = user == 2 ? &shader : NULL;
        s.state.uniforms = &s.state.stages[0];
        s.texels = reference_texture_read(texture, (rst_texture_desc){size[0], size[1]});
        draw_and_check(&c, &s, 13, check_texel);
        reference_texture_free(&s.texels);
        rst_texture_destroy(texture);
    }
    target_close(&c);
}

/* Four inputs at a time are copied to the extra outputs. */
enum {
    SHOW_POSITION,
    SHOW_DIFFUSE,
    SHOW_SPECULAR,
    SHOW_UV,
    SHOW_VARYING, /* and up, one for each */
    SHOW_COUNT = SHOW_VARYING + RST_MAX_VARYINGS
};

static void show_inputs(const rst_fragments *f)
{
    uint32_t show = *(const uint32_t *)f->uniforms % SHOW_COUNT;
    uint32_t n = show < SHOW_VARYING ? 0 : show - SHOW_VARYING;
    const float *const sources[][4] = {
        [SHOW_POSITION] = {f->x, f->y, f->rhw, f->facing},
        [SHOW_DIFFUSE] = {f->diffuse[0], f->diffuse[1], f->diffuse[2], f->diffuse[3]},
        [SHOW_SPECULAR] = {f->specular[0], f->specular[1], f->specular[2], f->specular[3]},
        [SHOW_UV] = {f->uv[1].u, f->uv[1].du_dx, f->uv[1].du_dy, f->uv[0].v},
        [SHOW_VARYING] = {f->varying[n], f->varying_dx[n], f->varying_dy[n], f->x},
    };
    bool well_formed = f->count % 16 == 0 && f->count <= RST_MAX_FRAGMENTS && !f->discard;
    for (int k = 0; k < 4; k++) {
        const float *source = sources[show - n][k];
        well_formed &= ((uintptr_t)source | (uintptr_t)f->color[k]) % 64 == 0;
        for (size_t i = 0; i < f->count; i++) {
            f->extra[k][i] += source[i];
            f->color[k][i] = well_formed ? 7 : -7;
        }
    }
}

static void expect_inputs(const test_triangle *s, int x, int y, double want[4])
{
    uint32_t show = s->seed % SHOW_COUNT;
    snapped shape = snap_triangle(s->corners);
    if (show == SHOW_POSITION) {
        want[0] = x;
        want[1] = y;
        want[2] = linear_at(s, x, y, AT_CORNERS(s, rhw));
        want[3] = snapped_area(&shape) < 0 ? 1 : -1;
    } else if (show == SHOW_UV) {
        differentiate(s, x, y, AT_CORNERS(s, u2), want);
        want[3] = interpolate(s, x, y, AT_CORNERS(s, v));
    } else if (show >= SHOW_VARYING) {
        uint32_t n = show - SHOW_VARYING;
        const double values[3] = {s->varyings[0][n], s->varyings[1][n], s->varyings[2][n]};
        differentiate(s, x, y, values, want);
        want[3] = x;
    } else {
        uint32_t color = color_at(s, x, y, show == SHOW_SPECULAR);
        for (int k = 0; k < 4; k++) {
            want[k] = channel_of(color, k == 3 ? 3 : 2 - k) / 255.0;
        }
    }
}

static void check_inputs(const test_triangle *s, int x, int y, uint32_t got)
{
    double want[4];
    expect_inputs(s, x, y, want);
    uint32_t show = s->seed % SHOW_COUNT;
    double slack = show == SHOW_DIFFUSE || show == SHOW_SPECULAR ? 1 / 255.0 : 1e-4;
    CHECK(got == WHITE, "seed %u: the batch is badly formed, or the colour not clamped", s->seed);
    for (int k = 0; k < 4; k++) {
        float value = s->extras[(y * WIDTH + x) * RST_EXTRA_OUTPUTS + k];
        CHECK(fabs(value - want[k]) <= slack, "seed %u: input %d at (%d, %d) is %g, not %g",
              s->seed, k, x, y, value, want[k]);
    }
}

TEST(shaders_receive_every_input_with_its_derivatives)
{
    static const rst_shader shader = {show_inputs, .inputs = 2 * RST_INPUT_UV1 - 1,
                                      .varyings = RST_MAX_VARYINGS, .derivatives = UINT32_MAX};
    render_target c = open_target();
    for (uint32_t seed = 0; seed < 3 * SHOW_COUNT; seed++) {
        test_triangle s = random_triangle(seed);
        if (seed == SHOW_COUNT) { /* the other winding */
            s = random_triangle(seed + 1);
            s.seed = seed;
        }
        s.state.shader = &shader;
        s.state.uniforms = &s.seed;
        draw_and_check(&c, &s, 3, check_inputs);
    }
    target_close(&c);
}

TEST(lines_interpolate_color_and_depth_between_their_ends)
{
    const rst_vertex ends[2] = {{0, 5, 0.25f, 1, BLACK}, {64, 5, 0.75f, 0.25f, BLUE}};
    render_target c = open_target();
    target_begin(&c, (rst_clear){0});
    target_draw(&c, NULL, RST_LINES, ends, 2);
    target_end(&c);
    float *depths = target_read(&c, RST_PLANE_DEPTH);
    for (int x = 0; x < 64; x++) {
        double fraction = x / 64.0;
        uint32_t want = BLACK | (uint32_t)lrint(255 * fraction * 0.25 / (1 - 0.75 * fraction));
        CHECK(color_distance(target_at(&c, x, 5), want) <= 1 &&
                  fabs(depths[5 * WIDTH + x] - (0.25 + fraction / 2)) < 1e-6,
              "step %d is %08x at %g", x, target_at(&c, x, 5), depths[5 * WIDTH + x]);
    }
    free(depths);
    target_close(&c);
}

/* Red where rhw, which is 1 + x at the vertices, or u * rhw, which is y, was not taken at the
 * pixel's centre. */
static void mark_moved(const rst_fragments *f)
{
    for (size_t i = 0; i < f->count; i++) {
        f->color[0][i] = fabsf(f->rhw[i] - 1 - f->x[i]) > 0.01f ||
                                 fabsf(f->uv[0].u[i] * f->rhw[i] - f->y[i]) > 0.01f
                             ? 1.0f
                             : 0.0f;
        f->color[1][i] = f->color[2][i] = 0;
    }
}

TEST(edge_fragments_move_to_a_covered_sample_unless_shaded_at_the_center)
{
    static const rst_shader shader = {mark_moved, .inputs = RST_INPUT_POSITION | RST_INPUT_UV0,
                                      .opaque = true};
    rst_vertex corners[3] = {{3, 2, 0, 4}, {20, 60, 0, 21}, {75, 31, 0, 76}};
    for (int i = 0; i < 3; i++) {
        corners[i].u = corners[i].y / corners[i].rhw;
    }
    const snapped shape = snap_triangle(corners);
    render_target c = target_open((test_path){0}, (rst_raster_desc){WIDTH, HEIGHT, .samples = 4});
    for (int at_center = 0; at_center < 2; at_center++) {
        target_begin(&c, (rst_clear){BLACK});
        target_draw(
            &c, &(rst_state){.shader = &shader, .flags = at_center ? RST_STATE_SHADE_AT_CENTER : 0},
            RST_TRIANGLES, corners, 3);
        target_end(&c);
        int moved = 0;
        for (int at = 0; at < WIDTH * HEIGHT; at++) {
            moved += c.pixels[at] != BLACK;
            CHECK(c.pixels[at] == BLACK || !reference_coverage(&shape, at % WIDTH, at / WIDTH, 1),
                  "pixel %d moved, though its centre is covered", at);
        }
        CHECK(at_center ? moved == 0 : moved > 20, "%d fragments moved", moved);
    }
    target_close(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colors_and_fog_are_perspective_correct_and_depth_is_linear),
        cmocka_unit_test(every_sampler_matches_the_formula_in_both_stages_and_in_shaders),
        cmocka_unit_test(shaders_receive_every_input_with_its_derivatives),
        cmocka_unit_test(lines_interpolate_color_and_depth_between_their_ends),
        cmocka_unit_test(edge_fragments_move_to_a_covered_sample_unless_shaded_at_the_center),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
