/* Whole models for the palette rasterizer: lit once, projected in integers and painted from far to
 * near; and item icons made of them. Errors are as in <rastrum/palette.h>.
 *
 * x runs right, y down and z away from the viewer. Models should be a few hundred units across.
 * A full turn is RST_PALETTE_TURN, and any angle is allowed. */
#ifndef RASTRUM_PALETTE_MODEL_H
#define RASTRUM_PALETTE_MODEL_H

#include <rastrum/palette.h>

RST_BEGIN_DECLS

#define RST_PALETTE_TURN 2048
#define RST_PALETTE_HIDDEN 255 /* the alpha of a face that only counts in the normals */
#define RST_PALETTE_PRIORITIES 12
#define RST_PALETTE_MAX_ELEMENTS (1 << 24) /* vertices of a model, and faces */
#define RST_PALETTE_ICON_WIDTH 36
#define RST_PALETTE_ICON_HEIGHT 32

typedef struct rst_palette_face {
    uint32_t corners[3]; /* vertices, anticlockwise as seen from the front */
    uint16_t color;      /* an index; lighting scales its lightness */
    /* Transparency. At RST_PALETTE_SMEAR an untextured face smears and a textured one is hidden. */
    uint8_t alpha;
    /* 0 to 9 are painted in that order. 10 and 11 go between them according to their depth. */
    uint8_t priority;
    bool flat; /* lit by its own normal, not by those of its vertices */
    /* Whether `texture_points` name the vertices of the mapping; otherwise the corners do. */
    bool has_texture_points;
    uint32_t texture_points[3];
    rst_palette_texture texture; /* optional; the texels must outlive the model */
    bool unlit;                  /* an untextured face is filled with exactly its colour */
} rst_palette_face;

/* The light's fields, left at zero, give that of item icons. */
typedef struct rst_palette_model_desc {
    size_t vertex_count, face_count;
    const rst_palette_point *vertices;
    const rst_palette_face *faces;
    rst_palette_point light; /* the direction to it, in model space; default (-50, -10, -50) */
    int32_t extra_ambient;   /* added to 64; a light level of 128 leaves a colour as it is */
    int32_t extra_contrast;  /* added to 768; more makes the light flatter */
} rst_palette_model_desc;

typedef struct rst_palette_model rst_palette_model;

/* Copies and lights a model. On RST_ERR_ARGUMENT, RST_ERR_LIMIT or RST_ERR_MEMORY, *out is NULL. */
RST_API rst_result rst_palette_model_create(rst_context *ctx, const rst_palette_model_desc *desc,
                                            rst_palette_model **out);
RST_API void rst_palette_model_destroy(rst_palette_model *model);

/* From model space to camera space, in the order of the fields. */
typedef struct rst_palette_placement {
    int32_t roll, tilt, yaw; /* around z, x and y */
    rst_palette_point translation;
    int32_t pitch; /* the camera's, around x */
} rst_palette_placement;

/* Draws the model's front faces around the palette's centre, with its zoom, as a batch. There is no
 * near plane: a front or back face with a corner at z <= 0 is RST_ERR_ARGUMENT. RST_ERR_MEMORY. */
RST_API rst_result rst_palette_draw_model(rst_palette *palette, const rst_palette_model *model,
                                          const rst_palette_placement *placement);

/* Both passes work on the region, where a pixel of 0 is empty. Colours are 0xRRGGBB.
 * The outline fills the empty pixels that lie directly beside, above or below a drawn one; the
 * shadow those that have one to their upper left. */
RST_API rst_result rst_palette_draw_outline(rst_palette *palette, uint32_t rgb);
RST_API rst_result rst_palette_draw_shadow(rst_palette *palette, uint32_t rgb);

typedef struct rst_palette_icon_desc {
    int32_t distance; /* at 512, a unit of the model is a pixel */
    int32_t pitch, yaw, roll;
    int32_t shift_x, shift_y;
    bool outline;    /* in black */
    bool highlight;  /* a white line outside that; the model stands 4% further off */
    uint32_t shadow; /* 0xRRGGBB; 0 for none */

    /* Optional: other icons. The model is drawn onto the first, and they are outlined together. The
     * second is laid over the finished icon, except where it is 0. */
    const uint32_t *under, *over;
} rst_palette_icon_desc;

/* Writes a whole icon, with 0 for its background. Of the palette's settings it uses the brightness
 * (the original's is 6) and changes none. It fails like rst_palette_draw_model. */
RST_API rst_result rst_palette_draw_icon(
    rst_palette *palette, const rst_palette_model *model, const rst_palette_icon_desc *desc,
    uint32_t pixels[RST_PALETTE_ICON_WIDTH * RST_PALETTE_ICON_HEIGHT]);

/* FNV-1a 64 of the pixels' bytes, each pixel from its low byte up: blue, green, red, alpha. */
RST_API uint64_t rst_palette_hash(const uint32_t *pixels, size_t count);

RST_END_DECLS

#endif
