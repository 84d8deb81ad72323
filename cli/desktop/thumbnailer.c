/* The thumbnailer's entry and its MIME types, from the library's table of formats. */
#include "desktop/generators.h"

#include <string.h>

/* `before` and `after` surround each of the words, which are separated by spaces. */
static void print_each(const char *before, const char *words, const char *after)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        printf("%s%.*s%s", before, (int)length, words, after);
    }
}

void print_thumbnailer(void)
{
    fputs("[Thumbnailer Entry]\nTryExec=rastrum\n"
          "Exec=rastrum render --size %s --format png --output %o -- %i\nMimeType=",
          stdout);
    const rst_model_format *format;
    for (size_t i = 0; (format = rst_model_format_at(i)); i++) {
        print_each("", format->readable ? format->mime_types : "", ";");
    }
    putchar('\n');
}

/* The desktop merges these with the types that it knows, which vary with its age. */
void print_mime_types(void)
{
    puts("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
         "<mime-info xmlns=\"http://www.freedesktop.org/standards/shared-mime-info\">");
    const rst_model_format *format;
    for (size_t i = 0; (format = rst_model_format_at(i)); i++) {
        if (format->readable && *format->mime_types) {
            printf("  <mime-type type=\"%.*s\">\n    <comment>%s 3D model</comment>\n",
                   (int)strcspn(format->mime_types, " "), format->mime_types, format->name);
            print_each("    <glob pattern=\"*.", format->extensions, "\"/>\n");
            puts("  </mime-type>");
        }
    }
    puts("</mime-info>");
}
