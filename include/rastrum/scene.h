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
#include <rastrum/texture.h>

RST_BEGIN_DECLS

typedef enum rst_style {
    RST_STYLE_PBR,     /* glTF's materials, lit per pixel by the environment and the lights */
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
    RST_OUTPUT_CLASSES = 1 << 4,
    RST_OUTPUT_POSITIONS = 1 << 5,
    RST_OUTPUT_SHADING_NORMALS = 1 << 6,
    RST_OUTPUT_ALBEDO = 1 << 7,
    RST_OUTPUT_ROUGHNESS_METALLIC = 1 << 8,
    RST_OUTPUT_FLOW = 1 << 9,
    RST_OUTPUT_LINEAR = 1 << 10,
};

typedef enum rst_tone_curve {
    RST_TONE_NEUTRAL, /* Khronos PBR Neutral: base colours stay true, and highlights roll off */
    RST_TONE_ACES,    /* filmic, with more contrast */
    RST_TONE_LINEAR,  /* none: what is above 1 is cut off */
} rst_tone_curve;

#define RST_MAX_SUPERSAMPLE 4

/* All that decides a picture. Start from rst_shot_default, which has the values in brackets, and
 * zeros elsewhere. Angles are in degrees. */
typedef struct rst_shot {
    int32_t width, height; /* 1..RST_MAX_SIZE [512] */
    int samples;           /* 1 or 4 [4] */
    uint32_t outputs;      /* RST_OUTPUT_ bits [colour] */
    uint32_t background;   /* 0xAARRGGBB, sRGB with straight alpha */
    rst_style style;
    bool shadow; /* a soft one on the ground, and for PBR those of all lights */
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
    const rst_object *only;         /* optional: draw this object alone, as if nothing hid it */
    const rst_frame_camera
        *previous_camera; /* for optical flow; NULL if the camera has not moved */

    /* Light, in the PBR style. */
    rst_tone_curve tone_map;
    float exposure;             /* stops, -64..64 */
    float environment_strength; /* of the scene's environment or the studio; 0 or more [1] */
    float environment_rotation; /* around the up axis */
    bool no_studio; /* without an environment, only the lights shine, as they are given */
    bool no_ao;     /* no ambient occlusion */

    /* What lies behind the scene, in place of `background`: the first of these that is set. */
    bool skybox;                           /* the environment; not in the palette style */
    float skybox_blur;                     /* as a mirror of this roughness would show it, 0..1 */
    const rst_texture *background_picture; /* sRGB; scaled to cover the frame, and centred */
    bool has_gradient;                     /* from `background` at the top... */
    uint32_t background_bottom;            /* ...to this */

    bool has_margin;
    double margin; /* of a fitted camera, on each side: 0..0.45 of the picture. Without it, 0.04 */
    int supersample; /* draws the colour so many times as wide and high, and averages it; 0 is 1 */
    bool edges;      /* lines along creases, borders and outlines; not in the palette style */
    uint32_t edge_color; /* as `background` [dark grey] */
    float edge_width;    /* pixels, up to 64; 0 goes by the picture's size */
    float point_size;    /* pixels, up to 256; 0 goes by their number */
    bool depth_shading; /* darken by depth steps, as clouds without colours or normals always are */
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

    /* These describe the same surface, too. */
    uint32_t *classes;         /* the object's */
    rst_vec3 *positions;       /* in the world */
    rst_vec3 *shading_normals; /* as `normals`, but with normal maps */
    rst_vec3 *albedo;          /* the base colour, linear */
    rst_vec2 *roughness_metallic;
    rst_vec2 *flow; /* how many pixels it has moved right and down since rst_scene_mark_previous */

    /* The colour after the exposure and before the tone map: linear, premultiplied and unclamped.
     * It has the skybox, but no other background, and is always in the PBR style. */
    rst_vec4 *linear;
} rst_frame;

typedef struct rst_renderer rst_renderer;

/* The model must be valid, and outlive the renderer. Textures, normals and the like are made when
 * a frame first needs them, and kept: a frame like the one before allocates nothing, unless the
 * pose differs or something moves for the first time. On RST_ERR_ARGUMENT or RST_ERR_MEMORY, *out
 * is NULL. */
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
    uint32_t *classes;
    rst_vec3 *positions, *shading_normals, *albedo;
    rst_vec2 *roughness_metallic, *flow;
    rst_vec4 *linear;
} rst_frame_arrays;

/* The same, but into your arrays, which saves a copy. Those that are NULL are the renderer's as
 * usual, and those that the shot does not ask for are left alone. After a failure their contents
 * are undefined. */
RST_API rst_result rst_renderer_draw_into(rst_renderer *renderer, const rst_shot *shot,
                                          const rst_frame_arrays *arrays, rst_frame *frame);

/* Draws `count` shots, each into its own arrays, which must hold all its outputs. The frames are
 * those of one call for each; but small ones are drawn a frame to a thread, which is faster.
 * `frames` may be NULL. */
RST_API rst_result rst_renderer_draw_many(rst_renderer *renderer, size_t count,
                                          const rst_shot *shots, const rst_frame_arrays *arrays,
                                          rst_frame *frames);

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
