/* ASPRS LAS 1.0 to 1.4: a header, then records of one size. A record starts with three integers,
 * which the header's scales and offsets turn into coordinates. */
#include "formats/read/chunks.h"
#include "formats/read/format.h"
#include "formats/read/parts.h"

#include <math.h>

RST_DECLARE_READER(las);

/* Places in the header. */
enum {
    MINOR_VERSION = 25,
    HEADER_SIZE = 94,
    POINTS_START = 96,
    RECORD_FORMAT = 104,
    RECORD_SIZE = 105,
    POINT_COUNT = 107,
    SCALES = 131,
    OFFSETS = 155,
    LEAST_HEADER = 227,
    LONG_POINT_COUNT = 247, /* from version 1.4 */
    LONGEST_HEADER = 255,
};

enum {
    COMPRESSED = 0xc0, /* in the record format */
    FLAGS = 15,        /* in a record */
    SAMPLES = 64,
};

typedef struct record_format {
    uint8_t size, color_offset, withheld_flag;
} record_format;

typedef struct las {
    rst_reader *reader;
    record_format format;
    uint64_t start;
    size_t count, record_size;
    double scales[3], offsets[3], origin[3];
    rst_vec3 *positions;
    rst_vec4 *colors;
    struct chunk_summary {
        size_t kept;         /* its points that are not withheld, which lie at its start */
        uint32_t color_bits; /* of all its channels together */
    } * summaries;
} las;

rst_match rst_match_las(const rst_file_head *head)
{
    return rst_head_starts(head, "LASF")               ? RST_MATCH_SIGNATURE
           : rst_is_listed("las laz", head->extension) ? RST_MATCH_EXTENSION
                                                       : RST_MATCH_NONE;
}

static rst_result read_header(las *l)
{
    static const record_format formats[] = {{20, 0, 0x80},  {28, 0, 0x80},  {26, 20, 0x80},
                                            {34, 28, 0x80}, {57, 0, 0x80},  {63, 28, 0x80},
                                            {30, 0, 0x04},  {36, 30, 0x04}, {38, 30, 0x04},
                                            {59, 0, 0x04},  {67, 30, 0x04}};
    rst_reader *reader = l->reader;
    const uint64_t size = reader->source.size;
    uint8_t header[LONGEST_HEADER] = {0};
    RST_EXPECT(reader,
               rst_source_read(&reader->source, 0, (size_t)RST_MIN(size, sizeof header), header) &&
                   memcmp(header, "LASF", 4) == 0,
               "it is not a LAS point cloud");
    RST_EXPECT(reader, size >= LEAST_HEADER, "the file is truncated within its header");
    if (header[RECORD_FORMAT] & COMPRESSED) {
        return RST_FAIL(reader, RST_ERR_UNSUPPORTED,
                        "the file is LAZ, which is compressed LAS; unpack it first, with laszip");
    }
    RST_EXPECT(reader, header[RECORD_FORMAT] < RST_COUNT(formats),
               "its point format %d is not known", header[RECORD_FORMAT]);
    l->format = formats[header[RECORD_FORMAT]];
    l->start = rst_le32(header + POINTS_START);
    l->record_size = rst_le16(header + RECORD_SIZE);
    RST_EXPECT(reader, l->record_size >= l->format.size && l->start >= LEAST_HEADER,
               "its header is damaged");
    memcpy(l->scales, header + SCALES, sizeof l->scales);
    memcpy(l->offsets, header + OFFSETS, sizeof l->offsets);

    uint64_t count = rst_le32(header + POINT_COUNT);
    if (!count && header[MINOR_VERSION] >= 4 && rst_le16(header + HEADER_SIZE) >= LONGEST_HEADER) {
        memcpy(&count, header + LONG_POINT_COUNT, sizeof count);
    }
    const uint64_t held = (size - RST_MIN(l->start, size)) / l->record_size;
    RST_EXPECT(reader, count <= held,
               "the file is truncated: it holds %" PRIu64 " of %" PRIu64 " points", held, count);
    RST_TRY(RST_CHARGE(reader, triangles, count));
    RST_EXPECT(reader, count <= INT32_MAX, "it has 2^31 points or more");
    l->count = (size_t)count;
    return RST_OK;
}

static double coordinate(const las *l, const uint8_t *record, int axis)
{
    return (int32_t)rst_le32(record + 4 * axis) * l->scales[axis] + l->offsets[axis];
}

/* Map coordinates are in the millions. The header's box is often stale, so points are sampled; a
 * box that is too small only errs towards an origin that was not needed. */
