#include "texture/reference_sampler.h"

#include "raster/render_target.h"
#include "support/srgb.h"

reference_texture reference_texture_read(const rst_texture *texture, rst_texture_desc desc)
{
    reference_texture out = {desc};
    for (; rst_texture_get_level(texture, out.level_count, &out.sizes[out.level_count]);
         out.level_count++) {
        const rst_texture_level size = out.sizes[out.level_count];
        float *rgba = test_array((size_t)size.width * size.height * size.layer_count, 16);
        CHECK(rst_texture_read(texture, &(rst_texture_region){.level = out.level_count},
                               &(rst_pixel_layout){RST_FORMAT_RGBA32F}, rgba) == RST_OK,
              "level %d", out.level_count);
        out.levels[out.level_count] = rgba;
    }
    return out;
}

void reference_texture_free(reference_texture *texture)
{
    for (int level = 0; level < texture->level_count; level++) {
        free(texture->levels[level]);
    }
}

bool weights_by_alpha(const rst_texture_desc *desc)
{
    return desc->alpha == RST_TEXTURE_ALPHA_OPACITY ||
           (desc->alpha == RST_TEXTURE_ALPHA_DEFAULT && desc->srgb);
}

void cube_direction(int face, double u, double v, double out[3])
{
    const double s = 2 * u - 1, t = 2 * v - 1;
    const double directions[6][3] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t},
                                     {s, -1, -t}, {s, -t, 1},  {-s, -t, -1}};
    memcpy(out, directions[face], sizeof directions[0]);
}

static int cube_face(const double d[3], double uv[2])
{
    const double x = fabs(d[0]), y = fabs(d[1]), z = fabs(d[2]);
    const int axis = x >= y && x >= z ? 0 : y >= z ? 1 : 2;
    const int face = 2 * axis + (d[axis] < 0);
    const double st[6][2] = {{-d[2], -d[1]}, {d[2], -d[1]}, {d[0], d[2]},
                             {d[0], -d[2]},  {d[0], -d[1]}, {-d[0], -d[1]}};
    for (int i = 0; i < 2; i++) {
        uv[i] = (st[face][i] / fabs(d[axis]) + 1) / 2;
    }
    return face;
}

typedef struct lookup {
    const reference_texture *texture;
    const rst_sampler *sampler;
    double reference;
    bool nearest;
    double sum[4], color_weight;
} lookup;

static bool holds(rst_compare compare, double a, double b)
{
    const bool results[] = {
        [RST_COMPARE_LESS] = (a < b),        [RST_COMPARE_EQUAL] = a == b,
        [RST_COMPARE_LESS_EQUAL] = (a <= b), [RST_COMPARE_GREATER] = (a > b),
        [RST_COMPARE_NOT_EQUAL] = a != b,    [RST_COMPARE_GREATER_EQUAL] = (a >= b),
        [RST_COMPARE_ALWAYS] = true,
    };
    return results[compare];
}

static bool compares(const lookup *l)
{
    const rst_format format = l->texture->desc.format;
    return l->sampler->compare && (format == RST_FORMAT_R32F || format == RST_FORMAT_DEPTH);
}

static void add_color(lookup *l, const double rgba[4], double weight)
{
    const bool weighted =
        weights_by_alpha(&l->texture->desc) && !(l->sampler->flags & RST_SAMPLER_RAW);
    for (int k = 0; k < 3; k++) {
        double value = compares(l) ? holds(l->sampler->compare, l->reference, rgba[0]) : rgba[k];
        l->sum[k] += value * weight * (weighted ? rgba[3] : 1);
    }
    l->sum[3] += rgba[3] * weight;
    l->color_weight += weight * (weighted ? rgba[3] : 1);
}

