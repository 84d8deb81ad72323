/* librastrum-formats: the files that options name. Cameras are JSON, in Rastrum's own form
 * (docs/command.md) or as NeRF's transforms.json; environments and backgrounds are pictures.
 * Failures leave a message in the context and an empty result; any call may fail with
 * RST_ERR_ARGUMENT or RST_ERR_MEMORY. */
#ifndef RASTRUM_VIEWS_H
#define RASTRUM_VIEWS_H

#include <rastrum/options.h>
#include <rastrum/output.h>

RST_BEGIN_DECLS

typedef enum rst_camera_file_kind {
    RST_CAMERA_FILE_ONE, /* an object */
    RST_CAMERA_FILE_LIST,
    RST_CAMERA_FILE_NERF,
} rst_camera_file_kind;

typedef struct rst_camera_list {
    rst_options *cameras; /* each ready for rst_options_shot; release the array with rst_free */
    size_t count;         /* 1..RST_MAX_VIEWS */
    rst_camera_file_kind kind;
} rst_camera_list;

/* Reads a camera file of any kind. Each camera is a copy of `base`, changed as the file says; but a
 * "size" or "time" that was given there prevails. `base` may be NULL. RST_ERR_FORMAT; or
 * RST_ERR_UNSUPPORTED for a lens with distortion. */
RST_API rst_result rst_cameras_decode(rst_context *ctx, const char *text, size_t size,
                                      const rst_options *base, rst_camera_list *out);

typedef struct rst_camera_record {
    rst_frame_camera camera;
    bool has_time;
    float time;        /* of the animation; NeRF's file leaves it out */
    const char *image; /* optional, and for NeRF's file alone: the picture's path, in UTF-8 */
} rst_camera_record;

/* The text of a file, followed by a NUL that its size leaves out. Cameras read back to the bit.
 * RST_ERR_UNSUPPORTED for NeRF's file and a camera that is orthographic or skewed. */
RST_API rst_result rst_cameras_encode(rst_context *ctx, rst_camera_file_kind kind, size_t count,
                                      const rst_camera_record *records, rst_bytes *out);

/* Keeps the last few environments and backgrounds that it loaded, for as long as their files are
 * unchanged. */
typedef struct rst_picture_cache rst_picture_cache;

RST_API rst_result rst_picture_cache_create(rst_context *ctx, rst_picture_cache **out);
RST_API void rst_picture_cache_destroy(rst_picture_cache *cache);

/* Gives a scene of the cache's context the "environment", or else the studio. *background is the
 * "background-image" for each shot's background_picture, or NULL. Both last until the next call
 * with this cache. It fails like rst_image_load, and the scene then has the studio. */
RST_API rst_result rst_options_load_files(rst_picture_cache *cache, const rst_options *options,
                                          rst_scene *scene, const rst_texture **background);

RST_END_DECLS

#endif
