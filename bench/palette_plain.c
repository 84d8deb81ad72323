#include "palette_plain.h"

/* The walk is inlined once for each fill, as if it had been written out for each. */
#define INLINE static inline __attribute__((always_inline))
#define DRAWN 0xff000000u

typedef uint32_t word; /* wraps */

/* What changes from row to row, and along a row. */
typedef struct row_values {
    word shade, shade_step, shade_per_row;
    word uvw[3], uvw_per_block[3], uvw_per_row[3];
    word color, alpha;
    rst_palette_texture texture;
} row_values;

typedef struct edge {
    word x, slope;
} edge;

INLINE word divide(word a, word b)
{
    return b == 0 ? 0 : b == UINT32_MAX ? 0 - a : (word)((int32_t)a / (int32_t)b);
}

INLINE word shift_right(word a, int bits)
{
    return (word)((int32_t)a >> bits);
}

INLINE int32_t clamp(int32_t value, int32_t low, int32_t high)
{
    return value < low ? low : value > high ? high : value;
}

INLINE word look_up(const uint32_t *colors, word index)
{
    return colors[clamp((int32_t)index, 0, RST_PALETTE_SIZE - 1)];
}

INLINE word scale(word pixel, word weight)
{
    return ((pixel & 0xff00ff) * weight >> 8 & 0xff00ff) +
           ((pixel & 0xff00) * weight >> 8 & 0xff00);
}

INLINE void flat_span(const plain_target *target, word *row, int32_t x0, int32_t x1,
                      const row_values *values)
{
    word alpha = values->alpha;
    if (alpha == 0) {
        word color = values->color | DRAWN;
        for (int32_t x = x0; x < x1; x++) {
            row[x] = color;
        }
    } else if (alpha == RST_PALETTE_SMEAR) {
        const word *last = target->buffer + target->buffer_width * target->buffer_height - 1;
        for (int32_t x = x0; x < x1 && &row[x] != last; x++) {
            row[x] = row[x + 1];
        }
    } else {
        word color = scale(values->color, 256 - alpha) | DRAWN;
        for (int32_t x = x0; x < x1; x++) {
            row[x] = color + scale(row[x], alpha);
        }
    }
}

INLINE void gouraud_span(const plain_target *target, word *row, int32_t x0, int32_t x1,
                         const row_values *values)
{
    const uint32_t *colors = target->colors;
    word alpha = values->alpha;
    word step = values->shade_step;
    word shade = values->shade + (word)x0 * step;
    if (target->low_res) {
        for (int32_t x = x0; x < x1; x++) {
            word color = look_up(colors, shift_right(shade + (word)((x - x0) & ~3) * step, 8));
            row[x] = (scale(color, 256 - alpha) + scale(row[x], alpha)) | DRAWN;
        }
    } else if (alpha == 0) {
        for (int32_t x = x0; x < x1; x++, shade += step) {
            row[x] = look_up(colors, shift_right(shade, 8)) | DRAWN;
        }
    } else {
        for (int32_t x = x0; x < x1; x++, shade += step) {
            word color = look_up(colors, shift_right(shade, 8));
            row[x] = (scale(color, 256 - alpha) + scale(row[x], alpha)) | DRAWN;
        }
    }
}

INLINE void texel_coord(const word uvw[3], word *column, word *row)
{
    word depth = shift_right(uvw[2], 14);
    *column = (word)clamp((int32_t)divide(uvw[0], depth), 0, 16256);
    *row = divide(uvw[1], depth);
}

