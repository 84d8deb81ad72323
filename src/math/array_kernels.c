/* Runs the formulas of the single calls on a vector of elements at a time. */
#include "math/array_kernels.h"

#include "math/formulas.h"

/* Reads RST_LANES elements and writes RST_LANES results, and touches no byte beyond either. */
typedef void block_fn(const void *shared, const void *in, void *out);

/* The last, partial block runs on a copy that is padded with zeros. */
RST_INLINE void for_each_block(block_fn *block, const void *shared, const void *in, size_t in_size,
                               size_t count, void *out, size_t out_size)
{
    rst_skinned_vertex padded_in[RST_LANES]; /* the largest input, and output */
    rst_vec4 padded_out[RST_LANES];
    const size_t whole = count - count % RST_LANES, rest = count - whole;
    if (rest > 0) {
        memset(padded_in, 0, sizeof padded_in);
        memcpy(padded_in, (const char *)in + whole * in_size, rest * in_size);
    }
    for (size_t i = 0; i < count; i += RST_LANES) {
        block(shared, i < whole ? (const char *)in + i * in_size : (const char *)padded_in,
              i < whole ? (char *)out + i * out_size : (char *)padded_out);
    }
    if (rest > 0) {
        memcpy((char *)out + whole * out_size, padded_out, rest * out_size);
    }
}

/* In each group: a1 a0 a3 a2. */
RST_INLINE vint swap_neighbours(vint a)
{
    return (vint)VB_SHUFFLE(a, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11);
}

/* The last point of each group is read from one float earlier, so as to end with the array. */
RST_INLINE lane_vec3 load_points(const void *from)
{
    vaddresses points = {from, sizeof(rst_vec3)},
               earlier = {(const float *)from + 8, sizeof(rst_vec3)};
    vfloat rows[4] = {(vfloat)vi_load_groups(points, 0), (vfloat)vi_load_groups(points, 1),
                      (vfloat)vi_load_groups(points, 2),
                      (vfloat)VB_SHUFFLE(vi_load_groups(earlier, 0), 4, 5, 6, 7, 8, 9, 10, 11, 12,
                                         13, 14, 15, 0, 1, 2, 3)};
    vf_transpose4(rows);
    return (lane_vec3){rows[0], rows[1], rows[2]};
}

/* Four packed points fill three groups: x0 y0 z0 x1, y1 z1 x2 y2, z2 x3 y3 z3. */
RST_INLINE void store_points(void *to, lane_vec3 p)
{
    vint xy = vi_unzip_even((vint)p.x, (vint)p.y);                  /* x0 x2 y0 y2 */
    vint yz = vi_unzip_odd((vint)p.y, (vint)p.z);                   /* y1 y3 z1 z3 */
    vint zx = vi_unzip_even((vint)p.z, swap_neighbours((vint)p.x)); /* z0 z2 x1 x3 */
    size_t stride = 4 * sizeof(rst_vec3);
    vi_store_groups(to, stride, vi_unzip_even(xy, zx));
    vi_store_groups((float *)to + 4, stride, vi_unzip_even(yz, swap_neighbours(xy)));
    vi_store_groups((float *)to + 8, stride, vi_unzip_odd(zx, yz));
}

RST_INLINE void store_seen(void *to, vfloat outside)
{
    uint32_t seen = ~vm_bits(vf_less(vf_splat(0), outside));
    RST_UNROLL
    for (int i = 0; i < RST_LANES; i += 4) {
        uint32_t bools = (seen >> i & 15) * 0x204081 & 0x1010101; /* bit k moves to byte k */
        memcpy((bool *)to + i, &bools, sizeof bools);
    }
}

RST_INLINE void splat_matrix(const rst_mat4 *matrix, vfloat entries[16])
{
    RST_UNROLL
    for (int i = 0; i < 16; i++) {
        entries[i] = vf_splat(matrix->m[i]);
    }
}

RST_INLINE void point_block(const void *entries, const void *in, void *out)
{
    store_points(out, transformed_point(entries, load_points(in)));
}

static void transform_points(const rst_mat4 *matrix, const rst_vec3 *in, size_t count,
                             rst_vec3 *out)
{
    vfloat entries[16];
    splat_matrix(matrix, entries);
    for_each_block(point_block, entries, in, sizeof *in, count, out, sizeof *out);
}

