/* Every type of texture under every sampler: against the formulas, and for the same bits. */
#include "raster/render_target.h"
#include "texture/random_textures.h"
#include "texture/reference_sampler.h"

enum {
    PLACES = 300 /* more than a batch, and no multiple of 16 */
};

/* u, v, w and q; each has its value, its d/dx and its d/dy. */
typedef struct places {
    float coords[4][3][PLACES];
    float lod[PLACES];
} places;

static rst_coords with_derivatives(const places *p, size_t at)
{
    const float(*c)[3][PLACES] = p->coords;
    return (rst_coords){c[0][0] + at, c[1][0] + at, c[0][1] + at, c[1][1] + at, c[0][2] + at,
                        c[1][2] + at, NULL,         c[2][0] + at, c[2][1] + at, c[2][2] + at,
                        c[3][0] + at, c[3][1] + at, c[3][2] + at};
}

static void random_places(test_random *random, places *out)
{
    const float spread = random_below(random, 2) ? 0.2f : 6;
    const float lod = random_between(random, -2, 4);
    const float reach = random_below(random, 3) ? 1.25f : 0.1f; /* some stay clear of the edges */
    for (size_t i = 0; i < PLACES; i++) {
        out->lod[i] = lod + random_between(random, 0, spread);
        for (size_t k = 0; k < 4; k++) {
            out->coords[k][0][i] = k == 3 ? random_between(random, 0.5f, 1.5f)
                                          : 0.25f + random_between(random, -reach, reach);
            for (size_t j = 1; j < 3; j++) {
                out->coords[k][j][i] = ldexpf(random_between(random, -1, 1), (int)out->lod[i] - 5);
            }
        }
    }
}

static void sample(const rst_texture *texture, const rst_sampler *sampler, rst_coords coords,
                   size_t first, size_t count, float out[4][PLACES])
{
    rst_texture_sample(
        texture, sampler, &coords, count,
        (float *[4]){out[0] + first, out[1] + first, out[2] + first, out[3] + first});
}

static bool agrees(const reference_texture *texture, const rst_sampler *sampler, const places *p,
                   size_t i, double nudge, float got[4][PLACES])
{
    double coords[4], want[4];
    for (int k = 0; k < 4; k++) {
        coords[k] = p->coords[k][0][i] + (k < 3 ? nudge : 0);
    }
    const double visible = reference_sample(texture, sampler, coords, p->lod[i] + nudge, want);
    /* Bytes allow for the 7-bit fraction of the fastest path, and for the rounded cube corners. */
    const double tolerance =
        (texture->desc.format == RST_FORMAT_RGBA8 ? 5e-3 : 9e-4) + 2e-4 / visible;
    bool all = true;
    for (int k = 0; visible > 0 && k < 4; k++) {
        all &= fabs(got[k][i] - want[k]) <= tolerance;
    }
    return all;
}

/* The corner of a cube holds a mean of three texels. A comparison is not linear in it, and neither
 * is the plain filtering of a texture whose means are weighted or in linear light. */
static bool corners_differ(const rst_texture_desc *desc, const rst_sampler *sampler)
{
    const bool raw = sampler->flags & RST_SAMPLER_RAW;
    return desc->type == RST_TEXTURE_CUBE &&
           (sampler->compare || (raw && (desc->srgb || weights_by_alpha(desc))));
}

