/* The steps of a frame in the palette style. */
#include "render/styles/palette_style.h"

#include <rastrum/palette_model.h>

#include <float.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    LOT_PRIMITIVES = 4096,
    ICON_SIDE = 96, /* larger icons are made of blocks, and have at least so many across */
    ICON_OUTLINE = 0x000001,
    ICON_SHADOW = 0x302020
};

/* A face in the list of a band. */
typedef struct entry {
    const palette_face *face;
    float nearness;
    uint32_t place;
} entry;

typedef struct worker {
    palette_painter *painter;
    rst_buffer band, blended;
} worker;

struct rst_palette_style {
    const rst_renderer *renderer;
    palette_srgb srgb;
    palette_skin *skins; /* for each material, then the default one and the ground */
    size_t skin_count;
    worker *workers;
    rst_buffer lots; /* those past `lot_count` only keep their memory */
    size_t lot_count;
    rst_mesh_view ground;
    rst_buffer band_ends, band_faces;
    rst_buffer icon;

    palette_grid grid;
    int32_t samples; /* of the grid along a pixel */
    int32_t block;   /* pixels along one of an icon's */
    atomic_bool out_of_memory;
};

typedef struct rst_palette_style style;

static palette_lot *lot_at(const style *s, size_t index)
{
    return (palette_lot *)s->lots.data + index;
}

void rst_palette_style_destroy(const rst_context *ctx, style *s)
{
    if (!s) {
        return;
    }
    for (size_t i = 0; s->skins && i < s->skin_count; i++) {
        rst_free(ctx, s->skins[i].texels);
    }
    for (int i = 0; s->workers && i < rst_context_threads(ctx); i++) {
        rst_palette_destroy(s->workers[i].painter ? s->workers[i].painter->palette : NULL);
        rst_free(ctx, s->workers[i].painter);
        rst_buffer_free(ctx, &s->workers[i].band);
        rst_buffer_free(ctx, &s->workers[i].blended);
    }
    for (size_t i = 0; i < s->lots.size / sizeof(palette_lot); i++) {
        rst_buffer_free(ctx, &lot_at(s, i)->faces);
    }
    rst_buffer *buffers[] = {&s->lots, &s->band_ends, &s->band_faces, &s->icon};
    for (size_t i = 0; i < RST_COUNT(buffers); i++) {
        rst_buffer_free(ctx, buffers[i]);
    }
    rst_free(ctx, s->skins);
    rst_free(ctx, s->workers);
    rst_free(ctx, s);
}

static style *create_style(const rst_renderer *renderer)
{
    const rst_context *ctx = renderer->ctx;
    style *s = rst_alloc_zeroed(ctx, 1, sizeof *s);
    if (!s) {
        return NULL;
    }
    s->renderer = renderer;
    s->skin_count = renderer->model->material_count + 2;
    s->skins = rst_alloc_zeroed(ctx, s->skin_count, sizeof *s->skins);
    s->workers = rst_alloc_zeroed(ctx, (size_t)rst_context_threads(ctx), sizeof *s->workers);
    if (!s->skins || !s->workers) {
        rst_palette_style_destroy(ctx, s);
        return NULL;
    }
    rst_palette_srgb_fill(&s->srgb);
    return s;
}

static bool add_lots(style *s, palette_lot lot)
{
    size_t count = rst_mesh_corners(lot.shape) / rst_model_topology_size(lot.topology);
    for (lot.first = 0; lot.first < count; lot.first = lot.end) {
        lot.end = RST_MIN(lot.first + LOT_PRIMITIVES, count);
        bool is_new = s->lot_count == s->lots.size / sizeof lot;
        if (is_new && !rst_buffer_push(s->renderer->ctx, &s->lots, sizeof lot)) {
            return false;
        }
        lot.faces = is_new ? (rst_buffer){0} : lot_at(s, s->lot_count)->faces;
        *lot_at(s, s->lot_count++) = lot;
    }
    return true;
}

