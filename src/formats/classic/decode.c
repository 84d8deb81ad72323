/* Decodes the sections of a model file. */
#include "formats/classic/classic.h"
#include "formats/names.h"

enum {
    MAX_MAPPINGS = 255,
    NO_MAPPING = 255,
    TEXTURED_COLOR = 127 /* of a face whose colour field holds its texture */
};

/* How a face's corners follow from those of the face before, (a, b, c). n is a new vertex. */
enum {
    INDEX_NEW = 1,   /* (n, n, n) */
    INDEX_SHARES_AC, /* (a, c, n) */
    INDEX_SHARES_CB, /* (c, b, n) */
    INDEX_SHARES_BA, /* (b, a, n) */
};

typedef struct stream {
    const uint8_t *at, *end;
} stream;

typedef struct texture_mapping {
    bool is_flat; /* the other kinds are cylinders, cubes and spheres, which the game ignores */
    uint32_t points[3];
} texture_mapping;

typedef struct decoder {
    rst_context *ctx;
    classic_footer footer;
    stream streams[SECTION_COUNT];
    bool overran;
    texture_mapping mappings[MAX_MAPPINGS];
} decoder;

static uint32_t read_byte(decoder *self, classic_section section)
{
    stream *from = &self->streams[section];
    self->overran |= from->at == from->end;
    return from->at == from->end ? 0 : *from->at++;
}

static uint32_t read_short(decoder *self, classic_section section)
{
    const uint32_t high = read_byte(self, section);
    return high << 8 | read_byte(self, section);
}

/* -64..63 in one byte or, if its top bit is set, -16384..16383 in two. */
static int32_t read_delta(decoder *self, classic_section section)
{
    const int32_t first = (int32_t)read_byte(self, section);
    return first < 128 ? first - 64 : (first << 8 | (int32_t)read_byte(self, section)) - 0xc000;
}

static bool has(const decoder *self, classic_section section)
{
    return self->footer.sizes[section] != 0;
}

static uint8_t read_optional(decoder *self, classic_section section)
{
    return has(self, section) ? (uint8_t)read_byte(self, section) : 0;
}

/* Each vertex is a step from the one before; its flags say along which axes. */
static void read_vertices(decoder *self, rst_palette_point *vertices)
{
    rst_palette_point at = {0};
    for (uint32_t i = 0; i < self->footer.vertex_count; i++) {
        const uint32_t flags = read_byte(self, SECTION_VERTEX_FLAGS);
        at.x += flags & 1 ? read_delta(self, SECTION_X) : 0;
        at.y += flags & 2 ? read_delta(self, SECTION_Y) : 0;
        at.z += flags & 4 ? read_delta(self, SECTION_Z) : 0;
        vertices[i] = at;
    }
}

static void read_mappings(decoder *self)
{
    for (uint32_t i = 0; i < self->footer.mapping_count; i++) {
        texture_mapping *mapping = &self->mappings[i];
        mapping->is_flat = read_optional(self, SECTION_MAPPING_KINDS) == 0;
        for (int k = 0; mapping->is_flat && k < 3; k++) {
            mapping->points[k] = read_short(self, SECTION_MAPPINGS);
        }
    }
}

/* Turns the last face's corners into the next one's. Each new vertex is a step from the last. */
static bool read_corners(decoder *self, uint32_t corners[3])
{
    const uint32_t kind = read_byte(self, SECTION_INDEX_KINDS);
    const uint32_t a = corners[0];
    uint32_t last = corners[2];
    switch (kind) {
    case INDEX_NEW:
        corners[0] = last += (uint32_t)read_delta(self, SECTION_INDICES);
        corners[1] = last += (uint32_t)read_delta(self, SECTION_INDICES);
        break;
    case INDEX_SHARES_AC:
        corners[1] = last;
        break;
    case INDEX_SHARES_CB:
        corners[0] = last;
        break;
    case INDEX_SHARES_BA:
        corners[0] = corners[1];
        corners[1] = a;
        break;
    default:
        return false;
    }
    corners[2] = last + (uint32_t)read_delta(self, SECTION_INDICES);
    return true;
}

/* Reads a face's colour, type and texture, and returns the number of its mapping. */
static uint32_t read_surface(decoder *self, rst_classic_face *face)
{
    const uint8_t type = read_optional(self, SECTION_FACE_TYPES);
    face->color = (uint16_t)read_short(self, SECTION_COLORS);
    face->texture = RST_CLASSIC_NO_TEXTURE;
    if (self->footer.packs_textures) {
        face->type = type & 1;
        if (type & 2) {
            face->texture = face->color;
            face->color = TEXTURED_COLOR;
        }
        return type >> 2;
    }
    face->type = type;
    if (has(self, SECTION_TEXTURES)) { /* Both numbers are stored plus one, so that 0 is none. */
        face->texture = (uint16_t)(read_short(self, SECTION_TEXTURES) - 1);
    }
    return face->texture != RST_CLASSIC_NO_TEXTURE && self->footer.mapping_count
               ? (uint8_t)(read_byte(self, SECTION_FACE_MAPPINGS) - 1)
               : NO_MAPPING;
}

