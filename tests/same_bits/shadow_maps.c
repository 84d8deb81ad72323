/* Random passes into a depth texture, which a colour pass then samples. */
#include "case_run.h"

#include "raster/random_states.h"
#include "raster/render_target.h"
#include "texture/random_textures.h"

enum {
    WIDTH = 150, /* several tiles, the last ones partial */
    HEIGHT = 135,
    PASSES = 4,
    SAMPLERS = 4,
};

/* The tiles are drawn as the pass ends, so that is done in the case's float mode. */
static void end_pass(const case_run *t, const render_target *c)
{
    case_run_enter(t);
    target_end(c);
    case_run_leave(t);
}

static rst_state choose_caster_state(test_random *random, bool reversed, bool unusual)
{
    rst_state state = {.cull = random_below(random, 3),
                       .depth_compare = reversed ? RST_COMPARE_GREATER : RST_COMPARE_LESS_EQUAL};
    state.depth_offset.slope = (float)sometimes(random, 3);
    state.depth_offset.ulps = (float)sometimes(random, 500);
    if (unusual && random_below(random, 3) == 0) {
        state.depth_compare = sometimes(random, RST_COMPARE_ALWAYS);
        state.alpha_reference = sometimes(random, 200);
        state.scissor =
            random_below(random, 3) ? (rst_rect){0} : random_rect(random, WIDTH, HEIGHT);
        state.fill = sometimes(random, RST_FILL_WIREFRAME);
        choose_sample_operations(random, false, false, &state);
        state.keep |= random_sample_mask(random);
    }
    return state;
}

/* Large triangles leave few in a tile, which can then be compressed. Small ones crowd a corner. */
static void draw_caster(const render_target *c, test_random *random, const rst_state *state,
                        bool is_large)
{
    const rst_vec3 center = is_large ? (rst_vec3){90, 80} : (rst_vec3){25, 25};
    rst_vertex corners[3];
    for (int i = 0; i < 3; i++) {
        const rst_vec3 at = random_point(random, center, is_large ? 140 : 30);
        corners[i] = (rst_vertex){at.x, at.y, (float)random_below(random, 257) / 256, 1};
        corners[i].diffuse = random_bits(random);
    }
    target_draw(c, state, RST_TRIANGLES, corners, 3);
}

/* An unusual pass has clears and states that a compressed tile may be unable to hold. */
static void draw_depth_pass(const case_run *t, const render_target *c, test_random *random,
                            bool unusual)
{
    const uint32_t bits = random_bits(random);
    const bool reversed = bits & 1;
    rst_pass pass = {.clear = {.keep_depth = unusual && (bits & 6) == 6, .has_depth = reversed}};
    pass.area = unusual && (bits & 24) == 24 ? random_rect(random, WIDTH, HEIGHT) : pass.area;
    CHECK_OK(c->ctx, rst_device_begin(c->device, &pass));
    const uint32_t large = 1 + random_below(random, 20);
    for (uint32_t i = 0; i < large + 40; i++) {
        if (unusual && i < large && random_below(random, 6) == 0) {
            rst_raster_clear_desc clear = random_clear(random, WIDTH, HEIGHT);
            clear.clears_stencil &= bits >> 5 & 1;
            CHECK_OK(c->ctx, rst_raster_clear(c->device, &clear));
        }
        const rst_state state = choose_caster_state(random, reversed, unusual && bits & 64);
        draw_caster(c, random, &state, i < large);
    }
    end_pass(t, c);
}

/* Covers the target with the texture, skewed at random, and with random depths to compare with. */
static void draw_receiver(const case_run *t, const render_target *c, test_random *random,
                          const rst_texture *texture)
{
    static const rst_vertex corners[3] = {{-1, -1}, {-1, 2 * HEIGHT}, {2 * WIDTH, -1}};
    float coords[3][4];
    for (int i = 0; i < 3; i++) {
        const rst_vec3 at =
            random_point(random, (rst_vec3){i == 2 ? 2 : 0, i == 1 ? 2 : 0, 0.5f}, 0.5f);
        memcpy(coords[i], (const float[4]){at.x, at.y, at.z, 1}, sizeof coords[i]);
    }
    const rst_state state = {.stages = {{texture, RST_STAGE_REPLACE, random_sampler(random), 0, 4}},
                             .blend = RST_BLEND_OFF};
    target_begin(c, (rst_clear){0});
    CHECK_OK(c->ctx, rst_device_draw(c->device, &state,
                                     &(rst_screen_draw){RST_TRIANGLES, corners, 3,
                                                        .varyings = (const float *)coords,
                                                        .varying_count = 4}));
    end_pass(t, c);
}

static void add_shadow_maps(case_run *t, uint32_t seed, bool compresses)
{
    test_random random = {seed};
    render_target receiver = target_open(t->path, (rst_raster_desc){WIDTH, HEIGHT});
    render_target caster = receiver;
    float *texels = test_array(receiver.area, sizeof *texels);
    rst_texture *texture =
        create_texture(receiver.ctx, (rst_texture_desc){WIDTH, HEIGHT, .format = RST_FORMAT_DEPTH});
    const rst_raster_desc desc = {
        .no_color = true, .depth_texture = texture, .compress_depth = compresses};
    CHECK_OK(caster.ctx, rst_raster_create(caster.ctx, &desc, &caster.device));
    for (int pass = 0; pass < PASSES; pass++) {
        draw_depth_pass(t, &caster, &random, pass > 0 && seed % 4);
        for (int i = 0; i < SAMPLERS; i++) {
            draw_receiver(t, &receiver, &random, texture);
            case_run_add_picture(t, WIDTH, HEIGHT, RST_FORMAT_BGRA8, receiver.pixels);
        }
        if (pass == PASSES - 1 || random_below(&random, 2)) { /* this expands the texture */
            CHECK_OK(caster.ctx, rst_texture_read(texture, NULL,
                                                  &(rst_pixel_layout){RST_FORMAT_DEPTH}, texels));
            case_run_add_floats(t, texels, receiver.area);
        }
    }
    rst_device_destroy(caster.device);
    rst_texture_destroy(texture);
    target_close(&receiver);
    free(texels);
}

void run_shadow_maps(case_run *t, uint32_t seed)
{
    case_run plain = *t;
    add_shadow_maps(&plain, seed, false);
    add_shadow_maps(t, seed, true);
    CHECK(t->hash == plain.hash, "seed %u, %s, %d threads: compression changes the depths", seed,
          rst_isa_name(t->path.isa), t->path.threads);
}
