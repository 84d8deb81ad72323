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

/* The padding that starts at `first`. It is longer than a vector. */
static void clear_padding(const rst_occlusion_job *job, ptrdiff_t first)
{
    const int32_t count = job->input.stride - job->input.columns;
    for (int32_t i = 0; i < count; i += RST_LANES) {
        const ptrdiff_t at = first + RST_MIN(i, count - RST_LANES);
        vf_store(job->front + at, vf_splat(RST_NO_SURFACE));
        vf_store(job->back + at, vf_splat(RST_NO_SURFACE));
        vi_store(job->albedo + at, vi_splat(0));
    }
}

static RST_NOINLINE void load_four_layers(vfloat layers[4], const void *drawn, size_t first)
{
    vf_load_records(layers, (vaddresses){(const float *)drawn + first, 4 * sizeof(float)});
}

/* A surface is as thick as the gap to the nearest back face, if that is its own. Otherwise it is a
 * sheet. */
static void deinterleave_vector(const rst_occlusion_job *job, int32_t x, int32_t y)
{
    const size_t first = (size_t)y * 4 * job->input.columns + x;
    vfloat fronts[4], backs[4], items[2][4], albedos[4];
    load_four_layers(fronts, job->drawn_front, first);
    load_four_layers(backs, job->drawn_back, first);
    load_four_layers(items[0], job->drawn_items[0], first);
    load_four_layers(items[1], job->drawn_items[1], first);
    load_four_layers(albedos, job->drawn_albedo, first);
    for (int32_t k = 0; k < 4; k++) {
        const vmask own =
            vm_and(vi_equal((vint)items[0][k], (vint)items[1][k]), vf_less(backs[k], fronts[k]));
        const vfloat far = vf_select(own, backs[k], fronts[k]), none = vf_splat(RST_NO_SURFACE);
        const vmask present = vf_less(vf_splat(0), fronts[k]);
        const ptrdiff_t at = rst_layered_index(job->input, x + k, y);
        vf_store(job->front + at,
                 vf_select(present, fronts[k] * job->z_scale + job->z_offset, none));
        vf_store(job->back + at, vf_select(present, far * job->z_scale + job->z_offset, none));
        vf_store(job->albedo + at, albedos[k]);
    }
}

static void deinterleave(void *argument, size_t row, int worker)
{
    (void)worker;
    const rst_occlusion_job *job = argument;
    const rst_layered_size size = job->input;
    if (row == 0) {
        clear_padding(job, size.columns - size.stride);
    }
    for (int32_t y = 4 * (int32_t)row; y < 4 * (int32_t)row + 4; y++) {
        for (int32_t x = 0; x < 4 * size.columns; x += 4 * RST_LANES) {
            deinterleave_vector(job, x, y);
        }
        for (int32_t k = 0; k < 4; k++) { /* over what the last vector has spilled */
            clear_padding(job, rst_layered_index(size, k, y) + size.columns);
        }
    }
}

/* A vector of texels in one layer, and the plane of each. */
typedef struct receiver {
    int32_t x, y; /* of the first, in the picture */
    ptrdiff_t at; /* its index in the input */
    vfloat closeness, dx, dy;
    vfloat scale; /* from closeness over texels to a slope */
    vmask present;
} receiver;

