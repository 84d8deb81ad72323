#include "formats/checks.h"

#define ONE_MESH(primitive) "'meshes':[{'primitives':[{'attributes':{'POSITION':0}" primitive "}]}]"

/* Writes a document, with ' for ", whose accessor 0 holds a strip's four corners. View 1 holds the
 * bytes 2, 0, 127, 128, 255, 0, 0, 0. */
static const char *document(const char *accessors, const char *rest)
{
    const struct {
        float corners[12];
        uint8_t bytes[8];
    } buffer = {{0, 0, 1, 2, 0, 1, 0, 1, 1, 2, 1, 1}, {2, 0, 127, 128, 255}};
    write_file("a b.bin", &buffer, sizeof buffer);
    char text[4096];
    snprintf(
        text, sizeof text,
        "\xef\xbb\xbf{'asset':{'version':'2.0'},'buffers':[{'uri':'a%%20b.bin','byteLength':56}],"
        "'bufferViews':[{'buffer':0,'byteLength':48},{'buffer':0,'byteOffset':48,'byteLength':8}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':4}%s],%s}",
        accessors, rest);
    for (char *c = text; *c; c++) {
        *c = *c == '\'' ? '"' : *c;
    }
    write_text("a.gltf", text);
    return "a.gltf";
}

TEST(strips_fans_and_loops_become_lists)
{
    shape strip = shape_of(load(document("", ONE_MESH(",'mode':5")), NULL), NULL);
    CHECK(strip.area == 2 && near(strip.volume, 2.0 / 3), "both face up: %g", strip.volume);
    assert_memory_equal(first_part(load(document("", ONE_MESH(",'mode':6")), NULL))->indices,
                        ((uint32_t[]){0, 1, 2, 0, 2, 3}), 24);
    assert_memory_equal(first_part(load(document("", ONE_MESH(",'mode':2")), NULL))->indices,
                        ((uint32_t[]){0, 1, 1, 2, 2, 3, 3, 0}), 32);
    CHECK(first_part(load(document("", ONE_MESH("")), NULL))->vertex_count == 3, "a spare vertex");
}

TEST(an_empty_first_scene_is_passed_over)
{
    const char *path =
        document("", ONE_MESH("") ",'nodes':[{'mesh':0}],'scenes':[{},{'nodes':[0]}]");
    CHECK(shape_of(load(path, NULL), NULL).area == 1, "area");
}

TEST(sparse_and_normalised_accessors_are_unpacked)
{
    const char *accessors =
        ",{'componentType':5126,'type':'VEC3','count':4,'sparse':{'count':1,"
        "'indices':{'bufferView':1,'componentType':5121},"
        "'values':{'bufferView':0,'byteOffset':36}}}"
        ",{'bufferView':1,'componentType':5120,'normalized':true,'type':'VEC2','count':4}";
    const char *meshes = "'meshes':[{'primitives':[{'mode':0,"
                         "'attributes':{'POSITION':0,'COLOR_0':1,'TEXCOORD_1':2}}]}]";
    const rst_model_part *part = first_part(load(document(accessors, meshes), NULL));
    assert_memory_equal(&part->colors[1], ((float[]){0, 0, 0, 1, 2, 1, 1, 1}), 32);
    CHECK(!part->uvs[0] && part->uvs[1][1].x == 1 && part->uvs[1][1].y == -1 &&
              near(part->uvs[1][2].x, -1.0 / 127),
          "UVs");
}

TEST(a_model_placed_on_the_globe_stays_exact)
{
    /* clang-format off */
    const char *path = document("",
        ONE_MESH(",'mode':5") ",'nodes':["
        "{'children':[1],'matrix':[1,0,0,0,0,0,1,0,0,-1,0,0,4000000.01,0,0,1]},"
        "{'mesh':0,'translation':[0,5000000.02,0],'scale':[0.1,0.1,0.1]}]");
    /* clang-format on */
    shape s = shape_of(load(path, NULL), NULL);
    CHECK(near(s.area, 0.02) && fabs(s.low[0] - 4000000.01) < 1e-6 &&
              fabs(s.high[2] - 5000000.12) < 1e-6,
          "%f", s.high[2]);
}

