/* What the parts of the STL reader share. */
#ifndef RST_FORMATS_STL_H
#define RST_FORMATS_STL_H

#include "formats/read/reader.h"

enum {
    RST_STL_HEADER_BYTES = 84 /* with the count of triangles */
};

/* Gives each corner the colour in its triangle's two spare bytes. *out is NULL if they hold none.
 */
rst_result rst_stl_colors(rst_reader *reader, const uint16_t *attributes, size_t triangles,
                          const rst_vec4 **out);

#endif
