/* The rarer steps of recording a draw: bounds and copies. */
#include "pipeline/recording.h"

#include "math/formulas.h"

enum {
    /* Testing bounds costs as much as transforming this many triangles. */
    LEAST_CULLED_TRIANGLES = 32,
    /* A smaller mesh is left to the threads, as recording is serial. */
    LEAST_EARLY_CULLED_TRIANGLES = 1024,
};

static bool bounds_apply(const draw_record *record, const rst_prepared *mesh)
{
    const draw_source *positions = &record->sources[SOURCE_POSITIONS];
    return record->primitive_count >= LEAST_CULLED_TRIANGLES && !record_is_instanced(record) &&
           !(record->program && record->program->writes_positions) && !positions->layer &&
           positions->values.data == mesh->positions.data &&
           positions->values.stride == mesh->positions.stride &&
           record->layout->sizes[SOURCE_POSITIONS] == sizeof(rst_vec3) &&
           record->reject == CLIP_REJECT && !record->setup->exact &&
           record->setup->kind != SETUP_ON_SCREEN;
}

bool rst_record_take_bounds(draw_record *record, const rst_prepared *prepared)
{
    if (!bounds_apply(record, prepared)) {
        return true;
    }
    record->bounds = record->sorts ? NULL : prepared;
    if (!record->sorts && record->primitive_count < LEAST_EARLY_CULLED_TRIANGLES) {
        return true;
    }
    rst_frustum frustum = rst_setup_frustum(record->setup, record->matrix, prepared->extent);
    return !(box_outside(&frustum, lane_vec3_splat(prepared->whole.min),
                         lane_vec3_splat(prepared->whole.max)) > 0);
}

rst_attribute rst_copy_elements(rst_device *device, rst_attribute from, size_t size, size_t first,
                                size_t end)
{
    const size_t count = from.stride ? end - first : 1;
    const size_t stride = from.stride <= size + size / 2 ? from.stride : size; /* small gaps stay */
    size_t bytes = 0;
    bool fits =
        !__builtin_mul_overflow(RST_MAX(count, 1) - 1, stride, &bytes) && bytes < SIZE_MAX - size;
    char *copy = fits ? queue_alloc(device, bytes + size) : NULL;
    if (!copy) {
        return (rst_attribute){0};
    }
    from.data = (const char *)from.data + first * from.stride;
    if (stride != from.stride) {
        copy_values(copy, from, size, NULL, count);
    } else if (count) {
        memcpy(copy, from.data, bytes + size);
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer could not go before its array */
    return (rst_attribute){(const void *)((uintptr_t)copy - first * stride), stride};
}
