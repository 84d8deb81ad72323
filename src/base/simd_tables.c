/* Has the compiler work out the tables of simd/tables.h. */
#include "base/simd.h"

#if !defined(RST_FOR_PORTABLE) && !defined(RST_FOR_AVX512)

/* How many chosen lanes lie below `lane`: where compressing puts it. */
#define RANK(bits, lane) __builtin_popcount((bits) & ((1 << (lane)) - 1))

/* The chosen lane of a given rank is the number of lanes that end with no more than that rank. */
#define BELOW(bits, rank, lane) (RANK(bits, (lane) + 1) <= (rank))
#define LANE(bits, rank)                                                                          \
    ((BELOW(bits, rank, 0) + BELOW(bits, rank, 1) + BELOW(bits, rank, 2) + BELOW(bits, rank, 3) + \
      BELOW(bits, rank, 4) + BELOW(bits, rank, 5) + BELOW(bits, rank, 6)) %                       \
     RST_LANES)

/* clang-format off */
#if RST_LANES == 8
#define ROW(f, b) {f(b, 0), f(b, 1), f(b, 2), f(b, 3), f(b, 4), f(b, 5), f(b, 6), f(b, 7)}
#define TABLE(f) {ROWS64(f, 0), ROWS64(f, 64), ROWS64(f, 128), ROWS64(f, 192)}
#else
#define BYTES(lane) 4 * (lane), 4 * (lane) + 1, 4 * (lane) + 2, 4 * (lane) + 3
#define ROW(f, b) {BYTES(f(b, 0)), BYTES(f(b, 1)), BYTES(f(b, 2)), BYTES(f(b, 3))}
#define TABLE(f) {ROWS16(f, 0)}
#endif
#define ROWS4(f, b) ROW(f, b), ROW(f, (b) + 1), ROW(f, (b) + 2), ROW(f, (b) + 3)
#define ROWS16(f, b) ROWS4(f, b), ROWS4(f, (b) + 4), ROWS4(f, (b) + 8), ROWS4(f, (b) + 12)
#define ROWS64(f, b) ROWS16(f, b), ROWS16(f, (b) + 16), ROWS16(f, (b) + 32), ROWS16(f, (b) + 48)
/* clang-format on */

const rst_lane_order_table RST_KERNEL(rst_lane_orders) = {TABLE(LANE), TABLE(RANK)};

#endif
