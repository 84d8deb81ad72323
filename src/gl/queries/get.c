/* glGet and glGetString (sections 6.1.1 and 6.1.11). */
#include "gl/textures/texture.h"
#include "gl/vertices/buffers.h"

typedef enum value_kind {
    FLAGS,
    INTEGERS,
    FLOATS,
    FRACTIONS,
} value_kind;

#define AT(field) offsetof(gl_context, field)

static const struct variable {
    GLenum name;
    value_kind kind;
    size_t count, offset;
} variables[] = {
    {GL_CURRENT_COLOR, FRACTIONS, 4, AT(state.attributes[ATTRIBUTE_COLOR])},
    {GL_CURRENT_SECONDARY_COLOR, FRACTIONS, 4, AT(state.attributes[ATTRIBUTE_SECONDARY_COLOR])},
    {GL_CURRENT_NORMAL, FRACTIONS, 3, AT(state.attributes[ATTRIBUTE_NORMAL])},
    {GL_CURRENT_INDEX, FLOATS, 1, AT(state.attributes[ATTRIBUTE_INDEX])},
    {GL_CURRENT_FOG_COORD, FLOATS, 1, AT(state.attributes[ATTRIBUTE_FOG])},
    {GL_EDGE_FLAG, FLOATS, 1, AT(state.attributes[ATTRIBUTE_EDGE_FLAG])},
    {GL_CURRENT_RASTER_POSITION, FLOATS, 4, AT(state.raster.vertex.position)},
    {GL_CURRENT_RASTER_DISTANCE, FLOATS, 1, AT(state.raster.vertex.fog)},
    {GL_CURRENT_RASTER_COLOR, FRACTIONS, 4, AT(state.raster.vertex.color)},
    {GL_CURRENT_RASTER_INDEX, FLOATS, 1, AT(state.raster.index)},
    {GL_CURRENT_RASTER_POSITION_VALID, FLAGS, 1, AT(state.raster.valid)},
    {GL_VIEWPORT, INTEGERS, 4, AT(state.viewport.box)},
    {GL_DEPTH_RANGE, FRACTIONS, 2, AT(state.viewport.depth_range)},
    {GL_MATRIX_MODE, INTEGERS, 1, AT(state.transform.matrix_mode)},
    {GL_CLIP_ORIGIN, INTEGERS, 1, AT(state.transform.clip_origin)},
    {GL_CLIP_DEPTH_MODE, INTEGERS, 1, AT(state.transform.clip_depth)},
    {GL_FOG_COLOR, FRACTIONS, 4, AT(state.fog.color)},
    {GL_FOG_INDEX, FLOATS, 1, AT(state.fog.index)},
    {GL_FOG_DENSITY, FLOATS, 1, AT(state.fog.density)},
    {GL_FOG_START, FLOATS, 1, AT(state.fog.start)},
    {GL_FOG_END, FLOATS, 1, AT(state.fog.end)},
    {GL_FOG_MODE, INTEGERS, 1, AT(state.fog.mode)},
    {GL_FOG_COORD_SRC, INTEGERS, 1, AT(state.fog.source)},
    {GL_SHADE_MODEL, INTEGERS, 1, AT(state.lighting.shade_model)},
    {GL_COLOR_MATERIAL_PARAMETER, INTEGERS, 1, AT(state.lighting.color_material_mode)},
    {GL_COLOR_MATERIAL_FACE, INTEGERS, 1, AT(state.lighting.color_material_face)},
    {GL_LIGHT_MODEL_AMBIENT, FRACTIONS, 4, AT(state.lighting.ambient)},
    {GL_LIGHT_MODEL_LOCAL_VIEWER, FLAGS, 1, AT(state.lighting.local_viewer)},
    {GL_LIGHT_MODEL_TWO_SIDE, FLAGS, 1, AT(state.lighting.two_side)},
    {GL_LIGHT_MODEL_COLOR_CONTROL, INTEGERS, 1, AT(state.lighting.color_control)},
    {GL_POINT_SIZE, FLOATS, 1, AT(state.point.size)},
    {GL_POINT_SIZE_MIN, FLOATS, 1, AT(state.point.min_size)},
    {GL_POINT_SIZE_MAX, FLOATS, 1, AT(state.point.max_size)},
    {GL_POINT_FADE_THRESHOLD_SIZE, FLOATS, 1, AT(state.point.fade_threshold)},
    {GL_POINT_DISTANCE_ATTENUATION, FLOATS, 3, AT(state.point.attenuation)},
    {GL_LINE_WIDTH, FLOATS, 1, AT(state.line.width)},
    {GL_LINE_STIPPLE_PATTERN, INTEGERS, 1, AT(state.line.stipple_pattern)},
    {GL_LINE_STIPPLE_REPEAT, INTEGERS, 1, AT(state.line.stipple_repeat)},
    {GL_CULL_FACE_MODE, INTEGERS, 1, AT(state.polygon.cull_face)},
    {GL_FRONT_FACE, INTEGERS, 1, AT(state.polygon.front_face)},
    {GL_POLYGON_MODE, INTEGERS, 2, AT(state.polygon.modes)},
    {GL_POLYGON_OFFSET_FACTOR, FLOATS, 1, AT(state.polygon.offset_factor)},
    {GL_POLYGON_OFFSET_UNITS, FLOATS, 1, AT(state.polygon.offset_units)},
    {GL_SAMPLE_COVERAGE_VALUE, FLOATS, 1, AT(state.multisample.value)},
    {GL_SAMPLE_COVERAGE_INVERT, FLAGS, 1, AT(state.multisample.invert)},
    {GL_SCISSOR_BOX, INTEGERS, 4, AT(state.scissor.box)},
    {GL_ALPHA_TEST_FUNC, INTEGERS, 1, AT(state.color.alpha_function)},
    {GL_ALPHA_TEST_REF, FRACTIONS, 1, AT(state.color.alpha_reference)},
    {GL_STENCIL_FUNC, INTEGERS, 1, AT(state.stencil.function)},
    {GL_STENCIL_VALUE_MASK, INTEGERS, 1, AT(state.stencil.value_mask)},
    {GL_STENCIL_REF, INTEGERS, 1, AT(state.stencil.reference)},
    {GL_STENCIL_FAIL, INTEGERS, 1, AT(state.stencil.on_fail)},
    {GL_STENCIL_PASS_DEPTH_FAIL, INTEGERS, 1, AT(state.stencil.on_depth_fail)},
    {GL_STENCIL_PASS_DEPTH_PASS, INTEGERS, 1, AT(state.stencil.on_pass)},
    {GL_STENCIL_WRITEMASK, INTEGERS, 1, AT(state.stencil.write_mask)},
    {GL_STENCIL_CLEAR_VALUE, INTEGERS, 1, AT(state.stencil.clear)},
    {GL_DEPTH_FUNC, INTEGERS, 1, AT(state.depth.function)},
    {GL_DEPTH_WRITEMASK, FLAGS, 1, AT(state.depth.writes)},
    {GL_DEPTH_CLEAR_VALUE, FRACTIONS, 1, AT(state.depth.clear)},
    {GL_BLEND_SRC, INTEGERS, 1, AT(state.color.source_rgb)},
    {GL_BLEND_DST, INTEGERS, 1, AT(state.color.destination_rgb)},
    {GL_BLEND_SRC_RGB, INTEGERS, 1, AT(state.color.source_rgb)},
    {GL_BLEND_DST_RGB, INTEGERS, 1, AT(state.color.destination_rgb)},
    {GL_BLEND_SRC_ALPHA, INTEGERS, 1, AT(state.color.source_alpha)},
    {GL_BLEND_DST_ALPHA, INTEGERS, 1, AT(state.color.destination_alpha)},
    {GL_BLEND_EQUATION, INTEGERS, 1, AT(state.color.equation)},
    {GL_BLEND_COLOR, FRACTIONS, 4, AT(state.color.blend_color)},
    {GL_LOGIC_OP_MODE, INTEGERS, 1, AT(state.color.logic_op)},
    {GL_INDEX_WRITEMASK, INTEGERS, 1, AT(state.color.index_mask)},
    {GL_COLOR_WRITEMASK, FLAGS, 4, AT(state.color.writes)},
    {GL_COLOR_CLEAR_VALUE, FRACTIONS, 4, AT(state.color.clear)},
    {GL_INDEX_CLEAR_VALUE, FLOATS, 1, AT(state.color.clear_index)},
    {GL_ACCUM_CLEAR_VALUE, FRACTIONS, 4, AT(state.accum_clear)},
    {GL_MAP_COLOR, FLAGS, 1, AT(state.pixel.map_color)},
    {GL_MAP_STENCIL, FLAGS, 1, AT(state.pixel.map_stencil)},
    {GL_INDEX_SHIFT, INTEGERS, 1, AT(state.pixel.index_shift)},
    {GL_INDEX_OFFSET, INTEGERS, 1, AT(state.pixel.index_offset)},
    {GL_ZOOM_X, FLOATS, 1, AT(state.pixel.zoom[0])},
    {GL_ZOOM_Y, FLOATS, 1, AT(state.pixel.zoom[1])},
    {GL_RED_SCALE, FLOATS, 1, AT(state.pixel.scale[0])},
    {GL_RED_BIAS, FLOATS, 1, AT(state.pixel.bias[0])},
    {GL_GREEN_SCALE, FLOATS, 1, AT(state.pixel.scale[1])},
    {GL_GREEN_BIAS, FLOATS, 1, AT(state.pixel.bias[1])},
    {GL_BLUE_SCALE, FLOATS, 1, AT(state.pixel.scale[2])},
    {GL_BLUE_BIAS, FLOATS, 1, AT(state.pixel.bias[2])},
    {GL_ALPHA_SCALE, FLOATS, 1, AT(state.pixel.scale[3])},
    {GL_ALPHA_BIAS, FLOATS, 1, AT(state.pixel.bias[3])},
    {GL_DEPTH_SCALE, FLOATS, 1, AT(state.pixel.scale[4])},
    {GL_DEPTH_BIAS, FLOATS, 1, AT(state.pixel.bias[4])},
    {GL_MAP1_GRID_DOMAIN, FLOATS, 2, AT(state.eval.domain1)},
    {GL_MAP2_GRID_DOMAIN, FLOATS, 4, AT(state.eval.domain2)},
    {GL_MAP1_GRID_SEGMENTS, INTEGERS, 1, AT(state.eval.segments1)},
    {GL_MAP2_GRID_SEGMENTS, INTEGERS, 2, AT(state.eval.segments2)},
    {GL_PERSPECTIVE_CORRECTION_HINT, INTEGERS, 1, AT(state.hint.perspective)},
    {GL_POINT_SMOOTH_HINT, INTEGERS, 1, AT(state.hint.point)},
    {GL_LINE_SMOOTH_HINT, INTEGERS, 1, AT(state.hint.line)},
    {GL_POLYGON_SMOOTH_HINT, INTEGERS, 1, AT(state.hint.polygon)},
    {GL_FOG_HINT, INTEGERS, 1, AT(state.hint.fog)},
    {GL_TEXTURE_COMPRESSION_HINT, INTEGERS, 1, AT(state.hint.compression)},
    {GL_GENERATE_MIPMAP_HINT, INTEGERS, 1, AT(state.hint.mipmap)},
    {GL_LIST_BASE, INTEGERS, 1, AT(state.list_base)},
    {GL_PACK_SWAP_BYTES, INTEGERS, 1, AT(client.pack.swap_bytes)},
    {GL_PACK_LSB_FIRST, INTEGERS, 1, AT(client.pack.lsb_first)},
    {GL_PACK_ROW_LENGTH, INTEGERS, 1, AT(client.pack.row_length)},
    {GL_PACK_SKIP_ROWS, INTEGERS, 1, AT(client.pack.skip_rows)},
    {GL_PACK_SKIP_PIXELS, INTEGERS, 1, AT(client.pack.skip_pixels)},
    {GL_PACK_ALIGNMENT, INTEGERS, 1, AT(client.pack.alignment)},
    {GL_PACK_IMAGE_HEIGHT, INTEGERS, 1, AT(client.pack.image_height)},
    {GL_PACK_SKIP_IMAGES, INTEGERS, 1, AT(client.pack.skip_images)},
    {GL_UNPACK_SWAP_BYTES, INTEGERS, 1, AT(client.unpack.swap_bytes)},
    {GL_UNPACK_LSB_FIRST, INTEGERS, 1, AT(client.unpack.lsb_first)},
    {GL_UNPACK_ROW_LENGTH, INTEGERS, 1, AT(client.unpack.row_length)},
    {GL_UNPACK_SKIP_ROWS, INTEGERS, 1, AT(client.unpack.skip_rows)},
    {GL_UNPACK_SKIP_PIXELS, INTEGERS, 1, AT(client.unpack.skip_pixels)},
    {GL_UNPACK_ALIGNMENT, INTEGERS, 1, AT(client.unpack.alignment)},
    {GL_UNPACK_IMAGE_HEIGHT, INTEGERS, 1, AT(client.unpack.image_height)},
    {GL_UNPACK_SKIP_IMAGES, INTEGERS, 1, AT(client.unpack.skip_images)},
    {GL_ARRAY_ELEMENT_LOCK_FIRST_EXT, INTEGERS, 1, AT(client.vertex.locked_first)},
    {GL_ARRAY_ELEMENT_LOCK_COUNT_EXT, INTEGERS, 1, AT(client.vertex.locked_count)},
    {GL_LIST_INDEX, INTEGERS, 1, AT(compiler.name)},
    {GL_LIST_MODE, INTEGERS, 1, AT(compiler.mode)},
    {GL_ATTRIB_STACK_DEPTH, INTEGERS, 1, AT(saved_count)},
    {GL_CLIENT_ATTRIB_STACK_DEPTH, INTEGERS, 1, AT(saved_client_count)},
    {GL_NAME_STACK_DEPTH, INTEGERS, 1, AT(selection.depth)},
    {GL_RENDER_MODE, INTEGERS, 1, AT(render_mode)},
    {GL_SELECTION_BUFFER_SIZE, INTEGERS, 1, AT(selection.size)},
    {GL_FEEDBACK_BUFFER_SIZE, INTEGERS, 1, AT(feedback.size)},
    {GL_FEEDBACK_BUFFER_TYPE, INTEGERS, 1, AT(feedback.type)},
};

