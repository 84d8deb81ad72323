/* Work on finished pictures, with no renderer and no files: each of the folder's other files
 * takes arrays that the caller owns. */
#ifndef RST_IMAGE_IMAGE_H
#define RST_IMAGE_IMAGE_H

#include "base/common.h"

#include <rastrum/image.h>

/* Of an image that rst_image_check gave. */
static inline uint8_t *rst_image_row(const rst_image *image, int32_t y)
{
    return image->pixels + (size_t)y * image->row_bytes;
}

#endif
