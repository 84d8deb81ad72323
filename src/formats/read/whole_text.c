#include "formats/read/whole_text.h"

#include "formats/read/text.h"

#include <iconv.h>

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
    *text = (char *)rst_skip_blanks(rst_skip_mark(bytes), bytes + all);
    *size = (size_t)(bytes + all - *text);
    return RST_OK;
}

static bool utf16_to_utf8(char *in, size_t in_size, char *out, size_t *out_size)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return false;
    }
    size_t room = *out_size;
    bool whole = iconv(converter, &in, &in_size, &out, &room) != (size_t)-1;
    iconv_close(converter);
    *out_size -= room;
    return whole;
}

rst_result rst_convert_utf16(rst_reader *reader, rst_source *source)
{
    uint8_t mark[2];
    if (!rst_source_read(source, 0, 2, mark) ||
        (rst_le16(mark) != 0xfeff && rst_le16(mark) != 0xfffe)) {
        return RST_OK;
    }
    uint8_t *wide = NULL;
    RST_TRY(rst_source_read_all(reader->ctx, source, &wide));
    size_t size = (size_t)source->size / 2 * 3;
    char *narrow = rst_alloc(reader->ctx, size, 1);
    bool whole = narrow && utf16_to_utf8((char *)wide, (size_t)source->size, narrow, &size);
    rst_free(reader->ctx, wide);
    RST_NEED(reader, narrow);
    rst_source_close(reader->ctx, source);
    *source = (rst_source){.data = (uint8_t *)narrow, .size = size, .owned = narrow};
    RST_EXPECT(reader, whole, "the UTF-16 text is damaged");
    return RST_OK;
}
