/* The target that calls the palette rasterizer. */
#include "fuzz/fuzz.h"

typedef struct fuzz_state {
    rst_context *ctx;
    rst_palette *palette;
    const uint32_t *texels;
    uint64_t hash;
} fuzz_state;

static const int32_t *take_integers(fuzz_input *in, size_t count, int32_t range)
{
    int32_t *values = fuzz_alloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = take_integer(in, range);
    }
    return values;
}

static rst_result draw_triangles(fuzz_state *s, fuzz_input *in)
{
    size_t count = 1 + take_byte(in) % 20;
    rst_palette_triangle *triangles = fuzz_alloc(count, sizeof *triangles);
    rst_palette_mapping mapping = {{s->texels, take_flag(in)}};
    const int32_t *v = take_integers(in, 9, 256);
    mapping.origin = (rst_palette_point){v[0], v[1], v[2]};
    mapping.row_end = (rst_palette_point){v[3], v[4], v[5]};
    mapping.column_end = (rst_palette_point){v[6], v[7], v[8]};
    for (rst_palette_triangle *t = triangles; t < triangles + count; t++) {
        t->fill = (uint8_t)take_choice(in, 4);
        t->alpha = take_flag(in) ? take_byte(in) : 0;
        t->mapping = &mapping;
        for (int k = 0; k < 3; k++) {
            t->x[k] = take_integer(in, 80);
            t->y[k] = take_integer(in, 80);
            t->shade[k] = take_integer(in, t->fill == RST_PALETTE_TEXTURED ? 128 : 65536);
        }
    }
    return count == 1 ? rst_palette_draw_triangle(s->palette, triangles)
                      : rst_palette_draw_triangles(s->palette, triangles, count);
}

static rst_result draw_span(fuzz_state *s, fuzz_input *in)
{
    const int32_t *at = take_integers(in, 3, 64);
    const int32_t *v = take_integers(in, 8, 1 << 22);
    uint8_t fill = (uint8_t)take_choice(in, 4);
    uint8_t alpha = take_byte(in);
    rst_palette_span span = {at[0], at[1], at[2], fill, alpha, v[0], v[1], {s->texels, alpha & 1},
                             v[2],  v[3],  v[4],  v[5], v[6],  v[7]};
    return rst_palette_draw_span(s->palette, &span);
}

static rst_result take_model(fuzz_state *s, fuzz_input *in, rst_palette_model **out)
{
    uint32_t vertices = 1 + take_byte(in) % 12;
    rst_palette_model_desc desc = {vertices, take_byte(in) % 16};
    desc.vertices = (const rst_palette_point *)take_integers(in, 3 * vertices, 64);
    rst_palette_face *faces = fuzz_alloc(desc.face_count, sizeof *faces);
    for (rst_palette_face *face = faces; face < faces + desc.face_count; face++) {
        uint8_t flags = take_byte(in);
        *face = (rst_palette_face){.flat = flags & 1,
                                   .has_texture_points = flags & 2,
                                   .texture = {flags & 4 ? s->texels : NULL, flags & 8}};
        face->color = (uint16_t)(take_byte(in) * 257);
        face->alpha = flags & 16 ? take_byte(in) : 0;
        face->priority = (uint8_t)take_choice(in, RST_PALETTE_PRIORITIES);
        for (int k = 0; k < 3; k++) {
            face->corners[k] = take_choice(in, vertices);
            face->texture_points[k] = flags & 2 ? take_choice(in, vertices) : 0;
        }
    }
    const int32_t *v = take_integers(in, 5, 128);
    desc.faces = faces;
    desc.light = (rst_palette_point){v[0], v[1], v[2]};
    desc.extra_ambient = v[3];
    desc.extra_contrast = v[4];
    return rst_palette_model_create(s->ctx, &desc, out);
}

static void draw_model(fuzz_state *s, fuzz_input *in)
{
    rst_palette_model *model;
    if (!mix_result(&s->hash, take_model(s, in, &model))) {
        return;
    }
    const int32_t *far = take_integers(in, 5, 2048);
    const int32_t *near = take_integers(in, 2, 64);
    rst_palette_placement placement = {far[0], far[1], far[2], {near[0], near[1], far[3]}, far[4]};
    mix_result(&s->hash, rst_palette_draw_model(s->palette, model, &placement));
    uint8_t flags = take_byte(in);
    rst_palette_icon_desc icon = {far[3],  far[0],    far[1],    far[2],    near[0],
                                  near[1], flags & 1, flags & 2, flags >> 2};
    size_t area = RST_PALETTE_ICON_WIDTH * RST_PALETTE_ICON_HEIGHT;
    uint32_t *pixels = fuzz_alloc(area, 4);
    mix_result(&s->hash, rst_palette_draw_icon(s->palette, model, &icon, pixels));
    mix(&s->hash, pixels, area * 4);
    rst_palette_model_destroy(model);
}

static rst_result make_call(fuzz_state *s, fuzz_input *in)
{
    uint8_t kind = take_byte(in) % 12;
    const int32_t *v = take_integers(in, kind < 4 ? 4 : 0, 80);
    switch (kind) {
    case 0:
        return rst_palette_set_region(s->palette, v[0], v[1], v[2], v[3]);
    case 1:
        return rst_palette_set_offset(s->palette, v[0], v[1]);
    case 2:
        rst_palette_set_low_res(s->palette, v[1] & 1);
        return rst_palette_set_zoom(s->palette, v[0]);
    case 3:
        return (v[1] & 1 ? rst_palette_draw_outline : rst_palette_draw_shadow)(s->palette,
                                                                               (uint32_t)v[0]);
    case 4:
    case 5:
        return draw_span(s, in);
    case 6:
    case 7:
        draw_model(s, in);
        return RST_OK;
    default:
        return draw_triangles(s, in);
    }
}

uint64_t fuzz_palette(rst_context *ctx, fuzz_input in)
{
    static uint32_t texels[RST_PALETTE_TEXTURE_SIZE * RST_PALETTE_TEXTURE_SIZE];
    const bool filled = texels[1] != 0; /* by an earlier run */
    for (uint32_t i = 0; !filled && i < COUNT(texels); i++) {
        texels[i] = i % 7 ? i * 0x9e3779b9 >> 8 : 0;
    }
    fuzz_state s = {ctx, .texels = texels, .hash = 1};
    int32_t width = (take_byte(&in) + 40) % 70;
    int32_t height = (take_byte(&in) + 40) % 70;
    uint32_t *pixels = fuzz_alloc((size_t)width * height, 4);
    REQUIRE(rst_palette_create(ctx, &s.palette) == RST_OK &&
                rst_palette_set_buffer(s.palette, pixels, width, height) == RST_OK,
            "%s", rst_error_message(ctx));
    for (int i = 0; i < 32 && in.size; i++) {
        mix_result(&s.hash, make_call(&s, &in));
    }
    mix(&s.hash, pixels, (size_t)width * height * 4);
    rst_palette_destroy(s.palette);
    return s.hash;
}
