/* Maps MTL's Phong materials onto metallic-roughness, as the program that wrote them meant them. */
#include "formats/obj/mtl.h"
#include "formats/read/specular.h"
#include "formats/read/textures.h"

#include <rastrum/math.h>

#include <math.h>
#include <stdio.h>

enum {
    MAX_OPTION_BYTES = 200 /* after a file name */
};

static const rst_vec3 white = {1, 1, 1};

static bool read_number(const mtl_definition *from, mtl_property which, float *out)
{
    const char *at = from->lines[which];
    double value = 0;
    if (!at || !rst_parse_numbers(&at, &value, 1) || !isfinite(value)) {
        return false;
    }
    *out = (float)RST_CLAMP(value, 0, 1e6);
    return true;
}

/* One number is a grey. */
static rst_vec3 read_color(const mtl_definition *from, mtl_property which, rst_vec3 otherwise)
{
    const char *at = from->lines[which];
    double v[3] = {0};
    size_t count = at ? rst_parse_numbers(&at, v, 3) : 0;
    if (!count || !isfinite(v[0] + v[1] + v[2])) {
        return otherwise;
    }
    return (rst_vec3){(float)RST_CLAMP(v[0], 0, 1e6), (float)RST_CLAMP(v[count / 3], 0, 1e6),
                      (float)RST_CLAMP(v[count / 3 * 2], 0, 1e6)};
}

static float number_or(const mtl_definition *from, mtl_property which, float otherwise)
{
    read_number(from, which, &otherwise);
    return otherwise;
}

static float brightest(rst_vec3 color)
{
    return RST_MAX(RST_MAX(color.x, color.y), color.z);
}

/* A grey, or nearly one, is what exporters leave in a colour that they do not use. */
static bool has_hue(rst_vec3 color)
{
    return RST_MIN(RST_MIN(color.x, color.y), color.z) < 0.6f * brightest(color);
}

static rst_vec3 scaled(rst_vec3 color, float scale)
{
    return (rst_vec3){color.x * scale, color.y * scale, color.z * scale};
}

static float decode(const mtl_dialect *dialect, float value)
{
    bool linear =
        dialect->blender || dialect->has_pbr || (dialect->linear_levels && !dialect->other_levels);
    return linear || value >= 1 ? value : (float)rst_srgb_to_linear(value);
}

/* Linear, and black if it is not given. A few programs count to 255. */
static rst_vec3 read_reflectance(const mtl_definition *from, mtl_property which)
{
    rst_vec3 c = read_color(from, which, (rst_vec3){0});
    c = scaled(c, brightest(c) >= 2 ? 1 / 255.0f : 1);
    return (rst_vec3){decode(from->dialect, RST_MIN(c.x, 1)),
                      decode(from->dialect, RST_MIN(c.y, 1)),
                      decode(from->dialect, RST_MIN(c.z, 1))};
}

static int illumination_model(const mtl_definition *from)
{
    return (int)number_or(from, ILLUM, 2);
}

/* Models 6 and 7 refract. Maya gives all materials model 4, an Ni of 1, and their opacity as Tf. */
static bool is_glass(const mtl_definition *from)
{
    int model = illumination_model(from);
    float filter = brightest(read_reflectance(from, TF));
    bool dark = brightest(read_color(from, KD, white)) <= 0.1f;
    if (from->dialect->blender) {
        return filter > 0;
    }
    if (from->lines[MAP_KD]) {
        return false;
    }
    if (model == 6 || model == 7) {
        return from->lines[TF] ? filter > 0 && (dark || number_or(from, NI, 1.5f) > 1)
                               : dark && number_or(from, NI, 1) > 1;
    }
    return (model == 4 || model == 9) && filter > 0 && number_or(from, NI, dark ? 1.5f : 1) > 1 &&
           (dark || filter < 1 || has_hue(read_reflectance(from, TF)));
}

float rst_obj_opacity(const mtl_definition *from)
{
    float value = 1;
    if (is_glass(from)) {
        return 1;
    }
    if (read_number(from, D, &value)) {
        return value > 0 || !from->lines[MAP_D] ? RST_MIN(value, 1) : 1;
    }
    if (read_number(from, TR, &value)) { /* MeshLab writes 1 for opaque */
        return value < 1 || from->dialect->has_zero_tr ? RST_MAX(1 - value, 0) : 1;
    }
    value = illumination_model(from) == 4 ? brightest(read_color(from, TF, white)) : 1;
    return value > 0 ? RST_MIN(value, 1) : 1;
}

