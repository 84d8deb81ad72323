/* Formats that are read through a converter program (converter/). convert.c runs it as a child,
 * serves it the files that it asks for, and reads the GLB that comes back. */
#ifndef RST_FORMATS_CONVERT_H
#define RST_FORMATS_CONVERT_H

#include "formats/read/format.h"

rst_read_fn rst_read_with_assimp, rst_read_with_occt;

/* For the formats that a plain signature does not tell. */
rst_match_fn rst_match_3ds, rst_match_iges;

#endif
