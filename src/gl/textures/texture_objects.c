/* Texture objects and their parameters (sections 3.8.4, 3.8.11 and 3.8.12). */
#include "gl/textures/texture.h"

int gl_texture_target(GLenum target)
{
    switch (target) {
    case GL_TEXTURE_1D:
        return TARGET_1D;
    case GL_TEXTURE_2D:
        return TARGET_2D;
    case GL_TEXTURE_3D:
        return TARGET_3D;
    case GL_TEXTURE_CUBE_MAP:
        return TARGET_CUBE;
    default:
        return -1;
    }
}

static void initialize(gl_texture *texture, int target)
{
    texture->object.exists = true;
    texture->target = target;
    texture->parameters = (gl_texture_parameters){.min_filter = GL_NEAREST_MIPMAP_LINEAR,
                                                  .mag_filter = GL_LINEAR,
                                                  .wrap = {GL_REPEAT, GL_REPEAT, GL_REPEAT},
                                                  .depth_mode = GL_LUMINANCE,
                                                  .compare_function = GL_LEQUAL,
                                                  .max_level = 1000,
                                                  .priority = 1,
                                                  .min_lod = -1000,
                                                  .max_lod = 1000,
                                                  .max_anisotropy = 1};
}

static gl_texture *create_unnamed(gl_context *gl, int target)
{
    gl_texture *texture = gl_allocate(gl, 1, sizeof *texture);
    if (texture) {
        texture->object = (gl_object){.references = 1, .finalize = gl_finalize_texture};
        initialize(texture, target);
    }
    return texture;
}

void gl_create_default_textures(gl_context *gl)
{
    for (int target = 0; target < TARGET_COUNT; target++) {
        gl->default_textures[target] = create_unnamed(gl, target);
        gl->proxy_textures[target] = create_unnamed(gl, target);
        for (int unit = 0; unit < MAX_UNITS; unit++) {
            gl->state.texture.units[unit].bound[target] = gl_retain(gl->default_textures[target]);
        }
    }
}

void gl_finalize_texture(gl_group *group, gl_object *object)
{
    gl_texture *texture = (gl_texture *)object;
    gl_end_pass_using(group, texture->used_in);
    for (int face = 0; face < 6; face++) {
        for (int level = 0; level < MAX_LEVELS; level++) {
            if (texture->images[face][level]) {
                gl_free_image(group, texture->images[face][level]);
                free(texture->images[face][level]);
            }
        }
    }
    rst_texture_destroy(texture->cache);
    for (int i = 0; i < texture->bordered.count; i++) {
        rst_texture_destroy(texture->bordered.textures[i]);
    }
}

void gl_release_bound_textures(gl_group *group, const gl_texture_state *state)
{
    for (int i = 0; i < MAX_UNITS * TARGET_COUNT; i++) {
        gl_release(group, state->units[i / TARGET_COUNT].bound[i % TARGET_COUNT]);
    }
}

void gl_active_texture(gl_context *gl, GLenum texture)
{
    GL_CHECK(gl, texture - GL_TEXTURE0 < MAX_UNITS, GL_INVALID_ENUM);
    gl->state.texture.active = (int)(texture - GL_TEXTURE0);
}

void gl_bind_texture(gl_context *gl, GLenum target, GLuint texture)
{
    int index = gl_texture_target(target);
    GL_CHECK(gl, index >= 0, GL_INVALID_ENUM);
    gl_texture *object =
        texture ? gl_find_or_add(gl, &gl->group->textures, texture) : gl->default_textures[index];
    if (object && !object->object.exists) {
        initialize(object, index);
    }
    GL_CHECK(gl, object && object->target == index, GL_INVALID_OPERATION);
    gl_rebind(gl->group, gl_active_unit(gl)->bound[index], object);
}

void gl_gen_textures(gl_context *gl, GLsizei n, GLuint *textures)
{
    gl_generate(gl, &gl->group->textures, n, textures);
}

