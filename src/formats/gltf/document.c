/* Opens a glTF or GLB file, and indexes its JSON. */
#include "formats/gltf/gltf.h"
#include "formats/read/format.h"

#include <errno.h>
#include <stdlib.h>

RST_DECLARE_READER(gltf);
RST_DECLARE_READER(glb);

enum {
    GLB_HEADER_BYTES = 12,
    GLB_CHUNK_HEAD = 8,
    BYTES_PER_VALUE = 96, /* that cJSON takes, with a key */
    MAX_MEMBERS = 1000,
};

/* Members are searched one by one, each time that another object refers to theirs. */
static bool within_member_limit(const cJSON *json)
{
    size_t count = 0;
    for (const cJSON *member = cJSON_IsObject(json) ? json->child : NULL; member;
         member = member->next) {
        if (++count > MAX_MEMBERS ||
            (strcmp(member->string, "extras") != 0 && !within_member_limit(member))) {
            return false;
        }
    }
    return true;
}

rst_result rst_gltf_list(gltf *g, const cJSON *owner, const char *key, gltf_list *out)
{
    *out = (gltf_list){key, json_length(owner, key)};
    RST_NEED(g->reader, out->items = rst_scratch(g->reader, out->count, sizeof(void *)));
    const cJSON **slot = out->items;
    for (const cJSON *item = json_first(owner, key); item; item = item->next) {
        if (!within_member_limit(item)) {
            return RST_FAIL(g->reader, RST_ERR_LIMIT,
                            "an object in %s exceeds the limit of %d members", key, MAX_MEMBERS);
        }
        *slot++ = item;
    }
    return RST_OK;
}

rst_result rst_gltf_index(gltf *g, const cJSON *item, const gltf_list *list, bool required,
                          size_t *out)
{
    *out = GLTF_NONE;
    double value = json_value(item, -1);
    /* Some exporters write null or -1 for none. */
    if (value == -1 && !required) {
        return RST_OK;
    }
    RST_EXPECT(g->reader, cJSON_IsNumber(item), "an index into %s is missing", list->key);
    RST_EXPECT(g->reader, value >= 0 && value < (double)list->count, "%s[%.0f] does not exist",
               list->key, value);
    *out = (size_t)value;
    return RST_OK;
}

rst_result rst_gltf_locate(gltf *g, rst_result result, const char *key, size_t index)
{
    if (result == RST_ERR_FORMAT) {
        rst_fail(g->reader->ctx, result, "%s[%zu]: %s", key, index,
                 rst_error_message(g->reader->ctx));
    }
    return result;
}

rst_result rst_gltf_read_list(gltf *g, const gltf_list *list, size_t size, gltf_item_fn *read,
                              void **out)
{
    char *items = rst_keep(g->reader, list->count, size);
    RST_NEED(g->reader, items);
    *out = items;
    for (size_t i = 0; i < list->count; i++) {
        RST_TRY(rst_gltf_locate(g, read(g, list->items[i], items + i * size), list->key, i));
    }
    return RST_OK;
}

rst_result rst_gltf_name(gltf *g, const cJSON *json, const char **out)
{
    const char *name = json_string(json, "name");
    RST_NEED(g->reader, *out = rst_keep_name(g->reader, name, strlen(name)));
    return RST_OK;
}

rst_result rst_gltf_weights(gltf *g, const cJSON *json, const float **out, size_t *count)
{
    *count = json_length(json, "weights");
    float *weights = rst_keep(g->reader, *count, sizeof *weights);
    RST_NEED(g->reader, weights);
    json_floats(json, "weights", weights, *count);
    *out = weights;
    return RST_OK;
}