TEST(samples_follow_the_formulas)
{
    static char pixels[RANDOM_TEXTURE_BYTES];
    rst_context *ctx = test_context((test_path){.threads = 1});
    for (uint32_t seed = 0; seed < 3000; seed++) {
        test_random random = {seed};
        const rst_texture_desc desc = random_texture_desc(&random, pixels);
        rst_sampler sampler = random_sampler(&random);
        sampler.flags |= corners_differ(&desc, &sampler) ? RST_SAMPLER_CUBE_SEAMS : 0;
        rst_texture *texture = create_texture(ctx, desc);
        reference_texture reference = reference_texture_read(texture, desc);
        places p;
        random_places(&random, &p);
        rst_coords coords = with_derivatives(&p, 0);
        coords.lod = p.lod;
        float got[4][PLACES];
        sample(texture, &sampler, coords, 0, PLACES, got);
        for (size_t i = 0; i < PLACES; i++) {
            /* Next to a step, rounding may choose either side. */
            CHECK(agrees(&reference, &sampler, &p, i, 0, got) ||
                      agrees(&reference, &sampler, &p, i, 2e-5, got) ||
                      agrees(&reference, &sampler, &p, i, -2e-5, got),
                  "seed %u (type %d, format %d), place %zu: %g %g %g %g", seed, desc.type,
                  desc.format, i, got[0][i], got[1][i], got[2][i], got[3][i]);
        }
        reference_texture_free(&reference);
        rst_texture_destroy(texture);
    }
    rst_context_destroy(ctx);
}

/* The place that a sample reads, in texels of level 0. */
static void texel_position(const rst_texture_desc *desc, const double c[4], int face, double out[3])
{
    double axes[3][3]; /* the face's normal, and its directions of u and v */
    cube_direction(face, 0.5, 0.5, axes[0]);
    cube_direction(face, 1, 0.5, axes[1]);
    cube_direction(face, 0.5, 1, axes[2]);
    double dots[3] = {0};
    for (int i = 0; i < 9; i++) {
        dots[i / 3] += (axes[i / 3][i % 3] - (i < 3 ? 0 : axes[0][i % 3])) * c[i % 3];
    }
    const bool cube = desc->type == RST_TEXTURE_CUBE;
    out[0] = (cube ? dots[1] / dots[0] / 2 : c[0] / c[3]) * desc->width;
    out[1] = desc->type == RST_TEXTURE_1D
                 ? 0
                 : (cube ? dots[2] / dots[0] / 2 : c[1] / c[3]) * desc->height;
    out[2] = c[2] / c[3] * desc->depth;
}

static double numerical_lod(const rst_texture_desc *desc, const places *p, size_t i)
{
    int axis = 0;
    for (int k = 1; k < 3; k++) {
        axis = fabsf(p->coords[k][0][i]) > fabsf(p->coords[axis][0][i]) ? k : axis;
    }
    double longest = 0;
    for (int j = 1; j < 3; j++) {
        double ends[2][3];
        for (int end = 0; end < 2; end++) {
            double c[4];
            for (int k = 0; k < 4; k++) {
                c[k] = p->coords[k][0][i] + end * 1e-6 * p->coords[k][j][i];
            }
            texel_position(desc, c, 2 * axis + (p->coords[axis][0][i] < 0), ends[end]);
        }
        longest = fmax(longest, hypot(hypot(ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]),
                                      ends[1][2] - ends[0][2]));
    }
    return log2(longest * 1e6);
}

/* Each level holds its own number. */
TEST(derivatives_choose_the_level)
{
    static const rst_texture_desc shapes[] = {{64, 16},
                                              {64, 64, .type = RST_TEXTURE_CUBE},
                                              {8, 16, .type = RST_TEXTURE_3D, .depth = 64},
                                              {64, 1, .type = RST_TEXTURE_1D}};
    static float number[64 * 64 * 6];
    rst_context *ctx = test_context((test_path){.threads = 1});
    for (uint32_t seed = 0; seed < 40; seed++) {
        rst_texture_desc desc = shapes[seed % 4];
        desc.format = RST_FORMAT_R32F;
        desc.manual_mipmaps = true;
        rst_texture *texture = create_texture(ctx, desc);
        for (int level = 1; level <= 6; level++) {
            for (size_t i = 0; i < COUNT(number); i++) {
                number[i] = (float)level;
            }
            CHECK_OK(ctx, rst_texture_update(texture, &(rst_texture_region){.level = level},
                                             &(rst_pixel_layout){RST_FORMAT_R32F}, number));
        }
        places p;
        random_places(&(test_random){seed}, &p);
        const rst_sampler sampler = {.base_level = seed / 4 % 2 * 2};
        float got[4][PLACES];
        sample(texture, &sampler, with_derivatives(&p, 0), 0, PLACES, got);
        for (size_t i = 0; i < PLACES; i++) {
            const double want = fmin(fmax(numerical_lod(&desc, &p, i), sampler.base_level), 6);
            CHECK(fabs(got[0][i] - want) < 0.05, "seed %u, place %zu: %g, not %g", seed, i,
                  got[0][i], want);
        }
        rst_texture_destroy(texture);
    }
    rst_context_destroy(ctx);
}