static void find_origin(las *l)
{
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    uint8_t record[12];
    for (size_t i = 0; i < l->count; i += l->count / SAMPLES + 1) {
        if (rst_source_read(&l->reader->source, l->start + (uint64_t)i * l->record_size,
                            sizeof record, record)) {
            for (int k = 0; k < 3; k++) {
                low[k] = RST_MIN(coordinate(l, record, k), low[k]);
                high[k] = RST_MAX(coordinate(l, record, k), high[k]);
            }
        }
    }
    rst_model_far_origin(low, high, l->origin);
}

static rst_result read_records(void *argument, rst_chunk *chunk)
{
    const las *l = argument;
    const size_t first = chunk->index * rst_records_per_chunk(l->record_size);
    struct chunk_summary summary = {0};
    for (size_t at = 0; at < chunk->size; at += l->record_size) {
        const uint8_t *record = (const uint8_t *)chunk->start + at;
        if (record[FLAGS] & l->format.withheld_flag) {
            continue;
        }
        const size_t i = first + summary.kept++;
        l->positions[i] = (rst_vec3){(float)(coordinate(l, record, 0) - l->origin[0]),
                                     (float)(coordinate(l, record, 1) - l->origin[1]),
                                     (float)(coordinate(l, record, 2) - l->origin[2])};
        if (l->colors) {
            const uint8_t *rgb = record + l->format.color_offset;
            l->colors[i] = (rst_vec4){(float)rst_le16(rgb), (float)rst_le16(rgb + 2),
                                      (float)rst_le16(rgb + 4), 1};
            summary.color_bits |= rst_le16(rgb) | rst_le16(rgb + 2) | rst_le16(rgb + 4);
        }
    }
    l->summaries[chunk->index] = summary;
    return RST_OK;
}

typedef struct color_job {
    const las *l;
    float scale;
} color_job;

static void convert_colors(void *argument, size_t chunk, int worker)
{
    (void)worker;
    const color_job *job = argument;
    rst_vec4 *colors = job->l->colors + chunk * rst_records_per_chunk(job->l->record_size);
    const size_t count = job->l->summaries[chunk].kept;
    for (size_t i = 0; i < count; i++) {
        colors[i] = (rst_vec4){colors[i].x * job->scale, colors[i].y * job->scale,
                               colors[i].z * job->scale, 1};
    }
    rst_linearize_colors(colors, count);
}

/* Channels should run to 65535, but many programs write bytes, and others only zeros. */
static void finish_colors(las *l, size_t chunk_count)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < chunk_count; i++) {
        bits |= l->summaries[i].color_bits;
    }
    l->colors = bits ? l->colors : NULL;
    color_job job = {l, bits > 255 ? 1.0f / 65535 : 1.0f / 255};
    rst_parallel_for(l->reader->ctx, bits ? chunk_count : 0, convert_colors, &job);
}

/* Closes the gaps that withheld points left. */
static size_t join_chunks(const las *l, size_t chunk_count)
{
    size_t count = 0;
    for (size_t i = 0; i < chunk_count; count += l->summaries[i++].kept) {
        const size_t first = i * rst_records_per_chunk(l->record_size), kept = l->summaries[i].kept;
        if (first > count) {
            memmove(l->positions + count, l->positions + first, kept * sizeof *l->positions);
        }
        if (first > count && l->colors) {
            memmove(l->colors + count, l->colors + first, kept * sizeof *l->colors);
        }
    }
    return count;
}

rst_result rst_read_las(rst_reader *reader)
{
    las l = {reader};
    RST_TRY(read_header(&l));
    find_origin(&l);
    rst_chunks chunks;
    RST_TRY(rst_split_records(reader, l.start, l.count, l.record_size, &chunks));
    RST_NEED(reader, l.summaries = rst_scratch(reader, chunks.count, sizeof *l.summaries));
    RST_NEED(reader, l.positions = rst_model_alloc(reader->model, l.count, sizeof *l.positions));
    if (l.format.color_offset) {
        RST_NEED(reader, l.colors = rst_model_alloc(reader->model, l.count, sizeof *l.colors));
    }
    RST_TRY(rst_for_each_chunk(reader, &chunks, read_records, &l));
    finish_colors(&l, chunks.count);
    RST_TRY(
        rst_set_only_part(reader, (rst_model_part){.topology = RST_MODEL_POINTS,
                                                   .vertex_count = join_chunks(&l, chunks.count),
                                                   .positions = l.positions,
                                                   .colors = l.colors}));
    rst_model *model = reader->model;
    model->up = RST_MODEL_Z_UP;
    memcpy(model->origin, l.origin, sizeof l.origin);
    memcpy(((rst_model_mesh *)model->meshes)->origin, l.origin, sizeof l.origin);
    return RST_OK;
}
