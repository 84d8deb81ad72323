/* For text that is handled in one piece; chunks.h is for large files. */
#ifndef RST_FORMATS_WHOLE_TEXT_H
#define RST_FORMATS_WHOLE_TEXT_H

#include "formats/read/reader.h"

/* A source's text in scratch memory, from its first word on. It is followed by a line break, a zero
 * and padding. */
rst_result rst_read_whole_text(rst_reader *reader, const rst_source *source, char **text,
                               size_t *size);

/* Replaces a source that starts with a UTF-16 byte order mark by its UTF-8. */
rst_result rst_convert_utf16(rst_reader *reader, rst_source *source);

#endif