static bool add_item(style *s, const rst_draw_item *item)
{
    const rst_renderer *renderer = s->renderer;
    const rst_model_material *material = item->instance->material;
    const rst_geometry *geometry = item->geometry;
    bool is_default = material == rst_model_default_material();
    palette_skin *skin =
        &s->skins[is_default ? s->skin_count - 2 : (size_t)(material - renderer->model->materials)];
    return rst_palette_skin_choose(
               renderer->ctx, skin, material,
               rst_textures_find(&renderer->textures, material, RST_MAP_BASE_COLOR),
               rst_textures_find(&renderer->textures, material, RST_MAP_EMISSIVE)) &&
           add_lots(s, (palette_lot){.shape = rst_pass_shape(renderer, RST_PASS_CLASSIC, item),
                                     .object = &item->object,
                                     .skin = skin,
                                     .topology = geometry->topology,
                                     .mirrored = item->instance->mirrored,
                                     .inverted = geometry->normal_sign < 0});
}

static bool add_ground(style *s)
{
    static const uint32_t indices[6] = {0, 1, 2, 0, 2, 3};
    static const rst_vec2 uvs[4] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    static const rst_mat4 in_place = RST_MAT4_IDENTITY;
    static const rst_model_material shadow = {
        .base_color = {0, 0, 0, 1},
        .alpha_mode = RST_ALPHA_BLEND,
        .unlit = true,
        .maps[RST_MAP_BASE_COLOR].sampler = {RST_MODEL_CLAMP, RST_MODEL_CLAMP}};
    const rst_renderer *renderer = s->renderer;
    palette_skin *skin = &s->skins[s->skin_count - 1];
    skin->stale = true; /* a new texture may lie where the last one did */
    s->ground = (rst_mesh_view){4, 6, indices, renderer->ground.corners, .uvs = {uvs}};
    return rst_palette_skin_choose(renderer->ctx, skin, &shadow, renderer->ground.texture, NULL) &&
           add_lots(s, (palette_lot){.shape = &s->ground, .object = &in_place, .skin = skin});
}

static void weave_skin(void *argument, size_t index, int worker_index)
{
    (void)worker_index;
    style *s = argument;
    if (s->skins[index].stale) {
        rst_palette_skin_weave(&s->skins[index], &s->srgb);
    }
}

static void make_faces(void *argument, size_t index, int worker_index)
{
    (void)worker_index;
    style *s = argument;
    if (!rst_palette_make_faces(s->renderer, &s->srgb, s->grid, lot_at(s, index))) {
        atomic_store(&s->out_of_memory, true);
    }
}

static bool gather_faces(style *s)
{
    const rst_renderer *renderer = s->renderer;
    s->lot_count = 0;
    s->skins[s->skin_count - 1].stale = false;
    for (size_t i = 0; i < renderer->list.item_count; i++) {
        if (!add_item(s, &renderer->list.items[i])) {
            return false;
        }
    }
    if (renderer->shot.shadow && !renderer->shot.icon && !add_ground(s)) {
        return false;
    }
    rst_parallel_for(renderer->ctx, s->skin_count, weave_skin, s);
    rst_parallel_for(renderer->ctx, s->lot_count, make_faces, s);
    return !atomic_load(&s->out_of_memory);
}

static size_t count_bands(const style *s)
{
    return (size_t)(s->grid.height + BAND_ROWS - 1) / BAND_ROWS;
}

/* Advances the place of each band once for each of its faces, and lists them if there is a list. */
static void visit_faces(const style *s, size_t *places, const palette_face **list)
{
    for (size_t i = 0; i < s->lot_count; i++) {
        const rst_buffer *made = &lot_at(s, i)->faces;
        for (size_t k = 0; k < made->size / sizeof(palette_face); k++) {
            const palette_face *face = (const palette_face *)made->data + k;
            palette_box box = palette_face_box(face);
            int32_t last = (RST_MIN(box.bottom, s->grid.height) - 1) / BAND_ROWS;
            for (int32_t band = RST_MAX(box.top, 0) / BAND_ROWS; band <= last; band++) {
                if (list) {
                    list[places[band]] = face;
                }
                places[band]++;
            }
        }
    }
}

