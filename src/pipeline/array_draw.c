/* Records a draw of vertex arrays: decides for each source whether it comes from the shader, from
 * an array as it is, or from an array that must be converted. */
#include "base/float_mode.h"
#include "device/state.h"
#include "pipeline/recording.h"
#include "pipeline/vertex_cache.h"
#include "pipeline/view.h"

#define ROW_OF(member) (offsetof(rst_vertices, member) / sizeof(float[RST_MAX_VERTICES]))
_Static_assert(ROW_OF(clip_distance) <= UINT8_MAX, "a program_output can name every row");
_Static_assert((int)RST_ATTRIBUTE_VARYINGS0 == SOURCE_VARYINGS &&
                   (int)RST_ATTRIBUTE_EDGE_FLAG == SOURCE_EDGE_FLAG,
               "an attribute passes through as the source of the same number");

enum {
    PASSED_ATTRIBUTES = (2 << RST_ATTRIBUTE_EDGE_FLAG) - 1,
    VARYING_SOURCES = (1 << SOURCE_POINT_SIZE) - (1 << SOURCE_VARYINGS),
    COLOR_SOURCES = 1 << SOURCE_DIFFUSE | 1 << SOURCE_SPECULAR,
};

typedef struct program_builder {
    rst_device *device;
    const rst_array_draw *draw;
    const rst_vertex_shader *shader; /* never NULL */
    vertex_program *program;
    uint32_t instance_count;
    uint32_t first_vertex, end_vertex; /* those that a copy must hold */
    uint32_t supplied;                 /* a bit for each attribute */
    uint32_t passed;                   /* those that go to the device */
    uint32_t readable_positions;
    rst_attribute sources[SOURCE_BACK_DIFFUSE];
} program_builder;

static size_t element_size(const rst_vertex_array *array)
{
    static const uint8_t sizes[] = {
        [RST_FLOAT] = 4,   [RST_DOUBLE] = 8,  [RST_INT8] = 1,    [RST_UINT8] = 1,
        [RST_INT16] = 2,   [RST_UINT16] = 2,  [RST_INT32] = 4,   [RST_UINT32] = 4,
        [RST_SNORM8] = 1,  [RST_UNORM8] = 1,  [RST_SNORM16] = 2, [RST_UNORM16] = 2,
        [RST_SNORM32] = 4, [RST_UNORM32] = 4, [RST_ARGB] = 1};
    return (size_t)array->components * sizes[array->type];
}

static void add_source(vertex_program *program, size_t source, size_t size)
{
    program->layout.sizes[source] = (uint8_t)size;
    program->layout.present |= (uint16_t)(1 << source);
}

static void add_output(vertex_program *program, size_t source, size_t first_row, size_t size)
{
    add_source(program, source, size);
    program->computed |= (uint16_t)(1 << source);
    program->outputs[program->output_count++] =
        (program_output){(uint8_t)source, (uint8_t)first_row};
}

static rst_result check_shader(rst_context *ctx, const rst_vertex_shader *shader,
                               const draw_context *context)
{
    const int planes = context->planes ? context->planes->count : 0;
    RST_REQUIRE(ctx, shader->shade, "the vertex shader has no function");
    RST_REQUIRE(ctx, shader->outputs < 2 * RST_WRITES_UV1,
                "the vertex shader's outputs have an unknown bit");
    RST_REQUIRE(ctx, (unsigned)shader->varyings <= RST_MAX_VARYINGS,
                "the vertex shader writes %d varyings; the most is %d", shader->varyings,
                RST_MAX_VARYINGS);
    RST_REQUIRE(
        ctx, shader->clip_distances >= 0 && shader->clip_distances <= RST_MAX_CLIP_PLANES - planes,
        "%d clip distances and %d clip planes are more than %d", shader->clip_distances, planes,
        RST_MAX_CLIP_PLANES);
    RST_REQUIRE(ctx, !planes || !(shader->outputs & RST_WRITES_POSITION),
                "clip planes cannot follow a shader that writes positions; have it write clip "
                "distances instead");
    return RST_OK;
}

