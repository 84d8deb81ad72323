/* Materials against their formulas in doubles, which are integrated by brute force. */
#include "render/shading/uniforms.h"
#include "render/test_light.h"

#include <math.h>

enum {
    STEPS = 96 /* along each axis of an integral */
};

/* All directions here are in the surface's frame, where the normal is +z. */

static double smith_lambda(dvec3 w, double ax, double ay)
{
    return (sqrt(1 + (ax * ax * w.x * w.x + ay * ay * w.y * w.y) / (w.z * w.z)) - 1) / 2;
}

static double ggx_distribution(dvec3 h, double ax, double ay)
{
    const double d = h.x * h.x / (ax * ax) + h.y * h.y / (ay * ay) + h.z * h.z;
    return 1 / (RST_PI * ax * ay * d * d);
}

static double ggx(dvec3 v, dvec3 l, double ax, double ay, double f0)
{
    if (l.z <= 0) {
        return 0;
    }
    const dvec3 h = dvec3_unit(dvec3_add(v, l));
    const double fresnel = f0 + (1 - f0) * pow(1 - dvec3_dot(v, h), 5);
    const double masking = 1 / (1 + smith_lambda(v, ax, ay) + smith_lambda(l, ax, ay));
    return ggx_distribution(h, ax, ay) * masking * fresnel / (4 * v.z * l.z);
}

static dvec3 spherical(double cosine, double turns)
{
    const double sine = sqrt(1 - cosine * cosine);
    return (dvec3){sine * cos(2 * RST_PI * turns), sine * sin(2 * RST_PI * turns), cosine};
}

/* Over facets spaced by their density, since the lobe may be narrow. */
static double ggx_albedo(double n_dot_v, double alpha, double f0)
{
    const dvec3 v = spherical(n_dot_v, 0);
    double sum = 0;
    for (int i = 0; i < STEPS; i++) {
        const double t = 1 - (i + 0.5) / STEPS, u = 1 - t * t;
        for (int k = 0; k < STEPS; k++) {
            const dvec3 h =
                spherical(sqrt((1 - u) / (1 + (alpha * alpha - 1) * u)), (k + 0.5) / STEPS);
            const dvec3 l = dvec3_subtract(dvec3_scale(h, 2 * dvec3_dot(v, h)), v);
            const double density = ggx_distribution(h, alpha, alpha) * h.z / (4 * dvec3_dot(v, h));
            sum += 2 * t * ggx(v, l, alpha, alpha, f0) * l.z / density;
        }
    }
    return sum / (STEPS * STEPS);
}

static double charlie_lambda(double cosine, double alpha)
{
    static const double smooth[5] = {25.3245, 3.32435, 0.16801, -1.27393, -4.85967};
    static const double rough[5] = {21.5473, 3.82987, 0.19823, -1.97760, -4.32054};
    double p[5], fit[2];
    for (int i = 0; i < 5; i++) {
        p[i] = rough[i] + (smooth[i] - rough[i]) * (1 - alpha) * (1 - alpha);
    }
    for (int i = 0; i < 2; i++) {
        const double x = i ? 0.5 : fmin(cosine, 1 - cosine);
        fit[i] = p[0] / (1 + p[1] * pow(x, p[2])) + p[3] * x + p[4];
    }
    return exp(cosine < 0.5 ? fit[0] : 2 * fit[1] - fit[0]);
}

static double charlie(dvec3 v, dvec3 l, double alpha)
{
    if (l.z <= 0) {
        return 0;
    }
    const dvec3 h = dvec3_unit(dvec3_add(v, l));
    const double d = (2 + 1 / alpha) * pow(hypot(h.x, h.y), 1 / alpha) / (2 * RST_PI);
    return d / ((1 + charlie_lambda(v.z, alpha) + charlie_lambda(l.z, alpha)) * 4 * v.z * l.z);
}

static double charlie_albedo(double n_dot_v, double alpha)
{
    double sum = 0;
    for (int i = 0; i < STEPS; i++) {
        for (int k = 0; k < STEPS; k++) {
            const dvec3 l = spherical((i + 0.5) / STEPS, 0.5 * (k + 0.5) / STEPS);
            sum += charlie(spherical(n_dot_v, 0), l, alpha) * l.z;
        }
    }
    return sum * 2 * RST_PI / (STEPS * STEPS);
}