static void add_wild_values(test_random *random, places *p)
{
    static const float wild[] = {NAN, -NAN, INFINITY, -INFINITY, 3e38f, -1e9f, 1e-40f, -0.0f, 0, 1};
    for (int i = 0; i < 400; i++) {
        const uint32_t array = random_below(random, 13);
        float *values = array < 12 ? p->coords[array / 3][array % 3] : p->lod;
        const uint32_t at = random_below(random, PLACES);
        values[at] = wild[random_below(random, COUNT(wild))];
    }
}

static void sample_random_case(rst_context *ctx, uint32_t seed, size_t step, float out[4][PLACES])
{
    static char pixels[RANDOM_TEXTURE_BYTES];
    test_random random = {seed};
    rst_texture_desc desc = random_texture_desc(&random, pixels);
    if (desc.type == RST_TEXTURE_2D && desc.format == RST_FORMAT_RGBA8 &&
        desc.alpha == RST_TEXTURE_ALPHA_OPACITY && seed % 3) {
        desc.alpha_cutoff = 0.5f;
    }
    rst_sampler sampler = random_sampler(&random);
    sampler.max_anisotropy = (uint8_t)(seed % 2 * random_below(&random, RST_MAX_ANISOTROPY + 1));
    if (seed % 16 == 15) { /* any bytes at all */
        for (size_t i = 0; i < sizeof sampler; i++) {
            ((uint8_t *)&sampler)[i] ^= (uint8_t)(random_below(&random, 3) ? 0 : i * seed);
        }
    }
    places p;
    random_places(&random, &p);
    add_wild_values(&random, &p);
    rst_texture *texture = create_texture(ctx, desc);
    for (size_t at = 0; at < PLACES; at += step) {
        rst_coords coords = with_derivatives(&p, at);
        coords.lod = seed % 5 == 0 ? p.lod + at : NULL;
        coords.q = seed % 3 == 0 ? coords.q : NULL;
        sample(texture, &sampler, coords, at, step, out);
    }
    rst_texture_destroy(texture);
}

TEST(a_sample_is_finite_and_depends_on_neither_the_instruction_set_nor_its_neighbours)
{
    test_path paths[TEST_MAX_PATHS];
    rst_context *contexts[TEST_MAX_PATHS] = {NULL};
    const size_t count = test_isa_paths(paths);
    for (size_t path = 0; path < count; path++) {
        contexts[path] = test_context(paths[path]);
    }
    for (uint32_t seed = 0; seed < 600; seed++) {
        float want[4][PLACES], got[4][PLACES];
        sample_random_case(contexts[count - 1], seed, 1, want);
        for (size_t path = 0; path < count; path++) {
            sample_random_case(contexts[path], seed, PLACES, got);
            for (size_t i = 0; i < 4 * PLACES; i++) {
                const float a = got[i % 4][i / 4], b = want[i % 4][i / 4];
                CHECK(isfinite(a) && a == b && signbit(a) == signbit(b),
                      "seed %u, %s, place %zu: %a, not %a", seed, rst_isa_name(paths[path].isa),
                      i / 4, a, b);
            }
        }
    }
    for (size_t path = 0; path < count; path++) {
        rst_context_destroy(contexts[path]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_follow_the_formulas),
        cmocka_unit_test(derivatives_choose_the_level),
        cmocka_unit_test(
            a_sample_is_finite_and_depends_on_neither_the_instruction_set_nor_its_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
