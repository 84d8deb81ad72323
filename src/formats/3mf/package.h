/* A ZIP archive of XML documents, which are parsed as they are unpacked. */
#ifndef RST_FORMATS_3MF_PACKAGE_H
#define RST_FORMATS_3MF_PACKAGE_H

#include "formats/read/reader.h"

typedef struct rst_package {
    rst_reader *reader;
    uint8_t *bytes;
    struct zip *zip;
} rst_package;

/* Close the package whatever the result. */
rst_result rst_package_open(rst_reader *reader, rst_package *out);
void rst_package_close(rst_package *package);

/* The number of the entry with that path, in any letter case; or of the first whose name has that
 * extension. -1 if there is none. */
rst_result rst_package_find(const rst_package *package, const char *path, int64_t *entry);
int64_t rst_package_find_extension(const rst_package *package, const char *extension);

/* Unpacks an entry into memory that the model keeps, once. */
rst_result rst_package_keep(const rst_package *package, int64_t entry, rst_bytes *out);

/* Takes each start tag: its name without a prefix, and pairs of names and values ended by NULL. */
typedef rst_result rst_tag_fn(void *argument, const char *name, const char **attributes);

/* Faults are reported with the entry's name and the line. */
rst_result rst_package_parse(const rst_package *package, int64_t entry, rst_tag_fn *on_tag,
                             void *argument);

/* The value of an attribute, whatever its prefix; NULL if there is none. */
const char *rst_attribute(const char **attributes, const char *name);

#endif
