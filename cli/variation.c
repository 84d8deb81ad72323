#include "variation.h"

#include "hash.h"
#include "paths.h"

#include <dirent.h>
#include <stdlib.h>
#include <strings.h>

static int is_panorama(const struct dirent *entry)
{
    const char *name = entry->d_name, *extension = extension_of(name);
    return *name != '.' && (rst_image_format_of(name) || strcasecmp(extension, "hdr") == 0 ||
                            strcasecmp(extension, "exr") == 0);
}

rst_result list_panoramas(rst_context *ctx, settings *into)
{
    const char *folder = into->environments;
    if (!folder) {
        return RST_OK;
    }
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_panorama, compare_entries);
    if (count < 0) {
        return fail_errno(ctx, folder, "open");
    }
    into->panoramas = (char **)calloc((size_t)count + 1, sizeof *into->panoramas);
    for (int i = 0; i < count; i++) {
        char *path;
        if (into->panoramas && asprintf(&path, "%s/%s", folder, entries[i]->d_name) >= 0) {
            into->panoramas[into->panorama_count++] = path;
        }
        free(entries[i]);
    }
    free(entries);
    if (!count) {
        return rst_fail(ctx, RST_ERR_FORMAT, "%s: there is no .hdr, .exr or picture in it", folder);
    }
    return into->panorama_count == (size_t)count ? RST_OK : fail_memory(ctx);
}

void release_panoramas(settings *given)
{
    for (size_t i = 0; i < given->panorama_count; i++) {
        free(given->panoramas[i]);
    }
    free((void *)given->panoramas);
}

variation choose_variation(const settings *given, uint32_t seed)
{
    if (!given->panorama_count) {
        return (variation){seed};
    }
    const uint64_t choice = hash_number(HASH_START, seed);
    return (variation){seed, given->panoramas[choice % given->panorama_count],
                       (float)(hash_number(choice, seed) % 3600) / 10};
}

rst_options vary(const rst_options *options, const variation *varied)
{
    rst_options copy = *options;
    copy.seed = varied->seed;
    if (varied->environment) {
        copy.environment = varied->environment;
    }
    if (!rst_options_given(options, "environment-rotation")) {
        copy.shot.environment_rotation = varied->rotation;
    }
    return copy;
}
