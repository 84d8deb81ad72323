/* librastrum-formats: reads models and images. <rastrum/output.h>, which this includes, writes.
 *
 * Paths are UTF-8. Every failure leaves a message in the context, which names the file and the
 * cause; outputs are then NULL or empty, and the context stays usable. Any call may fail with
 * RST_ERR_ARGUMENT or RST_ERR_MEMORY. */
#ifndef RASTRUM_FORMATS_H
#define RASTRUM_FORMATS_H

#include <rastrum/base.h>
#include <rastrum/model.h>
#include <rastrum/output.h>

RST_BEGIN_DECLS

/* Reading models */

/* Input past a limit is refused with RST_ERR_LIMIT. Fields left at zero take their defaults. */
typedef struct rst_load_limits {
    uint64_t file_bytes;     /* of the model and the files it names, together; default 4 GiB */
    uint64_t unpacked_bytes; /* of all that is decompressed or expanded on loading; default 4 GiB */
    uint64_t triangles;      /* and lines and points, after instancing; default 250 million */
    uint64_t instances;      /* placed parts, and nodes; default 4 million */
    uint64_t texture_pixels; /* of all images together; default 2^32 */
    uint32_t node_depth;     /* default 1024 */
} rst_load_limits;

/* Learns which other files a model depends on, as a cache must. `notice` is called on the loading
 * thread with the absolute path of each file that the reader is about to open or look for, found or
 * not, and maybe more than once. A path that does not exist also stands for its file name in every
 * other letter case. The path lasts for the call, which must not use the context. */
typedef struct rst_file_watcher {
    void (*notice)(void *user, const char *path);
    void *user;
} rst_file_watcher;

/* An open file. Either `data` holds all of its bytes until it is closed, or `read` fetches them. */
typedef struct rst_file {
    uint64_t size;
    const void *data;
    /* False unless it gave all of the bytes. It is called from several threads at once. */
    bool (*read)(void *handle, uint64_t offset, size_t size, void *into);
    void (*close)(void *handle); /* optional; called before the load returns */
    void *handle;
    uint64_t identity[2]; /* optional: the same for all paths to one file, like device and inode */
} rst_file;

/* Where a load gets its files: an archive, a database, a game's packs. All functions are called on
 * the loading thread. Their paths have forward slashes and no "." or "..", lie in the folders that
 * the model may open, and start with a slash only if the model's own path (or else its root) does.
 */
typedef struct rst_file_system {
    /* Fills a zeroed *out. RST_ERR_IO if there is no such file, and RST_ERR_UNSUPPORTED if it is
     * not a regular one; RST_ERR_MEMORY and RST_ERR_LIMIT end the load. */
    rst_result (*open)(void *user, const char *path, rst_file *out);
    /* Optional: gives each name in a folder to `add`, so that files are found in any letter case.
     * The top folder is "" or "/". Returns false when it or `add` runs out of memory. */
    bool (*list)(void *user, const char *folder, bool (*add)(void *names, const char *name),
                 void *names);
    /* Optional, where there are links: works like realpath, with RST_MAX_PATH bytes at `real`.
     * It is also given the model's folder and root as they came, and its results are absolute. */
    bool (*resolve)(void *user, const char *path, char *real);
    void *user;
} rst_file_system;

#define RST_MAX_PATH 4096

/* The default, for a file system of yours to fall back on. Static. */
RST_API const rst_file_system *rst_disk_file_system(void);

/* Fields left at zero take their defaults. */
typedef struct rst_load_desc {
    /* A model may open only regular files under its own folder and under this one, symlinks
     * resolved. A model in memory has no folder of its own. */
    const char *root;
    /* For a model in memory: what messages call it; default "model". Its references are relative
     * to `root`. */
    const char *name;
    rst_load_limits limits;
    rst_file_watcher watcher;
    const rst_file_system *files; /* for the model and all that it names; default: the disk */
    const char *textures; /* for RuneScape models: the folder in which texture 12 is 12.png */
} rst_load_desc;

/* Reads a model in any readable format, recognised by content, on all of the context's threads.
 * `desc` may be NULL. `path` may name a pipe. Release the model with rst_model_destroy.
 * A missing or damaged texture or material library only adds to the model's warnings.
 * RST_ERR_IO; RST_ERR_FORMAT if it is damaged or holds no geometry; RST_ERR_UNSUPPORTED for another
 * format or a required extension; RST_ERR_LIMIT. */
RST_API rst_result rst_model_load(rst_context *ctx, const char *path, const rst_load_desc *desc,
                                  rst_model **out);

/* The same from memory, which is not needed after the call. */
RST_API rst_result rst_model_load_memory(rst_context *ctx, const void *data, size_t size,
                                         const rst_load_desc *desc, rst_model **out);

/* The same from what is left of standard input, which counts as memory. */
RST_API rst_result rst_model_load_stdin(rst_context *ctx, const rst_load_desc *desc,
                                        rst_model **out);

/* Whether the extension, in any letter case, is that of a readable format. For walking folders. */
RST_API bool rst_is_model_path(const char *path);

/* A format that is read, or that is known and refused by name. Lists are separated by spaces. */
typedef struct rst_model_format {
    const char *name;       /* "glTF" */
    const char *extensions; /* "gltf vrm"; without those that other kinds of file have too */
    const char *mime_types; /* may be "" */
    bool readable;          /* by this build */
} rst_model_format;

/* The formats in turn, then NULL; and the one that a path's extension stands for, in any letter
 * case, or NULL. Static. */
RST_API const rst_model_format *rst_model_format_at(size_t index);
RST_API const rst_model_format *rst_model_format_of(const char *path);

/* Like rst_model_format_of, but where the extension is one that other kinds of file have too
 * (.xml), it looks into the file on disk. */
RST_API const rst_model_format *rst_model_format_of_file(rst_context *ctx, const char *path);

/* The length of the longest prefix of the text that is well-formed UTF-8. */
RST_API size_t rst_utf8_valid_bytes(const char *text, size_t size);

/* Reading images */

/* Reads any image that may serve as a texture, recognised by content. Its rows have no padding;
 * release out->pixels with rst_free. RST_ERR_IO, RST_ERR_FORMAT, RST_ERR_LIMIT; RST_ERR_UNSUPPORTED
 * for another format or an animation. */
RST_API rst_result rst_image_load(rst_context *ctx, const char *path, rst_image *out);
RST_API rst_result rst_image_decode(rst_context *ctx, const void *data, size_t size,
                                    rst_image *out);

/* Linear RGB, three floats a pixel, top row first and without padding. */
typedef struct rst_float_image {
    int32_t width, height; /* 1..RST_MAX_SIZE */
    float *pixels;
} rst_float_image;

/* Reads Radiance .hdr, OpenEXR, or any image that rst_image_load does, which is taken for sRGB.
 * Alpha is dropped. No value is negative, NaN (both become 0) or infinite (65504, the largest
 * half). Release out->pixels with rst_free. Fails like rst_image_load. */
RST_API rst_result rst_float_image_load(rst_context *ctx, const char *path, rst_float_image *out);
RST_API rst_result rst_float_image_decode(rst_context *ctx, const void *data, size_t size,
                                          rst_float_image *out);

RST_END_DECLS

#endif