/* Returns the sources that the shader writes, whether or not they are wanted. */
static uint32_t add_shader(program_builder *self, int wanted_varyings)
{
    static const struct {
        uint8_t needs, source, first_row, size;
    } outputs[] = {
        {RST_WRITES_DIFFUSE, SOURCE_DIFFUSE, ROW_OF(diffuse), 4},
        {RST_WRITES_SPECULAR, SOURCE_SPECULAR, ROW_OF(specular), 4},
        {RST_WRITES_UV0, SOURCE_UV, ROW_OF(uv[0]), 8},
        {RST_WRITES_UV1, SOURCE_SECOND_UV, ROW_OF(uv[1]), 8},
        {RST_WRITES_POINT_SIZE, SOURCE_POINT_SIZE, ROW_OF(point_size), 4},
        {RST_WRITES_BACK_COLORS | RST_WRITES_DIFFUSE, SOURCE_BACK_DIFFUSE, ROW_OF(back_diffuse), 4},
        {RST_WRITES_BACK_COLORS | RST_WRITES_SPECULAR, SOURCE_BACK_SPECULAR, ROW_OF(back_specular),
         4},
    };
    const rst_vertex_shader *shader = self->shader;
    vertex_program *program = self->program;
    for (size_t i = 0; shader->outputs > RST_WRITES_POSITION && i < RST_COUNT(outputs); i++) {
        if ((shader->outputs & outputs[i].needs) == outputs[i].needs) {
            add_output(program, outputs[i].source, outputs[i].first_row, outputs[i].size);
        }
    }
    const size_t varyings = (size_t)RST_MIN(shader->varyings, wanted_varyings);
    if (varyings) {
        add_output(program, SOURCE_VARYINGS, ROW_OF(varying),
                   rst_round_up(varyings, 4) * sizeof(float));
        program->layout.varying_counts[0] = program->wanted_varyings = (uint8_t)varyings;
    }
    program->writes_positions = shader->outputs & RST_WRITES_POSITION;
    program->distance_count = (uint8_t)shader->clip_distances;
    program->shapes_geometry = shader->outputs & RST_WRITES_POSITION || shader->clip_distances;
    if (program->shapes_geometry || program->computed) {
        rst_vertex_fn *variant = shader->variants[rst_context_isa(self->device->ctx)];
        program->shade = variant ? variant : shader->shade;
    }
    return program->computed | (shader->varyings ? VARYING_SOURCES : 0) |
           (program->writes_positions ? 1 << SOURCE_POSITIONS : 0);
}

static rst_result check_array(const program_builder *self, const rst_vertex_array *array)
{
    rst_context *ctx = self->device->ctx;
    RST_REQUIRE(ctx, (unsigned)array->attribute < RST_MAX_ATTRIBUTES,
                "its attribute is %d; it must be below %d", array->attribute, RST_MAX_ATTRIBUTES);
    RST_REQUIRE(ctx, !(self->supplied >> array->attribute & 1), "attribute %d has an array already",
                array->attribute);
    RST_REQUIRE(ctx, (unsigned)array->type <= RST_ARGB, "%d is not an rst_component",
                (int)array->type);
    const bool may_be_long = (VARYING_SOURCES & ~self->shader->inputs) >> array->attribute & 1 &&
                             array->type == RST_FLOAT && !array->divisor;
    RST_REQUIRE(ctx,
                array->components >= (array->type == RST_ARGB ? 4 : 1) &&
                    array->components <= (may_be_long ? RST_MAX_VARYINGS : 4),
                "it cannot have %d components", array->components);
    RST_REQUIRE(ctx, array->stride <= PTRDIFF_MAX || array->stride == RST_CONSTANT,
                "its stride is %zu", array->stride);
    RST_REQUIRE(ctx, array->data || !self->draw->vertex_count, "its data is missing");
    return RST_OK;
}

