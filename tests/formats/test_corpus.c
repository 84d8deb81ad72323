/* Other people's models, from the folder that RASTRUM_MODELS names. */
#include "formats/models.h"

static const rst_model *load_named(const char *name)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", getenv("RASTRUM_MODELS"), name);
    const rst_model *model = load(path, NULL);
    CHECK(!model->warning_count, "%s: %s", name, model->warnings[0]);
    return model;
}

TEST(models_have_their_known_triangles)
{
    static const struct {
        const char *name;
        size_t triangles;
    } cases[] = {
        {"showcase/ToyCar/ToyCar.gltf", 108936},
        {"showcase/SheenChair/SheenChair.gltf", 39936},
        {"showcase/GlamVelvetSofa/GlamVelvetSofa.glb", 4196},
        {"showcase/LightsPunctualLamp/LightsPunctualLamp.gltf", 6000},
        {"features/MetalRoughSpheresNoTextures/MetalRoughSpheresNoTextures.glb", 1040409},
        {"features/RiggedFigure/RiggedFigure.glb", 256},
        {"features/MorphPrimitivesTest/MorphPrimitivesTest.glb", 32},
        {"features/InterpolationTest/InterpolationTest.glb", 110},
        {"features/SimpleSparseAccessor/SimpleSparseAccessor.gltf", 12},
        {"features/SimpleInstancing/SimpleInstancing.glb", 1500},
        {"features/MultipleScenes/MultipleScenes.gltf", 2},
        {"features/BoxInterleaved/BoxInterleaved.glb", 12},
        {"features/Unicode❤♻Test/Unicode❤♻Test.gltf", 2},
        {"features/Box With Spaces/Box With Spaces.gltf", 12},
        {"scenes/City.glb", 1403209},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        size_t count = shape_of(load_named(cases[i].name), NULL).primitives;
        CHECK(count == cases[i].triangles, "%s: %zu", cases[i].name, count);
    }
}

TEST(twins_have_one_shape_at_rest_and_in_motion)
{
    static const char *const twins[][2] = {
        {"features/Box/Box.glb", "features/Box/Box-draco.gltf"},
        {"showcase/WaterBottle/WaterBottle.gltf", "showcase/WaterBottle/WaterBottle-draco.gltf"},
        {"scenes/LittlestTokyo.glb", "scenes/LittlestTokyo-draco.glb"},
        {"features/Fox/Fox.glb", "derived/Fox-quantized.glb"},
        {"features/Fox/Fox.glb", "derived/Fox-meshopt.glb"},
        {"features/AnimatedMorphCube/AnimatedMorphCube.glb",
         "features/AnimatedMorphCube/AnimatedMorphCube-quantized.gltf"},
        {"formats/building_A.gltf", "formats/building_A.obj"},
    };
    for (size_t i = 0; i < COUNT(twins); i++) {
        const rst_model *a = load_named(twins[i][0]);
        const rst_model *b = load_named(twins[i][1]);
        expect_same_shape(shape_of(a, NULL), shape_of(b, NULL), 2e-3, twins[i][1]);
        if (a->animation_count) {
            shape moved = shape_of(a, &(rst_pose_desc){.animation = a->animations, .time = 1});
            CHECK(moved.volume != shape_of(a, NULL).volume, "%s stands still", twins[i][0]);
            expect_same_shape(moved,
                              shape_of(b, &(rst_pose_desc){.animation = b->animations, .time = 1}),
                              5e-3, twins[i][1]);
        }
    }
}

TEST(a_webp_texture_equals_its_png)
{
    const rst_model_image *png =
        load_named("features/TextureCoordinateTest/TextureCoordinateTest.glb")->images;
    const rst_model_image *webp = load_named("derived/TextureCoordinateTest-webp.glb")->images;
    assert_memory_equal(decode(png), decode(webp), (size_t)png->width * png->height * 4);
}

int main(void)
{
    if (!getenv("RASTRUM_MODELS")) {
        puts("skipped: RASTRUM_MODELS is not set");
        return 77;
    }
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(models_have_their_known_triangles),
        FORMAT_TEST(twins_have_one_shape_at_rest_and_in_motion),
        FORMAT_TEST(a_webp_texture_equals_its_png),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
