/* The original's work vertices: positions in classic clip space with their codes, which its layers
 * could read and change, and by which it dropped a whole draw. */
#include "pipeline/classic_work.h"

#include "base/float_mode.h"
#include "pipeline/classic_transform.h"

/* As a draw transforms them. */
static rst_transform_desc describe_transform(const draw_context *context, rst_work_vertex *out)
{
    const rst_volume volume = context->setup->volume;
    return (rst_transform_desc){.matrix = context->matrix,
                                .sum_backwards = volume.orthographic,
                                .fourth =
                                    volume.orthographic ? RST_FOURTH_ONE : RST_FOURTH_RECIPROCAL,
                                .points = &out->point,
                                .point_stride = sizeof *out,
                                .codes = &out->code,
                                .code_stride = sizeof *out,
                                .volume = volume};
}

rst_result rst_make_work_vertices(rst_device *device, const draw_context *context,
                                  rst_stream positions, size_t count, rst_stream *out)
{
    const size_t distinct = positions.stride ? count : RST_MIN(count, 1);
    rst_work_vertex *vertices = distinct < SIZE_MAX / sizeof *vertices
                                    ? queue_alloc(device, (distinct + 1) * sizeof *vertices)
                                    : NULL;
    if (!vertices) {
        return rst_out_of_memory(device->ctx);
    }
    rst_transform_desc desc = describe_transform(context, vertices);
    desc.count = distinct;
    desc.input = positions.data;
    desc.input_stride = positions.stride;
    *out = (rst_stream){vertices, count, positions.stride ? sizeof *vertices : 0};
    return rst_transform(device->ctx, &desc);
}

bool rst_draw_is_rejected(const rst_context *ctx, const draw_context *context,
                          const draw_elements *elements, rst_stream positions)
{
    enum {
        STEP = 16
    }; /* most draws show within their first few vertices that they are not */
    rst_vec3 gathered[STEP];
    rst_work_vertex vertices[STEP];
    rst_transform_desc desc = describe_transform(context, vertices);
    desc.input = gathered;
    desc.input_stride = sizeof gathered[0];
    uint32_t shared = elements->index_count ? RST_CLIP_REJECT : 0;
    for (size_t first = 0; shared && first < elements->index_count; first += STEP) {
        const size_t count = RST_MIN(STEP, elements->index_count - first);
        for (size_t i = 0; i < count; i++) {
            size_t vertex = elements->indices
                                ? read_index(elements->indices, elements->index_size, first + i)
                                : first + i;
            if (vertex >= elements->vertex_count) {
                return false; /* the draw goes on, to be reported */
            }
            memcpy(&gathered[i], (const char *)positions.data + vertex * positions.stride,
                   sizeof gathered[i]);
        }
        RST_SELECT_KERNELS(rst_transformer, rst_context_isa(ctx))->transform(&desc, 0, count);
        for (size_t i = 0; i < count; i++) {
            shared &= vertices[i].code;
        }
    }
    return shared != 0;
}

rst_result rst_work_vertex_update(const rst_volume *volume, rst_work_vertex *vertex)
{
    RST_FLOAT_SCOPE;
    if (!volume || !rst_volume_is_valid(volume) || !vertex) {
        return RST_ERR_ARGUMENT;
    }
    const geometry_setup setup = {.volume = *volume};
    rst_transform_desc desc = describe_transform(&(draw_context){.setup = &setup}, vertex);
    desc.input = &vertex->point;
    desc.input_stride = sizeof *vertex;
    rst_transformer_portable.transform(&desc, 0, 1);
    return RST_OK;
}
