/* Fills the one-texel border of a layer: with its far side, or with the next face of a cube. */
#include "texture/pixels.h"

static uint32_t *texel_at(const rst_texture *texture, texture_image image, int32_t x, int32_t y)
{
    return image.texels + y * (ptrdiff_t)image.pitch + x * (ptrdiff_t)texel_words(texture->texel);
}

static void copy_texel(const rst_texture *texture, uint32_t *to, const uint32_t *from)
{
    to[0] = from[0];
    to[texel_words(texture->texel) - 1] = from[texel_words(texture->texel) - 1];
}

/* The region's columns and both corners. */
static void copy_row(const rst_texture *texture, texture_image image, rst_texture_region region,
                     int32_t to, int32_t from)
{
    memcpy(texel_at(texture, image, region.x, to), texel_at(texture, image, region.x, from),
           region.width * texel_words(texture->texel) * sizeof(uint32_t));
    copy_texel(texture, texel_at(texture, image, -1, to), texel_at(texture, image, -1, from));
    copy_texel(texture, texel_at(texture, image, image.width, to),
               texel_at(texture, image, image.width, from));
}

static void wrap_layer(const rst_texture *texture, rst_texture_region region, int32_t layer)
{
    const texture_image image = rst_texture_layer(texture, region.level, layer);
    const bool left = region.x == 0;
    const bool right = region.x + region.width == image.width;
    for (int32_t y = region.y; (left || right) && y < region.y + region.height; y++) {
        copy_texel(texture, texel_at(texture, image, image.width, y),
                   texel_at(texture, image, 0, y));
        copy_texel(texture, texel_at(texture, image, -1, y),
                   texel_at(texture, image, image.width - 1, y));
    }
    if (region.y == 0) {
        copy_row(texture, image, region, image.height, 0);
    }
    if (region.y + region.height == image.height) {
        copy_row(texture, image, region, -1, image.height - 1);
    }
}

/* The faces towards which each face's u and v grow (OpenGL 1.5, table 3.19). Face f ^ 1 is opposite
 * face f. */
static const uint8_t face_axes[CUBE_FACES][2] = {{5, 3}, {4, 3}, {0, 4}, {0, 5}, {0, 3}, {1, 3}};

/* Copies the texels along one edge of a face into the border of the face beyond it. */
static void stitch_edge(const rst_texture *texture, rst_texture_region region, int face, int axis,
                        bool far_side)
{
    const int neighbour = face_axes[face][axis] ^ !far_side;
    const int along = face_axes[face][!axis];
    const texture_image from = rst_texture_layer(texture, region.level, face);
    const texture_image to = rst_texture_layer(texture, region.level, neighbour);
    const int32_t size = from.width;
    const int back_axis = face_axes[neighbour][0] / 2 == face / 2 ? 0 : 1;
    const bool reversed = face_axes[neighbour][!back_axis] != along;
    const int32_t first = axis ? region.x : region.y;
    int32_t source[2], target[2];
    source[axis] = far_side ? size - 1 : 0;
    target[back_axis] = face_axes[neighbour][back_axis] == face ? size : -1;
    for (int32_t i = first; i < first + (axis ? region.width : region.height); i++) {
        source[!axis] = i;
        target[!back_axis] = reversed ? size - 1 - i : i;
        copy_texel(texture, texel_at(texture, to, target[0], target[1]),
                   texel_at(texture, from, source[0], source[1]));
    }
}

/* Three texels meet at a corner of the cube. The missing fourth is their mean, as in
 * ARB_seamless_cube_map. */
static void fill_cube_corners(const rst_texture *texture, int level)
{
    const rst_mip_kernels *kernels = RST_SELECT_KERNELS(rst_mip, rst_context_isa(texture->ctx));
    for (int i = 0; i < 4 * CUBE_FACES; i++) {
        const texture_image image = rst_texture_layer(texture, level, i / 4);
        const int32_t x = i & 1 ? image.width - 1 : 0, outer_x = i & 1 ? x + 1 : -1;
        const int32_t y = i & 2 ? image.height - 1 : 0, outer_y = i & 2 ? y + 1 : -1;
        const uint32_t *const texels[3] = {texel_at(texture, image, x, y),
                                           texel_at(texture, image, outer_x, y),
                                           texel_at(texture, image, x, outer_y)};
        kernels->mean_of_three(texture, texels, texel_at(texture, image, outer_x, outer_y));
    }
}

static void stitch_cube(const rst_texture *texture, rst_texture_region region)
{
    const int32_t size = texture->width[region.level];
    const bool touches[2][2] = {{region.x == 0, region.x + region.width == size},
                                {region.y == 0, region.y + region.height == size}};
    for (int face = region.layer; face < region.layer + region.layer_count; face++) {
        for (int edge = 0; edge < 4; edge++) {
            if (touches[edge / 2][edge % 2]) {
                stitch_edge(texture, region, face, edge / 2, edge % 2);
            }
        }
    }
    if ((touches[0][0] || touches[0][1]) && (touches[1][0] || touches[1][1])) {
        fill_cube_corners(texture, region.level);
    }
}

void rst_texture_fill_borders(const rst_texture *texture, rst_texture_region region)
{
    if (texture->type == RST_TEXTURE_CUBE) {
        stitch_cube(texture, region);
        return;
    }
    for (int32_t layer = region.layer; layer < region.layer + region.layer_count; layer++) {
        wrap_layer(texture, region, layer);
    }
}
