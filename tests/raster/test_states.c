/* Each state of the device against a plain formula. Colours are constant across a primitive and
 * texels lie on pixels, so the results must be exact. */
#include "raster/reference.h"
#include "raster/render_target.h"

enum {
    SIDE = 16,
    AREA = SIDE * SIDE
};

typedef struct fixture {
    render_target target;
    rst_texture *textures[4]; /* the last two are opaque */
    test_random random;
} fixture;

static uint32_t texel_at(const rst_texture *texture, int at)
{
    rst_texture_level level;
    return rst_texture_get_level(texture, 0, &level)
               ? level.texels[at / SIDE * level.row_texels + at % SIDE]
               : 0;
}

static float stored_depth(int at)
{
    return 0.25f * (float)(1 + at % SIDE % 3);
}

/* Noise, over columns at three depths. */
static void prepare_background(fixture *f, uint32_t background[AREA])
{
    rst_vertex points[AREA];
    for (int at = 0; at < AREA; at++) {
        int row = at / SIDE;
        background[at] = random_bits(&f->random);
        points[at] =
            (rst_vertex){(float)(at % SIDE), (float)row, stored_depth(at), 1, background[at]};
    }
    target_draw(&f->target, &(rst_state){.blend = RST_BLEND_OFF}, RST_POINTS, points, AREA);
}

static void check_state(fixture *f, const rst_state *state, const char *what, int value)
{
    render_target *c = &f->target;
    rst_vertex like = {.z = 0.5f, .rhw = 1};
    like.diffuse = random_bits(&f->random);
    like.diffuse |= random_below(&f->random, 2) ? BLACK : 0;
    like.specular = random_bits(&f->random);
    uint32_t background[AREA];
    target_begin(c, (rst_clear){0});
    prepare_background(f, background);
    target_cover(c, state, like);
    target_end(c);

    float *depths = target_read(c, RST_PLANE_DEPTH);
    float z = like.z + state->depth_bias * 0x1p-15f;
    for (int at = 0; at < AREA; at++) {
        uint32_t texels[RST_MAX_STAGES];
        for (int i = 0; i < RST_MAX_STAGES; i++) {
            texels[i] = texel_at(state->stages[i].texture, at);
        }
        uint32_t color = reference_shade(state, like.diffuse, like.specular, texels);
        color = reference_fog(&state->fog, color, channel_of(like.specular, 3), 1);
        bool passes =
            reference_alpha_test(state, color) && reference_depth_test(state, z, stored_depth(at));
        uint32_t want = passes ? reference_blend(state, color, background[at]) : background[at];
        float depth = passes && state->depth == RST_DEPTH_TEST_AND_WRITE ? z : stored_depth(at);
        CHECK(c->pixels[at] == want && depths[at] == depth,
              "%s %d, %s: pixel %d is %08x at %g, not %08x at %g", what, value, target_name(c), at,
              c->pixels[at], depths[at], want, depth);
    }
    free(depths);
}

static void on_every_isa(void (*check)(fixture *f))
{
    test_path paths[TEST_MAX_PATHS];
    size_t isas = test_isa_paths(paths);
    for (size_t i = 0; i < 2 * isas; i++) {
        rst_raster_desc desc = {SIDE, SIDE, .samples = i % 2 ? 4 : 1, .planes = RST_PLANE_DEPTH};
        fixture f = {target_open(paths[i / 2], desc), .random = {i}};
        for (int k = 0; k < 4; k++) {
            f.textures[k] = noise_texture(f.target.ctx, &f.random, SIDE, SIDE, k < 2 ? 0 : BLACK);
        }
        check(&f);
        for (int k = 0; k < 4; k++) {
            rst_texture_destroy(f.textures[k]);
        }
        target_close(&f.target);
    }
}

static rst_stage stage_of(const fixture *f, int texture, int mode)
{
    return (rst_stage){f->textures[texture], mode, {RST_FILTER_POINT, RST_MIP_NONE}};
}

static void check_stages(fixture *f)
{
    const int modes = RST_STAGE_DISABLE + 1;
    for (int pair = 0; pair < modes * modes; pair++) {
        rst_state state = {.stages = {stage_of(f, 0, pair / modes), stage_of(f, 1, pair % modes)},
                           .blend = RST_BLEND_OFF,
                           .texture_factor = random_below(&f->random, 256)};
        check_state(f, &state, "pair of stage modes", pair);
    }
    check_state(f, &(rst_state){.stages[1] = stage_of(f, 0, RST_STAGE_REPLACE)}, "only stage", 1);
}

TEST(stage_modes_follow_their_formulas)
{
    on_every_isa(check_stages);
}

static void check_blending(fixture *f)
{
    const int factors = RST_FACTOR_ALPHA_SATURATE + 1;
    rst_state state = {.stages = {stage_of(f, 0, RST_STAGE_MODULATE)}, .blend_color = 0x6020c0f0};
    for (; state.blend < RST_BLEND_FACTORS; state.blend++) {
        check_state(f, &state, "blend mode", state.blend);
    }
    for (int pair = 0; pair < factors * factors; pair++) {
        state.source_factor = pair / factors;
        state.destination_factor = pair % factors;
        check_state(f, &state, "pair of factors", pair);
    }
}

TEST(blend_modes_and_factors_follow_their_formulas)
{
    on_every_isa(check_blending);
}

