/* The model path against a slow, direct statement of its rules. */
#include "palette/vectors.h"
#include "support/counting_allocator.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

enum {
    VERTICES = 40,
    FACES = 120,
    SIDE = 96,
    ICON_WIDTH = RST_PALETTE_ICON_WIDTH,
    ICON_HEIGHT = RST_PALETTE_ICON_HEIGHT,
    ICON_PIXELS = ICON_WIDTH * ICON_HEIGHT
};

typedef rst_palette_point point;

typedef struct random_model {
    point vertices[VERTICES];
    rst_palette_face faces[FACES];
    rst_palette_model_desc desc;
} random_model;

static uint32_t texels[TEXTURE_TEXELS];

static int32_t random_within(test_random *random, int32_t range)
{
    return (int32_t)random_below(random, 2 * (uint32_t)range + 1) - range;
}

static void make_random_model(test_random *random, bool priorities, random_model *s)
{
    static const uint8_t alphas[] = {0, 0, 0, 0, 0, 90, 254, 255};
    for (int i = 0; i < VERTICES; i++) {
        s->vertices[i].x = random_within(random, 120);
        s->vertices[i].y = random_within(random, 120);
        s->vertices[i].z = random_within(random, 120);
    }
    for (int i = 0; i < FACES; i++) {
        uint32_t bits = random_bits(random);
        rst_palette_face *face = &s->faces[i];
        *face = (rst_palette_face){.color = (uint16_t)bits,
                                   .alpha = alphas[bits >> 16 & 7],
                                   .flat = (bits >> 19 & 3) == 0,
                                   .has_texture_points = bits >> 21 & 1,
                                   .texture = {bits >> 22 & 3 ? NULL : texels, bits >> 24 & 1}};
        face->priority = priorities ? (uint8_t)random_below(random, RST_PALETTE_PRIORITIES) : 0;
        for (int k = 0; k < 3; k++) {
            face->corners[k] = random_below(random, VERTICES);
            face->texture_points[k] = random_below(random, VERTICES);
        }
    }
    s->desc = (rst_palette_model_desc){VERTICES, FACES, s->vertices, s->faces};
    s->desc.extra_ambient = random_within(random, 30);
    s->desc.extra_contrast = random_within(random, 300);
    fill_texture(texels, 5, 3, 60);
}

static int32_t sine(int32_t angle)
{
    return (int32_t)(65536 * sin(angle * (RST_PI / 1024)));
}

static void rotate(int32_t *p, int32_t *q, int32_t angle)
{
    int32_t was = *p;
    *p = (was * sine(angle + 512) + *q * sine(angle)) >> 16;
    *q = (*q * sine(angle + 512) - was * sine(angle)) >> 16;
}

static point to_camera(point p, const rst_palette_placement *at)
{
    rotate(&p.x, &p.y, at->roll);
    rotate(&p.z, &p.y, at->tilt);
    rotate(&p.x, &p.z, at->yaw);
    p = (point){p.x + at->translation.x, p.y + at->translation.y, p.z + at->translation.z};
    rotate(&p.z, &p.y, at->pitch);
    return p;
}

/* The face's normal dotted with the default light. */
static int32_t normal_dot_light(const random_model *s, const rst_palette_face *face)
{
    point a = s->vertices[face->corners[0]];
    point b = s->vertices[face->corners[1]];
    point c = s->vertices[face->corners[2]];
    int32_t x = (b.y - a.y) * (c.z - a.z) - (b.z - a.z) * (c.y - a.y);
    int32_t y = (b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z);
    int32_t z = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    for (; abs(x) > 8192 || abs(y) > 8192 || abs(z) > 8192; x >>= 1, y >>= 1) {
        z >>= 1;
    }
    int32_t length = (int32_t)fmax(1, sqrt(x * x + y * y + z * z));
    return -50 * (256 * x / length) - 10 * (256 * y / length) - 50 * (256 * z / length);
}

static int32_t shade_of(const random_model *s, const rst_palette_face *face, int corner)
{
    int32_t q = 71 * (768 + s->desc.extra_contrast) >> 8;
    int32_t sum = 0;
    int32_t divisor = 0;
    for (int i = 0; i < 3 * FACES; i++) {
        if (!s->faces[i / 3].flat && s->faces[i / 3].corners[i % 3] == face->corners[corner]) {
            sum += normal_dot_light(s, &s->faces[i / 3]);
            divisor += q;
        }
    }
    int32_t level =
        64 + s->desc.extra_ambient +
        (divisor && !face->flat ? sum / divisor : normal_dot_light(s, face) / (q + q / 2));
    int32_t value = face->texture.texels ? level : (face->color & 127) * level >> 7;
    return (face->texture.texels ? 0 : face->color & 0xff80) + (value < 2     ? 2
                                                                : value > 126 ? 126
                                                                              : value);
}

