/* The loops of the ambient occlusion; occlusion.h has the method.
 *
 * A place along a ray has a slope: how far it stands out toward the eye, over how far it is away.
 * Closeness is linear on the screen, so that is (its closeness - the texel's) * c / the step's
 * length, where c is the focal length, times the texel's depth in perspective. Sectors are even
 * steps of slope / (1 + |slope|), which runs from -1 to 1 and needs no trigonometry. */
#include "render/passes/occlusion.h"
#include "render/shading/surface.h"

#define SECTOR_SCALE (0.5f * (RST_SECTORS - 1))
#define SECTOR_ROUGHNESS 0.4f /* blurs the environment to about the gap between two rays */
#define TABLE_RANGE 30000.0f  /* of a ray's greatest sum, which must fit 16 bits */
#define SLOPE_BIAS 0.05f      /* keeps a flat surface's rounding from hiding it */
#define MOST_HIDDEN 0.98f     /* some light always finds a way in, and so can bounce */
#define FAINT_CHANGE 0.1f     /* of the light on a texel; what differs more is not smoothed */

enum {
    RAY_COUNT = RST_OCCLUSION_LAYERS * RST_OCCLUSION_RAYS,
    FILTER_PAIRS = 4
};

/* The cosine and sine of the angle to the eye, at a place among a ray's sectors. */
RST_INLINE void sector_angle(vfloat place, float dither, vfloat *cosine, vfloat *sine)
{
    const vfloat t = vf_clamp((place - dither) * (1 / SECTOR_SCALE) - 1.0f, -1, 1),
                 across = 1.0f - vf_abs(t);
    const vfloat inverse = 1.0f / vf_sqrt(t * t + across * across);
    *cosine = t * inverse;
    *sine = across * inverse;
}

typedef struct sector_weights {
    float cosines[RST_SECTORS], sines[RST_SECTORS]; /* times the solid angle */
    float light[RST_SECTORS];
} sector_weights;

static void measure_sectors(const rst_occlusion_job *job, const rst_occlusion_ray *ray,
                            sector_weights *out)
{
    const vvec3 across = v3_add_scaled(v3_scale(v3_splat(job->right), vf_splat(ray->x)),
                                       v3_splat(job->up), vf_splat(-ray->y));
    channel directions[3], roughness, light[3];
    EACH_VECTOR(i, RST_SECTORS)
    {
        const vfloat middle = vf_from_int(vi_ramp() + (int32_t)i) + 1.0f;
        vfloat low, high, cosine, sine;
        sector_angle(middle - 0.5f, ray->dither, &low, &sine);
        sector_angle(middle + 0.5f, ray->dither, &high, &sine);
        sector_angle(middle, ray->dither, &cosine, &sine);
        vf_store(out->cosines + i, cosine * (high - low));
        vf_store(out->sines + i, sine * (high - low));
        put3(directions, i,
             v3_add_scaled(v3_scale(across, sine), v3_splat(job->lighting->eye.back), cosine));
        put(&roughness, i, vf_splat(SECTOR_ROUGHNESS));
    }
    RST_KERNEL(rst_sample_environment)
    (&job->lighting->environment, RST_SECTORS, directions, &roughness, NULL, light);
    EACH_VECTOR(i, RST_SECTORS)
    {
        vf_store(out->light + i,
                 v3_dot(get3(light, i), v3_splat((rst_vec3){0.2126f, 0.7152f, 0.0722f})));
    }
}

static void fill_table(const sector_weights *weights, float scale, bool by_light,
                       int32_t table[RST_SECTORS / 4][16])
{
    for (int sector = 0; sector < RST_SECTORS; sector++) {
        const float weight = by_light ? weights->light[sector] * scale : scale;
        const int32_t packed = (int32_t)(weights->cosines[sector] * weight) * 65536 +
                               (int32_t)(weights->sines[sector] * weight);
        int32_t *sets = table[sector / 4];
        sets[0] = 0;
        for (int bit = 1 << sector % 4, set = 0; set < bit; set++) {
            sets[bit + set] = sets[set] + packed;
        }
    }
}

static void weigh_sectors(rst_occlusion_job *job)
{
    sector_weights weights[RAY_COUNT];
    float greatest = 1e-30f;
    for (int i = 0; i < RAY_COUNT; i++) {
        measure_sectors(job, &job->rays[i], &weights[i]);
        float sum = 0;
        for (int k = 0; k < RST_SECTORS; k++) {
            sum += weights[i].light[k] * (fabsf(weights[i].cosines[k]) + weights[i].sines[k]);
        }
        greatest = RST_MAX(greatest, sum);
    }
    for (int i = 0; i < RAY_COUNT; i++) {
        fill_table(&weights[i], TABLE_RANGE / greatest, greatest < INFINITY, job->rays[i].light);
        fill_table(&weights[i], TABLE_RANGE / 2, false, job->rays[i].solid_angle);
    }
}

