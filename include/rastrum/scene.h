/* Pictures of a model or a scene: framed, lit and anti-aliased, with depth, normals, ids and
 * picking.
 *
 *     rst_shot shot = rst_shot_default();
 *     rst_renderer_create(ctx, model, &renderer);
 *     rst_renderer_draw(renderer, &shot, &frame);      as often as you like
 *
 * A frame depends on the scene and the shot alone, never on earlier frames. Points and distances
 * are in the file's own coordinates and units. As in <rastrum/camera.h>, the centre of pixel (i, j)
 * is (i + 0.5, j + 0.5). Calls that fail leave a message in the context and the renderer usable. */
#ifndef RASTRUM_SCENE_H
#define RASTRUM_SCENE_H

#include <rastrum/camera.h>
#include <rastrum/object.h>

RST_BEGIN_DECLS

typedef enum rst_style {
    RST_STYLE_PBR,     /* metallic-roughness, lit per pixel by a studio and the model's lights */
    RST_STYLE_CLASSIC, /* base colour and emission, lit per vertex */
    RST_STYLE_PALETTE, /* the integer palette rasterizer */
    RST_STYLE_WIRE,    /* the edges of the triangles, on a plain surface */
} rst_style;

typedef enum rst_up {
    RST_UP_AUTO, /* the model's */
    RST_UP_PLUS_X,
    RST_UP_MINUS_X,
    RST_UP_PLUS_Y,
    RST_UP_MINUS_Y,
    RST_UP_PLUS_Z,
    RST_UP_MINUS_Z,
} rst_up;

typedef enum rst_aim {
    RST_AIM_FIT,    /* from `azimuth` and `elevation`, so that the model fills the picture */
    RST_AIM_LOOK,   /* from `eye` to `target`; see `has_eye` */
    RST_AIM_MODEL,  /* through `model_camera` */
    RST_AIM_CAMERA, /* through `camera` */
} rst_aim;

/* What a fitted camera must hold still for. The picture then has room for all of it. */
enum {
    RST_HOLD_TURNTABLE = 1 << 0, /* every azimuth */
    RST_HOLD_ANIMATION = 1 << 1, /* every time of the pose's animation */
};

enum {
    RST_OUTPUT_COLOR = 1 << 0,
    RST_OUTPUT_DEPTH = 1 << 1,
    RST_OUTPUT_NORMALS = 1 << 2,
    RST_OUTPUT_IDS = 1 << 3,
};

/* All that decides a picture. Start from rst_shot_default, which has the values in brackets, and
 * zeros elsewhere. Angles are in degrees. */
typedef struct rst_shot {
    int32_t width, height; /* 1..RST_MAX_SIZE [512] */
    int samples;           /* 1 or 4 [4] */
    uint32_t outputs;      /* RST_OUTPUT_ bits [colour] */
    uint32_t background;   /* 0xAARRGGBB, sRGB with straight alpha */
    rst_style style;
    bool shadow; /* a soft one on the ground, and for PBR those of the key light */
    bool icon;   /* with the palette style: an item icon's coarse pixels, outline and drop shadow */
    bool fixed_lights;   /* the studio stays with the model, and does not turn with the camera */
    bool camera_normals; /* normals in the camera's space, not the file's */
    rst_up up;
    rst_pose_desc pose; /* of the model that the renderer was made for; else all zeros */

    rst_aim aim;
    double azimuth;    /* around the up axis; 0 faces the front, 90 the model's +X side [30] */
    double elevation;  /* above the horizon, -90..90 [22] */
    double fov;        /* vertical, between 0 and 180 [30] */
    bool orthographic; /* with RST_AIM_LOOK, as wide as `fov` is at the target */
    uint32_t hold;     /* RST_HOLD_ bits */

    /* Without an eye, the camera stands at `azimuth` and `elevation` from the target, far enough to
     * see the whole model. Without a target, it looks at the middle of the model. */
    bool has_eye, has_target;
    double eye[3], target[3];

    const rst_model_camera *model_camera; /* one of the model's, on a node of the posed scene */
    rst_frame_camera camera;              /* the shot's size takes the place of its own */

    rst_material_override material; /* for all objects, where they have none of their own */
} rst_shot;

