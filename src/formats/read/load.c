/* The course of a load, whatever the format. */
#include "base/float_mode.h"
#include "formats/read/format.h"

#include <stdio.h>
#include <unistd.h>

typedef struct folders {
    char own[RST_MAX_PATH], root[RST_MAX_PATH];
} folders;

static rst_load_limits limits_of(const rst_load_desc *desc)
{
    rst_load_limits given = desc ? desc->limits : (rst_load_limits){0};
    return (rst_load_limits){
        .file_bytes = given.file_bytes ? given.file_bytes : (uint64_t)4 << 30,
        .unpacked_bytes = given.unpacked_bytes ? given.unpacked_bytes : (uint64_t)4 << 30,
        .triangles = given.triangles ? given.triangles : 250000000,
        .instances = given.instances ? given.instances : 4000000,
        .texture_pixels = given.texture_pixels ? given.texture_pixels : (uint64_t)1 << 32,
        .node_depth = given.node_depth ? given.node_depth : 1024,
    };
}

static rst_result find_folders(rst_reader *reader, const char *path, const char *root, folders *out)
{
    if (root) {
        if (!rst_resolve_path(reader, root, out->root)) {
            return RST_FAIL(reader, RST_ERR_IO, "%.500s: cannot be the root: no such folder", root);
        }
        reader->folder = reader->root = out->root;
    }
    if (!path || reader->source.owned) { /* a pipe */
        return RST_OK;
    }
    char folder[RST_MAX_PATH];
    snprintf(folder, sizeof folder, "%.*s.", (int)(rst_base_name(path) - path), path);
    /* /dev/stdin and /dev/fd/3 stand for files whose folder is unknown. */
    if (rst_resolve_path(reader, folder, out->own) && strcmp(out->own, "/dev") != 0 &&
        strcmp(out->own, "/dev/fd") != 0 && strncmp(out->own, "/proc/", 6) != 0) {
        reader->folder = out->own;
    }
    return RST_OK;
}

static bool has_geometry(const rst_model *model)
{
    for (size_t i = 0; i < model->mesh_count; i++) {
        if (model->meshes[i].part_count) {
            return true;
        }
    }
    return false;
}

static rst_result read_as(rst_reader *reader, const rst_format *format)
{
    reader->format = format;
    reader->model->format = format->about.name;
    RST_TRY(RST_CHARGE(reader, file_bytes, reader->source.size));
    return format->read(reader);
}

rst_result rst_read_nested(rst_reader *reader, const rst_file_system *files, const char *path)
{
    const rst_reader outer = *reader;
    reader->files = files;
    reader->name = path;
    reader->relative_paths = !files->resolve && *path != '/';
    reader->watcher = (rst_file_watcher){0};
    reader->memos = NULL; /* the same path now means another file */
    folders allowed;
    const rst_format *format = NULL;
    rst_result result = rst_open_path(reader, path, &reader->source);
    result = result == RST_OK ? find_folders(reader, path, "/", &allowed) : result;
    result = result == RST_OK ? rst_recognise(reader, &format) : result;
    result = result == RST_OK ? read_as(reader, format) : result;
    rst_source_close(reader->ctx, &reader->source);
    reader->format = outer.format;
    reader->source = outer.source;
    reader->files = outer.files;
    reader->name = outer.name;
    reader->folder = outer.folder;
    reader->root = outer.root;
    reader->relative_paths = outer.relative_paths;
    reader->watcher = outer.watcher;
    reader->memos = outer.memos;
    return rst_name_failure(reader->ctx, result, path);
}

static rst_result read_model(rst_reader *reader, const rst_format *format, bool *read_again)
{
    rst_model_destroy(reader->model);
    reader->warnings.size = 0;
    reader->memos = NULL;
    reader->used = (rst_load_limits){0};
    RST_TRY(rst_model_create(reader->ctx, &reader->model));
    RST_TRY(read_as(reader, format));
    RST_EXPECT(reader, has_geometry(reader->model), "the file holds no geometry");
    return rst_recenter(reader, read_again);
}

