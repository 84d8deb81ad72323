/* What library.c, which finds and parses MTL files, hands to materials.c. */
#ifndef RST_FORMATS_OBJ_MTL_H
#define RST_FORMATS_OBJ_MTL_H

#include "formats/obj/obj.h"

typedef enum mtl_property {
    KA,
    KD,
    KS,
    KE,
    TF,
    NS,
    NI,
    D,
    TR,
    ILLUM,
    PR,
    PM,
    PS,
    PC,
    PCR,
    MAP_KA,
    MAP_KD,
    MAP_KS,
    MAP_KE,
    MAP_NS,
    MAP_D,
    MAP_REFL,
    MAP_BUMP,
    MAP_PR,
    MAP_PM,
    MTL_PROPERTIES
} mtl_property;

/* What one MTL file's numbers mean, which depends on the program that wrote it. */
typedef struct mtl_dialect {
    const char *folder; /* as the model names it; "" or ends with a slash */
    bool blender;
    bool map_replaces_color;          /* the program does not multiply map_Kd by Kd */
    bool has_pbr;                     /* it has Pr or Pm */
    bool has_zero_tr;                 /* so Tr is a transparency, and not an opacity */
    bool linear_levels, other_levels; /* in Kd: 8-bit sRGB levels made linear; any other values */
} mtl_dialect;

/* A material's variants, by what the part that uses it has. */
enum {
    MTL_WITHOUT_UVS = 1,
    MTL_WITH_COLORS = 2,
    MTL_VARIANTS = 4
};

struct mtl_definition {
    const char *name;
    const mtl_dialect *dialect;
    const char *lines[MTL_PROPERTIES]; /* what follows the keyword, or NULL */
    size_t order;
    const rst_model_material *materials[MTL_VARIANTS]; /* once used */
};

/* A terminated copy in scratch memory, without any quotes around it. NULL on failure. */
char *rst_mtl_unquoted(rst_reader *reader, const char *text, size_t length);

#endif
