/* Depth, ids, normals and the like, where a splat is the surface. */
#include "render/splats/tile.h"

#include <rastrum/math.h>

typedef struct surface {
    uint32_t ellipse, id, class_id;
    float depth;
    rst_vec3 normal, albedo;
    dvec3 motion; /* of its centre since the previous frame */
} surface;

const rst_splat_cloud *rst_splat_cloud_of(const rst_splat_frame *frame, uint32_t ellipse)
{
    const rst_splat_cloud *cloud = frame->clouds;
    for (size_t count = frame->cloud_count; count > 1; count -= count / 2) {
        cloud += cloud[count / 2].first <= ellipse ? count / 2 : 0;
    }
    return cloud;
}

/* Across the splat's two longer axes, on the side that is seen. */
static rst_vec3 normal_of(const rst_splat_frame *frame, const rst_splat_cloud *cloud, size_t index)
{
    const rst_vec3 scale = cloud->splats.scales[index], at = cloud->positions[index];
    const float sizes[3] = {fabsf(scale.x), fabsf(scale.y), fabsf(scale.z)};
    const int thin = sizes[0] < RST_MIN(sizes[1], sizes[2]) ? 0 : sizes[1] < sizes[2] ? 1 : 2;
    const rst_affine axes =
        rst_affine_multiply(&cloud->item->world, rst_affine_rotation(cloud->splats.rotations[index],
                                                                     (rst_vec3){1, 1, 1}));
    dvec3 normal =
        dvec3_cross(rst_affine_axis(&axes, (thin + 1) % 3), rst_affine_axis(&axes, (thin + 2) % 3));

    const rst_frame_camera *camera = &frame->view->camera;
    const dvec3 back = rst_camera_column(camera, RST_BACK);
    const dvec3 center = rst_affine_point(&cloud->item->world, (dvec3){at.x, at.y, at.z});
    const dvec3 to_eye =
        camera->orthographic ? back : dvec3_subtract(rst_camera_column(camera, RST_EYE), center);
    const double length = sqrt(dvec3_dot(normal, normal));
    normal =
        length > 0 ? dvec3_scale(normal, (dvec3_dot(normal, to_eye) < 0 ? -1 : 1) / length) : back;
    if (frame->desc.camera_normals) {
        return dvec3_round((dvec3){dvec3_dot(normal, rst_camera_column(camera, RST_RIGHT)),
                                   dvec3_dot(normal, rst_camera_column(camera, RST_UP)),
                                   dvec3_dot(normal, back)});
    }
    return dvec3_round(rst_from_upright(frame->view->list->up, normal));
}

static dvec3 motion_of(const rst_splat_frame *frame, const rst_splat_cloud *cloud, size_t index)
{
    rst_affine then;
    const rst_vec3 *before = rst_item_previous(frame->view->list, cloud->item, &then);
    return dvec3_subtract(
        rst_affine_point(&cloud->item->world, dvec3_from(cloud->positions[index])),
        rst_affine_point(&then, dvec3_from(before[index])));
}

static float to_linear(uint32_t fixed)
{
    return rst_srgb_table()[(int)(RST_MIN((float)fixed / RST_SPLAT_COLOR_UNIT, 1) * 255 + 0.5f)];
}

static surface surface_of(const rst_splat_frame *frame, uint32_t ellipse)
{
    surface s = {ellipse};
    if (ellipse == RST_NO_SPLAT) {
        return s;
    }
    const rst_splat_cloud *cloud = rst_splat_cloud_of(frame, ellipse);
    const uint32_t outputs = frame->desc.outputs;
    s.id = cloud->item->id;
    s.class_id = cloud->item->object->class_id;
    s.depth = (float)(frame->projection.depths[ellipse] * frame->view->unit);
    if (outputs & (RST_OUTPUT_NORMALS | RST_OUTPUT_SHADING_NORMALS)) {
        s.normal = normal_of(frame, cloud, ellipse - cloud->first);
    }
    if (outputs & RST_OUTPUT_ALBEDO) {
        const rst_ellipse *e = &frame->projection.ellipses[ellipse];
        s.albedo = (rst_vec3){to_linear(e->red_green & 0xffff), to_linear(e->red_green >> 16),
                              to_linear(e->blue)};
    }
    if (outputs & RST_OUTPUT_FLOW) {
        s.motion = motion_of(frame, cloud, ellipse - cloud->first);
    }
    return s;
}

