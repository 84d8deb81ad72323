/* Places a camera of a given direction and lens so that a shape just fills its picture.
 *
 * The shape is known only by its support function, h(d) = the greatest d . (p - pivot) over its
 * points. Take one axis of the picture, with unit vector r, and let b point back from the shape to
 * the eye. The frustum's two sides have the outward normals r + s b and -r + s b, where the slope s
 * is the tangent of half the field of view. With the eye at pivot + x r + z b, both touch the
 * shape when
 *
 *     h(r + s b) = x + s z   and   h(-r + s b) = -x + s z,
 *
 * so z = (h+ + h-) / 2s and x = (h+ - h-) / 2. The axis that needs the greater z decides it.
 *
 * The other axis then has room to spare. Its margins are equal if the eye is the apex of a narrower
 * frustum that touches the shape on both sides. That frustum is found by interpolating between the
 * picture's and an inner one, whose slope starts at 0 and is refined for wide lenses. */
#ifndef RST_CAMERA_FIT_H
#define RST_CAMERA_FIT_H

#include "camera/camera.h"

#define RST_FIT_DIRECTIONS 8

/* The caller fills in the first three fields, and starts `support` at minus infinity. */
typedef struct rst_fit {
    bool orthographic;
    double slopes[2]; /* across and up */
    double radius;    /* of a sphere around the pivot that holds the shape */
    double inner_slopes[2];
    /* For each axis: h+ and h- of the inner frustum, then of the picture's. */
    double support[RST_FIT_DIRECTIONS];
} rst_fit;

/* The directions in which to measure the support, for a camera that is turned like this one. The
 * greatest values over several shapes or turns give a fit that holds them all. */
void rst_fit_directions(const rst_fit *fit, const rst_frame_camera *camera,
                        dvec3 directions[RST_FIT_DIRECTIONS]);

/* How often to call rst_fit_refine and measure again. */
int rst_fit_refinements(const rst_fit *fit);
void rst_fit_refine(rst_fit *fit);

/* Moves the camera; an orthographic one gets its scale too. */
void rst_fit_place(const rst_fit *fit, dvec3 pivot, rst_frame_camera *camera);

#endif
