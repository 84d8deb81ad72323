/* The paper's formulas as they are written. It shares nothing with the library. */
#include "splats/clouds.h"

#include <math.h>
#include <stdlib.h>

typedef struct matrix {
    double m[3][3];
} matrix;

typedef struct footprint {
    double x, y, depth, xx, xy, yy, opacity, color[3];
    size_t order;
    uint32_t id;
} footprint;

static matrix product(matrix a, matrix b)
{
    matrix out = {0};
    for (int i = 0; i < 27; i++) {
        out.m[i / 9][i / 3 % 3] += a.m[i / 9][i % 3] * b.m[i % 3][i / 3 % 3];
    }
    return out;
}

static matrix transpose(matrix a)
{
    matrix out;
    for (int i = 0; i < 9; i++) {
        out.m[i / 3][i % 3] = a.m[i % 3][i / 3];
    }
    return out;
}

static matrix inverse(matrix a)
{
    matrix out;
    for (int i = 0; i < 9; i++) {
        const int r1 = (i / 3 + 1) % 3, r2 = (i / 3 + 2) % 3, c1 = (i + 1) % 3, c2 = (i + 2) % 3;
        out.m[i % 3][i / 3] = a.m[r1][c1] * a.m[r2][c2] - a.m[r1][c2] * a.m[r2][c1];
    }
    const double d = a.m[0][0] * out.m[0][0] + a.m[0][1] * out.m[1][0] + a.m[0][2] * out.m[2][0];
    return product(out, (matrix){{{1 / d}, {0, 1 / d}, {0, 0, 1 / d}}});
}

static matrix linear_part(const double m[16])
{
    return (matrix){{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}}};
}

static void apply(matrix a, const double v[3], double out[3])
{
    for (int i = 0; i < 3; i++) {
        out[i] = a.m[i][0] * v[0] + a.m[i][1] * v[1] + a.m[i][2] * v[2];
    }
}

/* R = I + 2 w K + 2 K K, where K is the cross product with the unit quaternion's (x, y, z). */
static matrix rotation(rst_vec4 q)
{
    const double n =
        sqrt((double)q.x * q.x + (double)q.y * q.y + (double)q.z * q.z + (double)q.w * q.w);
    const matrix k = {{{0, -q.z / n, q.y / n}, {q.z / n, 0, -q.x / n}, {-q.y / n, q.x / n, 0}}};
    matrix out = product(k, k);
    for (int i = 0; i < 9; i++) {
        out.m[i / 3][i % 3] =
            (i % 4 == 0) + 2 * (q.w / n * k.m[i / 3][i % 3] + out.m[i / 3][i % 3]);
    }
    return out;
}

/* From the recurrence of the associated Legendre polynomials. */
static double harmonic(int l, int m, const double unit[3])
{
    const int order = abs(m);
    double legendre = 1, before = 0, factorials = 1;
    for (int i = 1; i <= order; i++) {
        legendre *= -(2 * i - 1) * hypot(unit[0], unit[1]);
    }
    for (int i = order + 1; i <= l; i++) {
        const double next =
            ((2 * i - 1) * unit[2] * legendre - (i + order - 1) * before) / (i - order);
        before = legendre;
        legendre = next;
    }
    for (int i = l - order + 1; i <= l + order; i++) {
        factorials /= i;
    }
    const double angle = order * atan2(unit[1], unit[0]);
    return sqrt((2 * l + 1) / (4 * M_PI) * factorials) * legendre *
           (m ? M_SQRT2 * (m > 0 ? cos(angle) : sin(angle)) : 1);
}

static void find_color(const placed_cloud *cloud, size_t i, const double sight[3], double color[3])
{
    const rst_model_splats *splats = cloud->part->splats;
    double d[3];
    apply(inverse(linear_part(cloud->matrix)), sight, d);
    const double length = sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
    const double unit[3] = {d[0] / length, d[1] / length, d[2] / length};
    color[0] = splats->colors[i].x;
    color[1] = splats->colors[i].y;
    color[2] = splats->colors[i].z;
    size_t next = i * splats->degree * (splats->degree + 2);
    for (int l = 1; l <= splats->degree; l++) {
        for (int m = -l; m <= l; m++, next++) {
            const double y = harmonic(l, m, unit);
            color[0] += y * splats->harmonics[next].x;
            color[1] += y * splats->harmonics[next].y;
            color[2] += y * splats->harmonics[next].z;
        }
    }
}

