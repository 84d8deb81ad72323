/* The icons of a JSON list. Each thread has a context of its own, to hold its messages. */
#include "icon/icon.h"
#include "json.h"
#include "text_file.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_VALUE_BYTES = 4096 /* more than the longest list of replacements */
};

typedef struct list_entry {
    const cJSON *json;
    char *name;
    uint64_t hash;
    bool drawn, filled_disk;
    char *error; /* NULL if memory ran out */
} list_entry;

typedef struct worker {
    rst_context *ctx;
    rst_item_renderer *renderer;
} worker;

typedef struct list_job {
    const icon_list *list;
    list_entry *entries;
    size_t count;
    worker workers[RST_MAX_THREADS];
} list_job;

/* An item, and the texts that its settings point to. */
typedef struct parsed_item {
    item_settings settings;
    char path[PATH_MAX], recolor[MAX_VALUE_BYTES], retexture[MAX_VALUE_BYTES];
} parsed_item;

/* Writes a number, [a, b] or [[a, b], [c, d]] as a command line does: a; a,b; or a:b,c:d. */
static bool spell_numbers(const cJSON *value, const char *separators, char *text, size_t *length)
{
    if (cJSON_IsNumber(value) && *length + 32 < MAX_VALUE_BYTES) {
        *length += (size_t)snprintf(text + *length, 32, "%.15g", value->valuedouble);
        return true;
    }
    bool fits = cJSON_IsArray(value) && *separators;
    for (const cJSON *part = value->child; fits && part; part = part->next) {
        fits = spell_numbers(part, separators + 1, text, length) && *length + 1 < MAX_VALUE_BYTES;
        if (fits && part->next) {
            text[(*length)++] = *separators;
        }
    }
    text[*length] = '\0';
    return fits;
}

static rst_result read_option(rst_context *ctx, const cJSON *value, parsed_item *out)
{
    const rst_option *option = icon_command.own_options;
    while (option->name &&
           (option->group != OPTIONS_ITEM || strcmp(option->name, value->string) != 0)) {
        option++;
    }
    if (!option->name) {
        return rst_fail(ctx, RST_ERR_FORMAT, "an item has no key \"%.100s\"", value->string);
    }
    char numbers[MAX_VALUE_BYTES];
    const char *text = NULL;
    const char *wanted = "a number, or a list of them";
    if (option->type == RST_OPTION_FLAG) {
        text = cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : NULL;
        wanted = "true or false";
    } else if (option->type == RST_OPTION_COLOR) {
        text = cJSON_GetStringValue(value);
        wanted = "text like \"302020\"";
    } else if (option->type == RST_OPTION_TEXT) {
        char *kept = strcmp(option->name, "recolor") == 0 ? out->recolor : out->retexture;
        text = spell_numbers(value, ",:", kept, &(size_t){0}) ? kept : NULL;
        wanted = "a list of up to 255 pairs, like [[952, 43960]]";
        if (text && !*text) { /* no pairs, whatever the default */
            *(const char **)((char *)&out->settings + option->offset) = NULL;
            return RST_OK;
        }
    } else {
        text = spell_numbers(value, ",", numbers, &(size_t){0}) ? numbers : NULL;
    }
    return text ? rst_option_parse(ctx, option, RST_SPELL_JSON, text, &out->settings)
                : rst_fail(ctx, RST_ERR_FORMAT, "\"%s\" must be %s", option->name, wanted);
}

static const cJSON *member(const cJSON *object, const char *key)
{
    const cJSON *value =
        cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(value) ? NULL : value;
}

/* Changes the settings that `out` already holds. */
static rst_result read_item(rst_context *ctx, const char *list_path, const cJSON *json,
                            bool is_inner, parsed_item *out)
{
    const char *model = cJSON_GetStringValue(member(json, "model"));
    if (!model || !*model) {
        return rst_fail(ctx, RST_ERR_FORMAT, "an item must be an object whose \"model\" is a path");
    }
    const char *slash = *model == '/' ? NULL : strrchr(list_path, '/');
    const int folder_length = slash ? (int)(slash + 1 - list_path) : 0;
    if (snprintf(out->path, PATH_MAX, "%.*s%s", folder_length, list_path, model) >= PATH_MAX) {
        return rst_fail(ctx, RST_ERR_IO, "the model's path is too long");
    }
    out->settings.model = out->path;
    for (const cJSON *value = json->child; value; value = value->next) {
        const char *key = value->string;
        const bool holds_item = strcmp(key, "note_of") == 0 || strcmp(key, "placeholder_of") == 0;
        if (cJSON_IsNull(value) || strcmp(key, "model") == 0 || strcmp(key, "name") == 0) {
            continue;
        }
        if (holds_item && is_inner) {
            return rst_fail(ctx, RST_ERR_FORMAT, "a note or placeholder cannot stand for another");
        }
        TRY(holds_item ? RST_OK : read_option(ctx, value, out));
    }
    return RST_OK;
}

