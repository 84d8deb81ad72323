/* Binds a chain of layers: makes them, numbers their streams and finds what they depend on. */
#include "pipeline/material.h"

#define ANY_STAGE (-1)

static const char *const role_names[] = {"nothing",     "positions",    "colors", "specular colors",
                                         "uv",          "varyings",     "data",   "a texture",
                                         "point sizes", "work vertices"};

/* Bytes for each vertex, where the role fixes them. */
static const size_t role_sizes[RST_COUNT(role_names)] = {
    [RST_ROLE_POSITIONS] = sizeof(rst_vec3), [RST_ROLE_COLORS] = sizeof(uint32_t),
    [RST_ROLE_SPECULAR] = sizeof(uint32_t),  [RST_ROLE_UV] = sizeof(rst_vec2),
    [RST_ROLE_POINT_SIZES] = sizeof(float),  [RST_ROLE_WORK_VERTICES] = sizeof(rst_work_vertex),
};

static rst_result make_layer(rst_context *ctx, const rst_material_desc *chain,
                             const rst_layer_desc *desc, bound_layer *out)
{
    *out = (bound_layer){.id = desc->id, .stage = desc->stage, .states = desc->states};
    if (desc->custom) {
        out->layer = *desc->custom;
        return RST_OK;
    }
    for (size_t i = chain->factory_count; i-- > 0;) {
        rst_layer layer = {0};
        RST_REQUIRE(ctx, chain->factories && chain->factories[i].make,
                    "factory %zu has no function", i);
        rst_result result = chain->factories[i].make(chain->factories[i].user, desc, &layer);
        if (result == RST_OK) {
            out->layer = layer;
            return RST_OK;
        }
        if (result != RST_ERR_UNSUPPORTED) {
            return rst_fail(ctx, result, "factory %zu failed: %s", i, rst_result_name(result));
        }
    }
    out->type = desc->type;
    rst_result result = rst_builtin_layer(ctx, desc, &out->layer);
    RST_REQUIRE(ctx, result != RST_ERR_UNSUPPORTED, "no factory makes layers of type 0x%x",
                desc->type);
    return result;
}

static rst_result check_output(rst_context *ctx, bound_layer *bound)
{
    rst_layer *layer = &bound->layer;
    RST_REQUIRE(ctx,
                (unsigned)layer->provides < RST_COUNT(role_names) &&
                    (layer->provides != RST_ROLE_TEXTURE || bound->type == RST_LAYER_TEXTURE),
                "it cannot provide role %d", (int)layer->provides);
    RST_REQUIRE(ctx, bound->stage == 0 || bound->stage == 1, "its stage is %d; it must be 0 or 1",
                bound->stage);
    if (role_sizes[layer->provides]) {
        layer->output_size = role_sizes[layer->provides];
    }
    if (layer->provides == RST_ROLE_NONE) {
        layer->output_size = 0;
        return RST_OK;
    }
    if (!layer->run && !layer->output_size) {
        layer->output_size = layer->streams[0].element_size;
    }
    RST_REQUIRE(ctx, layer->output_size > 0, "it provides %s, but has no output size",
                role_names[layer->provides]);
    RST_REQUIRE(ctx,
                layer->provides != RST_ROLE_VARYINGS || layer->output_size % sizeof(float) == 0,
                "its varyings are not a whole number of floats");
    bool may_be_table = layer->provides == RST_ROLE_DATA || layer->provides == RST_ROLE_TEXTURE;
    RST_REQUIRE(ctx,
                layer->run || (layer->streams[0].element_size >= layer->output_size &&
                               (may_be_table || !layer->streams[0].table)),
                "it has no run function, and its first stream does not hold %s for each vertex",
                role_names[layer->provides]);
    return RST_OK;
}

static int8_t find_provider(const rst_material *material, int before, rst_role role, int stage)
{
    int at = before - 1;
    while (at >= 0 && (material->layers[at].layer.provides != role ||
                       (stage != ANY_STAGE && material->layers[at].stage != stage))) {
        at--;
    }
    return (int8_t)at;
}

static bool satisfies(const bound_layer *provider, const bound_layer *reader,
                      const rst_dependency *wanted)
{
    if (reader->type == RST_LAYER_INDEXED_UV) {
        return provider->type == RST_LAYER_UV_TABLE ||
               (provider->layer.provides == RST_ROLE_UV && provider->type != RST_LAYER_INDEXED_UV);
    }
    const rst_role role = provider->layer.provides;
    const bool transforms = wanted->role == RST_ROLE_WORK_VERTICES && role == RST_ROLE_POSITIONS;
    return (role == wanted->role || transforms) && (!wanted->id || provider->id == wanted->id);
}

