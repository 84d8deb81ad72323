/* Derives the vertex shader's program and uniforms, and the geometry state. */
#include "gl/vertices/immediate.h"

static void normalize(float to[3], const float from[3])
{
    float length = sqrtf(from[0] * from[0] + from[1] * from[1] + from[2] * from[2]);
    for (int i = 0; i < 3; i++) {
        to[i] = length > 0 ? from[i] / length : 0;
    }
}

static void add_light(gl_vertex_program *program, const gl_light_source *source)
{
    gl_shader_light *light = &program->lights[program->light_count++];
    const float *k = source->attenuation;
    *light = (gl_shader_light){.is_local = source->position[3] != 0,
                               .is_spot = source->spot_cutoff != 180,
                               .attenuates = k[0] != 1 || k[1] != 0 || k[2] != 0};
    for (int i = 0; i < 3; i++) {
        light->ambient[i] = source->ambient[i];
        light->diffuse[i] = source->diffuse[i];
        light->specular[i] = source->specular[i];
        light->has_specular |= source->specular[i] != 0;
        light->attenuation[i] = k[i];
        light->position[i] = light->is_local ? source->position[i] / source->position[3] : 0;
    }
    if (!light->is_local) {
        normalize(light->position, source->position);
    }
    if (light->is_spot) {
        normalize(light->spot_direction, source->spot_direction);
        light->spot_exponent = source->spot_exponent;
        light->spot_cosine = (float)rst_cos(source->spot_cutoff * (RST_PI / 180));
    }
    program->local_viewer |= light->has_specular;
    program->needs_eye |= light->is_local;
}

static void set_up_lighting(const gl_state *state, gl_draw_kind kind, gl_vertex_setup *out)
{
    const gl_lighting_state *lighting = &state->lighting;
    bool culls_back = state->polygon.cull && state->polygon.cull_face == GL_BACK;
    gl_vertex_program *program = &out->program;
    for (int i = 0; i < MAX_LIGHTS; i++) {
        if (lighting->lights[i].enabled) {
            add_light(program, &lighting->lights[i]);
        }
    }
    memcpy(program->ambient, lighting->ambient, sizeof program->ambient);
    program->lights_vertices = program->needs_normal = true;
    program->local_viewer &= lighting->local_viewer;
    program->needs_eye |= program->local_viewer;
    program->two_side = lighting->two_side && kind.corners == 3 && !culls_back;
    program->separate_specular = lighting->color_control == GL_SEPARATE_SPECULAR_COLOR;
    out->shader.outputs |= RST_WRITES_DIFFUSE |
                           (program->separate_specular ? RST_WRITES_SPECULAR : 0) |
                           (program->two_side ? RST_WRITES_BACK_COLORS : 0);
}

/* Returns whether q may come out as anything but 1. */
static bool set_up_coordinates(const gl_context *gl, gl_draw_kind kind, gl_vertex_program *program,
                               gl_vertex_stage *stage)
{
    static const rst_mat4 identity = RST_MAT4_IDENTITY;
    const gl_texture_unit *unit = &gl->state.texture.units[stage->unit];
    bool has_q = kind.projective >> stage->unit & 1;
    if (kind.in_window_space) {
        return has_q;
    }
    for (int i = 0; i < 4; i++) {
        const gl_texgen *texgen = &unit->texgen[i];
        if (unit->generates[i]) {
            bool is_linear = texgen->mode == GL_OBJECT_LINEAR || texgen->mode == GL_EYE_LINEAR;
            stage->computes = program->needs_eye = true;
            program->needs_normal |= !is_linear;
            stage->modes[i] = texgen->mode;
            memcpy(stage->planes[i],
                   texgen->mode == GL_EYE_LINEAR ? texgen->eye_plane : texgen->object_plane,
                   sizeof stage->planes[i]);
        }
    }
    stage->matrix = *gl_top(&gl->texture_matrices[stage->unit]);
    stage->has_matrix = memcmp(&stage->matrix, &identity, sizeof identity) != 0;
    stage->computes |= stage->has_matrix;
    const float *m = stage->matrix.m;
    return has_q || unit->generates[3] || m[3] != 0 || m[7] != 0 || m[11] != 0 || m[15] != 1;
}

