#include "formats/models.h"

#include <ftw.h>
#include <unistd.h>
#include <zip.h>

enum {
    MOST_KEPT = 512
};

rst_context *ctx;
static char folder[RST_MAX_PATH];
static rst_model *models[MOST_KEPT];
static void *blocks[MOST_KEPT];
static size_t model_count, block_count;

int enter_folder(void **state)
{
    (void)state;
    ctx = test_context((test_path){.threads = 3});
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/rastrum-test-XXXXXX", parent && *parent ? parent : "/tmp");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int leave_folder(void **state)
{
    (void)state;
    while (model_count) {
        rst_model_destroy(models[--model_count]);
    }
    while (block_count) {
        free(blocks[--block_count]);
    }
    rst_context_destroy(ctx);
    return chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void *allocate(size_t size)
{
    CHECK(block_count < MOST_KEPT, "too many blocks");
    void *block = blocks[block_count++] = calloc(size + 1, 1);
    CHECK(block, "out of memory");
    return block;
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "%s", path);
}

void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

void write_zip(const char *path, const char *const *entries)
{
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    for (; *entries; entries += 2) {
        zip_source_t *source = entries[1][0] == '@'
                                   ? zip_source_file(zip, entries[1] + 1, 0, 0)
                                   : zip_source_buffer(zip, entries[1], strlen(entries[1]), 0);
        CHECK(zip_file_add(zip, entries[0], source, 0) >= 0, "%s", entries[0]);
    }
    CHECK(zip_close(zip) == 0, "%s", path);
}

void write_pixels(const char *path, const uint8_t *rgba, int32_t count)
{
    CHECK_OK(ctx, rst_image_save(ctx, path, &(rst_image){count, 1, (uint8_t *)rgba}, NULL));
}

rst_bytes read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0, "%s", path);
    rst_bytes bytes = {.size = (size_t)ftell(file)};
    bytes.data = allocate(bytes.size);
    rewind(file);
    CHECK(fread(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0, "%s", path);
    return bytes;
}

static const rst_model *keep(rst_model *model)
{
    CHECK(model_count < MOST_KEPT, "too many models");
    models[model_count++] = model;
    CHECK_OK(ctx, rst_model_validate(ctx, model));
    return model;
}

const rst_model *load(const char *path, const rst_load_desc *desc)
{
    rst_model *model = NULL;
    CHECK_OK(ctx, rst_model_load(ctx, path, desc, &model));
    return keep(model);
}

const rst_model *load_bytes(const void *data, size_t size)
{
    rst_model *model = NULL;
    CHECK_OK(ctx, rst_model_load_memory(ctx, data, size, &(rst_load_desc){.root = "."}, &model));
    return keep(model);
}

const rst_model *load_text(const char *text)
{
    return load_bytes(text, strlen(text));
}

const uint8_t *decode(const rst_model_image *image)
{
    CHECK(image, "there is no image");
    size_t row_bytes = (size_t)image->width * 4;
    uint8_t *pixels = allocate(row_bytes * (size_t)image->height);
    CHECK(image->decode(ctx, image, pixels, row_bytes) == RST_OK, "%s", image->name);
    return pixels;
}

void expect_refusal(const char *path, const rst_load_desc *desc, rst_result result,
                    const char *words)
{
    rst_model *model = NULL;
    rst_result got = rst_model_load(ctx, path, desc, &model);
    const char *message = got == RST_OK ? "loaded" : rst_error_message(ctx);
    CHECK(got == result && !model && strstr(message, path) && strstr(message, words),
          "%s: wanted \"%s\", got %s: %s", path, words, rst_result_name(got), message);
}

void expect_text_refusal(const char *text, rst_result result, const char *words)
{
    write_text("upload", text);
    expect_refusal("upload", NULL, result, words);
}

void expect_warning(const rst_model *model, const char *words)
{
    for (size_t i = 0; i < model->warning_count; i++) {
        if (strstr(model->warnings[i], words)) {
            return;
        }
    }
    CHECK(false, "no warning has \"%s\"; the first is %s", words,
          model->warning_count ? model->warnings[0] : "missing");
}
