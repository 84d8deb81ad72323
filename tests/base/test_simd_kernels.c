#include "test_simd.h"

#include "../support/srgb.h"
#include "base/simd.h"

#include <math.h>

/* One vector's share of the input. */
typedef struct operands {
    vint a, b;
    vfloat x, y; /* the same bits */
    vshort s, t;
    vmask mask;
    uint32_t bits;
    const uint32_t *memory;
    vaddresses indexed, in_order;
} operands;

RST_INLINE operands take_operands(const simd_input *input, size_t first)
{
    vint a = vi_load(&input->a[first]);
    vint b = vi_load(&input->b[first]);
    uint32_t bits = input->choice >> first & RST_ALL_LANES;
    const char *odd_address = (const char *)input->memory + 1;
    return (operands){a,
                      b,
                      (vfloat)a,
                      (vfloat)b,
                      (vshort)a,
                      (vshort)b,
                      vm_from_bits(bits),
                      bits,
                      &input->memory[first],
                      {odd_address, 20, &input->index[2 * first], 2},
                      {odd_address + 24 * first, 24}};
}

RST_INLINE vint ones_where(vmask mask)
{
    return vi_select(mask, vi_splat(-1), vi_splat(0));
}

/* The sign and payload of a NaN that arithmetic makes are not promised. */
RST_INLINE vint any_nan(vfloat value)
{
    return vi_select(vf_equal(value, value), (vint)value, vi_splat(-1));
}

RST_INLINE vdouble product(const operands *o, int half)
{
    return vd_from_int(o->a >> 8, half) * vd_from_float(o->y, half) + vd_splat(0.25);
}

/* What the rounding lost, which is 0 if a compiler skips it. */
RST_INLINE vfloat rounded_and_widened(const operands *o)
{
    vfloat rounded = vf_from_doubles(product(o, 0), product(o, 1));
    return vf_from_doubles(product(o, 0) - vd_from_float(rounded, 0),
                           product(o, 1) - vd_from_float(rounded, 1));
}

RST_INLINE vint mix_fields(const vfloat fields[4])
{
    return (vint)((vuint)fields[0] + 3 * (vuint)fields[1] + 5 * (vuint)fields[2] +
                  7 * (vuint)fields[3]);
}

RST_INLINE vint transposed(const operands *o)
{
    vfloat rows[4] = {o->x, o->y, (vfloat)~o->a, vf_load(o->memory)};
    vf_transpose4(rows);
    return mix_fields(rows);
}

RST_INLINE vint loaded_records(vaddresses from)
{
    vfloat fields[4];
    vf_load_records(fields, from);
    return mix_fields(fields);
}

RST_INLINE vint loaded_short_records(vaddresses from)
{
    vfloat fields[4] = {{0}};
    vf_load_short_records(fields, from);
    return mix_fields(fields);
}

RST_INLINE vint loaded_long_records(vaddresses from)
{
    vfloat fields[8];
    vf_load_long_records(fields, from);
    return (vint)((vuint)mix_fields(fields) + 11 * (vuint)mix_fields(fields + 4));
}

/* From 0 to 1. */
RST_INLINE vfloat fraction(vint bits)
{
    return vf_from_int(bits & 0xffffff) * 0x1p-24f;
}

/* What depends on the width of a vector is compared with plain C. */

RST_INLINE bool stores_records(const operands *o)
{
    const vfloat fields[4] = {o->x, o->y, (vfloat)~o->a, (vfloat)~o->b};
    int32_t got[RST_LANES][5] = {{0}};
    vf_store_records(got, sizeof got[0], fields);
    bool same = true;
    for (int i = 0; i < RST_LANES; i++) {
        const int32_t want[5] = {o->a[i], o->b[i], ~o->a[i], ~o->b[i], 0};
        same &= memcmp(got[i], want, sizeof want) == 0;
    }
    return same;
}

RST_INLINE bool compresses_and_expands(const operands *o)
{
    vint packed = vi_compress(o->a, o->bits);
    vint spread = vi_expand(o->a, o->bits);
    bool same = true;
    for (int i = 0, rank = 0; i < RST_LANES; i++) {
        if (o->bits >> i & 1) {
            same &= packed[rank] == o->a[i] && spread[i] == o->a[rank];
            rank++;
        }
    }
    return same;
}