static void unbind(gl_context *gl, void *object)
{
    gl_texture *texture = object;
    for (int unit = 0; unit < MAX_UNITS; unit++) {
        gl_texture **bound = &gl->state.texture.units[unit].bound[texture->target];
        if (*bound == texture) {
            gl_rebind(gl->group, *bound, gl->default_textures[texture->target]);
        }
    }
    gl_detach(gl, object);
}

void gl_delete_textures(gl_context *gl, GLsizei n, const GLuint *textures)
{
    gl_delete(gl, &gl->group->textures, n, textures, unbind);
}

GLboolean gl_is_texture(gl_context *gl, GLuint texture)
{
    return gl_exists(&gl->group->textures, texture);
}

GLboolean gl_are_textures_resident(gl_context *gl, GLsizei n, const GLuint *textures,
                                   GLboolean *residences)
{
    (void)residences; /* written only if one is not */
    GL_CHECK(gl, n >= 0, GL_INVALID_VALUE, GL_FALSE);
    for (GLsizei i = 0; textures && i < n; i++) {
        GL_CHECK(gl, gl_find(&gl->group->textures, textures[i]), GL_INVALID_VALUE, GL_FALSE);
    }
    return GL_TRUE;
}

typedef struct priority_record {
    GLuint texture;
    float priority;
} priority_record;

static void replay_priority(gl_context *gl, const void *record)
{
    const priority_record *given = record;
    gl_texture *texture = gl_find(&gl->group->textures, given->texture);
    if (gl_start_command(gl) && texture) {
        texture->parameters.priority = gl_saturate(given->priority);
    }
}

void gl_prioritize_textures(gl_context *gl, GLsizei n, const GLuint *textures,
                            const GLfloat *priorities)
{
    if (n < 0) {
        gl_submit_error(gl, GL_INVALID_VALUE);
    } else if (n == 0 || !textures || !priorities) {
        gl_submit_record(gl, replay_priority, &(priority_record){0}, sizeof(priority_record));
    }
    for (GLsizei i = 0; textures && priorities && i < n; i++) {
        priority_record record = {textures[i], priorities[i]};
        gl_submit_record(gl, replay_priority, &record, sizeof record);
    }
}

static GLenum *enum_parameter(gl_texture_parameters *p, GLenum name, GLenum value, bool *fits)
{
    switch (name) {
    case GL_TEXTURE_MIN_FILTER:
        *fits = value - GL_NEAREST < 2 || value - GL_NEAREST_MIPMAP_NEAREST < 4;
        return &p->min_filter;
    case GL_TEXTURE_MAG_FILTER:
        *fits = value - GL_NEAREST < 2;
        return &p->mag_filter;
    case GL_TEXTURE_WRAP_S:
    case GL_TEXTURE_WRAP_T:
    case GL_TEXTURE_WRAP_R:
        *fits = IS_ONE_OF(value, GL_REPEAT, GL_CLAMP, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER,
                          GL_MIRRORED_REPEAT);
        return &p->wrap[name == GL_TEXTURE_WRAP_R ? 2 : name - GL_TEXTURE_WRAP_S];
    case GL_DEPTH_TEXTURE_MODE:
        *fits = IS_ONE_OF(value, GL_LUMINANCE, GL_INTENSITY, GL_ALPHA);
        return &p->depth_mode;
    case GL_TEXTURE_COMPARE_MODE:
        *fits = value == GL_NONE || value == GL_COMPARE_R_TO_TEXTURE;
        return &p->compare_mode;
    case GL_TEXTURE_COMPARE_FUNC:
        *fits = gl_is_comparison(value);
        return &p->compare_function;
    default:
        return NULL;
    }
}