/* Which lane holds which vector does not matter here, so whole vectors are loaded and stored. */
RST_INLINE void vec4_block(const void *entries, const void *in, void *out)
{
    vfloat v[4], moved[4];
    RST_UNROLL
    for (int i = 0; i < 4; i++) {
        v[i] = vf_load((const float *)in + i * RST_LANES);
    }
    vf_transpose4(v);
    transform_vec4(entries, v, moved);
    vf_transpose4(moved);
    RST_UNROLL
    for (int i = 0; i < 4; i++) {
        vf_store((float *)out + i * RST_LANES, moved[i]);
    }
}

static void transform_vec4s(const rst_mat4 *matrix, const rst_vec4 *in, size_t count, rst_vec4 *out)
{
    vfloat entries[16];
    splat_matrix(matrix, entries);
    for_each_block(vec4_block, entries, in, sizeof *in, count, out, sizeof *out);
}

RST_INLINE void sphere_block(const void *frustum, const void *in, void *out)
{
    vfloat s[4];
    vf_load_records(s, (vaddresses){in, sizeof(rst_sphere)});
    store_seen(out, sphere_outside(frustum, (lane_vec3){s[0], s[1], s[2]}, s[3]));
}

static void see_spheres(const rst_frustum *frustum, const rst_sphere *in, size_t count, bool *out)
{
    const rst_frustum unaliased = *frustum;
    for_each_block(sphere_block, &unaliased, in, sizeof *in, count, out, sizeof *out);
}

RST_INLINE void box_block(const void *frustum, const void *in, void *out)
{
    vfloat first[4], last[4];
    vf_load_records(first, (vaddresses){in, sizeof(rst_box)});
    vf_load_records(last, (vaddresses){(const float *)in + 2, sizeof(rst_box)});
    store_seen(out, box_outside(frustum, (lane_vec3){first[0], first[1], first[2]},
                                (lane_vec3){last[1], last[2], last[3]}));
}

static void see_boxes(const rst_frustum *frustum, const rst_box *in, size_t count, bool *out)
{
    const rst_frustum unaliased = *frustum;
    for_each_block(box_block, &unaliased, in, sizeof *in, count, out, sizeof *out);
}

/* Slots that do not count have bone 0. */
typedef struct influences {
    vint bones[4], weights[4];
    vmask counts[4];
} influences;

RST_INLINE influences load_influences(const void *vertices)
{
    vfloat words[4]; /* z, two pairs of bones, the weights */
    vf_load_records(words, (vaddresses){(const float *)vertices + 2, sizeof(rst_skinned_vertex)});
    influences out;
    vmask counts = vm_from_bits(RST_ALL_LANES);
    RST_UNROLL
    for (int slot = 0; slot < 4; slot++) {
        out.weights[slot] = (vint)words[3] >> (8 * slot) & 0xff;
        if (slot > 0) {
            counts = vm_and(counts, vi_less(vi_splat(0), out.weights[slot]));
        }
        vint bones = (vint)words[1 + slot / 2] >> (slot % 2 * 16) & 0xffff;
        out.bones[slot] = vi_select(counts, bones, vi_splat(0));
        out.counts[slot] = counts;
    }
    return out;
}

/* Gathering a matrix for each lane would cost more than the arithmetic. So bones are applied to one
 * vertex at a time, with its x, y and z side by side, and only the blend has a vertex in each lane.
 */
typedef double xyz_doubles __attribute__((vector_size(32), may_alias));
typedef float xyz_floats __attribute__((vector_size(16)));

/* Puts the terms in the order of transformed_point, where x adds them otherwise than y and z. */
static void widen_bones(const rst_mat4 *bones, size_t count, rst_wide_bone *out)
{
    for (size_t i = 0; i < count; i++) {
        const float *m = bones[i].m;
        out[i] = (rst_wide_bone){
            {{m[8], m[9], m[10]}, {m[4], m[1], m[2]}, {m[0], m[5], m[6]}, {m[12], m[13], m[14]}}};
    }
}

#define X_BYTES 0, 1, 2, 3
#define Y_BYTES 4, 5, 6, 7
#define Z_BYTES 8, 9, 10, 11