/* Reads the options before a map's file name, and returns the name. */
static const char *read_map_options(const char *at, rst_model_map *map, float *strength)
{
    static const char *const with_one_word[] = {"-blendu", "-blendv",    "-boost",  "-cc",
                                                "-clamp",  "-imfchan",   "-texres", "-type",
                                                "-bm",     "-colorspace"};
    double scale[3] = {1, 1};
    double offset[3] = {0};
    double ignored[3];
    for (const char *start = NULL; at != start;) {
        const char *rest = NULL;
        start = at;
        if ((rest = rst_after_word(at, "-clamp")) && rst_after_word(rest, "on")) {
            map->sampler.wrap_u = map->sampler.wrap_v = RST_MODEL_CLAMP;
        } else if ((rest = rst_after_word(at, "-bm")) && rst_parse_numbers(&rest, ignored, 1)) {
            *strength = isfinite((float)ignored[0]) ? (float)ignored[0] : 1;
        } else if ((rest = rst_after_word(at, "-s")) || (rest = rst_after_word(at, "-o")) ||
                   (rest = rst_after_word(at, "-t")) || (rest = rst_after_word(at, "-mm"))) {
            rst_parse_numbers(&rest, at[1] == 's' ? scale : at[1] == 'o' ? offset : ignored, 3);
            at = rest;
        }
        for (size_t i = 0; i < RST_COUNT(with_one_word) && at == start; i++) {
            rest = rst_after_word(at, with_one_word[i]);
            at = rest ? rst_skip_spaces(rst_skip_word(rest)) : at;
        }
    }
    if (scale[0] == 0 && scale[1] == 0) { /* written for "not set" */
        scale[0] = scale[1] = 1;
    }
    map->transformed = scale[0] != 1 || scale[1] != 1 || offset[0] != 0 || offset[1] != 0;
    if (map->transformed) { /* v runs upwards in the file */
        const float transform[6] = {(float)scale[0],
                                    0,
                                    0,
                                    (float)scale[1],
                                    (float)offset[0],
                                    (float)(1 - scale[1] - offset[1])};
        memcpy(map->transform, transform, sizeof transform);
    }
    return at;
}

static rst_result read_map(rst_reader *reader, const mtl_definition *from, mtl_property which,
                           rst_model_map *map, float *strength)
{
    *map = (rst_model_map){0};
    const char *name = from->lines[which];
    float unused = 0;
    strength = strength ? strength : &unused;
    name = name ? read_map_options(name, map, strength) : "\n";
    size_t length = rst_obj_before_comment(name, rst_rest_of_line(name), false);
    size_t before_remark = rst_obj_before_comment(name, length, true);
    length = memchr(name, '.', before_remark) &&
                     !memchr(name + before_remark, '.', length - before_remark)
                 ? before_remark
                 : length;
    /* Some exporters put options after the name. */
    for (size_t i = length > MAX_OPTION_BYTES ? length - MAX_OPTION_BYTES : 1; i < length; i++) {
        rst_model_map later = *map;
        if (name[i] == '-' && rst_ends_word(name[i - 1]) &&
            read_map_options(name + i, &later, strength) >= name + length) {
            *map = map->transformed ? *map : later;
            length = rst_obj_before_comment(name, i, false);
        }
    }
    if (!length) {
        return RST_OK;
    }
    name = rst_mtl_unquoted(reader, name, length);
    size_t size = strlen(from->dialect->folder) + length + 1;
    char *path = rst_scratch(reader, size, 1);
    RST_NEED(reader, name && path);
    snprintf(path, size, "%s%s", name[0] == '/' ? "" : from->dialect->folder, name);
    return rst_add_image_file(reader, path, &map->image);
}

/* Replaces the first map by one derived from both. */
static rst_result combine(rst_reader *reader, rst_derivation derivation, rst_model_map *first,
                          const rst_model_map *second)
{
    rst_recipe recipe = {derivation, first->image, second->image};
    *first = first->image ? *first : *second;
    return rst_add_derived_image(reader, &recipe, &first->image);
}

