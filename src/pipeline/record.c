/* Records a draw: walks the material's chain, and leaves a record for each draw layer. */
#include "base/float_mode.h"
#include "device/primitives.h"
#include "pipeline/view.h"

/* What a layer provides in this draw. */
typedef struct layer_output {
    rst_stream values;
    const deferred_layer *layer; /* instead of the values */
} layer_output;

typedef struct chain_walk {
    rst_view *view;
    const rst_draw *draw;
    const rst_state *state; /* the view's, until a layer changes it */
    const draw_record *first_pass;
    bool stopped;
    rst_state changed_state;
    rst_stream streams[RST_MAX_STREAMS];
    layer_output outputs[RST_MAX_LAYERS];
} chain_walk;

static rst_state *own_state(chain_walk *walk)
{
    if (walk->state != &walk->changed_state) {
        walk->changed_state = *walk->state;
        walk->state = &walk->changed_state;
    }
    return &walk->changed_state;
}

RST_INLINE rst_result take_stream(chain_walk *walk, const rst_layer_stream *wanted, int slot)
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
    walk->streams[slot] = stream;
    return RST_OK;
}

static void *allocate(rst_view *view, size_t count, size_t size)
{
    size_t bytes = 0;
    return __builtin_mul_overflow(count, size, &bytes)
               ? NULL
               : rst_arena_alloc(view->ctx, &view->arena, bytes);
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

static rst_result call_layer(chain_walk *walk, const bound_layer *bound, layer_output *out)
{
    rst_view *view = walk->view;
    const rst_layer *layer = &bound->layer;
    rst_stream dependencies[RST_MAX_DEPENDENCIES] = {{0}};
    for (int i = 0; i < bound->dependency_count; i++) {
        if (bound->dependencies[i] != NO_LAYER) {
            dependencies[i] = walk->outputs[bound->dependencies[i]].values;
        }
    }
    rst_layer_call call = {.user = layer->user,
                           .streams = &walk->streams[bound->slot],
                           .dependencies = dependencies,
                           .object = stack_top(&view->object),
                           .camera = stack_top(&view->camera),
                           .exact = view->desc.exact,
                           .isa = rst_context_isa(view->ctx),
                           .vertex_count = walk->draw->vertex_count};
    if (layer->prepare) {
        RST_TRY(layer->prepare(view->ctx, &call, own_state(walk), &walk->stopped));
    }
    if (!layer->run || walk->stopped) {
        return RST_OK;
    }
    bool can_defer = layer->works_on_ranges && !bound->is_read_whole && !walk->draw->vertex_list;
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
    return layer == NO_LAYER ? walk->state->stages[stage].texture
                             : walk->outputs[layer].values.data;
}

static rst_result number_state(const chain_walk *walk, const rst_texture *const textures[2],
                               uint32_t *number)
{
    rst_view *view = walk->view;
    bool unchanged = walk->state == &view->state;
    uint32_t hash =
        (uint32_t)(((uintptr_t)textures[0] ^ (uintptr_t)textures[1] << 1) >> 6) * 0x9e3779b9u;
    cached_state *cached = &view->cached_states[hash / (UINT32_MAX / STATE_CACHE_SIZE + 1)];
    if (unchanged && cached->serial == view->state_serial && cached->textures[0] == textures[0] &&
        cached->textures[1] == textures[1]) {
        *number = cached->number;
        return RST_OK;
    }
    rst_state state = *walk->state;
    state.stages[0].texture = textures[0];
    state.stages[1].texture = textures[1];
    RST_TRY(rst_device_number_state(view->device, &state, number));
    if (unchanged) {
        *cached = (cached_state){{textures[0], textures[1]}, view->state_serial, *number};
    }
    return RST_OK;
}

static bool original_draws_nothing(const chain_walk *walk, const draw_plan *plan,
                                   const rst_texture *second)
{
    const rst_stage *stages = walk->state->stages;
    bool stages_are_off =
        stages[0].mode == RST_STAGE_DISABLE && (!second || stages[1].mode == RST_STAGE_DISABLE);
    return plan->two_stage && (stages_are_off || walk->draw->primitive == RST_LINES);
}

static void fill_sources(const chain_walk *walk, const draw_plan *plan, draw_record *record)
{
    static const uint32_t absent[SOURCE_VARYINGS][2] = {
        [SOURCE_DIFFUSE] = {0xffffffff}, [SOURCE_SPECULAR] = {0xff000000}};
    for (size_t i = 0; i < plan->source_count; i++) {
        if (plan->sources[i] == NO_LAYER) {
            record->sources[i] = (draw_source){{absent[i], 0}};
        } else {
            const layer_output *output = &walk->outputs[plan->sources[i]];
            record->sources[i] =
                (draw_source){{output->values.data, output->values.stride}, output->layer};
        }
    }
    if (walk->view->desc.exact && !plan->two_stage && !walk->state->shader) {
        record->sources[SOURCE_SECOND_UV] = (draw_source){{absent[SOURCE_UV], 0}};
        if (plan->textures[0] == NO_LAYER && !walk->state->stages[0].texture) {
            record->sources[SOURCE_UV] = record->sources[SOURCE_SECOND_UV];
        }
    }
}

static void take_indices(const rst_draw *draw, draw_record *record)
{
    record->clusters = NULL;
    if (draw->prepared) {
        record->indices = draw->prepared->indices;
        record->index_size = draw->prepared->index_size;
        record->element_count = draw->prepared->index_count;
    } else {
        record->indices = draw->indices16 ? (const void *)draw->indices16 : draw->indices32;
        record->index_size = draw->indices16 ? 2 : 4;
        record->element_count = record->indices ? draw->index_count : draw->vertex_count;
    }
}

/* False if all of the mesh is out of sight. */
static bool take_bounds(const rst_view *view, const rst_prepared *mesh, draw_record *record)
{
    const draw_source *positions = &record->sources[SOURCE_POSITIONS];
    bool applies = positions->values.data == mesh->positions.data &&
                   positions->values.stride == mesh->positions.stride && !positions->layer &&
                   record->reject == RST_CLIP_REJECT && !view->desc.exact;
    if (!applies) {
        return true;
    }
    object_frustum frustum = rst_object_frustum(record->matrix, &view->mapping.info.volume);
    box_visibility visibility = rst_box_visibility(&frustum, &mesh->whole);
    if (visibility == BOX_INTERSECTING && !record->plan->sorts) {
        record->clusters = mesh->clusters;
    }
    return visibility != BOX_OUTSIDE;
}

static void describe_record(const chain_walk *walk, const draw_plan *plan, draw_record *record)
{
    const rst_draw *draw = walk->draw;
    const rst_state *state = walk->state;
    const bool exact = walk->view->desc.exact;
    record->plan = plan;
    record->matrix = walk->view->recorded_matrix;
    take_indices(draw, record);
    record->primitive = draw->primitive;
    record->primitive_count = rst_primitive_count(draw->primitive, record->element_count);
    record->vertex_count = (uint32_t)draw->vertex_count;
    record->readable_count =
        (uint32_t)RST_MIN(walk->outputs[plan->sources[SOURCE_POSITIONS]].values.count, UINT32_MAX);
    record->number = walk->view->draw_count;
    record->id = draw->id;
    /* Lines and points have a width, so they can show from just outside the frustum. */
    bool has_width = rst_corner_count(draw->primitive) < 3 || state->fill == RST_FILL_WIREFRAME;
    record->reject = has_width && !exact ? RST_CLIP_NEEDED : RST_CLIP_REJECT;
    record->depth_bias = exact && walk->first_pass ? walk->first_pass->depth_bias
                                                   : state->depth_bias * RST_DEPTH_BIAS_UNIT;
    record->spreads_first_color = state->shade == RST_SHADE_FLAT && !exact;
    fill_sources(walk, plan, record);
}

static bool record_matrix(rst_view *view)
{
    const rst_mat4 *matrix = view_matrix(view);
    if (!view->recorded_matrix) {
        rst_mat4 *copy = rst_arena_alloc(view->ctx, &view->arena, sizeof *copy);
        view->recorded_matrix = copy ? memcpy(copy, matrix, sizeof *copy) : NULL;
    }
    return view->recorded_matrix != NULL;
}

static rst_result record_pass(chain_walk *walk, const draw_plan *plan)
{
    rst_view *view = walk->view;
    const rst_shader *shader = walk->state->shader;
    RST_REQUIRE(view->ctx, !shader || shader->varyings <= plan->varying_count,
                "the shader reads %d varyings, but the layers provide %d", shader->varyings,
                plan->varying_count);
    const rst_texture *const textures[2] = {stage_texture(walk, plan, 0),
                                            stage_texture(walk, plan, 1)};
    if (view->desc.exact && original_draws_nothing(walk, plan, textures[1])) {
        return RST_OK;
    }
    draw_record *record = rst_arena_alloc(
        view->ctx, &view->arena, sizeof *record + plan->source_count * sizeof(draw_source));
    draw_record **place = rst_buffer_push(view->ctx, &view->records, sizeof(draw_record *));
    if (!record || !place || !record_matrix(view)) {
        return rst_out_of_memory(view->ctx);
    }
    *place = record;
    describe_record(walk, plan, record);
    if (walk->draw->prepared && !take_bounds(view, walk->draw->prepared, record)) {
        view->records.size -= sizeof(draw_record *);
    }
    walk->first_pass = walk->first_pass ? walk->first_pass : record;
    return number_state(walk, textures, &record->state);
}

RST_INLINE rst_result walk_layer(chain_walk *walk, const bound_layer *bound, layer_output *out)
{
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
        RST_TRY(take_stream(walk, &bound->layer.streams[i], bound->slot + i));
    }
    if (bound->stream_count) {
        *out = (layer_output){walk->streams[bound->slot]};
    }
    return bound->layer.prepare || bound->layer.run ? call_layer(walk, bound, out) : RST_OK;
}

