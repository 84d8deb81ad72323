/* Tells 3MF from other ZIP archives. It needs no library, so every build can name the format. */
#include "formats/read/format.h"

RST_DECLARE_READER(3mf);

rst_match rst_match_3mf(const rst_file_head *head)
{
    if (!rst_head_starts(head, "PK\3\4")) {
        return RST_MATCH_NONE;
    }
    if (rst_same_name(head->extension, "zip")) { /* it may hold a 3MF, names and all */
        return RST_MATCH_GUESS;
    }
    /* The archive's directory, with all names, is at its end. */
    char tail[RST_HEAD_BYTES];
    size_t size = (size_t)RST_MIN(head->source->size, sizeof tail);
    bool listed = rst_source_read(head->source, head->source->size - size, size, tail) &&
                  (memmem(tail, size, ".modelPK", 8) || memmem(tail, size, "3dmodel.model", 13));
    return listed || rst_head_contains(head, "3dmodel.model") ||
                   rst_same_name(head->extension, "3mf")
               ? RST_MATCH_SIGNATURE
               : RST_MATCH_GUESS;
}