static int32_t height_of(const random_model *s)
{
    int32_t height = 0;
    for (int i = 0; i < VERTICES; i++) {
        height = (int32_t)fmax(height, -s->vertices[i].y);
    }
    return height;
}

static int32_t radius_of(const random_model *s)
{
    double range = 0;
    for (int i = 0; i < VERTICES; i++) {
        range = fmax(range, floor(hypot(s->vertices[i].x, s->vertices[i].z) + 0.99));
    }
    return (int32_t)(hypot(range, height_of(s)) + 0.99);
}

typedef struct projected_face {
    rst_palette_triangle triangle;
    rst_palette_mapping mapping;
    int32_t bucket;
    int priority; /* -1 if it is not to be drawn */
} projected_face;

static void prepare_face(const random_model *s, const rst_palette_face *face,
                         const rst_palette_placement *at, int32_t center, projected_face *out)
{
    rst_palette_triangle *t = &out->triangle;
    point points[3];
    int32_t depths = 0;
    for (int k = 0; k < 3; k++) {
        point p = to_camera(s->vertices[face->corners[k]], at);
        t->x[k] = center + p.x * 512 / p.z;
        t->y[k] = center + p.y * 512 / p.z;
        t->shade[k] = shade_of(s, face, k);
        depths += p.z - to_camera((point){0}, at).z;
        points[k] =
            face->has_texture_points ? to_camera(s->vertices[face->texture_points[k]], at) : p;
    }
    bool textured = face->texture.texels;
    t->fill = textured                           ? RST_PALETTE_TEXTURED
              : face->flat || face->alpha == 254 ? RST_PALETTE_FLAT
                                                 : RST_PALETTE_GOURAUD;
    t->alpha = face->alpha;
    t->mapping = &out->mapping;
    out->mapping = (rst_palette_mapping){face->texture, points[0], points[1], points[2]};
    out->bucket = depths / 3 + radius_of(s);
    bool front =
        (t->x[1] - t->x[0]) * (t->y[2] - t->y[0]) < (t->x[2] - t->x[0]) * (t->y[1] - t->y[0]);
    out->priority =
        front && face->alpha != 255 && !(textured && face->alpha == 254) ? face->priority : -1;
}

/* Draws the faces of a priority, far to near, down to a bucket. True if none is left. */
static bool draw_beyond(rst_palette *palette, projected_face *faces, int priority, int32_t bucket)
{
    for (;;) {
        projected_face *next = NULL;
        for (int i = 0; i < FACES; i++) {
            if (faces[i].priority == priority && (!next || faces[i].bucket > next->bucket)) {
                next = &faces[i];
            }
        }
        if (!next || next->bucket <= bucket) {
            return !next;
        }
        rst_palette_draw_triangle(palette, &next->triangle);
        next->priority = -1;
    }
}

static int32_t mean_bucket(const projected_face *faces, int a, int b)
{
    int32_t sum = 0;
    int32_t count = 0;
    for (int i = 0; i < FACES; i++) {
        if (faces[i].priority == a || faces[i].priority == b) {
            sum += faces[i].bucket;
            count++;
        }
    }
    return count ? sum / count : 0;
}

static void draw_reference(rst_palette *palette, const random_model *s,
                           const rst_palette_placement *at, int32_t center)
{
    static projected_face faces[FACES];
    for (int i = 0; i < FACES; i++) {
        prepare_face(s, &s->faces[i], at, center, &faces[i]);
    }
    const int32_t none = INT32_MAX;
    const int32_t thresholds[] = {mean_bucket(faces, 1, 2),
                                  none,
                                  none,
                                  mean_bucket(faces, 3, 4),
                                  none,
                                  mean_bucket(faces, 6, 8),
                                  none,
                                  none,
                                  none,
                                  none,
                                  INT32_MIN};
    for (int priority = 0; priority <= 10; priority++) {
        if (draw_beyond(palette, faces, 10, thresholds[priority])) {
            draw_beyond(palette, faces, 11, thresholds[priority]);
        }
        draw_beyond(palette, faces, priority, INT32_MIN);
    }
}

typedef struct fixture {
    rst_context *ctx;
    rst_palette *palette;
} fixture;

static fixture start(void)
{
    fixture f = {test_context((test_path){0})};
    CHECK_OK(f.ctx, rst_palette_create(f.ctx, &f.palette));
    return f;
}

static void finish(fixture f)
{
    rst_palette_destroy(f.palette);
    rst_context_destroy(f.ctx);
}