/* Of texel (x, y) of the picture. */
RST_INLINE ptrdiff_t layered_index(rst_layered_size size, int32_t x, int32_t y)
{
    return ((ptrdiff_t)((y & 3) * 4 + (x & 3)) * size.rows + (y >> 2)) * size.stride + (x >> 2);
}

/* A surface is as thick as the gap to the nearest back face, if that is its own. Otherwise it is a
 * sheet. */
static void deinterleave(void *argument, size_t row, int worker)
{
    (void)worker;
    const rst_occlusion_job *job = argument;
    const rst_layered_size size = job->input;
    for (int32_t layer = 0; layer < RST_OCCLUSION_LAYERS; layer++) {
        const int32_t y = 4 * (int32_t)row + layer / 4;
        const ptrdiff_t start = layered_index(size, layer % 4, y);
        const bool last = layer == RST_OCCLUSION_LAYERS - 1 && (int32_t)row == size.rows - 1;
        for (int32_t x = size.columns - size.stride; x < (last ? size.stride : size.columns); x++) {
            const bool inside = x >= 0 && x < size.columns;
            const size_t from = inside ? (size_t)(y * size.columns + x) * 4 + layer % 4 : 0;
            const float front = inside ? job->drawn_front[from] : 0, back = job->drawn_back[from];
            const float far = job->drawn_items[0][from] == job->drawn_items[1][from] && back < front
                                  ? back
                                  : front;
            job->front[start + x] =
                front > 0 ? front * job->z_scale + job->z_offset : RST_NO_SURFACE;
            job->back[start + x] = front > 0 ? far * job->z_scale + job->z_offset : RST_NO_SURFACE;
            job->albedo[start + x] = job->drawn_albedo[from];
        }
    }
}

/* A vector of texels in one layer, and the plane of each. */
typedef struct receiver {
    int32_t x, y; /* of the first, in the picture */
    vfloat closeness, dx, dy;
    vfloat scale; /* from closeness over texels to a slope */
    vmask present;
} receiver;

RST_INLINE vfloat front_at(const rst_occlusion_job *job, const receiver *r, int32_t dx, int32_t dy)
{
    return vf_load(job->front + layered_index(job->input, r->x + dx, r->y + dy));
}

/* The difference on the side that is straighter, which at an edge is the surface's own. */
RST_INLINE vfloat find_gradient(const rst_occlusion_job *job, const receiver *r, int32_t dx,
                                int32_t dy)
{
    vfloat steps[2], bends[2];
    for (int side = 0; side < 2; side++) {
        const int32_t sign = side ? 1 : -1;
        const vfloat near = front_at(job, r, sign * dx, sign * dy),
                     far = front_at(job, r, 2 * sign * dx, 2 * sign * dy);
        steps[side] = near - r->closeness;
        bends[side] = vf_abs(far - near - steps[side]) + 0.01f * vf_abs(steps[side]);
    }
    const vfloat gradient = vf_select(vf_less(bends[0], bends[1]), -steps[0], steps[1]);
    return vf_select(vf_less(vf_abs(gradient * r->scale), vf_splat(50)), gradient, vf_splat(0));
}

/* False if none of them shows a surface. */
RST_INLINE bool find_receiver(const rst_occlusion_job *job, int32_t x, int32_t y, receiver *r)
{
    r->x = x;
    r->y = y;
    r->closeness = front_at(job, r, 0, 0);
    r->present = vf_less(vf_splat(RST_NO_SURFACE), r->closeness);
    if (!vm_any(r->present)) {
        return false;
    }
    r->scale = job->lighting->eye.orthographic ? vf_splat(job->focal_length)
                                               : job->focal_length / r->closeness;
    r->dx = find_gradient(job, r, 1, 0);
    r->dy = find_gradient(job, r, 0, 1);
    return true;
}

/* The sectors above a slope. */
RST_INLINE vuint sectors_above(vfloat slope, float dither)
{
    const vfloat place = slope / (1.0f + vf_abs(slope)) * SECTOR_SCALE + (SECTOR_SCALE + dither);
    return (vuint)vi_splat(-1) << ((vuint)vi_truncate(place) & (RST_SECTORS - 1));
}

