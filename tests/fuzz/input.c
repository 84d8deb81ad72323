/* Turns the bytes of an input into numbers. */
#include "fuzz/fuzz.h"

#include <float.h>
#include <math.h>

uint8_t take_byte(fuzz_input *in)
{
    if (!in->size) {
        return 0;
    }
    in->size--;
    return *in->data++;
}

uint32_t take_word(fuzz_input *in)
{
    uint32_t word = 0;
    for (int i = 0; i < 4; i++) {
        word |= (uint32_t)take_byte(in) << 8 * i;
    }
    return word;
}

bool take_flag(fuzz_input *in)
{
    return take_byte(in) & 1;
}

uint32_t take_choice(fuzz_input *in, uint32_t count)
{
    uint8_t byte = take_byte(in);
    return byte != 0xfd ? byte % count : take_flag(in) ? count : take_word(in);
}

float take_float(fuzz_input *in, float range)
{
    static const float odd[] = {NAN,   INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 1e-42f, 1e19f,
                                1e-9f, 0x1p31f,  -0x1p24f,  32767,   -8191,    -0.0f};
    int8_t byte = (int8_t)take_byte(in);
    if (byte >= -124) {
        return (float)byte / 128 * range;
    }
    if (byte != -128) {
        return odd[take_byte(in) % COUNT(odd)];
    }
    uint32_t bits = take_word(in);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

int32_t take_integer(fuzz_input *in, int32_t range)
{
    static const int32_t odd[] = {INT32_MIN, INT32_MAX, 1 << 30, -(1 << 16), 32768, 16384, -1};
    int8_t byte = (int8_t)take_byte(in);
    return byte >= -120   ? byte * range / 128
           : byte >= -124 ? odd[take_byte(in) % COUNT(odd)]
                          : (int32_t)take_word(in);
}

float *take_floats(fuzz_input *in, size_t count, float range)
{
    float *values = fuzz_alloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = take_float(in, range);
    }
    return values;
}

uint32_t *take_indices(fuzz_input *in, size_t count, uint32_t below)
{
    uint32_t *indices = fuzz_alloc(count, sizeof *indices);
    for (size_t i = 0; i < count; i++) {
        indices[i] = take_choice(in, below ? below : 1);
    }
    return indices;
}