static const struct constant {
    GLenum name;
    size_t count;
    float values[2];
} constants[] = {
    {GL_MAX_LIGHTS, 1, {MAX_LIGHTS}},
    {GL_MAX_CLIP_PLANES, 1, {MAX_CLIP_PLANES}},
    {GL_MAX_MODELVIEW_STACK_DEPTH, 1, {MAX_MATRICES}},
    {GL_MAX_PROJECTION_STACK_DEPTH, 1, {MAX_MATRICES}},
    {GL_MAX_TEXTURE_STACK_DEPTH, 1, {MAX_MATRICES}},
    {GL_MAX_ATTRIB_STACK_DEPTH, 1, {MAX_ATTRIB_DEPTH}},
    {GL_MAX_CLIENT_ATTRIB_STACK_DEPTH, 1, {MAX_ATTRIB_DEPTH}},
    {GL_MAX_NAME_STACK_DEPTH, 1, {MAX_NAMES}},
    {GL_MAX_LIST_NESTING, 1, {MAX_LIST_NESTING}},
    {GL_MAX_EVAL_ORDER, 1, {MAX_EVAL_ORDER}},
    {GL_MAX_PIXEL_MAP_TABLE, 1, {MAX_PIXEL_MAP}},
    {GL_MAX_TEXTURE_UNITS, 1, {MAX_UNITS}},
    {GL_MAX_TEXTURE_SIZE, 1, {RST_MAX_SIZE}},
    {GL_MAX_3D_TEXTURE_SIZE, 1, {MAX_3D_SIZE}},
    {GL_MAX_CUBE_MAP_TEXTURE_SIZE, 1, {MAX_CUBE_SIZE}},
    {GL_MAX_TEXTURE_LOD_BIAS, 1, {MAX_LOD_BIAS}},
    {GL_MAX_TEXTURE_MAX_ANISOTROPY_EXT, 1, {RST_MAX_ANISOTROPY}},
    {GL_MAX_RENDERBUFFER_SIZE, 1, {RST_MAX_SIZE}},
    {GL_MAX_COLOR_ATTACHMENTS, 1, {MAX_COLOR_ATTACHMENTS}},
    {GL_MAX_SAMPLES, 1, {MAX_SAMPLES}},
    {GL_MAX_VIEWPORT_DIMS, 2, {RST_MAX_SIZE, RST_MAX_SIZE}},
    {GL_MAX_ELEMENTS_VERTICES, 1, {1 << 24}},
    {GL_MAX_ELEMENTS_INDICES, 1, {1 << 24}},
    {GL_ALIASED_POINT_SIZE_RANGE, 2, {1, MAX_POINT_SIZE}},
    {GL_SMOOTH_POINT_SIZE_RANGE, 2, {0.125f, MAX_POINT_SIZE}},
    {GL_SMOOTH_POINT_SIZE_GRANULARITY, 1, {0.125f}},
    {GL_ALIASED_LINE_WIDTH_RANGE, 2, {1, MAX_POINT_SIZE}},
    {GL_SMOOTH_LINE_WIDTH_RANGE, 2, {0.125f, MAX_POINT_SIZE}},
    {GL_SMOOTH_LINE_WIDTH_GRANULARITY, 1, {0.125f}},
    {GL_SUBPIXEL_BITS, 1, {8}},
    {GL_RGBA_MODE, 1, {1}},
    {GL_INDEX_MODE, 1},
    {GL_INDEX_BITS, 1},
    {GL_STEREO, 1},
    {GL_AUX_BUFFERS, 1},
    {GL_NUM_COMPRESSED_TEXTURE_FORMATS, 1},
    {GL_COMPRESSED_TEXTURE_FORMATS, 0},
};

