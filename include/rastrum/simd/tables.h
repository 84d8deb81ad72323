/* The shuffles behind vi_compress and vi_expand, where the CPU has no such instruction. */
#ifndef RASTRUM_SIMD_TABLES_H
#define RASTRUM_SIMD_TABLES_H

/* A row for each choice of lanes. It lists lanes if there are eight, and bytes if four. */
typedef struct rst_lane_order_table {
    uint8_t compress[1 << RST_LANES][RST_LANES == 8 ? 8 : 16];
    uint8_t expand[1 << RST_LANES][RST_LANES == 8 ? 8 : 16];
} rst_lane_order_table;
RST_API extern const rst_lane_order_table RST_KERNEL(rst_lane_orders);

#endif
