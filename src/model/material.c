/* The table of a material's properties, and their defaults. Both follow glTF 2.0 and its
 * KHR_materials extensions. */
#include "base/common.h"

#include <rastrum/model.h>

enum {
    RED,
    GREEN,
    BLUE,
    ALPHA
};

#define FACTOR(field)                            \
#field, offsetof(rst_model_material, field), \
        sizeof(((rst_model_material *)0)->field) / sizeof(float[1])
#define MAP(name, kind, channel, encoding) name, RST_MAP_##kind, channel, encoding
#define NO_MAP NULL, 0, 0, false
#define SRGB true
#define LINEAR false
#define KHR(extension, key) "extensions/KHR_materials_" #extension "/" #key

/* clang-format off */
static const rst_property_info properties[RST_PROPERTY_COUNT] = {
    [RST_PROPERTY_BASE_COLOR] =
        {FACTOR(base_color), 0, FLT_MAX, RST_PROPERTY_BASE_COLOR,
         MAP("base_color", BASE_COLOR, RED, SRGB),
         "pbrMetallicRoughness/baseColorFactor", "pbrMetallicRoughness/baseColorTexture"},
    [RST_PROPERTY_METALLIC] =
        {FACTOR(metallic), 0, 1, RST_PROPERTY_METALLIC,
         MAP("metallic_roughness", METALLIC_ROUGHNESS, BLUE, LINEAR),
         "pbrMetallicRoughness/metallicFactor", "pbrMetallicRoughness/metallicRoughnessTexture"},
    [RST_PROPERTY_ROUGHNESS] =
        {FACTOR(roughness), 0, 1, RST_PROPERTY_ROUGHNESS,
         MAP("metallic_roughness", METALLIC_ROUGHNESS, GREEN, LINEAR),
         "pbrMetallicRoughness/roughnessFactor"},
    [RST_PROPERTY_NORMAL_SCALE] =
        {FACTOR(normal_scale), -FLT_MAX, FLT_MAX, RST_PROPERTY_NORMAL_SCALE,
         MAP("normal", NORMAL, RED, LINEAR),
         "normalTexture/scale", "normalTexture"},
    [RST_PROPERTY_OCCLUSION_STRENGTH] =
        {FACTOR(occlusion_strength), 0, 1, RST_PROPERTY_OCCLUSION_STRENGTH,
         MAP("occlusion", OCCLUSION, RED, LINEAR),
         "occlusionTexture/strength", "occlusionTexture"},
    [RST_PROPERTY_EMISSIVE] =
        {FACTOR(emissive), 0, FLT_MAX, RST_PROPERTY_EMISSIVE_STRENGTH,
         MAP("emissive", EMISSIVE, RED, SRGB),
         "emissiveFactor", "emissiveTexture"},
    [RST_PROPERTY_EMISSIVE_STRENGTH] =
        {FACTOR(emissive_strength), 0, FLT_MAX, RST_PROPERTY_EMISSIVE_STRENGTH,
         NO_MAP,
         KHR(emissive_strength, emissiveStrength)},
    [RST_PROPERTY_IOR] =
        {FACTOR(ior), 0, FLT_MAX, RST_PROPERTY_IOR,
         NO_MAP,
         KHR(ior, ior)},
    [RST_PROPERTY_SPECULAR] =
        {FACTOR(specular), 0, 1, RST_PROPERTY_SPECULAR,
         MAP("specular", SPECULAR, ALPHA, LINEAR),
         KHR(specular, specularFactor), KHR(specular, specularTexture)},
    [RST_PROPERTY_SPECULAR_COLOR] =
        {FACTOR(specular_color), 0, FLT_MAX, RST_PROPERTY_SPECULAR,
         MAP("specular_color", SPECULAR_COLOR, RED, SRGB),
         KHR(specular, specularColorFactor), KHR(specular, specularColorTexture)},
    [RST_PROPERTY_GLOSSINESS] =
        {"glossiness", 0, 0, 0, 1, RST_PROPERTY_GLOSSINESS,
         MAP("glossiness", GLOSSINESS, ALPHA, LINEAR),
         NULL},
    [RST_PROPERTY_SHEEN_COLOR] =
        {FACTOR(sheen_color), 0, 1, RST_PROPERTY_SHEEN_COLOR,
         MAP("sheen", SHEEN, RED, SRGB),
         KHR(sheen, sheenColorFactor), KHR(sheen, sheenColorTexture)},
    [RST_PROPERTY_SHEEN_ROUGHNESS] =
        {FACTOR(sheen_roughness), 0, 1, RST_PROPERTY_SHEEN_COLOR,
         MAP("sheen_roughness", SHEEN_ROUGHNESS, ALPHA, LINEAR),
         KHR(sheen, sheenRoughnessFactor), KHR(sheen, sheenRoughnessTexture)},
    [RST_PROPERTY_CLEARCOAT] =
        {FACTOR(clearcoat), 0, 1, RST_PROPERTY_CLEARCOAT,
         MAP("clearcoat", CLEARCOAT, RED, LINEAR),
         KHR(clearcoat, clearcoatFactor), KHR(clearcoat, clearcoatTexture)},
    [RST_PROPERTY_CLEARCOAT_ROUGHNESS] =
        {FACTOR(clearcoat_roughness), 0, 1, RST_PROPERTY_CLEARCOAT,
         MAP("clearcoat_roughness", CLEARCOAT_ROUGHNESS, GREEN, LINEAR),
         KHR(clearcoat, clearcoatRoughnessFactor), KHR(clearcoat, clearcoatRoughnessTexture)},
    [RST_PROPERTY_CLEARCOAT_NORMAL_SCALE] =
        {FACTOR(clearcoat_normal_scale), -FLT_MAX, FLT_MAX, RST_PROPERTY_CLEARCOAT,
         MAP("clearcoat_normal", CLEARCOAT_NORMAL, RED, LINEAR),
         "extensions/KHR_materials_clearcoat/clearcoatNormalTexture/scale",
         KHR(clearcoat, clearcoatNormalTexture)},
    [RST_PROPERTY_TRANSMISSION] =
        {FACTOR(transmission), 0, 1, RST_PROPERTY_TRANSMISSION,
         MAP("transmission", TRANSMISSION, RED, LINEAR),
         KHR(transmission, transmissionFactor), KHR(transmission, transmissionTexture)},
    [RST_PROPERTY_THICKNESS] =
        {FACTOR(thickness), 0, FLT_MAX, RST_PROPERTY_THICKNESS,
         MAP("thickness", THICKNESS, GREEN, LINEAR),
         KHR(volume, thicknessFactor), KHR(volume, thicknessTexture)},
    [RST_PROPERTY_ATTENUATION_COLOR] =
        {FACTOR(attenuation_color), 0, 1, RST_PROPERTY_THICKNESS,
         NO_MAP,
         KHR(volume, attenuationColor)},
    [RST_PROPERTY_ATTENUATION_DISTANCE] =
        {FACTOR(attenuation_distance), 0, FLT_MAX, RST_PROPERTY_THICKNESS,
         NO_MAP,
         KHR(volume, attenuationDistance)},
    [RST_PROPERTY_DISPERSION] =
        {FACTOR(dispersion), 0, FLT_MAX, RST_PROPERTY_THICKNESS,
         NO_MAP,
         KHR(dispersion, dispersion)},
    [RST_PROPERTY_IRIDESCENCE] =
        {FACTOR(iridescence), 0, 1, RST_PROPERTY_IRIDESCENCE,
         MAP("iridescence", IRIDESCENCE, RED, LINEAR),
         KHR(iridescence, iridescenceFactor), KHR(iridescence, iridescenceTexture)},
    [RST_PROPERTY_IRIDESCENCE_IOR] =
        {FACTOR(iridescence_ior), 1, FLT_MAX, RST_PROPERTY_IRIDESCENCE,
         NO_MAP,
         KHR(iridescence, iridescenceIor)},
    [RST_PROPERTY_IRIDESCENCE_THICKNESS_MIN] =
        {FACTOR(iridescence_thickness_min), 0, FLT_MAX, RST_PROPERTY_IRIDESCENCE,
         NO_MAP,
         KHR(iridescence, iridescenceThicknessMinimum)},
    [RST_PROPERTY_IRIDESCENCE_THICKNESS_MAX] =
        {FACTOR(iridescence_thickness_max), 0, FLT_MAX, RST_PROPERTY_IRIDESCENCE,
         MAP("iridescence_thickness", IRIDESCENCE_THICKNESS, GREEN, LINEAR),
         KHR(iridescence, iridescenceThicknessMaximum),
         KHR(iridescence, iridescenceThicknessTexture)},
    [RST_PROPERTY_ANISOTROPY] =
        {FACTOR(anisotropy), 0, 1, RST_PROPERTY_ANISOTROPY,
         MAP("anisotropy", ANISOTROPY, BLUE, LINEAR),
         KHR(anisotropy, anisotropyStrength), KHR(anisotropy, anisotropyTexture)},
    [RST_PROPERTY_ANISOTROPY_ROTATION] =
        {FACTOR(anisotropy_rotation), -FLT_MAX, FLT_MAX, RST_PROPERTY_ANISOTROPY,
         NO_MAP,
         KHR(anisotropy, anisotropyRotation)},
    [RST_PROPERTY_DIFFUSE_TRANSMISSION] =
        {FACTOR(diffuse_transmission), 0, 1, RST_PROPERTY_DIFFUSE_TRANSMISSION,
         MAP("diffuse_transmission", DIFFUSE_TRANSMISSION, ALPHA, LINEAR),
         KHR(diffuse_transmission, diffuseTransmissionFactor),
         KHR(diffuse_transmission, diffuseTransmissionTexture)},
    [RST_PROPERTY_DIFFUSE_TRANSMISSION_COLOR] =
        {FACTOR(diffuse_transmission_color), 0, 1, RST_PROPERTY_DIFFUSE_TRANSMISSION,
         MAP("diffuse_transmission_color", DIFFUSE_TRANSMISSION_COLOR, RED, SRGB),
         KHR(diffuse_transmission, diffuseTransmissionColorFactor),
         KHR(diffuse_transmission, diffuseTransmissionColorTexture)},
    [RST_PROPERTY_ALPHA_CUTOFF] =
        {FACTOR(alpha_cutoff), 0, FLT_MAX, RST_PROPERTY_ALPHA_CUTOFF,
         NO_MAP,
         "alphaCutoff"},
};
/* clang-format on */

const rst_property_info *rst_property_describe(rst_property property)
{
    return (unsigned)property < RST_PROPERTY_COUNT ? &properties[property] : NULL;
}

const rst_model_material *rst_model_default_material(void)
{
    static const rst_model_material material = {
        .name = "",
        .base_color = {1, 1, 1, 1},
        .metallic = 1,
        .roughness = 1,
        .emissive_strength = 1,
        .normal_scale = 1,
        .occlusion_strength = 1,
        .ior = 1.5f,
        .specular = 1,
        .specular_color = {1, 1, 1},
        .alpha_cutoff = 0.5f,
        .clearcoat_normal_scale = 1,
        .attenuation_color = {1, 1, 1},
        .iridescence_ior = 1.3f,
        .iridescence_thickness_min = 100,
        .iridescence_thickness_max = 400,
        .diffuse_transmission_color = {1, 1, 1},
    };
    return &material;
}

rst_model_material rst_model_plain_material(bool colored)
{
    rst_model_material material = *rst_model_default_material();
    float grey = colored ? 1 : 0.6f;
    material.base_color = (rst_vec4){grey, grey, grey, 1};
    material.metallic = 0;
    material.roughness = 0.55f;
    material.double_sided = true;
    return material;
}
