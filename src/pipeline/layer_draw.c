/* Records a draw with a material: walks its chain, and leaves a record for each draw layer. */
#include "base/float_mode.h"
#include "pipeline/classic_work.h"
#include "pipeline/material.h"
#include "pipeline/recording.h"
#include "pipeline/view.h"

/* What a layer provides in this draw. */
typedef struct layer_output {
    rst_stream values;
    const deferred_layer *layer; /* instead of the values */
} layer_output;

typedef struct chain_walk {
    rst_view *view;
    const rst_material *material;
    const rst_draw *draw;
    draw_elements elements;
    draw_context context; /* its state is the view's, until a layer changes it */
    const draw_record *first_pass;
    bool stopped;
    rst_state changed_state;
    rst_stream streams[RST_MAX_STREAMS];
    layer_output outputs[RST_MAX_LAYERS];
} chain_walk;

static rst_state *own_state(chain_walk *walk)
{
    if (walk->context.state != &walk->changed_state) {
        walk->changed_state = *walk->context.state;
        walk->context.state = &walk->changed_state;
    }
    return &walk->changed_state;
}

RST_INLINE rst_result take_stream(chain_walk *walk, const rst_layer_stream *wanted, int slot,
                                  rst_stream *out)
{
    rst_context *ctx = walk->view->ctx;
    const size_t vertex_count = walk->draw->vertex_count;
    const char *name = wanted->name ? wanted->name : "unnamed";
    rst_stream stream = walk->draw->streams[slot];
    if (stream.stride == RST_CONSTANT) {
        stream = (rst_stream){stream.data, wanted->table ? 1 : vertex_count, 0};
    } else {
        stream.stride = stream.stride ? stream.stride : wanted->element_size;
        RST_REQUIRE(ctx, stream.stride >= wanted->element_size && stream.stride <= PTRDIFF_MAX,
                    "stream %d (%s) has a stride of %zu, but elements of %zu bytes", slot, name,
                    stream.stride, wanted->element_size);
    }
    RST_REQUIRE(ctx, stream.data || (wanted->table ? stream.count : vertex_count) == 0,
                "stream %d (%s) is missing", slot, name);
    RST_REQUIRE(ctx, wanted->table || stream.count >= vertex_count,
                "stream %d (%s) has %zu elements, but the draw has %zu vertices", slot, name,
                stream.count, vertex_count);
    if (RST_UNLIKELY(walk->draw->copy) && stream.data) {
        stream.count = wanted->table ? stream.count : vertex_count;
        rst_attribute copy =
            rst_copy_elements(walk->view->device, (rst_attribute){stream.data, stream.stride},
                              wanted->element_size, 0, stream.count);
        if (!copy.data) {
            return rst_out_of_memory(ctx);
        }
        stream = (rst_stream){copy.data, stream.count, copy.stride};
    }
    *out = stream;
    return RST_OK;
}

static void *allocate(rst_view *view, size_t count, size_t size)
{
    size_t bytes = 0;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : queue_alloc(view->device, bytes);
}

/* Runs a layer on the draw's vertex list, or on all its vertices. */
static rst_result run_now(chain_walk *walk, const rst_layer *layer, rst_layer_call *call,
                          layer_output *out)
{
    const rst_draw *draw = walk->draw;
    const size_t size = layer->output_size;
    call->count = draw->vertex_list ? draw->vertex_list_count : draw->vertex_count;
    size_t padded = rst_round_up(call->count, 16);
    uint32_t *vertices = allocate(walk->view, padded, sizeof *vertices);
    char *computed = allocate(walk->view, padded, size);
    char *values = draw->vertex_list ? allocate(walk->view, draw->vertex_count, size) : computed;
    if (!vertices || !computed || !values) {
        return rst_out_of_memory(walk->view->ctx);
    }
    for (size_t i = 0; i < padded; i++) {
        size_t place = RST_MIN(i, call->count - 1);
        vertices[i] = draw->vertex_list ? draw->vertex_list[place] : (uint32_t)place;
    }
    call->vertices = vertices;
    call->output = computed;
    if (call->count) {
        layer->run(call);
    }
    if (draw->vertex_list) {
        memset(values, 0, draw->vertex_count * size);
        for (size_t i = 0; i < call->count; i++) {
            memcpy(values + vertices[i] * size, computed + i * size, size);
        }
    }
    *out = (layer_output){{values, draw->vertex_count, size}};
    return RST_OK;
}

