/* Finds the bytes of buffers and buffer views. */
#include "formats/gltf/gltf.h"

enum {
    BEST_MESHOPT_RATIO = 128 /* its vertex codec reaches 64 */
};

/* Either alphabet; line breaks and padding are skipped. */
static size_t decode_base64(const char *text, uint8_t *out)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256] = {['-'] = 63, ['_'] = 64}; /* plus one */
    for (uint8_t i = 0; i < 64; i++) {
        values[(uint8_t)digits[i]] = i + 1;
    }
    size_t size = 0;
    for (uint32_t bits = 0, count = 0; *text; text++) {
        uint32_t value = values[(uint8_t)*text];
        if (value) {
            bits = bits << 6 | (value - 1);
            count += 6;
        }
        if (count >= 8) {
            count -= 8;
            out[size++] = (uint8_t)(bits >> count);
        }
    }
    return size;
}

rst_result rst_gltf_uri(gltf *g, const char *uri, rst_bytes *out)
{
    if (!rst_after_prefix(uri, "data:")) {
        return rst_keep_reference(g->reader, uri, out);
    }
    char *comma = strchr(uri, ',');
    RST_EXPECT(g->reader, comma && comma - uri >= 11 && rst_after_prefix(comma - 6, "base64"),
               "a data URI is not base64");
    if (strchr(comma, '%')) {
        rst_decode_percents(comma);
    }
    uint8_t *data = rst_model_alloc(g->model, strlen(comma) / 4 + 1, 3);
    RST_NEED(g->reader, data);
    *out = (rst_bytes){data, decode_base64(comma + 1, data)};
    return RST_OK;
}

/* The range that a view or its compression extension names. */
static rst_result buffer_range(gltf *g, const cJSON *view, rst_bytes *out)
{
    size_t index = 0;
    RST_TRY(rst_gltf_index(g, json_get(view, "buffer"), &g->buffers, true, &index));
    rst_bytes *buffer = &g->buffer_bytes[index];
    const char *uri = json_string(g->buffers.items[index], "uri");
    if (!buffer->data && *uri) {
        rst_result result = rst_gltf_uri(g, uri, buffer);
        RST_TRY(result == RST_ERR_IO ? RST_FAIL(g->reader, RST_ERR_IO, "the buffer %s",
                                                rst_error_message(g->reader->ctx))
                                     : result);
    } else if (!buffer->data && index == 0) {
        *buffer = g->binary_chunk;
    }
    RST_EXPECT(g->reader, buffer->data, "buffers[%zu] has no data", index);
    uint64_t offset = json_size(view, "byteOffset", 0);
    uint64_t length = json_size(view, "byteLength", 0);
    if (offset + length > buffer->size) {
        bool external = *uri && !rst_after_prefix(uri, "data:");
        bool pointer =
            buffer->size > 23 && memcmp(buffer->data, "version https://git-lfs", 23) == 0;
        RST_EXPECT(g->reader, !pointer, "\"%.300s\" is a Git LFS pointer; run 'git lfs pull'", uri);
        return RST_FAIL(g->reader, RST_ERR_FORMAT,
                        "%.300s is truncated: it has %zu bytes, but %" PRIu64 " are needed",
                        external ? uri : "the buffer", buffer->size, offset + length);
    }
    *out = (rst_bytes){buffer->data + offset, (size_t)length};
    return RST_OK;
}

static rst_result unpack_view(gltf *g, const cJSON *json, rst_bytes *out)
{
    rst_bytes packed = {0};
    RST_TRY(buffer_range(g, json, &packed));
    uint64_t count = json_size(json, "count", 0);
    uint64_t stride = json_size(json, "byteStride", 0);
    RST_EXPECT(g->reader,
               stride > 0 && stride <= 256 && count * stride / BEST_MESHOPT_RATIO <= packed.size,
               "the meshopt data cannot hold %" PRIu64 " elements of %" PRIu64 " bytes", count,
               stride);
    RST_TRY(RST_CHARGE(g->reader, unpacked_bytes, count * stride));
    uint8_t *data = rst_model_alloc(g->model, (size_t)RST_MIN(count, SIZE_MAX), (size_t)stride);
    RST_NEED(g->reader, data);
    RST_TRY(rst_gltf_decode_meshopt(g, json, packed, (size_t)count, (size_t)stride, data));
    *out = (rst_bytes){data, (size_t)(count * stride)};
    return RST_OK;
}

/* Whether a compressed view's own buffer holds the same bytes uncompressed. */
static bool has_fallback(const gltf *g, const cJSON *view)
{
    uint64_t index = json_size(view, "buffer", 0);
    return index < g->buffers.count && !json_is(g->buffers.items[index], "uri", "");
}

rst_result rst_gltf_view(gltf *g, const cJSON *owner, rst_bytes *out, uint64_t *stride)
{
    size_t index = 0;
    RST_TRY(rst_gltf_index(g, json_get(owner, "bufferView"), &g->views, true, &index));
    const cJSON *json = g->views.items[index];
    rst_bytes *bytes = &g->view_bytes[index];
    if (!bytes->data) {
        const cJSON *meshopt = json_extension(json, "EXT_meshopt_compression");
        meshopt = meshopt ? meshopt : json_extension(json, "KHR_meshopt_compression");
        rst_result result = meshopt ? unpack_view(g, meshopt, bytes) : buffer_range(g, json, bytes);
        if (result == RST_ERR_UNSUPPORTED && has_fallback(g, json)) {
            result = buffer_range(g, json, bytes);
        }
        RST_TRY(result);
    }
    *out = *bytes;
    if (stride) {
        *stride = json_size(json, "byteStride", 0);
    }
    return RST_OK;
}