TEST(models_are_lit_placed_and_ordered_by_the_rules)
{
    static random_model s;
    fixture f = start();
    for (unsigned seed = 0; seed < 64; seed++) {
        test_random random = {seed};
        make_random_model(&random, seed % 3 != 0, &s);
        rst_palette_placement at = {.translation = {10, 70, 1000}};
        at.roll = seed < 4 ? 512 * (int32_t)seed : random_within(&random, 3000);
        at.tilt = random_within(&random, 3000);
        at.yaw = random_within(&random, 3000);
        at.pitch = random_within(&random, 40);
        uint32_t pixels[2][SIDE * SIDE] = {{0}};
        rst_palette_set_buffer(f.palette, pixels[0], SIDE, SIDE);
        draw_reference(f.palette, &s, &at, SIDE / 2);
        rst_palette_set_buffer(f.palette, pixels[1], SIDE, SIDE);
        rst_palette_model *model = NULL;
        CHECK_OK(f.ctx, rst_palette_model_create(f.ctx, &s.desc, &model));
        CHECK_OK(f.ctx, rst_palette_draw_model(f.palette, model, &at));
        static const uint32_t blank[SIDE * SIDE];
        CHECK(memcmp(pixels[0], blank, sizeof blank) != 0, "seed %u shows nothing", seed);
        CHECK(memcmp(pixels[0], pixels[1], sizeof pixels[0]) == 0, "seed %u", seed);
        rst_palette_model_destroy(model);
    }
    finish(f);
}

static bool is_drawn(const uint32_t *icon, int x, int y)
{
    return x >= 0 && y >= 0 && x < ICON_WIDTH && y < ICON_HEIGHT && icon[y * ICON_WIDTH + x];
}

static void dilate(uint32_t icon[ICON_PIXELS], bool diagonally, uint32_t pixel)
{
    uint32_t was[ICON_PIXELS];
    memcpy(was, icon, sizeof was);
    for (int i = 0; i < ICON_PIXELS; i++) {
        int x = i % ICON_WIDTH;
        int y = i / ICON_WIDTH;
        bool beside = is_drawn(was, x - 1, y) || is_drawn(was, x + 1, y) ||
                      is_drawn(was, x, y - 1) || is_drawn(was, x, y + 1);
        if (!was[i] && (diagonally ? is_drawn(was, x - 1, y - 1) : beside)) {
            icon[i] = pixel;
        }
    }
}

static void draw_reference_icon(rst_palette *palette, const random_model *s,
                                const rst_palette_icon_desc *desc, uint32_t icon[ICON_PIXELS])
{
    int32_t distance = desc->highlight ? desc->distance * 104 / 100 : desc->distance;
    rst_palette_placement at = {desc->roll, 0, desc->yaw, {desc->shift_x}, desc->pitch};
    at.translation.y = height_of(s) / 2 + (distance * sine(desc->pitch) >> 16) + desc->shift_y;
    at.translation.z = (distance * sine(desc->pitch + 512) >> 16) + desc->shift_y;
    rst_palette_set_buffer(palette, icon, ICON_WIDTH, ICON_HEIGHT);
    rst_palette_set_offset(palette, 16, 16);
    rst_palette_set_low_res(palette, false);
    draw_reference(palette, s, &at, 16);
    dilate(icon, false, desc->outline ? 0xff000001 : 0);
    dilate(icon, false, desc->highlight ? 0xffffffff : 0);
    dilate(icon, true, desc->shadow ? 0xff000000 | desc->shadow : 0);
}

TEST(icons_follow_the_rules_and_leave_the_settings_alone)
{
    static random_model s;
    fixture f = start();
    for (unsigned seed = 0; seed < 32; seed++) {
        test_random random = {seed};
        make_random_model(&random, false, &s);
        rst_palette_icon_desc desc = {.distance = 5000 + random_within(&random, 2000),
                                      .outline = seed & 1,
                                      .highlight = seed & 2,
                                      .shadow = seed & 4 ? 0x302020 : 0};
        desc.pitch = random_within(&random, 512);
        desc.yaw = random_within(&random, 1024);
        desc.roll = random_within(&random, 1024);
        desc.shift_x = random_within(&random, 60);
        desc.shift_y = random_within(&random, 60);
        uint32_t icons[2][ICON_PIXELS] = {{0}, {1, 2, 3}};
        rst_palette_set_zoom(f.palette, 512);
        draw_reference_icon(f.palette, &s, &desc, icons[0]);
        rst_palette_set_offset(f.palette, 3, 4);
        rst_palette_set_zoom(f.palette, 100);
        rst_palette_set_low_res(f.palette, true);
        rst_palette_model *model = NULL;
        CHECK_OK(f.ctx, rst_palette_model_create(f.ctx, &s.desc, &model));
        CHECK_OK(f.ctx, rst_palette_draw_icon(f.palette, model, &desc, icons[1]));
        CHECK(memcmp(icons[0], icons[1], sizeof icons[0]) == 0, "seed %u", seed);
        int32_t x = 0;
        int32_t y = 0;
        rst_palette_center(f.palette, &x, &y);
        CHECK(x == 3 && y == 4, "the centre moved to %d, %d", (int)x, (int)y);
        rst_palette_model_destroy(model);
    }
    finish(f);
}

