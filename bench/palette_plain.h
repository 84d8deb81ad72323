/* The palette rasterizer in plain scalar C, one pixel at a time, sharing no code with the library.
 * It is the benchmark's baseline and the tests' reference. */
#ifndef BENCH_PALETTE_PLAIN_H
#define BENCH_PALETTE_PLAIN_H

#include <rastrum/palette.h>

typedef struct plain_target {
    const uint32_t *colors; /* RST_PALETTE_SIZE entries */
    uint32_t *buffer;
    int32_t buffer_width, buffer_height;
    int32_t left, top, width, height; /* the region, inside the buffer */
    int32_t center_x, center_y, zoom;
    bool low_res;
} plain_target;

void plain_draw_triangle(const plain_target *target, const rst_palette_triangle *triangle);
void plain_draw_span(const plain_target *target, const rst_palette_span *span);

#endif