TEST(the_albedo_tables_are_the_integrals_of_their_lobes)
{
    for (int row = 3; row < RST_ALBEDO_STEPS; row += 2) {
        for (int column = 3; column < RST_ALBEDO_STEPS; column += 3) {
            const double alpha = pow(row / (RST_ALBEDO_STEPS - 1.0), 2);
            const double n_dot_v = pow(column / (RST_ALBEDO_STEPS - 1.0), 2);
            const double wanted[3] = {ggx_albedo(n_dot_v, alpha, 1), ggx_albedo(n_dot_v, alpha, 0),
                                      fmin(charlie_albedo(n_dot_v, alpha), 1)};
            const int16_t found[3] = {rst_ggx_albedo[row][column][0],
                                      rst_ggx_albedo[row][column][1],
                                      rst_sheen_albedo[row][column]};
            for (int i = 0; i < 3; i++) {
                CHECK(fabs(found[i] * 0.001 - wanted[i]) < 0.01, "[%d][%d][%d] is %d, not %g", row,
                      column, i, found[i], wanted[i]);
            }
        }
    }
}

/* The weights of a grey material's lobes, for one direction to the eye. */
typedef struct layers {
    const rst_model_material *material;
    dvec3 v;
    double f0, specular, diffuse, sheen, clearcoat;
} layers;

static double multiple_scattering(double n_dot_v, double alpha, double f0)
{
    return 1 / (1 - (f0 + (1 - f0) / 21) * (1 - ggx_albedo(n_dot_v, alpha, 1)));
}

static layers weigh_layers(const rst_model_material *m, dvec3 v)
{
    const double alpha = pow(m->roughness, 2), coat_alpha = pow(m->clearcoat_roughness, 2);
    const double reflectance = m->ior > 0 ? pow((m->ior - 1) / (m->ior + 1), 2) : 1;
    layers out = {m, v, m->metallic > 0 ? m->base_color.x : reflectance * m->specular_color.x};
    double passed = 1;
    if (m->clearcoat > 0) {
        out.clearcoat = m->clearcoat * multiple_scattering(v.z, coat_alpha, 0.04);
        passed -= out.clearcoat * ggx_albedo(v.z, coat_alpha, 0.04);
    }
    if (m->sheen_color.x > 0) {
        out.sheen = passed * m->sheen_color.x;
        passed -= out.sheen * charlie_albedo(v.z, pow(m->sheen_roughness, 2));
    }
    const double fresnel = ggx_albedo(v.z, alpha, out.f0) / ggx_albedo(v.z, alpha, 1);
    out.specular = passed * m->specular * multiple_scattering(v.z, alpha, out.f0);
    out.diffuse = passed * (1 - m->metallic) * (1 - m->specular * fresnel) / RST_PI;
    return out;
}

/* The BSDF times the cosine. Anisotropy stretches the lobe along x. */
static double scatter(const layers *w, dvec3 l)
{
    const rst_model_material *m = w->material;
    if (l.z <= 0) {
        return w->diffuse * m->diffuse_transmission * m->diffuse_transmission_color.x * -l.z;
    }
    const double alpha = pow(m->roughness, 2), coat_alpha = pow(m->clearcoat_roughness, 2);
    double sum = w->diffuse * (1 - m->diffuse_transmission) * m->base_color.x;
    sum += w->specular * ggx(w->v, l, alpha + (1 - alpha) * pow(m->anisotropy, 2), alpha, w->f0);
    sum += w->sheen > 0 ? w->sheen * charlie(w->v, l, pow(m->sheen_roughness, 2)) : 0;
    sum += w->clearcoat > 0 ? w->clearcoat * ggx(w->v, l, coat_alpha, coat_alpha, 0.04) : 0;
    return sum * l.z;
}

enum {
    LAMBERT,
    PLASTIC,
    POLISHED_METAL,
    ROUGH_METAL,
    DIAMOND,
    SPECULAR_GLOSSINESS,
    VARNISH,
    CLOTH,
    LEAF,
    BRUSHED_METAL,
    KINDS
};

static void choose_material(int kind, rst_model_material *m)
{
    m->metallic = (float)(kind == POLISHED_METAL || kind == ROUGH_METAL || kind == BRUSHED_METAL);
    m->roughness = kind == POLISHED_METAL ? 0.3f : kind == ROUGH_METAL ? 0.9f : 0.45f;
    m->specular = (float)(kind != LAMBERT);
    m->ior = kind == DIAMOND ? 2.42f : kind == SPECULAR_GLOSSINESS ? 0 : 1.5f;
    m->specular_color =
        kind == SPECULAR_GLOSSINESS ? (rst_vec3){0.4f, 0.4f, 0.4f} : m->specular_color;
    m->clearcoat = kind == VARNISH ? 0.8f : 0;
    m->clearcoat_roughness = 0.25f;
    m->sheen_color.x = kind == CLOTH ? 0.9f : 0;
    m->sheen_roughness = 0.5f;
    m->diffuse_transmission = kind == LEAF ? 0.4f : 0;
    m->anisotropy = kind == BRUSHED_METAL ? 0.7f : 0;
}

