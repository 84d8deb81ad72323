/* Rewrites valid Collada that assimp misreads. */
#include "conversion.h"

#include <stdlib.h>
#include <string.h>

/* Assimp 5.2 fails on <color> 1 0 0 1</color>. The spaces move to where XML ignores them. */
static void move_spaces_into_tags(char *text)
{
    for (char *end = text; (end = strchr(end + 1, '>'));) {
        const size_t spaces = strspn(end + 1, " \t\r\n");
        const char next = end[1 + spaces];
        if (spaces && !strchr("/-]?", end[-1]) && next && strchr("0123456789+-.", next)) {
            *end = ' ';
            end[spaces] = '>';
            end += spaces;
        }
    }
}

/* It leaves a skin's matrix uninitialised unless the file has one. The file's comes later, and
 * wins. */
static file_bytes add_bind_shapes(file_bytes text)
{
    static const char identity[] =
        "<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>";
    size_t skins = 0;
    for (const char *at = text.data; (at = strstr(at, "<skin ")); at++) {
        skins++;
    }
    if (!skins) {
        return text;
    }
    char *mended = allocate(text.size + skins * strlen(identity) + 1, 1), *to = mended;
    const char *from = text.data;
    for (const char *end; (end = strstr(from, "<skin ")) && (end = strchr(end, '>'));
         from = end + 1) {
        to = stpcpy(mempcpy(to, from, (size_t)(end + 1 - from)), identity);
    }
    to = stpcpy(to, from);
    free(text.data);
    return (file_bytes){mended, (size_t)(to - mended)};
}

file_bytes mend_collada(file_bytes text)
{
    if (text.size) {
        move_spaces_into_tags(text.data);
    }
    return add_bind_shapes(text);
}
