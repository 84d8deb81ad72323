/* The initial values of section 6.2. */
#include "gl/state.h"

static const gl_state initial = {
    .attributes = {[ATTRIBUTE_COLOR] = {1, 1, 1, 1},
                   [ATTRIBUTE_SECONDARY_COLOR] = {0, 0, 0, 1},
                   [ATTRIBUTE_INDEX] = {1},
                   [ATTRIBUTE_EDGE_FLAG] = {1},
                   [ATTRIBUTE_NORMAL] = {0, 0, 1, 1}},
    .raster = {.vertex = {{0, 0, 0, 1}, {1, 1, 1, 1}, {0, 0, 0, 1}}, .index = 1, .valid = true},
    .lighting = {.shade_model = GL_SMOOTH,
                 .color_material_face = GL_FRONT_AND_BACK,
                 .color_material_mode = GL_AMBIENT_AND_DIFFUSE,
                 .color_control = GL_SINGLE_COLOR,
                 .ambient = {0.2f, 0.2f, 0.2f, 1},
                 .color_indexes = {{0, 1, 1}, {0, 1, 1}}},
    .transform = {GL_MODELVIEW, GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE},
    .viewport.depth_range = {0, 1},
    .fog = {.mode = GL_EXP, .source = GL_FRAGMENT_DEPTH, .density = 1, .end = 1},
    .point = {.size = 1, .max_size = MAX_POINT_SIZE, .fade_threshold = 1, .attenuation = {1}},
    .line = {.width = 1, .stipple_pattern = 0xffff, .stipple_repeat = 1},
    .polygon = {.cull_face = GL_BACK, .front_face = GL_CCW, .modes = {GL_FILL, GL_FILL}},
    .multisample = {.enabled = true, .value = 1},
    .stencil = {false, GL_ALWAYS, GL_KEEP, GL_KEEP, GL_KEEP, .value_mask = -1, .write_mask = -1},
    .depth = {.writes = true, .function = GL_LESS, .clear = 1},
    .color = {.dither = true,
              .writes = {true, true, true, true},
              .alpha_function = GL_ALWAYS,
              .source_rgb = GL_ONE,
              .source_alpha = GL_ONE,
              .equation = GL_FUNC_ADD,
              .logic_op = GL_COPY,
              .index_mask = -1},
    .pixel = {.scale = {1, 1, 1, 1, 1}, .zoom = {1, 1}},
    .eval = {.segments1 = 1, .segments2 = {1, 1}, .domain1 = {0, 1}, .domain2 = {0, 1, 0, 1}},
    .hint = {GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE,
             GL_DONT_CARE},
};

static const float initial_material[MATERIAL_TERMS][4] = {
    {0.2f, 0.2f, 0.2f, 1}, {0.8f, 0.8f, 0.8f, 1}, {0, 0, 0, 1}, {0, 0, 0, 1}, {0}};

static const gl_texture_unit initial_unit = {
    .mode = GL_MODULATE,
    .combiners = {{GL_MODULATE,
                   {GL_TEXTURE, GL_PREVIOUS, GL_CONSTANT},
                   {GL_SRC_COLOR, GL_SRC_COLOR, GL_SRC_ALPHA},
                   1},
                  {GL_MODULATE,
                   {GL_TEXTURE, GL_PREVIOUS, GL_CONSTANT},
                   {GL_SRC_ALPHA, GL_SRC_ALPHA, GL_SRC_ALPHA},
                   1}},
    .texgen = {{GL_EYE_LINEAR, {1}, {1}},
               {GL_EYE_LINEAR, {0, 1}, {0, 1}},
               {GL_EYE_LINEAR},
               {GL_EYE_LINEAR}},
};

void gl_reset_state(gl_state *state, gl_client_state *client)
{
    *state = initial;
    memset(state->polygon_stipple, 0xff, sizeof state->polygon_stipple);
    for (int face = 0; face < 2; face++) {
        memcpy(state->attributes + ATTRIBUTE_MATERIAL + face * MATERIAL_TERMS, initial_material,
               sizeof initial_material);
    }
    for (int i = 0; i < MAX_LIGHTS; i++) {
        float on = i == 0 ? 1 : 0;
        state->lighting.lights[i] = (gl_light_source){.ambient = {0, 0, 0, 1},
                                                      .diffuse = {on, on, on, 1},
                                                      .specular = {on, on, on, 1},
                                                      .position = {0, 0, 1, 0},
                                                      .spot_direction = {0, 0, -1},
                                                      .spot_cutoff = 180,
                                                      .attenuation = {1, 0, 0}};
    }
    for (int i = 0; i < MAX_UNITS; i++) {
        state->texture.units[i] = initial_unit;
        state->attributes[ATTRIBUTE_TEXCOORD + i][3] = 1;
        state->raster.vertex.texcoord[i][3] = 1;
    }

    *client = (gl_client_state){.pack.alignment = 4, .unpack.alignment = 4};
    gl_array *arrays = client->vertex.arrays;
    for (int i = 0; i < ARRAY_COUNT; i++) {
        arrays[i] = (gl_array){.size = 4, .type = GL_FLOAT};
    }
    arrays[ATTRIBUTE_SECONDARY_COLOR].size = arrays[ATTRIBUTE_NORMAL].size = 3;
    arrays[ATTRIBUTE_INDEX].size = arrays[ATTRIBUTE_FOG].size = 1;
    arrays[ATTRIBUTE_EDGE_FLAG] = (gl_array){.size = 1, .type = GL_UNSIGNED_BYTE};
}
