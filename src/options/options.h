/* Options by name. table.c has a row for each; values.c reads text into numbers, checks them
 * against the row and stores them in its field; options.c notes what was given and finds conflicts;
 * scene.c gives a scene their lights; shots.c turns the result into a shot for each view of a
 * series. */
#ifndef RST_OPTIONS_OPTIONS_H
#define RST_OPTIONS_OPTIONS_H

#include "base/common.h"

#include <rastrum/options.h>

extern const rst_option rst_option_table[];
extern const size_t rst_option_count;

/* An option's name as a message writes it. */
typedef struct rst_spelled {
    char text[48];
} rst_spelled;

rst_spelled rst_option_spell(const rst_option *option, rst_spelling spelling);

/* Reads a decimal number, and returns what follows it; NULL if there is none. */
const char *rst_scan_number(const char *text, double *value);

/* rst_option_parse, for a value that comes as numbers. */
rst_result rst_option_store(rst_context *ctx, const rst_option *option, rst_spelling spelling,
                            size_t count, const double *numbers, void *fields);

/* From 0xAARRGGBB in sRGB. */
rst_vec4 rst_option_linear_color(uint32_t argb);

/* Checks the ranges of a shot's fields that have an option. */
rst_result rst_shot_check_ranges(rst_context *ctx, const rst_shot *shot);

#endif
