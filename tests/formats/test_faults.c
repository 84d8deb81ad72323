/* Files that are cut or garbled, and memory that runs out. */
#include "formats/models.h"
#include "support/counting_allocator.h"

#include <glob.h>

static const char *const samples[] = {
    AWKWARD "clean.stl",           AWKWARD "stl-ascii-crlf.stl",  AWKWARD "clean-textured.obj",
    AWKWARD "obj-concave.obj",     AWKWARD "obj-survey.obj",      AWKWARD "obj-vertex-colours.obj",
    AWKWARD "stl-nan-vertex.stl",  AWKWARD "stl-far.stl",         AWKWARD "clean.ply",
    AWKWARD "ply-big-endian.ply",  AWKWARD "gltf-two-roots.gltf", AWKWARD "glb-no-extension",
    AWKWARD "3mf-split-parts.3mf", AWKWARD "obj-png16.obj",       FILES "bambu-filaments.3mf",
    FILES "beams-optional.3mf",    FILES "leaf-alpha.obj",        FILES "smoothing-groups.obj"};

/* Whatever is accepted must be valid. */
static bool loads(const uint8_t *data, size_t size)
{
    rst_model *model = NULL;
    rst_result result = rst_model_load_memory(ctx, data, size, NULL, &model);
    CHECK(result == RST_OK || (!model && result != RST_ERR_MEMORY && result != RST_ERR_ARGUMENT),
          "%s", rst_error_message(ctx));
    if (model) {
        CHECK_OK(ctx, rst_model_validate(ctx, model));
    }
    rst_model_destroy(model);
    return result == RST_OK;
}

TEST(a_cut_file_is_refused_or_valid)
{
    for (size_t i = 0; i < COUNT(samples); i++) {
        rst_bytes file = read_file(samples[i]);
        /* A cut between the lines of OBJ or the facets of text STL leaves a valid file. */
        bool detectable = !strstr(samples[i], ".obj") && !strstr(samples[i], "ascii");
        for (size_t size = 0; size < file.size; size++) {
            bool loaded = loads(file.data, size);
            CHECK(!loaded || !detectable || size + 3 > file.size, "%s, cut to %zu", samples[i],
                  size);
        }
    }
}

TEST(a_garbled_file_is_refused_or_valid)
{
    test_random generator = {1};
    for (size_t i = 0; i < COUNT(samples); i++) {
        rst_bytes file = read_file(samples[i]);
        for (int round = 0; round < 300; round++) {
            uint32_t state = random_bits(&generator);
            uint8_t *byte = &file.data[(state >> 12) % file.size];
            uint8_t before = *byte;
            *byte =
                round % 2 ? (uint8_t)(state >> 4) : (uint8_t) "0129-. \n/\\e"[(state >> 4) % 11];
            loads(file.data, file.size);
            *byte = before;
        }
    }
}

static void fail_each_allocation(rst_result (*work)(rst_context *, const char *), const char *path)
{
    counting_allocator counter = {0};
    rst_context *faulty = create_counting_context(&counter);
    const long at_rest = counter.live;
    rst_result result = RST_ERR_MEMORY;
    for (long nth = 1; result != RST_OK; nth++) {
        fail_allocation(&counter, nth);
        result = work(faulty, path);
        CHECK(result == (allocation_failed(&counter) ? RST_ERR_MEMORY : RST_OK) &&
                  counter.live == at_rest,
              "%s, allocation %ld: %s, %ld blocks leaked", path, nth, rst_error_message(faulty),
              counter.live - at_rest);
    }
    rst_context_destroy(faulty);
}

static rst_result load_pose_and_decode(rst_context *faulty, const char *path)
{
    static uint8_t pixels[1024 * 1024 * 4];
    rst_model *model = NULL;
    rst_pose *pose = NULL;
    rst_result result = rst_model_load(faulty, path, NULL, &model);
    if (result == RST_OK) {
        rst_pose_desc desc = {.animation = model->animation_count ? model->animations : NULL};
        result = rst_pose_create(faulty, model, &desc, &pose);
    }
    for (size_t i = 0; result == RST_OK && i < model->image_count; i++) {
        result = model->images[i].decode(faulty, &model->images[i], pixels, 4096);
    }
    rst_pose_destroy(pose);
    rst_model_destroy(model);
    return result;
}

static rst_result save_and_load(rst_context *faulty, const char *path)
{
    rst_image image = {2, 1, (uint8_t[8]){0}};
    rst_result result = rst_image_save(faulty, path, &image, NULL);
    if (result == RST_OK) {
        result = rst_image_load(faulty, path, &image);
        rst_free(faulty, image.pixels);
    }
    return result;
}

static rst_result make_movie_and_array(rst_context *faulty, const char *path)
{
    uint8_t pixels[8] = {0};
    rst_movie *movie = NULL;
    rst_bytes bytes = {0};
    rst_result result = rst_movie_create(faulty, &(rst_movie_desc){2, 1}, &movie);
    result = result == RST_OK ? rst_movie_add(movie, &(rst_image){2, 1, pixels}) : result;
    result = result == RST_OK ? rst_movie_finish(movie, &bytes) : result;
    rst_free(faulty, bytes.data);
    rst_movie_destroy(movie);
    return result == RST_OK
               ? rst_npy_save(faulty, path, &(rst_npy_desc){RST_NPY_UINT8, 2, 1, 4, pixels})
               : result;
}

TEST(any_allocation_may_fail)
{
    for (size_t i = 0; i < COUNT(samples); i++) {
        fail_each_allocation(load_pose_and_decode, samples[i]);
    }
    fail_each_allocation(save_and_load, "a.png");
    fail_each_allocation(save_and_load, "a.jpg");
    fail_each_allocation(save_and_load, "a.webp");
    fail_each_allocation(make_movie_and_array, "a.npy");

    static const char *const larger[] = {"derived/Fox-meshopt.glb", "features/Box/Box-draco.gltf",
                                         "features/SimpleInstancing/SimpleInstancing.glb",
                                         "formats/building_A.obj"};
    const char *corpus = getenv("RASTRUM_MODELS");
    for (size_t i = 0; i < COUNT(larger) && corpus; i++) {
        char path[1024];
        snprintf(path, sizeof path, "%s/%s", corpus, larger[i]);
        fail_each_allocation(load_pose_and_decode, path);
    }
}

TEST(any_allocation_may_fail_in_the_readers_of_rarer_formats)
{
    glob_t seeds;
    CHECK(glob(FUZZ_CORPUS "{{amf,dxf,las,off,splats,spz,x3d}/seed*,"
                           "gzip/seed-spz,zip/seed-{nested,plain}}",
               GLOB_BRACE, NULL, &seeds) == 0,
          "no seeds");
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        fail_each_allocation(load_pose_and_decode, seeds.gl_pathv[i]);
    }
    globfree(&seeds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(a_cut_file_is_refused_or_valid),
        FORMAT_TEST(a_garbled_file_is_refused_or_valid),
        FORMAT_TEST(any_allocation_may_fail),
        FORMAT_TEST(any_allocation_may_fail_in_the_readers_of_rarer_formats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