static float *float_parameter(gl_texture_parameters *p, GLenum name)
{
    return name == GL_TEXTURE_MIN_LOD              ? &p->min_lod
           : name == GL_TEXTURE_MAX_LOD            ? &p->max_lod
           : name == GL_TEXTURE_LOD_BIAS           ? &p->lod_bias
           : name == GL_TEXTURE_MAX_ANISOTROPY_EXT ? &p->max_anisotropy
                                                   : NULL;
}

static gl_texture *bound_texture(gl_context *gl, GLenum target)
{
    int index = gl_texture_target(target);
    return index < 0 ? NULL : gl_active_unit(gl)->bound[index];
}

void gl_tex_parameter(gl_context *gl, GLenum target, GLenum pname, gl_parameter value)
{
    gl_texture *texture = bound_texture(gl, target);
    GL_CHECK(gl, texture && value.fits, GL_INVALID_ENUM);
    gl_texture_parameters *p = &texture->parameters;
    bool fits = false;
    GLenum *choice = enum_parameter(p, pname, (GLenum)value.integer, &fits);
    float *number = float_parameter(p, pname);
    if (choice && fits) {
        *choice = (GLenum)value.integer;
    } else if (number) {
        GL_CHECK(gl, pname != GL_TEXTURE_MAX_ANISOTROPY_EXT || value.v[0] >= 1, GL_INVALID_VALUE);
        *number = value.v[0];
    } else if (pname == GL_TEXTURE_BASE_LEVEL || pname == GL_TEXTURE_MAX_LEVEL) {
        GL_CHECK(gl, value.integer >= 0, GL_INVALID_VALUE);
        *(pname == GL_TEXTURE_BASE_LEVEL ? &p->base_level : &p->max_level) = value.integer;
        texture->layout_changed = true;
    } else if (pname == GL_TEXTURE_BORDER_COLOR) {
        gl_saturate_color(p->border_color, value.v);
    } else if (pname == GL_TEXTURE_PRIORITY) {
        p->priority = gl_saturate(value.v[0]);
    } else {
        GL_CHECK(gl, pname == GL_GENERATE_MIPMAP, GL_INVALID_ENUM);
        p->generates_mipmaps = value.v[0] != 0;
    }
}

void gl_get_tex_parameter(gl_context *gl, GLenum target, GLenum pname, gl_output out)
{
    gl_texture *texture = bound_texture(gl, target);
    GL_CHECK(gl, texture, GL_INVALID_ENUM);
    gl_texture_parameters *p = &texture->parameters;
    bool fits = false;
    const GLenum *choice = enum_parameter(p, pname, GL_NONE, &fits);
    const float *number = float_parameter(p, pname);
    if (choice || number) {
        gl_put(out, choice ? (double)*choice : *number);
    } else if (pname == GL_TEXTURE_BASE_LEVEL || pname == GL_TEXTURE_MAX_LEVEL) {
        gl_put(out, pname == GL_TEXTURE_BASE_LEVEL ? p->base_level : p->max_level);
    } else if (pname == GL_TEXTURE_BORDER_COLOR) {
        gl_put_fractions(out, p->border_color, 4);
    } else if (pname == GL_TEXTURE_PRIORITY) {
        gl_put_fractions(out, &p->priority, 1);
    } else {
        GL_CHECK(gl, pname == GL_GENERATE_MIPMAP || pname == GL_TEXTURE_RESIDENT, GL_INVALID_ENUM);
        gl_put(out, pname == GL_TEXTURE_RESIDENT || p->generates_mipmaps);
    }
}

void gl_generate_mipmap(gl_context *gl, GLenum target)
{
    gl_texture *texture = bound_texture(gl, target);
    GL_CHECK(gl, texture, GL_INVALID_ENUM);
    GL_CHECK(gl, texture->target != TARGET_CUBE || gl_base_image(texture), GL_INVALID_OPERATION);
    for (int face = 0; face < gl_face_count(texture); face++) {
        gl_generate_levels(gl, texture, face);
    }
}
