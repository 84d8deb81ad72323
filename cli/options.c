#include "options.h"

#include "command.h"

/* clang-format off */
static const rst_option first_options[] = {
    {"format", "FORMAT", OPTIONS_ENCODING, "of the picture: png, jpg or webp (by name, or png)",
     SETTING(TEXT, format), .words = "png jpg webp"},
    {"quality", "1..100", OPTIONS_ENCODING, "of the picture (JPEG: 90; WebP: lossless)",
     SETTING(INTEGER, quality), 1, 100},
    {"depth-scale", "FACTOR", OPTIONS_ENCODING, "a PNG of depth holds depth times this, in 16 bits",
     SETTING(DOUBLES, depth_scale), 0, 1e308, .open = true, .expects = "a number above 0"},
    {"json", NULL, OPTIONS_JSON, "print JSON", SETTING(FLAG, json)},
};

/* In help, these follow the library's lighting options. */
static const rst_option light_options[] = {
    {"light", "SPEC", RST_OPTIONS_LIGHT, "add a light, such as 'point position=0,2,1 intensity=9'",
     SETTING(TEXT, light)},
    {"random-environment", "DIR", RST_OPTIONS_LIGHT, "a panorama from it, chosen and turned by --seed",
     SETTING(TEXT, environments)},
};

static const rst_option last_options[] = {
    {"max-file-bytes", "N", OPTIONS_LIMITS, "of a model and the files it names (4G)",
     SETTING(BYTES, limits.file_bytes)},
    {"max-unpacked-bytes", "N", OPTIONS_LIMITS, "of all that is decompressed (4G)",
     SETTING(BYTES, limits.unpacked_bytes)},
    {"max-triangles", "N", OPTIONS_LIMITS, "with lines and points, after instancing (250M)",
     SETTING(AMOUNT, limits.triangles)},
    {"max-instances", "N", OPTIONS_LIMITS, "placed parts, and nodes (4M)",
     SETTING(AMOUNT, limits.instances)},
    {"max-texture-pixels", "N", OPTIONS_LIMITS, "of all textures together (4G)",
     SETTING(BYTES, limits.texture_pixels)},
    {"max-node-depth", "N", OPTIONS_LIMITS, "levels of nodes (1024)",
     SETTING(INTEGER, limits.node_depth), 1, 1e9},
    {"max-output-pixels", "N", OPTIONS_OUTPUT_LIMIT, "of all views of a model together (16G)",
     SETTING(BYTES, output_pixels)},

    {"root", "DIR", OPTIONS_GENERAL, "a further folder where the model may open files",
     SETTING(TEXT, root)},
    {"textures", "DIR", OPTIONS_GENERAL, "where RuneScape models find 12.png and so on",
     SETTING(TEXT, textures)},
    {"threads", "N", OPTIONS_GENERAL, "how many to use; the result is the same (all cores)",
     SETTING(INTEGER, threads), 1, RST_MAX_THREADS},
    {"help", NULL, OPTIONS_HELP, "show this help", SETTING(FLAG, help), .letter = 'h'},
};
/* clang-format on */

_Static_assert(COUNT(first_options) + COUNT(light_options) + COUNT(last_options) +
                       8 * sizeof(((rst_options *)0)->given) <=
                   MAX_OPTIONS,
               "a list must hold these rows and all of the library's");

static size_t append_rows(const rst_option **list, size_t count, const rst_option *rows,
                          size_t row_count)
{
    for (size_t i = 0; i < row_count; i++) {
        list[count++] = &rows[i];
    }
    return count;
}

const rst_option *const *list_shared_options(const rst_option *list[MAX_OPTIONS + 1])
{
    size_t count = append_rows(list, 0, first_options, COUNT(first_options));
    const rst_option *row;
    for (size_t i = 0; (row = rst_option_at(i)); i++) {
        const rst_option *next = rst_option_at(i + 1);
        list[count++] = row;
        if (row->group == RST_OPTIONS_LIGHT && (!next || next->group != RST_OPTIONS_LIGHT)) {
            count = append_rows(list, count, light_options, COUNT(light_options));
        }
    }
    list[append_rows(list, count, last_options, COUNT(last_options))] = NULL;
    return list;
}

const rst_option *const *list_options(const command *self, const rst_option *list[MAX_OPTIONS + 1])
{
    size_t count = 0;
    for (const rst_option *own = self->own_options; own && own->name; own++) {
        list[count++] = own;
    }
    const rst_option *shared[MAX_OPTIONS + 1];
    for (const rst_option *const *at = list_shared_options(shared); *at && count < MAX_OPTIONS;
         at++) {
        if (shares_option(self, *at)) {
            list[count++] = *at;
        }
    }
    list[count] = NULL;
    return list;
}

const char *group_heading(unsigned group)
{
    switch (group) {
    case OPTIONS_OUTPUT:
    case OPTIONS_ENCODING:
    case OPTIONS_JSON:
    case RST_OPTIONS_DATA:
        return "Output";
    case OPTIONS_BATCH:
        return "Batch";
    case OPTIONS_ITEM:
        return "Item";
    case OPTIONS_COMPARE:
        return "Comparison";
    case RST_OPTIONS_VIEWS:
        return "Several views";
    case OPTIONS_LIMITS:
    case OPTIONS_OUTPUT_LIMIT:
        return "Limits (N may end in K, M, G or T)";
    case RST_OPTIONS_SIZE:
    case RST_OPTIONS_LOOK:
        return "Picture";
    case RST_OPTIONS_LIGHT:
        return "Light";
    case RST_OPTIONS_CAMERA:
        return "Camera";
    case RST_OPTIONS_POSE:
        return "Model (a NAME may also be a number from 'rastrum info')";
    default:
        return "General";
    }
}