INLINE void textured_span(const plain_target *target, word *row, int32_t x0, int32_t x1,
                          const row_values *values)
{
    const rst_palette_texture texture = values->texture;
    const word *per_block = values->uvw_per_block;
    word from_center = (word)x0 - (word)target->center_x;
    word uvw[3] = {values->uvw[0] + from_center * shift_right(per_block[0], 3),
                   values->uvw[1] + from_center * shift_right(per_block[1], 3),
                   values->uvw[2] + from_center * shift_right(per_block[2], 3)};
    word shade = values->shade + (word)x0 * values->shade_step;
    word next_s = 0;
    word next_t = 0;
    texel_coord(uvw, &next_s, &next_t);
    for (int32_t x = x0; x < x1; shade += 8 * values->shade_step) {
        word s = next_s;
        word t = next_t;
        uvw[0] += per_block[0];
        uvw[1] += per_block[1];
        uvw[2] += per_block[2];
        texel_coord(uvw, &next_s, &next_t);
        word position = (s << 18) + t;
        word stride = (shift_right(next_s - s, 3) << 18) + shift_right(next_t - t, 3);
        word light = shift_right(shade, 8);
        for (int32_t end = x + 8 < x1 ? x + 8 : x1; x < end; x++, position += stride) {
            word texel = texture.texels[(position & 0x3f80) + (position >> 25)];
            if (texture.opaque || texel != 0) {
                word lit = ((texel & 0xff00ff) * light & 0xff00ff00) +
                           ((texel & 0xff00) * light & 0xff0000);
                row[x] = lit >> 8 | DRAWN;
            }
        }
    }
}

INLINE void draw_span(const plain_target *target, rst_palette_fill fill, word *row, int32_t left,
                      int32_t right, const row_values *values)
{
    int32_t x0 = left < 0 ? 0 : left;
    int32_t x1 = right > target->width ? target->width : right;
    if (x0 >= x1) {
        return;
    }
    if (fill == RST_PALETTE_TEXTURED) {
        textured_span(target, row, x0, x1, values);
    } else if (fill == RST_PALETTE_GOURAUD) {
        gouraud_span(target, row, x0, x1, values);
    } else {
        flat_span(target, row, x0, x1, values);
    }
}

INLINE word *find_row(const plain_target *target, int32_t y)
{
    return target->buffer + (target->top + y) * target->buffer_width + target->left;
}

INLINE word flat_color(const plain_target *target, uint8_t fill, int32_t shade)
{
    return fill == RST_PALETTE_FLAT ? look_up(target->colors, (word)shade) : (word)shade;
}

void plain_draw_span(const plain_target *target, const rst_palette_span *span)
{
    row_values values = {.shade = (word)span->shade,
                         .shade_step = (word)span->shade_step,
                         .uvw = {(word)span->u, (word)span->v, (word)span->w},
                         .uvw_per_block = {(word)span->u_step << 3, (word)span->v_step << 3,
                                           (word)span->w_step << 3},
                         .color = flat_color(target, span->fill, span->shade),
                         .alpha = span->alpha,
                         .texture = span->texture};
    if (span->y >= 0 && span->y < target->height) {
        draw_span(target, span->fill, find_row(target, span->y), span->left, span->right, &values);
    }
}

INLINE void draw_rows(const plain_target *target, rst_palette_fill fill, int32_t top,
                      int32_t bottom, edge *left, edge *right, row_values *values)
{
    word *row = find_row(target, top);
    for (int32_t y = top; y < bottom; y++, row += target->buffer_width) {
        draw_span(target, fill, row, (int32_t)left->x >> 14, (int32_t)right->x >> 14, values);
        left->x += left->slope;
        right->x += right->slope;
        values->shade += values->shade_per_row;
        values->uvw[0] += values->uvw_per_row[0];
        values->uvw[1] += values->uvw_per_row[1];
        values->uvw[2] += values->uvw_per_row[2];
    }
}

INLINE word slope(const rst_palette_triangle *in, int from, int to)
{
    return divide(((word)in->x[to] - (word)in->x[from]) << 14, (word)in->y[to] - (word)in->y[from]);
}

INLINE edge start_edge(const rst_palette_triangle *in, int corner, word step, int32_t y)
{
    return (edge){((word)in->x[corner] << 14) + ((word)y - (word)in->y[corner]) * step, step};
}

/* False for a triangle without area. */
INLINE bool start_shades(const rst_palette_triangle *in, int bits, int corner, int32_t y,
                         row_values *values)
{
    word dx1 = (word)in->x[1] - (word)in->x[0];
    word dx2 = (word)in->x[2] - (word)in->x[0];
    word dy1 = (word)in->y[1] - (word)in->y[0];
    word dy2 = (word)in->y[2] - (word)in->y[0];
    word dc1 = (word)in->shade[1] - (word)in->shade[0];
    word dc2 = (word)in->shade[2] - (word)in->shade[0];
    word area = dx1 * dy2 - dx2 * dy1;
    values->shade_step = divide((dc1 * dy2 - dc2 * dy1) << bits, area);
    values->shade_per_row = divide((dc2 * dx1 - dc1 * dx2) << bits, area);
    values->shade = ((word)in->shade[corner] << bits) +
                    (1 - (word)in->x[corner]) * values->shade_step +
                    ((word)y - (word)in->y[corner]) * values->shade_per_row;
    return area != 0;
}