static rst_result read_faces(decoder *self, rst_classic_face *faces)
{
    const classic_footer *footer = &self->footer;
    uint32_t corners[3] = {0};
    for (uint32_t i = 0; i < footer->face_count && !self->overran; i++) {
        rst_classic_face *face = &faces[i];
        if (!read_corners(self, corners)) {
            return rst_fail(self->ctx, RST_ERR_FORMAT, "face %u has corners of an unknown kind", i);
        }
        face->alpha = read_optional(self, SECTION_ALPHAS);
        face->priority = has(self, SECTION_PRIORITIES)
                             ? (uint8_t)read_byte(self, SECTION_PRIORITIES)
                             : RST_MIN(footer->priority, RST_PALETTE_PRIORITIES - 1);
        const uint32_t mapping = read_surface(self, face);
        const bool is_mapped = face->texture != RST_CLASSIC_NO_TEXTURE && mapping != NO_MAPPING;
        if (is_mapped && mapping >= footer->mapping_count) {
            return rst_fail(self->ctx, RST_ERR_FORMAT,
                            "face %u uses texture mapping %u, but the model has %u", i, mapping,
                            footer->mapping_count);
        }
        const uint32_t *points =
            is_mapped && self->mappings[mapping].is_flat ? self->mappings[mapping].points : corners;
        for (int k = 0; k < 3 && !self->overran; k++) {
            face->corners[k] = corners[k];
            face->texture_points[k] = points[k];
            if (RST_MAX(corners[k], points[k]) >= footer->vertex_count) {
                return rst_fail(self->ctx, RST_ERR_FORMAT,
                                "face %u uses vertex %d, but the model has %u", i,
                                (int)RST_MAX(corners[k], points[k]), footer->vertex_count);
            }
        }
    }
    return self->overran ? rst_fail(self->ctx, RST_ERR_FORMAT,
                                    "the model needs more bytes than its footer gives a section")
                         : RST_OK;
}

static rst_result refuse(rst_context *ctx, const uint8_t *data, uint64_t size)
{
    return rst_fail(ctx, RST_ERR_FORMAT, "%s",
                    data && size > 2 && data[0] == 0x1f && data[1] == 0x8b
                        ? "the file is compressed with gzip; unpack it first"
                        : "the file is cut short or not a RuneScape model: the sizes in its footer "
                          "do not add up");
}

rst_result rst_classic_model_decode(rst_context *ctx, const void *data, size_t size,
                                    rst_classic_model **out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && (data || !size), "ctx or data is NULL");
    const uint8_t *bytes = data;
    decoder self;
    self.ctx = ctx;
    self.overran = false;
    const classic_footer *footer = &self.footer;
    if (!size || !rst_classic_read_footer(bytes + size - RST_MIN(size, CLASSIC_MAX_FOOTER_BYTES),
                                          size, &self.footer)) {
        return refuse(ctx, bytes, size);
    }
    for (int i = 0; i < SECTION_COUNT; i++) {
        const uint8_t *start = bytes + footer->offsets[i];
        self.streams[i] = (stream){start, start + footer->sizes[i]};
    }
    rst_classic_model *model =
        rst_alloc(ctx, 1,
                  sizeof *model + footer->vertex_count * sizeof(rst_palette_point) +
                      footer->face_count * sizeof(rst_classic_face));
    if (!model) {
        return rst_out_of_memory(ctx);
    }
    rst_palette_point *vertices = (rst_palette_point *)(model + 1);
    rst_classic_face *faces = (rst_classic_face *)(vertices + footer->vertex_count);
    *model = (rst_classic_model){footer->vertex_count, footer->face_count, vertices, faces,
                                 footer->layout};
    read_vertices(&self, vertices);
    read_mappings(&self);
    const rst_result result = read_faces(&self, faces);
    if (result != RST_OK) {
        rst_free(ctx, model);
        return result;
    }
    *out = model;
    return RST_OK;
}

rst_result rst_classic_read_source(rst_context *ctx, const rst_source *source,
                                   rst_classic_model **out)
{
    if (source->size > CLASSIC_MAX_BYTES) {
        return refuse(ctx, NULL, source->size);
    }
    uint8_t *data = NULL;
    RST_TRY(rst_source_read_all(ctx, source, &data));
    const rst_result result = rst_classic_model_decode(ctx, data, (size_t)source->size, out);
    rst_free(ctx, data);
    return result;
}

rst_result rst_classic_model_load(rst_context *ctx, const char *path, rst_classic_model **out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && path, "ctx or path is NULL");
    rst_source source;
    rst_result result = rst_source_open(ctx, path, CLASSIC_MAX_BYTES, &source);
    if (result == RST_OK) {
        result = rst_classic_read_source(ctx, &source, out);
    }
    rst_source_close(ctx, &source);
    return rst_name_failure(ctx, result, path);
}