static rst_result save_entry(rst_context *ctx, const char *folder, const char *name,
                             const uint32_t *pixels)
{
    char path[PATH_MAX];
    if (!*name || strchr(name, '/') ||
        snprintf(path, sizeof path, "%s/%s.png", folder, name) >= PATH_MAX) {
        return rst_fail(ctx, RST_ERR_FORMAT, "that name cannot be a file's");
    }
    return write_icon(ctx, path, pixels);
}

static rst_result draw_entry(const icon_list *list, const worker *self, list_entry *entry)
{
    const cJSON *name = member(entry->json, "name");
    if (name && !cJSON_IsString(name) && !cJSON_IsNumber(name)) {
        return rst_fail(self->ctx, RST_ERR_FORMAT, "\"name\" must be text or a number");
    }
    const cJSON *jsons[] = {entry->json, member(entry->json, "note_of"),
                            member(entry->json, "placeholder_of")};
    parsed_item items[COUNT(jsons)];
    for (size_t i = 0; i < COUNT(jsons); i++) {
        items[i].settings = i == 0 ? list->defaults : (item_settings)DEFAULT_ITEM;
        TRY(jsons[i] ? read_item(self->ctx, list->path, jsons[i], i > 0, &items[i]) : RST_OK);
    }
    uint32_t pixels[ICON_PIXELS];
    TRY(draw_item(self->ctx, self->renderer, &items[0].settings,
                  jsons[1] ? &items[1].settings : NULL, jsons[2] ? &items[2].settings : NULL,
                  pixels));
    entry->hash = rst_palette_hash(pixels, ICON_PIXELS);
    const rst_result result =
        list->folder ? save_entry(self->ctx, list->folder, entry->name, pixels) : RST_OK;
    entry->filled_disk = result == RST_ERR_IO && note_write_error(errno);
    return result;
}

static void run_entry(void *argument, size_t index, int worker_index)
{
    const list_job *job = argument;
    const worker *self = &job->workers[worker_index];
    list_entry *entry = &job->entries[index];
    if (is_disk_full()) {
        return;
    }
    entry->drawn = draw_entry(job->list, self, entry) == RST_OK;
    entry->error = entry->drawn ? NULL : strdup(rst_error_message(self->ctx));
}

/* Its "name", or else its model's. NULL if memory ran out. */
static char *name_of(const cJSON *json)
{
    const cJSON *name = member(json, "name");
    if (cJSON_IsString(name)) {
        return strdup(name->valuestring);
    }
    if (cJSON_IsNumber(name)) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.15g", name->valuedouble);
        return strdup(digits);
    }
    const char *path = cJSON_GetStringValue(member(json, "model"));
    const char *slash = path ? strrchr(path, '/') : NULL;
    const char *base = slash ? slash + 1 : path ? path : "";
    const char *dot = strrchr(base, '.');
    return strndup(base, dot ? (size_t)(dot - base) : strlen(base));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static rst_result check_names_differ(rst_context *ctx, const list_job *job)
{
    const char **names = (const char **)calloc(job->count + 1, sizeof *names);
    if (!names) {
        return fail_memory(ctx);
    }
    for (size_t i = 0; i < job->count; i++) {
        names[i] = job->entries[i].name;
    }
    qsort((void *)names, job->count, sizeof *names, compare_names);
    rst_result result = RST_OK;
    for (size_t i = 1; result == RST_OK && i < job->count; i++) {
        if (*names[i] && strcmp(names[i - 1], names[i]) == 0) {
            result = rst_fail(ctx, RST_ERR_FORMAT,
                              "%s: two items would both be %.100s.png; give each a \"name\"",
                              job->list->path, names[i]);
        }
    }
    free((void *)names);
    return result;
}

static rst_result parse_list(rst_context *ctx, const char *path, cJSON **out)
{
    char *text;
    size_t size;
    rst_result result = read_text_file(ctx, path, &text, &size);
    const char *end = text;
    *out = result == RST_OK ? cJSON_ParseWithLengthOpts(text, size + 1, &end, true) : NULL;
    if (result == RST_OK && !*out) {
        size_t line = 1;
        for (const char *c = text; c < end; c++) {
            line += *c == '\n';
        }
        result = rst_fail(ctx, RST_ERR_FORMAT, "%s: line %zu is not valid JSON", path, line);
    } else if (result == RST_OK && !cJSON_IsArray(*out)) {
        result = rst_fail(ctx, RST_ERR_FORMAT, "%s: the list must be a JSON array of items", path);
    }
    free(text);
    return result;
}

