#include "formats/convert/convert.h"

static rst_match by_content_or_name(bool content, const rst_file_head *head, const char *extensions)
{
    return content                                      ? RST_MATCH_CONTENT
           : rst_is_listed(extensions, head->extension) ? RST_MATCH_EXTENSION
                                                        : RST_MATCH_NONE;
}

/* One chunk holds the whole file. */
rst_match rst_match_3ds(const rst_file_head *head)
{
    return by_content_or_name(rst_head_starts(head, "MM") &&
                                  rst_le32((const uint8_t *)head->bytes + 2) == head->source->size,
                              head, "3ds");
}

/* Records are punched cards: column 73 names the section, and the rest count its lines. */
rst_match rst_match_iges(const rst_file_head *head)
{
    const bool start = head->size > 80 && (memcmp(head->bytes + 72, "S      1", 8) == 0 ||
                                           memcmp(head->bytes + 72, "S0000001", 8) == 0);
    return by_content_or_name(start, head, "iges igs");
}
