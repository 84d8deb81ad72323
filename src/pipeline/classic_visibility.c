/* The original's sphere test. */
#include "pipeline/view.h"

#include <rastrum/math.h>

#define EXACT_RIGHT_ANGLE 0x1.921fap+0f /* the original's is a little short */

/* The distance from an interval. */
static float gap(float value, float low, float high)
{
    return value < low ? low - value : value > high ? value - high : 0;
}

static bool beside_wedge(float across, float z, float half_angle, float radius)
{
    float half_width = z * (float)rst_tan(half_angle);
    float cosine = (float)rst_sin(EXACT_RIGHT_ANGLE - half_angle);
    if (half_width + across > 0) {
        return (half_width + across) * cosine > radius;
    }
    return across - half_width < 0 && -((across - half_width) * cosine) > radius;
}

bool rst_classic_view_sees(const rst_view *view, rst_vec3 c, float radius)
{
    const float *m = stack_top(&view->camera)->m;
    const rst_viewport *box = &view->mapping.info.viewport;
    float x = c.x * m[0] + c.y * m[4] + c.z * m[8] + m[12];
    float y = c.y * m[5] + c.z * m[9] + c.x * m[1] + m[13];
    float z = c.y * m[6] + c.z * m[10] + c.x * m[2] + m[14];
    if (view->mapping.info.volume.orthographic) {
        float dx = gap(x, -box->x, box->x);
        float dy = gap(y, -box->y, box->y);
        float dz = gap(z, box->min_z, box->max_z);
        return !(dz * dz + dx * dx + dy * dy > radius * radius);
    }
    float depth_gap = z + box->min_z <= 0 ? -(z + box->max_z) : z + box->min_z;
    return !(depth_gap > radius) && !beside_wedge(x, z, view->mapping.half_angles[0], radius) &&
           !beside_wedge(y, z, view->mapping.half_angles[1], radius);
}
