/* Runs the first half of the classic triangle test on a vector of faces at a time. */
#include "pick/classic_prefilter.h"

#include "pick/classic_triangle.h"

static uint16_t highest_index(const uint16_t *indices, size_t count)
{
    uint16_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        highest = RST_MAX(highest, indices[i]);
    }
    return highest;
}

/* Loads take four floats, so the mesh's last vertex is read from one float earlier. */
RST_INLINE lane_vec3 load_vertices(const rst_classic_mesh *mesh, const int32_t *indices)
{
    vint wanted = vi_load(indices) * 3;
    vint start = vi_min(wanted, vi_splat((int32_t)RST_MIN(mesh->vertex_count, 0x10001) * 3 - 4));
    uint32_t starts[RST_LANES];
    vi_store(starts, start);
    vfloat f[4];
    vf_load_records(f, (vaddresses){mesh->vertices, sizeof(float), starts, 1});
    vmask early = vi_less(start, wanted);
    return (lane_vec3){vf_select(early, f[1], f[0]), vf_select(early, f[2], f[1]),
                       vf_select(early, f[3], f[2])};
}

RST_INLINE void list_corners(rst_classic_faces faces, rst_classic_topology topology, size_t first,
                             size_t count, int32_t corners[3][RST_PREFILTER_FACES + RST_LANES])
{
    faces.topology = topology; /* a constant here, so that the loop becomes vector code */
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < 3; k++) {
            corners[k][i] = rst_face_vertex(faces, first + i, k);
        }
    }
    for (size_t k = 0; k < 3; k++) {
        vi_store(&corners[k][count], vi_splat(0));
    }
}

static size_t prefilter(const rst_classic_ray *ray, const rst_classic_mesh *mesh, size_t first,
                        size_t count, uint32_t kept[RST_PREFILTER_FACES])
{
    int32_t corners[3][RST_PREFILTER_FACES + RST_LANES];
    if (mesh->faces.topology == RST_CLASSIC_LIST) {
        list_corners(mesh->faces, RST_CLASSIC_LIST, first, count, corners);
    } else if (mesh->faces.topology == RST_CLASSIC_STRIP) {
        list_corners(mesh->faces, RST_CLASSIC_STRIP, first, count, corners);
    } else {
        list_corners(mesh->faces, RST_CLASSIC_FAN, first, count, corners);
    }
    const rst_classic_ray local_ray = *ray; /* copies, which the stores below cannot change */
    const rst_classic_mesh local_mesh = *mesh;
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i += RST_LANES) {
        first_half test = start_test(local_ray, load_vertices(&local_mesh, &corners[0][i]),
                                     load_vertices(&local_mesh, &corners[1][i]),
                                     load_vertices(&local_mesh, &corners[2][i]));
        vfloat u = lane_narrow(test.u);
        vmask possible = vm_and(vf_less_equal(vf_splat(0), u), vf_less_equal(u, vf_splat(1)));
        uint32_t lanes = vm_bits(vm_and(possible, vm_first((int)(count - i))));
        vi_store(&kept[kept_count], vi_compress(vi_ramp() + (int32_t)i, lanes));
        kept_count += __builtin_popcount(lanes);
    }
    return kept_count;
}

const rst_prefilter_kernels RST_KERNEL(rst_prefilter) = {highest_index, prefilter};
