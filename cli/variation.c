#include "variation.h"

#include "hash.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int is_panorama(const struct dirent *entry)
{
    const char *name = entry->d_name, *dot = strrchr(name, '.');
    return *name != '.' && dot &&
           (rst_image_format_of(name) || !strcasecmp(dot, ".hdr") || !strcasecmp(dot, ".exr"));
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

rst_result choose_variation(rst_context *ctx, const settings *given, uint32_t seed, variation *out)
{
    *out = (variation){seed};
    const char *folder = given->environments;
    if (!folder) {
        return RST_OK;
    }
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_panorama, by_name);
    if (count < 0) {
        return fail_errno(ctx, folder, "open");
    }
    const uint64_t choice = hash_number(HASH_START, seed);
    out->rotation = (float)(hash_number(choice, seed) % 3600) / 10;
    const int length = count ? snprintf(out->environment, PATH_MAX, "%s/%s", folder,
                                        entries[choice % (uint64_t)count]->d_name)
                             : 0;
    for (int i = 0; i < count; i++) {
        free(entries[i]);
    }
    free(entries);
    if (!count) {
        return rst_fail(ctx, RST_ERR_FORMAT, "%s: there is no .hdr, .exr or picture in it", folder);
    }
    errno = ENAMETOOLONG;
    return length < PATH_MAX ? RST_OK : fail_errno(ctx, folder, "open");
}

rst_options vary(const rst_options *options, const variation *varied)
{
    rst_options copy = *options;
    copy.seed = varied->seed;
    if (*varied->environment) {
        copy.environment = varied->environment;
    }
    if (!rst_options_given(options, "environment-rotation")) {
        copy.shot.environment_rotation = varied->rotation;
    }
    return copy;
}
