/* What a pass draws and from where, and the matrices that follow from that.
 *
 * Depth is reversed: Z is 1 at the near plane and falls to 0 at the far one, which in perspective
 * lies at infinity unless the camera has one. Floats are dense near 0, so Z then has the same
 * relative precision at any distance, and the near plane can be as near as the scene comes. Each
 * item's matrix is made in doubles, relative to the eye, and rounded once. */
#ifndef RST_RENDER_VIEW_H
#define RST_RENDER_VIEW_H

#include "camera/camera.h"
#include "render/draw_list.h"

typedef struct rst_scene_view {
    const rst_draw_list *list;
    rst_frame_camera camera;    /* in upright space */
    const rst_buffer *textures; /* the sizes that were chosen for it */
    const rst_object *only;     /* optional */
    bool two_sided;             /* every triangle turns its back, so none is culled */
    bool has_ground;
    double floor;     /* the height of the ground */
    float point_size; /* pixels; 0 goes by their number */
    float line_width; /* pixels */

    /* From rst_scene_view_prepare. */
    rst_affine to_camera;
    double near_z, far_z; /* all that is drawn lies between them */
    double unit;          /* of shading space */
    rst_frustum frustum;  /* in the camera's space, in that unit */

    /* The picture that the camera shows a part of, and where that part starts in it. */
    int32_t whole_width, whole_height, left, top;
} rst_scene_view;

/* Fills in the last fields from the others. */
void rst_scene_view_prepare(rst_scene_view *view);

/* The same view with `scale` times as many pixels along each side, in a picture of that size whose
 * corner lies `border` of its pixels further out. */
rst_scene_view rst_scene_view_resample(const rst_scene_view *view, double scale, int32_t width,
                                       int32_t height, int32_t border);

/* The same, but stretched to fill exactly that size. */
rst_scene_view rst_scene_view_resize(const rst_scene_view *view, int32_t width, int32_t height);

/* A part of the view's picture, which may reach beyond it. */
rst_scene_view rst_scene_view_crop(const rst_scene_view *view, int32_t left, int32_t top,
                                   int32_t width, int32_t height);

/* The camera, in upright space, with which a frame before this one drew the same part. `previous`
 * is that of the whole picture, in the world; or NULL if it has not moved. */
rst_frame_camera rst_previous_camera(const rst_scene_view *view, const rst_frame_camera *previous);

/* From upright space to the world, and back. */
rst_frame_camera rst_camera_from_upright(rst_up up, rst_frame_camera camera);
rst_frame_camera rst_camera_to_upright(rst_up up, rst_frame_camera camera);

rst_affine rst_camera_inverse_pose(const rst_frame_camera *camera);

/* The box around an item, after a map from upright space. */
void rst_item_box(const rst_draw_item *item, const rst_affine *map, dvec3 *middle, dvec3 *half);

/* False if the item is surely out of sight. */
bool rst_scene_view_sees(const rst_scene_view *view, const rst_draw_item *item);

/* From a space that `to_upright` places, to clip space and to shading space. */
rst_mat4 rst_clip_matrix(const rst_scene_view *view, const rst_affine *to_upright);
rst_mat4 rst_shading_matrix(const rst_scene_view *view, const rst_affine *to_upright);
rst_affine rst_shading_to_upright(const rst_scene_view *view);

/* The depth at which a surface has that Z, in the world's units. */
double rst_depth_of(const rst_scene_view *view, double z);

/* In pixels: large enough to close the surface of a dense cloud, and to see a sparse one. */
float rst_point_size(const rst_scene_view *view);

#endif
