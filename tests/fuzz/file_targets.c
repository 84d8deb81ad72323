/* Targets that read files. An input may hold several, with a line of "=====" between them, so that
 * mutations need not get past lengths and checksums. */
#include "formats/models.h"
#include "fuzz/fuzz.h"

#include <rastrum/classic_model.h>
#include <rastrum/views.h>

#include <libdeflate.h>

enum {
    OUTPUTS = RST_OUTPUT_COLOR | RST_OUTPUT_DEPTH | RST_OUTPUT_NORMALS | RST_OUTPUT_IDS
};

static fuzz_input take_file(fuzz_input *in)
{
    static const char divider[] = "\n=====\n";
    const uint8_t *end = memmem(in->data, in->size, divider, strlen(divider));
    fuzz_input file = {in->data, end ? (size_t)(end - in->data) : in->size};
    size_t taken = end ? file.size + strlen(divider) : file.size;
    *in = (fuzz_input){in->data + taken, in->size - taken};
    return file;
}

static const void *pick_one(test_random *generator, const void *items, size_t count, size_t size)
{
    return count && random_bits(generator) % 4
               ? (const char *)items + random_bits(generator) % count * size
               : NULL;
}

/* The slow features are rare. */
static rst_shot choose_shot(const rst_model *model, test_random *generator)
{
    uint32_t bits = random_bits(generator);
    rst_shot shot = rst_shot_default();
    shot.width = 19;
    shot.height = 13;
    shot.samples = bits & 1 ? 4 : 1;
    shot.outputs = bits & 2 ? OUTPUTS : RST_OUTPUT_COLOR;
    shot.orthographic = bits & 4;
    shot.hold = bits >> 3 & 7 ? 0 : RST_HOLD_TURNTABLE | RST_HOLD_ANIMATION;
    shot.shadow = !(bits >> 6 & 31);
    shot.style = bits >> 11 & 3 ? RST_STYLE_PBR : (rst_style)(bits >> 13 & 3);
    shot.icon = shot.style == RST_STYLE_PALETTE && bits >> 15 & 1;
    shot.pose.time = (float)(bits >> 16 & 7) / 4;
    shot.pose.scene = pick_one(generator, model->scenes, model->scene_count, sizeof *model->scenes);
    shot.pose.animation =
        pick_one(generator, model->animations, model->animation_count, sizeof *model->animations);
    const char *const *variant =
        pick_one(generator, model->variants, model->variant_count, sizeof *variant);
    shot.pose.variant = variant ? *variant : NULL;
    if (model->camera_count && !(bits >> 19 & 3)) {
        shot.aim = RST_AIM_MODEL;
        shot.model_camera = &model->cameras[(bits >> 21) % model->camera_count];
    }
    return shot;
}

static uint64_t render(rst_context *context, const rst_model *model, const rst_shot *shot)
{
    uint64_t hash = 1;
    rst_renderer *renderer;
    rst_frame frame;
    REQUIRE(rst_renderer_create(context, model, &renderer) == RST_OK, "no renderer");
    rst_result result = rst_renderer_draw(renderer, shot, &frame);
    REQUIRE(result != RST_ERR_ARGUMENT || shot->aim != RST_AIM_FIT || shot->fov != 30 ||
                shot->elevation != 22,
            "%s", rst_error_message(context));
    if (mix_result(&hash, result)) {
        size_t bytes = (size_t)frame.width * frame.height * 4;
        mix(&hash, frame.pixels, bytes);
        mix(&hash, frame.depth, bytes);
        mix(&hash, frame.normals, bytes * 3);
        mix(&hash, frame.ids, bytes);
        rst_frame_hit hit;
        if (frame.ids &&
            mix_result(&hash, rst_renderer_pick(renderer, shot, 1, &(rst_vec2){9, 6}, &hit))) {
            mix(&hash, &hit.triangle, sizeof hit.triangle);
        }
    }
    rst_renderer_destroy(renderer);
    return hash;
}