/* A square seen from `v`, at its middle. */
static double draw_from(test_model *test, dvec3 v)
{
    rst_shot shot = linear_shot();
    shot.width = shot.height = 16;
    shot.azimuth = atan2(v.x, v.z) * 180 / RST_PI;
    shot.elevation = asin(v.y) * 180 / RST_PI;
    const rst_frame frame = test_model_draw(test, &shot);
    return light_at(&frame, 0, 0, 0);
}

TEST(each_material_scatters_a_light_by_its_formula)
{
    test_random random = {14};
    for (int kind = 0; kind < KINDS; kind++) {
        test_model *test = test_model_create();
        rst_model_material *material = add_square(test, 0, 0, 0).material;
        choose_material(kind, material);
        for (int i = 0; i < 12; i++) {
            const double n_dot_v = random_between(&random, 0.25f, 1);
            const dvec3 v = spherical(n_dot_v, random_between(&random, 0, 1));
            const double n_dot_l = random_between(&random, -0.5f, 1);
            const dvec3 l = i % 3 ? spherical(n_dot_l, random_between(&random, 0, 1))
                                  : dvec3_unit((dvec3){0.1 - v.x, -v.y, v.z});
            const rst_light light = distant_light(l);
            set_lights(test, 1, &light);
            const layers weights = weigh_layers(material, v);
            const double found = draw_from(test, v), wanted = RST_PI * scatter(&weights, l);
            CHECK(fabs(found - wanted) < 0.002 + 0.01 * wanted, "kind %d, case %d: %g, not %g",
                  kind, i, found, wanted);
        }
        test_model_destroy(test);
    }
}

static double soft_sky(dvec3 d)
{
    return 0.5 + 0.3 * d.y + 1.5 * exp(4 * (dvec3_dot(d, (dvec3){0.6, 0, 0.8}) - 1));
}

/* The prefiltered picture is exact for Lambert's law, and approximates the other lobes. */
TEST(each_material_gathers_an_environment_nearly_as_its_integral_does)
{
    for (int kind = 0; kind < BRUSHED_METAL; kind++) {
        test_model *test = test_model_create();
        rst_model_material *material = add_square(test, 0, 0, 0).material;
        choose_material(kind, material);
        set_environment(test, soft_sky);
        for (int view = 0; view < 3; view++) {
            const layers weights = weigh_layers(material, spherical(1 - 0.15 * view, 0.3 * view));
            double wanted = 0;
            for (int i = 0; i < 2 * STEPS; i++) {
                const double polar = RST_PI * (i + 0.5) / (2 * STEPS);
                for (int k = 0; k < 2 * STEPS; k++) {
                    const dvec3 l = spherical(cos(polar), (k + 0.5) / (2 * STEPS));
                    wanted += scatter(&weights, l) * soft_sky(l) * sin(polar);
                }
            }
            wanted *= RST_PI * RST_PI / (2 * STEPS * STEPS);
            const double found = draw_from(test, weights.v);
            CHECK(fabs(found / wanted - 1) < (kind == LAMBERT ? 0.01 : 0.08),
                  "kind %d, view %d: %g, not %g", kind, view, found, wanted);
        }
        test_model_destroy(test);
    }
}

TEST(white_materials_vanish_in_a_white_furnace)
{
    for (int i = 0; i < 3 * KINDS; i++) {
        test_model *test = test_model_create();
        rst_model_material *material = add_ball(test, 0, 0, 0).material;
        choose_material(i / 3, material);
        material->base_color = (rst_vec4){1, 1, 1, 1};
        material->roughness = 0.5f * (float)(i % 3);
        set_environment(test, uniform_radiance);
        rst_shot shot = linear_shot();
        shot.no_ao = false;
        const rst_frame frame = test_model_draw(test, &shot);
        CHECK(!frame.blank, "kind %d is not drawn", i / 3);
        /* glTF gives the body one minus the Fresnel term, even where a rough lobe loses light. */
        const bool lossless = material->metallic > 0 || material->specular == 0;
        const double least = lossless                ? 0.99
                             : i % 3 == 0            ? 0.97
                             : material->ior == 1.5f ? 0.95
                                                     : 0.75;
        for (int k = 0; k < frame.width * frame.height; k++) {
            CHECK(!frame.ids[k] || (frame.linear[k].x > least && frame.linear[k].x < 1.01),
                  "kind %d at roughness %g returns %g", i / 3, material->roughness,
                  frame.linear[k].x);
        }
        test_model_destroy(test);
    }
}

