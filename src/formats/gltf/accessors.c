/* Gives accessors as packed arrays of floats or indices; in place, where the file has them so. */
#include "formats/gltf/gltf.h"

static size_t component_bytes(uint64_t type)
{
    static const uint8_t bytes[] = {1, 1, 2, 2, 0, 4, 4};
    return type - GLTF_BYTE < RST_COUNT(bytes) ? bytes[type - GLTF_BYTE] : 0;
}

float rst_gltf_divisor(uint64_t type)
{
    static const float divisors[] = {127, 255, 32767, 65535};
    return type - GLTF_BYTE < RST_COUNT(divisors) ? divisors[type - GLTF_BYTE] : 1;
}

static size_t width_of(const cJSON *accessor)
{
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    for (size_t i = 0; i < RST_COUNT(types); i++) {
        if (json_is(accessor, "type", types[i])) {
            return i + 1;
        }
    }
    return json_is(accessor, "type", "MAT4") ? 16 : 0;
}

uint64_t rst_gltf_declared_count(const gltf *g, const cJSON *index)
{
    double value = json_value(index, -1);
    return value >= 0 && value < (double)g->accessors.count
               ? json_size(g->accessors.items[(size_t)value], "count", 0)
               : 0;
}

/* Points elements whose type and width are set at the owner's buffer view. */
static rst_result find_elements(gltf *g, const cJSON *owner, uint64_t count, gltf_elements *e)
{
    size_t size = component_bytes(e->type) * e->width;
    RST_EXPECT(g->reader, size, "its type is not known");
    rst_bytes view = {0};
    uint64_t stride = 0;
    RST_TRY(rst_gltf_view(g, owner, &view, &stride));
    stride = stride ? stride : size;
    uint64_t offset = json_size(owner, "byteOffset", 0);
    RST_EXPECT(g->reader, stride >= size && stride <= UINT16_MAX, "its stride is %" PRIu64, stride);
    RST_EXPECT(g->reader, offset + (count ? (count - 1) * stride + size : 0) <= view.size,
               "its %" PRIu64 " elements do not fit in a buffer view of %zu bytes", count,
               view.size);
    e->data = view.data + offset;
    e->count = (size_t)count;
    e->stride = (size_t)stride;
    return RST_OK;
}

static rst_result stored_elements(gltf *g, size_t index, gltf_elements *out)
{
    const cJSON *json = g->accessors.items[index];
    *out = g->accessor_states[index].decoded;
    if (out->data) {
        return RST_OK;
    }
    *out = (gltf_elements){.width = width_of(json),
                           .type = json_size(json, "componentType", 0),
                           .normalized = json_flag(json, "normalized")};
    uint64_t count = json_size(json, "count", 0);
    if (json_value(json_get(json, "bufferView"), -1) != -1) {
        return find_elements(g, json, count, out);
    }
    /* Zeros take no room, but whatever they go with does. */
    RST_EXPECT(g->reader, count <= g->reader->used.file_bytes * 16,
               "it has no data for its %" PRIu64 " elements", count);
    out->count = (size_t)count;
    return RST_OK;
}

RST_INLINE uint32_t read_integer(const uint8_t *at, uint64_t type)
{
    return type <= GLTF_UNSIGNED_BYTE    ? *at
           : type <= GLTF_UNSIGNED_SHORT ? rst_le16(at)
                                         : rst_le32(at);
}

RST_INLINE float read_float(const uint8_t *at, uint64_t type)
{
    uint32_t bits = read_integer(at, type);
    switch (type) {
    case GLTF_FLOAT:
        return rst_bits_float(bits);
    case GLTF_BYTE:
        return (int8_t)bits;
    case GLTF_SHORT:
        return (int16_t)bits;
    default:
        return (float)bits;
    }
}

/* Converts element `i` to `width` floats or, with a width of 0, to an index. */
RST_INLINE void convert(const gltf_elements *e, size_t i, size_t width, void *out)
{
    static const uint8_t zeros[64];
    const uint8_t *at = e->data ? e->data + i * e->stride : zeros;
    if (!width) {
        *(uint32_t *)out = read_integer(at, e->type);
    }
    float divisor = e->normalized ? rst_gltf_divisor(e->type) : 1;
    for (size_t k = 0; k < width; k++, at += component_bytes(e->type)) {
        float value = k < e->width ? read_float(at, e->type) : divisor;
        ((float *)out)[k] = divisor == 1 ? value : RST_MAX(value / divisor, -1);
    }
}

/* `values` comes with the accessor's type. */
static rst_result find_sparse(gltf *g, const cJSON *sparse, gltf_elements *indices,
                              gltf_elements *values)
{
    uint64_t count = json_size(sparse, "count", 0);
    const cJSON *json = json_get(sparse, "indices");
    *indices = (gltf_elements){.width = 1, .type = json_size(json, "componentType", 0)};
    RST_EXPECT(g->reader, count <= values->count, "it has more sparse values than elements");
    RST_TRY(find_elements(g, json, count, indices));
    return find_elements(g, json_get(sparse, "values"), count, values);
}