static rst_result split_glb(gltf *g, rst_bytes file, rst_bytes *json)
{
    rst_reader *reader = g->reader;
    RST_EXPECT(reader, file.size >= GLB_HEADER_BYTES + GLB_CHUNK_HEAD, "the file is truncated");
    if (rst_le32(file.data + 4) != 2) {
        return RST_FAIL(reader, RST_ERR_UNSUPPORTED, "glTF %" PRIu32 " is not supported, only 2",
                        rst_le32(file.data + 4));
    }
    *json = (rst_bytes){0};
    uint32_t declared = rst_le32(file.data + 8);
    for (size_t at = GLB_HEADER_BYTES;
         at < RST_MIN(declared, file.size + 1) && !g->binary_chunk.data;) {
        RST_EXPECT(reader,
                   file.size - at >= GLB_CHUNK_HEAD &&
                       rst_le32(file.data + at) <= file.size - at - GLB_CHUNK_HEAD,
                   "the file is truncated: it has %zu of %" PRIu32 " bytes", file.size, declared);
        rst_bytes chunk = {file.data + at + GLB_CHUNK_HEAD, rst_le32(file.data + at)};
        if (!json->data) {
            *json = chunk;
        } else if (memcmp(file.data + at + 4, "BIN", 3) == 0) {
            g->binary_chunk = chunk;
        }
        at += GLB_CHUNK_HEAD + chunk.size;
    }
    RST_EXPECT(reader, json->data, "the GLB has no JSON chunk");
    return RST_OK;
}

/* Each value follows one of three marks. */
static uint64_t most_values(rst_bytes json)
{
    uint64_t count = 1;
    const uint8_t *end = json.data + json.size;
    for (const char *mark = ",[{"; *mark; mark++) {
        for (const uint8_t *at = json.data; (at = memchr(at, *mark, (size_t)(end - at))); at++) {
            count++;
        }
    }
    return count;
}

/* The code unit of a \uXXXX escape at that place, or 0. */
static uint32_t escaped_unit(const char *at, const char *end)
{
    char digits[5] = "";
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u') {
        return 0;
    }
    memcpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

/* JSON allows half a surrogate pair, but UTF-8 and cJSON do not. Python writes \uDC80 to \uDCFF for
 * the bytes of a name that is not UTF-8, and those are taken for Latin-1 as elsewhere. */
static void replace_lone_surrogates(char *at, const char *end)
{
    while (at < end && (at = memchr(at, '\\', (size_t)(end - at))) && end - at >= 6) {
        uint32_t unit = escaped_unit(at, end);
        if (unit >> 10 == 0xd800 >> 10 && escaped_unit(at + 6, end) >> 10 == 0xdc00 >> 10) {
            at += 6;
        } else if (unit >> 11 == 0xd800 >> 11) {
            bool byte = unit >= 0xdc80 && unit <= 0xdcff;
            memcpy(at + 2, byte ? "00" : "fffd",
                   byte ? 2 : 4); /* NOLINT(bugprone-not-null-terminated-result) */
        }
        at += 2;
    }
}

static rst_result parse_json(gltf *g, rst_bytes json, cJSON **out)
{
    const char *text = (const char *)json.data;
    const char *stop = text;
    RST_TRY(RST_CHARGE(g->reader, unpacked_bytes, most_values(json) * BYTES_PER_VALUE));
    replace_lone_surrogates((char *)json.data, text + json.size);
    errno = 0;
    *out = cJSON_ParseWithLengthOpts(text, json.size, &stop, false);
    RST_NEED(g->reader, *out || errno != ENOMEM);
    RST_EXPECT(g->reader, *out, "line %zu: the JSON is damaged or truncated",
               rst_line_number(text, stop));
    return RST_OK;
}

static rst_result check_requirements(gltf *g)
{
    static const char supported[] =
        "EXT_mesh_gpu_instancing EXT_meshopt_compression EXT_texture_avif EXT_texture_webp "
        "KHR_animation_pointer KHR_draco_mesh_compression KHR_lights_punctual "
        "KHR_materials_anisotropy KHR_materials_clearcoat KHR_materials_diffuse_transmission "
        "KHR_materials_dispersion KHR_materials_emissive_strength KHR_materials_ior "
        "KHR_materials_iridescence KHR_materials_pbrSpecularGlossiness KHR_materials_sheen "
        "KHR_materials_specular KHR_materials_transmission KHR_materials_unlit "
        "KHR_materials_variants KHR_materials_volume KHR_mesh_quantization KHR_meshopt_compression "
        "KHR_node_visibility KHR_texture_transform "
        /* These change no picture. */
        "KHR_node_hoverability KHR_node_selectability KHR_xmp_json_ld";
    const cJSON *asset = json_get(g->root, "asset");
    if (!asset && !json_get(g->root, "meshes")) {
        return RST_FAIL(g->reader, RST_ERR_UNSUPPORTED, "the file is JSON, but not glTF");
    }
    const char *version = json_string(asset, "version");
    if ((*version && *version != '2') || cJSON_IsObject(json_get(g->root, "meshes"))) {
        return RST_FAIL(g->reader, RST_ERR_UNSUPPORTED, "glTF %.20s is not supported, only 2",
                        *version ? version : "1");
    }
    const char *least = json_string(asset, "minVersion");
    double number = json_value(json_get(asset, "minVersion"), 0);
    if (*least) {
        rst_parse_number(least, &number);
    }
    if (number > 2) {
        return RST_FAIL(g->reader, RST_ERR_UNSUPPORTED,
                        "its minVersion is %.20s, but only glTF 2.0 is supported",
                        *least ? least : "over 2");
    }
    for (const cJSON *item = json_first(g->root, "extensionsRequired"); item; item = item->next) {
        if (item->valuestring && !rst_is_listed(supported, item->valuestring)) {
            return RST_FAIL(g->reader, RST_ERR_UNSUPPORTED,
                            "it requires the extension %.200s, which is not supported",
                            item->valuestring);
        }
    }
    return RST_OK;
}

