/* Runs an array draw's program: decodes arrays into the shader's batch, calls the shader, and packs
 * its outputs as the device reads them. */
#include "pipeline/vertex_cache.h"
#include "pipeline/vertex_loads.h"

typedef float batch_row[RST_MAX_VERTICES];

/* The bytes of each lane's element, as 32-bit words. One load takes `load` bytes of each, and that
 * may not pass the end of the array. */
RST_INLINE void load_words(vfloat words[4], const array_reader *array, const uint32_t *elements,
                           bool consecutive)
{
    const size_t size = array->size;
    const size_t load = size <= 4 ? 4 : size <= 8 ? 8 : 16;
    vaddresses from = {array->values.data, array->values.stride, elements, 1};
    const bool at_end =
        consecutive ? elements[RST_LANES - 1] == array->count - 1
                    : vm_any(vi_equal(vi_load(elements), vi_splat((int32_t)(array->count - 1))));
    uint32_t padded[RST_LANES][4];
    if (RST_UNLIKELY(load > size && (at_end || from.scale < load - size))) {
        if (size == 12) {
            load_xyz(words, from);
            return;
        }
        memset(padded, 0, sizeof padded);
        for (size_t lane = 0; lane < RST_LANES; lane++) {
            memcpy(padded[lane], vaddress(from, lane), size);
        }
        vf_load_records(words, (vaddresses){padded, sizeof padded[0]});
    } else if (load == 16 && consecutive) {
        vf_load_records(words, (vaddresses){vaddress(from, 0), from.scale});
    } else if (load == 16) {
        vf_load_records(words, from);
    } else if (load == 8) {
        vf_load_short_records(words, from);
    } else {
        words[0] = (vfloat)vi_load_each(from);
    }
}

static void load_doubles(vfloat values[4], const array_reader *array, const uint32_t *elements)
{
    float narrowed[RST_LANES][4] = {{0}};
    for (size_t lane = 0; lane < RST_LANES; lane++) {
        const char *element =
            (const char *)array->values.data + elements[lane] * array->values.stride;
        for (size_t c = 0; c < array->components; c++) {
            double wide = 0;
            memcpy(&wide, element + c * sizeof wide, sizeof wide);
            narrowed[lane][c] = (float)wide;
        }
    }
    vf_load_records(values, (vaddresses){narrowed, sizeof narrowed[0]});
}

static void decode_integers(vfloat values[4], const array_reader *array)
{
    static const struct {
        uint8_t bits;
        bool is_signed;
        float greatest; /* 0 unless normalised */
    } types[] = {
        [RST_INT8] = {8, true},
        [RST_UINT8] = {8, false},
        [RST_INT16] = {16, true},
        [RST_UINT16] = {16, false},
        [RST_INT32] = {32, true},
        [RST_UINT32] = {32, false},
        [RST_SNORM8] = {8, true, 127},
        [RST_UNORM8] = {8, false, 255},
        [RST_SNORM16] = {16, true, 32767},
        [RST_UNORM16] = {16, false, 65535},
        [RST_SNORM32] = {32, true, 0x1p31f},
        [RST_UNORM32] = {32, false, 0x1p32f},
        [RST_ARGB] = {8, false, 255},
    };
    const unsigned bits = types[array->type].bits;
    const float greatest = types[array->type].greatest;
    vuint words[4];
    for (unsigned i = 0; i < (array->size + 3u) / 4; i++) {
        words[i] = (vuint)values[i];
    }
    for (unsigned c = 0; c < array->components; c++) {
        const unsigned start = (array->type == RST_ARGB && c != 3 ? 2 - c : c) * bits;
        const vuint at_top = words[start / 32] << (32 - bits - start % 32);
        vfloat value;
        if (types[array->type].is_signed) {
            value = vf_from_int((vint)at_top >> (32 - bits));
        } else if (bits < 32) {
            value = vf_from_int((vint)(at_top >> (32 - bits)));
        } else {
            value =
                vf_from_int((vint)(at_top >> 16)) * 65536.0f + vf_from_int((vint)(at_top & 0xffff));
        }
        values[c] = greatest > 0 ? vf_max(value / greatest, vf_splat(-1)) : value;
    }
}