static bool get_variable(const gl_context *gl, GLenum name, gl_output out)
{
    for (const struct variable *v = variables; v < variables + RST_COUNT(variables); v++) {
        if (v->name != name) {
            continue;
        }
        const void *field = (const char *)gl + v->offset;
        if (v->kind >= FLOATS) {
            (v->kind == FLOATS ? gl_put_floats : gl_put_fractions)(out, field, v->count);
        }
        for (size_t i = 0; i < v->count && v->kind < FLOATS && out.data; i++) {
            gl_input in = {v->kind == FLAGS ? GL_BOOL : GL_INT, field};
            gl_write_number(out, i, gl_read_number(in, i));
        }
        return true;
    }
    for (const struct constant *c = constants; c < constants + RST_COUNT(constants); c++) {
        if (c->name == name) {
            gl_put_floats(out, c->values, c->count);
            return true;
        }
    }
    return false;
}

static bool get_vector(const gl_context *gl, GLenum name, gl_output out)
{
    int unit = gl->state.texture.active;
    const gl_matrix_stack *stacks[] = {&gl->modelview, &gl->projection,
                                       &gl->texture_matrices[unit]};
    if (name - GL_MODELVIEW_MATRIX < 3) {
        gl_put_floats(out, gl_top(stacks[name - GL_MODELVIEW_MATRIX])->m, 16);
    } else if (name - GL_TRANSPOSE_MODELVIEW_MATRIX < 3) {
        rst_mat4 transposed =
            gl_read_matrix(GL_FLOAT, gl_top(stacks[name - GL_TRANSPOSE_MODELVIEW_MATRIX]), true);
        gl_put_floats(out, transposed.m, 16);
    } else if (name - GL_MODELVIEW_STACK_DEPTH < 3) {
        gl_put(out, stacks[name - GL_MODELVIEW_STACK_DEPTH]->top + 1);
    } else if (name - GL_PIXEL_MAP_I_TO_I_SIZE < PIXEL_MAP_COUNT) {
        gl_put(out, gl->pixel_maps[name - GL_PIXEL_MAP_I_TO_I_SIZE].size);
    } else if (name == GL_CURRENT_TEXTURE_COORDS) {
        gl_put_floats(out, gl->state.attributes[ATTRIBUTE_TEXCOORD + unit], 4);
    } else if (name == GL_CURRENT_RASTER_TEXTURE_COORDS) {
        gl_put_floats(out, gl->state.raster.vertex.texcoord[unit], 4);
    } else {
        return false;
    }
    return true;
}