static rst_result load_source(rst_reader *reader)
{
    RST_FLOAT_SCOPE;
    const rst_format *format = NULL;
    RST_TRY(rst_recognise(reader, &format));
    bool read_again = false;
    RST_TRY(read_model(reader, format, &read_again));
    if (read_again) {
        RST_TRY(read_model(reader, format, NULL));
    }
    rst_model *model = reader->model;
    model->warning_count = reader->warnings.size / sizeof(char *);
    model->warnings = reader->warnings.data;
    reader->warnings = (rst_buffer){0};
    RST_NEED(reader, rst_model_adopt(model, (void *)model->warnings));
    return RST_OK;
}

static rst_result start(rst_context *ctx, const rst_load_desc *desc, rst_model **out,
                        rst_reader *reader)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx, "ctx is NULL");
    *reader = (rst_reader){
        .ctx = ctx, .name = desc && desc->name ? desc->name : "model", .limits = limits_of(desc)};
    reader->files = desc && desc->files ? desc->files : rst_disk_file_system();
    RST_REQUIRE(ctx, reader->files->open, "the file system has no open function");
    if (desc) {
        reader->desc = desc;
        reader->watcher = desc->watcher;
        reader->relative_paths = !reader->files->resolve && desc->root && *desc->root != '/';
    }
    return RST_OK;
}

/* Reads the source if opening it gave RST_OK, and releases the reader. */
static rst_result finish(rst_reader *reader, rst_result result, const char *path,
                         const rst_load_desc *desc, rst_model **out)
{
    rst_context *ctx = reader->ctx;
    folders allowed;
    if (result == RST_OK) {
        result = find_folders(reader, path, desc ? desc->root : NULL, &allowed);
    }
    if (result == RST_OK) {
        result = load_source(reader);
    }
    if (result == RST_OK) {
        *out = reader->model;
    } else {
        rst_model_destroy(reader->model);
    }
    reader->folder = reader->root = NULL;
    rst_source_close(ctx, &reader->source);
    rst_arena_free(ctx, &reader->scratch);
    rst_buffer_free(ctx, &reader->warnings);
    rst_buffer_free(ctx, &reader->new_index);
    return rst_name_failure(ctx, result, reader->name);
}

rst_result rst_model_load(rst_context *ctx, const char *path, const rst_load_desc *desc,
                          rst_model **out)
{
    rst_reader reader;
    RST_TRY(start(ctx, desc, out, &reader));
    RST_REQUIRE(ctx, path, "path is NULL");
    reader.name = path;
    reader.relative_paths = !reader.files->resolve && *path != '/';
    /* The caller, unlike a model, may name a pipe. */
    rst_result opened = reader.files == rst_disk_file_system()
                            ? rst_source_open(ctx, path, reader.limits.file_bytes, &reader.source)
                            : rst_open_path(&reader, path, &reader.source);
    return finish(&reader, opened, path, desc, out);
}

rst_result rst_model_load_memory(rst_context *ctx, const void *data, size_t size,
                                 const rst_load_desc *desc, rst_model **out)
{
    rst_reader reader;
    RST_TRY(start(ctx, desc, out, &reader));
    RST_REQUIRE(ctx, data || !size, "data is NULL");
    reader.source = (rst_source){.data = data, .size = size};
    return finish(&reader, RST_OK, NULL, desc, out);
}

rst_result rst_model_load_stdin(rst_context *ctx, const rst_load_desc *desc, rst_model **out)
{
    rst_reader reader;
    RST_TRY(start(ctx, desc, out, &reader));
    rst_result read = rst_source_drain(ctx, STDIN_FILENO, reader.limits.file_bytes, &reader.source);
    return finish(&reader, read, NULL, desc, out);
}