RST_INLINE void store_widened(void *to, vbyte floats)
{
    vf_store(to, (vfloat)vd_from_float((vfloat)floats, 0));
    vf_store((float *)to + RST_LANES, (vfloat)vd_from_float((vfloat)floats, 1));
}

RST_INLINE void apply_bones(const rst_wide_bone *bones, const rst_skinned_vertex *vertices,
                            uint32_t which[4][RST_LANES], int slots, xyz_floats moved[4][RST_LANES])
{
    xyz_doubles factors[3][RST_LANES];
    RST_UNROLL
    for (int i = 0; i < RST_LANES; i += RST_GROUPS) {
        vint p = vi_load_groups((vaddresses){&vertices[i], sizeof *vertices / 4}, 0);
        store_widened(&factors[0][i], VB_SHUFFLE(p, Z_BYTES, Z_BYTES, Z_BYTES, Z_BYTES));
        store_widened(&factors[1][i], VB_SHUFFLE(p, Y_BYTES, X_BYTES, X_BYTES, X_BYTES));
        store_widened(&factors[2][i], VB_SHUFFLE(p, X_BYTES, Y_BYTES, Y_BYTES, Y_BYTES));
    }
    RST_NO_UNROLL
    for (int lane = 0; lane < RST_LANES; lane++) {
        RST_UNROLL
        for (int slot = 0; slot < slots; slot++) {
            const xyz_doubles *terms = (const xyz_doubles *)bones[which[slot][lane]].terms;
            xyz_doubles sum = factors[0][lane] * terms[0] + factors[1][lane] * terms[1] +
                              factors[2][lane] * terms[2] + terms[3];
            moved[slot][lane] = __builtin_convertvector(sum, xyz_floats);
        }
    }
}

RST_INLINE lane_vec3 into_lanes(const xyz_floats points[RST_LANES])
{
    vfloat fields[4];
    vf_load_records(fields, (vaddresses){points, sizeof *points});
    return (lane_vec3){fields[0], fields[1], fields[2]};
}

static void skin_block(const void *bones, const void *in, void *out)
{
    influences by = load_influences(in);
    int slots = 1 + vm_any(by.counts[1]) + vm_any(by.counts[2]) + vm_any(by.counts[3]);
    uint32_t which[4][RST_LANES];
    memcpy(which, by.bones, sizeof which);
    xyz_floats moved[4][RST_LANES];
    if (slots <= 2) {
        apply_bones(bones, in, which, 2, moved);
    } else {
        apply_bones(bones, in, which, 4, moved);
    }
    lane_vec3 sum = skin_first(into_lanes(moved[0]), vf_from_int(by.weights[0]));
    for (int slot = 1; slot < slots; slot++) {
        lane_vec3 more = skin_add(sum, into_lanes(moved[slot]), vf_from_int(by.weights[slot]));
        vmask counts = by.counts[slot];
        sum = (lane_vec3){vf_select(counts, more.x, sum.x), vf_select(counts, more.y, sum.y),
                          vf_select(counts, more.z, sum.z)};
    }
    store_points(out, skin_finish(sum));
}

static void skin(const rst_wide_bone *bones, const rst_skinned_vertex *in, size_t count,
                 rst_vec3 *out)
{
    for_each_block(skin_block, bones, in, sizeof *in, count, out, sizeof *out);
}

static size_t highest_bone(const rst_skinned_vertex *vertices, size_t count)
{
    rst_skinned_vertex padded[RST_LANES] = {0};
    size_t whole = count - count % RST_LANES;
    memcpy(padded, vertices + whole, (count - whole) * sizeof *vertices);
    vint most = {0};
    for (size_t i = 0; i < count; i += RST_LANES) {
        influences by = load_influences(i < whole ? vertices + i : padded);
        most = vi_max(most,
                      vi_max(vi_max(by.bones[0], by.bones[1]), vi_max(by.bones[2], by.bones[3])));
    }
    int32_t highest = 0;
    for (int lane = 0; lane < RST_LANES; lane++) {
        highest = RST_MAX(highest, most[lane]);
    }
    return (size_t)highest;
}

const rst_array_kernels RST_KERNEL(rst_arrays) = {
    transform_points, transform_vec4s, see_spheres, see_boxes, widen_bones, skin, highest_bone};