static rst_result apply_sparse(gltf *g, const cJSON *sparse, const gltf_elements *base,
                               size_t width, char *out)
{
    gltf_elements indices;
    gltf_elements values = *base;
    RST_TRY(find_sparse(g, sparse, &indices, &values));
    const size_t count = values.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t place = 0;
        convert(&indices, i, 0, &place);
        RST_EXPECT(g->reader, place < base->count, "a sparse index lies past its end");
        convert(&values, i, width, out + place * RST_MAX(width, 1) * 4);
    }
    return RST_OK;
}

static rst_result unpack(gltf *g, size_t index, size_t width, bool fractions, const void **out)
{
    gltf_elements e;
    RST_TRY(stored_elements(g, index, &e));
    e.normalized |= fractions;
    size_t words = RST_MAX(width, 1);
    RST_EXPECT(g->reader,
               (e.width == words || e.width + words == 7) && (width || e.type != GLTF_FLOAT),
               "its type does not fit its use");
    g->accessor_states[index].count = e.count;
    const cJSON *sparse = json_get(g->accessors.items[index], "sparse");
    sparse = json_size(sparse, "count", 0) ? sparse : NULL;
    if (e.data && !sparse && e.type == (width ? GLTF_FLOAT : GLTF_UNSIGNED_INT) &&
        e.width == words && e.stride == words * 4 && (uintptr_t)e.data % 4 == 0) {
        *out = e.data;
        return RST_OK;
    }
    RST_TRY(RST_CHARGE(g->reader, unpacked_bytes, (uint64_t)e.count * words * 4));
    char *converted = rst_model_alloc(g->model, e.count, words * 4);
    RST_NEED(g->reader, converted);
    for (size_t i = 0; i < e.count; i++) {
        convert(&e, i, width, converted + i * words * 4);
    }
    *out = converted;
    return sparse ? apply_sparse(g, sparse, &e, width, converted) : RST_OK;
}

rst_result rst_gltf_floats(gltf *g, const cJSON *index, size_t width, bool fractions,
                           const float **out, size_t *count)
{
    *out = NULL;
    *count = 0;
    size_t i = 0;
    RST_TRY(rst_gltf_index(g, index, &g->accessors, false, &i));
    if (i == GLTF_NONE) {
        return RST_OK;
    }
    gltf_accessor *state = &g->accessor_states[i];
    if (state->float_width != width) {
        const void *floats = NULL;
        RST_TRY(rst_gltf_locate(g, unpack(g, i, width, fractions, &floats), "accessors", i));
        state->floats = floats;
        state->float_width = width;
    }
    *out = state->floats;
    *count = state->count;
    return RST_OK;
}

rst_result rst_gltf_indices(gltf *g, const cJSON *index, const uint32_t **out, size_t *count)
{
    *out = NULL;
    *count = 0;
    size_t i = 0;
    RST_TRY(rst_gltf_index(g, index, &g->accessors, false, &i));
    if (i == GLTF_NONE) {
        return RST_OK;
    }
    gltf_accessor *state = &g->accessor_states[i];
    if (!state->indices) {
        const void *indices = NULL;
        RST_TRY(rst_gltf_locate(g, unpack(g, i, 0, false, &indices), "accessors", i));
        state->indices = indices;
    }
    *out = state->indices;
    *count = state->count;
    return RST_OK;
}

/* Leaves out->vertices NULL if the indices do not rise, as they should. */
static rst_result read_sparse(gltf *g, size_t index, rst_model_sparse *out)
{
    const cJSON *sparse = json_get(g->accessors.items[index], "sparse");
    gltf_elements indices = {0};
    gltf_elements values;
    RST_TRY(stored_elements(g, index, &values));
    RST_EXPECT(g->reader, values.width == 3 || values.width == 4, "its type does not fit its use");
    const size_t elements = values.count;
    RST_TRY(json_size(sparse, "count", 0) ? find_sparse(g, sparse, &indices, &values) : RST_OK);
    RST_TRY(RST_CHARGE(g->reader, unpacked_bytes, (uint64_t)indices.count * 16));
    uint32_t *vertices = rst_model_alloc(g->model, indices.count, sizeof *vertices);
    rst_vec3 *displacements = rst_model_alloc(g->model, indices.count, sizeof *displacements);
    RST_NEED(g->reader, vertices && displacements);
    bool rising = true;
    for (size_t i = 0; i < indices.count; i++) {
        convert(&indices, i, 0, &vertices[i]);
        convert(&values, i, 3, &displacements[i]);
        RST_EXPECT(g->reader, vertices[i] < elements, "a sparse index lies past its end");
        rising &= !i || vertices[i] > vertices[i - 1];
    }
    *out = (rst_model_sparse){indices.count, rising ? vertices : NULL, displacements};
    return RST_OK;
}

rst_result rst_gltf_sparse(gltf *g, const cJSON *index, rst_model_sparse *out, bool *found)
{
    size_t i = 0;
    *found = false;
    RST_TRY(rst_gltf_index(g, index, &g->accessors, false, &i));
    if (i == GLTF_NONE || g->accessor_states[i].decoded.data ||
        json_value(json_get(g->accessors.items[i], "bufferView"), -1) != -1) {
        return RST_OK;
    }
    rst_model_sparse *known = &g->accessor_states[i].sparse;
    RST_TRY(known->values ? RST_OK : rst_gltf_locate(g, read_sparse(g, i, known), "accessors", i));
    *found = known->vertices != NULL;
    *out = *found ? *known : *out;
    return RST_OK;
}
