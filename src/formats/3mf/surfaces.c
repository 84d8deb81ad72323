/* Finds the simplest surface that shows a triangle's properties exactly. */
#include "formats/3mf/surfaces.h"

#include "formats/read/textures.h"

#include <math.h>

enum {
    MIN_CELL_LOG2 = 3,
    MAX_CELL_LOG2 = 12
};

static rst_result load_texture(mf_file *mf, const mf_resource *group, mf_resource **out)
{
    mf_resource *texture = *out = rst_3mf_find_near(mf, group, group->link, MF_TEXTURE);
    if (!texture) {
        return rst_warn(mf->reader, "the texture %" PRIu32 " is not defined", group->link);
    }
    if (texture->tried) {
        return RST_OK;
    }
    texture->tried = true;
    int64_t entry = -1;
    RST_TRY(rst_zip_find(&mf->zip, texture->name, &entry));
    if (entry < 0) {
        return rst_warn(mf->reader, "the texture \"%.300s\" does not exist", texture->name);
    }
    rst_bytes bytes = {0};
    rst_result result = rst_zip_keep(&mf->zip, entry, &bytes);
    if (result == RST_ERR_FORMAT) {
        return rst_warn(mf->reader, "the texture %s", rst_error_message(mf->reader->ctx));
    }
    RST_TRY(result);
    return rst_add_image(mf->reader, texture->name, bytes, &texture->map.image);
}

static rst_result select_group(mf_resolver *r, uint32_t id)
{
    const int64_t entry = (int64_t)(r->object->key >> 32);
    mf_resource *group = r->group = rst_3mf_find(r->mf, mf_key_of(entry, id));
    r->group_id = id;
    bool layered = group && group->kind == MF_LAYERS;
    r->layers[0] = NULL;
    for (size_t i = 0; i < (layered ? group->layer_count : 1); i++) {
        mf_resource *layer = r->layers[i] =
            layered ? rst_3mf_find(r->mf, mf_key_of(entry, group->layers[i])) : group;
        r->textures[i] = NULL;
        RST_TRY(layer && layer->kind == MF_UVS ? load_texture(r->mf, layer, &r->textures[i])
                                               : RST_OK);
    }
    r->display = r->layers[0]
                     ? rst_3mf_find_near(r->mf, r->object, r->layers[0]->display, MF_DISPLAY)
                     : NULL;
    return RST_OK;
}

/* False if an index is out of range. A texture that is not to be had is clear, or else plain. */
static bool read_layer(const mf_resolver *r, size_t i, const uint32_t indices[3], mf_layer *out)
{
    const mf_resource *group = r->layers[i];
    if (!group || (group->kind != MF_COLORS && group->kind != MF_UVS)) {
        return false;
    }
    size_t size = group->kind == MF_UVS ? sizeof(rst_vec2) : sizeof(rst_vec4);
    *out = (mf_layer){r->textures[i] && r->textures[i]->map.image ? r->textures[i] : NULL};
    for (int k = 0; k < 3; k++) {
        if (indices[k] >= group->values.size / size) {
            return false;
        }
        if (group->kind == MF_COLORS) {
            out->corners[k] = ((const rst_vec4 *)group->values.data)[indices[k]];
        } else if (out->texture) {
            const rst_vec2 uv = ((const rst_vec2 *)group->values.data)[indices[k]];
            out->corners[k] = (rst_vec4){uv.x, uv.y};
        } else {
            out->corners[k] = !i                        ? rst_model_plain_material(false).base_color
                              : r->group->multiplies[i] ? (rst_vec4){1, 1, 1, 1}
                                                        : (rst_vec4){0};
        }
    }
    return true;
}

static bool stays_inside(const mf_layer *layer)
{
    bool inside = true;
    for (int k = 0; k < 3; k++) {
        const rst_vec4 uv = layer->corners[k];
        inside &= uv.x >= 0 && uv.x <= 1 && uv.y >= 0 && uv.y <= 1;
    }
    return inside;
}

static bool has_clear_outside(const mf_layer *layer)
{
    return (layer->texture->clear_outside[0] || layer->texture->clear_outside[1]) &&
           !stays_inside(layer);
}

