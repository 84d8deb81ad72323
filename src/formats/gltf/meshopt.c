/* Decodes the buffer views that EXT_meshopt_compression and KHR_meshopt_compression pack. The
 * second adds version 1 of the vertex codec and the COLOR filter, which older libraries lack. */
#include "formats/gltf/gltf.h"

#if RST_WITH_MESHOPT
#include <meshoptimizer.h>

enum {
    VERTEX_CODEC_1 = 0xa1 /* a stream's first byte */
};

/* The library asserts what is checked here. */
static bool decode_meshopt(const cJSON *json, rst_bytes packed, size_t count, size_t stride,
                           void *out)
{
    if (json_is(json, "mode", "TRIANGLES")) {
        return (stride == 2 || stride == 4) && count % 3 == 0 &&
               meshopt_decodeIndexBuffer(out, count, stride, packed.data, packed.size) == 0;
    }
    if (json_is(json, "mode", "INDICES")) {
        return (stride == 2 || stride == 4) &&
               meshopt_decodeIndexSequence(out, count, stride, packed.data, packed.size) == 0;
    }
    if (!json_is(json, "mode", "ATTRIBUTES") || stride % 4 != 0 ||
        meshopt_decodeVertexBuffer(out, count, stride, packed.data, packed.size) != 0) {
        return false;
    }
    if (json_is(json, "filter", "OCTAHEDRAL") && stride <= 8) {
        meshopt_decodeFilterOct(out, count, stride);
    } else if (json_is(json, "filter", "QUATERNION") && stride == 8) {
        meshopt_decodeFilterQuat(out, count, stride);
    } else if (json_is(json, "filter", "EXPONENTIAL")) {
        meshopt_decodeFilterExp(out, count, stride);
#if MESHOPTIMIZER_VERSION >= 250
    } else if (json_is(json, "filter", "COLOR") && stride <= 8) {
        meshopt_decodeFilterColor(out, count, stride);
#endif
    } else {
        return json_is(json, "filter", "") || json_is(json, "filter", "NONE");
    }
    return true;
}

rst_result rst_gltf_decode_meshopt(gltf *g, const cJSON *json, rst_bytes packed, size_t count,
                                   size_t stride, void *out)
{
    bool new_codec =
        json_is(json, "mode", "ATTRIBUTES") && packed.size && *packed.data == VERTEX_CODEC_1;
    int needed = json_is(json, "filter", "COLOR") ? 250 : new_codec ? 230 : 0;
    if (needed > MESHOPTIMIZER_VERSION) {
        return RST_FAIL(g->reader, RST_ERR_UNSUPPORTED,
                        "its KHR_meshopt_compression needs meshoptimizer 0.%d, and this build has "
                        "0.%d; pack it with EXT_meshopt_compression",
                        needed / 10, MESHOPTIMIZER_VERSION / 10);
    }
    RST_EXPECT(g->reader, decode_meshopt(json, packed, count, stride, out),
               "the meshopt data is damaged");
    return RST_OK;
}

#else

rst_result rst_gltf_decode_meshopt(gltf *g, const cJSON *json, rst_bytes packed, size_t count,
                                   size_t stride,
                                   void *out) /* NOLINT(readability-non-const-parameter) */
{
    (void)json, (void)packed, (void)count, (void)stride, (void)out;
    return RST_FAIL(g->reader, RST_ERR_UNSUPPORTED,
                    "it uses meshopt compression, and this build was made without meshoptimizer");
}

#endif