/* The size of the source if the device can read the array as it is, or else 0. */
static size_t direct_size(const rst_vertex_array *array)
{
    static const uint8_t least_floats[SOURCE_BACK_DIFFUSE] = {
        [SOURCE_POSITIONS] = 3, [SOURCE_UV] = 2, [SOURCE_SECOND_UV] = 2};
    const int source = array->attribute;
    if (array->divisor) {
        return 0;
    }
    if (COLOR_SOURCES >> source & 1) {
        bool is_bytes =
            array->type == RST_ARGB || (array->type == RST_UNORM8 && array->components == 4);
        return is_bytes ? sizeof(uint32_t) : 0;
    }
    if (array->type != RST_FLOAT || array->components < least_floats[source]) {
        return 0;
    }
    const bool whole = (VARYING_SOURCES | 1 << SOURCE_POSITIONS) >> source & 1;
    return sizeof(float) * (size_t)(whole ? array->components : RST_MAX(least_floats[source], 1));
}

/* As vertex_shading.c packs it. */
static uint32_t pack_color(const void *floats, int components)
{
    float rgba[4] = {0, 0, 0, 1};
    memcpy(rgba, floats, (size_t)components * sizeof *rgba);
    uint32_t packed = 0;
    for (size_t c = 0; c < 4; c++) {
        float rounded = RST_CLAMP(rgba[c], 0.0f, 1.0f) * 255 + 0x1p23f;
        packed |= (rst_float_bits(rounded) & 255) << (c == 3 ? 24 : 16 - 8 * c);
    }
    return packed;
}

/* True if it needs converting. */
static bool pass_through(program_builder *self, const rst_vertex_array *array, rst_attribute values)
{
    static const uint8_t converted_sizes[SOURCE_BACK_DIFFUSE] = {16, 4,  4,  8, 8, 16,
                                                                 16, 16, 16, 4, 4};
    vertex_program *program = self->program;
    const size_t source = (size_t)array->attribute;
    size_t size = direct_size(array);
    if (COLOR_SOURCES >> source & 1 && size && array->type == RST_UNORM8) {
        program->rgba_sources |= (uint8_t)(1 << source);
    } else if (COLOR_SOURCES >> source & 1 && array->type == RST_FLOAT && !values.stride &&
               values.data) {
        uint32_t *color = &program->constant_colors[source - SOURCE_DIFFUSE];
        *color = pack_color(values.data, array->components);
        values.data = color;
        size = sizeof *color;
    }
    if (VARYING_SOURCES >> source & 1) {
        program->layout.varying_counts[source - SOURCE_VARYINGS] = (uint8_t)array->components;
    }
    if (size) {
        add_source(program, source, size);
        self->sources[source] = values;
        return false;
    }
    add_output(program, source, ROW_OF(attribute) + 4 * source, converted_sizes[source]);
    program->shapes_geometry |= source == SOURCE_POSITIONS;
    return true;
}

static rst_result add_array(program_builder *self, const rst_vertex_array *array)
{
    vertex_program *program = self->program;
    RST_TRY(check_array(self, array));
    const uint32_t bit = 1u << array->attribute;
    const size_t size = element_size(array);
    const bool constant = array->stride == RST_CONSTANT;
    rst_attribute values = {array->data, constant ? 0 : array->stride ? array->stride : size};
    uint32_t count = array->divisor ? (self->instance_count - 1) / array->divisor + 1
                                    : (uint32_t)self->draw->vertex_count;
    RST_REQUIRE(self->device->ctx, constant || !array->count || array->count >= count,
                "it has %zu elements, but the draw takes %u", array->count, count);
    self->supplied |= bit;
    bool is_read = program->shade && self->shader->inputs & bit;
    if (!is_read && !(self->passed & bit)) {
        return RST_OK;
    }
    if (array->copy && count) {
        count = array->divisor ? count : self->end_vertex;
        values = rst_copy_elements(self->device, values, size,
                                   array->divisor ? 0 : self->first_vertex, count);
        if (!values.data) {
            return rst_out_of_memory(self->device->ctx);
        }
    }
    if (array->attribute == RST_ATTRIBUTE_POSITION) {
        self->readable_positions = count;
    }
    if (self->passed & bit) {
        is_read |= pass_through(self, array, values);
    }
    if (is_read) {
        program->arrays[program->array_count++] = (array_reader){values,
                                                                 count,
                                                                 array->divisor,
                                                                 (uint8_t)array->attribute,
                                                                 (uint8_t)array->type,
                                                                 (uint8_t)array->components,
                                                                 (uint8_t)size};
    }
    return RST_OK;
}