uint64_t fuzz_model(rst_context *context, fuzz_input in)
{
    rst_load_desc desc = {".", .limits = {.unpacked_bytes = 1 << 22,
                                          .triangles = 5000,
                                          .instances = 500,
                                          .texture_pixels = 1 << 18}};
    rst_model *model;
    rst_result result = rst_model_load_memory(context, in.data, in.size, &desc, &model);
    REQUIRE(result != RST_ERR_ARGUMENT, "%s", rst_error_message(context));
    if (result != RST_OK) {
        return 0;
    }
    REQUIRE(rst_model_validate(context, model) == RST_OK, "%s", rst_error_message(context));
    test_random generator = {in.size}; /* most mutations then keep the shot */
    rst_shot shot = choose_shot(model, &generator);
    uint64_t hash = render(context, model, &shot);
    rst_model_destroy(model);
    return hash;
}

/* The OBJ, then m.mtl. */
uint64_t fuzz_obj(rst_context *context, fuzz_input in)
{
    fuzz_input obj = take_file(&in);
    write_file("m.mtl", in.data, in.size);
    return fuzz_model(context, obj);
}

static uint8_t *put(uint8_t *at, const void *data, size_t size)
{
    memcpy(at, data, size);
    return at + size;
}

/* A whole file, or the two chunks of a GLB. */
uint64_t fuzz_gltf(rst_context *context, fuzz_input in)
{
    fuzz_input json = take_file(&in);
    if (!in.size) {
        return fuzz_model(context, json);
    }
    uint32_t padded = (uint32_t)(json.size + 3) & ~3u;
    uint32_t size = 28 + padded + (uint32_t)in.size;
    uint8_t *glb = memset(fuzz_alloc(size, 1), ' ', size);
    put(put(glb, (uint32_t[]){0x46546c67, 2, size, padded, 0x4e4f534a}, 20), json.data, json.size);
    put(put(glb + 20 + padded, (uint32_t[]){(uint32_t)in.size, 0x4e4942}, 8), in.data, in.size);
    return fuzz_model(context, (fuzz_input){glb, size});
}

/* The fields that a stored ZIP entry's two headers have in common, from its version on. */
static uint8_t *put_entry(uint8_t *at, const char *name, fuzz_input file)
{
    uint32_t size = (uint32_t)file.size;
    at = put(at, (uint16_t[]){20, 0, 0, 0, 33}, 10);
    at = put(at, (uint32_t[]){libdeflate_crc32(0, file.data, size), size, size}, 12);
    return put(at, (uint16_t[]){(uint16_t)strlen(name), 0}, 4);
}

enum {
    MAX_ENTRIES = 8,
    MAX_NAME = 63,
};

static fuzz_input make_zip(const char *const *names, const fuzz_input *files, uint16_t count)
{
    uint8_t directory[MAX_ENTRIES * (46 + MAX_NAME)] = {0};
    size_t most = 2 * sizeof directory;
    for (size_t i = 0; i < count; i++) {
        most += files[i].size;
    }
    uint8_t *listed = directory;
    uint8_t *zip = fuzz_alloc(most, 1);
    uint8_t *at = zip;
    for (size_t i = 0; i < count; i++) {
        const char *name = names[i];
        listed = put_entry(put(listed, "PK\1\2\24", 6), name, files[i]) + 10;
        listed = put(put(listed, &(uint32_t){(uint32_t)(at - zip)}, 4), name, strlen(name));
        at = put_entry(put(at, "PK\3\4", 4), name, files[i]);
        at = put(put(at, name, strlen(name)), files[i].data, files[i].size);
    }
    uint32_t extent[] = {(uint32_t)(listed - directory), (uint32_t)(at - zip)};
    at = put(put(at, directory, extent[0]), "PK\5\6", 4);
    at = put(put(at, (uint16_t[]){0, 0, count, count}, 8), extent, 8) + 2;
    return (fuzz_input){zip, (size_t)(at - zip)};
}