INLINE void start_plane(const plain_target *target, const word a[3], const word b[3], int32_t y,
                        row_values *values, int i)
{
    int64_t normal_x = (int32_t)(a[1] * b[2] - a[2] * b[1]);
    int64_t normal_y = (int32_t)(a[2] * b[0] - a[0] * b[2]);
    word normal_z = a[0] * b[1] - a[1] * b[0];
    values->uvw_per_block[i] = (word)(normal_x * 131072 / target->zoom);
    values->uvw_per_row[i] = (word)(normal_y * 16384 / target->zoom);
    values->uvw[i] = (normal_z << 14) + ((word)y - (word)target->center_y) * values->uvw_per_row[i];
}

INLINE void start_texture(const plain_target *target, const rst_palette_mapping *in, int32_t y,
                          row_values *values)
{
    const word o[3] = {(word)in->origin.x, (word)in->origin.y, (word)in->origin.z};
    const word e[3] = {o[0] - (word)in->row_end.x, o[1] - (word)in->row_end.y,
                       o[2] - (word)in->row_end.z};
    const word k[3] = {(word)in->column_end.x - o[0], (word)in->column_end.y - o[1],
                       (word)in->column_end.z - o[2]};
    start_plane(target, k, o, y, values, 0);
    start_plane(target, e, o, y, values, 1);
    start_plane(target, k, e, y, values, 2);
    values->texture = in->texture;
}

INLINE void walk(const plain_target *target, const rst_palette_triangle *in, rst_palette_fill fill)
{
    const int32_t *y = in->y;
    const word slopes[3] = {slope(in, 0, 1), slope(in, 1, 2),
                            fill == RST_PALETTE_GOURAUD ? slope(in, 0, 2) : slope(in, 2, 0)};
    int a = y[0] <= y[1] && y[0] <= y[2] ? 0 : y[1] <= y[2] ? 1 : 2;
    int p = (a + 1) % 3;
    int q = (a + 2) % 3;
    int m = y[p] < y[q] ? p : q;
    int32_t top = clamp(y[a], 0, target->height);
    int32_t middle = clamp(y[m], 0, target->height);
    int32_t bottom = clamp(y[p + q - m], 0, target->height);

    row_values values = {.alpha = in->alpha};
    if (fill == RST_PALETTE_FLAT) {
        values.color = flat_color(target, in->fill, in->shade[0]);
    } else if (!start_shades(in, fill == RST_PALETTE_GOURAUD ? 8 : 9, a, top, &values)) {
        return;
    }
    if (fill == RST_PALETTE_TEXTURED) {
        start_texture(target, in->mapping, top, &values);
    }

    bool q_is_left = middle == top && m > a
                         ? (int32_t)slopes[m == q ? p : q] > (int32_t)slopes[m == p ? p : a]
                         : (int32_t)slopes[q] < (int32_t)slopes[a];
    edge left = start_edge(in, a, slopes[q_is_left ? q : a], top);
    edge right = start_edge(in, a, slopes[q_is_left ? a : q], top);
    draw_rows(target, fill, top, middle, &left, &right, &values);
    if ((m == q) == q_is_left) {
        left = start_edge(in, m, slopes[p], middle);
    } else {
        right = start_edge(in, m, slopes[p], middle);
    }
    draw_rows(target, fill, middle, bottom, &left, &right, &values);
}

void plain_draw_triangle(const plain_target *target, const rst_palette_triangle *triangle)
{
    const plain_target local = *target; /* so that pixel stores cannot alias it */
    if (triangle->fill == RST_PALETTE_TEXTURED) {
        walk(&local, triangle, RST_PALETTE_TEXTURED);
    } else if (triangle->fill == RST_PALETTE_GOURAUD) {
        walk(&local, triangle, RST_PALETTE_GOURAUD);
    } else {
        walk(&local, triangle, RST_PALETTE_FLAT);
    }
}