static bool is_opaque(const mf_layer *layer)
{
    return layer->texture ? layer->texture->map.image->opaque && !has_clear_outside(layer)
                          : layer->corners[0].w + layer->corners[1].w + layer->corners[2].w == 3;
}

/* *first is the index of the lowest layer at the first corner. */
static bool read_stack(const mf_resolver *r, const mf_properties *properties, mf_stack *stack,
                       uint32_t *first)
{
    const mf_resource *group = r->group;
    bool layered = group->kind == MF_LAYERS;
    stack->count = layered ? group->layer_count : 1;
    stack->lowest = 0;
    stack->on_material = r->layers[0] && r->layers[0]->is_material;
    stack->multiplies = group->multiplies;
    for (size_t i = 0; i < stack->count; i++) {
        uint32_t indices[3];
        for (int k = 0; k < 3; k++) {
            uint64_t place = (uint64_t)properties->corners[k] * stack->count + i;
            indices[k] = !layered ? properties->corners[k]
                         : place < group->values.size / sizeof(uint32_t)
                             ? ((const uint32_t *)group->values.data)[place]
                             : MF_NONE;
        }
        *first = i ? *first : indices[0];
        if (!read_layer(r, i, indices, &stack->layers[i])) {
            return false;
        }
    }
    /* A multiplying layer that is not opaque lets the material show through again. */
    bool uncovers = false;
    for (size_t i = stack->count; i-- > 1 && !stack->lowest && !uncovers;) {
        bool multiplies = group->multiplies[i] && !(stack->on_material && i == 1);
        bool opaque = is_opaque(&stack->layers[i]);
        stack->lowest = opaque && !multiplies ? i : 0;
        uncovers = stack->on_material && multiplies && !opaque;
    }
    return stack->count > 0;
}

/* The first textured layer, if the textures all lie alike and the colours do not vary. */
static const mf_layer *find_common_mapping(const mf_stack *stack)
{
    const mf_layer *first = NULL;
    for (const mf_layer *layer = stack->layers + stack->lowest;
         layer < stack->layers + stack->count; layer++) {
        first = first || !layer->texture ? first : layer;
        if (!layer->texture) {
            if (memcmp(layer->corners, layer->corners + 1, 2 * sizeof(rst_vec4)) != 0) {
                return NULL;
            }
            continue;
        }
        const rst_model_sampler *a = &first->texture->map.sampler,
                                *b = &layer->texture->map.sampler;
        if (memcmp(layer->corners, first->corners, sizeof layer->corners) != 0 ||
            has_clear_outside(layer) || a->magnify_nearest != b->magnify_nearest ||
            ((a->wrap_u != b->wrap_u || a->wrap_v != b->wrap_v) && !stays_inside(layer))) {
            return NULL;
        }
    }
    return first;
}

/* *index is MF_MAX_COMPOSITES if the group has too many already. */
static rst_result find_composite(mf_resolver *r, const mf_stack *stack, uint32_t *index)
{
    mf_resource *group = r->group;
    if (!group->composites) {
        group->composites =
            rst_scratch(r->mf->reader, MF_MAX_COMPOSITES, sizeof *group->composites);
        RST_NEED(r->mf->reader, group->composites);
    }
    mf_composite wanted = {stack->lowest};
    for (size_t i = stack->lowest; i < stack->count; i++) {
        wanted.colors[i] = stack->layers[i].texture ? (rst_vec4){0} : stack->layers[i].corners[0];
    }
    for (*index = 0; *index < group->composite_count; ++*index) {
        const mf_composite *known = &group->composites[*index];
        if (known->lowest == wanted.lowest &&
            !memcmp(known->colors, wanted.colors, sizeof wanted.colors)) {
            return RST_OK;
        }
    }
    if (*index < MF_MAX_COMPOSITES) {
        RST_TRY(rst_3mf_add_composite(r->mf, stack, &wanted.image));
        group->composites[group->composite_count++] = wanted;
    }
    return RST_OK;
}