TEST(materials_maps_and_variants_are_read)
{
    write_pixels("t.png", (uint8_t[]){255, 128, 0, 51}, 1);
    write_text("bad.png", "\x89PNG, but no more");
    /* clang-format off */
    const char *path = document("",
        ONE_MESH(",'material':0,'extensions':{"
                 "'KHR_materials_variants':{'mappings':[{'material':1,'variants':[0]}]}}") ","
        "'extensions':{'KHR_materials_variants':{'variants':[{'name':'gold'}]}},"
        "'images':[{'uri':'t.png'},{'uri':'bad.png'},{'uri':'unused.png'}],"
        "'samplers':[{'wrapT':33648,'minFilter':9985}],"
        "'textures':[{'source':0,'sampler':0},{'source':1}],"
        "'materials':["
            "{'normalTexture':{'index':1},"
             "'emissiveTexture':{'index':0,'extensions':{'KHR_texture_transform':{"
                "'texCoord':1,'rotation':1.57079633,'scale':[2,3],'offset':[4,5]}}}},"
            "{'extensions':{'KHR_materials_pbrSpecularGlossiness':{"
                "'diffuseFactor':[0,0,0,1],'specularGlossinessTexture':{'index':0}}}},"
            "{'extensions':{'KHR_materials_pbrSpecularGlossiness':{"
                "'diffuseFactor':[0.5,0,0,1],'specularFactor':[0.04,0.04,0.04],"
                "'glossinessFactor':0.25}}},"
            "{'extensions':{"
                "'KHR_materials_sheen':{'sheenColorFactor':[0,0.5,1]},"
                "'KHR_materials_specular':{'specularColorFactor':[1,0.25,1]},"
                "'KHR_materials_clearcoat':{'clearcoatFactor':0.75},"
                "'KHR_materials_transmission':{'transmissionTexture':{'index':0}}}}]");
    /* clang-format on */
    const rst_model *model = load(path, NULL);
    CHECK(model->warning_count == 1 && !model->materials[0].maps[RST_MAP_NORMAL].image, "warnings");
    expect_warning(model, "\"bad.png\" is damaged");
    const rst_model_map *map = &model->materials[0].maps[RST_MAP_EMISSIVE];
    CHECK(map->uv_set == 1 && map->sampler.wrap_v == RST_MODEL_MIRROR &&
              map->sampler.mipmaps == RST_MODEL_MIPMAPS_NEAREST,
          "sampler");
    CHECK(near(map->transform[1], -2) && near(map->transform[2], 3) && map->transform[5] == 5,
          "transform");

    const rst_model_material *gold = first_part(model)->variant_materials[0];
    CHECK(gold->ior == 0 && gold->metallic == 0 && gold->roughness == 0 &&
              gold->base_color.x == 0 && gold->maps[RST_MAP_SPECULAR_COLOR].image == map->image &&
              gold->maps[RST_MAP_GLOSSINESS].image == map->image,
          "specular-glossiness");
    const rst_model_material *plastic = &model->materials[2];
    CHECK(near(plastic->metallic, 0) && near(plastic->base_color.x, 0.5) &&
              plastic->roughness == 0.75f && plastic->specular_color.x == 0.04f,
          "plastic");
    const rst_model_material *cloth = &model->materials[3];
    CHECK(cloth->sheen_color.y == 0.5f && cloth->specular == 1 &&
              cloth->specular_color.y == 0.25f && cloth->clearcoat == 0.75f &&
              cloth->maps[RST_MAP_TRANSMISSION].image == map->image,
          "layers");
}

