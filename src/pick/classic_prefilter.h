/* Finds the faces of a mesh that a classic ray may hit. */
#ifndef RST_PICK_CLASSIC_PREFILTER_H
#define RST_PICK_CLASSIC_PREFILTER_H

#include "base/common.h"
#include "base/isa.h"

#include <rastrum/classic_pick.h>

enum {
    RST_PREFILTER_FACES = 256
};

typedef struct rst_classic_mesh {
    const rst_vec3 *vertices;
    size_t vertex_count;
    rst_classic_faces faces;
} rst_classic_mesh;

RST_INLINE uint16_t rst_face_vertex(rst_classic_faces faces, size_t face, size_t corner)
{
    if (faces.topology == RST_CLASSIC_FAN && corner == 0) {
        return faces.indices[0];
    }
    return faces.indices[(faces.topology == RST_CLASSIC_LIST ? 3 * face : face) + corner];
}

typedef struct rst_prefilter_kernels {
    uint16_t (*highest_index)(const uint16_t *indices, size_t count);

    /* Of `count` faces from `first` on, at most RST_PREFILTER_FACES, lists those that may be hit,
     * in order and counted from `first`. Returns how many. The mesh has two vertices or more. */
    size_t (*prefilter)(const rst_classic_ray *ray, const rst_classic_mesh *mesh, size_t first,
                        size_t count, uint32_t kept[RST_PREFILTER_FACES]);
} rst_prefilter_kernels;

RST_DECLARE_KERNELS(rst_prefilter_kernels, rst_prefilter);

#endif