static rst_result index_document(gltf *g)
{
    const struct {
        const char *key;
        gltf_list *list;
        const char *extension;
    } lists[] = {
        {"buffers", &g->buffers},
        {"bufferViews", &g->views},
        {"accessors", &g->accessors},
        {"images", &g->images},
        {"samplers", &g->samplers},
        {"textures", &g->textures},
        {"materials", &g->materials},
        {"meshes", &g->meshes},
        {"nodes", &g->nodes},
        {"skins", &g->skins},
        {"animations", &g->animations},
        {"cameras", &g->cameras},
        {"scenes", &g->scenes},
        {"lights", &g->lights, "KHR_lights_punctual"},
        {"variants", &g->variants, "KHR_materials_variants"},
    };
    for (size_t i = 0; i < RST_COUNT(lists); i++) {
        const cJSON *owner =
            lists[i].extension ? json_extension(g->root, lists[i].extension) : g->root;
        RST_TRY(rst_gltf_list(g, owner, lists[i].key, lists[i].list));
    }
    rst_reader *reader = g->reader;
    g->buffer_bytes = rst_scratch(reader, g->buffers.count, sizeof *g->buffer_bytes);
    g->view_bytes = rst_scratch(reader, g->views.count, sizeof *g->view_bytes);
    g->accessor_states = rst_scratch(reader, g->accessors.count, sizeof *g->accessor_states);
    g->image_states = rst_scratch(reader, g->images.count, sizeof *g->image_states);
    RST_NEED(reader, g->buffer_bytes && g->view_bytes && g->accessor_states && g->image_states);
    return RST_OK;
}

static rst_result read_document(gltf *g)
{
    RST_TRY(check_requirements(g));
    RST_TRY(index_document(g));
    RST_TRY(rst_gltf_read_materials(g));
    RST_TRY(rst_gltf_read_meshes(g));
    RST_TRY(rst_gltf_read_nodes(g));
    return rst_gltf_read_animations(g);
}

static rst_result read_json(gltf *g, rst_bytes json, bool free_text)
{
    g->model->flat_shaded = true;
    g->model->meters_per_unit = 1;
    cJSON *root = NULL;
    rst_result result = parse_json(g, json, &root);
    rst_free(g->reader->ctx, free_text ? json.data : NULL);
    g->root = root;
    result = result == RST_OK ? read_document(g) : result;
    cJSON_Delete(root);
    return result;
}

rst_match rst_match_gltf(const rst_file_head *head)
{
    return head->is_text && *head->first_word == '{' ? RST_MATCH_CONTENT : RST_MATCH_NONE;
}

rst_result rst_read_gltf(rst_reader *reader)
{
    gltf g = {reader, reader->model};
    rst_bytes json = {NULL, (size_t)reader->source.size};
    RST_TRY(rst_source_read_all(reader->ctx, &reader->source, &json.data));
    return read_json(&g, json, true);
}

rst_match rst_match_glb(const rst_file_head *head)
{
    return rst_head_starts(head, "glTF") && !head->bytes[5] ? RST_MATCH_SIGNATURE : RST_MATCH_NONE;
}

/* The model's arrays point into the file. */
rst_result rst_read_glb(rst_reader *reader)
{
    gltf g = {reader, reader->model};
    rst_bytes file = {0};
    rst_bytes json = {0};
    RST_TRY(rst_keep_source(reader, &reader->source, &file));
    RST_TRY(split_glb(&g, file, &json));
    return read_json(&g, json, false);
}