RST_INLINE bool counts_lanes(const operands *o)
{
    bool same = vm_bits(o->mask) == o->bits && vm_any(o->mask) == (o->bits != 0) &&
                vm_all(o->mask) == (o->bits == RST_ALL_LANES);
    for (int i = 0; i < RST_LANES; i++) {
        same &= vi_ramp()[i] == i && vm_bits(vm_first(i + 1)) == (2u << i) - 1;
    }
    return same;
}

RST_INLINE bool gathers(const operands *o)
{
    int count = __builtin_popcount(o->bits);
    vint got = vi_gather(o->memory, o->a & 63, count);
    bool same = true;
    for (int i = 0; i < RST_LANES; i++) {
        same &= (uint32_t)got[i] == o->memory[o->a[i] & 63] || (i >= count && got[i] == 0);
    }
    return same;
}

RST_INLINE bool reduces(const operands *o)
{
    int32_t least = INT32_MAX, greatest = INT32_MIN, any = 0;
    const vint sparse = (vint)((vuint)vi_splat(1) << (vuint)(o->a & 31));
    for (int i = 0; i < RST_LANES; i++) {
        least = RST_MIN(least, o->a[i]);
        greatest = RST_MAX(greatest, o->a[i]);
        any |= sparse[i];
    }
    return vi_reduce_min(o->a) == least && vi_reduce_max(o->a) == greatest &&
           vi_reduce_or(sparse) == any;
}

/* The bounds that simd/math.h states, against the C library in doubles. */
static bool curves_keep_their_bounds(const operands *o)
{
    const vfloat unit = fraction(o->a), exponent = unit * 253.0f - 126.0f;
    const vfloat normal = (vfloat)vi_clamp(o->b & INT32_MAX, 0x00800000, 0x7f7fffff);
    const vfloat logarithms = vf_log2(normal), powers = vf_exp2(exponent);
    const vfloat decoded = vf_srgb_decode(unit), encoded = vf_srgb_encode(unit * unit);
    bool within = true;
    for (int i = 0; i < RST_LANES; i++) {
        const double logarithm = log2((double)normal[i]);
        within &= fabs(logarithms[i] - logarithm) < 1e-6 + fabs(logarithm) * 0x1p-24;
        within &= fabs(powers[i] / exp2((double)exponent[i]) - 1) < 3e-7;
        within &= fabs(linear_to_srgb(decoded[i]) - unit[i]) < 0.011 / 255;
        within &= fabs(encoded[i] - linear_to_srgb(unit[i] * unit[i])) < 0.011 / 255;
    }
    return within;
}

RST_INLINE vint stored_masked(const operands *o)
{
    int32_t lanes[RST_LANES];
    vf_store(lanes, o->y);
    vi_store_masked(lanes, o->mask, o->a);
    return vi_load(lanes);
}

static const int32_t squares[16] = {0,  1,  4,   9,   16,  25,  36,  49,
                                    64, 81, 100, 121, 144, 169, 196, 225};