static rst_result defer_layer(chain_walk *walk, const bound_layer *bound,
                              const rst_layer_call *call, layer_output *out)
{
    size_t stream_bytes = bound->stream_count * sizeof(rst_stream);
    size_t dependency_bytes = bound->dependency_count * sizeof(rst_stream);
    deferred_layer *deferred =
        allocate(walk->view, 1, sizeof *deferred + stream_bytes + dependency_bytes);
    if (!deferred) {
        return rst_out_of_memory(walk->view->ctx);
    }
    deferred->run = bound->layer.run;
    deferred->call = *call;
    deferred->object = *call->object;
    deferred->camera = *call->camera;
    deferred->call.object = &deferred->object;
    deferred->call.camera = &deferred->camera;
    deferred->call.streams = memcpy(deferred->streams, call->streams, stream_bytes);
    deferred->call.dependencies =
        memcpy(deferred->streams + bound->stream_count, call->dependencies, dependency_bytes);
    *out = (layer_output){.layer = deferred};
    return RST_OK;
}

static rst_result take_dependency(const chain_walk *walk, const bound_layer *bound, int number,
                                  rst_stream *out)
{
    const int8_t provider = bound->dependencies[number];
    if (provider == NO_LAYER) {
        return RST_OK;
    }
    *out = walk->outputs[provider].values;
    if (bound->layer.dependencies[number].role == walk->material->layers[provider].layer.provides ||
        bound->layer.dependencies[number].role != RST_ROLE_WORK_VERTICES) {
        return RST_OK;
    }
    RST_REQUIRE(walk->view->ctx, walk->context.setup->kind == SETUP_CLASSIC,
                "work vertices " NEEDS_CLASSIC_SPACE);
    return rst_make_work_vertices(walk->view->device, &walk->context, *out,
                                  walk->draw->vertex_count, out);
}

static bool may_stop_chain(const chain_walk *walk, const bound_layer *bound)
{
    return RST_UNLIKELY(bound->may_stop_chain) && walk->context.setup->exact;
}

static rst_result call_layer(chain_walk *walk, const bound_layer *bound, layer_output *out)
{
    rst_view *view = walk->view;
    const rst_layer *layer = &bound->layer;
    rst_stream dependencies[RST_MAX_DEPENDENCIES] = {{0}};
    for (int i = 0; i < bound->dependency_count; i++) {
        RST_TRY(take_dependency(walk, bound, i, &dependencies[i]));
    }
    rst_layer_call call = {.user = layer->user,
                           .streams = &walk->streams[bound->slot],
                           .dependencies = dependencies,
                           .object = stack_top(&view->object),
                           .camera = stack_top(&view->camera),
                           .exact = view->desc.exact,
                           .isa = rst_context_isa(view->ctx),
                           .vertex_count = walk->draw->vertex_count,
                           .volume = &view->mapping.info.volume};
    if (layer->prepare) {
        RST_TRY(layer->prepare(view->ctx, &call, own_state(walk), &walk->stopped));
    }
    if (!layer->run || walk->stopped) {
        return RST_OK;
    }
    bool can_defer = layer->works_on_ranges && !bound->is_read_whole && !walk->draw->vertex_list &&
                     !may_stop_chain(walk, bound);
    return can_defer ? defer_layer(walk, bound, &call, out) : run_now(walk, layer, &call, out);
}

static void change_state(chain_walk *walk, const rst_state_change *change)
{
    const rst_state *base = &walk->view->state;
    rst_state *state = own_state(walk);
    state->shade = change->fields & RST_CHANGE_SHADE ? change->shade : state->shade;
    state->depth = change->fields & RST_CHANGE_DEPTH ? change->depth : state->depth;
    state->blend = change->fields & RST_CHANGE_BLEND ? change->blend : state->blend;
    if (change->fields & RST_CHANGE_CULL) {
        state->cull = change->double_sided ? RST_CULL_NONE : base->cull;
    }
    if (change->fields & RST_CHANGE_DEPTH_BIAS) {
        state->depth_bias = base->depth_bias + change->depth_bias;
    }
}