static bool sort_into_bands(style *s)
{
    const rst_context *ctx = s->renderer->ctx;
    const size_t bands = count_bands(s);
    if (!rst_buffer_reserve(ctx, &s->band_ends, bands * sizeof(size_t))) {
        return false;
    }
    size_t *places = memset(s->band_ends.data, 0, bands * sizeof(size_t));
    visit_faces(s, places, NULL);
    uint64_t total = 0;
    for (size_t i = 0; i < bands; i++) {
        size_t count = places[i];
        places[i] = (size_t)total;
        total += count;
    }
    if (total >= SIZE_MAX / sizeof(void *) ||
        !rst_buffer_reserve(ctx, &s->band_faces, (size_t)(total + 1) * sizeof(void *))) {
        return false;
    }
    visit_faces(s, places, s->band_faces.data);
    return true;
}

static bool equip(rst_context *ctx, worker *w)
{
    if (!w->painter) {
        w->painter = rst_alloc_zeroed(ctx, 1, sizeof *w->painter);
    }
    if (w->painter && !w->painter->palette &&
        rst_palette_create(ctx, &w->painter->palette) == RST_OK) {
        rst_palette_set_brightness(w->painter->palette, 10); /* the colours are sRGB already */
        rst_palette_set_low_res(w->painter->palette, false);
        rst_palette_set_zoom(w->painter->palette, PATCH_ZOOM);
    }
    return w->painter && w->painter->palette;
}

static bool start_band(const style *s, worker *w, size_t band)
{
    rst_context *ctx = s->renderer->ctx;
    const size_t pixels = (size_t)s->grid.width * BAND_ROWS;
    if (!equip(ctx, w) ||
        !rst_buffer_reserve(ctx, &w->band, pixels * (sizeof(uint32_t) + sizeof(float)))) {
        return false;
    }
    palette_painter *painter = w->painter;
    painter->width = s->grid.width;
    painter->top = (int32_t)band * BAND_ROWS;
    painter->colors = memset(w->band.data, 0, pixels * sizeof(uint32_t));
    painter->nearness = (float *)(painter->colors + pixels);
    for (size_t i = 0; i < pixels; i++) {
        painter->nearness[i] = -FLT_MAX;
    }
    w->blended.size = 0;
    return true;
}

static int far_to_near(const void *first, const void *second)
{
    const entry *a = first;
    const entry *b = second;
    if (a->nearness != b->nearness) {
        return a->nearness < b->nearness ? -1 : 1;
    }
    return (a->place > b->place) - (a->place < b->place);
}

static bool paint_faces(const style *s, worker *w, size_t band)
{
    const size_t *ends = s->band_ends.data;
    const palette_face *const *faces = s->band_faces.data;
    uint32_t count = 0;
    for (size_t i = band ? ends[band - 1] : 0; i < ends[band]; i++) {
        if (!faces[i]->blended) {
            rst_palette_paint_face(w->painter, faces[i]);
            continue;
        }
        entry *later = rst_buffer_push(s->renderer->ctx, &w->blended, sizeof *later);
        if (!later) {
            return false;
        }
        const palette_corner *c = faces[i]->corners;
        *later = (entry){faces[i], c[0].nearness + c[1].nearness + c[2].nearness, count++};
    }
    entry *blended = w->blended.data;
    if (count > 1) {
        qsort(blended, count, sizeof *blended, far_to_near);
    }
    for (uint32_t i = 0; i < count; i++) {
        rst_palette_paint_face(w->painter, blended[i].face);
    }
    return true;
}

/* Lays a premultiplied pixel over the background, and writes it as RGBA8 with straight alpha. */
RST_INLINE void write_pixel(uint8_t *to, uint32_t pixel, uint32_t background)
{
    uint32_t alpha = pixel >> 24;
    if (alpha == 0) {
        pixel = background;
    } else if (alpha < 255) {
        pixel += palette_fade(palette_fade(background | 0xff000000, background >> 24), 255 - alpha);
        alpha = pixel >> 24;
        uint32_t straight = alpha;
        for (int shift = 16; shift >= 0; shift -= 8) {
            straight = straight << 8 | ((pixel >> shift & 255) * 255 + alpha / 2) / alpha;
        }
        pixel = straight;
    }
    const uint8_t rgba[4] = {(uint8_t)(pixel >> 16), (uint8_t)(pixel >> 8), (uint8_t)pixel,
                             (uint8_t)(pixel >> 24)};
    memcpy(to, rgba, sizeof rgba);
}

