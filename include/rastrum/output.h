/* librastrum-formats: writes files, images, animations and arrays.
 *
 * Paths are UTF-8. Every failure leaves a message in the context, which names the file and the
 * cause; outputs are then NULL or empty, and the context stays usable. Any call may fail with
 * RST_ERR_ARGUMENT or RST_ERR_MEMORY. */
#ifndef RASTRUM_OUTPUT_H
#define RASTRUM_OUTPUT_H

#include <rastrum/image.h>

RST_BEGIN_DECLS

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

/* rst_file_write in two steps, so that several files can appear together or not at all. */
typedef struct rst_pending_file {
    struct rst_pending_file *next; /* for a list of yours */
    const char *temporary;         /* holds the bytes; a signal handler may unlink it */
    const char *target;            /* the path, with symlinks followed */
} rst_pending_file;

/* Writes the temporary file: beside `path`, or as `stem`-N.tmp if `stem` is given, which must then
 * lie on the same file system. A device or pipe is written to at once, and *out is then NULL.
 * RST_ERR_IO, after which errno has the cause. */
RST_API rst_result rst_file_prepare(rst_context *ctx, const char *path, const char *stem,
                                    const void *data, size_t size, rst_pending_file **out);

/* Each releases the pending file, and accepts NULL. The first puts it in place, or fails with
 * RST_ERR_IO and removes it; the second removes it. */
RST_API rst_result rst_file_commit(rst_context *ctx, rst_pending_file *file);
RST_API void rst_file_discard(rst_context *ctx, rst_pending_file *file);

/* Images */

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

/* Copies a frame of the movie's size. Frames are encoded a few at a time, on all of the context's
 * threads. */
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

/* Gives an OpenEXR file of the same, without loss: ZIP, and 32 bits a value. The type is FLOAT32 or
 * UINT32. `names` has a letter for each channel, such as "RGBA" or "Z". RST_ERR_UNSUPPORTED without
 * the OpenEXRCore library. */
RST_API rst_result rst_exr_encode(rst_context *ctx, const rst_npy_desc *array, const char *names,
                                  rst_bytes *out);

/* A frame's outputs */

/* One for each RST_OUTPUT_ bit of <rastrum/scene.h>. */
typedef struct rst_output_info {
    const char *name; /* "color", "depth" and so on, as in Python */
    uint32_t bit;
    rst_npy_type type;
    int32_t channels;
    size_t pixel_bytes;
    size_t frame_offset, arrays_offset; /* of its pointer in rst_frame, and in rst_frame_arrays */
} rst_output_info;

/* In the order of their bits. NULL past the last, or for an unknown name. Static. */
RST_API const rst_output_info *rst_output_at(size_t index);
RST_API const rst_output_info *rst_output_find(const char *name);

/* Shows an output's values, which have the size of `out`, as a picture: see <rastrum/image.h>. */
RST_API rst_result rst_output_to_image(rst_context *ctx, const rst_output_info *output,
                                       const void *values, const rst_image *out);

/* Fields after `path` may be left at zero. */
typedef struct rst_output_desc {
    const rst_output_info *output;
    int32_t width, height;
    const void *values;
    const char *path; /* its extension chooses: .npy and .exr hold values, the others a picture */
    int quality;      /* as in rst_encode_desc */
    /* With this, a .png of depth is 16-bit grey and holds depth * depth_scale, rounded but at least
     * 1 on a surface. RST_ERR_LIMIT if that is ever over 65535. */
    double depth_scale;
} rst_output_desc;

/* Gives the file of one output. Without an extension, colour is a PNG and the others are arrays.
 * RST_ERR_UNSUPPORTED for an extension that does not suit it. */
RST_API rst_result rst_output_encode(rst_context *ctx, const rst_output_desc *desc, rst_bytes *out);

/* rst_output_encode, then rst_file_prepare for desc->path, and it fails as they do. A .npy is
 * written straight from the values, so it takes no memory. */
RST_API rst_result rst_output_prepare(rst_context *ctx, const rst_output_desc *desc,
                                      const char *stem, rst_pending_file **out);

RST_END_DECLS

#endif
