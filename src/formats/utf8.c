/* Validates UTF-8. */
#include <rastrum/formats.h>

/* The length of the well-formed sequence that starts the text, or 0. */
static size_t sequence_length(const uint8_t *text, size_t available)
{
    uint8_t lead = text[0];
    if (lead < 0x80) {
        return 1;
    }
    size_t length = lead < 0xc2 || lead > 0xf4 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (!length || length > available) {
        return 0;
    }
    uint32_t code = lead & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3f);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    return code >= least[length] && code <= 0x10ffff && code >> 11 != 0xd800 >> 11 ? length : 0;
}

size_t rst_utf8_valid_bytes(const char *text, size_t size)
{
    size_t valid = 0;
    for (size_t length = 1; text && length && valid < size; valid += length) {
        length = sequence_length((const uint8_t *)text + valid, size - valid);
    }
    return valid;
}
