#include "case_run.h"

#include "base/float_mode.h"
#include "ppm.h"
#include "raster/render_target.h"

static const struct {
    const char *name;
    uint32_t bits;
} float_modes[] = {
    {"default mode", RST_FLOAT_DEFAULT},
#if defined(__x86_64__)
    {"rounding down", RST_FLOAT_DEFAULT | 0x2000},
    {"rounding up", RST_FLOAT_DEFAULT | 0x4000},
    {"rounding to zero", RST_FLOAT_DEFAULT | 0x6000},
    {"flushing to zero", RST_FLOAT_DEFAULT | 0x8040},
#elif defined(__aarch64__)
    {"rounding up", 1u << 22},           {"rounding down", 2u << 22},
    {"rounding to zero", 3u << 22},      {"flushing to zero", 1u << 24},
#endif
};

int float_mode_count(void)
{
    return COUNT(float_modes);
}

const char *float_mode_name(int mode)
{
    return float_modes[mode].name;
}

void case_run_enter(const case_run *t)
{
    rst_float_mode_write(float_modes[t->float_mode].bits);
}

void case_run_leave(const case_run *t)
{
    uint32_t found = rst_float_mode_read() & ~RST_FLOAT_STICKY_FLAGS;
    rst_float_mode_write(RST_FLOAT_DEFAULT);
    CHECK(found == float_modes[t->float_mode].bits, "%s was lost", float_mode_name(t->float_mode));
}

void case_run_add_bytes(case_run *t, const void *data, size_t size)
{
    t->hash = hash_bytes(t->hash, data, size);
}

void case_run_add_floats(case_run *t, const void *floats, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float value;
        memcpy(&value, (const float *)floats + i, sizeof value);
        case_run_add_bytes(t, isnan(value) ? (const void *)"NaN" : &value, sizeof value);
    }
}

void case_run_add_doubles(case_run *t, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        case_run_add_bytes(t, isnan(values[i]) ? (const void *)"any NaN" : &values[i],
                           sizeof *values);
    }
}

void case_run_add_picture(case_run *t, int width, int height, rst_format format, const void *pixels)
{
    const size_t size = (size_t)4 * width * height;
    case_run_add_bytes(t, pixels, size);
    if (t->picture_path) {
        uint8_t *rgba = test_array(size, 1);
        for (size_t i = 0; i < size; i++) {
            bool swapped = format == RST_FORMAT_BGRA8 && i % 2 == 0;
            rgba[i] = ((const uint8_t *)pixels)[swapped ? i ^ 2 : i];
        }
        CHECK(save_ppm(t->picture_path, width, height, rgba), "the picture was not saved");
        free(rgba);
    }
}
