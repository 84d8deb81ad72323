/* Pixel storage and transfer modes (sections 3.6.1, 3.6.3 and 3.6.5). */
#include "gl/context.h"

void gl_pixel_store(gl_context *gl, GLenum pname, double param)
{
    bool packs = pname - GL_PACK_SWAP_BYTES < 6 || pname - GL_PACK_SKIP_IMAGES < 2;
    gl_pixel_storage *s = packs ? &gl->client.pack : &gl->client.unpack;
    GLenum first = packs ? GL_PACK_SWAP_BYTES : GL_UNPACK_SWAP_BYTES;
    GLenum first_3d = packs ? GL_PACK_SKIP_IMAGES : GL_UNPACK_SKIP_IMAGES;
    GL_CHECK(gl, pname - first < 6 || pname - first_3d < 2, GL_INVALID_ENUM);
    GLint *fields[] = {&s->swap_bytes,  &s->lsb_first, &s->row_length,  &s->skip_rows,
                       &s->skip_pixels, &s->alignment, &s->skip_images, &s->image_height};
    GLenum index = pname - first < 6 ? pname - first : 6 + pname - first_3d;
    GLint value = index < 2 ? param != 0 : gl_round(param);
    GL_CHECK(gl, fields[index] == &s->alignment ? IS_ONE_OF(value, 1, 2, 4, 8) : value >= 0,
             GL_INVALID_VALUE);
    *fields[index] = value;
}

void gl_pixel_transfer(gl_context *gl, GLenum pname, double param)
{
    static const GLenum scales[] = {GL_RED_SCALE, GL_GREEN_SCALE, GL_BLUE_SCALE, GL_ALPHA_SCALE,
                                    GL_DEPTH_SCALE};
    gl_pixel_state *pixel = &gl->state.pixel;
    for (size_t i = 0; i < RST_COUNT(scales); i++) {
        if (pname - scales[i] < 2) { /* each bias follows its scale */
            (pname == scales[i] ? pixel->scale : pixel->bias)[i] = (float)param;
            return;
        }
    }
    if (pname == GL_MAP_COLOR || pname == GL_MAP_STENCIL) {
        *(pname == GL_MAP_COLOR ? &pixel->map_color : &pixel->map_stencil) = param != 0;
    } else {
        GL_CHECK(gl, pname == GL_INDEX_SHIFT || pname == GL_INDEX_OFFSET, GL_INVALID_ENUM);
        *(pname == GL_INDEX_SHIFT ? &pixel->index_shift : &pixel->index_offset) = gl_round(param);
    }
}

void gl_pixel_zoom(gl_context *gl, GLfloat xfactor, GLfloat yfactor)
{
    gl->state.pixel.zoom[0] = xfactor;
    gl->state.pixel.zoom[1] = yfactor;
}

typedef struct map_record {
    GLenum map;
    gl_pixel_table table;
} map_record;

static void replay_map(gl_context *gl, const void *record)
{
    const map_record *given = record;
    if (gl_start_command(gl)) {
        gl->pixel_maps[given->map - GL_PIXEL_MAP_I_TO_I] = given->table;
    }
}

static bool gives_indices(GLenum map)
{
    return map <= GL_PIXEL_MAP_S_TO_S;
}

void gl_pixel_map(gl_context *gl, GLenum map, GLsizei mapsize, gl_input values)
{
    if (map - GL_PIXEL_MAP_I_TO_I >= PIXEL_MAP_COUNT) {
        gl_submit_error(gl, GL_INVALID_ENUM);
        return;
    }
    if (mapsize < 1 || mapsize > MAX_PIXEL_MAP || !values.data ||
        (map <= GL_PIXEL_MAP_I_TO_A && (mapsize & (mapsize - 1)))) {
        gl_submit_error(gl, GL_INVALID_VALUE);
        return;
    }
    map_record record = {map, {mapsize}};
    for (GLsizei i = 0; i < mapsize; i++) {
        double value = gl_read_number(values, (size_t)i);
        record.table.values[i] =
            gives_indices(map) ? (float)value : gl_saturate(gl_fraction(values.type, value));
    }
    gl_submit_record(gl, replay_map, &record, sizeof record);
}

