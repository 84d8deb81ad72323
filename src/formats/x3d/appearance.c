/* Materials and textures. */
#include "formats/read/textures.h"
#include "formats/x3d/x3d.h"

#include <rastrum/math.h>

#include <math.h>

static float unit(double value)
{
    return (float)RST_CLAMP(value, 0, 1);
}

static rst_vec3 color_of(const x3d_node *material, const char *field, double otherwise)
{
    double rgb[3] = {otherwise, otherwise, otherwise};
    rst_x3d_numbers(material, field, rgb, 3);
    return (rst_vec3){(float)rst_srgb_to_linear(unit(rgb[0])),
                      (float)rst_srgb_to_linear(unit(rgb[1])),
                      (float)rst_srgb_to_linear(unit(rgb[2]))};
}

static bool is_black(rst_vec3 color)
{
    return color.x + color.y + color.z == 0;
}

/* X3D maps uv to S R (uv + T + C) - C. Its v runs upwards, so that goes between two flips. */
static void set_uv_transform(const x3d_node *from, rst_model_map *map)
{
    double c[2] = {0}, s[2] = {1, 1}, t[2] = {0};
    rst_x3d_numbers(from, "center", c, 2);
    rst_x3d_numbers(from, "scale", s, 2);
    rst_x3d_numbers(from, "scaleFactor", s, 2); /* VRML 1 */
    rst_x3d_numbers(from, "translation", t, 2);
    const double angle = rst_x3d_radians(from, rst_x3d_number(from, "rotation", 0));
    const double sine = rst_sin(angle), cosine = rst_cos(angle), u = t[0] + c[0],
                 v = 1 + t[1] + c[1];
    const double m[6] = {s[0] * cosine,
                         -s[1] * sine,
                         s[0] * sine,
                         s[1] * cosine,
                         s[0] * (cosine * u - sine * v) - c[0],
                         1 + c[1] - s[1] * (sine * u + cosine * v)};
    for (int i = 0; i < 6; i++) {
        map->transform[i] = (float)m[i];
    }
    map->transformed = from != NULL;
}

/* A texture lists places to try. If none opens, the first gives the warning. */
static rst_result find_image(x3d *x, const x3d_node *texture, const rst_model_image **out)
{
    const char *at = rst_x3d_text(texture, "url"), *first = NULL;
    RST_TRY(rst_x3d_next_url(x, texture, &at, &first));
    for (const char *url = first; url;) {
        rst_bytes bytes = {0};
        const rst_result result = rst_keep_reference(x->reader, url, &bytes);
        if (result != RST_ERR_IO) {
            return result == RST_OK ? rst_add_image(x->reader, url, bytes, out) : result;
        }
        RST_TRY(rst_x3d_next_url(x, texture, &at, &url));
    }
    return first ? rst_add_image_file(x->reader, first, out) : RST_OK;
}

static rst_result read_texture(x3d *x, const x3d_node *appearance, rst_model_map *map)
{
    const x3d_node *texture = rst_x3d_texture(appearance);
    const x3d_node *other = rst_x3d_child(appearance, "PixelTexture MovieTexture");
    if (!texture) {
        return other ? rst_warn(x->reader, "%s nodes are left out", other->type) : RST_OK;
    }
    map->sampler.wrap_u =
        rst_x3d_flag(texture, "repeatS", true) ? RST_MODEL_REPEAT : RST_MODEL_CLAMP;
    map->sampler.wrap_v =
        rst_x3d_flag(texture, "repeatT", true) ? RST_MODEL_REPEAT : RST_MODEL_CLAMP;
    set_uv_transform(rst_x3d_child(appearance, "TextureTransform Texture2Transform"), map);
    return find_image(x, texture, &map->image);
}

static const x3d_node *material_of(const x3d_node *appearance)
{
    return rst_x3d_child(appearance, "Material TwoSidedMaterial PhysicalMaterial UnlitMaterial");
}

const x3d_node *rst_x3d_texture(const x3d_node *appearance)
{
    const x3d_node *material = material_of(appearance);
    for (const x3d_field *f = material ? material->fields : NULL; f; f = f->next) {
        if (rst_x3d_is(f->child, "ImageTexture") &&
            (rst_is_listed("diffuseTexture baseTexture", f->name) ||
             rst_x3d_is(material, "UnlitMaterial"))) {
            return f->child;
        }
    }
    const x3d_node *layers = rst_x3d_child(appearance, "MultiTexture");
    return rst_x3d_child(layers ? layers : appearance, "ImageTexture");
}

static void read_material(const x3d_node *from, x3d_use use, rst_model_material *to)
{
    rst_vec3 color = color_of(from, "diffuseColor", 0.8);
    to->emissive = color_of(from, "emissiveColor", 0);
    if (rst_x3d_is(from, "UnlitMaterial") || (!use.lit && !is_black(to->emissive))) {
        color = color_of(from, "emissiveColor", 1); /* lines and points have only this colour */
        to->emissive = (rst_vec3){0};
        to->unlit = true;
    } else if (rst_x3d_is(from, "PhysicalMaterial")) {
        color = color_of(from, "baseColor", 1);
        to->metallic = unit(rst_x3d_number(from, "metallic", 1));
        to->roughness = unit(rst_x3d_number(from, "roughness", 1));
    } else if (!is_black(color_of(from, "specularColor", 0))) {
        /* The Blinn-Phong exponent is 128 shininess, and roughness^4 = 2 / (exponent + 2). */
        to->roughness = sqrtf(sqrtf(2 / (128 * unit(rst_x3d_number(from, "shininess", 0.2)) + 2)));
    }
    if (!use.colored) { /* a texture or a Color node replaces it */
        to->base_color = (rst_vec4){color.x, color.y, color.z};
    }
    to->base_color.w = 1 - unit(rst_x3d_number(from, "transparency", 0));
}

rst_result rst_x3d_material(x3d *x, x3d_node *appearance, x3d_use use,
                            const rst_model_material **out)
{
    const rst_model_material **known =
        appearance ? &appearance->materials[use.colored][use.lit] : out;
    if (appearance && *known) {
        *out = *known;
        return RST_OK;
    }
    rst_model_map map = {0};
    RST_TRY(read_texture(x, appearance, &map));
    use.colored |= map.image != NULL;
    rst_model_material *to = &x->materials[x->reader->model->material_count++];
    *to = rst_model_plain_material(use.colored);
    to->maps[RST_MAP_BASE_COLOR] = map;
    const x3d_node *material = material_of(appearance);
    if (appearance && material) {
        to->name = *material->name ? material->name : appearance->name;
        read_material(material, use, to);
    }
    if (to->base_color.w < 1 || (map.image && !map.image->opaque)) {
        to->alpha_mode = RST_ALPHA_BLEND;
    }
    *out = *known = to;
    return RST_OK;
}