static rst_result read_base_color(rst_reader *reader, const mtl_definition *from, int variant,
                                  rst_model_material *to)
{
    rst_model_map *map = &to->maps[RST_MAP_BASE_COLOR];
    rst_model_map mask;
    const rst_vec3 plain = {to->base_color.x, to->base_color.y, to->base_color.z};
    rst_vec3 color = from->lines[KD] ? read_reflectance(from, KD) : plain;
    bool hued = has_hue(color);
    RST_TRY(read_map(reader, from, from->lines[MAP_KD] || hued ? MAP_KD : MAP_KA, map, NULL));
    RST_TRY(read_map(reader, from, MAP_D, &mask, NULL));
    if (map->image && !(variant & MTL_WITHOUT_UVS)) {
        color = hued && !from->dialect->map_replaces_color ? color : white;
    } else if (variant & MTL_WITH_COLORS) {
        color = white;
    } else if (brightest(color) == 0) {
        rst_vec3 ambient = read_reflectance(from, KA);
        color = has_hue(ambient) && !from->dialect->blender ? ambient
                : from->lines[MAP_KD]                       ? plain
                                                            : color;
    }
    /* A material of no opacity gets here only where that cannot have been meant. */
    float alpha = rst_obj_opacity(from);
    to->base_color = (rst_vec4){color.x, color.y, color.z, alpha > 0 ? alpha : 1};

    /* Blender names the image again as map_d if its alpha counts. */
    mask = mask.image || from->dialect->blender ? mask : *map;
    bool masked = mask.image && !(mask.image == map->image && mask.image->opaque);
    to->alpha_mode = to->base_color.w < 1 || masked ? RST_ALPHA_BLEND : RST_ALPHA_OPAQUE;
    return masked && mask.image != map->image ? combine(reader, RST_DERIVE_ALPHA, map, &mask)
                                              : RST_OK;
}

static rst_result read_roughness_and_metalness(rst_reader *reader, const mtl_definition *from,
                                               rst_model_material *to)
{
    /* Blender writes (1 - roughness)^2 * 1000 as Ns, and metalness as Ka under the models that
     * reflect. */
    bool blender = from->dialect->blender;
    int model = illumination_model(from);
    float exponent = 0;
    if (!read_number(from, PR, &to->roughness) && read_number(from, NS, &exponent)) {
        to->roughness =
            blender ? 1 - sqrtf(RST_MIN(exponent / 1000, 1))
                    : sqrtf(sqrtf(2 / (exponent + 2))); /* the GGX lobe as wide as Blinn's */
    }
    to->metallic =
        number_or(from, PM, blender && (model == 3 || model == 6) ? number_or(from, KA, 1) : 0);
    rst_model_map *rough = &to->maps[RST_MAP_METALLIC_ROUGHNESS];
    rst_model_map metal;
    RST_TRY(read_map(reader, from, blender && !from->lines[MAP_PR] ? MAP_NS : MAP_PR, rough, NULL));
    RST_TRY(
        read_map(reader, from, blender && !from->lines[MAP_PM] ? MAP_REFL : MAP_PM, &metal, NULL));
    to->roughness = rough->image ? 1 : RST_MIN(to->roughness, 1);
    to->metallic = metal.image ? 1 : RST_MIN(to->metallic, 1);
    return combine(reader, RST_DERIVE_METAL_ROUGH, rough, &metal);
}

/* A Ks of 0.5 is most programs' ordinary highlight, so it is a reflectance only where the material
 * can be nothing but a metal: it mirrors more than it scatters, or has its colour in Ks alone. */
static rst_result read_specular(rst_reader *reader, const mtl_definition *from, int variant,
                                rst_model_material *to)
{
    int model = illumination_model(from);
    rst_vec3 given = read_color(from, KS, white);
    rst_vec3 specular = read_reflectance(from, KS);
    rst_vec3 diffuse = {to->base_color.x, to->base_color.y, to->base_color.z};
    bool mirrors =
        (model == 3 || model == 5 || model == 8) && brightest(specular) > brightest(diffuse);
    bool only_specular = has_hue(specular) && brightest(diffuse) < 0.1f * brightest(specular);
    if ((mirrors || only_specular) && !from->dialect->blender && !from->lines[PM] &&
        !from->lines[MAP_PM] && !is_glass(from) && !(variant & MTL_WITH_COLORS)) {
        rst_convert_specular(
            &(rst_specular_glossiness){{diffuse.x, diffuse.y, diffuse.z, to->base_color.w},
                                       {specular.x, specular.y, specular.z},
                                       1 - to->roughness},
            to);
        return RST_OK;
    }
    RST_TRY(read_map(reader, from, MAP_KS, &to->maps[RST_MAP_SPECULAR_COLOR], NULL));
    if (!to->maps[RST_MAP_SPECULAR_COLOR].image &&
        (from->dialect->blender || !from->dialect->has_pbr)) {
        to->specular = model == 1 ? 0 : is_glass(from) ? 1 : RST_MIN(2 * brightest(given), 1);
        to->specular_color = has_hue(specular) ? scaled(specular, 1 / brightest(specular)) : white;
    }
    return RST_OK;
}