static const rst_texture *stage_texture(const chain_walk *walk, const draw_plan *plan, int stage)
{
    if (stage == 1 && !plan->two_stage) {
        return NULL;
    }
    int8_t layer = plan->textures[stage];
    return layer == NO_LAYER ? walk->context.state->stages[stage].texture
                             : walk->outputs[layer].values.data;
}

static bool original_draws_nothing(const chain_walk *walk, const draw_plan *plan,
                                   const rst_texture *second)
{
    const rst_stage *stages = walk->context.state->stages;
    bool stages_are_off =
        stages[0].mode == RST_STAGE_DISABLE && (!second || stages[1].mode == RST_STAGE_DISABLE);
    return plan->two_stage && (stages_are_off || walk->draw->primitive == RST_LINES);
}

static void fill_sources(const chain_walk *walk, const draw_plan *plan, draw_record *record)
{
    FOR_EACH_BIT (i, plan->layout.present) {
        if (plan->sources[i] == NO_LAYER) {
            record->sources[i] = absent_source(i);
        } else {
            const layer_output *output = &walk->outputs[plan->sources[i]];
            record->sources[i] =
                (draw_source){{output->values.data, output->values.stride}, output->layer};
            record->computes_attributes |= output->layer && i != SOURCE_POSITIONS;
        }
    }
    const rst_state *state = walk->context.state;
    if (record->setup->exact && !plan->two_stage && !state->shader) {
        record->sources[SOURCE_SECOND_UV] = absent_source(SOURCE_SECOND_UV);
        if (plan->textures[0] == NO_LAYER && !state->stages[0].texture) {
            record->sources[SOURCE_UV] = absent_source(SOURCE_UV);
        }
    }
}

static rst_result record_pass(chain_walk *walk, const draw_plan *plan)
{
    rst_view *view = walk->view;
    draw_context *context = &walk->context;
    const rst_shader *shader = context->state->shader;
    const bool exact = context->setup->exact;
    RST_REQUIRE(view->ctx, !shader || shader->varyings <= plan->layout.varying_count,
                "the shader reads %d varyings, but the layers provide %d", shader->varyings,
                plan->layout.varying_count);
    RST_REQUIRE(view->ctx, !plan->transformed || context->setup->kind == SETUP_CLASSIC,
                "work vertices " NEEDS_CLASSIC_SPACE);
    const rst_texture *const textures[2] = {stage_texture(walk, plan, 0),
                                            stage_texture(walk, plan, 1)};
    if (exact && original_draws_nothing(walk, plan, textures[1])) {
        return RST_OK;
    }
    RST_TRY(view_number_state(view, context->state, textures, &context->state_number));
    draw_record *record =
        create_record(view->device, context, &walk->elements, plan->layout.present);
    if (!record) {
        return rst_out_of_memory(view->ctx);
    }
    record->layout = &plan->layout;
    record->position_layer = plan->sources[SOURCE_POSITIONS];
    record->readable_count =
        (uint32_t)RST_MIN(walk->outputs[record->position_layer].values.count, UINT32_MAX);
    record->id = walk->draw->id;
    record->transformed = plan->transformed;
    record->sorts = plan->sorts;
    fill_sources(walk, plan, record);
    walk->first_pass = walk->first_pass ? walk->first_pass : record;
    record->depth_bias = exact ? walk->first_pass->depth_bias : record->depth_bias;
    return enqueue_record(view->device, record, walk->draw->prepared);
}