/* clang-format off */
#define OPERATIONS(X) \
    X(splats, (vint)vf_splat(-0.0f) ^ (vint)vs_splat(-3) ^ vi_splat(77)) \
    X(mask_and, ones_where(vm_and(o.mask, vi_less(o.a, o.b)))) \
    X(mask_or, ones_where(vm_or(o.mask, vi_less(o.a, o.b)))) \
    X(mask_not, ones_where(vm_not(o.mask))) \
    X(float_less, ones_where(vf_less(o.x, o.y))) \
    X(float_less_equal, ones_where(vf_less_equal(o.x, o.y))) \
    X(float_equal, ones_where(vf_equal(o.x, o.y))) \
    X(int_less, ones_where(vi_less(o.a, o.b))) \
    X(int_equal, ones_where(vi_equal(o.a, o.b))) \
    X(int_select, vi_select(o.mask, o.a, o.b)) \
    X(float_select, vf_select(o.mask, o.x, o.y)) \
    X(float_min, vf_min(o.x, o.y)) \
    X(float_max, vf_max(o.x, o.y)) \
    X(float_abs, vf_abs(o.x)) \
    X(float_clamp, vf_clamp(o.x, 0, 255)) \
    X(int_min, vi_min(o.a, o.b)) \
    X(int_max, vi_max(o.a, o.b)) \
    X(int_abs, vi_abs(o.a)) \
    X(int_clamp, vi_clamp(o.a, -5, 1 << 30)) \
    X(float_from_int, vf_from_int(o.a)) \
    X(float_sqrt, any_nan(vf_sqrt(o.x))) \
    X(float_round, any_nan(vf_round(o.x))) \
    X(float_floor, any_nan(vf_floor(o.x))) \
    X(int_truncate, vi_truncate(o.x)) \
    X(int_round, vi_round(o.x)) \
    X(doubles, any_nan(vf_from_doubles(product(&o, 0), product(&o, 1)))) \
    X(doubles_rounded, any_nan(rounded_and_widened(&o))) \
    X(double_floor, any_nan(vf_from_doubles(vd_floor(product(&o, 0)), vd_floor(product(&o, 1))))) \
    X(double_truncate, vi_truncate_doubles(product(&o, 0), product(&o, 1))) \
    X(log2, vf_log2(vf_abs(o.x))) \
    X(exp2, vf_exp2(o.x)) \
    X(srgb_decode, vf_srgb_decode(fraction(o.a))) \
    X(srgb_encode, vf_srgb_encode(fraction(o.a))) \
    X(zip_low, vi_zip_low(o.a, o.b)) \
    X(zip_high, vi_zip_high(o.a, o.b)) \
    X(zip_low_pairs, vi_zip_low_pairs(o.a, o.b)) \
    X(zip_high_pairs, vi_zip_high_pairs(o.a, o.b)) \
    X(unzip_even, vi_unzip_even(o.a, o.b)) \
    X(unzip_odd, vi_unzip_odd(o.a, o.b)) \
    X(byte_shuffle, VB_SHUFFLE(o.a, 15, 0, 7, 7, 2, 9, 4, 12, 1, 3, 5, 14, 13, 6, 8, 10)) \
    X(transpose, transposed(&o)) \
    X(lookup8, vi_lookup8(squares, o.a & 7)) \
    X(lookup16, vi_lookup16(squares, o.a & 15)) \
    X(load_splat, vi_load_splat(o.indexed.base)) \
    X(load_each_indexed, vi_load_each(o.indexed)) \
    X(load_each_in_order, vi_load_each(o.in_order)) \
    X(load_low_pairs, vi_load_pairs(o.indexed, 0)) \
    X(load_high_pairs, vi_load_pairs(o.in_order, 2)) \
    X(load_groups, vi_load_groups(o.indexed, 3)) \
    X(load_records_indexed, loaded_records(o.indexed)) \
    X(load_records_in_order, loaded_records(o.in_order)) \
    X(load_short_records, loaded_short_records(o.indexed)) \
    X(load_long_records, loaded_long_records(o.indexed)) \
    X(load_masked, vi_load_masked(o.memory, o.mask)) \
    X(store_masked, stored_masked(&o)) \
    X(widen_low, vs_widen_low((vbyte)o.a)) \
    X(widen_high, vs_widen_high((vbyte)o.a)) \
    X(short_min, vs_min(o.s, o.t)) \
    X(short_max, vs_max(o.s, o.t)) \
    X(narrow, vb_narrow(o.s >> 6, o.t)) \
    X(add_saturated, vs_add_saturated(o.s, o.t)) \
    X(multiply_high, vs_multiply_high(o.s, o.t)) \
    X(multiply_fraction, vs_multiply_fraction(o.s, o.t | 1)) \
    X(dot_bytes, vs_dot_bytes((vbyte)o.a, ((vbyte)o.b >> 1) - 64)) \
    X(dot_shorts, vi_dot_shorts(o.s, o.t))

#define PROMISES(X) \
    X(store_records, vi_splat(-stores_records(&o))) \
    X(compress_and_expand, vi_splat(-compresses_and_expands(&o))) \
    X(lane_counts, vi_splat(-counts_lanes(&o))) \
    X(reductions, vi_splat(-reduces(&o))) \
    X(curve_bounds, vi_splat(-curves_keep_their_bounds(&o))) \
    X(gather, vi_splat(-gathers(&o)))
/* clang-format on */

#define DEFINE(name, expression)                                              \
    static void run_##name(const simd_input *input, uint32_t out[SIMD_WORDS]) \
    {                                                                         \
        for (size_t first = 0; first < SIMD_WORDS; first += RST_LANES) {      \
            const operands o = take_operands(input, first);                   \
            (void)o;                                                          \
            vi_store(&out[first], (vint)(expression));                        \
        }                                                                     \
    }

OPERATIONS(DEFINE)
PROMISES(DEFINE)

#define LIST_OPERATION(name, expression) {#name, run_##name, false},
#define LIST_PROMISE(name, expression) {#name, run_##name, true},

static const simd_operation operations[] = {OPERATIONS(LIST_OPERATION) PROMISES(LIST_PROMISE){0}};

const simd_build RST_KERNEL(simd_under_test) = {operations};