static rst_result check_draw(rst_context *ctx, const rst_draw *draw)
{
    RST_REQUIRE(ctx, rst_primitive_is_valid(draw->primitive), "%d is not a kind of primitive",
                (int)draw->primitive);
    RST_REQUIRE(ctx,
                (uint64_t)draw->vertex_count >> 32 == 0 && (uint64_t)draw->index_count >> 32 == 0,
                "a draw must have fewer than 2^32 vertices and indices");
    RST_REQUIRE(ctx, !draw->indices16 || !draw->indices32,
                "the draw has both 16-bit and 32-bit indices");
    RST_REQUIRE(ctx, draw->indices16 || draw->indices32 || !draw->index_count,
                "the draw counts indices but has none");
    RST_REQUIRE(ctx, draw->vertex_list || !draw->vertex_list_count,
                "the draw counts a vertex list but has none");
    if (draw->prepared) {
        RST_REQUIRE(ctx, draw->primitive == RST_TRIANGLES && !draw->indices16 && !draw->indices32,
                    "a prepared mesh is drawn as RST_TRIANGLES, without other indices");
        RST_REQUIRE(ctx, draw->vertex_count >= draw->prepared->vertex_count,
                    "the draw has %zu vertices, but its prepared mesh has %zu", draw->vertex_count,
                    draw->prepared->vertex_count);
    }
    for (size_t i = 0; i < draw->vertex_list_count; i++) {
        RST_REQUIRE(ctx, draw->vertex_list[i] < draw->vertex_count,
                    "vertex_list[%zu] is %u, but the draw has %zu vertices", i,
                    draw->vertex_list[i], draw->vertex_count);
    }
    return RST_OK;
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
    RST_TRY(check_draw(ctx, draw));

    chain_walk walk; /* too large to clear for every draw */
    walk.view = view;
    walk.draw = draw;
    walk.state = &view->state;
    walk.first_pass = NULL;
    walk.stopped = false;
    const size_t records_before = view->records.size;
    for (int place = 0; place < material->layer_count && !walk.stopped; place++) {
        const bound_layer *bound = &material->layers[place];
        rst_result result = walk_layer(&walk, bound, &walk.outputs[place]);
        if (result != RST_OK) {
            view->records.size = records_before;
            return rst_fail(ctx, result, "layer %d (%s): %s", place, bound->layer.name,
                            rst_error_message(ctx));
        }
    }
    view->draw_count++;
    return RST_OK;
}
