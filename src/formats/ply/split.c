/* Splits a PLY body into chunks of whole records, and numbers those. */
#include "formats/ply/ply.h"

static rst_result truncated(const ply_file *ply, uint64_t records_held)
{
    const ply_element *element = ply->header.elements;
    for (; records_held >= element->count; element++) {
        records_held -= element->count;
    }
    return RST_FAIL(ply->reader, RST_ERR_FORMAT,
                    "the file is truncated: it holds %" PRIu64 " of %" PRIu64 " %s", records_held,
                    element->count,
                    element->kind == PLY_VERTICES ? "vertices"
                    : element->kind == PLY_FACES  ? "faces"
                                                  : "records");
}

static rst_result count_lines(void *argument, rst_chunk *chunk)
{
    uint64_t count = 0;
    for (const char *at = rst_skip_blanks(chunk->start, chunk->end); at < chunk->end;
         at = rst_next_line(at, chunk->end)) {
        count++;
    }
    ((ply_file *)argument)->chunks[chunk->index].count = count;
    return RST_OK;
}

static rst_result split_text(ply_file *ply, size_t element_count, rst_chunks *out)
{
    RST_TRY(rst_split_lines(ply->reader, ply->header.size, out));
    RST_TRY(rst_for_each_chunk(ply->reader, out, count_lines, ply));
    uint64_t held = 0;
    for (size_t i = 0; i < out->count; i++) {
        ply->chunks[i].first = held;
        held += ply->chunks[i].count;
    }
    uint64_t left = held;
    for (size_t i = 0; i < element_count; left -= ply->header.elements[i++].count) {
        if (left < ply->header.elements[i].count) {
            return truncated(ply, held);
        }
    }
    return RST_OK;
}

typedef struct scanner {
    const rst_source *source;
    bool big_endian;
    uint64_t offset;     /* of the next record */
    uint64_t start, end; /* of what the window holds */
    char window[32 * 1024 + 8];
} scanner;

static bool slide_window(scanner *s, uint64_t offset, size_t needed)
{
    s->start = offset;
    s->end = RST_MIN(offset + sizeof s->window - 8, s->source->size);
    return offset + needed <= s->end &&
           rst_source_read(s->source, offset, (size_t)(s->end - offset), s->window);
}

/* Records with lists have to be walked one by one. False at the end of the file. */
RST_INLINE bool skip_record(scanner *s, const ply_element *element)
{
    uint64_t offset = s->offset;
    for (size_t i = 0; i < element->property_count; i++) {
        ply_property property = element->properties[i];
        uint64_t count = 1;
        if (property.count_type) {
            size_t bytes = ply_type_bytes(property.count_type);
            if (offset + bytes > s->end && !slide_window(s, offset, bytes)) {
                return false;
            }
            const char *at = s->window + (offset - s->start);
            double value = property.count_type == PLY_UINT8
                               ? 0
                               : ply_binary_value(at, property.count_type, s->big_endian);
            if (!(value >= 0 && value <= UINT32_MAX)) {
                return false;
            }
            count = property.count_type == PLY_UINT8 ? (uint8_t)*at : (uint64_t)value;
            offset += bytes;
        }
        offset += count * ply_type_bytes(property.type);
    }
    s->offset = offset;
    return offset <= s->source->size;
}

/* Passes over a chunk's worth of records, `most` at most, and returns how many. */
static uint64_t skip_records(scanner *s, const ply_element *element, uint64_t most)
{
    if (element->least_bytes == 0) { /* it has no properties */
        return most;
    }
    if (!element->has_lists) {
        uint64_t held = (s->source->size - s->offset) / element->least_bytes;
        uint64_t count = RST_MIN(RST_MIN(most, held), rst_records_per_chunk(element->least_bytes));
        s->offset += count * element->least_bytes;
        return count;
    }
    uint64_t count = 0;
    for (uint64_t end = s->offset + RST_CHUNK_BYTES; count < most && s->offset < end; count++) {
        uint64_t before = s->offset;
        if (!skip_record(s, element)) {
            s->offset = s->source->size > before ? before : s->source->size;
            break;
        }
    }
    return count;
}

static rst_result split_binary(ply_file *ply, size_t element_count, size_t most, rst_chunks *out)
{
    *out = (rst_chunks){rst_scratch(ply->reader, most, sizeof(rst_chunk))};
    scanner *s = rst_scratch(ply->reader, 1, sizeof *s);
    RST_NEED(ply->reader, out->items && s);
    s->source = &ply->reader->source;
    s->big_endian = ply->header.big_endian;
    s->offset = ply->header.size;
    uint64_t first = 0;
    for (size_t i = 0; i < element_count; i++) {
        const ply_element *element = &ply->header.elements[i];
        for (uint64_t left = element->count; left; out->count++) {
            uint64_t offset = s->offset;
            s->end = 0;
            uint64_t count = out->count < most ? skip_records(s, element, left) : 0;
            if (!count) {
                return truncated(ply, first);
            }
            out->items[out->count] = (rst_chunk){out->count, offset, (size_t)(s->offset - offset)};
            ply->chunks[out->count] = (ply_chunk){first, count};
            first += count;
            left -= count;
        }
    }
    return RST_OK;
}

rst_result rst_ply_split(ply_file *ply, rst_chunks *out)
{
    /* What follows the elements that we use does not matter. */
    const ply_element *last = ply->primitives ? ply->primitives : ply->vertices;
    last = ply->edges ? RST_MAX(last, ply->edges) : last;
    size_t element_count = (size_t)(RST_MAX(last, ply->vertices) - ply->header.elements) + 1;
    size_t most = (size_t)(ply->reader->source.size / RST_CHUNK_BYTES) + element_count + 1;
    RST_NEED(ply->reader, ply->chunks = rst_scratch(ply->reader, most, sizeof *ply->chunks));
    ply->chunk_count = most;
    return ply->header.text ? split_text(ply, element_count, out)
                            : split_binary(ply, element_count, most, out);
}

uint64_t rst_ply_select(const ply_file *ply, const rst_chunks *chunks, const ply_element *element)
{
    uint64_t first = 0;
    for (const ply_element *before = ply->header.elements; before < element; before++) {
        first += before->count;
    }
    for (size_t i = 0; i < chunks->count; i++) {
        const ply_chunk *chunk = &ply->chunks[i];
        chunks->items[i].skip =
            chunk->first >= first + element->count || chunk->first + chunk->count <= first;
    }
    return first;
}
