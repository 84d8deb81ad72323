/* Stores the planes of a tile's triangles. */
#include "raster/stage_planes.h"

RST_INLINE void store_records(float *to, const vfloat *words, size_t count)
{
    RST_UNROLL
    for (size_t word = 0; word < count; word += 4) {
        vf_store_records(to + word, STORED_WORDS * sizeof(float), words + word);
    }
}

void RST_KERNEL(rst_tile_store_planes)(raster_tile *tile, const raster_state *state, size_t first,
                                       size_t count, size_t fragments)
{
    const int sets = plane_sets(state);
    if (tile->stored_plane_sets >= sets || state->shade || count > MAX_STORED_PLANES ||
        fragments < 4 * count) {
        return;
    }
    tile_triangle *triangles = tile->triangles + first;
    for (size_t i = count; i % RST_LANES != 0; i++) {
        triangles[i] = triangles[count - 1];
    }
    vint traits = vi_splat(0);
    for (size_t i = 0; i < count; i += RST_LANES) {
        first_planes usual;
        second_planes rare = {0};
        derive_planes(tile, triangles + i, sets > 1, &usual, &rare);
        store_records(tile->stored_planes[0][i], usual.words, RST_COUNT(usual.words));
        traits |= usual.traits;
        if (sets > 1) {
            store_records(tile->stored_planes[1][i], rare.words, RST_COUNT(rare.words));
        }
    }
    tile->stored_plane_sets = sets;
    tile->stored_colors_vary = vi_reduce_or(traits) & COLORS_VARY;
    tile->first_stored_planes = first;
}