RST_INLINE uint32_t mean_of_four(const uint32_t *corner, int32_t stride)
{
    const uint32_t four[4] = {corner[0], corner[1], corner[stride], corner[stride + 1]};
    uint32_t even = 0x20002;
    uint32_t odd = 0x20002;
    for (int i = 0; i < 4; i++) {
        even += four[i] & 0xff00ff;
        odd += four[i] >> 8 & 0xff00ff;
    }
    return (even >> 2 & 0xff00ff) | (odd << 6 & 0xff00ff00);
}

static void finish_band(const style *s, const palette_painter *painter)
{
    const rst_shot *shot = &s->renderer->shot;
    const int32_t rows = RST_MIN(BAND_ROWS, s->grid.height - painter->top);
    if (shot->icon) {
        memcpy((uint32_t *)s->icon.data + painter->top * painter->width, painter->colors,
               sizeof(uint32_t) * rows * painter->width);
        return;
    }
    const int32_t width = shot->width;
    const int32_t stride = painter->width;
    const uint32_t background = shot->background;
    const bool sampled = s->samples == 2;
    for (int32_t y = 0; y < rows; y += s->samples) {
        const uint32_t *from = painter->colors + y * stride;
        uint8_t *to =
            s->renderer->arrays.pixels + 4 * (size_t)width * ((painter->top + y) / s->samples);
        for (int32_t x = 0; x < width; x++) {
            write_pixel(to + 4 * x, sampled ? mean_of_four(from + 2 * x, stride) : from[x],
                        background);
        }
    }
}

static void paint_band(void *argument, size_t band, int worker_index)
{
    style *s = argument;
    worker *w = &s->workers[worker_index];
    if (start_band(s, w, band) && paint_faces(s, w, band)) {
        finish_band(s, w->painter);
    } else {
        atomic_store(&s->out_of_memory, true);
    }
}

static void enlarge_icon_row(void *argument, size_t y, int worker_index)
{
    (void)worker_index;
    const style *s = argument;
    const rst_shot *shot = &s->renderer->shot;
    const uint32_t *from = (const uint32_t *)s->icon.data + y / s->block * s->grid.width;
    uint8_t *to = s->renderer->arrays.pixels + 4 * y * shot->width;
    for (int32_t x = 0; x < shot->width; x++) {
        write_pixel(to + 4 * x, from[x / s->block], shot->background);
    }
}

static bool finish_icon(style *s)
{
    rst_context *ctx = s->renderer->ctx;
    if (!equip(ctx, &s->workers[0])) {
        return false;
    }
    rst_palette *palette = s->workers[0].painter->palette;
    rst_palette_set_buffer(palette, s->icon.data, s->grid.width, s->grid.height);
    rst_palette_draw_outline(palette, ICON_OUTLINE);
    rst_palette_draw_shadow(palette, ICON_SHADOW);
    rst_parallel_for(ctx, (size_t)s->renderer->shot.height, enlarge_icon_row, s);
    return true;
}

static bool choose_grid(style *s)
{
    const rst_context *ctx = s->renderer->ctx;
    const rst_shot *shot = &s->renderer->shot;
    s->samples = shot->samples == 4 && !shot->icon ? 2 : 1;
    s->block = shot->icon ? RST_MAX(RST_MIN(shot->width, shot->height) / ICON_SIDE, 1) : 1;
    s->grid = (palette_grid){(shot->width * s->samples + s->block - 1) / s->block,
                             (shot->height * s->samples + s->block - 1) / s->block,
                             (double)s->samples / s->block};
    return !shot->icon ||
           rst_buffer_reserve(ctx, &s->icon, 4 * (size_t)s->grid.width * s->grid.height);
}

static bool draw(style *s)
{
    atomic_store(&s->out_of_memory, false);
    if (!choose_grid(s) || !gather_faces(s) || !sort_into_bands(s)) {
        return false;
    }
    rst_parallel_for(s->renderer->ctx, count_bands(s), paint_band, s);
    return !atomic_load(&s->out_of_memory) && (!s->renderer->shot.icon || finish_icon(s));
}

rst_result rst_palette_style_draw(rst_renderer *renderer)
{
    if (!renderer->palette) {
        renderer->palette = create_style(renderer);
    }
    if (!renderer->palette || !draw(renderer->palette)) {
        return rst_out_of_memory(renderer->ctx);
    }
    return RST_OK;
}