RST_INLINE void load_values(vfloat values[4], const array_reader *array, const uint32_t *elements,
                            bool consecutive)
{
    if (array->type == RST_DOUBLE) {
        load_doubles(values, array, elements);
        return;
    }
    load_words(values, array, elements, consecutive);
    if (array->type != RST_FLOAT) {
        vfloat decoded[4] = {values[0], values[1], values[2],
                             values[3]}; /* keeps those in registers */
        decode_integers(decoded, array);
        memcpy(values, decoded, sizeof decoded);
    }
}

/* One element for all lanes. */
static void fetch_constant(batch_row *rows, const array_reader *array, uint32_t element,
                           size_t count)
{
    float numbers[4] = {0, 0, 0, 1};
    if (array->type == RST_FLOAT) {
        const char *from = (const char *)array->values.data + element * array->values.stride;
        for (size_t c = 0; c < array->components; c++) {
            memcpy(&numbers[c], from + c * sizeof(float), sizeof(float));
        }
    } else {
        uint32_t elements[RST_LANES];
        vfloat values[4] = {{0}};
        vi_store(elements, vi_splat((int32_t)element));
        load_values(values, array, elements, false);
        for (size_t c = 0; c < array->components; c++) {
            numbers[c] = values[c][0];
        }
    }
    for (size_t i = 0; i < count; i += RST_LANES) {
        RST_UNROLL
        for (size_t c = 0; c < 4; c++) {
            vf_store(rows[c] + i, vf_splat(numbers[c]));
        }
    }
}

static void fetch_array(const vertex_cache *cache, const array_reader *given, size_t count)
{
    const array_reader array = *given;
    rst_vertices *batch = cache->shader_batch;
    batch_row *rows = batch->attribute[array.attribute];
    if (!array.values.stride || (array.divisor && !cache->has_instance_list)) {
        fetch_constant(rows, given, array.divisor ? batch->instance[0] / array.divisor : 0, count);
        return;
    }
    const uint32_t *elements = array.divisor ? batch->instance : batch->vertex;
    uint32_t divided[RST_MAX_VERTICES];
    if (array.divisor > 1) {
        for (size_t i = 0; i < count; i++) {
            divided[i] = elements[i] / array.divisor;
        }
        elements = divided;
    }
    const bool is_range = !array.divisor && !cache->scattered;
    for (size_t i = 0; i < count; i += RST_LANES) {
        vfloat values[4] = {{0}};
        load_values(values, &array, elements + i,
                    is_range && elements[i + RST_LANES - 1] - elements[i] == RST_LANES - 1);
        RST_UNROLL
        for (size_t c = 0; c < 4; c++) {
            vf_store(rows[c] + i, c < array.components ? values[c] : vf_splat(c == 3));
        }
    }
}

static void pack_colors(uint32_t *out, batch_row *rgba, size_t count)
{
    for (size_t i = 0; i < count; i += RST_LANES) {
        vuint packed = {0};
        RST_UNROLL
        for (size_t c = 0; c < 4; c++) {
            vuint level = (vuint)vi_round(vf_clamp(vf_load(rgba[c] + i), 0, 1) * 255.0f);
            packed |= level << (c == 3 ? 24 : 16 - 8 * c);
        }
        vi_store(out + i, (vint)packed);
    }
}

