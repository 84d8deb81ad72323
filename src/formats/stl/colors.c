/* Colours in binary STL, five bits a channel. VisCAM puts blue lowest, and sets the top bit on a
 * triangle that has a colour. Magics puts red lowest, clears that bit, and gives the other
 * triangles the colour that follows "COLOR=" in the header. */
#include "formats/read/parts.h"
#include "formats/stl/stl.h"

enum {
    TOP_BIT = 0x8000,
    COMMENT_BYTES = RST_STL_HEADER_BYTES - 4,
};

static rst_vec4 unpack(uint16_t bits, bool red_lowest)
{
    const float low = (float)(bits & 31) / 31, high = (float)(bits >> 10 & 31) / 31;
    return (rst_vec4){red_lowest ? low : high, (float)(bits >> 5 & 31) / 31,
                      red_lowest ? high : low, 1};
}

rst_result rst_stl_colors(rst_reader *reader, const uint16_t *attributes, size_t triangles,
                          const rst_vec4 **out)
{
    *out = NULL;
    /* The same value throughout is a program's default or filler, often black or white. */
    if (triangles < 2 ||
        !memcmp(attributes, attributes + 1, (triangles - 1) * sizeof *attributes)) {
        return RST_OK;
    }
    uint8_t header[RST_STL_HEADER_BYTES] = {0};
    rst_source_read(&reader->source, 0, sizeof header, header);
    const uint8_t *magics = memmem(header, COMMENT_BYTES, "COLOR=", 6);
    bool any_clear = false;
    for (size_t i = 0; i < triangles; i++) {
        any_clear |= attributes[i] && attributes[i] < TOP_BIT;
    }
    if (any_clear && !magics) {
        return RST_OK; /* labels, or memory that was never set */
    }
    const rst_vec4 usual = magics ? (rst_vec4){(float)magics[6] / 255, (float)magics[7] / 255,
                                               (float)magics[8] / 255, 1}
                                  : (rst_vec4){0.8f, 0.8f, 0.8f, 1};
    RST_TRY(RST_CHARGE(reader, unpacked_bytes, (uint64_t)triangles * 3 * sizeof usual));
    rst_vec4 *colors = rst_model_alloc(reader->model, triangles, 3 * sizeof *colors);
    RST_NEED(reader, colors);
    for (size_t i = 0; i < triangles; i++) {
        /* Some programs write the header of Magics, but set the bit on every coloured triangle. */
        const bool own = (attributes[i] >= TOP_BIT) != any_clear;
        colors[3 * i] = colors[3 * i + 1] = colors[3 * i + 2] =
            own ? unpack(attributes[i], magics != NULL) : usual;
    }
    rst_linearize_colors(colors, 3 * triangles);
    *out = colors;
    return RST_OK;
}
