#include "formats/models.h"
#include "fuzz/fuzz.h"

const fuzz_target fuzz_targets[] = {
    {"gltf", fuzz_gltf},         {"obj", fuzz_obj},         {"stl", fuzz_model},
    {"ply", fuzz_model},         {"3mf", fuzz_3mf},         {"image", fuzz_image},
    {"radiance", fuzz_radiance}, {"cameras", fuzz_cameras}, {"views", fuzz_views},
    {"screen", fuzz_screen},     {"palette", fuzz_palette}, {"classic", fuzz_classic},
    {"splats", fuzz_model},      {"spz", fuzz_model},       {"las", fuzz_model},
    {"off", fuzz_model},         {"dxf", fuzz_model},       {"amf", fuzz_model},
    {"x3d", fuzz_model},         {"zip", fuzz_zip},         {"gzip", fuzz_gzip},
};
const size_t fuzz_target_count = COUNT(fuzz_targets);

enum {
    MOST_BLOCKS = 1024,
    LARGEST_BLOCK = 256 << 20,
};

static rst_context *contexts[2];
static void *blocks[MOST_BLOCKS];
static size_t block_count;
static long live_blocks;

/* Given a block that is aligned already, the context leaves no slack at its end. */
static void *allocate(void *user, size_t bytes)
{
    (void)user;
    void *block = NULL;
    REQUIRE(bytes <= LARGEST_BLOCK && !posix_memalign(&block, 64, bytes), "%zu bytes", bytes);
    live_blocks++;
    return block;
}

static void release(void *user, void *block)
{
    (void)user;
    live_blocks--;
    free(block);
}

void fuzz_start(void)
{
    REQUIRE(enter_folder(NULL) == 0, "no temporary folder");
    rst_bytes image = read_file(AWKWARD "tiles.png");
    write_file("t.png", image.data, image.size);
    for (size_t i = 0; i < COUNT(contexts); i++) {
        rst_context_desc desc = {1, i ? RST_ISA_PORTABLE : RST_ISA_AUTO, {allocate, release}};
        REQUIRE(rst_context_create(&desc, &contexts[i]) == RST_OK, "no context");
    }
}

void fuzz_stop(void)
{
    rst_context_destroy(contexts[0]);
    rst_context_destroy(contexts[1]);
    leave_folder(NULL);
}

static uint64_t run_once(const fuzz_target *target, rst_context *context, fuzz_input in)
{
    long before = live_blocks;
    uint64_t hash = target->run(context, in);
    REQUIRE(live_blocks == before, "%ld blocks leak", live_blocks - before);
    while (block_count) {
        free(blocks[--block_count]);
    }
    return hash;
}

uint64_t fuzz_run(const fuzz_target *target, fuzz_input in)
{
    uint64_t hash = run_once(target, contexts[0], in);
    REQUIRE(!hash || run_once(target, contexts[1], in) == hash, "instruction sets disagree");
    return hash;
}

void *fuzz_alloc(size_t count, size_t size)
{
    REQUIRE(block_count < MOST_BLOCKS, "too many blocks");
    size_t bytes = count * size;
    void *block = blocks[block_count++] = calloc(bytes ? bytes : 1, 1);
    REQUIRE(block, "out of memory");
    return block;
}

/* Tracing these two loops would take most of the time. */
#ifdef __clang__
#define UNTRACED __attribute__((no_sanitize("coverage")))
#else
#define UNTRACED
#endif

UNTRACED void *take_noise(fuzz_input *in, size_t bytes)
{
    uint32_t state = take_byte(in);
    uint8_t *noise = fuzz_alloc(bytes, 1);
    for (size_t i = 0; i < bytes; i++) {
        state = state * 1664525 + 1013904223;
        noise[i] = (uint8_t)(state >> 24);
    }
    return noise;
}

UNTRACED void mix(uint64_t *hash, const void *data, size_t size)
{
    for (size_t i = 0; data && i < size; i++) {
        *hash = (*hash + ((const uint8_t *)data)[i] + 1) * 0x100000001b3;
    }
}

bool mix_result(uint64_t *hash, rst_result result)
{
    REQUIRE(result != RST_ERR_MEMORY, "no allocation failed");
    mix(hash, &result, sizeof result);
    return result == RST_OK;
}