static footprint project(const placed_cloud *cloud, size_t i, const rst_frame_camera *camera)
{
    const rst_model_splats *splats = cloud->part->splats;
    const rst_vec3 at = cloud->part->positions[i], s = splats->scales[i];
    const matrix world = linear_part(cloud->matrix), view = transpose(linear_part(camera->pose));
    double sight[3], v[3];
    apply(world, (double[]){at.x, at.y, at.z}, sight);
    for (int k = 0; k < 3; k++) {
        sight[k] += cloud->matrix[12 + k] - camera->pose[12 + k];
    }
    apply(view, sight, v);
    const double d = camera->orthographic ? 1 : -v[2], w = camera->width, h = camera->height;
    footprint f = {camera->cx + (camera->fx * v[0] - camera->skew * v[1]) / d,
                   camera->cy - camera->fy * v[1] / d, -v[2], .id = cloud->id};
    matrix jacobian = {{{camera->fx / d, -camera->skew / d}, {0, -camera->fy / d}}};
    if (!camera->orthographic) {
        jacobian.m[0][2] = (fmin(fmax(f.x, -0.15 * w), 1.15 * w) - camera->cx) / d;
        jacobian.m[1][2] = (fmin(fmax(f.y, -0.15 * h), 1.15 * h) - camera->cy) / d;
    }
    const matrix axes =
        product(rotation(splats->rotations[i]), (matrix){{{s.x}, {0, s.y}, {0, 0, s.z}}});
    const matrix t = product(product(jacobian, view), product(world, axes));
    const matrix covariance = product(t, transpose(t));
    f.xx = covariance.m[0][0] + 0.3;
    f.xy = covariance.m[0][1];
    f.yy = covariance.m[1][1] + 0.3;
    f.opacity = splats->colors[i].w;
    if (splats->antialiased) {
        f.opacity *= sqrt(fmax(covariance.m[0][0] * covariance.m[1][1] - f.xy * f.xy, 0) /
                          (f.xx * f.yy - f.xy * f.xy));
    }
    const double ahead[3] = {-camera->pose[8], -camera->pose[9], -camera->pose[10]};
    find_color(cloud, i, camera->orthographic ? ahead : sight, f.color);
    return f;
}

static int nearer_first(const void *first, const void *second)
{
    const footprint *a = first, *b = second;
    return a->depth != b->depth ? (a->depth > b->depth) - (a->depth < b->depth)
                                : (a->order > b->order) - (a->order < b->order);
}

static int to_pixel(double value, int size)
{
    return (int)fmin(fmax(value, 0), size);
}

static void blend(const footprint *f, const rst_frame_camera *camera, const float *limits,
                  reference_pixel *pixels)
{
    const double wide = 3.4 * sqrt(f->xx) + 1, high = 3.4 * sqrt(f->yy) + 1; /* e^-5.78 < 1 / 255 */
    const double determinant = f->xx * f->yy - f->xy * f->xy;
    const int left = to_pixel(f->x - wide, camera->width),
              right = to_pixel(f->x + wide, camera->width);
    for (int y = to_pixel(f->y - high, camera->height); y < to_pixel(f->y + high, camera->height);
         y++) {
        for (int x = left; x < right; x++) {
            const size_t at = (size_t)y * camera->width + x;
            const double dx = x + 0.5 - f->x, dy = y + 0.5 - f->y;
            const double q =
                (f->yy * dx * dx - 2 * f->xy * dx * dy + f->xx * dy * dy) / determinant;
            const double alpha = fmin(f->opacity * exp(-q / 2), 0.99);
            if (alpha < 1.0 / 255 || (limits && limits[at] > 0 && f->depth >= limits[at])) {
                continue;
            }
            reference_pixel *p = &pixels[at];
            for (int c = 0; c < 3; c++) {
                p->color[c] += p->transmittance * alpha * fmax(f->color[c], 0);
            }
            p->transmittance *= 1 - alpha;
            if (!p->id && p->transmittance <= 0.5) {
                p->id = f->id;
                p->depth = f->depth;
            }
        }
    }
}

reference_pixel *reference_draw(const placed_cloud *clouds, size_t count,
                                const rst_frame_camera *camera, const float *limits)
{
    size_t most = 1, used = 0;
    for (size_t i = 0; i < count; i++) {
        most += clouds[i].part->vertex_count;
    }
    const size_t size = (size_t)camera->width * camera->height;
    footprint *all = malloc(most * sizeof *all);
    reference_pixel *pixels = malloc(size * sizeof *pixels);
    if (!all || !pixels) {
        abort();
    }
    for (size_t i = 0; i < size; i++) {
        pixels[i] = (reference_pixel){.transmittance = 1};
    }
    for (const placed_cloud *cloud = clouds; cloud < clouds + count; cloud++) {
        for (size_t i = 0; i < cloud->part->vertex_count; i++) {
            all[used] = project(cloud, i, camera);
            all[used].order = used;
            used += all[used].depth > camera->near_z;
        }
    }
    qsort(all, used, sizeof *all, nearer_first);
    for (size_t i = 0; i < used; i++) {
        blend(&all[i], camera, limits, pixels);
    }
    free(all);
    return pixels;
}

double reference_psnr(const reference_pixel *reference, const rst_frame *frame, uint32_t background)
{
    const size_t count = (size_t)frame->width * frame->height;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double behind = reference[i].transmittance * (background >> 24) / 255;
        const double alpha = 1 - reference[i].transmittance + behind,
                     got = frame->pixels[4 * i + 3] / 255.0;
        double worst = fabs(got - alpha);
        for (int c = 0; c < 3; c++) {
            const double wanted =
                reference[i].color[c] + behind * (background >> (16 - 8 * c) & 255) / 255;
            worst = fmax(worst, fabs(frame->pixels[4 * i + c] / 255.0 * got - fmin(wanted, alpha)));
        }
        squares += worst * worst;
    }
    return -10 * log10(squares / (double)count);
}
