/* What assimp leaves out of a DXF file. */
#include "conversion.h"

#include <stdlib.h>
#include <string.h>

static bool is_line(const char *at, const char *word)
{
    return strncmp(at, word, strlen(word)) == 0 && strchr(" \r\n", at[strlen(word)]);
}

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    at += *at == '\n';
    return at + strspn(at, " \t");
}

/* Assimp reads faces, lines and polylines, and passes over the rest without a word. Lines come in
 * pairs: a group code and a value. */
void warn_of_dxf_entities(const char *text)
{
    static const char *const unread[] = {"3DSOLID", "ARC",    "BODY",       "CIRCLE", "DIMENSION",
                                         "ELLIPSE", "HATCH",  "LWPOLYLINE", "MESH",   "MTEXT",
                                         "POINT",   "REGION", "SOLID",      "SPLINE", "TEXT"};
    bool in_block = false, in_insert = false;
    for (const char *code = text; *code; code = next_line(next_line(code))) {
        const char *value = next_line(code);
        const long group = strtol(code, NULL, 10);
        if (in_insert && group == 50 && strtod(value, NULL) != 0) {
            channel_warn("blocks are drawn without their rotation");
        }
        if (group != 0) {
            continue;
        }
        in_block = is_line(value, "BLOCK") || (in_block && !is_line(value, "ENDBLK"));
        in_insert = is_line(value, "INSERT");
        if (in_insert && in_block) {
            channel_warn("blocks within blocks are left out");
        }
        for (size_t i = 0; i < sizeof unread / sizeof unread[0]; i++) {
            if (is_line(value, unread[i])) {
                channel_warn("%s entities are left out", unread[i]);
            }
        }
    }
}
