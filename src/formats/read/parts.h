/* Helps readers to turn what they parsed into parts. */
#ifndef RST_FORMATS_PARTS_H
#define RST_FORMATS_PARTS_H

#include "formats/read/reader.h"

/* Makes a part what a loaded model promises: checks its indices, and drops an incomplete last
 * primitive, primitives that are not finite, degenerate triangles that lie outside the rest, and
 * unused vertices. No array is changed in place, so parts may share them. A part of which nothing
 * is left has no vertices. */
rst_result rst_finish_part(rst_reader *reader, rst_model_part *part);

/* Finishes the part, and makes it the whole model. Without a material it gets the plain one. */
rst_result rst_set_only_part(rst_reader *reader, rst_model_part part);

/* Turns sRGB colours into linear ones in place. They run to 1, or to 255 if any is well over 1. */
void rst_linearize_colors(rst_vec4 *colors, size_t count);

/* Programs that have no colours to write often write zeros. */
bool rst_is_all_black(const rst_vec4 *colors, size_t count);

#endif
