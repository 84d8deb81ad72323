/* Binary STL has no signature, so it is known by its shape. */
#ifndef RST_FORMATS_STL_H
#define RST_FORMATS_STL_H

#include "formats/read/reader.h"

enum {
    RST_STL_HEADER_BYTES = 84 /* with the count of triangles */
};

/* Whether the source is exactly as long as its count says. */
bool rst_stl_size_matches(const rst_source *source);

/* Whether its first records look like triangles. */
bool rst_stl_is_plausible(const rst_source *source);

/* Gives each corner the colour in its triangle's two spare bytes. *out is NULL if they hold none.
 */
rst_result rst_stl_colors(rst_reader *reader, const uint16_t *attributes, size_t triangles,
                          const rst_vec4 **out);

#endif