TEST(extreme_models_are_drawn_or_refused)
{
    static random_model s;
    static uint32_t pixels[SIDE * SIDE];
    fixture f = start();
    rst_palette_set_buffer(f.palette, pixels, SIDE, SIDE);
    int drawn = 0;
    for (unsigned seed = 0; seed < 400; seed++) {
        test_random random = {seed};
        make_random_model(&random, true, &s);
        int32_t extreme[12];
        for (size_t i = 0; i < COUNT(extreme); i++) {
            uint32_t bits = random_bits(&random);
            extreme[i] = bits % 8 ? (int32_t)bits : INT32_MIN;
        }
        s.vertices[0] = (point){extreme[0], extreme[1], extreme[2]};
        s.desc.light = (point){extreme[3], extreme[4], extreme[5]};
        s.desc.extra_ambient = extreme[6];
        s.desc.extra_contrast = seed % 4 ? extreme[7] : -768;
        rst_palette_placement at = {
            extreme[8], extreme[9], extreme[10], {extreme[11], 0, 20000}, 0};
        rst_palette_icon_desc icon = {extreme[8],  extreme[9], 0,    0, extreme[10],
                                      extreme[11], true,       true, 1};
        rst_palette_model *model = NULL;
        CHECK_OK(f.ctx, rst_palette_model_create(f.ctx, &s.desc, &model));
        rst_result result = rst_palette_draw_model(f.palette, model, &at);
        CHECK(result == RST_OK || result == RST_ERR_ARGUMENT, "seed %u", seed);
        drawn += result == RST_OK;
        result = rst_palette_draw_icon(f.palette, model, &icon, pixels);
        CHECK(result == RST_OK || result == RST_ERR_ARGUMENT, "seed %u", seed);
        rst_palette_model_destroy(model);
    }
    CHECK(drawn > 100 && drawn < 400, "%d were drawn", drawn);
    finish(f);
}

TEST(a_bad_face_is_named)
{
    fixture f = start();
    const point vertices[3] = {{0}};
    rst_palette_face faces[2] = {{{0, 1, 2}}, {{0, 1, 3}}};
    const rst_palette_model_desc desc = {3, 2, vertices, faces};
    rst_palette_model *model = NULL;
    assert_int_equal(rst_palette_model_create(f.ctx, &desc, &model), RST_ERR_ARGUMENT);
    assert_string_equal(rst_error_message(f.ctx), "face 1 uses vertex 3, but the model has 3");
    faces[1] = (rst_palette_face){.has_texture_points = true, .texture_points = {3}};
    assert_int_equal(rst_palette_model_create(f.ctx, &desc, &model), RST_ERR_ARGUMENT);
    faces[1] = (rst_palette_face){.priority = RST_PALETTE_PRIORITIES};
    assert_int_equal(rst_palette_model_create(f.ctx, &desc, &model), RST_ERR_ARGUMENT);
    assert_null(model);
    finish(f);
}

TEST(any_allocation_may_fail)
{
    static random_model s;
    make_random_model(&(test_random){1}, true, &s);
    counting_allocator counter = {0};
    rst_context *ctx = create_counting_context(&counter);
    rst_result result = RST_ERR_MEMORY;
    for (int failing = 1; result != RST_OK; failing++) {
        fail_allocation(&counter, failing);
        rst_palette *palette = NULL;
        rst_palette_model *model = NULL;
        uint32_t icon[ICON_PIXELS];
        result = rst_palette_create(ctx, &palette);
        result = result ? result : rst_palette_model_create(ctx, &s.desc, &model);
        result = result
                     ? result
                     : rst_palette_draw_icon(palette, model, &(rst_palette_icon_desc){5000}, icon);
        CHECK(result == (allocation_failed(&counter) ? RST_ERR_MEMORY : RST_OK), "allocation %d",
              failing);
        rst_palette_model_destroy(model);
        rst_palette_destroy(palette);
    }
    rst_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(models_are_lit_placed_and_ordered_by_the_rules),
        cmocka_unit_test(icons_follow_the_rules_and_leave_the_settings_alone),
        cmocka_unit_test(extreme_models_are_drawn_or_refused),
        cmocka_unit_test(a_bad_face_is_named),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