static rst_result resolve_dependencies(rst_material *material, int place)
{
    bound_layer *bound = &material->layers[place];
    for (int i = 0; i < RST_MAX_DEPENDENCIES && bound->layer.dependencies[i].role; i++) {
        const rst_dependency *wanted = &bound->layer.dependencies[i];
        RST_REQUIRE(material->ctx, (unsigned)wanted->role < RST_COUNT(role_names),
                    "dependency %d has no valid role", i);
        int at = place - 1;
        while (at >= 0 && !satisfies(&material->layers[at], bound, wanted)) {
            at--;
        }
        RST_REQUIRE(material->ctx, at >= 0 || wanted->optional || wanted->id,
                    "it depends on %s, which no earlier layer provides", role_names[wanted->role]);
        RST_REQUIRE(material->ctx, at >= 0 || wanted->optional,
                    "it depends on %s with id %u, which no earlier layer provides",
                    role_names[wanted->role], wanted->id);
        if (at >= 0) {
            material->layers[at].is_read_whole = true;
            material->layers[at].is_transformed |= wanted->role == RST_ROLE_WORK_VERTICES;
        }
        bound->dependencies[bound->dependency_count++] = (int8_t)at;
    }
    return RST_OK;
}

static void plan_source(draw_plan *plan, int source, int8_t layer, size_t size)
{
    plan->sources[source] = layer;
    plan->layout.sizes[source] = (uint8_t)size;
    plan->layout.present |= (uint16_t)(1 << source);
}

static rst_result plan_varyings(const rst_material *material, int place, draw_plan *plan)
{
    vertex_layout *layout = &plan->layout;
    for (int at = 0, stream = 0; at < place; at++) {
        const rst_layer *layer = &material->layers[at].layer;
        if (layer->provides == RST_ROLE_VARYINGS) {
            size_t floats = layer->output_size / sizeof(float);
            RST_REQUIRE(material->ctx,
                        stream < RST_MAX_VARYING_STREAMS &&
                            layout->varying_count + floats <= RST_MAX_VARYINGS,
                        "it follows more than %d varyings, or more than %d layers of them",
                        RST_MAX_VARYINGS, RST_MAX_VARYING_STREAMS);
            layout->varying_count += (uint8_t)floats;
            layout->varying_counts[stream] = (uint8_t)floats;
            plan_source(plan, SOURCE_VARYINGS + stream++, (int8_t)at, layer->output_size);
        }
    }
    return RST_OK;
}

static rst_result plan_draw(rst_material *material, int place)
{
    static const rst_role roles[SOURCE_VARYINGS] = {RST_ROLE_POSITIONS, RST_ROLE_COLORS,
                                                    RST_ROLE_SPECULAR, RST_ROLE_UV, RST_ROLE_UV};
    draw_plan *plan = &material->layers[place].plan;
    for (int i = 0; i < SOURCE_VARYINGS; i++) {
        int stage = i < SOURCE_UV ? ANY_STAGE : i - SOURCE_UV;
        plan_source(plan, i, find_provider(material, place, roles[i], stage), role_sizes[roles[i]]);
    }
    int8_t work = find_provider(material, place, RST_ROLE_WORK_VERTICES, ANY_STAGE);
    plan->transformed = work > plan->sources[SOURCE_POSITIONS];
    if (plan->transformed) {
        plan_source(plan, SOURCE_POSITIONS, work, sizeof(rst_work_vertex));
    }
    int8_t point_sizes = find_provider(material, place, RST_ROLE_POINT_SIZES, ANY_STAGE);
    if (point_sizes != NO_LAYER) {
        plan_source(plan, SOURCE_POINT_SIZE, point_sizes, sizeof(float));
    }
    plan->two_stage = material->layers[place].type == RST_LAYER_DRAW_TWO_STAGE;
    for (int stage = 0; stage < 2; stage++) {
        plan->textures[stage] = find_provider(material, place, RST_ROLE_TEXTURE, stage);
    }
    for (int at = 0; at < place; at++) {
        plan->sorts |= material->layers[at].type == RST_LAYER_SORT;
    }
    RST_REQUIRE(material->ctx, plan->sources[SOURCE_POSITIONS] != NO_LAYER,
                "it depends on positions, which no earlier layer provides");
    material->layers[plan->sources[SOURCE_POSITIONS]].is_transformed = true;
    return plan_varyings(material, place, plan);
}

