/* librastrum-formats: reads models and images, and writes images and arrays.
 *
 * Paths are UTF-8. Every failure leaves a message in the context, which names the file and the
 * cause; outputs are then NULL or empty, and the context stays usable. Any call may fail with
 * RST_ERR_ARGUMENT or RST_ERR_MEMORY. */
#ifndef RASTRUM_FORMATS_H
#define RASTRUM_FORMATS_H

#include <rastrum/base.h>
#include <rastrum/model.h>

RST_BEGIN_DECLS

/* Reading models */

/* Input past a limit is refused with RST_ERR_LIMIT. Fields left at zero take their defaults. */
typedef struct rst_load_limits {
    uint64_t file_bytes;     /* of the model and the files it names, together; default 4 GiB */
    uint64_t unpacked_bytes; /* of all that is decompressed or expanded on loading; default 4 GiB */
    uint64_t triangles;      /* and lines and points, after instancing; default 250 million */
    uint64_t instances;      /* placed parts, and nodes; default 4 million */
    uint64_t texture_pixels; /* of all images together; default 2^30 */
    uint32_t node_depth;     /* default 1024 */
} rst_load_limits;

/* Learns which other files a model depends on, as a cache must. `notice` is called on the loading
 * thread with the absolute path of each file that the reader is about to open or look for, found or
 * not, and maybe more than once. A last name that does not exist stands for its spellings in any
 * letter case. The path lasts for the call, which must not use the context. */
typedef struct rst_file_watcher {
    void (*notice)(void *user, const char *path);
    void *user;
} rst_file_watcher;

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
} rst_load_desc;

/* Reads glTF, GLB, OBJ, STL, PLY or 3MF, recognised by content, on all of the context's threads.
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

/* Whether the name ends like that of a model we read, in any letter case: for walking folders. */
RST_API bool rst_is_model_path(const char *path);

/* Bytes and files */

/* Release `data` with rst_free. */
typedef struct rst_bytes {
    uint8_t *data;
    size_t size;
} rst_bytes;

/* Writes a temporary file beside `path` and renames it, so that a failure or a kill leaves an
 * existing file untouched. A symlink is followed, and a replaced file keeps its permissions.
 * A device or pipe is written to directly. RST_ERR_IO. */
RST_API rst_result rst_file_write(rst_context *ctx, const char *path, const void *data,
                                  size_t size);

/* Images */

/* RGBA8 with straight alpha, top row first. */
typedef struct rst_image {
    int32_t width, height; /* 1..RST_MAX_SIZE */
    uint8_t *pixels;
    size_t row_bytes; /* default: width * 4 */
} rst_image;

typedef enum rst_image_format {
    RST_IMAGE_AUTO, /* by the path's extension; PNG where there is no path or no extension */
    RST_IMAGE_PNG,
    RST_IMAGE_JPEG, /* has no alpha: the picture is laid over white */
    RST_IMAGE_WEBP,
} rst_image_format;

/* Fields left at zero take their defaults. */
typedef struct rst_encode_desc {
    rst_image_format format;
    int quality; /* 1..100; default: 90 for JPEG, lossless for WebP. PNG ignores it. */
} rst_encode_desc;

/* What .png, .jpg, .jpeg or .webp, in any letter case, stands for; else RST_IMAGE_AUTO. */
RST_API rst_image_format rst_image_format_of(const char *path);

/* Encodes an image; `desc` may be NULL. The bytes do not depend on the number of threads.
 * RST_ERR_LIMIT for a WebP over 16383 pixels a side. */
RST_API rst_result rst_image_encode(rst_context *ctx, const rst_image *image,
                                    const rst_encode_desc *desc, rst_bytes *out);

/* rst_image_encode, then rst_file_write. RST_ERR_UNSUPPORTED for an unknown extension. */
RST_API rst_result rst_image_save(rst_context *ctx, const char *path, const rst_image *image,
                                  const rst_encode_desc *desc);

/* Reads any image that may serve as a texture, recognised by content. Its rows have no padding;
 * release out->pixels with rst_free. RST_ERR_IO, RST_ERR_FORMAT, RST_ERR_LIMIT; RST_ERR_UNSUPPORTED
 * for another format or an animation. */
RST_API rst_result rst_image_load(rst_context *ctx, const char *path, rst_image *out);
RST_API rst_result rst_image_decode(rst_context *ctx, const void *data, size_t size,
                                    rst_image *out);

/* An animated WebP that loops for ever, built a frame at a time. */
typedef struct rst_movie rst_movie;

typedef struct rst_movie_desc {
    int32_t width, height;    /* 1..16383 */
    double frames_per_second; /* 0.001 to 1000; default 25 */
    int quality;              /* 1..100; default: lossless */
} rst_movie_desc;

/* Release it with rst_movie_destroy, before its context. */
RST_API rst_result rst_movie_create(rst_context *ctx, const rst_movie_desc *desc, rst_movie **out);
RST_API void rst_movie_destroy(rst_movie *movie);

/* Encodes a frame of the movie's size; its pixels are not needed afterwards. */
RST_API rst_result rst_movie_add(rst_movie *movie, const rst_image *frame);

/* Gives the file of at least one frame. After it, the movie can only be destroyed. */
RST_API rst_result rst_movie_finish(rst_movie *movie, rst_bytes *out);

/* NumPy arrays */

typedef enum rst_npy_type {
    RST_NPY_FLOAT32,
    RST_NPY_UINT32,
    RST_NPY_INT32,
    RST_NPY_UINT8,
} rst_npy_type;

/* Its shape is (height, width), or (height, width, channels) with more than one channel. */
typedef struct rst_npy_desc {
    rst_npy_type type;
    int32_t width, height; /* 1..RST_MAX_SIZE */
    int32_t channels;      /* 1..4; default 1 */
    const void *data;
    size_t row_bytes; /* default: no padding */
} rst_npy_desc;

/* Gives a .npy file, or writes it with rst_file_write. */
RST_API rst_result rst_npy_encode(rst_context *ctx, const rst_npy_desc *array, rst_bytes *out);
RST_API rst_result rst_npy_save(rst_context *ctx, const char *path, const rst_npy_desc *array);

RST_END_DECLS

#endif