static void add_texel(lookup *l, int level, const int at[3], double weight)
{
    const float *texel = reference_texel(l->texture, level, at[0], at[1], at[2]);
    double rgba[4] = {texel[0], texel[1], texel[2], texel[3]};
    for (int k = 0; l->texture->desc.srgb && !(l->sampler->flags & RST_SAMPLER_RAW) && k < 3; k++) {
        rgba[k] = srgb_to_linear(rgba[k]);
    }
    add_color(l, rgba, weight);
}

static void add_border(lookup *l, double weight)
{
    const rst_format format = l->texture->desc.format;
    const uint32_t color = l->sampler->border_color;
    const bool full = format == RST_FORMAT_RGBA8 || format == RST_FORMAT_RGBA32F;
    double rgba[4] = {channel_of(color, 2) / 255.0, channel_of(color, 1) / 255.0,
                      channel_of(color, 0) / 255.0, full ? channel_of(color, 3) / 255.0 : 1};
    for (int k = format == RST_FORMAT_RG32F ? 2 : 1; !full && k < 3; k++) {
        rgba[k] = format == RST_FORMAT_DEPTH ? rgba[0] : 0;
    }
    add_color(l, rgba, weight);
}

static int clamp(int value, int size)
{
    return value < 0 ? 0 : value >= size ? size - 1 : value;
}

/* A texel beyond an edge is the nearest one in the direction of its centre. */
static void add_cube_texel(lookup *l, int level, int x, int y, int face, double weight)
{
    const int size = l->texture->sizes[level].width;
    const int inside[3] = {clamp(x, size), clamp(y, size), face};
    if (l->sampler->flags & RST_SAMPLER_CUBE_SEAMS || l->nearest ||
        (x == inside[0] && y == inside[1])) {
        add_texel(l, level, inside, weight);
    } else if (x != inside[0] && y != inside[1]) {
        add_texel(l, level, inside, weight / 3);
        add_cube_texel(l, level, x, inside[1], face, weight / 3);
        add_cube_texel(l, level, inside[0], y, face, weight / 3);
    } else {
        double direction[3], uv[2];
        cube_direction(face, (x + 0.5) / size, (y + 0.5) / size, direction);
        const int next = cube_face(direction, uv);
        add_texel(l, level, (int[3]){(int)(uv[0] * size), (int)(uv[1] * size), next}, weight);
    }
}

/* -1 for the border. */
static int address(int index, int size, rst_address mode, bool nearest)
{
    const int phase = (index % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case RST_ADDRESS_WRAP:
        return phase % size;
    case RST_ADDRESS_MIRROR:
        return phase < size ? phase : 2 * size - 1 - phase;
    case RST_ADDRESS_CLAMP:
        return clamp(index, size);
    default:
        return index == clamp(index, size) || (nearest && mode == RST_ADDRESS_HALF_BORDER)
                   ? clamp(index, size)
                   : -1;
    }
}

static void add_level(lookup *l, int level, const double place[3], int face, double fraction)
{
    const rst_texture_type type = l->texture->desc.type;
    const int axes = type == RST_TEXTURE_1D ? 1 : type == RST_TEXTURE_3D ? 3 : 2;
    const rst_texture_level *size = &l->texture->sizes[level];
    const int sizes[3] = {size->width, size->height, size->layer_count};
    const rst_address modes[3] = {l->sampler->address_u, l->sampler->address_v,
                                  l->sampler->address_w};
    for (int corner = 0; corner < (l->nearest ? 1 : 1 << axes); corner++) {
        int at[3] = {0};
        double weight = fraction;
        for (int i = 0; i < axes; i++) {
            const bool clamped = modes[i] == RST_ADDRESS_HALF_BORDER;
            const double position =
                (clamped ? fmin(fmax(place[i], 0), 1) : place[i]) * sizes[i] - !l->nearest * 0.5;
            at[i] = (int)floor(position) + (corner >> i & 1);
            weight *= l->nearest ? 1 : 1 - fabs(position - at[i]);
            at[i] =
                type == RST_TEXTURE_CUBE ? at[i] : address(at[i], sizes[i], modes[i], l->nearest);
        }
        if (type == RST_TEXTURE_CUBE) {
            add_cube_texel(l, level, at[0], at[1], face, weight);
        } else if (at[0] < 0 || at[1] < 0 || at[2] < 0) {
            add_border(l, weight);
        } else {
            add_texel(l, level, at, weight);
        }
    }
}

