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

static void add_triangle(shape *s, const rst_pose_instance *instance, size_t first)
{
    const float *m = instance->world.m;
    double p[3][3];
    for (size_t i = 0; i < 3; i++) {
        const uint32_t *indices = instance->part->indices;
        rst_vec3 v = instance->positions[indices ? indices[first + i] : first + i];
        for (int k = 0; k < 3; k++) {
            p[i][k] =
                (double)v.x * m[k] + (double)v.y * m[4 + k] + (double)v.z * m[8 + k] + m[12 + k];
        }
    }
    double squared = 0;
    for (int k = 0; k < 3; k++) {
        int u = (k + 1) % 3;
        int v = (k + 2) % 3;
        double normal =
            (p[1][u] - p[0][u]) * (p[2][v] - p[0][v]) - (p[1][v] - p[0][v]) * (p[2][u] - p[0][u]);
        squared += normal * normal;
        s->volume += normal * p[0][k] / (instance->mirrored ? -6 : 6);
    }
    double area = sqrt(squared) / 2;
    s->area += area;
    for (int k = 0; k < 3; k++) {
        s->center[k] += area * (p[0][k] + p[1][k] + p[2][k]) / 3;
    }
}

shape shape_of(const rst_model *model, const rst_pose_desc *desc)
{
    rst_pose *pose = NULL;
    CHECK_OK(ctx, rst_pose_create(ctx, model, desc, &pose));
    shape s = {0};
    for (size_t i = 0; i < pose->instance_count; i++) {
        const rst_model_part *part = pose->instances[i].part;
        size_t count = rst_model_part_primitives(part);
        s.primitives += count;
        for (size_t t = 0; t < count && part->topology == RST_MODEL_TRIANGLES; t++) {
            add_triangle(&s, &pose->instances[i], 3 * t);
        }
    }
    rst_vec3 low;
    rst_vec3 high;
    CHECK(rst_pose_bounds(pose, &low, &high), "the pose is empty");
    rst_pose_destroy(pose);
    const float corners[2][3] = {{low.x, low.y, low.z}, {high.x, high.y, high.z}};
    for (int k = 0; k < 3; k++) {
        s.center[k] = model->origin[k] + (s.area > 0 ? s.center[k] / s.area : 0);
        s.low[k] = model->origin[k] + corners[0][k];
        s.high[k] = model->origin[k] + corners[1][k];
    }
    return s;
}

void expect_same_shape(shape a, shape b, double tolerance, const char *label)
{
    double size = fmax(fmax(a.high[0] - a.low[0], a.high[1] - a.low[1]), a.high[2] - a.low[2]);
    CHECK(a.primitives == b.primitives, "%s: %zu and %zu", label, a.primitives, b.primitives);
    CHECK(fabs(a.area - b.area) <= tolerance * a.area, "%s: %g and %g", label, a.area, b.area);
    CHECK(fabs(a.volume - b.volume) <= tolerance * size * size * size, "%s: %g and %g", label,
          a.volume, b.volume);
    for (int k = 0; k < 3; k++) {
        double off = fabs(a.center[k] - b.center[k]) + fabs(a.low[k] - b.low[k]) +
                     fabs(a.high[k] - b.high[k]);
        CHECK(off <= tolerance * size, "%s: axis %d is off by %g", label, k, off);
    }
}

static rst_vec3 shade(const rst_model_part *part, const uint32_t v[3], const float weights[3])
{
    const rst_vec4 base = part->material->base_color;
    rst_vec3 color = {0};
    rst_vec2 uv = {0};
    for (int k = 0; k < 3; k++) {
        const rst_vec4 c = part->colors ? part->colors[v[k]] : (rst_vec4){1, 1, 1, 1};
        const rst_vec2 t = part->uvs[0] ? part->uvs[0][v[k]] : (rst_vec2){0};
        color = (rst_vec3){color.x + base.x * c.x * weights[k], color.y + base.y * c.y * weights[k],
                           color.z + base.z * c.z * weights[k]};
        uv = (rst_vec2){uv.x + t.x * weights[k], uv.y + t.y * weights[k]};
    }
    const rst_model_image *image = part->material->maps[RST_MAP_BASE_COLOR].image;
    if (!image || !part->uvs[0]) {
        return color;
    }
    size_t column = (size_t)((uv.x - floorf(uv.x)) * (float)image->width);
    size_t row = (size_t)((uv.y - floorf(uv.y)) * (float)image->height);
    const uint8_t *texel = decode(image) + 4 * (row * (size_t)image->width + column);
    const float *linear = rst_srgb_table();
    return (rst_vec3){color.x * linear[texel[0]], color.y * linear[texel[1]],
                      color.z * linear[texel[2]]};
}

rst_vec3 color_at(const rst_model_mesh *mesh, float x, float y)
{
    for (const rst_model_part *part = mesh->parts; part < mesh->parts + mesh->part_count; part++) {
        for (uint32_t t = 0;
             part->topology == RST_MODEL_TRIANGLES && t < rst_model_part_primitives(part); t++) {
            uint32_t v[3];
            float w[3];
            for (uint32_t k = 0; k < 3; k++) {
                v[k] = part->indices ? part->indices[3 * t + k] : 3 * t + k;
            }
            for (int k = 0; k < 3; k++) {
                const rst_vec3 a = part->positions[v[(k + 1) % 3]],
                               b = part->positions[v[(k + 2) % 3]];
                w[k] = (a.x - x) * (b.y - y) - (a.y - y) * (b.x - x);
            }
            const float sum = w[0] + w[1] + w[2];
            if (w[0] >= 0 && w[1] >= 0 && w[2] >= 0 && sum > 0) {
                return shade(part, v, (float[]){w[0] / sum, w[1] / sum, w[2] / sum});
            }
        }
    }
    CHECK(false, "nothing faces up at %g, %g", x, y);
    return (rst_vec3){0};
}

void expect_color(rst_vec3 color, uint32_t wanted, const char *label)
{
    const double linear[] = {color.x, color.y, color.z};
    for (int k = 0; k < 3; k++) {
        double level = 255 * linear_to_srgb(linear[k]);
        CHECK(fabs(level - (wanted >> (16 - 8 * k) & 255)) < 2, "%s: channel %d of %06x is %g",
              label, k, wanted, level);
    }
}