RST_API rst_shot rst_shot_default(void);

/* Unless they are yours, the arrays last until the renderer draws again. Each holds width * height
 * values, top row first, without padding; those not asked for are NULL.
 *
 * Depth, normals and ids describe the nearest surface at the pixel's centre, whatever the style and
 * sample count, and are 0 where there is none. Glass counts as a surface; cut-outs and whatever is
 * less than a tenth opaque do not. */
typedef struct rst_frame {
    int32_t width, height;
    uint8_t *pixels;         /* RGBA8: sRGB with straight alpha */
    float *depth;            /* along the camera's axis */
    rst_vec3 *normals;       /* of unit length, on the side that is seen; without normal maps */
    uint32_t *ids;           /* the object's; without one, 1 + rst_pose_instance.object */
    rst_frame_camera camera; /* as a shot's camera, it gives the same view */
    const rst_pose *pose;    /* the first object's; lasts until the next call on the renderer */
    bool blank;              /* no output shows anything of the model */
} rst_frame;

typedef struct rst_renderer rst_renderer;

/* The model must be valid, and outlive the renderer. Textures, normals and the like are made when
 * a frame first needs them, and kept: a frame like the one before allocates nothing, unless the
 * pose differs. On RST_ERR_ARGUMENT or RST_ERR_MEMORY, *out is NULL. */
RST_API rst_result rst_renderer_create(rst_context *ctx, const rst_model *model,
                                       rst_renderer **out);

/* The same for a scene of yours, which must outlive the renderer. */
RST_API rst_result rst_renderer_create_for_scene(rst_scene *scene, rst_renderer **out);
RST_API void rst_renderer_destroy(rst_renderer *renderer);

/* What it draws. A renderer for a model owns a scene of one object, to which you may add. */
RST_API rst_scene *rst_renderer_scene(rst_renderer *renderer);

/* Draws on all of the context's threads; `shot` may be NULL. On failure *frame is all zeros:
 * RST_ERR_ARGUMENT, RST_ERR_MEMORY, or RST_ERR_FORMAT if the scene holds no geometry. */
RST_API rst_result rst_renderer_draw(rst_renderer *renderer, const rst_shot *shot,
                                     rst_frame *frame);

/* Memory of yours for a frame's outputs, each laid out as in rst_frame. They must not overlap. */
typedef struct rst_frame_arrays {
    uint8_t *pixels;
    float *depth;
    rst_vec3 *normals;
    uint32_t *ids;
} rst_frame_arrays;

/* The same, but into your arrays, which saves a copy. Those that are NULL are the renderer's as
 * usual, and those that the shot does not ask for are left alone. After a failure their contents
 * are undefined. */
RST_API rst_result rst_renderer_draw_into(rst_renderer *renderer, const rst_shot *shot,
                                          const rst_frame_arrays *arrays, rst_frame *frame);

/* The camera that rst_renderer_draw would use. It fails in the same ways. */
RST_API rst_result rst_renderer_camera(rst_renderer *renderer, const rst_shot *shot,
                                       rst_frame_camera *camera);

/* rst_object_image_failed, for the first object. */
RST_API bool rst_renderer_image_failed(const rst_renderer *renderer, size_t image);

typedef struct rst_frame_hit {
    const rst_pose_instance *instance; /* NULL for a miss; lasts until a call with another pose */
    uint32_t id;                       /* as in a frame */
    size_t triangle;                   /* within the part */
    double barycentrics[3];            /* the weights of its three corners */
    double position[3];
    double normal[3]; /* of the triangle, on the side that is seen */
    double distance;  /* from the eye, or from the plane of an orthographic camera */
    double depth;     /* as in a frame */
    const rst_object *object;
} rst_frame_hit;

/* At each of `count` places in the picture, finds the triangle that the shot's frame shows; points
 * and lines are never hit. The first pick in a pose builds a BVH. It fails like rst_renderer_draw.
 */
RST_API rst_result rst_renderer_pick(rst_renderer *renderer, const rst_shot *shot, size_t count,
                                     const rst_vec2 *pixels, rst_frame_hit *hits);

RST_END_DECLS

#endif