static void set_up_stage(const gl_context *gl, gl_draw_kind kind, const gl_fragment_needs *needs,
                         int number, gl_vertex_setup *out)
{
    gl_vertex_stage *stage = &out->program.stages[number];
    *stage = (gl_vertex_stage){.unit = needs->stages[number].unit};
    int count = needs->stages[number].coordinates;
    if (count == 0) {
        return;
    }
    if (set_up_coordinates(gl, kind, &out->program, stage) && !needs->stages[number].ignores_q) {
        count = 4;
    }
    if (count > 2 || number >= 2) {
        stage->computes = true;
        stage->out = (gl_stage_coordinates){out->shader.varyings, count};
        out->shader.varyings += count;
    } else if (stage->computes) {
        out->shader.outputs |= (uint32_t)RST_WRITES_UV0 << number;
    }
    uint32_t attribute = 1u << (ATTRIBUTE_TEXCOORD + number);
    if (!stage->computes) {
        out->passed |= attribute;
    } else if (!(stage->modes[0] && stage->modes[1] && stage->modes[2] && stage->modes[3])) {
        out->shader.inputs |= attribute;
    }
}

static void set_up_points(gl_context *gl, bool is_captured, gl_vertex_setup *out)
{
    const gl_point_state *point = &gl->state.point;
    gl_vertex_program *program = &out->program;
    bool multisamples = gl_multisamples(gl);
    program->sizes_points = program->needs_eye = true;
    program->rounds_point_size = !multisamples && !point->sprite;
    program->point_size = point->size;
    program->point_limits[0] = point->min_size;
    program->point_limits[1] = RST_MIN(point->max_size, MAX_POINT_SIZE);
    memcpy(program->point_attenuation, point->attenuation, sizeof point->attenuation);
    program->point_fade_threshold = multisamples ? point->fade_threshold : 0;
    program->point_size_varying = is_captured ? out->shader.varyings++ : -1;
    out->shader.outputs |= RST_WRITES_POINT_SIZE;
    if (program->point_fade_threshold > 0) {
        out->shader.outputs |= RST_WRITES_DIFFUSE;
        out->shader.inputs |= 1u << ATTRIBUTE_COLOR;
    }
}

void gl_set_up_vertices(gl_context *gl, gl_draw_kind kind, const gl_fragment_needs *needs,
                        bool is_captured, gl_vertex_setup *out)
{
    const gl_state *state = &gl->state;
    gl_vertex_program *program = &out->program;
    rst_vertex_shader *shader = &out->shader;
    *shader = (rst_vertex_shader){gl_vertex_shader_portable, RST_VARIANTS(gl_vertex_shader)};
    memset(program, 0, offsetof(gl_vertex_program, stages));
    program->fog_varying = program->coverage_varying = program->point_size_varying = -1;
    out->passed = 1u << ATTRIBUTE_POSITION;

    if (needs->color && state->lighting.enabled && !kind.in_window_space) {
        set_up_lighting(state, kind, out);
    } else {
        out->passed |= (uint32_t)needs->color << ATTRIBUTE_COLOR | (uint32_t)needs->secondary_color
                                                                       << ATTRIBUTE_SECONDARY_COLOR;
    }
    program->stage_count = needs->stage_count;
    for (int i = 0; i < needs->stage_count; i++) {
        set_up_stage(gl, kind, needs, i, out);
    }
    if (needs->fog) {
        program->fog_varying = shader->varyings++;
        program->fog_from_attribute = kind.in_window_space || state->fog.source == GL_FOG_COORD;
        program->needs_eye |= !program->fog_from_attribute;
        shader->inputs |= (uint32_t)program->fog_from_attribute << ATTRIBUTE_FOG;
    }
    if (kind.coverage) {
        program->coverage_varying = shader->varyings;
        shader->varyings += 4;
        shader->inputs |= 1u << ATTRIBUTE_COVERAGE;
    }
    if (gl_rasterizes_as(gl, kind, GL_POINT) && !kind.in_window_space) {
        set_up_points(gl, is_captured, out);
    }
    if (kind.corners == 3 &&
        (gl_rasterizes_as(gl, kind, GL_POINT) || gl_rasterizes_as(gl, kind, GL_LINE))) {
        out->passed |= 1u << ATTRIBUTE_EDGE_FLAG;
    }
    program->normalizes = state->transform.normalize;
    shader->inputs |= (uint32_t)program->needs_eye << ATTRIBUTE_POSITION |
                      (uint32_t)program->needs_normal << ATTRIBUTE_NORMAL;
    if (!shader->outputs && !shader->varyings) {
        shader->shade = NULL;
    }
}

