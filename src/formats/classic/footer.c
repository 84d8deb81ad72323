/* A file is a run of sections, then a footer of counts, flags and sizes. All is big-endian. */
#include "formats/classic/classic.h"

enum {
    PER_FACE_PRIORITIES = 255,
    /* After the sections, a marked file may hold things that we have no use for: */
    EXTRA_BYTES = 16,             /* a few flags and numbers, and a depth bias for each face; */
    EXTRA_BYTES_PER_MAPPING = 24, /* and the mappings that are not flat */
};

static const uint8_t packed_order[] = {SECTION_VERTEX_FLAGS,
                                       SECTION_INDEX_KINDS,
                                       SECTION_PRIORITIES,
                                       SECTION_FACE_GROUPS,
                                       SECTION_FACE_TYPES,
                                       SECTION_VERTEX_GROUPS,
                                       SECTION_ALPHAS,
                                       SECTION_INDICES,
                                       SECTION_COLORS,
                                       SECTION_MAPPINGS,
                                       SECTION_X,
                                       SECTION_Y,
                                       SECTION_Z,
                                       SECTION_COUNT};

static const uint8_t separate_order[] = {SECTION_MAPPING_KINDS,
                                         SECTION_VERTEX_FLAGS,
                                         SECTION_FACE_TYPES,
                                         SECTION_INDEX_KINDS,
                                         SECTION_PRIORITIES,
                                         SECTION_FACE_GROUPS,
                                         SECTION_VERTEX_GROUPS,
                                         SECTION_ALPHAS,
                                         SECTION_INDICES,
                                         SECTION_TEXTURES,
                                         SECTION_FACE_MAPPINGS,
                                         SECTION_COLORS,
                                         SECTION_X,
                                         SECTION_Y,
                                         SECTION_Z,
                                         SECTION_MAPPINGS,
                                         SECTION_COUNT};

static uint32_t take(const uint8_t **at, int bytes)
{
    const uint8_t *from = *at;
    *at += bytes;
    return bytes == 1 ? from[0] : (uint32_t)from[0] << 8 | from[1];
}

/* Returns whether the flags announce further data, such as particles. */
static bool read_fields(const uint8_t *at, classic_footer *out)
{
    const bool has_bones = out->layout == RST_CLASSIC_FFFE || out->layout == RST_CLASSIC_FFFD;
    const uint32_t vertices = out->vertex_count = take(&at, 2);
    const uint32_t faces = out->face_count = take(&at, 2);
    out->mapping_count = take(&at, 1);
    const uint32_t flags = take(&at, 1);
    out->priority = (uint8_t)take(&at, 1);

    uint32_t *sizes = out->sizes;
    sizes[SECTION_VERTEX_FLAGS] = vertices;
    sizes[SECTION_INDEX_KINDS] = faces;
    sizes[SECTION_COLORS] = 2 * faces;
    sizes[SECTION_FACE_TYPES] = flags & 1 ? faces : 0;
    sizes[SECTION_PRIORITIES] = out->priority == PER_FACE_PRIORITIES ? faces : 0;
    sizes[SECTION_ALPHAS] = take(&at, 1) == 1 ? faces : 0;
    sizes[SECTION_FACE_GROUPS] = take(&at, 1) == 1 ? faces : 0;
    sizes[SECTION_TEXTURES] = !out->packs_textures && take(&at, 1) == 1 ? 2 * faces : 0;
    sizes[SECTION_VERTEX_GROUPS] = take(&at, 1) == 1 ? vertices : 0;
    at += has_bones; /* whether the vertex groups hold bone weights too */
    sizes[SECTION_X] = take(&at, 2);
    sizes[SECTION_Y] = take(&at, 2);
    sizes[SECTION_Z] = take(&at, 2);
    sizes[SECTION_INDICES] = take(&at, 2);
    if (out->packs_textures) {
        sizes[SECTION_MAPPINGS] = 6 * out->mapping_count;
    } else { /* The mappings come last, and their size depends on their kinds. */
        sizes[SECTION_MAPPING_KINDS] = out->mapping_count;
        sizes[SECTION_FACE_MAPPINGS] = take(&at, 2);
    }
    if (has_bones) {
        sizes[SECTION_VERTEX_GROUPS] = take(&at, 2);
    }
    return flags > 1 && flags < 16 && out->layout == RST_CLASSIC_FFFF;
}

bool rst_classic_read_footer(const uint8_t *tail, uint64_t file_size, classic_footer *out)
{
    *out = (classic_footer){0};
    const uint8_t *end = tail + RST_MIN(file_size, CLASSIC_MAX_FOOTER_BYTES);
    if (file_size >= 2 && end[-2] == 0xff && end[-1] >= RST_CLASSIC_FFFD) {
        out->layout = (rst_classic_layout)end[-1];
    }
    const bool is_old = out->layout == RST_CLASSIC_OLD;
    const uint32_t footer_bytes = is_old ? 18 : out->layout == RST_CLASSIC_FFFD ? 26 : 23;
    if (file_size < footer_bytes || file_size > CLASSIC_MAX_BYTES) {
        return false;
    }
    out->packs_textures = is_old || out->layout == RST_CLASSIC_FFFE;
    out->body_bytes = (uint32_t)file_size - footer_bytes;
    const bool has_more = read_fields(end - footer_bytes, out);

    uint32_t total = 0;
    for (const uint8_t *section = out->packs_textures ? packed_order : separate_order;
         *section != SECTION_COUNT; section++) {
        out->offsets[*section] = total;
        total += out->sizes[*section];
    }
    if (total > out->body_bytes) {
        return false;
    }
    const uint32_t extra = out->body_bytes - total;
    if (!out->packs_textures) {
        out->sizes[SECTION_MAPPINGS] = extra;
    }
    const uint32_t most_extra =
        EXTRA_BYTES + out->face_count + EXTRA_BYTES_PER_MAPPING * out->mapping_count;
    return is_old ? extra == 0 : has_more || extra <= most_extra;
}