static double bell(double x, double middle, double below, double above)
{
    return exp(-0.5 * pow((x - middle) / (x < middle ? below : above), 2));
}

/* Airy's formula head on, wavelength by wavelength, weighted by the fit of CIE Y in Wyman et al.
 * 2013, "Simple Analytic Approximations to the CIE XYZ Color Matching Functions". */
static double film_luminance(double film, double base, double nanometres)
{
    const double outer = (1 - film) / (1 + film), inner = (film - base) / (film + base);
    double sum = 0, total = 0;
    for (int wavelength = 380; wavelength < 780; wavelength++) {
        const double weight = 0.821 * bell(wavelength, 568.8, 46.9, 40.5) +
                              0.286 * bell(wavelength, 530.9, 16.3, 31.1);
        const double cross = 2 * outer * inner * cos(4 * RST_PI * film * nanometres / wavelength);
        sum +=
            weight * (outer * outer + inner * inner + cross) / (1 + pow(outer * inner, 2) + cross);
        total += weight;
    }
    return sum / total;
}

TEST(a_thin_film_reflects_as_its_waves_add_up)
{
    for (int i = 0; i < 12; i++) {
        test_model *test = test_model_create();
        rst_model_material *m = add_square(test, 0, 0, 0).material;
        m->base_color = (rst_vec4){0, 0, 0, 1};
        m->roughness = 0;
        m->iridescence = 1;
        m->iridescence_ior = i % 2 ? 2.2f : 1.25f;
        m->iridescence_thickness_max = 60 + 35 * (float)i;
        set_environment(test, uniform_radiance);
        const rst_shot shot = linear_shot();
        const rst_frame frame = test_model_draw(test, &shot);
        const rst_vec4 color = frame.linear[index_at(&frame, 0, 0, 0)];
        const double found = 0.2126 * color.x + 0.7152 * color.y + 0.0722 * color.z;
        const double wanted = film_luminance(m->iridescence_ior, 1.5, m->iridescence_thickness_max);
        CHECK(fabs(found - wanted) < 0.003 + 0.08 * wanted, "case %d: %g, not %g", i, found,
              wanted);
        test_model_destroy(test);
    }
}

/* Facing +z, a square's u runs along x, and so does the direction around y. */
TEST(anisotropy_takes_its_direction_from_a_map_or_runs_around_y_without_uvs)
{
    const dvec3 v = spherical(0.8, 0.1), l = dvec3_unit((dvec3){0.5 - v.x, -v.y, v.z});
    double found[4];
    for (int i = 0; i < 4; i++) {
        test_model *test = test_model_create();
        const test_mesh square = add_square(test, 0, 0, 0);
        choose_material(BRUSHED_METAL, square.material);
        if (i == 1) {
            square.part->uvs[0] = NULL;
        } else if (i == 2) {
            square.material->anisotropy *= 0.6f;
            square.material->anisotropy_rotation = (float)(RST_PI / 4);
        } else if (i == 3) { /* the same turn and strength */
            static const uint8_t texel[4] = {218, 218, 153, 255};
            test->checker = (rst_model_image){"", 1, 1, true, texel};
            square.material->maps[RST_MAP_ANISOTROPY].image = &test->checker;
        }
        const rst_light light = distant_light(l);
        set_lights(test, 1, &light);
        found[i] = draw_from(test, v);
        test_model_destroy(test);
    }
    CHECK(fabs(found[1] / found[0] - 1) < 0.005 && fabs(found[3] / found[2] - 1) < 0.005 &&
              fabs(found[2] / found[0] - 1) > 0.1,
          "%g and %g; %g and %g", found[0], found[1], found[2], found[3]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_albedo_tables_are_the_integrals_of_their_lobes),
        cmocka_unit_test(each_material_scatters_a_light_by_its_formula),
        cmocka_unit_test(each_material_gathers_an_environment_nearly_as_its_integral_does),
        cmocka_unit_test(white_materials_vanish_in_a_white_furnace),
        cmocka_unit_test(a_thin_film_reflects_as_its_waves_add_up),
        cmocka_unit_test(anisotropy_takes_its_direction_from_a_map_or_runs_around_y_without_uvs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