/* `floats` is 1, 2 or a multiple of 4. */
static void pack_floats(float *out, batch_row *rows, size_t floats, size_t count)
{
    for (size_t i = 0; i < count; i += RST_LANES, out += RST_LANES * floats) {
        if (floats == 1) {
            vf_store(out, vf_load(rows[0] + i));
        } else if (floats == 2) {
            vint u = vi_load(rows[0] + i);
            vint v = vi_load(rows[1] + i);
            vi_store_groups(out, 8 * sizeof *out, vi_zip_low(u, v));
            vi_store_groups(out + 4, 8 * sizeof *out, vi_zip_high(u, v));
        }
        for (size_t k = 0; k + 4 <= floats; k += 4) {
            const vfloat fields[4] = {vf_load(rows[k] + i), vf_load(rows[k + 1] + i),
                                      vf_load(rows[k + 2] + i), vf_load(rows[k + 3] + i)};
            vf_store_records(out + k, floats * sizeof *out, fields);
        }
    }
}

static void copy_rows(const vertex_cache *cache, size_t first_row, batch_row *rows,
                      size_t row_count, size_t at, size_t count)
{
    for (size_t row = 0; row < row_count; row++) {
        float *to = cache->clip_rows + (first_row + row) * cache->capacity + at;
        for (size_t i = 0; i < count; i += RST_LANES) {
            vf_store(to + i, vf_load(rows[row] + i));
        }
    }
}

static void number_vertices(const vertex_cache *cache, size_t at, size_t count)
{
    rst_vertices *batch = cache->shader_batch;
    const vint last_slot = vi_splat((int32_t)cache->count - 1);
    for (size_t i = 0; i < count; i += RST_LANES) {
        vuint slots = (vuint)vi_min(vi_ramp() + (int32_t)(at + i), last_slot);
        vi_store(batch->vertex + i, cache->scattered
                                        ? vi_load(cache->vertices + at + i)
                                        : (vint)(slots + (uint32_t)cache->first_vertex));
        vi_store(batch->instance + i, cache->has_instance_list
                                          ? vi_load(cache->instances + at + i)
                                          : vi_splat((int32_t)cache->held.instance));
    }
}

static void store_outputs(const vertex_cache *cache, const vertex_program *program, size_t at,
                          size_t count)
{
    const uint32_t colors = 1 << SOURCE_DIFFUSE | 1 << SOURCE_SPECULAR | BACK_SOURCES;
    rst_vertices *batch = cache->shader_batch;
    for (size_t i = 0; i < program->output_count; i++) {
        const program_output output = program->outputs[i];
        const size_t size = program->layout.sizes[output.source];
        batch_row *rows = (batch_row *)batch + output.first_row;
        void *out = cache->values[output.source] + at * size;
        if (colors >> output.source & 1) {
            pack_colors(out, rows, count);
        } else {
            pack_floats(out, rows, size / sizeof(float), count);
        }
    }
    copy_rows(cache, CLIP_X, batch->position, program->writes_positions ? 4 : 0, at, count);
    copy_rows(cache, CLIP_DISTANCE, batch->clip_distance, program->distance_count, at, count);
}

void RST_KERNEL(rst_shade_vertices)(vertex_cache *cache)
{
    const vertex_program *program = cache->held.record->program;
    rst_vertices *batch = cache->shader_batch;
    for (size_t at = 0; at < cache->count; at += RST_MAX_VERTICES) {
        const size_t count = rst_round_up(RST_MIN(cache->count - at, RST_MAX_VERTICES), 16);
        number_vertices(cache, at, count);
        for (size_t i = 0; i < program->array_count; i++) {
            fetch_array(cache, &program->arrays[i], count);
        }
        if (program->shade) {
            batch->count = count;
            batch->uniforms = program->uniforms;
            batch->varyings = program->wanted_varyings;
            batch->isa = rst_context_isa(cache->ctx);
            program->shade(batch);
        }
        store_outputs(cache, program, at, count);
    }
    FOR_EACH_BIT (source, program->computed) {
        cache->sources[source] =
            (rst_attribute){cache->values[source], program->layout.sizes[source]};
    }
}
