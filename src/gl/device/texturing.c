/* Derives the device's state for texturing, colour sum and fog. Every texture function is first
 * written as a pair of combiners. The device's stages then do the job if they have a match for all,
 * and the pixel shader otherwise. */
#include "gl/textures/texture.h"

static gl_combiner combiner(GLenum function, GLenum first, GLenum operand)
{
    return (gl_combiner){
        function, {first, GL_PREVIOUS, GL_TEXTURE}, {operand, operand, operand}, 1};
}

/* Tables 3.22 and 3.23. */
static void set_classic_combiners(GLenum mode, GLenum base, gl_pixel_stage *stage)
{
    gl_combiner *rgb = &stage->combiners[0], *alpha = &stage->combiners[1];
    *rgb = combiner(GL_REPLACE, GL_PREVIOUS, GL_SRC_COLOR);
    *alpha = combiner(GL_REPLACE, GL_PREVIOUS, GL_SRC_ALPHA);
    if (mode == GL_DECAL) {
        if (base == GL_RGB || base == GL_RGBA) {
            *rgb = combiner(GL_INTERPOLATE, GL_TEXTURE, GL_SRC_COLOR);
            rgb->operands[2] = GL_SRC_ALPHA;
        }
        return;
    }
    GLenum function = mode == GL_BLEND ? GL_INTERPOLATE : mode;
    GLenum first = mode == GL_BLEND ? GL_CONSTANT : GL_TEXTURE;
    if (base != GL_ALPHA) {
        *rgb = combiner(function, first, GL_SRC_COLOR);
    }
    if (base == GL_INTENSITY || (stage->has_alpha && mode == GL_REPLACE)) {
        *alpha = combiner(function, first, GL_SRC_ALPHA);
    } else if (stage->has_alpha) {
        *alpha = combiner(GL_MODULATE, GL_TEXTURE, GL_SRC_ALPHA);
    }
}

/* Turns sources from units into stages. One that names a unit without a texture turns its own
 * unit off. */
static void resolve_sources(gl_pixel_stage *stage, int number, const int stage_of[MAX_UNITS])
{
    for (int c = 0; c < 2; c++) {
        for (int i = 0; i < gl_argument_count(&stage->combiners[c]); i++) {
            GLenum *source = &stage->combiners[c].sources[i];
            if (*source == GL_TEXTURE) {
                *source = GL_TEXTURE0 + (GLenum)number;
            } else if (*source == GL_PRIMARY_COLOR && number == 0) {
                *source = GL_PREVIOUS;
            } else if (*source - GL_TEXTURE0 < MAX_UNITS) {
                int other = stage_of[*source - GL_TEXTURE0];
                if (other < 0) {
                    set_classic_combiners(GL_DECAL, GL_NONE, stage);
                    return;
                }
                *source = GL_TEXTURE0 + (GLenum)other;
            }
        }
    }
}

/* The function of T and C that a combiner is, or GL_PREVIOUS if it leaves C; else GL_NONE. */
static GLenum plain_function(const gl_combiner *c, int number, GLenum operand)
{
    GLenum texture = GL_TEXTURE0 + (GLenum)number;
    for (int i = 0; i < RST_MIN(gl_argument_count(c), 2); i++) {
        if (c->operands[i] != operand) {
            return GL_NONE;
        }
    }
    if (c->function == GL_REPLACE) {
        return c->sources[0] == texture       ? GL_REPLACE
               : c->sources[0] == GL_PREVIOUS ? GL_PREVIOUS
                                              : GL_NONE;
    }
    bool in_order = c->sources[0] == texture && c->sources[1] == GL_PREVIOUS;
    bool swapped = c->sources[0] == GL_PREVIOUS && c->sources[1] == texture;
    if (c->function == GL_INTERPOLATE) {
        return in_order && c->sources[2] == texture && c->operands[2] == GL_SRC_ALPHA ? GL_DECAL
                                                                                      : GL_NONE;
    }
    return in_order || (swapped && c->function != GL_SUBTRACT) ? c->function : GL_NONE;
}

/* RST_STAGE_DISABLE if there is none. */
static rst_stage_mode stage_mode(const gl_pixel_stage *stage, int number)
{
    GLenum function = plain_function(&stage->combiners[0], number, GL_SRC_COLOR);
    float scale = stage->combiners[0].scale;
    if (stage->is_alpha) { /* which the stages see as white */
        return function == GL_PREVIOUS && scale == 1 ? RST_STAGE_MODULATE : RST_STAGE_DISABLE;
    }
    if (function == GL_MODULATE) {
        return scale == 1   ? RST_STAGE_MODULATE
               : scale == 2 ? RST_STAGE_MODULATE_2X
                            : RST_STAGE_MODULATE_4X;
    }
    switch (scale == 1 ? function : GL_NONE) {
    case GL_REPLACE:
        return RST_STAGE_REPLACE;
    case GL_DECAL:
        return RST_STAGE_DECAL;
    case GL_ADD:
        return RST_STAGE_ADD;
    case GL_ADD_SIGNED:
        return RST_STAGE_ADD_SIGNED;
    case GL_SUBTRACT:
        return RST_STAGE_SUBTRACT;
    default:
        return RST_STAGE_DISABLE;
    }
}