/* How far the point that is now at that pixel has moved. */
static rst_vec2 flow_of(const rst_frame_camera *then, dvec3 was_at, double x, double y)
{
    const dvec3 sight = dvec3_subtract(was_at, rst_camera_column(then, RST_EYE));
    const double right = dvec3_dot(sight, rst_camera_column(then, RST_RIGHT));
    const double up = dvec3_dot(sight, rst_camera_column(then, RST_UP));
    const double depth =
        then->orthographic ? 1 : -dvec3_dot(sight, rst_camera_column(then, RST_BACK));
    return depth > 0
               ? (rst_vec2){(float)(x - then->cx - (then->fx * right - then->skew * up) / depth),
                            (float)(y - then->cy + then->fy * up / depth)}
               : (rst_vec2){0};
}

static void write_point(const rst_splat_frame *frame, const surface *s, size_t at, double x,
                        double y)
{
    const rst_splat_desc *desc = &frame->desc;
    const bool found = s->ellipse != RST_NO_SPLAT;
    dvec3 origin, direction;
    rst_camera_ray(&frame->view->camera, x, y, &origin, &direction);
    const dvec3 point = dvec3_add(origin, dvec3_scale(direction, s->depth));
    if (desc->outputs & RST_OUTPUT_POSITIONS) {
        desc->arrays.positions[at] =
            found ? dvec3_round(rst_from_upright(frame->view->list->up, point)) : (rst_vec3){0};
    }
    if (desc->outputs & RST_OUTPUT_FLOW) {
        desc->arrays.flow[at] =
            found ? flow_of(&frame->previous_camera, dvec3_subtract(point, s->motion), x, y)
                  : (rst_vec2){0};
    }
}

static void write_values(const rst_splat_desc *desc, const surface *s, size_t at)
{
    const rst_frame_arrays *arrays = &desc->arrays;
    if (desc->outputs & RST_OUTPUT_DEPTH) {
        arrays->depth[at] = s->depth;
    }
    if (desc->outputs & RST_OUTPUT_IDS) {
        arrays->ids[at] = s->id;
    }
    if (desc->outputs & RST_OUTPUT_CLASSES) {
        arrays->classes[at] = s->class_id;
    }
    if (desc->outputs & RST_OUTPUT_NORMALS) {
        arrays->normals[at] = s->normal;
    }
    if (desc->outputs & RST_OUTPUT_SHADING_NORMALS) {
        arrays->shading_normals[at] = s->normal;
    }
    if (desc->outputs & RST_OUTPUT_ALBEDO) {
        arrays->albedo[at] = s->albedo;
    }
    if (desc->outputs & RST_OUTPUT_ROUGHNESS_METALLIC) {
        arrays->roughness_metallic[at] = (rst_vec2){s->ellipse != RST_NO_SPLAT, 0};
    }
}

void rst_splat_write_surfaces(const rst_splat_frame *frame, const rst_splat_tile *tile)
{
    surface latest = {RST_NO_SPLAT};
    for (int32_t y = 0; y < tile->height; y++) {
        for (int32_t x = 0; x < tile->width; x++) {
            const uint32_t ellipse = tile->surface[rst_in_tile(x, y)];
            if (ellipse == RST_NO_SPLAT && frame->mesh_depth) {
                continue;
            }
            if (ellipse != latest.ellipse) {
                latest = surface_of(frame, ellipse);
            }
            const size_t at = rst_in_frame(frame, tile, x, y);
            write_values(&frame->desc, &latest, at);
            if (frame->desc.outputs & (RST_OUTPUT_POSITIONS | RST_OUTPUT_FLOW)) {
                write_point(frame, &latest, at, tile->x + x + 0.5, tile->y + y + 0.5);
            }
        }
    }
}
