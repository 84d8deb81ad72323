/* RuneScape's model files. footer.c finds a file's sections and decode.c turns them into an
 * rst_classic_model. From there item.c goes on to the palette rasterizer, and reader.c to an
 * rst_model. docs/icons.md describes the four layouts. */
#ifndef RST_FORMATS_CLASSIC_H
#define RST_FORMATS_CLASSIC_H

#include "formats/read/source.h"

#include <rastrum/classic_model.h>

enum {
    CLASSIC_MAX_FOOTER_BYTES = 26,
    CLASSIC_MAX_BYTES = 2 << 20, /* more than all sections can add up to */
    CLASSIC_TEXELS = RST_PALETTE_TEXTURE_SIZE * RST_PALETTE_TEXTURE_SIZE,
};

typedef enum classic_section {
    SECTION_MAPPING_KINDS,
    SECTION_VERTEX_FLAGS,
    SECTION_X,
    SECTION_Y,
    SECTION_Z,
    SECTION_VERTEX_GROUPS,
    SECTION_INDEX_KINDS,
    SECTION_INDICES,
    SECTION_COLORS,
    SECTION_FACE_TYPES,
    SECTION_PRIORITIES,
    SECTION_ALPHAS,
    SECTION_FACE_GROUPS,
    SECTION_TEXTURES,
    SECTION_FACE_MAPPINGS,
    SECTION_MAPPINGS,
    SECTION_COUNT,
} classic_section;

typedef struct classic_footer {
    rst_classic_layout layout;
    bool packs_textures; /* into the face types and colours, as the old layout and FF FE do */
    uint32_t vertex_count, face_count, mapping_count;
    uint32_t offsets[SECTION_COUNT], sizes[SECTION_COUNT]; /* an absent section has no bytes */
    uint8_t priority;                                      /* of all faces, without that section */
    uint32_t body_bytes;                                   /* before the footer */
} classic_footer;

/* `tail` is the file's last CLASSIC_MAX_FOOTER_BYTES, or all of it. False unless the sections that
 * the footer lists add up to the file's size. */
bool rst_classic_read_footer(const uint8_t *tail, uint64_t file_size, classic_footer *out);

/* rst_classic_model_decode, from a source. */
rst_result rst_classic_read_source(rst_context *ctx, const rst_source *source,
                                   rst_classic_model **out);

/* Whether the face is painted, or smears. */
static inline bool rst_classic_face_is_drawn(const rst_classic_face *face)
{
    const bool textured = face->texture != RST_CLASSIC_NO_TEXTURE;
    if (face->alpha >= RST_PALETTE_SMEAR) {
        return face->alpha == RST_PALETTE_SMEAR && !textured;
    }
    return face->type <= RST_CLASSIC_FLAT || (face->type == RST_CLASSIC_BLACK && !textured);
}

/* Gives 0xRRGGBB texels, of which only the holes are 0; returns whether there are none. */
bool rst_classic_texels(const rst_image *image, uint32_t texels[CLASSIC_TEXELS]);

#endif