static bool match_stage(const gl_pixel_stage *stage, int number, rst_stage *out)
{
    GLenum alpha = plain_function(&stage->combiners[1], number, GL_SRC_ALPHA);
    *out = (rst_stage){stage->texture, stage_mode(stage, number), stage->sampler,
                       (uint16_t)stage->in.first_varying, (uint16_t)stage->in.count};
    if (alpha == GL_PREVIOUS && !stage->has_alpha) {
        alpha = GL_MODULATE;
    }
    if (alpha == GL_PREVIOUS) {
        out->alpha = RST_STAGE_ALPHA_KEEP;
    } else if (alpha == GL_MODULATE && out->mode != RST_STAGE_MODULATE) {
        out->alpha = RST_STAGE_ALPHA_MODULATE;
    } else if (alpha == GL_REPLACE && out->mode != RST_STAGE_REPLACE) {
        out->alpha = RST_STAGE_ALPHA_REPLACE;
    }
    return out->mode != RST_STAGE_DISABLE && stage->combiners[1].scale == 1 &&
           (alpha == GL_PREVIOUS || alpha == GL_MODULATE || alpha == GL_REPLACE);
}

static void add_stage(gl_context *gl, gl_draw_kind kind, int unit_number, gl_texture *texture,
                      GLenum base, gl_pixel_program *program, gl_fragment_needs *needs)
{
    const gl_texture_unit *unit = &gl->state.texture.units[unit_number];
    int number = program->stage_count++;
    bool is_depth = base == GL_DEPTH_COMPONENT || base == GL_DEPTH_STENCIL;
    base = is_depth ? texture->parameters.depth_mode : base;
    gl_pixel_stage *stage = &program->stages[number];
    *stage = (gl_pixel_stage){texture,
                              texture->cache,
                              gl_texture_sampler(gl, texture, unit->lod_bias),
                              gl_bordered_levels_of(gl, texture),
                              .is_alpha = base == GL_ALPHA,
                              .has_alpha = base != GL_RGB && base != GL_LUMINANCE};
    memcpy(stage->color, unit->color, sizeof stage->color);
    if (unit->mode == GL_COMBINE) {
        memcpy(stage->combiners, unit->combiners, sizeof stage->combiners);
    } else {
        set_classic_combiners(unit->mode, base, stage);
    }

    needs->stages[number].unit = unit_number;
    needs->stages[number].ignores_q = texture->target == TARGET_CUBE;
    needs->stages[number].coordinates =
        texture->target >= TARGET_3D || stage->sampler.compare ? 3 : 2;
    const gl_point_state *point = &gl->state.point;
    if (kind.corners == 1 && !kind.in_window_space && point->sprite &&
        point->replaces_coords[unit_number]) {
        needs->stages[number].coordinates = 0;
        program->sprite_flags |= RST_STATE_SPRITE_BOTTOM_UP | RST_STATE_SPRITE_UV0 << number % 2;
        needs->expands_sprites |= number >= 2;
    }
}

static void add_stages(gl_context *gl, gl_draw_kind kind, const gl_buffers *buffers,
                       gl_pixel_program *program, gl_fragment_needs *needs)
{
    int stage_of[MAX_UNITS];
    for (int i = 0; i < MAX_UNITS; i++) {
        const gl_texture_unit *unit = &gl->state.texture.units[i];
        int target = TARGET_COUNT - 1;
        while (target >= 0 && !unit->enabled[target]) {
            target--;
        }
        gl_texture *texture = target < 0 ? NULL : unit->bound[target];
        const gl_image *base = texture ? gl_update_cache(gl, texture) : NULL;
        const gl_image *depth = buffers->slices[PLANE_DEPTH].image;
        stage_of[i] = -1;
        /* Sampling the depths that are being drawn is undefined, and the device refuses it. */
        if (base && gl_is_complete(texture) && !(depth && depth->texture == texture)) {
            stage_of[i] = program->stage_count;
            add_stage(gl, kind, i, texture, base->format->base, program, needs);
        }
    }
    needs->stage_count = program->stage_count;
    for (int i = 0; i < program->stage_count; i++) {
        resolve_sources(&program->stages[i], i, stage_of);
    }
}

