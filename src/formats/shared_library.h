/* Libraries that few files need are opened on first use, as linking them would slow every start. */
#ifndef RST_FORMATS_SHARED_LIBRARY_H
#define RST_FORMATS_SHARED_LIBRARY_H

#include "base/common.h"

/* With a list such as `#define FUNCTIONS(X) X(open) X(close)`, FUNCTIONS(RST_FUNCTION_FIELD) makes
 * the fields of a struct, and FUNCTIONS(RST_FUNCTION_NAME) the `names` that fill it. */
#define RST_FUNCTION_FIELD(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define RST_FUNCTION_NAME(name) #name "\0"

/* False if the library or a function is missing. The library stays open, so later calls take
 * microseconds. Safe in parallel tasks. */
bool rst_open_shared_library(const char *soname, const char *names, void *functions);

#endif