/* Enough for the longest edge, in the texels of any layer. */
static uint32_t cell_size_log2(const mf_stack *stack)
{
    float longest = 0;
    for (const mf_layer *layer = stack->layers + stack->lowest;
         layer < stack->layers + stack->count; layer++) {
        for (int k = 0; k < 3 && layer->texture; k++) {
            const rst_model_image *image = layer->texture->map.image;
            const rst_vec4 a = layer->corners[k], b = layer->corners[(k + 1) % 3];
            longest = RST_MAX(fabsf(a.x - b.x) * (float)image->width, longest);
            longest = RST_MAX(fabsf(a.y - b.y) * (float)image->height, longest);
        }
        /* Sharp texels need several of the atlas's each, as they lie askew in it. */
        longest = layer->texture && layer->texture->map.sampler.magnify_nearest
                      ? RST_MAX(longest, 128)
                      : longest;
    }
    uint32_t size_log2 = MIN_CELL_LOG2;
    while (size_log2 < MAX_CELL_LOG2 && (float)(1u << size_log2) < 1.5f * longest) {
        size_log2++;
    }
    return size_log2;
}

static rst_result classify(mf_resolver *r, const mf_stack *stack, mf_surface *surface,
                           rst_vec4 corners[3])
{
    const mf_layer *textured = NULL;
    for (size_t i = stack->lowest; i < stack->count; i++) {
        textured = stack->layers[i].texture ? &stack->layers[i] : textured;
    }
    if (!textured) {
        surface->kind = MF_SURFACE_COLORS;
        for (int k = 0; k < 3; k++) {
            rst_vec4 colors[MF_MAX_LAYERS];
            for (size_t i = 0; i < stack->count; i++) {
                colors[i] = stack->layers[i].corners[k];
            }
            corners[k] = rst_3mf_blend(stack, colors);
        }
        return RST_OK;
    }
    memcpy(corners, textured->corners, sizeof textured->corners);
    if (stack->lowest + 1 == stack->count) {
        surface->kind = MF_SURFACE_TEXTURE;
        surface->source = textured->texture;
        return RST_OK;
    }
    surface->source = r->group;
    surface->variant = MF_MAX_COMPOSITES;
    RST_TRY(find_common_mapping(stack) ? find_composite(r, stack, &surface->variant) : RST_OK);
    surface->kind = surface->variant < MF_MAX_COMPOSITES ? MF_SURFACE_COMPOSITE : MF_SURFACE_ATLAS;
    surface->variant = surface->kind == MF_SURFACE_ATLAS ? cell_size_log2(stack) : surface->variant;
    return RST_OK;
}

rst_result rst_3mf_resolve(mf_resolver *r, const mf_properties *properties, mf_surface *surface,
                           mf_stack *stack, rst_vec4 corners[3])
{
    *surface =
        (mf_surface){.kind = properties->group == MF_HIDDEN ? MF_SURFACE_HIDDEN : MF_SURFACE_PLAIN};
    corners[0] = corners[1] = corners[2] = (rst_vec4){0};
    if (properties->group < MF_HIDDEN) {
        RST_TRY(r->group_id != properties->group ? select_group(r, properties->group) : RST_OK);
        uint32_t first = 0;
        if (r->group && read_stack(r, properties, stack, &first)) {
            if (r->display && first < r->display->values.size / sizeof(mf_display)) {
                surface->display = (const mf_display *)r->display->values.data + first;
            }
            /* What lies on top of glass is not itself clear. */
            surface->display =
                surface->display && surface->display->transmission > 0 && stack->count > 1
                    ? NULL
                    : surface->display;
            return classify(r, stack, surface, corners);
        }
    }
    size_t count = r->mf->filaments.size / sizeof(rst_vec4);
    if (count && properties->group != MF_HIDDEN) {
        uint32_t filament = properties->group == MF_FILAMENT ? properties->corners[0] : r->filament;
        surface->kind = MF_SURFACE_COLORS;
        corners[0] = corners[1] = corners[2] =
            ((const rst_vec4 *)r->mf->filaments.data)[filament - 1 < count ? filament - 1 : 0];
    }
    return RST_OK;
}