/* HALF_BORDER clamps the grid's centre, and not each tap. */
static void add_pcf_grid(lookup *l, int level, const double place[3])
{
    const rst_sampler *given = l->sampler;
    rst_sampler sampler = *given;
    rst_address *modes[2] = {&sampler.address_u, &sampler.address_v};
    double center[2] = {place[0], place[1]};
    for (int i = 0; i < 2; i++) {
        if (*modes[i] == RST_ADDRESS_HALF_BORDER) {
            *modes[i] = RST_ADDRESS_BORDER;
            center[i] = fmin(fmax(center[i], 0), 1);
        }
    }
    l->sampler = &sampler;
    l->nearest = false;
    const int side = sampler.pcf_taps;
    for (int tap = 0; tap < side * side; tap++) {
        const int row = tap / side;
        const double moved[3] = {
            center[0] + (tap % side - (side - 1) / 2.0) / l->texture->sizes[level].width,
            center[1] + (row - (side - 1) / 2.0) / l->texture->sizes[level].height};
        add_level(l, level, moved, 0, 1.0 / (side * side));
    }
    l->sampler = given;
}

static void add_levels(lookup *l, const double place[3], int face, double lod)
{
    const rst_sampler *sampler = l->sampler;
    const int top = l->texture->level_count - 1;
    const int base = (int)fmin(sampler->base_level, top);
    const int last = sampler->level_count ? (int)fmin(base + sampler->level_count - 1, top) : top;
    lod = sampler->mip == RST_MIP_NONE ? 0 : sampler->mip == RST_MIP_NEAREST ? round(lod) : lod;
    lod = fmin(base + fmax(lod, 0), last);
    if (compares(l) && sampler->pcf_taps > 1 && l->texture->desc.type == RST_TEXTURE_2D) {
        add_pcf_grid(l, base, place);
        return;
    }
    for (int level = (int)lod; level <= (int)ceil(lod); level++) {
        add_level(l, level, place, face, 1 - fabs(lod - level));
    }
}

double reference_sample(const reference_texture *texture, const rst_sampler *sampler,
                        const double coords[4], double lod, double rgba[4])
{
    const bool is_cube = texture->desc.type == RST_TEXTURE_CUBE;
    double place[3] = {coords[0] / coords[3], coords[1] / coords[3], coords[2] / coords[3]};
    lookup l = {texture, sampler, is_cube ? coords[3] : place[2]};
    const int face = is_cube ? cube_face(coords, place) : 0;
    if (texture->desc.format == RST_FORMAT_DEPTH) {
        l.reference = fmin(fmax(l.reference, 0), 1);
    }
    lod += sampler->lod_bias;
    if (sampler->flags & RST_SAMPLER_CLAMP_LOD) {
        lod = fmin(fmax(lod, sampler->min_lod), sampler->max_lod);
    }
    l.nearest = lod <= 0 && sampler->magnify ? sampler->magnify == RST_MAGNIFY_POINT
                                             : sampler->filter == RST_FILTER_POINT;
    add_levels(&l, place, face, lod);
    const double sources[] = {l.sum[0] / l.color_weight,
                              l.sum[1] / l.color_weight,
                              l.sum[2] / l.color_weight,
                              l.sum[3],
                              0,
                              1};
    for (int k = 0; k < 4; k++) {
        rgba[k] = sources[sampler->swizzle[k] ? sampler->swizzle[k] - RST_SWIZZLE_RED : k];
    }
    return l.color_weight;
}