static void check_comparisons(fixture *f)
{
    for (int compare = 0; compare <= RST_COMPARE_ALWAYS; compare++) {
        for (int depth = 0; depth <= RST_DEPTH_OFF; depth++) {
            rst_state state = {.depth = depth, .depth_compare = compare};
            check_state(f, &state, "blended with depth compare", compare);
            state.blend = RST_BLEND_OFF;
            check_state(f, &state, "opaque with depth compare", compare);
        }
        const uint32_t references[] = {0, texel_at(f->textures[0], 0) >> 24, 255};
        for (size_t i = 0; i < 2 * COUNT(references); i++) {
            rst_state state = {.stages = {stage_of(f, i % 2 ? 2 : 0, RST_STAGE_REPLACE)},
                               .alpha_compare = compare,
                               .alpha_reference = references[i / 2],
                               .blend = RST_BLEND_OFF};
            check_state(f, &state, "alpha compare", compare);
        }
    }
    for (int bias = -8192; bias <= 8192; bias += 4096) {
        check_state(f, &(rst_state){.depth_bias = (float)bias}, "depth bias", bias);
    }
}

TEST(depth_and_alpha_tests_follow_their_comparisons)
{
    on_every_isa(check_comparisons);
}

/* Half of the choices keep the default, so that the device's shortcuts are met as well. */
static int often_default(fixture *f, int last)
{
    return random_below(&f->random, 2) ? (int)random_below(&f->random, last + 1) : 0;
}

static void check_mixtures(fixture *f)
{
    for (int round = 0; round < 500; round++) {
        rst_state state = {0};
        for (int i = (int)random_below(&f->random, RST_MAX_STAGES + 1); i-- > 0;) {
            int texture = (int)random_below(&f->random, 4);
            state.stages[i] = stage_of(f, texture, often_default(f, RST_STAGE_DISABLE));
            state.stages[i].alpha = often_default(f, RST_STAGE_ALPHA_REPLACE);
        }
        state.shade = often_default(f, RST_SHADE_SPECULAR);
        state.depth = often_default(f, RST_DEPTH_OFF);
        state.depth_compare = often_default(f, RST_COMPARE_ALWAYS);
        state.alpha_compare = often_default(f, RST_COMPARE_ALWAYS);
        state.alpha_reference = often_default(f, 255);
        state.blend = often_default(f, RST_BLEND_FACTORS);
        state.source_factor = often_default(f, RST_FACTOR_INVERSE_DESTINATION_COLOR);
        state.destination_factor = often_default(f, RST_FACTOR_INVERSE_DESTINATION_COLOR);
        state.texture_factor = often_default(f, 255);
        state.fog.mode = often_default(f, RST_FOG_VERTEX);
        state.fog.color = random_bits(&f->random);
        check_state(f, &state, "mixture", round);
    }
}

TEST(mixtures_of_states_apply_in_the_stated_order)
{
    on_every_isa(check_mixtures);
}

/* The varyings are 7, 7, and then u, v, 0 and 1 times a q that is not 1. */
TEST(a_stage_can_sample_at_projective_varyings)
{
    render_target c = target_open((test_path){0}, (rst_raster_desc){SIDE, SIDE});
    rst_texture *texture = noise_texture(c.ctx, &(test_random){1}, SIDE, SIDE, 0);
    const rst_vertex corners[3] = {
        {-0.5f, -0.5f}, {-0.5f, 2 * SIDE - 0.5f}, {2 * SIDE - 0.5f, -0.5f}};
    const float varyings[3][6] = {{7, 7, 0, 0, 0, 3}, {7, 7, 0, 6, 0, 3}, {7, 7, 6, 0, 0, 3}};
    const rst_state state = {.stages = {{texture, RST_STAGE_REPLACE, {RST_FILTER_POINT}, 2, 4}},
                             .blend = RST_BLEND_OFF};
    target_begin(&c, (rst_clear){0});
    CHECK_OK(c.ctx, rst_device_draw(c.device, &state,
                                    &(rst_screen_draw){RST_TRIANGLES, corners, 3,
                                                       .varyings = (const float *)varyings,
                                                       .varying_count = 6}));
    target_end(&c);
    for (int at = 0; at < AREA; at++) {
        CHECK(c.pixels[at] == texel_at(texture, at), "pixel %d is %08x", at, c.pixels[at]);
    }
    rst_texture_destroy(texture);
    target_close(&c);
}

TEST(the_classic_state_is_the_original_default)
{
    rst_state state = rst_state_classic();
    CHECK(state.cull == RST_CULL_COUNTERCLOCKWISE && state.blend == RST_BLEND_ALPHA, "cull, blend");
    CHECK(!reference_alpha_test(&state, 16u << 24) && reference_alpha_test(&state, 17u << 24),
          "alpha test");
    CHECK(state.stages[0].mode == RST_STAGE_MODULATE && state.stages[1].mode == RST_STAGE_REPLACE,
          "stage modes");
    CHECK((state.fog.color & 0xffffff) == 0xffffff && state.texture_factor == 255, "colours");
    for (int i = 0; i < 2; i++) {
        const rst_sampler want = {RST_FILTER_BILINEAR, RST_MIP_NEAREST, RST_ADDRESS_CLAMP,
                                  RST_ADDRESS_CLAMP, .flags = RST_SAMPLER_RAW};
        CHECK(memcmp(&state.stages[i].sampler, &want, sizeof want) == 0, "sampler %d", i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stage_modes_follow_their_formulas),
        cmocka_unit_test(blend_modes_and_factors_follow_their_formulas),
        cmocka_unit_test(depth_and_alpha_tests_follow_their_comparisons),
        cmocka_unit_test(mixtures_of_states_apply_in_the_stated_order),
        cmocka_unit_test(a_stage_can_sample_at_projective_varyings),
        cmocka_unit_test(the_classic_state_is_the_original_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
