/* Reads a list or a JSON file that the user named. */
#ifndef CLI_TEXT_FILE_H
#define CLI_TEXT_FILE_H

#include "command.h"

/* "-" is standard input. The text is terminated, and has no byte order mark. Free it either way. */
rst_result read_text_file(rst_context *ctx, const char *path, char **text, size_t *size);

#endif
