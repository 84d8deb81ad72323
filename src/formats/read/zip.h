/* The ZIP archive that reader->source holds. Only in builds with RST_WITH_3MF. */
#ifndef RST_FORMATS_ZIP_H
#define RST_FORMATS_ZIP_H

#include "formats/read/reader.h"

typedef struct rst_zip {
    rst_reader *reader;
    uint8_t *bytes;
    struct zip *zip;
} rst_zip;

/* Close the archive whatever the result. */
rst_result rst_zip_open(rst_reader *reader, rst_zip *out);
void rst_zip_close(rst_zip *zip);

/* Entries are numbered from 0. A name is UTF-8, and "" if it is damaged. */
int64_t rst_zip_count(const rst_zip *zip);
const char *rst_zip_name(const rst_zip *zip, int64_t entry);

/* The entry with that path, in any letter case and with either slash; or the first whose name has
 * that extension. -1 if there is none. */
rst_result rst_zip_find(const rst_zip *zip, const char *path, int64_t *entry);
int64_t rst_zip_find_extension(const rst_zip *zip, const char *extension);

/* Unpacks an entry, and charges for it, into memory from rst_alloc that ends with a further zero.
 */
rst_result rst_zip_unpack(const rst_zip *zip, int64_t entry, rst_bytes *out);

/* The same into memory that the model keeps, once for each entry. */
rst_result rst_zip_keep(const rst_zip *zip, int64_t entry, rst_bytes *out);

/* An entry that is unpacked a piece at a time. */
typedef struct rst_zip_stream rst_zip_stream;

/* Charges for the entry, and gives its size. Close the stream whatever the result. */
rst_result rst_zip_stream_open(const rst_zip *zip, int64_t entry, rst_zip_stream **out,
                               uint64_t *size);
void rst_zip_stream_close(const rst_zip *zip, rst_zip_stream *stream);

/* Gives the next `size` bytes; false if the entry is damaged, which the read of its last byte
 * checks by its CRC. One task at a time may call it, while the archive is not otherwise used. */
bool rst_zip_stream_read(rst_zip_stream *stream, void *into, size_t size);

#endif