TEST(damaged_documents_are_refused_with_the_place)
{
    static const char *const cases[][3] = {
        {"", ONE_MESH(",'material':3"), "meshes[0]: primitives[0]: materials[3] does not exist"},
        {",{'bufferView':1,'componentType':5121,'type':'SCALAR','count':3}",
         ONE_MESH(",'indices':1"), "an index is 127"},
        {",{'bufferView':1,'componentType':5121,'type':'SCALAR','count':600000000}",
         ONE_MESH(",'indices':1"), "do not fit"},
        {",{'componentType':5121,'type':'SCALAR','count':600000000}", ONE_MESH(",'indices':1"),
         "has no data"},
        {"", ONE_MESH("") ",'nodes':[{'children':[1]},{'children':[0],'mesh':0}]", "cycle"},
        {"", ONE_MESH("") ",'nodes':[{'children':[2]},{'children':[2]},{'mesh':0}]", "two parents"},
        {"", "\n\n'meshes':[}", "line 3"},
        {"", "'nodes':[{}]", "no geometry"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect_refusal(document(cases[i][0], cases[i][1]), NULL, RST_ERR_FORMAT, cases[i][2]);
    }
}

TEST(limits_count_what_is_drawn)
{
    /* clang-format off */
    const char *path = document("",
        ONE_MESH(",'mode':5") ",'nodes':[{'mesh':0,'children':[1]},"
        "{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0}}}}]");
    /* clang-format on */
    shape s = shape_of(
        load(path, &(rst_load_desc){.limits = {.triangles = 10, .instances = 5, .node_depth = 2}}),
        NULL);
    CHECK(s.primitives == 10 && s.high[0] == 4 && s.high[2] == 2, "%zu", s.primitives);
    expect_refusal(path, &(rst_load_desc){.limits.triangles = 9}, RST_ERR_LIMIT, "9 triangles");
    expect_refusal(path, &(rst_load_desc){.limits.instances = 4}, RST_ERR_LIMIT, "4 instances");
    expect_refusal(path, &(rst_load_desc){.limits.node_depth = 1}, RST_ERR_LIMIT, "depth");
    expect_refusal(path, &(rst_load_desc){.limits.file_bytes = read_file(path).size + 55},
                   RST_ERR_LIMIT, "file bytes");
    expect_refusal(AWKWARD "clean-textured.obj", &(rst_load_desc){.limits.texture_pixels = 1},
                   RST_ERR_LIMIT, "texture pixels");
}

TEST(sparse_morph_targets_stay_sparse)
{
    /* Vertex 2 moves by (2, 1, 1). The second part uses only vertices 2 and 0, and renumbers them.
     */
    const char *accessors = ",{'componentType':5126,'type':'VEC3','count':4,'sparse':{'count':1,"
                            "'indices':{'bufferView':1,'componentType':5121},"
                            "'values':{'bufferView':0,'byteOffset':36}}}"
                            ",{'bufferView':1,'componentType':5121,'type':'SCALAR','count':2}";
    const char *meshes =
        "'meshes':[{'weights':[0.5],'primitives':["
        "{'mode':0,'attributes':{'POSITION':0},'targets':[{'POSITION':1}]},"
        "{'mode':1,'indices':2,'attributes':{'POSITION':0},'targets':[{'POSITION':1}]}]}]";
    const rst_model *model = load(document(accessors, meshes), NULL);
    rst_pose *pose = NULL;
    CHECK_OK(ctx, rst_pose_create(ctx, model, NULL, &pose));
    for (size_t i = 0; i < 2; i++) {
        const rst_pose_instance *instance = &pose->instances[i];
        CHECK(!instance->part->targets->positions &&
                  instance->part->targets->sparse_positions.count == 1,
              "part %zu", i);
        assert_memory_equal(&instance->positions[i ? 0 : 2], ((float[]){1, 1.5f, 1.5f}), 12);
        assert_memory_equal(&instance->positions[i ? 1 : 0], ((float[]){0, 0, 1}), 12);
    }
    rst_pose_destroy(pose);
}

#define POINTER(sampler, path) \
    "{'sampler':" sampler      \
    ",'target':{'path':'pointer','extensions':{'KHR_animation_pointer':{'pointer':'" path "'}}}}"

TEST(pointers_animate_nodes_materials_cameras_and_lights)
{
    /* The times are 0 and 1. Scalars go from 1 to 2, vectors from the first corner to the second,
     * and the flag from on to off. */
    /* clang-format off */
    const char *path = document(
        ",{'bufferView':0,'byteOffset':4,'componentType':5126,'type':'SCALAR','count':2}"
        ",{'bufferView':0,'byteOffset':8,'componentType':5126,'type':'SCALAR','count':2}"
        ",{'bufferView':1,'componentType':5121,'type':'SCALAR','count':2}",
        ONE_MESH(",'material':0") ","
        "'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{"
            "'extensions':{'KHR_texture_transform':{'scale':[2,2]}}}}}],"
        "'cameras':[{'type':'perspective'}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}},"
        "'nodes':[{'children':[1]},"
            "{'mesh':0,'camera':0,'extensions':{'KHR_lights_punctual':{'light':0}}}],"
        "'animations':[{'samplers':[{'input':1,'output':2},{'input':1,'output':0},"
            "{'input':1,'output':3,'interpolation':'STEP'}],"
        "'channels':["
            POINTER("1", "/nodes/1/translation") ","
            POINTER("1", "/materials/0/emissiveFactor") ","
            POINTER("0", "/materials/0/pbrMetallicRoughness/baseColorTexture/"
                         "extensions/KHR_texture_transform/rotation") ","
            POINTER("0", "/cameras/0/perspective/yfov") ","
            POINTER("0", "/extensions/KHR_lights_punctual/lights/0/intensity") ","
            POINTER("2", "/nodes/0/extensions/KHR_node_visibility/visible") ","
            POINTER("0", "/materials/7/alphaCutoff") "]}]");
    /* clang-format on */
    const rst_model *model = load(path, NULL);
    expect_warning(model, "/materials/7/alphaCutoff");
    rst_pose *pose = NULL;
    CHECK_OK(ctx, rst_pose_create(ctx, model,
                                  &(rst_pose_desc){.animation = model->animations, .time = 0.5f},
                                  &pose));
    const rst_model_material *m = pose->instances->animated_material;
    CHECK(pose->instances->world.m[12] == 1 && m->emissive.x == 1 &&
              model->materials->emissive.x == 0,
          "node and material");
    CHECK(m->maps->transformed && near(m->maps->transform[2], 2 * sin(1.5)),
          "the scale stays as it turns");
    CHECK(pose->cameras->camera->fov_y == 1.5f && pose->lights->light->intensity == 1.5f,
          "camera and light");
    rst_pose_destroy(pose);
    CHECK_OK(ctx,
             rst_pose_create(ctx, model,
                             &(rst_pose_desc){.animation = model->animations, .time = 1}, &pose));
    CHECK(!pose->instance_count && !pose->light_count && pose->camera_count == 1,
          "hidden with its parent");
    rst_pose_destroy(pose);
}

TEST(half_a_surrogate_pair_does_not_spoil_a_name)
{
    const rst_model *model = load(
        document(
            "",
            ONE_MESH("") ",'nodes':[{'mesh':0,'name':'\\ud83d \\ud83d\\ude00 \\udce9 \\\\udce9'}]"),
        NULL);
    assert_string_equal(model->nodes->name, "\xef\xbf\xbd \xf0\x9f\x98\x80 \xc3\xa9 \\udce9");
}

TEST(an_avif_texture_is_read)
{
    rst_bytes avif = read_file(FILES "leaf.avif"); /* leaf.png, encoded without loss */
    write_file("leaf.avif", avif.data, avif.size);
    /* clang-format off */
    const char *path = document("",
        ONE_MESH(",'material':0") ","
        "'extensionsRequired':['EXT_texture_avif'],"
        "'images':[{'uri':'leaf.avif'}],"
        "'textures':[{'extensions':{'EXT_texture_avif':{'source':0}}}],"
        "'materials':[{'emissiveTexture':{'index':0}}]");
    /* clang-format on */
    const rst_model *model = load(path, NULL);
    rst_image png;
    CHECK_OK(ctx, rst_image_load(ctx, FILES "leaf.png", &png));
    assert_memory_equal(decode(model->materials->maps[RST_MAP_EMISSIVE].image), png.pixels,
                        png.row_bytes * (size_t)png.height);
    rst_free(ctx, png.pixels);
}

TEST(a_data_uri_may_have_percent_escapes)
{
    /* The corners (0, 0, 0), (1, 0, 0) and (0, 1, 0). */
    const char *text =
        "{\"asset\":{\"version\":\"2.0\"},\"buffers\":[{\"byteLength\":36,\"uri\":"
        "\"data:application/octet-stream;base64,"
        "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA%3D\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],\"accessors\":[{\"bufferView\":0,"
        "\"componentType\":5126,\"type\":\"VEC3\",\"count\":3}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}]}";
    CHECK(shape_of(load_text(text), NULL).area == 0.5, "area");
}

TEST(separate_maps_from_the_converter_are_packed)
{
    write_pixels("slope.png", (uint8_t[]){0, 0, 0, 255, 99, 99, 99, 255}, 2);
    write_pixels("metal.png", (uint8_t[]){200, 200, 200, 255}, 1);
    /* clang-format off */
    const char *path = document("",
        ONE_MESH(",'material':0") ","
        "'images':[{'uri':'slope.png'},{'uri':'metal.png'}],'textures':[{'source':0},{'source':1}],"
        "'materials':[{'pbrMetallicRoughness':{'metallicFactor':0,'roughnessFactor':0.5},"
            "'extensions':{'RASTRUM_separate_maps':{'bumpTexture':{'index':0},"
                "'roughnessTexture':{'index':0},'metalnessTexture':{'index':1}}}}]");
    /* clang-format on */
    const rst_model_material *m = load(path, NULL)->materials;
    const uint8_t *normal = decode(m->maps[RST_MAP_NORMAL].image);
    const uint8_t *packed = decode(m->maps[RST_MAP_METALLIC_ROUGHNESS].image);
    CHECK(normal[0] < 100 && normal[1] == 128 && normal[2] > 200, "the bump map");
    CHECK(m->metallic == 1 && m->roughness == 1 && packed[5] == 99 && packed[6] == 200, "%d and %d",
          packed[5], packed[6]);
}

TEST(sparse_targets_are_sorted_again_when_their_vertices_are_renumbered)
{
    /* Vertices 0 and 2 move, and the line uses 2 and then 0. */
    write_file("sparse.bin", (uint8_t[]){0, 2}, 2);
    const char *text =
        "{\"asset\":{\"version\":\"2.0\"},"
        "\"buffers\":[{\"uri\":\"a "
        "b.bin\",\"byteLength\":56},{\"uri\":\"sparse.bin\",\"byteLength\":2}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":48},{\"buffer\":1,\"byteLength\":2},"
        "{\"buffer\":0,\"byteOffset\":48,\"byteLength\":2}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"type\":\"VEC3\",\"count\":4},"
        "{\"componentType\":5126,\"type\":\"VEC3\",\"count\":4,\"sparse\":{\"count\":2,"
        "\"indices\":{\"bufferView\":1,\"componentType\":5121},\"values\":{\"bufferView\":0}}},"
        "{\"bufferView\":2,\"componentType\":5121,\"type\":\"SCALAR\",\"count\":2}],"
        "\"meshes\":[{\"weights\":[1],\"primitives\":[{\"mode\":1,\"indices\":2,"
        "\"attributes\":{\"POSITION\":0},\"targets\":[{\"POSITION\":1}]}]}]}";
    document("", ""); /* for its buffer */
    EXPECT_BOX(load_text(text), 0, 0, 2, 2, 1, 2);
}

TEST(other_versions_are_refused_and_a_pointer_animates_the_alpha_cutoff)
{
    expect_text_refusal("{\"asset\":{\"version\":\"3.0\"}}", RST_ERR_UNSUPPORTED, "glTF 3");
    /* clang-format off */
    const rst_model *model = load(document(
        ",{'bufferView':0,'byteOffset':4,'componentType':5126,'type':'SCALAR','count':2}",
        ONE_MESH(",'material':0") ",'materials':[{'alphaMode':'MASK'}],"
        "'animations':[{'samplers':[{'input':1,'output':1}],"
            "'channels':[" POINTER("0", "/materials/0/alphaCutoff") "]}]"), NULL);
    /* clang-format on */
    rst_pose *pose = NULL;
    const rst_pose_desc desc = {.animation = model->animations, .time = 0.25f};
    CHECK_OK(ctx, rst_pose_create(ctx, model, &desc, &pose));
    CHECK(pose->instances->animated_material->alpha_cutoff == 0.25f, "the cutoff");
    rst_pose_destroy(pose);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(strips_fans_and_loops_become_lists),
        FORMAT_TEST(an_empty_first_scene_is_passed_over),
        FORMAT_TEST(sparse_and_normalised_accessors_are_unpacked),
        FORMAT_TEST(a_model_placed_on_the_globe_stays_exact),
        FORMAT_TEST(materials_maps_and_variants_are_read),
        FORMAT_TEST(damaged_documents_are_refused_with_the_place),
        FORMAT_TEST(limits_count_what_is_drawn),
        FORMAT_TEST(sparse_morph_targets_stay_sparse),
        FORMAT_TEST(pointers_animate_nodes_materials_cameras_and_lights),
        FORMAT_TEST(half_a_surrogate_pair_does_not_spoil_a_name),
        FORMAT_TEST(an_avif_texture_is_read),
        FORMAT_TEST(a_data_uri_may_have_percent_escapes),
        FORMAT_TEST(separate_maps_from_the_converter_are_packed),
        FORMAT_TEST(sparse_targets_are_sorted_again_when_their_vertices_are_renumbered),
        FORMAT_TEST(other_versions_are_refused_and_a_pointer_animates_the_alpha_cutoff),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