static bool is_whole_zip(fuzz_input in)
{
    return in.size && *in.data == 'P';
}

/* A whole archive, or its entries. */
uint64_t fuzz_3mf(rst_context *context, fuzz_input in)
{
    static const char *const names[] = {"3D/3dmodel.model",
                                        "3D/part.model",
                                        "_rels/.rels",
                                        "Metadata/Slic3r_PE_model.config",
                                        "3D/t.png",
                                        "Metadata/project_settings.config",
                                        "Metadata/Slic3r_PE.config"};
    if (is_whole_zip(in)) {
        return fuzz_model(context, in);
    }
    fuzz_input files[COUNT(names)];
    uint16_t count = 0;
    while (count < COUNT(names) && in.size) {
        files[count++] = take_file(&in);
    }
    return fuzz_model(context, make_zip(names, files, count));
}

/* Names and entries in turn. An entry that is named as an archive holds all that follow it. */
static fuzz_input take_zip(fuzz_input *in, int depth)
{
    const char *names[MAX_ENTRIES];
    fuzz_input files[MAX_ENTRIES];
    uint16_t count = 0;
    for (; count < MAX_ENTRIES && in->size; count++) {
        const fuzz_input name = take_file(in);
        names[count] = memcpy(fuzz_alloc(MAX_NAME + 1, 1), name.data,
                              name.size < MAX_NAME ? name.size : MAX_NAME);
        files[count] =
            strstr(names[count], ".zip") && depth < 3 ? take_zip(in, depth + 1) : take_file(in);
    }
    return make_zip(names, files, count);
}

/* A whole archive, or what take_zip takes. */
uint64_t fuzz_zip(rst_context *context, fuzz_input in)
{
    return fuzz_model(context, is_whole_zip(in) ? in : take_zip(&in, 0));
}

/* A whole file, or its content, which becomes one stored block. */
uint64_t fuzz_gzip(rst_context *context, fuzz_input in)
{
    if (!in.size || *in.data == 0x1f || in.size > UINT16_MAX) {
        return fuzz_model(context, in);
    }
    const uint16_t size = (uint16_t)in.size;
    uint8_t *gzip = fuzz_alloc(size + 23, 1);
    uint8_t *at = put(gzip, (uint8_t[11]){0x1f, 0x8b, 8, [10] = 1}, 11);
    at = put(put(at, (uint16_t[]){size, (uint16_t)~size}, 4), in.data, size);
    put(at, (uint32_t[]){libdeflate_crc32(0, in.data, size), size}, 8);
    return fuzz_model(context, (fuzz_input){gzip, size + 23});
}

static void fix_png_checksums(uint8_t *png, size_t size)
{
    for (size_t at = 8; size >= 8 && png[0] == 0x89 && size - at >= 12;) {
        uint32_t length;
        memcpy(&length, png + at, 4);
        length = __builtin_bswap32(length);
        if (length > size - at - 12) {
            return;
        }
        uint32_t sum = __builtin_bswap32(libdeflate_crc32(0, png + at + 4, length + 4));
        at = (size_t)(put(png + at + 8 + length, &sum, 4) - png);
    }
}

/* As a texture: at every size that it decodes to, and through the maps that are derived from it. */
uint64_t fuzz_image(rst_context *context, fuzz_input in)
{
    static const char obj[] = "mtllib i.mtl\nusemtl m\nv 0 0 0\nvt 0 0\nf 1/1 1/1 1/1\n";
    uint8_t *file = memcpy(fuzz_alloc(in.size, 1), in.data, in.size);
    fix_png_checksums(file, in.size);
    write_file("image", file, in.size);
    write_text("i.mtl", in.size % 4 ? "newmtl m\nmap_Kd image\n"
                                    : "newmtl m\nmap_Kd t.png\nmap_d image\nbump image\n");
    rst_load_desc desc = {".", .limits.texture_pixels = 1 << 16};
    rst_model *model;
    if (rst_model_load_memory(context, obj, strlen(obj), &desc, &model) != RST_OK) {
        return 0;
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < model->image_count; i++) {
        for (const rst_model_image *image = &model->images[i]; image; image = image->half) {
            size_t row = (size_t)image->width * 4;
            uint8_t *pixels = fuzz_alloc((size_t)image->height, row);
            if (image->decode(context, image, pixels, row) == RST_OK) {
                mix(&hash, pixels, row * image->height);
            }
        }
    }
    rst_model_destroy(model);
    return hash;
}