static const gl_pixel_table *table_of(const gl_context *gl, GLenum map)
{
    return &gl->pixel_maps[map - GL_PIXEL_MAP_I_TO_I];
}

void gl_get_pixel_map(gl_context *gl, GLenum map, gl_output out)
{
    GL_CHECK(gl, map - GL_PIXEL_MAP_I_TO_I < PIXEL_MAP_COUNT, GL_INVALID_ENUM);
    const gl_pixel_table *table = table_of(gl, map);
    (gives_indices(map) ? gl_put_floats : gl_put_fractions)(out, table->values,
                                                            (size_t)table->size);
}

bool gl_transfers(const gl_context *gl, gl_plane plane)
{
    if (!gl) {
        return false;
    }
    const gl_pixel_state *pixel = &gl->state.pixel;
    if (plane == PLANE_STENCIL) {
        return pixel->map_stencil || pixel->index_shift || pixel->index_offset;
    }
    bool changes = plane == PLANE_COLOR && pixel->map_color;
    for (int i = plane == PLANE_COLOR ? 0 : 4; i < (plane == PLANE_COLOR ? 4 : 5); i++) {
        changes |= pixel->scale[i] != 1 || pixel->bias[i] != 0;
    }
    return changes;
}

double gl_transfer_channel(const gl_context *gl, int channel, double value)
{
    const gl_pixel_state *pixel = &gl->state.pixel;
    value = gl_clamp(value * pixel->scale[channel] + pixel->bias[channel], 0, 1);
    if (!pixel->map_color) {
        return value;
    }
    const gl_pixel_table *table = table_of(gl, GL_PIXEL_MAP_R_TO_R + (GLenum)channel);
    return table->values[(int)(value * (table->size - 1) + 0.5)];
}

static uint32_t shift_index(const gl_context *gl, double index)
{
    const gl_pixel_state *pixel = &gl->state.pixel;
    int shift = RST_MIN(RST_MAX(pixel->index_shift, -64), 30);
    return gl_whole_index(ldexp(index, shift) + pixel->index_offset);
}

static float look_up(const gl_context *gl, GLenum map, uint32_t index)
{
    const gl_pixel_table *table = table_of(gl, map);
    return table->values[index & (uint32_t)(table->size - 1)];
}

void gl_transfer_color_index(const gl_context *gl, double index, float rgba[4])
{
    uint32_t shifted = shift_index(gl, index);
    for (int i = 0; i < 4; i++) {
        rgba[i] = look_up(gl, GL_PIXEL_MAP_I_TO_R + (GLenum)i, shifted);
    }
}

double gl_transfer_depth(const gl_context *gl, double depth)
{
    return gl_clamp(depth * gl->state.pixel.scale[4] + gl->state.pixel.bias[4], 0, 1);
}

uint32_t gl_transfer_stencil(const gl_context *gl, double index)
{
    uint32_t shifted = shift_index(gl, index);
    return gl->state.pixel.map_stencil ? gl_whole_index(look_up(gl, GL_PIXEL_MAP_S_TO_S, shifted))
                                       : shifted;
}

void gl_transfer_values(const gl_context *gl, gl_plane plane, uint32_t *values, size_t count)
{
    if (!gl_transfers(gl, plane)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (plane == PLANE_COLOR) {
            float rgba[4];
            gl_unpack_color(values[i], rgba);
            for (int c = 0; c < 4; c++) {
                rgba[c] = (float)gl_transfer_channel(gl, c, rgba[c]);
            }
            values[i] = gl_pack_color(rgba);
        } else if (plane == PLANE_DEPTH) {
            values[i] = rst_float_bits((float)gl_transfer_depth(gl, rst_bits_float(values[i])));
        } else {
            values[i] = gl_transfer_stencil(gl, values[i]) & 255;
        }
    }
}
