/* Niantic's SPZ: a header, then one array of bytes for each attribute. Up to version 3 the whole is
 * a gzip stream, which the gzip reader has unpacked; in version 4 each array is a Zstandard one. */
#include "formats/read/format.h"
#include "formats/shared_library.h"
#include "formats/splats/splats.h"

#include <math.h>

#if RST_WITH_ZSTD
#include <zstd.h>
#endif

RST_DECLARE_READER(spz);

enum {
    HEADER_BYTES = 16,
    HEADER_4_BYTES = 32,
    ANTIALIASED = 1,
    HAS_EXTENSIONS = 2,
    TASK_SPLATS = 8192,
};

#define COORDINATE_SYSTEM 0xadbe0003
#define COLOR_SCALE 0.15

enum {
    POSITIONS,
    ALPHAS,
    COLORS,
    SCALES,
    ROTATIONS,
    HARMONICS,
    ARRAYS
};

typedef struct spz {
    rst_reader *reader;
    rst_bytes file;
    uint32_t version;
    float position_unit, scales[256];
    size_t sizes[ARRAYS]; /* for each splat */
    const uint8_t *arrays[ARRAYS];
    rst_bytes packed[ARRAYS], extensions;
    rst_cloud cloud;
} spz;

rst_match rst_match_spz(const rst_file_head *head)
{
    return rst_head_starts(head, "NGSP")           ? RST_MATCH_SIGNATURE
           : rst_same_name(head->extension, "spz") ? RST_MATCH_EXTENSION
                                                   : RST_MATCH_NONE;
}

static float position_of(const spz *s, const uint8_t *at)
{
    const uint32_t bits = rst_le16(at) | (uint32_t)at[2] << 16;
    return (float)((int32_t)(bits ^ 0x800000) - 0x800000) * s->position_unit;
}

static rst_vec4 rotation_of(const spz *s, const uint8_t *at)
{
    float others[3], q[4];
    const uint32_t word = s->version < 3 ? 3u << 30 : rst_le32(at);
    for (int k = 0; k < 3; k++) {
        const uint32_t bits = word >> (20 - 10 * k); /* a sign, and nine bits of magnitude */
        const float magnitude = (float)(bits & 511) * (float)(M_SQRT1_2 / 511);
        others[k] = s->version < 3 ? (float)at[k] / 127.5f - 1
                    : bits & 512   ? -magnitude
                                   : magnitude;
    }
    rst_complete_quaternion(others, word >> 30, q);
    return (rst_vec4){q[0], q[1], q[2], q[3]};
}

static float color_of(uint8_t byte)
{
    return 0.5f + ((float)byte / 255 - 0.5f) * (float)(RST_HARMONIC_0 / COLOR_SCALE);
}

static void decode(void *argument, size_t task, int worker)
{
    (void)worker;
    const spz *s = argument;
    const rst_cloud *c = &s->cloud;
    const size_t first = task * TASK_SPLATS, end = RST_MIN(first + TASK_SPLATS, c->count);
    for (size_t i = first; i < end; i++) {
        const uint8_t *at = s->arrays[POSITIONS] + 9 * i;
        c->positions[i] =
            (rst_vec3){position_of(s, at), position_of(s, at + 3), position_of(s, at + 6)};
        at = s->arrays[COLORS] + 3 * i;
        c->colors[i] = (rst_vec4){color_of(at[0]), color_of(at[1]), color_of(at[2]),
                                  (float)s->arrays[ALPHAS][i] / 255};
        at = s->arrays[SCALES] + 3 * i;
        c->scales[i] = (rst_vec3){s->scales[at[0]], s->scales[at[1]], s->scales[at[2]]};
        c->rotations[i] = rotation_of(s, s->arrays[ROTATIONS] + s->sizes[ROTATIONS] * i);
    }
    float *harmonics = (float *)c->harmonics;
    const uint8_t *bytes = s->arrays[HARMONICS];
    for (size_t i = first * s->sizes[HARMONICS]; i < end * s->sizes[HARMONICS]; i++) {
        harmonics[i] = (float)(bytes[i] - 128) / 128;
    }
}

