/* librastrum-formats: RuneScape model files with their integers intact, and items made of them, for
 * the palette rasterizer. rst_model_load reads the same files for the other styles.
 *
 *     rst_classic_model_load(ctx, "2426.dat", &model);
 *     rst_item_renderer_create(ctx, NULL, &renderer);
 *     rst_item_draw_icon(renderer, &(rst_item){model, {.distance = 2000}}, pixels);
 *
 * Errors are as in <rastrum/formats.h>. */
#ifndef RASTRUM_CLASSIC_MODEL_H
#define RASTRUM_CLASSIC_MODEL_H

#include <rastrum/formats.h>
#include <rastrum/palette_model.h>

RST_BEGIN_DECLS

#define RST_CLASSIC_NO_TEXTURE 0xffff

/* A file's layout, by the last byte of the marker at its end. */
typedef enum rst_classic_layout {
    RST_CLASSIC_OLD = 0, /* no marker */
    RST_CLASSIC_FFFD = 0xfd,
    RST_CLASSIC_FFFE = 0xfe,
    RST_CLASSIC_FFFF = 0xff,
} rst_classic_layout;

/* A face of any other type is hidden too. */
typedef enum rst_classic_face_type {
    RST_CLASSIC_SMOOTH,
    RST_CLASSIC_FLAT,
    RST_CLASSIC_HIDDEN,
    RST_CLASSIC_BLACK, /* unlit; hidden if it has a texture */
} rst_classic_face_type;

/* The fields mean what those of an rst_palette_face do. */
typedef struct rst_classic_face {
    uint32_t corners[3];
    uint32_t texture_points[3]; /* the corners, unless the file names three other vertices */
    uint16_t color;
    uint16_t texture; /* its number, or RST_CLASSIC_NO_TEXTURE */
    uint8_t alpha, priority;
    uint8_t type; /* an rst_classic_face_type */
} rst_classic_face;

/* You may fill one in yourself. Animation groups are not kept. */
typedef struct rst_classic_model {
    size_t vertex_count, face_count;
    const rst_palette_point *vertices;
    const rst_classic_face *faces;
    rst_classic_layout layout;
} rst_classic_model;

/* Reads a file of any of the four layouts, whatever its name. Release *out with rst_free.
 * RST_ERR_IO, or RST_ERR_FORMAT if it is damaged or no such model. */
RST_API rst_result rst_classic_model_load(rst_context *ctx, const char *path,
                                          rst_classic_model **out);

/* The same from memory, which is not needed after the call. */
RST_API rst_result rst_classic_model_decode(rst_context *ctx, const void *data, size_t size,
                                            rst_classic_model **out);

/* Items */

typedef struct rst_replacement {
    uint16_t from, to;
} rst_replacement;

/* A model as one item shows it. Fields left at zero change nothing. */
typedef struct rst_item {
    const rst_classic_model *model;
    rst_palette_icon_desc icon;
    rst_palette_point resize;  /* along each axis, in 128ths */
    int32_t ambient, contrast; /* the extra ones of an rst_palette_model_desc */
    rst_palette_point light;   /* as there */

    /* Colours and texture numbers. Each replacement works on the result of those before it. */
    const rst_replacement *recolors, *retextures;
    size_t recolor_count, retexture_count;

    /* Set at most one. The inner item cannot be a note or placeholder itself, and its outline,
     * highlight and shadow are ignored. */
    const struct rst_item *note_of; /* is laid over this icon, outlined and 1.5 times as far off */
    const struct rst_item *placeholder_of; /* lies under this model, and is outlined with it */
} rst_item;

/* A palette, and the textures that items have needed so far. */
typedef struct rst_item_renderer rst_item_renderer;

/* Fields left at zero take their defaults. */
typedef struct rst_item_renderer_desc {
    /* A folder in which texture 12 is 12.png, best of 128x128 or 64x64. Texels that are less than
     * half opaque are holes; in a picture without any, those of pure magenta are. Copied. */
    const char *textures;
    int brightness; /* as for rst_palette_set_brightness; default 6 */
} rst_item_renderer_desc;

/* `desc` may be NULL. Release it with rst_item_renderer_destroy, before its context. */
RST_API rst_result rst_item_renderer_create(rst_context *ctx, const rst_item_renderer_desc *desc,
                                            rst_item_renderer **out);
RST_API void rst_item_renderer_destroy(rst_item_renderer *renderer);

/* Gives a texture from memory, in place of any file. The image is not needed after the call. */
RST_API rst_result rst_item_renderer_set_texture(rst_item_renderer *renderer, uint16_t number,
                                                 const rst_image *image);

/* The renderer's own palette, to draw lit items with; NULL for NULL. Leave its brightness alone. */
RST_API rst_palette *rst_item_renderer_palette(rst_item_renderer *renderer);

/* Resizes, recolours, retextures and lights an item's model, for rst_palette_draw_model. The result
 * borrows the renderer's texels, so destroy it first. RST_ERR_IO or RST_ERR_FORMAT if a texture
 * that it shows is missing or damaged. */
RST_API rst_result rst_item_light(rst_item_renderer *renderer, const rst_item *item,
                                  rst_palette_model **out);

/* rst_item_light, then rst_palette_draw_icon; it fails as they do. Pixels are 0xAARRGGBB. */
RST_API rst_result
rst_item_draw_icon(rst_item_renderer *renderer, const rst_item *item,
                   uint32_t pixels[RST_PALETTE_ICON_WIDTH * RST_PALETTE_ICON_HEIGHT]);

RST_END_DECLS

#endif