/* The inverse transpose of the modelview's upper left corner: cofactors over the determinant. */
static void set_normal_matrix(const rst_mat4 *modelview, bool rescales, float rows[3][3])
{
    const float *m = modelview->m;
    double cofactors[3][3];
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            const float *a = m + 4 * ((column + 1) % 3), *b = m + 4 * ((column + 2) % 3);
            int next = (row + 1) % 3, last = (row + 2) % 3;
            cofactors[row][column] = (double)a[next] * b[last] - (double)a[last] * b[next];
        }
    }
    double divisor = m[0] * cofactors[0][0] + m[1] * cofactors[1][0] + m[2] * cofactors[2][0];
    if (rescales) { /* section 2.11.3 */
        double x = cofactors[0][2], y = cofactors[1][2], z = cofactors[2][2];
        divisor = copysign(sqrt(x * x + y * y + z * z), divisor);
    }
    double factor = divisor == 0 ? 1 : 1 / divisor;
    for (int i = 0; i < 9; i++) {
        rows[i / 3][i % 3] = (float)(cofactors[i / 3][i % 3] * factor);
    }
}

uint32_t gl_set_vertex_uniforms(gl_context *gl, const gl_vertex_setup *setup, uint32_t varying,
                                gl_vertex_uniforms *out)
{
    const gl_vertex_program *program = &setup->program;
    uint32_t inputs = setup->shader.inputs;
    out->modelview = *gl_top(&gl->modelview);
    if (program->needs_normal) {
        set_normal_matrix(&out->modelview, gl->state.transform.rescale_normal, out->normal_matrix);
    }
    if (!program->lights_vertices) {
        return inputs;
    }
    uint32_t tracked = gl_tracked_materials(&gl->state.lighting);
    for (int face = 0; face <= program->two_side; face++) {
        for (int term = 0; term < MATERIAL_TERMS; term++) {
            int source = ATTRIBUTE_MATERIAL + face * MATERIAL_TERMS + term;
            source = tracked >> source & 1 ? ATTRIBUTE_COLOR : source;
            out->material_attributes[face][term] = (uint8_t)(varying >> source & 1 ? source : 0);
            memcpy(out->materials[face][term], gl->state.attributes[source], sizeof(rst_vec4));
            inputs |= varying & 1u << source;
        }
    }
    return inputs;
}

bool gl_rasterizes_as(const gl_context *gl, gl_draw_kind kind, GLenum polygon_mode)
{
    const gl_polygon_state *polygon = &gl->state.polygon;
    if (kind.corners < 3 || kind.in_window_space) {
        return polygon_mode == GL_POINT + kind.corners - 1u;
    }
    return (polygon->modes[0] == polygon_mode &&
            !(polygon->cull && polygon->cull_face != GL_BACK)) ||
           (polygon->modes[1] == polygon_mode &&
            !(polygon->cull && polygon->cull_face != GL_FRONT));
}

static rst_polygon_mode polygon_mode(GLenum mode)
{
    return mode == GL_FILL   ? RST_POLYGON_FILL
           : mode == GL_LINE ? RST_POLYGON_LINE
                             : RST_POLYGON_POINT;
}

/* The device's row 0 is OpenGL's y = 0, so its pictures are upside down. */
rst_geometry_state gl_geometry_state(const gl_context *gl, gl_draw_kind kind)
{
    const gl_state *state = &gl->state;
    if (kind.in_window_space) {
        return (rst_geometry_state){.space = RST_SPACE_WINDOW};
    }
    const GLint *box = state->viewport.box;
    bool y_is_up = state->transform.clip_origin == GL_LOWER_LEFT;
    return (rst_geometry_state){
        .space = state->transform.clip_depth == GL_ZERO_TO_ONE ? RST_SPACE_CLIP_ZERO_TO_ONE
                                                               : RST_SPACE_CLIP,
        .flip_y = y_is_up,
        .viewport = {(float)box[0], (float)box[1], (float)box[2], (float)box[3]},
        .has_depth_range = true,
        .depth_range = {state->viewport.depth_range[0], state->viewport.depth_range[1]},
        /* It also chooses a quad's diagonal, which should not change with the shade model. */
        .last_vertex_provokes = kind.has_quads || state->lighting.shade_model == GL_FLAT,
        .clockwise_front = (state->polygon.front_face == GL_CCW) == y_is_up,
        .front_mode = polygon_mode(state->polygon.modes[0]),
        .back_mode = polygon_mode(state->polygon.modes[1]),
    };
}