/* As an environment. */
uint64_t fuzz_radiance(rst_context *context, fuzz_input in)
{
    rst_float_image image;
    uint64_t hash = 1;
    if (in.size < 3 || memcmp(in.data, "#?R", 3) != 0 ||
        rst_float_image_decode(context, in.data, in.size, &image) != RST_OK) {
        return 0;
    }
    mix(&hash, image.pixels, (size_t)image.width * image.height * 3 * sizeof *image.pixels);
    rst_free(context, image.pixels);
    return hash;
}

/* A camera file, then a picture through each camera. */
uint64_t fuzz_cameras(rst_context *context, fuzz_input in)
{
    rst_options base = rst_options_default();
    rst_options_set(context, &base, "size", "19x13");
    base.shot.outputs = OUTPUTS;
    base.shot.shadow = in.size % 32 == 0;
    base.shot.style = in.size % 3 ? RST_STYLE_PBR : (rst_style)(in.size % 4);
    rst_camera_list list;
    rst_renderer *renderer = NULL;
    rst_model *model = NULL;
    uint64_t hash = 0;
    if (rst_cameras_decode(context, (const char *)in.data, in.size, &base, &list) == RST_OK) {
        REQUIRE(rst_model_load(context, AWKWARD "clean.stl", NULL, &model) == RST_OK, "no model");
        REQUIRE(rst_renderer_create(context, model, &renderer) == RST_OK, "no renderer");
        for (size_t i = 0; i < list.count && i < 4; i++) {
            rst_shot shot;
            REQUIRE(!rst_options_shot(context, &list.cameras[i], model, renderer, 0, &shot), "%s",
                    rst_error_message(context));
            hash = hash * 31 + render(context, model, &shot);
        }
    }
    rst_renderer_destroy(renderer);
    rst_model_destroy(model);
    rst_free(context, list.cameras);
    return hash;
}

static uint64_t draw_item(rst_context *context, const rst_classic_model *model)
{
    uint8_t texel[4] = {200, 100, 50, 255};
    uint32_t pixels[RST_PALETTE_ICON_WIDTH * RST_PALETTE_ICON_HEIGHT];
    rst_item_renderer *renderer;
    REQUIRE(rst_item_renderer_create(context, NULL, &renderer) == RST_OK, "no renderer");
    for (uint16_t number = 0; number < 3; number++) {
        rst_item_renderer_set_texture(renderer, number, &(rst_image){1, 1, texel});
    }
    uint64_t hash = 1;
    const rst_item item = {model, {2000, 300, 200, .outline = true}};
    if (mix_result(&hash, rst_item_draw_icon(renderer, &item, pixels))) {
        mix(&hash, pixels, sizeof pixels);
    }
    rst_item_renderer_destroy(renderer);
    return hash;
}

/* A RuneScape model: as an icon, and as any other model. */
uint64_t fuzz_classic(rst_context *context, fuzz_input in)
{
    rst_classic_model *model;
    const rst_result result = rst_classic_model_decode(context, in.data, in.size, &model);
    REQUIRE(result == RST_OK || result == RST_ERR_FORMAT, "%s", rst_error_message(context));
    if (result != RST_OK) {
        return fuzz_model(context, in);
    }
    const uint64_t hash = draw_item(context, model);
    rst_free(context, model);
    return hash + fuzz_model(context, in);
}
