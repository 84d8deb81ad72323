/* The table of a frame's outputs, and how each becomes a picture or a file. */
#include "formats/names.h"
#include "formats/output/output.h"

#include <rastrum/scene.h>

#include <math.h>

#define OUTPUT(name, bit, member, type, channels)                       \
    name, RST_OUTPUT_##bit, RST_NPY_##type, channels,                   \
        (size_t)(channels) * (RST_NPY_##type == RST_NPY_UINT8 ? 1 : 4), \
        offsetof(rst_frame, member), offsetof(rst_frame_arrays, member)

static const rst_output_info outputs[] = {
    {OUTPUT("color", COLOR, pixels, UINT8, 4)},
    {OUTPUT("depth", DEPTH, depth, FLOAT32, 1)},
    {OUTPUT("normals", NORMALS, normals, FLOAT32, 3)},
    {OUTPUT("ids", IDS, ids, UINT32, 1)},
    {OUTPUT("classes", CLASSES, classes, UINT32, 1)},
    {OUTPUT("positions", POSITIONS, positions, FLOAT32, 3)},
    {OUTPUT("shading_normals", SHADING_NORMALS, shading_normals, FLOAT32, 3)},
    {OUTPUT("albedo", ALBEDO, albedo, FLOAT32, 3)},
    {OUTPUT("roughness_metallic", ROUGHNESS_METALLIC, roughness_metallic, FLOAT32, 2)},
    {OUTPUT("flow", FLOW, flow, FLOAT32, 2)},
    {OUTPUT("linear", LINEAR, linear, FLOAT32, 4)},
};

const rst_output_info *rst_output_at(size_t index)
{
    return index < RST_COUNT(outputs) ? &outputs[index] : NULL;
}

const rst_output_info *rst_output_find(const char *name)
{
    for (size_t i = 0; name && i < RST_COUNT(outputs); i++) {
        if (strcmp(outputs[i].name, name) == 0) {
            return &outputs[i];
        }
    }
    return NULL;
}

rst_result rst_output_to_image(rst_context *ctx, const rst_output_info *output, const void *values,
                               const rst_image *out)
{
    RST_REQUIRE(ctx, output && values && out, "output, values or out is NULL");
    switch (output->bit) {
    case RST_OUTPUT_DEPTH:
        return rst_false_color_depth(ctx, values, out);
    case RST_OUTPUT_NORMALS:
    case RST_OUTPUT_SHADING_NORMALS:
        return rst_false_color_normals(ctx, values, out);
    case RST_OUTPUT_IDS:
    case RST_OUTPUT_CLASSES:
        return rst_false_color_ids(ctx, values, out);
    case RST_OUTPUT_ALBEDO:
    case RST_OUTPUT_LINEAR:
        return rst_false_color_floats(ctx, values, output->channels, RST_VALUES_LINEAR_COLOR, out);
    case RST_OUTPUT_ROUGHNESS_METALLIC:
        return rst_false_color_floats(ctx, values, output->channels, RST_VALUES_UNIT, out);
    case RST_OUTPUT_POSITIONS:
    case RST_OUTPUT_FLOW:
        return rst_false_color_floats(ctx, values, output->channels, RST_VALUES_SIGNED, out);
    default:
        return rst_sheet_place(ctx, out, 0, &(rst_image){out->width, out->height, (void *)values});
    }
}

static rst_result encode_picture(rst_context *ctx, const rst_output_desc *desc, rst_bytes *out)
{
    const rst_encode_desc encoding = {rst_image_format_of(desc->path), desc->quality};
    rst_image image = {desc->width, desc->height, (void *)desc->values};
    if (desc->output->type == RST_NPY_UINT8) {
        return rst_image_encode(ctx, &image, &encoding, out);
    }
    image.pixels = rst_alloc(ctx, (size_t)image.width * (size_t)image.height, 4);
    rst_result result = image.pixels ? rst_output_to_image(ctx, desc->output, desc->values, &image)
                                     : rst_out_of_memory(ctx);
    result = result == RST_OK ? rst_image_encode(ctx, &image, &encoding, out) : result;
    rst_free(ctx, image.pixels);
    return result;
}

static bool is_npy(const rst_output_desc *desc)
{
    const char *extension = rst_extension(desc->path);
    return *extension ? rst_same_name(extension, "npy") : desc->output->bit != RST_OUTPUT_COLOR;
}

static rst_npy_desc array_of(const rst_output_desc *desc)
{
    return (rst_npy_desc){desc->output->type, desc->width, desc->height, desc->output->channels,
                          desc->values};
}

rst_result rst_output_encode(rst_context *ctx, const rst_output_desc *desc, rst_bytes *out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_bytes){0};
    RST_REQUIRE(ctx, desc && desc->output && desc->path, "desc, its output or its path is NULL");
    RST_REQUIRE(ctx, desc->depth_scale >= 0 && isfinite(desc->depth_scale),
                "the depth's scale is %g, but must be finite and above 0", desc->depth_scale);
    const rst_output_info *output = desc->output;
    rst_npy_desc array = array_of(desc);
    RST_TRY(rst_check_array(ctx, &array, &array));
    const char *extension = rst_extension(desc->path);
    const rst_image_format format = rst_image_format_of(desc->path);
    const bool is_depth = output->bit == RST_OUTPUT_DEPTH, is_bytes = output->type == RST_NPY_UINT8;
    if (is_npy(desc)) {
        return rst_npy_encode(ctx, &array, out);
    }
    if (rst_same_name(extension, "exr") && !is_bytes) {
        static const char *const names[] = {"Y", "RG", "RGB", "RGBA"};
        return rst_exr_encode(ctx, &array, is_depth ? "Z" : names[array.channels - 1], out);
    }
    if (is_depth && desc->depth_scale > 0 && format) {
        return format == RST_IMAGE_PNG
                   ? rst_encode_depth_png(ctx, &array, desc->depth_scale, out)
                   : rst_fail(ctx, RST_ERR_UNSUPPORTED, "only a PNG holds depth in 16 bits");
    }
    if (format || !*extension) {
        return encode_picture(ctx, desc, out);
    }
    return rst_fail(ctx, RST_ERR_UNSUPPORTED, "the name must end in .png, .jpg, .webp%s or .npy",
                    is_bytes ? "" : ", .exr");
}

rst_result rst_output_prepare(rst_context *ctx, const rst_output_desc *desc, const char *stem,
                              rst_pending_file **out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, desc && desc->output && desc->path, "desc, its output or its path is NULL");
    if (is_npy(desc)) {
        const rst_npy_desc array = array_of(desc);
        return rst_prepare_npy(ctx, desc->path, stem, &array, out);
    }
    rst_bytes bytes;
    RST_TRY(rst_name_failure(ctx, rst_output_encode(ctx, desc, &bytes), desc->path));
    const rst_result result = rst_file_prepare(ctx, desc->path, stem, bytes.data, bytes.size, out);
    rst_free(ctx, bytes.data);
    return result;
}
