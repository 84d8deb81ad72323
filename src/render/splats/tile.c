#include "render/splats/tile.h"

#include "camera/camera.h"

static size_t in_tile(int32_t x, int32_t y)
{
    const int32_t block =
        y / RST_SPLAT_BLOCK * (RST_SPLAT_TILE / RST_SPLAT_BLOCK) + x / RST_SPLAT_BLOCK;
    return (size_t)block * RST_SPLAT_BLOCK_PIXELS + y % RST_SPLAT_BLOCK * RST_SPLAT_BLOCK +
           x % RST_SPLAT_BLOCK;
}

static size_t in_frame(const rst_splat_frame *frame, const rst_splat_tile *tile, int32_t x,
                       int32_t y)
{
    return (size_t)(tile->y + y) * frame->view->camera.width + tile->x + x;
}

RST_INLINE void copy_pixels(const rst_splat_frame *frame, const rst_splat_tile *tile, void *to,
                            const void *from, bool into_tile)
{
    for (int32_t y = 0; y < tile->height; y++) {
        for (int32_t x = 0; x < tile->width; x += RST_SPLAT_BLOCK) {
            const size_t outer = in_frame(frame, tile, x, y), inner = in_tile(x, y);
            char *target = (char *)to + 4 * (into_tile ? inner : outer);
            const char *source = (const char *)from + 4 * (into_tile ? outer : inner);
            if (RST_LIKELY(x + RST_SPLAT_BLOCK <= tile->width)) {
                memcpy(target, source, (size_t)4 * RST_SPLAT_BLOCK);
            } else {
                memcpy(target, source, (size_t)4 * (tile->width - x));
            }
        }
    }
}

static void fill(uint32_t pixels[RST_SPLAT_TILE_PIXELS], uint32_t value)
{
    for (size_t i = 0; i < RST_SPLAT_TILE_PIXELS; i++) {
        pixels[i] = value;
    }
}

/* An anti-aliased edge colours pixels whose centres it misses. They take their neighbours' depth;
 * with none, as under a shadow on the ground, they lie behind all splats. */
static float nearest_neighbour(const rst_splat_frame *frame, int32_t x, int32_t y)
{
    const rst_frame_camera *camera = &frame->view->camera;
    float nearest = 0;
    for (int32_t row = RST_MAX(y - 1, 0); row <= RST_MIN(y + 1, camera->height - 1); row++) {
        for (int32_t at = RST_MAX(x - 1, 0); at <= RST_MIN(x + 1, camera->width - 1); at++) {
            const float depth = frame->desc.mesh_depth[(size_t)row * camera->width + at];
            nearest = depth > 0 && (depth < nearest || nearest == 0) ? depth : nearest;
        }
    }
    return nearest;
}

/* For colour, `pixels` must be loaded. Sets `has_meshes`. */
static void load_mesh_depth(const rst_splat_frame *frame, rst_splat_tile *tile, bool for_color)
{
    tile->has_meshes = false;
    for (size_t i = 0; i < RST_SPLAT_TILE_PIXELS; i++) {
        tile->mesh_depth[i] = FLT_MAX;
    }
    const double scale = 1 / frame->view->list->radius;
    for (int32_t y = 0; frame->desc.mesh_depth && y < tile->height; y++) {
        for (int32_t x = 0; x < tile->width; x++) {
            float depth = frame->desc.mesh_depth[in_frame(frame, tile, x, y)];
            const uint32_t alpha = for_color ? tile->pixels[in_tile(x, y)] >> 24 : 0;
            tile->has_meshes |= alpha > 0;
            if (depth == 0 && alpha > 0 && alpha < 255) {
                depth = nearest_neighbour(frame, tile->x + x, tile->y + y);
            }
            tile->mesh_depth[in_tile(x, y)] = depth > 0 ? (float)(depth * scale) : FLT_MAX;
        }
    }
}

static void draw_color(const rst_splat_frame *frame, rst_splat_tile *tile,
                       const rst_splat_blender *kernels)
{
    const rst_splat_desc *desc = &frame->desc;
    const uint32_t argb = desc->background;
    tile->background = (argb & 0xff00ff00) | (argb >> 16 & 255) | (argb & 255) << 16;
    tile->has_meshes = false;
    if (desc->mesh_depth) {
        fill(tile->pixels, 0);
        copy_pixels(frame, tile, tile->pixels, desc->arrays.pixels, true);
        load_mesh_depth(frame, tile, true);
    }
    if (tile->entry_count || tile->has_meshes) {
        kernels->blend(tile);
    } else {
        fill(tile->pixels, tile->background);
    }
    copy_pixels(frame, tile, desc->arrays.pixels, tile->pixels, false);
}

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

typedef struct surface {
    uint32_t ellipse, id;
    float depth;
    rst_vec3 normal;
} surface;

static surface surface_of(const rst_splat_frame *frame, uint32_t ellipse)
{
    surface found = {ellipse};
    if (ellipse != RST_NO_SPLAT) {
        const rst_splat_cloud *cloud = rst_splat_cloud_of(frame, ellipse);
        found.id = cloud->item->id;
        found.depth = (float)(frame->projection.depths[ellipse] * frame->view->list->radius);
        if (frame->desc.arrays.normals) {
            found.normal = normal_of(frame, cloud, ellipse - cloud->first);
        }
    }
    return found;
}

static void draw_surfaces(const rst_splat_frame *frame, rst_splat_tile *tile,
                          const rst_splat_blender *kernels)
{
    load_mesh_depth(frame, tile, false);
    kernels->find_surface(tile);
    const rst_frame_arrays *arrays = &frame->desc.arrays;
    surface latest = {RST_NO_SPLAT};
    for (int32_t y = 0; y < tile->height; y++) {
        for (int32_t x = 0; x < tile->width; x++) {
            const uint32_t ellipse = tile->surface[in_tile(x, y)];
            if (ellipse == RST_NO_SPLAT && frame->desc.mesh_depth) {
                continue;
            }
            latest = ellipse == latest.ellipse ? latest : surface_of(frame, ellipse);
            const size_t at = in_frame(frame, tile, x, y);
            if (arrays->depth) {
                arrays->depth[at] = latest.depth;
            }
            if (arrays->ids) {
                arrays->ids[at] = latest.id;
            }
            if (arrays->normals) {
                arrays->normals[at] = latest.normal;
            }
        }
    }
}

void rst_splat_draw_tile(const rst_splat_frame *frame, rst_splat_tile *tile)
{
    const rst_splat_blender *kernels =
        RST_SELECT_KERNELS(rst_splat_blend, rst_context_isa(frame->view->list->ctx));
    const rst_frame_arrays *arrays = &frame->desc.arrays;
    if (arrays->pixels) {
        draw_color(frame, tile, kernels);
    }
    if (arrays->depth || arrays->ids || arrays->normals) {
        draw_surfaces(frame, tile, kernels);
    }
}