/* Copies hold only the vertices that the indices span, as a draw may take a few of a long array. */
static void find_used_vertices(program_builder *self, const draw_elements *elements)
{
    bool copies = false;
    for (size_t i = 0; i < self->draw->array_count; i++) {
        const rst_vertex_array *array = &self->draw->arrays[i];
        copies |= array->copy && !array->divisor && array->stride != RST_CONSTANT;
    }
    self->first_vertex = 0;
    self->end_vertex = (uint32_t)elements->vertex_count;
    if (copies && elements->indices && elements->index_count && elements->vertex_count) {
        uint32_t range[2];
        RST_SELECT_KERNELS(rst_geometry, rst_context_isa(self->device->ctx))
            ->find_index_range(elements->indices, elements->index_size, elements->index_count,
                               range);
        self->end_vertex = RST_MIN(range[1], self->end_vertex - 1) + 1;
        self->first_vertex = RST_MIN(range[0], self->end_vertex - 1);
    } else if (elements->indices && !elements->index_count) {
        self->end_vertex = RST_MIN(self->end_vertex, 1);
    }
}

static rst_result build_program(program_builder *self, const draw_context *context)
{
    rst_context *ctx = self->device->ctx;
    vertex_program *program = self->program;
    const rst_shader *pixel_shader = context->state->shader;
    /* A device of the user's may read varyings whatever the state says. */
    const int wanted = self->device->waves ? rst_state_varyings(context->state) : RST_MAX_VARYINGS;
    const bool has_modes = context->setup->modes[0] || context->setup->modes[1];
    uint32_t unwanted = (wanted ? 0 : VARYING_SOURCES) | (has_modes ? 0 : 1 << SOURCE_EDGE_FLAG);
    if (self->draw->shader) {
        RST_TRY(check_shader(ctx, self->shader, context));
        unwanted |= add_shader(self, wanted);
    }
    self->passed = PASSED_ATTRIBUTES & ~unwanted;
    for (size_t i = 0; i < self->draw->array_count; i++) {
        rst_result result = add_array(self, &self->draw->arrays[i]);
        if (result != RST_OK) {
            return rst_fail(ctx, result, "array %zu: %s", i, rst_error_message(ctx));
        }
    }
    const uint32_t missing = (self->shader->inputs | !program->writes_positions) & ~self->supplied;
    RST_REQUIRE(ctx, !missing, "the draw needs an array for attribute %d%s", __builtin_ctz(missing),
                missing & 1 ? ", the position" : "");

    vertex_layout *layout = &program->layout;
    FOR_EACH_BIT (source, USUAL_SOURCES & ~layout->present & ~1u) {
        add_source(program, source, COLOR_SOURCES >> source & 1 ? 4 : 8);
        self->sources[source] = absent_source(source).values;
    }
    size_t varyings = 0;
    for (size_t i = 0; i < RST_MAX_VARYING_STREAMS; i++) {
        RST_REQUIRE(ctx, !i || !layout->varying_counts[i] || layout->varying_counts[i - 1],
                    "the draw has RST_ATTRIBUTE_VARYINGS%zu, but not the one before it", i);
        varyings += layout->varying_counts[i];
    }
    RST_REQUIRE(ctx, varyings <= RST_MAX_VARYINGS, "the draw has %zu varyings; the most is %d",
                varyings, RST_MAX_VARYINGS);
    RST_REQUIRE(ctx, !pixel_shader || (size_t)pixel_shader->varyings <= varyings,
                "the shader reads %d varyings, but the draw has %zu", pixel_shader->varyings,
                varyings);
    layout->varying_count = (uint8_t)varyings;
    return RST_OK;
}

/* Leaves NULL when out of memory. */
static bool copy_uniforms(rst_context *ctx, rst_arena *arena, const void **uniforms, size_t size)
{
    if (!size || !*uniforms) {
        return true;
    }
    void *copy = rst_arena_alloc(ctx, arena, size);
    *uniforms = copy ? memcpy(copy, *uniforms, size) : NULL;
    return copy != NULL;
}

