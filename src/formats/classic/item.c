/* Applies an item's changes to its model, lights it and draws its icon, as the game does. */
#include "base/buffer.h"
#include "formats/classic/classic.h"

#include <stdio.h>

enum {
    ICON_PIXELS = RST_PALETTE_ICON_WIDTH * RST_PALETTE_ICON_HEIGHT,
    ICON_BRIGHTNESS = 6,
    FULL_SIZE = 128,
    BLACK_INDEX = 128,
    MAX_NAME_BYTES = sizeof "/65535.png"
};

typedef struct cached_texture {
    struct cached_texture *next;
    uint16_t number;
    uint32_t texels[CLASSIC_TEXELS];
} cached_texture;

struct rst_item_renderer {
    rst_context *ctx;
    rst_palette *palette;
    cached_texture *textures;
    rst_buffer vertices, faces;
    size_t folder_length; /* 0 without a folder */
    char path[];          /* the folder, and room for a texture's name */
};

rst_result rst_item_renderer_create(rst_context *ctx, const rst_item_renderer_desc *desc,
                                    rst_item_renderer **out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx, "ctx is NULL");
    const char *folder = desc && desc->textures ? desc->textures : "";
    const size_t length = strlen(folder);
    rst_item_renderer *renderer =
        rst_alloc_zeroed(ctx, 1, sizeof *renderer + length + MAX_NAME_BYTES);
    if (!renderer) {
        return rst_out_of_memory(ctx);
    }
    renderer->ctx = ctx;
    renderer->folder_length = length;
    memcpy(renderer->path, folder, length + 1);
    rst_result result = rst_palette_create(ctx, &renderer->palette);
    if (result == RST_OK) {
        result = rst_palette_set_brightness(
            renderer->palette, desc && desc->brightness ? desc->brightness : ICON_BRIGHTNESS);
    }
    if (result != RST_OK) {
        rst_item_renderer_destroy(renderer);
        return result;
    }
    *out = renderer;
    return RST_OK;
}

void rst_item_renderer_destroy(rst_item_renderer *renderer)
{
    if (!renderer) {
        return;
    }
    rst_context *ctx = renderer->ctx;
    while (renderer->textures) {
        cached_texture *texture = renderer->textures;
        renderer->textures = texture->next;
        rst_free(ctx, texture);
    }
    rst_buffer_free(ctx, &renderer->vertices);
    rst_buffer_free(ctx, &renderer->faces);
    rst_palette_destroy(renderer->palette);
    rst_free(ctx, renderer);
}

rst_palette *rst_item_renderer_palette(rst_item_renderer *renderer)
{
    return renderer ? renderer->palette : NULL;
}

static cached_texture *find_cached(const rst_item_renderer *renderer, uint16_t number)
{
    cached_texture *texture = renderer->textures;
    while (texture && texture->number != number) {
        texture = texture->next;
    }
    return texture;
}

rst_result rst_item_renderer_set_texture(rst_item_renderer *renderer, uint16_t number,
                                         const rst_image *image)
{
    RST_REQUIRE(NULL, renderer, "renderer is NULL");
    RST_REQUIRE(renderer->ctx,
                image && image->pixels && rst_size_is_valid(image->width, image->height) &&
                    (!image->row_bytes || image->row_bytes >= 4 * (size_t)image->width),
                "texture %u has no pixels, or a bad size", number);
    cached_texture *texture = find_cached(renderer, number);
    if (!texture) {
        texture = rst_alloc(renderer->ctx, 1, sizeof *texture);
        if (!texture) {
            return rst_out_of_memory(renderer->ctx);
        }
        texture->next = renderer->textures;
        texture->number = number;
        renderer->textures = texture;
    }
    rst_classic_texels(image, texture->texels);
    for (int i = 0; i < CLASSIC_TEXELS; i++) {
        texture->texels[i] = rst_palette_brighten(renderer->palette, texture->texels[i]);
    }
    return RST_OK;
}

static rst_result load_texture(rst_item_renderer *renderer, uint16_t number)
{
    if (!renderer->folder_length) {
        return rst_fail(renderer->ctx, RST_ERR_IO,
                        "the model shows texture %u; name a folder of textures that holds %u.png",
                        number, number);
    }
    snprintf(renderer->path + renderer->folder_length, MAX_NAME_BYTES, "/%u.png", number);
    rst_image image;
    RST_TRY(rst_image_load(renderer->ctx, renderer->path, &image));
    const rst_result result = rst_item_renderer_set_texture(renderer, number, &image);
    rst_free(renderer->ctx, image.pixels);
    return result;
}

static rst_result find_texture(rst_item_renderer *renderer, uint16_t number,
                               rst_palette_texture *out)
{
    RST_TRY(find_cached(renderer, number) ? RST_OK : load_texture(renderer, number));
    *out = (rst_palette_texture){find_cached(renderer, number)->texels, .opaque = false};
    return RST_OK;
}

static uint16_t replace(uint16_t value, const rst_replacement *replacements, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        value = value == replacements[i].from ? replacements[i].to : value;
    }
    return value;
}

static int32_t resize(int32_t coordinate, int32_t size)
{
    return size ? (int32_t)((uint32_t)coordinate * (uint32_t)size) / FULL_SIZE : coordinate;
}

/* Only smooth faces count in the vertices' normals, and they do so even if their alpha hides them.
 */
