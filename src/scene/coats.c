/* Records the draws of all actors. Those that look alike share a state, so they shade together. */
#include "scene/looks.h"

/* Above this, facets are smaller than pixels or differ too little to be seen. */
#define MOST_TRIANGLES_TO_SMOOTH 200000

static bool skips(rst_coat coat, const rst_actor *actor)
{
    bool triangles = actor->geometry->topology == RST_MODEL_TRIANGLES;
    return (coat == RST_COAT_EDGES && !triangles) ||
           (coat == RST_COAT_SHADOW && actor->instance->material->transmission > 0.5f);
}

/* Pixel shaders find a triangle's own normal by themselves; the palette style has none. */
static bool uses_creases(const rst_renderer *renderer, rst_coat coat, const rst_actor *actor)
{
    const rst_geometry *geometry = actor->geometry;
    if (geometry->shape.normals || geometry->topology != RST_MODEL_TRIANGLES) {
        return false;
    }
    if (coat == RST_COAT_CLASSIC &&
        (renderer->shot.style == RST_STYLE_PALETTE || actor->instance->material->unlit)) {
        return !actor->instance->material->unlit;
    }
    size_t pixels = (size_t)renderer->sight.width * renderer->sight.height;
    size_t triangles = rst_shape_corners(&geometry->shape) / 3;
    return (coat == RST_COAT_PBR || coat == RST_COAT_CLASSIC || coat == RST_COAT_NORMALS) &&
           !rst_stage_is_faceted(&renderer->stage) &&
           triangles <= RST_MAX(pixels / 2, MOST_TRIANGLES_TO_SMOOTH);
}

const rst_shape *rst_coat_shape(const rst_renderer *renderer, rst_coat coat, const rst_actor *actor)
{
    const rst_geometry *geometry = actor->geometry;
    return uses_creases(renderer, coat, actor) ? &geometry->creased : &geometry->shape;
}

/* How long one unit of the stage may appear. It goes by the stage's middle, so that it holds still
 * on a turntable. */
static double pixels_per_unit(const rst_renderer *renderer)
{
    const rst_sight *sight = &renderer->sight;
    double focal_length = RST_MAX(sight->fx, sight->fy);
    if (sight->orthographic) {
        return 1.2 * focal_length * renderer->stage.radius;
    }
    double depth = dvec3_dot(rst_stage_point(&renderer->stage, sight->eye), sight->back);
    return depth > 1.5 ? focal_length / (depth - 0.6) : INFINITY;
}

static double largest_scale(const rst_mat4 *matrix)
{
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        squared =
            RST_MAX(squared, dvec3_dot(rst_mat4_axis(matrix, axis), rst_mat4_axis(matrix, axis)));
    }
    return sqrt(squared);
}

void rst_coat_wish(rst_renderer *renderer, rst_coat coat)
{
    const double zoom = pixels_per_unit(renderer);
    for (size_t i = 0; i < renderer->stage.actor_count; i++) {
        const rst_actor *actor = &renderer->stage.actors[i];
        const rst_model_material *material = actor->instance->material;
        rst_geometry *geometry = actor->geometry;
        geometry->wants_creases |= uses_creases(renderer, coat, actor);
        for (int kind = 0; kind < RST_MAP_COUNT; kind++) {
            int set = material->maps[kind].uv_set;
            if (rst_coat_samples(coat, material, kind) && geometry->shape.uvs[set]) {
                /* A cut-out keeps all its texels, so that all outputs agree on its outline. */
                bool cuts = kind == RST_MAP_BASE_COLOR &&
                            rst_coat_samples(RST_COAT_SURFACE, material, kind);
                double scale = cuts ? INFINITY : largest_scale(&actor->object);
                rst_textures_wish(&renderer->textures, material, kind,
                                  zoom * scale * geometry->uv_lengths[set],
                                  cuts ? INFINITY : scale * scale * geometry->area);
            }
        }
    }
}

static const rst_outfit *find_outfit(rst_renderer *renderer, const rst_model_material *material,
                                     rst_outfit_key key)
{
    const rst_model *model = renderer->model;
    bool is_default = material == rst_model_default_material();
    rst_outfit **list =
        &renderer
             ->outfits[is_default ? model->material_count : (size_t)(material - model->materials)];
    for (const rst_outfit *outfit = *list; outfit; outfit = outfit->next) {
        if (memcmp(&outfit->key, &key, sizeof key) == 0) {
            return outfit;
        }
    }
    rst_outfit *outfit = rst_arena_alloc(renderer->ctx, &renderer->look_memory, sizeof *outfit);
    if (outfit) {
        *outfit = (rst_outfit){.key = key, .next = *list};
        rst_outfit_tailor(renderer, material, outfit);
        *list = outfit;
    }
    return outfit;
}

