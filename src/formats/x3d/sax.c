#include "formats/x3d/sax.h"

#include "formats/read/text.h"

const char *rst_sax_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        if (rst_same_name(attributes[0], name)) {
            return attributes[1];
        }
    }
    return "";
}

#if RST_WITH_X3D
#include <expat.h>

enum {
    PIECE_BYTES = 1 << 30, /* expat counts in int */
    MAX_TEXT = 255,
};

typedef struct parser {
    rst_reader *reader;
    const rst_sax_handler *handler;
    XML_Parser xml;
    rst_result result;
    size_t depth, length;
    char text[MAX_TEXT + 1 + RST_TEXT_PADDING];
} parser;

static void after_tag(parser *p, rst_result result)
{
    p->length = 0;
    p->result = result;
    if (result != RST_OK) {
        XML_StopParser(p->xml, XML_FALSE);
    }
}

static void start_element(void *argument, const char *name, const char **attributes)
{
    parser *p = argument;
    after_tag(p, ++p->depth > RST_SAX_MAX_DEPTH
                     ? RST_FAIL(p->reader, RST_ERR_LIMIT, "its XML exceeds the limit of %d levels",
                                RST_SAX_MAX_DEPTH)
                     : p->handler->start(p->handler->user, name, attributes, p->depth));
}

static void end_element(void *argument, const char *name)
{
    parser *p = argument;
    p->text[p->length] = '\0';
    if (p->handler->end && p->result == RST_OK) {
        after_tag(p, p->handler->end(p->handler->user, name, p->text, p->depth));
    }
    p->depth--;
}

static void add_text(void *argument, const char *text, int length)
{
    parser *p = argument;
    for (int i = 0; i < length && p->length < MAX_TEXT; i++) {
        p->text[p->length] = text[i];
        p->length += p->length || !rst_ends_word(text[i]);
    }
}

static rst_result parse(parser *p, const char *text, size_t size)
{
    XML_SetUserData(p->xml, p);
    XML_SetElementHandler(p->xml, start_element, end_element);
    XML_SetCharacterDataHandler(p->xml, add_text);
    for (size_t piece = 0; size; text += piece, size -= piece) {
        piece = RST_MIN(size, PIECE_BYTES);
        if (XML_Parse(p->xml, text, (int)piece, piece == size) != XML_STATUS_OK) {
            RST_TRY(p->result == RST_ERR_FORMAT ? RST_OK : p->result);
            RST_NEED(p->reader, XML_GetErrorCode(p->xml) != XML_ERROR_NO_MEMORY);
            return RST_FAIL(p->reader, RST_ERR_FORMAT, "line %lu: %s%s",
                            (unsigned long)XML_GetCurrentLineNumber(p->xml),
                            p->result ? "" : "the XML is damaged or truncated: ",
                            p->result ? rst_error_message(p->reader->ctx)
                                      : XML_ErrorString(XML_GetErrorCode(p->xml)));
        }
    }
    return RST_OK;
}

rst_result rst_sax_parse(rst_reader *reader, const char *text, size_t size,
                         const rst_sax_handler *handler)
{
    while (size > 1 && rst_ends_word(text[size - 1])) { /* such as zeros that pad the file */
        size--;
    }
    /* UTF-16 has been converted, whatever the declaration says. */
    const char *encoding = rst_utf8_valid_bytes(text, size) == size ? "UTF-8" : "ISO-8859-1";
    parser p = {reader, handler, XML_ParserCreate(encoding)};
    RST_NEED(reader, p.xml);
    const rst_result result = parse(&p, text, size);
    XML_ParserFree(p.xml);
    return result;
}

#else

rst_result rst_sax_parse(rst_reader *reader, const char *text, size_t size,
                         const rst_sax_handler *handler)
{
    (void)text;
    (void)size;
    (void)handler;
    return RST_FAIL(reader, RST_ERR_UNSUPPORTED, "its XML needs expat, which this build lacks");
}

#endif