static void read_transmission(const mtl_definition *from, rst_model_material *to)
{
    float ior = number_or(from, NI, 0);
    to->ior = ior > 1 && ior < 4 ? ior : to->ior;
    if (!is_glass(from)) {
        return;
    }
    rst_vec3 filter = from->lines[TF] ? read_reflectance(from, TF) : white;
    to->transmission = brightest(filter);
    if (!from->dialect->blender) { /* MTL adds the filtered light to the scattered */
        rst_vec3 c = read_reflectance(from, KD);
        to->transmission /= to->transmission + brightest(c);
        to->base_color = (rst_vec4){RST_MIN(c.x + filter.x, 1), RST_MIN(c.y + filter.y, 1),
                                    RST_MIN(c.z + filter.z, 1), 1};
        to->roughness = from->lines[NS] || from->lines[PR] ? to->roughness : 0;
    }
}

static rst_result read_emission(rst_reader *reader, const mtl_definition *from,
                                rst_model_material *to)
{
    rst_model_map *map = &to->maps[RST_MAP_EMISSIVE];
    rst_vec3 color = read_color(from, KE, to->emissive);
    color = brightest(color) > 1 ? color : read_reflectance(from, KE);
    RST_TRY(read_map(reader, from, MAP_KE, map, NULL));
    if (map->image) {
        to->emissive = has_hue(color) && !from->dialect->map_replaces_color ? color : white;
    } else if (!from->lines[MAP_KE]) {
        /* White beside a texture is an exporter's default, and would hide it. */
        bool is_white = RST_MIN(RST_MIN(color.x, color.y), color.z) >= 1;
        to->emissive = is_white && to->maps[RST_MAP_BASE_COLOR].image ? to->emissive : color;
    }
    return RST_OK;
}

static rst_result convert(rst_reader *reader, const mtl_definition *from, int variant,
                          rst_model_material *to)
{
    RST_NEED(reader, to->name = rst_keep_name(
                         reader, from->name,
                         rst_obj_before_comment(from->name, strlen(from->name), false)));
    RST_TRY(read_base_color(reader, from, variant, to));
    RST_TRY(read_roughness_and_metalness(reader, from, to));
    RST_TRY(read_specular(reader, from, variant, to));
    RST_TRY(read_emission(reader, from, to));
    read_transmission(from, to);
    to->clearcoat = RST_MIN(number_or(from, PC, 0), 1);
    to->clearcoat_roughness = RST_MIN(number_or(from, PCR, 0), 1);
    to->sheen_color = scaled(white, RST_MIN(number_or(from, PS, 0), 1));
    to->sheen_roughness = to->sheen_color.x > 0 ? 0.5f : to->sheen_roughness; /* MTL has none */
    RST_TRY(read_map(reader, from, MAP_BUMP, &to->maps[RST_MAP_NORMAL], &to->normal_scale));
    return combine(reader, RST_DERIVE_NORMALS, &to->maps[RST_MAP_NORMAL], &(rst_model_map){0});
}

rst_result rst_obj_set_material(obj_library *library, mtl_definition *from, rst_model_part *part)
{
    rst_model *model = library->reader->model;
    bool has_map = from && (from->lines[MAP_KD] || from->lines[MAP_KA]);
    int variant =
        (has_map && !part->uvs[0] ? MTL_WITHOUT_UVS : 0) | (part->colors ? MTL_WITH_COLORS : 0);
    const rst_model_material **known =
        from ? &from->materials[variant] : &library->plain[part->colors != NULL];
    if (!*known) {
        rst_model_material *to = (rst_model_material *)&model->materials[model->material_count++];
        *known = to;
        *to = rst_model_plain_material(part->colors != NULL);
        RST_TRY(from ? convert(library->reader, from, variant, to) : RST_OK);
    }
    part->material = *known;
    /* Beside a texture, scanners write the same colours again at the vertices. */
    part->colors =
        part->uvs[0] && part->material->maps[RST_MAP_BASE_COLOR].image ? NULL : part->colors;
    return RST_OK;
}