static rst_result find_chain(rst_renderer *renderer, const rst_outfit *outfit, rst_material **out)
{
    const size_t quads = ((size_t)outfit->look.varyings + 3) / 4;
    const bool sorted = outfit->look.blended && outfit->key.coat != RST_COAT_EDGES;
    rst_material **chain = &renderer->chains[(quads * 3 + (size_t)outfit->uv_count) * 2 + sorted];
    if (!*chain) {
        const rst_layer varyings = {
            .name = "scene varyings",
            .provides = RST_ROLE_VARYINGS,
            .output_size = quads * sizeof(rst_vec4),
            .streams = {[RST_STREAM_LOOK] = {"look", sizeof(rst_look), true},
                        [RST_STREAM_SHAPE] = {"shape", sizeof(rst_shape), true}},
            .run = RST_SELECT_KERNELS(rst_scene_vertices, rst_context_isa(renderer->ctx))
                       ->make_varyings,
            .works_on_ranges = true,
        };
        rst_material_desc desc = {.layers = {{RST_LAYER_COORDS}}};
        rst_layer_desc *layer = desc.layers + 1;
        for (int stage = 0; stage < outfit->uv_count; stage++) {
            *layer++ = (rst_layer_desc){RST_LAYER_UV, .stage = stage};
        }
        if (quads) {
            *layer++ = (rst_layer_desc){.custom = &varyings};
        }
        if (sorted) {
            *layer++ = (rst_layer_desc){RST_LAYER_SORT};
        }
        layer->type = RST_LAYER_DRAW;
        RST_TRY(rst_material_create(renderer->ctx, &desc, chain));
    }
    *out = *chain;
    return RST_OK;
}

static rst_result record(rst_renderer *renderer, rst_view *view, const rst_outfit *outfit,
                         const rst_shape *shape, uint32_t id)
{
    static const rst_primitive primitives[] = {[RST_MODEL_TRIANGLES] = RST_TRIANGLES,
                                               [RST_MODEL_LINES] = RST_LINES,
                                               [RST_MODEL_POINTS] = RST_POINTS};
    rst_material *chain;
    RST_TRY(find_chain(renderer, outfit, &chain));
    rst_draw draw = {
        .primitive = primitives[outfit->key.topology],
        .vertex_count = shape->vertex_count,
        .streams = {{shape->positions, shape->vertex_count}},
        .indices32 = shape->indices,
        .index_count = shape->indices ? shape->index_count : 0,
        .id = id,
    };
    rst_stream *stream = draw.streams + 1;
    for (int i = 0; i < outfit->uv_count; i++) {
        *stream++ = (rst_stream){shape->uvs[outfit->uv_sets[i]], shape->vertex_count};
    }
    if (outfit->look.varyings) {
        stream[RST_STREAM_LOOK] = (rst_stream){&outfit->look, 1};
        stream[RST_STREAM_SHAPE] = (rst_stream){shape, 1};
    }
    RST_TRY(rst_view_set_state(view, &outfit->state));
    return rst_view_draw(view, chain, &draw);
}

/* Draws the outfit of a key, and the further ones that it asks for. */
static rst_result draw_actor(rst_renderer *renderer, rst_view *view, const rst_actor *actor,
                             const rst_shape *shape, rst_outfit_key key)
{
    const rst_outfit *outfit = find_outfit(renderer, actor->instance->material, key);
    if (!outfit) {
        return rst_out_of_memory(renderer->ctx);
    }
    if (outfit->wants_solid && !key.solid) {
        rst_outfit_key solid = key;
        solid.solid = true;
        RST_TRY(draw_actor(renderer, view, actor, shape, solid));
    }
    if (outfit->wants_back && !key.back && !key.solid) {
        key.back = true;
        RST_TRY(draw_actor(renderer, view, actor, shape, key));
    }
    return record(renderer, view, outfit, shape, (uint32_t)actor->instance->object + 1);
}

static bool is_in_sight(rst_view *view, const rst_actor *actor)
{
    const rst_geometry *geometry = actor->geometry;
    if (geometry->topology == RST_MODEL_POINTS) {
        return true; /* a dot is wider than its position */
    }
    const rst_mat4 *object = &actor->object;
    const dvec3 x = dvec3_scale(rst_mat4_axis(object, 0), geometry->half.x);
    const dvec3 y = dvec3_scale(rst_mat4_axis(object, 1), geometry->half.y);
    const dvec3 z = dvec3_scale(rst_mat4_axis(object, 2), geometry->half.z);
    const double shear = fabs(dvec3_dot(x, y)) + fabs(dvec3_dot(y, z)) + fabs(dvec3_dot(z, x));
    double radius = 1.001 * sqrt(dvec3_dot(x, x) + dvec3_dot(y, y) + dvec3_dot(z, z) + 2 * shear);
    dvec3 middle = rst_mat4_place(object, dvec3_round(geometry->middle));
    return rst_view_sees_sphere(view, dvec3_round(middle), (float)radius);
}

rst_result rst_coat_draw(rst_renderer *renderer, rst_coat coat, rst_canvas *canvas)
{
    for (size_t i = 0; canvas->sees_stage && i < renderer->stage.actor_count; i++) {
        const rst_actor *actor = &renderer->stage.actors[i];
        if (skips(coat, actor) || !is_in_sight(canvas->view, actor)) {
            continue;
        }
        const rst_geometry *geometry = actor->geometry;
        const rst_shape *shape = rst_coat_shape(renderer, coat, actor);
        const rst_outfit_key key = {
            .coat = (uint8_t)coat,
            .topology = (uint8_t)geometry->topology,
            .normals = shape->normals != NULL,
            .tangents = shape->tangents != NULL,
            .colors = shape->colors && coat != RST_COAT_CLAY && coat != RST_COAT_EDGES,
            .uvs = {shape->uvs[0] != NULL, shape->uvs[1] != NULL},
            .mirrored = actor->instance->mirrored,
            .inverted = geometry->normal_sign < 0,
        };
        RST_TRY(rst_stack_load(rst_view_object(canvas->view), &actor->object));
        RST_TRY(draw_actor(renderer, canvas->view, actor, shape, key));
    }
    return RST_OK;
}