static bool needs_shader(const gl_context *gl, gl_draw_kind kind, const gl_pixel_program *program)
{
    const rst_fog *fog = &program->fog;
    bool device_fogs = kind.w_is_distance && gl->state.fog.source == GL_FRAGMENT_DEPTH &&
                       isfinite(fog->end - fog->start) && fog->start != fog->end &&
                       isfinite(fog->density);
    bool needed = program->stipples || program->coverage || program->rectangle ||
                  (fog->mode && !device_fogs) ||
                  (program->adds_secondary_color && gl->state.lighting.shade_model == GL_FLAT);
    for (int i = 0; i < program->stage_count; i++) {
        rst_stage stage;
        needed |= program->stages[i].bordered || !match_stage(&program->stages[i], i, &stage);
    }
    return needed;
}

void gl_set_up_texturing(gl_context *gl, gl_draw_kind kind, const gl_buffers *buffers,
                         gl_pixel_program *program, gl_fragment_needs *needs)
{
    const gl_state *state = &gl->state;
    memset(program, 0, offsetof(gl_pixel_program, stages));
    *needs = (gl_fragment_needs){0};
    program->coverage = kind.coverage;
    program->rectangle = kind.rectangle;
    program->stipples =
        state->polygon.stipple && !kind.is_not_polygon && gl_rasterizes_as(gl, kind, GL_FILL);
    bool shows = gl_kept_channels(gl, buffers) != RST_KEEP_COLOR;
    needs->color = shows || state->color.alpha_test || state->multisample.alpha_to_coverage;
    if (needs->color) {
        add_stages(gl, kind, buffers, program, needs);
    }
    needs->secondary_color = program->adds_secondary_color =
        shows &&
        (state->lighting.enabled ? state->lighting.color_control == GL_SEPARATE_SPECULAR_COLOR
                                 : state->fog.color_sum);
    const gl_fog_state *fog = &state->fog;
    if (shows && fog->enabled) {
        rst_fog_mode mode = fog->mode == GL_LINEAR ? RST_FOG_LINEAR
                            : fog->mode == GL_EXP  ? RST_FOG_EXP
                                                   : RST_FOG_EXP2;
        program->fog =
            (rst_fog){mode, gl_pack_color(fog->color), fog->start, fog->end, fog->density};
    }
    if (needs_shader(gl, kind, program)) {
        program->shader = (rst_shader){gl_pixel_shader_portable, RST_VARIANTS(gl_pixel_shader)};
        needs->fog = program->fog.mode != RST_FOG_OFF;
    }
}

static bool use_shader(gl_context *gl, rst_view *view, gl_pixel_program *program,
                       const gl_vertex_setup *vertices, rst_state *state)
{
    rst_shader *shader = &program->shader;
    shader->discards =
        program->stipples || program->coverage || program->rectangle == RECTANGLE_BITS;
    shader->writes_depth = program->rectangle == RECTANGLE_DEPTHS;
    shader->varyings = vertices->shader.varyings;
    shader->inputs = (program->rectangle == RECTANGLE_COLORS ? 0 : RST_INPUT_DIFFUSE) |
                     (program->adds_secondary_color ? RST_INPUT_SPECULAR : 0) |
                     (shader->discards || program->rectangle ? RST_INPUT_POSITION : 0);
    for (int i = 0; i < program->stage_count; i++) {
        gl_stage_coordinates in = program->stages[i].in;
        shader->inputs |= in.count ? 0 : (uint32_t)RST_INPUT_UV0 << i % 2;
        shader->derivatives |= ((1u << in.count) - 1) << in.first_varying;
        const gl_bordered_levels **levels = &program->stages[i].bordered;
        if (*levels) {
            *levels = gl_keep_for_pass(gl, view, *levels, sizeof **levels);
            if (!*levels) {
                return false;
            }
        }
    }
    program->fog_varying = vertices->program.fog_varying;
    program->coverage_varying = vertices->program.coverage_varying;
    memcpy(program->stipple, gl->state.polygon_stipple, sizeof program->stipple);
    gl_pixel_program *copy = gl_keep_for_pass(gl, view, program, sizeof *program);
    if (copy) {
        gl->pipeline.pixel_program = copy->uniforms.program = copy;
        state->shader = &copy->shader;
        state->uniforms = &copy->uniforms;
    }
    return copy;
}

bool gl_add_texturing(gl_context *gl, rst_view *view, gl_pixel_program *program,
                      const gl_vertex_setup *vertices, rst_state *state)
{
    for (int i = 0; i < program->stage_count; i++) {
        program->stages[i].in = vertices->program.stages[i].out;
        program->stages[i].object->used_in = gl->group->pass.number;
    }
    state->flags |= program->sprite_flags;
    if (program->shader.shade) {
        return use_shader(gl, view, program, vertices, state);
    }
    for (int i = 0; i < program->stage_count; i++) {
        match_stage(&program->stages[i], i, &state->stages[i]);
    }
    state->fog = program->fog;
    if (program->adds_secondary_color) {
        state->shade = RST_SHADE_SPECULAR;
    }
    return true;
}