/* Icons are often named by numbers, as textures are, and would replace them. */
static rst_result make_output_folder(rst_context *ctx, const char *folder, const char *textures)
{
    struct stat output, input;
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) || stat(folder, &output) != 0) {
        return fail_errno(ctx, folder, "make the folder");
    }
    if (!S_ISDIR(output.st_mode)) {
        return rst_fail(ctx, RST_ERR_IO, "%s: it is not a folder", folder);
    }
    if (textures && stat(textures, &input) == 0 && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino) {
        return rst_fail(ctx, RST_ERR_IO, "%s: icons could replace the textures there", folder);
    }
    return RST_OK;
}

static rst_result prepare(rst_context *ctx, const cJSON *items, list_job *job)
{
    job->entries = calloc((size_t)cJSON_GetArraySize(items) + 1, sizeof *job->entries);
    if (!job->entries) {
        return fail_memory(ctx);
    }
    for (const cJSON *item = items->child; item; item = item->next) {
        job->entries[job->count] = (list_entry){item, name_of(item)};
        if (!job->entries[job->count++].name) {
            return fail_memory(ctx);
        }
    }
    const char *folder = job->list->folder;
    TRY(folder ? check_names_differ(ctx, job) : RST_OK);
    TRY(folder ? make_output_folder(ctx, folder, job->list->renderer.textures) : RST_OK);
    for (worker *each = job->workers; each < job->workers + rst_context_threads(ctx); each++) {
        if (rst_context_create(&(rst_context_desc){.threads = 1}, &each->ctx) != RST_OK ||
            rst_item_renderer_create(each->ctx, &job->list->renderer, &each->renderer) != RST_OK) {
            return fail_memory(ctx);
        }
    }
    return RST_OK;
}

/* All further items would fail in the same way, so a full disk is one failure of the whole list. */
static rst_result check_disk(rst_context *ctx, const list_job *job)
{
    for (const list_entry *entry = job->entries; entry < job->entries + job->count; entry++) {
        if (entry->filled_disk) {
            return entry->error ? rst_fail(ctx, RST_ERR_IO, "%s; the list stops", entry->error)
                                : fail_memory(ctx);
        }
    }
    return RST_OK;
}

/* A JSON array with a line for each item. Sets `status` if any failed. */
static rst_result print_results(rst_context *ctx, const list_job *job, exit_status *status)
{
    puts("[");
    for (size_t i = 0; i < job->count; i++) {
        const list_entry *entry = &job->entries[i];
        const char *error = entry->error ? entry->error : "out of memory";
        char hash[17];
        snprintf(hash, sizeof hash, "%016" PRIx64, entry->hash);
        cJSON *json = json_document();
        cJSON_AddItemToObject(json, "name", json_text(entry->name));
        cJSON_AddItemToObject(json, entry->drawn ? "hash" : "error",
                              json_text(entry->drawn ? hash : error));
        char *line = json_finish(json);
        if (!line) {
            return fail_memory(ctx);
        }
        printf("%.*s%s\n", (int)strlen(line) - 1, line, i + 1 < job->count ? "," : "");
        free(line);
        if (!entry->drawn) {
            *status =
                report_failure("%s: item %zu (%s): %s", job->list->path, i, entry->name, error);
        }
    }
    puts("]");
    return RST_OK;
}

exit_status draw_list(rst_context *ctx, const icon_list *list)
{
    list_job job = {list};
    cJSON *items = NULL;
    exit_status status = STATUS_DONE;
    rst_result result = parse_list(ctx, list->path, &items);
    result = result == RST_OK ? prepare(ctx, items, &job) : result;
    if (result == RST_OK) {
        rst_parallel_for(ctx, job.count, run_entry, &job);
        result = check_disk(ctx, &job);
    }
    result = result == RST_OK ? print_results(ctx, &job, &status) : result;
    for (size_t i = 0; i < COUNT(job.workers); i++) {
        rst_item_renderer_destroy(job.workers[i].renderer);
        rst_context_destroy(job.workers[i].ctx);
    }
    for (size_t i = 0; i < job.count; i++) {
        free(job.entries[i].name);
        free(job.entries[i].error);
    }
    free(job.entries);
    cJSON_Delete(items);
    return result == RST_OK ? status : report_failure("%s", rst_error_message(ctx));
}