RST_INLINE vfloat count_bits(vuint bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return vf_from_int((vint)(((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24));
}

/* The normal is (-tangent, 1) in the ray's plane, so the cosine to it is cos - tangent * sin. */
RST_INLINE vfloat weigh(const int32_t table[RST_SECTORS / 4][16], vuint sectors, vfloat tangent)
{
    vint sum = vi_splat(0);
    RST_UNROLL
    for (int group = 0; group < RST_SECTORS / 4; group++) {
        sum += vi_lookup16(table[group], (vint)(sectors >> 4 * group & 15));
    }
    return vf_positive(vf_from_int(sum >> 16) - tangent * vf_from_int(sum & 0xffff));
}

RST_INLINE void march_ray(const rst_occlusion_job *job, const receiver *r,
                          const rst_occlusion_ray *ray, vfloat sums[RST_SUM_COUNT])
{
    const vfloat tangent = (r->dx * ray->x + r->dy * ray->y) * r->scale;
    const vuint hemisphere =
        sectors_above(tangent + SLOPE_BIAS * (1.0f + vf_abs(tangent)), ray->dither);
    const float shrink = 1 / job->growth;
    vuint open = hemisphere;
    vvec3 albedo = v3_grey(vf_splat(0));
    vfloat grey = vf_splat(0);
    for (const rst_occlusion_step *step = ray->steps; step < ray->steps + RST_OCCLUSION_STEPS;
         step++) {
        if ((uint32_t)(r->y + step->dy) >= 4 * (uint32_t)job->input.rows) {
            break;
        }
        /* A step is rounded to a texel, so its slope is taken relative to the receiver's plane. */
        const ptrdiff_t at = layered_index(job->input, r->x + step->dx, r->y + step->dy);
        const vfloat plane = r->closeness + r->dx * (float)step->dx + r->dy * (float)step->dy;
        const vfloat scale = r->scale * step->inverse_length;
        const vfloat top = (vf_load(job->front + at) - plane) * scale;
        if (!vm_any(vm_and(r->present, vf_less(vf_splat(SLOPE_BIAS), top)))) {
            continue;
        }
        /* What it finds reaches on to the next step. */
        const vfloat back = (vf_load(job->back + at) - plane) * scale + tangent;
        const vfloat bottom = vf_min(back * shrink, back * job->growth);
        const vuint hidden =
            open & sectors_above(bottom, ray->dither) & ~sectors_above(top + tangent, ray->dither);
        const vuint found =
            (vuint)vi_select(vf_less(vf_splat(SLOPE_BIAS), top), (vint)hidden, vi_splat(0));
        open ^= found;
        const vfloat weight = count_bits(found);
        const vint color = vi_load(job->albedo + at);
        albedo = v3_add_scaled(albedo,
                               (vvec3){vf_from_int(color & 255), vf_from_int(color >> 8 & 255),
                                       vf_from_int(color >> 16 & 255)},
                               weight);
        grey += vf_from_int((vint)((vuint)color >> 24)) * weight;
    }
    const vuint hidden = hemisphere ^ open;
    const vfloat solid_angle = weigh(ray->solid_angle, hidden, tangent);
    const vfloat per_sector = solid_angle / vf_max(count_bits(hidden), vf_splat(1));
    sums[RST_SUM_HIDDEN_LIGHT] += weigh(ray->light, hidden, tangent);
    sums[RST_SUM_ALL_LIGHT] += weigh(ray->light, hemisphere, tangent);
    sums[RST_SUM_HIDDEN] += solid_angle;
    sums[RST_SUM_ALL] += weigh(ray->solid_angle, hemisphere, tangent);
    const vfloat colors[4] = {albedo.x, albedo.y, albedo.z, grey};
    RST_UNROLL
    for (int c = 0; c < 4; c++) {
        sums[RST_SUM_SENT + c] += colors[c] * per_sector;
    }
}

static void march(void *argument, size_t task, int worker)
{
    (void)worker;
    const rst_occlusion_job *job = argument;
    const int32_t row = (int32_t)task;
    const int32_t shift = 4 * (job->border - 1);
    for (int32_t layer = 0; layer < RST_OCCLUSION_LAYERS; layer++) {
        for (int32_t column = 0; column < job->output.columns; column += RST_LANES) {
            const int32_t x = 4 * column + layer % 4, y = 4 * row + layer / 4;
            vfloat sums[RST_SUM_COUNT] = {0};
            receiver r;
            if (find_receiver(job, x + shift, y + shift, &r)) {
                for (int k = 0; k < RST_OCCLUSION_RAYS; k++) {
                    march_ray(job, &r, &job->rays[layer * RST_OCCLUSION_RAYS + k], sums);
                }
            }
            RST_UNROLL
            for (int i = 0; i < RST_SUM_COUNT; i++) {
                vf_store(job->sums[i] + layered_index(job->output, x, y),
                         vf_select(r.present, sums[i], vf_splat(0)));
            }
        }
    }
}

/* A tent of 7 x 7 texels holds each layer equally. Those off the receiver's plane count less. */
RST_INLINE void gather_sums(const rst_occlusion_job *job, const receiver *r,
                            vfloat sums[RST_SUM_COUNT])
{
    const int32_t shift = 4 * (job->border - 1);
    for (int32_t dy = -3; dy <= 3; dy++) {
        for (int32_t dx = -3; dx <= 3; dx++) {
            const vfloat plane = r->closeness + r->dx * (float)dx + r->dy * (float)dy;
            const vfloat off = (front_at(job, r, dx, dy) - plane) * r->scale;
            const float tent = (float)((4 - RST_MAX(dx, -dx)) * (4 - RST_MAX(dy, -dy))) / 16;
            const vfloat weight = tent * vf_positive(1.0f - 0.5f * off * off);
            const ptrdiff_t at = layered_index(job->output, r->x + dx - shift, r->y + dy - shift);
            RST_UNROLL
            for (int i = 0; i < RST_SUM_COUNT; i++) {
                sums[i] += weight * vf_load(job->sums[i] + at);
            }
        }
    }
}

RST_INLINE vuint to_fraction(vfloat value)
{
    return (vuint)vi_round(value * 65535.0f);
}

RST_INLINE vuint to_high_half(vfloat value)
{
    return ((vuint)value + 0x8000) >> 16;
}

/* What hides the part h of the hemisphere is itself about as open as the receiver, and gets the
 * light that bounces between them. With albedo a it sends h a (1 - h) / (1 - h a) of the mean
 * light, so a white scene in uniform light stays white. */
RST_INLINE void find_values(const vfloat sums[RST_SUM_COUNT], vfloat values[RST_OCCLUSION_VALUES])
{
    const vfloat per_all = MOST_HIDDEN / vf_max(sums[RST_SUM_ALL], vf_splat(1));
    const vfloat open = 1.0f - vf_min(sums[RST_SUM_HIDDEN] * per_all, vf_splat(MOST_HIDDEN));
    const vfloat returned = vf_min(sums[RST_SUM_ALBEDO] * per_all * (1.0f / 255), 1.0f - open);
    const vfloat per_sent = open * per_all * (RST_OCCLUDER_RANGE / 255) / (1.0f - returned);
    values[0] = 1.0f - MOST_HIDDEN * vf_saturate(sums[RST_SUM_HIDDEN_LIGHT] /
                                                 vf_max(sums[RST_SUM_ALL_LIGHT], vf_splat(1)));
    for (int c = 0; c < 3; c++) {
        values[1 + c] = sums[RST_SUM_SENT + c] * per_sent;
    }
}

RST_INLINE vfloat brightness(const vfloat values[RST_OCCLUSION_VALUES])
{
    return values[0] + values[2];
}

/* The filter of occlusion.h, in the direction (dx, dy), for the texels from (x, y) of the frame. */
RST_INLINE void smooth(const rst_occlusion_job *job, const receiver *r, float *const from[],
                       int32_t x, int32_t y, int32_t dx, int32_t dy,
                       vfloat values[RST_OCCLUSION_VALUES])
{
    const vint place = dx ? vi_ramp() * 4 + x : vi_splat(y);
    const int32_t size = 4 * ((dx ? job->input.columns : job->input.rows) - 2 * job->border);
    const vint room = vi_min(place, size - 1 - place);
    vfloat own[RST_OCCLUSION_VALUES], total = vf_splat(1);
    RST_UNROLL
    for (int c = 0; c < RST_OCCLUSION_VALUES; c++) {
        values[c] = own[c] = vf_load(from[c] + layered_index(job->output, x + 4, y + 4));
    }
    const vfloat per_change = 1.0f / (FAINT_CHANGE * brightness(own));
    vmask flat = r->present;
    for (int32_t k = 1; k <= FILTER_PAIRS; k++) {
        const int32_t far = k * job->filter_step;
        flat = vm_and(flat, vi_less(vi_splat(far - 1), room));
        if (!vm_any(flat)) {
            break;
        }
        const vfloat plane = r->dx * (float)(far * dx) + r->dy * (float)(far * dy);
        const vfloat off = vf_abs(front_at(job, r, far * dx, far * dy) - r->closeness - plane) +
                           vf_abs(front_at(job, r, -far * dx, -far * dy) - r->closeness + plane);
        flat = vm_and(flat, vf_less(off * r->scale, vf_splat(1)));
        const ptrdiff_t after = layered_index(job->output, x + 4 + far * dx, y + 4 + far * dy),
                        before = layered_index(job->output, x + 4 - far * dx, y + 4 - far * dy);
        vfloat means[RST_OCCLUSION_VALUES];
        RST_UNROLL
        for (int c = 0; c < RST_OCCLUSION_VALUES; c++) {
            means[c] = vf_select(
                flat, 0.5f * (vf_load(from[c] + after) + vf_load(from[c] + before)), own[c]);
        }
        const vfloat change = (brightness(means) - brightness(own)) * per_change;
        const float tent = 2 - (float)k * (2.0f / (FILTER_PAIRS + 1));
        const vfloat weight =
            vf_select(flat, tent * vf_positive(1.0f - change * change), vf_splat(0));
        total += weight;
        RST_UNROLL
        for (int c = 0; c < RST_OCCLUSION_VALUES; c++) {
            values[c] += weight * means[c];
        }
    }
    const vfloat inverse = 1.0f / total;
    RST_UNROLL
    for (int c = 0; c < RST_OCCLUSION_VALUES; c++) {
        values[c] *= inverse;
    }
}

RST_INLINE void pack_texels(const rst_occlusion_job *job, const receiver *r,
                            const vfloat values[RST_OCCLUSION_VALUES], vfloat fields[4])
{
    const rst_vec3 mean = job->lighting->environment.mean;
    const vvec3 facing = v3_unit((vvec3){-r->dx * r->scale, r->dy * r->scale, vf_splat(1)});
    fields[1] = (vfloat)to_fraction(values[0]);
    fields[2] = (vfloat)(to_high_half(values[1] * mean.x) | to_high_half(values[2] * mean.y) << 16);
    fields[3] = (vfloat)(to_high_half(values[3] * mean.z) |
                         (vuint)vi_round(facing.x * 127.0f + 128.0f) << 16 |
                         (vuint)vi_round(facing.y * 127.0f + 128.0f) << 24);
}

typedef enum filter {
    BLUR,
    SMOOTH_ROWS,
    SMOOTH_COLUMNS,
} filter;

/* For the vector of texels from (x, y) of the frame. */
RST_INLINE void filter_texels(filter which, const rst_occlusion_job *job, int32_t x, int32_t y)
{
    vfloat values[RST_OCCLUSION_VALUES] = {0}, fields[4] = {0};
    receiver r;
    if (find_receiver(job, x + 4 * job->border, y + 4 * job->border, &r)) {
        if (which == BLUR) {
            vfloat sums[RST_SUM_COUNT] = {0};
            gather_sums(job, &r, sums);
            find_values(sums, values);
        } else if (which == SMOOTH_ROWS) {
            smooth(job, &r, job->values, x, y, 1, 0, values);
        } else {
            smooth(job, &r, job->sums, x, y, 0, 1, values);
            pack_texels(job, &r, values, fields);
        }
    }
    if (which == SMOOTH_COLUMNS) {
        fields[0] = r.closeness;
        vf_store_records(job->texels + (size_t)y * job->texel_stride + x, 4 * sizeof *job->texels,
                         fields);
        return;
    }
    float *const *to = which == BLUR ? job->values : job->sums;
    for (int c = 0; c < RST_OCCLUSION_VALUES; c++) {
        vf_store(to[c] + layered_index(job->output, x + 4, y + 4), values[c]);
    }
}

RST_INLINE void filter_row(filter which, const rst_occlusion_job *job, size_t row)
{
    const int32_t columns = job->input.columns - 2 * job->border;
    for (int32_t layer = 0; layer < RST_OCCLUSION_LAYERS; layer++) {
        for (int32_t column = 0; column < columns; column += RST_LANES) {
            filter_texels(which, job, 4 * column + layer % 4, 4 * (int32_t)row + layer / 4);
        }
    }
}

static void blur(void *job, size_t row, int worker)
{
    (void)worker;
    filter_row(BLUR, job, row);
}

static void smooth_rows(void *job, size_t row, int worker)
{
    (void)worker;
    filter_row(SMOOTH_ROWS, job, row);
}

static void smooth_columns(void *job, size_t row, int worker)
{
    (void)worker;
    filter_row(SMOOTH_COLUMNS, job, row);
}

const rst_occlusion_kernels RST_KERNEL(rst_occlude) = {weigh_sectors, deinterleave, march,
                                                       blur,          smooth_rows,  smooth_columns};