static bool copy_borrowed(rst_device *device, const rst_array_draw *draw, vertex_program *program,
                          draw_record *record)
{
    rst_draw_queue *queue = &device->queue;
    if (draw->copy_indices && draw->indices) {
        record->indices =
            rst_copy_elements(device, (rst_attribute){draw->indices, draw->index_size},
                              draw->index_size, 0, draw->index_count)
                .data;
    }
    program->uniforms = draw->uniforms;
    record->uniforms = draw->pixel_uniforms;
    return (record->indices || !draw->indices) &&
           copy_uniforms(device->ctx, &queue->arena, &program->uniforms,
                         program->shade ? draw->uniform_size : 0) &&
           copy_uniforms(device->ctx, &queue->pixel_arena, &record->uniforms,
                         draw->pixel_uniform_size);
}

rst_result rst_record_arrays(rst_device *device, const draw_context *context,
                             const rst_array_draw *draw)
{
    static const rst_vertex_shader no_shader;
    rst_context *ctx = device->ctx;
    draw_elements elements = {draw->primitive,  draw->vertex_count, draw->indices,
                              draw->index_size, draw->index_count,  draw->prepared};
    RST_TRY(check_elements(ctx, &elements));
    RST_REQUIRE(ctx,
                draw->array_count <= RST_MAX_ATTRIBUTES && (draw->arrays || !draw->array_count),
                "a draw takes a list of 0 to %d arrays", RST_MAX_ATTRIBUTES);
    vertex_program *program =
        queue_alloc(device, sizeof *program + draw->array_count * sizeof(array_reader));
    if (!program) {
        return rst_out_of_memory(ctx);
    }
    memset(program, 0, sizeof *program);
    program_builder builder; /* too large to clear for every draw */
    builder.device = device;
    builder.draw = draw;
    builder.shader = draw->shader ? draw->shader : &no_shader;
    builder.program = program;
    builder.instance_count = RST_MAX(draw->instance_count, 1);
    builder.supplied = builder.readable_positions = 0;
    builder.sources[SOURCE_POSITIONS] = (rst_attribute){0};
    find_used_vertices(&builder, &elements);
    RST_TRY(build_program(&builder, context));

    const uint32_t direct = (program->layout.present & ~program->computed) | 1 << SOURCE_POSITIONS;
    draw_record *record = create_record(device, context, &elements, direct);
    if (!record || !copy_borrowed(device, draw, program, record)) {
        return rst_out_of_memory(ctx);
    }
    RST_REQUIRE(ctx,
                !__builtin_mul_overflow(record->instance_primitives, builder.instance_count,
                                        &record->primitive_count),
                "a draw's instances must have fewer than 2^32 primitives in all");
    FOR_EACH_BIT (source, direct) {
        record->sources[source].values = builder.sources[source];
        record->sources[source].layer = NULL;
    }
    record->layout = &program->layout;
    record->program = program;
    record->computes_attributes = program->computed;
    record->readable_count = builder.readable_positions;
    record->id = draw->id;
    record->id_step = draw->id_step;
    record->sorts = draw->sort;
    RST_TRY(enqueue_record(device, record, draw->prepared));
    device->queue.draw_count++;
    return RST_OK;
}

rst_result rst_view_draw_arrays(rst_view *view, const rst_array_draw *draw)
{
    RST_FLOAT_SCOPE;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(view->ctx, view_is_open(view), "rst_view_draw_arrays needs rst_view_begin");
    RST_REQUIRE(view->ctx, draw, "rst_view_draw_arrays needs a draw");
    const rst_stage *stages = view->state.stages;
    const rst_texture *const textures[2] = {stages[0].texture, stages[1].texture};
    draw_context context = {&view->state};
    RST_TRY(view_number_state(view, &view->state, textures, &context.state_number));
    RST_TRY(rst_view_homogeneous_context(view, draw->matrix, &context));
    return rst_record_arrays(view->device, &context, draw);
}