static GLuint name_of(const void *object)
{
    return object ? ((const gl_object *)object)->name : 0;
}

static bool get_array_state(const gl_context *gl, GLenum name, gl_output out)
{
    /* The attribute, then the names of its size, type, stride and buffer. */
    static const GLenum rows[][5] = {
        {ATTRIBUTE_POSITION, GL_VERTEX_ARRAY_SIZE, GL_VERTEX_ARRAY_TYPE, GL_VERTEX_ARRAY_STRIDE,
         GL_VERTEX_ARRAY_BUFFER_BINDING},
        {ATTRIBUTE_NORMAL, 0, GL_NORMAL_ARRAY_TYPE, GL_NORMAL_ARRAY_STRIDE,
         GL_NORMAL_ARRAY_BUFFER_BINDING},
        {ATTRIBUTE_COLOR, GL_COLOR_ARRAY_SIZE, GL_COLOR_ARRAY_TYPE, GL_COLOR_ARRAY_STRIDE,
         GL_COLOR_ARRAY_BUFFER_BINDING},
        {ATTRIBUTE_SECONDARY_COLOR, GL_SECONDARY_COLOR_ARRAY_SIZE, GL_SECONDARY_COLOR_ARRAY_TYPE,
         GL_SECONDARY_COLOR_ARRAY_STRIDE, GL_SECONDARY_COLOR_ARRAY_BUFFER_BINDING},
        {ATTRIBUTE_INDEX, 0, GL_INDEX_ARRAY_TYPE, GL_INDEX_ARRAY_STRIDE,
         GL_INDEX_ARRAY_BUFFER_BINDING},
        {ATTRIBUTE_FOG, 0, GL_FOG_COORD_ARRAY_TYPE, GL_FOG_COORD_ARRAY_STRIDE,
         GL_FOG_COORD_ARRAY_BUFFER_BINDING},
        {ATTRIBUTE_TEXCOORD, GL_TEXTURE_COORD_ARRAY_SIZE, GL_TEXTURE_COORD_ARRAY_TYPE,
         GL_TEXTURE_COORD_ARRAY_STRIDE, GL_TEXTURE_COORD_ARRAY_BUFFER_BINDING},
        {ATTRIBUTE_EDGE_FLAG, 0, 0, GL_EDGE_FLAG_ARRAY_STRIDE, GL_EDGE_FLAG_ARRAY_BUFFER_BINDING},
    };
    for (size_t i = 0; i < RST_COUNT(rows) && name; i++) {
        const gl_array *array = &gl->client.vertex.arrays[rows[i][0]];
        array += rows[i][0] == ATTRIBUTE_TEXCOORD ? gl->client.vertex.active_unit : 0;
        const double values[] = {array->size, array->type, array->stride, name_of(array->buffer)};
        for (size_t k = 0; k < RST_COUNT(values); k++) {
            if (rows[i][k + 1] == name) {
                gl_put(out, values[k]);
                return true;
            }
        }
    }
    return false;
}

