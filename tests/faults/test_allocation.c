/* Fails each allocation in turn on the way from a model's file to a picture's. */
#include "formats/models.h"
#include "support/counting_allocator.h"

#include <unistd.h>

enum {
    DATA = RST_OUTPUT_DEPTH | RST_OUTPUT_NORMALS | RST_OUTPUT_IDS
};

static counting_allocator counter;

static bool needs_retry(const rst_context *faulty, rst_result result, const char *call)
{
    if (result == RST_OK) {
        return false;
    }
    CHECK(result == RST_ERR_MEMORY && allocation_failed(&counter) &&
              (!faulty || strstr(rst_error_message(faulty), "memory")),
          "allocation %ld, %s: %s", counter.failing, call, rst_error_message(faulty));
    fail_allocation(&counter, 0);
    return true;
}

/* A call that failed is made again, on the same objects. */
#define RETRY(faulty, call)                    \
    while (needs_retry(faulty, call, #call)) { \
    }

static uint64_t render(rst_context *faulty, rst_renderer *renderer, const rst_shot *shot)
{
    rst_frame frame;
    RETRY(faulty, rst_renderer_draw(renderer, shot, &frame));
    CHECK(!frame.blank, "nothing is drawn");
    size_t bytes = (size_t)shot->width * shot->height * 4;
    uint64_t hash = hash_bytes(HASH_START, frame.pixels, bytes);
    if (shot->outputs & DATA) {
        hash = hash_bytes(hash, frame.depth, bytes);
        hash = hash_bytes(hash, frame.normals, 3 * bytes);
        hash = hash_bytes(hash, frame.ids, bytes);
    }

    rst_image image = {frame.width, frame.height, frame.pixels};
    RETRY(faulty, rst_image_save(faulty, "out.png", &image, NULL));
    RETRY(faulty, rst_image_load(faulty, "out.png", &image));
    CHECK(memcmp(image.pixels, frame.pixels, bytes) == 0 && !unlink("out.png"),
          "the saved picture");
    rst_free(faulty, image.pixels);

    rst_frame_hit hit;
    RETRY(faulty, rst_renderer_pick(renderer, shot, 1, &(rst_vec2){12, 12}, &hit));
    return hash_bytes(hash + hit.id, &hit.distance, sizeof hit.distance);
}

static uint64_t run_job(const char *path, rst_shot shot, int threads, long nth)
{
    counter.calls = 0;
    fail_allocation(&counter, nth);
    rst_context *faulty = NULL;
    rst_model *model;
    rst_renderer *renderer;
    const rst_context_desc desc = counting_context_desc(&counter, threads);
    RETRY(NULL, rst_context_create(&desc, &faulty));
    RETRY(faulty, rst_model_load(faulty, path, NULL, &model));
    RETRY(faulty, rst_renderer_create(faulty, model, &renderer));
    uint64_t hash = model->warning_count + render(faulty, renderer, &shot);
    if (model->animation_count) {
        shot.pose = (rst_pose_desc){.animation = model->animations, .time = 0.4f};
        shot.hold = RST_HOLD_ANIMATION | RST_HOLD_TURNTABLE;
        hash += render(faulty, renderer, &shot);
    }
    rst_renderer_destroy(renderer);
    rst_model_destroy(model);
    rst_context_destroy(faulty);
    CHECK(counter.live == 0, "%s, allocation %ld: %ld blocks leak", path, nth, (long)counter.live);
    return hash;
}

static void fail_each(const char *path, rst_shot options, int threads)
{
    rst_shot shot = rst_shot_default();
    shot.width = shot.height = 24;
    shot.style = options.style;
    shot.shadow = options.shadow;
    shot.icon = options.icon;
    shot.outputs |= options.outputs;
    uint64_t wanted = run_job(path, shot, threads, 0);
    for (long nth = 1; nth <= counter.calls; nth++) {
        CHECK(run_job(path, shot, threads, nth) == wanted,
              "%s, style %d: the outcome differs after allocation %ld", path, shot.style, nth);
    }
}

/* A fuzzer's seed holds two files, with a line of "=====" between them. */
static const char *split_seed(const char *seed, const char *second_path)
{
    rst_bytes file = read_file(seed);
    char *divider = strstr((char *)file.data, "\n=====\n");
    CHECK(divider, "%s", seed);
    write_file(second_path, divider + 7, file.size - (size_t)(divider + 7 - (char *)file.data));
    write_pixels("t.png", (uint8_t[]){200, 90, 0, 255, 0, 90, 200, 230}, 2);
    *divider = '\0';
    return (const char *)file.data;
}

static const char *gltf_from(const char *seed)
{
    const char *json = split_seed(seed, "a.bin");
    const char *buffer = strstr(json, "\"byteLength\"");
    char text[4096];
    CHECK(buffer, "%s", seed);
    snprintf(text, sizeof text, "%.*s\"uri\":\"a.bin\",%s", (int)(buffer - json), json, buffer);
    write_text("a.gltf", text);
    return "a.gltf";
}

TEST(every_style_recovers)
{
    write_text("a.obj", split_seed(FUZZ_CORPUS "obj/seed-materials", "m.mtl"));
    for (rst_style style = RST_STYLE_PBR; style <= RST_STYLE_WIRE; style++) {
        fail_each("a.obj", (rst_shot){.style = style}, 1);
    }
    fail_each(AWKWARD "clean.stl", (rst_shot){.style = RST_STYLE_PALETTE, .icon = true}, 1);
}

TEST(shadows_recover)
{
    fail_each(AWKWARD "clean.ply", (rst_shot){.shadow = true}, 1);
    fail_each(AWKWARD "clean.3mf", (rst_shot){.style = RST_STYLE_PALETTE, .shadow = true}, 1);
}

TEST(data_outputs_poses_and_point_clouds_recover)
{
    fail_each(gltf_from(FUZZ_CORPUS "gltf/seed-materials"), (rst_shot){.outputs = DATA}, 1);
    fail_each(gltf_from(FUZZ_CORPUS "gltf/seed-animated"), (rst_shot){.outputs = DATA}, 1);
    fail_each(gltf_from(FUZZ_CORPUS "gltf/seed-scene"), (rst_shot){.outputs = DATA}, 3);
    fail_each(AWKWARD "ply-points.ply", (rst_shot){0}, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(every_style_recovers),
        FORMAT_TEST(shadows_recover),
        FORMAT_TEST(data_outputs_poses_and_point_clouds_recover),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