static rst_result convert_face(rst_item_renderer *renderer, const rst_item *item,
                               rst_classic_face face, rst_palette_face *out)
{
    if (face.texture != RST_CLASSIC_NO_TEXTURE) {
        face.texture = replace(face.texture, item->retextures, item->retexture_count);
    }
    *out = (rst_palette_face){.alpha = RST_PALETTE_HIDDEN, .flat = face.type != RST_CLASSIC_SMOOTH};
    memcpy(out->corners, face.corners, sizeof out->corners);
    if (!rst_classic_face_is_drawn(&face)) {
        return RST_OK;
    }
    out->alpha = face.alpha;
    out->priority = face.priority;
    if (face.texture == RST_CLASSIC_NO_TEXTURE) {
        out->unlit = face.type == RST_CLASSIC_BLACK;
        out->color =
            out->unlit ? BLACK_INDEX : replace(face.color, item->recolors, item->recolor_count);
        return RST_OK;
    }
    out->has_texture_points = true;
    memcpy(out->texture_points, face.texture_points, sizeof out->texture_points);
    return find_texture(renderer, face.texture, &out->texture);
}

static rst_result check_item(rst_context *ctx, const rst_item *item)
{
    RST_REQUIRE(ctx, item && item->model, "there is no item, or it has no model");
    const rst_classic_model *model = item->model;
    RST_REQUIRE(ctx,
                (model->vertices || !model->vertex_count) && (model->faces || !model->face_count),
                "the model counts vertices or faces, but has none");
    RST_REQUIRE(ctx,
                (item->recolors || !item->recolor_count) &&
                    (item->retextures || !item->retexture_count),
                "the item counts replacements, but has none");
    if (model->vertex_count > RST_PALETTE_MAX_ELEMENTS ||
        model->face_count > RST_PALETTE_MAX_ELEMENTS) {
        return rst_fail(ctx, RST_ERR_LIMIT, "an item has at most %d vertices and faces",
                        RST_PALETTE_MAX_ELEMENTS);
    }
    return RST_OK;
}

rst_result rst_item_light(rst_item_renderer *renderer, const rst_item *item,
                          rst_palette_model **out)
{
    rst_context *ctx = renderer ? renderer->ctx : NULL;
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, renderer, "renderer is NULL");
    RST_TRY(check_item(ctx, item));
    const rst_classic_model *model = item->model;
    if (!rst_buffer_reserve(ctx, &renderer->vertices,
                            model->vertex_count * sizeof(rst_palette_point)) ||
        !rst_buffer_reserve(ctx, &renderer->faces, model->face_count * sizeof(rst_palette_face))) {
        return rst_out_of_memory(ctx);
    }
    rst_palette_point *vertices = renderer->vertices.data;
    for (size_t i = 0; i < model->vertex_count; i++) {
        const rst_palette_point p = model->vertices[i];
        vertices[i] = (rst_palette_point){resize(p.x, item->resize.x), resize(p.y, item->resize.y),
                                          resize(p.z, item->resize.z)};
    }
    rst_palette_face *faces = renderer->faces.data;
    for (size_t i = 0; i < model->face_count; i++) {
        RST_TRY(convert_face(renderer, item, model->faces[i], &faces[i]));
    }
    const rst_palette_model_desc desc = {
        model->vertex_count, model->face_count, vertices,      faces,
        item->light,         item->ambient,     item->contrast};
    return rst_palette_model_create(ctx, &desc, out);
}

static rst_result draw_icon(rst_item_renderer *renderer, const rst_item *item,
                            const rst_palette_icon_desc *desc, uint32_t *pixels)
{
    rst_palette_model *model;
    RST_TRY(rst_item_light(renderer, item, &model));
    const rst_result result = rst_palette_draw_icon(renderer->palette, model, desc, pixels);
    rst_palette_model_destroy(model);
    return result;
}

rst_result rst_item_draw_icon(rst_item_renderer *renderer, const rst_item *item,
                              uint32_t pixels[RST_PALETTE_ICON_WIDTH * RST_PALETTE_ICON_HEIGHT])
{
    RST_REQUIRE(renderer ? renderer->ctx : NULL, renderer && item, "renderer or item is NULL");
    rst_palette_icon_desc desc = item->icon;
    uint32_t layer[ICON_PIXELS];
    const rst_item *inner = item->note_of ? item->note_of : item->placeholder_of;
    if (inner) {
        RST_REQUIRE(renderer->ctx, !(item->note_of && item->placeholder_of),
                    "an item cannot be both a note and a placeholder");
        RST_REQUIRE(renderer->ctx, !inner->note_of && !inner->placeholder_of,
                    "a note or placeholder cannot stand for another one");
        rst_palette_icon_desc inner_desc = inner->icon;
        inner_desc.outline = item->note_of != NULL;
        inner_desc.highlight = false;
        inner_desc.shadow = 0;
        if (item->note_of) {
            const int64_t distance = (int64_t)inner_desc.distance * 3 / 2;
            inner_desc.distance = (int32_t)RST_CLAMP(distance, INT32_MIN, INT32_MAX);
        }
        RST_TRY(draw_icon(renderer, inner, &inner_desc, layer));
        *(item->note_of ? &desc.over : &desc.under) = layer;
    }
    return draw_icon(renderer, item, &desc, pixels);
}