static rst_result find_plain_arrays(spz *s, size_t count)
{
    size_t at = HEADER_BYTES;
    for (int i = 0; i < ARRAYS; at += count * s->sizes[i++]) {
        RST_EXPECT(s->reader, (uint64_t)count * s->sizes[i] <= s->file.size - at,
                   "the file is truncated");
        s->arrays[i] = s->file.data + at;
    }
    s->extensions = (rst_bytes){s->file.data + at, s->file.size - at};
    return RST_OK;
}

static uint64_t le64(const uint8_t *at)
{
    return rst_le32(at) | (uint64_t)rst_le32(at + 4) << 32;
}

/* The table has the packed and the unpacked size of each array that is not empty. */
static rst_result find_packed_arrays(spz *s, size_t count)
{
    const size_t streams = s->sizes[HARMONICS] ? ARRAYS : HARMONICS, size = s->file.size;
    RST_EXPECT(s->reader, size >= HEADER_4_BYTES, "the file is truncated");
    const size_t table = rst_le32(s->file.data + 16), listed = s->file.data[15];
    RST_EXPECT(s->reader, table >= HEADER_4_BYTES && listed >= streams, "its header is damaged");
    RST_EXPECT(s->reader, table <= size && 16 * listed <= size - table, "the file is truncated");
    s->extensions = (rst_bytes){s->file.data + HEADER_4_BYTES, table - HEADER_4_BYTES};
    for (size_t i = 0, at = table + 16 * listed; i < streams; at += s->packed[i++].size) {
        const uint8_t *entry = s->file.data + table + 16 * i;
        RST_EXPECT(s->reader, le64(entry + 8) == (uint64_t)count * s->sizes[i],
                   "its table of contents does not fit its header");
        RST_EXPECT(s->reader, le64(entry) <= size - at, "the file is truncated");
        s->packed[i] = (rst_bytes){s->file.data + at, (size_t)le64(entry)};
    }
    return RST_OK;
}

#if RST_WITH_ZSTD
#define FUNCTIONS(X) X(ZSTD_decompress)

typedef struct unpacking {
    struct {
        FUNCTIONS(RST_FUNCTION_FIELD)
    } lib;
    const spz *s;
    bool damaged[ARRAYS];
} unpacking;

static void unpack_array(void *argument, size_t task, int worker)
{
    (void)worker;
    unpacking *u = argument;
    const size_t i = ARRAYS - 1 - task,
                 size = u->s->cloud.count * u->s->sizes[i]; /* largest first */
    u->damaged[i] =
        size && u->lib.ZSTD_decompress((void *)u->s->arrays[i], size, u->s->packed[i].data,
                                       u->s->packed[i].size) != size;
}
#endif

static rst_result unpack_arrays(spz *s)
{
#if RST_WITH_ZSTD
    unpacking u = {.s = s};
    if (rst_open_shared_library(RST_ZSTD_SONAME, FUNCTIONS(RST_FUNCTION_NAME), &u.lib)) {
        for (int i = 0; i < ARRAYS; i++) {
            RST_TRY(RST_CHARGE(s->reader, unpacked_bytes, (uint64_t)s->cloud.count * s->sizes[i]));
            s->arrays[i] =
                rst_arena_alloc(s->reader->ctx, &s->reader->scratch, s->cloud.count * s->sizes[i]);
            RST_NEED(s->reader, s->arrays[i]);
        }
        rst_parallel_for(s->reader->ctx, ARRAYS, unpack_array, &u);
        RST_EXPECT(s->reader, !memchr(u.damaged, true, ARRAYS), "its compressed data is damaged");
        return RST_OK;
    }
#endif
    return RST_FAIL(s->reader, RST_ERR_UNSUPPORTED,
                    "SPZ version 4 needs libzstd, which is missing");
}