RST_INLINE rst_result walk_layer(chain_walk *walk, const bound_layer *bound, layer_output *out)
{
    if (bound->is_plain) {
        out->layer = NULL;
        return take_stream(walk, bound->layer.streams, bound->slot, &out->values);
    }
    if (bound->type == RST_LAYER_TEXTURE) {
        *out = (layer_output){{walk->draw->streams[bound->slot].data, 1, 0}};
        return RST_OK;
    }
    if (is_draw_layer(bound)) {
        return record_pass(walk, &bound->plan);
    }
    if (bound->type == RST_LAYER_STATES) {
        change_state(walk, &bound->states);
    }
    for (int i = 0; i < bound->stream_count; i++) {
        RST_TRY(take_stream(walk, &bound->layer.streams[i], bound->slot + i,
                            &walk->streams[bound->slot + i]));
    }
    if (bound->stream_count) {
        *out = (layer_output){walk->streams[bound->slot]};
    }
    if (bound->layer.prepare || bound->layer.run) {
        RST_TRY(call_layer(walk, bound, out));
    }
    if (may_stop_chain(walk, bound) && !walk->stopped) {
        walk->stopped =
            rst_draw_is_rejected(walk->view->ctx, &walk->context, &walk->elements, out->values);
    }
    return RST_OK;
}

static rst_result check_draw(rst_context *ctx, const rst_draw *draw, draw_elements *elements)
{
    *elements = (draw_elements){draw->primitive,
                                draw->vertex_count,
                                draw->indices16 ? (const void *)draw->indices16 : draw->indices32,
                                draw->indices16 ? 2 : 4,
                                draw->index_count,
                                draw->prepared};
    RST_TRY(check_elements(ctx, elements));
    RST_REQUIRE(ctx, !draw->indices16 || !draw->indices32,
                "the draw has both 16-bit and 32-bit indices");
    RST_REQUIRE(ctx, draw->vertex_list || !draw->vertex_list_count,
                "the draw counts a vertex list but has none");
    for (size_t i = 0; i < draw->vertex_list_count; i++) {
        RST_REQUIRE(ctx, draw->vertex_list[i] < draw->vertex_count,
                    "vertex_list[%zu] is %u, but the draw has %zu vertices", i,
                    draw->vertex_list[i], draw->vertex_count);
    }
    return RST_OK;
}

static rst_result start_walk(chain_walk *walk)
{
    rst_view *view = walk->view;
    draw_elements *elements = &walk->elements;
    RST_TRY(check_draw(view->ctx, walk->draw, elements));
    if (walk->draw->copy && elements->indices && !elements->prepared) {
        rst_attribute indices = {elements->indices, elements->index_size};
        elements->indices =
            rst_copy_elements(view->device, indices, indices.stride, 0, elements->index_count).data;
        if (!elements->indices) {
            return rst_out_of_memory(view->ctx);
        }
    }
    walk->first_pass = NULL;
    walk->stopped = false;
    walk->context = (draw_context){&view->state, .setup = &view->mapping.classic};
    if (!view_is_classic(view)) {
        return rst_view_homogeneous_context(view, NULL, &walk->context);
    }
    walk->context.matrix = queue_matrix(view, &view->classic);
    return walk->context.matrix ? RST_OK : rst_out_of_memory(view->ctx);
}

rst_result rst_view_draw(rst_view *view, const rst_material *material, const rst_draw *draw)
{
    RST_FLOAT_SCOPE;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    rst_context *ctx = view->ctx;
    RST_REQUIRE(ctx, view_is_open(view), "rst_view_draw needs rst_view_begin");
    RST_REQUIRE(ctx, material && draw, "rst_view_draw needs a material and a draw");

    chain_walk walk; /* too large to clear for every draw */
    walk.view = view;
    walk.material = material;
    walk.draw = draw;
    RST_TRY(start_walk(&walk));
    rst_draw_queue *queue = &view->device->queue;
    const size_t records_before = queue->records.size;
    for (int place = 0; place < material->layer_count && !walk.stopped; place++) {
        const bound_layer *bound = &material->layers[place];
        rst_result result = walk_layer(&walk, bound, &walk.outputs[place]);
        if (result != RST_OK) {
            queue->records.size = records_before;
            return rst_fail(ctx, result, "layer %d (%s): %s", place, bound->layer.name,
                            rst_error_message(ctx));
        }
    }
    queue->draw_count++;
    return RST_OK;
}