static rst_result bind_layer(rst_material *material, int place, int *next_slot)
{
    bound_layer *bound = &material->layers[place];
    while (bound->stream_count < RST_MAX_LAYER_STREAMS &&
           bound->layer.streams[bound->stream_count].element_size) {
        bound->stream_count++;
    }
    bound->slot = *next_slot;
    *next_slot += bound->stream_count;
    RST_REQUIRE(material->ctx, *next_slot <= RST_MAX_STREAMS,
                "the chain takes more than %d streams", RST_MAX_STREAMS);
    RST_TRY(check_output(material->ctx, bound));
    RST_TRY(resolve_dependencies(material, place));
    return is_draw_layer(bound) ? plan_draw(material, place) : RST_OK;
}

static rst_result bind_chain(rst_material *material, const rst_material_desc *desc, int count)
{
    rst_context *ctx = material->ctx;
    int next_slot = 0;
    bool draws = false;
    for (int place = 0; place < count; place++) {
        bound_layer *bound = &material->layers[place];
        rst_result result = make_layer(ctx, desc, &desc->layers[place], bound);
        if (result != RST_OK) {
            return rst_fail(ctx, result, "layer %d: %s", place, rst_error_message(ctx));
        }
        material->layer_count++;
        bound->layer.name = bound->layer.name ? bound->layer.name : "custom";
        result = bind_layer(material, place, &next_slot);
        if (result != RST_OK) {
            return rst_fail(ctx, result, "layer %d (%s): %s", place, bound->layer.name,
                            rst_error_message(ctx));
        }
        draws |= is_draw_layer(bound);
    }
    /* Stopping early shows only where code of the user's, or other positions, would have followed.
     */
    for (int place = count - 1, stop_shows = false; place >= 0; place--) {
        bound_layer *bound = &material->layers[place];
        const rst_role role = bound->layer.provides;
        bound->may_stop_chain = stop_shows && bound->is_transformed && role == RST_ROLE_POSITIONS;
        bound->is_plain = bound->stream_count == 1 && !bound->layer.prepare && !bound->layer.run &&
                          !bound->may_stop_chain && bound->type != RST_LAYER_TEXTURE;
        stop_shows |= !bound->type || role == RST_ROLE_POSITIONS || role == RST_ROLE_WORK_VERTICES;
    }
    RST_REQUIRE(ctx, draws, "the material has no draw layer");
    return RST_OK;
}

/* Custom layers are the material's to destroy, also those that a failure kept it from reaching. */
static void destroy_unreached(const rst_material_desc *desc, int first, int count)
{
    for (int place = first; place < count; place++) {
        const rst_layer *custom = desc->layers[place].custom;
        if (custom && custom->destroy) {
            custom->destroy(custom->user);
        }
    }
}

rst_result rst_material_create(rst_context *ctx, const rst_material_desc *desc, rst_material **out)
{
    RST_REQUIRE(ctx, out, "rst_material_create needs a place for the material");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && desc, "a material needs a context and a description");
    int count = 0;
    while (count < RST_MAX_LAYERS && (desc->layers[count].type || desc->layers[count].custom)) {
        count++;
    }
    rst_material *material = rst_alloc(ctx, 1, sizeof *material + count * sizeof(bound_layer));
    if (!material) {
        destroy_unreached(desc, 0, count);
        return rst_out_of_memory(ctx);
    }
    material->ctx = ctx;
    material->layer_count = 0;
    rst_result result = bind_chain(material, desc, count);
    if (result != RST_OK) {
        destroy_unreached(desc, material->layer_count, count);
        rst_material_destroy(material);
        return result;
    }
    *out = material;
    return RST_OK;
}

void rst_material_destroy(rst_material *material)
{
    if (!material) {
        return;
    }
    for (int place = 0; place < material->layer_count; place++) {
        const rst_layer *layer = &material->layers[place].layer;
        if (layer->destroy) {
            layer->destroy(layer->user);
        }
    }
    rst_free(material->ctx, material);
}

int rst_material_slot(const rst_material *material, int layer)
{
    bool exists = material && layer >= 0 && layer < material->layer_count;
    return exists && material->layers[layer].stream_count ? material->layers[layer].slot : -1;
}