/* The default is right, up, back. Another system, numbered from 1, gets a node that turns it so. */
static rst_result turn_upright(rst_reader *reader, uint32_t system)
{
    const uint32_t bits = system - 1;
    const int y = bits & 8 ? 2 : 1, z = 3 - y; /* the file's axes that run up and back */
    rst_mat4 *matrix = rst_keep(reader, 1, sizeof *matrix);
    rst_model_node *node = rst_keep(reader, 1, sizeof *node);
    RST_NEED(reader, matrix && node);
    matrix->m[0] = bits & 1 ? 1 : -1;
    matrix->m[4 * y + 1] = bits & 2 ? 1 : -1;
    matrix->m[4 * z + 2] = !(bits & 4) == !(bits & 8) ? 1 : -1;
    matrix->m[15] = 1;
    *node = (rst_model_node)RST_MODEL_NODE_DEFAULT;
    node->name = "";
    node->matrix = matrix;
    node->mesh = reader->model->meshes;
    reader->model->nodes = node;
    reader->model->node_count = 1;
    return RST_OK;
}

/* Each is a type, a length and that many bytes. */
static rst_result read_extensions(const spz *s)
{
    for (rst_bytes left = s->extensions; left.size >= 8;) {
        const uint32_t size = rst_le32(left.data + 4);
        RST_EXPECT(s->reader, size <= left.size - 8, "an extension is truncated");
        if (rst_le32(left.data) == COORDINATE_SYSTEM && size >= 4 &&
            rst_le32(left.data + 8) - 1 < 16) {
            return turn_upright(s->reader, rst_le32(left.data + 8));
        }
        left = (rst_bytes){left.data + 8 + size, left.size - 8 - size};
    }
    return RST_OK;
}

static rst_result read_file(spz *s)
{
    rst_reader *reader = s->reader;
    const uint8_t *header = s->file.data;
    RST_EXPECT(reader, s->file.size >= HEADER_BYTES && memcmp(header, "NGSP", 4) == 0,
               "it has no SPZ header");
    s->version = rst_le32(header + 4);
    if (s->version < 2 || s->version > 4) {
        return RST_FAIL(reader, RST_ERR_UNSUPPORTED,
                        "SPZ version %" PRIu32 " is not supported, only 2 to 4", s->version);
    }
    const size_t count = rst_le32(header + 8);
    const uint8_t degree = header[12], fractional_bits = header[13], flags = header[14];
    RST_EXPECT(reader, degree <= RST_MAX_SPLAT_DEGREE && fractional_bits < 32,
               "its header is damaged");
    RST_EXPECT(reader, count, "the file holds no geometry");
    const size_t sizes[ARRAYS] = {
        9, 1, 3, 3, s->version < 3 ? 3 : 4, (size_t)3 * degree * (degree + 2)};
    memcpy(s->sizes, sizes, sizeof sizes);
    s->position_unit = 1 / (float)(1u << fractional_bits);
    for (int i = 0; i < 256; i++) {
        s->scales[i] = rst_cloud_exp(i / 16.0 - 10);
    }
    RST_TRY(s->version < 4 ? find_plain_arrays(s, count) : find_packed_arrays(s, count));
    RST_TRY(rst_cloud_reserve(reader, count, degree, &s->cloud));
    RST_TRY(s->version < 4 ? RST_OK : unpack_arrays(s));
    rst_parallel_for(reader->ctx, (count + TASK_SPLATS - 1) / TASK_SPLATS, decode, s);
    s->cloud.antialiased = flags & ANTIALIASED;
    RST_TRY(rst_cloud_finish(reader, &s->cloud));
    return flags & HAS_EXTENSIONS ? read_extensions(s) : RST_OK;
}

rst_result rst_read_spz(rst_reader *reader)
{
    spz s = {reader, {(uint8_t *)reader->source.data, (size_t)reader->source.size}};
    uint8_t *copy = NULL;
    if (!s.file.data) {
        RST_TRY(rst_source_read_all(reader->ctx, &reader->source, &copy));
        s.file.data = copy;
    }
    const rst_result result = read_file(&s);
    rst_free(reader->ctx, copy);
    return result;
}