static int bits_of(gl_slice slice, GLenum component)
{
    return gl_format_bits(slice.image ? slice.image->format : NULL, component);
}

/* Bindings, and what depends on them. */
static bool get_binding(gl_context *gl, GLenum name, gl_output out)
{
    gl_texture *const *textures = gl_active_unit(gl)->bound;
    const gl_framebuffer *draw = gl->draw_framebuffer, *read = gl->read_framebuffer;
    gl_config config = gl->draw_surface && !draw ? gl->draw_surface->config : (gl_config){0};
    gl_buffers buffers = gl_peek_draw_buffers(gl);
    gl_slice color = buffers.slices[PLANE_COLOR];
    if (!draw && gl->draw_surface) {
        color.image = &gl->draw_surface->front;
    }
    const int64_t values[][2] = {
        {GL_ACTIVE_TEXTURE, GL_TEXTURE0 + gl->state.texture.active},
        {GL_CLIENT_ACTIVE_TEXTURE, GL_TEXTURE0 + gl->client.vertex.active_unit},
        {GL_TEXTURE_BINDING_1D, name_of(textures[TARGET_1D])},
        {GL_TEXTURE_BINDING_2D, name_of(textures[TARGET_2D])},
        {GL_TEXTURE_BINDING_3D, name_of(textures[TARGET_3D])},
        {GL_TEXTURE_BINDING_CUBE_MAP, name_of(textures[TARGET_CUBE])},
        {GL_ARRAY_BUFFER_BINDING, name_of(gl->client.vertex.array_buffer)},
        {GL_ELEMENT_ARRAY_BUFFER_BINDING, name_of(gl->client.vertex.element_buffer)},
        {GL_DRAW_FRAMEBUFFER_BINDING, name_of(draw)},
        {GL_READ_FRAMEBUFFER_BINDING, name_of(read)},
        {GL_RENDERBUFFER_BINDING, name_of(gl->renderbuffer)},
        {GL_DRAW_BUFFER, draw ? draw->draw_buffer : gl->state.color.draw_buffer},
        {GL_READ_BUFFER, read ? read->read_buffer : gl->state.pixel.read_buffer},
        {GL_DOUBLEBUFFER, config.double_buffer},
        {GL_RED_BITS, bits_of(color, GL_RED)},
        {GL_GREEN_BITS, bits_of(color, GL_GREEN)},
        {GL_BLUE_BITS, bits_of(color, GL_BLUE)},
        {GL_ALPHA_BITS, bits_of(color, GL_ALPHA)},
        {GL_DEPTH_BITS, bits_of(buffers.slices[PLANE_DEPTH], GL_DEPTH)},
        {GL_STENCIL_BITS, bits_of(buffers.slices[PLANE_STENCIL], GL_STENCIL)},
        {GL_ACCUM_RED_BITS, config.accum * ACCUM_BITS},
        {GL_ACCUM_GREEN_BITS, config.accum * ACCUM_BITS},
        {GL_ACCUM_BLUE_BITS, config.accum * ACCUM_BITS},
        {GL_ACCUM_ALPHA_BITS, config.accum * ACCUM_BITS},
        {GL_SAMPLE_BUFFERS, buffers.samples > 0},
        {GL_SAMPLES, buffers.samples},
    };
    for (size_t i = 0; i < RST_COUNT(values); i++) {
        if (values[i][0] == name) {
            gl_put(out, (double)values[i][1]);
            return true;
        }
    }
    return false;
}

void gl_get(gl_context *gl, GLenum pname, gl_output out)
{
    if (!get_vector(gl, pname, out) && !get_variable(gl, pname, out) &&
        !get_binding(gl, pname, out) && !get_array_state(gl, pname, out)) {
        const bool *flag = gl_capability(gl, pname);
        GL_CHECK(gl, flag, GL_INVALID_ENUM);
        gl_put(out, *flag);
    }
}

const GLubyte *gl_get_string(gl_context *gl, GLenum name)
{
    const char *const strings[] = {"Rastrum", "Rastrum " RST_VERSION, "1.5 Rastrum " RST_VERSION,
                                   gl_extensions};
    GL_CHECK(gl, name - GL_VENDOR < RST_COUNT(strings), GL_INVALID_ENUM, NULL);
    return (const GLubyte *)strings[name - GL_VENDOR];
}