RST_INLINE vfloat front_at(const rst_occlusion_job *job, const receiver *r, int32_t dx, int32_t dy)
{
    return vf_load(job->front + rst_layered_index(job->input, r->x + dx, r->y + dy));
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
    r->at = rst_layered_index(job->input, x, y);
    r->closeness = vf_load(job->front + r->at);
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

/* In both halves of each lane. */
RST_INLINE vushort count_bits(vuint bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    const vuint halves =
        (vuint)vs_dot_bytes((vbyte)((bits + (bits >> 4)) & 0x0f0f0f0f), (vbyte)vs_splat(0x0101));
    return (vushort)(halves + (halves << 16 | halves >> 16));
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

/* What a step finds above the receivers' planes. The loops that fill it in are short and apart, so
 * that the CPU can overlap their iterations. */
typedef struct occluder {
    vfloat plane, scale, top;
    vuint sectors;
    ptrdiff_t at;
} occluder;

/* Returns how many steps have found any. */
RST_INLINE size_t find_occluders(const rst_occlusion_job *job, const receiver *r,
                                 const rst_occlusion_ray *ray, occluder *restrict out)
{
    size_t count = 0;
    for (const rst_occlusion_step *step = ray->steps; step < ray->steps + RST_OCCLUSION_STEPS;
         step++) {
        if ((uint32_t)(r->y + step->rows) >= 4 * (uint32_t)job->input.rows) {
            break;
        }
        /* A step is rounded to a texel, so its slope is taken relative to the receiver's plane. */
        const ptrdiff_t at = r->at + step->offset;
        const vfloat plane = r->closeness + r->dx * step->dx + r->dy * step->dy;
        const vfloat scale = r->scale * step->inverse_length;
        const vfloat top = (vf_load(job->front + at) - plane) * scale;
        out[count].plane = plane;
        out[count].scale = scale;
        out[count].top = top;
        out[count].at = at;
        count += vm_any(vm_and(r->present, vf_less(vf_splat(SLOPE_BIAS), top)));
    }
    return count;
}

RST_INLINE void find_sectors(const rst_occlusion_job *job, vfloat tangent, float dither,
                             occluder *restrict found, size_t count)
{
    const float shrink = 1 / job->growth;
    for (occluder *o = found; o < found + count; o++) {
        /* What a step finds reaches on to the next. */
        const vfloat back = (vf_load(job->back + o->at) - o->plane) * o->scale + tangent;
        const vfloat bottom = vf_min(back * shrink, back * job->growth);
        const vuint between =
            sectors_above(bottom, dither) & ~sectors_above(o->top + tangent, dither);
        o->sectors =
            (vuint)vi_select(vf_less(vf_splat(SLOPE_BIAS), o->top), (vint)between, vi_splat(0));
    }
}

RST_INLINE void add_ray(const rst_occlusion_job *job, const receiver *r,
                        const rst_occlusion_ray *ray, occluder *restrict found, size_t count,
                        vfloat sums[RST_SUM_COUNT])
{
    const vfloat tangent = (r->dx * ray->x + r->dy * ray->y) * r->scale;
    const vuint hemisphere =
        sectors_above(tangent + SLOPE_BIAS * (1.0f + vf_abs(tangent)), ray->dither);
    find_sectors(job, tangent, ray->dither, found, count);
    sums[RST_SUM_ALL_LIGHT] += weigh(ray->light, hemisphere, tangent);
    sums[RST_SUM_ALL] += weigh(ray->solid_angle, hemisphere, tangent);
    if (!count) {
        return;
    }
    vuint open = hemisphere;
    vushort red_blue = {0}, green_grey = {0}, sectors = {0}; /* summed over the hidden sectors */
    for (const occluder *o = found; o < found + count; o++) {
        const vushort weight = count_bits(open & o->sectors);
        const vushort color = (vushort)vi_load(job->albedo + o->at);
        open &= ~o->sectors;
        red_blue += (color & 255) * weight;
        green_grey += (color >> 8) * weight;
        sectors += weight;
    }
    const vuint hidden = hemisphere ^ open;
    const vfloat solid_angle = weigh(ray->solid_angle, hidden, tangent);
    const vfloat per_sector = solid_angle / vf_max(vf_from_int((vint)sectors >> 16), vf_splat(1));
    sums[RST_SUM_HIDDEN_LIGHT] += weigh(ray->light, hidden, tangent);
    sums[RST_SUM_HIDDEN] += solid_angle;
    const vint colors[4] = {(vint)red_blue & 0xffff, (vint)green_grey & 0xffff,
                            (vint)red_blue >> 16, (vint)green_grey >> 16};
    RST_UNROLL
    for (int c = 0; c < 4; c++) {
        sums[RST_SUM_SENT + c] += vf_from_int(colors[c]) * per_sector;
    }
}

RST_INLINE void march_rays(const rst_occlusion_job *job, const receiver *r,
                           const rst_occlusion_ray *rays, vfloat sums[RST_SUM_COUNT])
{
    occluder found[RST_OCCLUSION_RAYS][RST_OCCLUSION_STEPS];
    size_t counts[RST_OCCLUSION_RAYS];
    for (int k = 0; k < RST_OCCLUSION_RAYS; k++) {
        counts[k] = find_occluders(job, r, &rays[k], found[k]);
    }
    for (int k = 0; k < RST_OCCLUSION_RAYS; k++) {
        add_ray(job, r, &rays[k], found[k], counts[k], sums);
    }
}

static void march(void *argument, size_t task, int worker)
{
    (void)worker;
    const rst_occlusion_job *job = argument;
    const int32_t row = (int32_t)task;
    const int32_t shift = 4 * (job->border - 1);
    for (int32_t column = 0; column < job->output.columns; column += RST_LANES) {
        for (int32_t layer = 0; layer < RST_OCCLUSION_LAYERS; layer++) {
            const int32_t x = 4 * column + layer % 4, y = 4 * row + layer / 4;
            vfloat sums[RST_SUM_COUNT] = {0};
            receiver r;
            if (find_receiver(job, x + shift, y + shift, &r)) {
                march_rays(job, &r, &job->rays[layer * RST_OCCLUSION_RAYS], sums);
            }
            RST_UNROLL
            for (int i = 0; i < RST_SUM_COUNT; i++) {
                vf_store(job->sums[i] + rst_layered_index(job->output, x, y),
                         vf_select(r.present, sums[i], vf_splat(0)));
            }
        }
    }
}

/* Texels off the receiver's plane count less. `at` is its own index in the output. */
RST_INLINE void gather_sums(const rst_occlusion_job *job, const receiver *r, ptrdiff_t at,
                            vfloat sums[RST_SUM_COUNT])
{
    const rst_blur_tap *taps = job->blur_taps[(r->y & 3) * 4 + (r->x & 3)];
    const float *fronts = job->front + r->at, *from[RST_SUM_COUNT];
    RST_UNROLL
    for (int i = 0; i < RST_SUM_COUNT; i++) {
        from[i] = job->sums[i] + at;
    }
    for (const rst_blur_tap *tap = taps; tap < taps + RST_BLUR_TAPS; tap++) {
        const vfloat plane = r->closeness + r->dx * tap->dx + r->dy * tap->dy;
        const vfloat off = (vf_load(fronts + tap->input_offset) - plane) * r->scale;
        const vfloat weight = tap->weight * vf_positive(1.0f - 0.5f * off * off);
        RST_UNROLL
        for (int i = 0; i < RST_SUM_COUNT; i++) {
            sums[i] += weight * vf_load(from[i] + tap->output_offset);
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
        values[c] = own[c] = vf_load(from[c] + rst_layered_index(job->output, x + 4, y + 4));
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
        const ptrdiff_t after = rst_layered_index(job->output, x + 4 + far * dx, y + 4 + far * dy),
                        before = rst_layered_index(job->output, x + 4 - far * dx, y + 4 - far * dy);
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
            gather_sums(job, &r, rst_layered_index(job->output, x + 4, y + 4), sums);
            find_values(sums, values);
        } else if (which == SMOOTH_ROWS) {
            smooth(job, &r, job->values, x, y, 1, 0, values);
        } else {
            smooth(job, &r, job->sums, x, y, 0, 1, values);
            pack_texels(job, &r, values, fields);
        }
    }
    /* Lanes without a surface get the same whether or not their vector was skipped. */
    vfloat *results = which == SMOOTH_COLUMNS ? fields : values;
    for (int c = 0; c < 4; c++) {
        results[c] = vf_select(r.present, results[c], vf_splat(0));
    }
    if (which == SMOOTH_COLUMNS) {
        fields[0] = vf_select(r.present, r.closeness, vf_splat(-INFINITY));
        vf_store_records(job->texels + (size_t)y * job->texel_stride + x, 4 * sizeof *job->texels,
                         fields);
        return;
    }
    float *const *to = which == BLUR ? job->values : job->sums;
    for (int c = 0; c < RST_OCCLUSION_VALUES; c++) {
        vf_store(to[c] + rst_layered_index(job->output, x + 4, y + 4), values[c]);
    }
}

/* The layers of one column read much the same values, which then stay in the cache. */
RST_INLINE void filter_row(filter which, const rst_occlusion_job *job, size_t row)
{
    const int32_t columns = job->input.columns - 2 * job->border;
    for (int32_t column = 0; column < columns; column += RST_LANES) {
        for (int32_t layer = 0; layer < RST_OCCLUSION_LAYERS; layer++) {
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
