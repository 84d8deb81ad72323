/* A lit model, and the steps of drawing it that icons share. */
#ifndef RST_PALETTE_MODEL_H
#define RST_PALETTE_MODEL_H

#include <rastrum/palette_model.h>

/* A face that is not hidden. */
typedef struct lit_face {
    uint32_t corners[3], texture_points[3];
    uint16_t shade[3];
    uint8_t fill, alpha, priority;
    rst_palette_texture texture;
} lit_face;

struct rst_palette_model {
    const rst_context *ctx;
    size_t vertex_count, face_count;
    rst_palette_point *vertices;
    lit_face *faces;
    int64_t height; /* above the origin */
    int64_t radius; /* added to depths, so that those of an upright model are positive */
    bool has_priorities;
};

/* With 16 fraction bits. */
typedef struct palette_angle {
    int32_t sine, cosine;
} palette_angle;

palette_angle rst_palette_angle(int32_t units);

typedef struct sort_key {
    int32_t depth;
    uint32_t face;
} sort_key;

/* Puts faces in painting order, and returns whichever of the two arrays then holds them. */
sort_key *rst_palette_order_faces(const rst_palette_model *model, sort_key *faces, sort_key *spare,
                                  size_t count);

#endif
