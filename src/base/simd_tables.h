/* The shuffles behind vi_compress and vi_expand, where the CPU has no such instruction. */
#ifndef RST_BASE_SIMD_TABLES_H
#define RST_BASE_SIMD_TABLES_H

/* A row for each choice of lanes. It lists lanes if there are eight, and bytes if four. */
typedef struct lane_orders {
    uint8_t compress[1 << RST_LANES][RST_LANES == 8 ? 8 : 16];
    uint8_t expand[1 << RST_LANES][RST_LANES == 8 ? 8 : 16];
} lane_orders;
extern const lane_orders RST_KERNEL(rst_lane_orders);

#endif
