#include "formats/faces/faces.h"
#include "formats/read/text.h"

rst_result rst_read_whole_text(rst_reader *reader, const rst_source *source, char **text,
                               size_t *size)
{
    const size_t all = (size_t)RST_MIN(source->size, SIZE_MAX / 2);
    char *bytes = rst_arena_alloc(reader->ctx, &reader->scratch, all + 2 + RST_TEXT_PADDING);
    RST_NEED(reader, bytes);
    if (!rst_source_read(source, 0, all, bytes)) {
        return RST_FAIL(reader, RST_ERR_IO, "cannot read all of the file");
    }
    memset(bytes + all, 0, 2 + RST_TEXT_PADDING);
    bytes[all] = '\n';
    const char *after_mark = rst_after_prefix(bytes, "\xef\xbb\xbf");
    *text = (char *)rst_skip_blanks(after_mark ? after_mark : bytes, bytes + all);
    *size = (size_t)(bytes + all - *text);
    return RST_OK;
}
