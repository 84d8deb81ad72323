/* Interpolates the keys of an animation channel. */
#include "model/pose.h"

#include <rastrum/math.h>

#include <math.h>

/* The last key at or before a time that lies between the first key and the last. */
static size_t find_key(const rst_model_channel *channel, float time)
{
    size_t low = 0;
    size_t high = channel->key_count - 1;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(channel->times[middle] <= time ? &low : &high) = middle;
    }
    return low;
}

static void slerp(const float *from, const float *to, double t, float *value)
{
    double cosine = 0;
    for (int i = 0; i < 4; i++) {
        cosine += (double)from[i] * to[i];
    }
    double from_weight = 1 - t;
    double to_weight = t;
    if (fabs(cosine) < 0.9999) {
        double angle = rst_acos(fabs(cosine));
        from_weight = rst_sin(from_weight * angle) / rst_sin(angle);
        to_weight = rst_sin(to_weight * angle) / rst_sin(angle);
    }
    to_weight = cosine < 0 ? -to_weight : to_weight; /* the short way round */
    for (int i = 0; i < 4; i++) {
        value[i] = (float)(from[i] * from_weight + to[i] * to_weight);
    }
}

/* `from` is a key's value: its out-tangent, the next in-tangent and the next value follow it. */
static void hermite(const float *from, size_t width, double t, double span, float *value)
{
    double to_weight = t * t * (3 - 2 * t);
    double out_weight = span * t * (1 - t) * (1 - t);
    double in_weight = span * t * t * (t - 1);
    for (size_t i = 0; i < width; i++) {
        value[i] = (float)(from[i] * (1 - to_weight) + from[width + i] * out_weight +
                           from[2 * width + i] * in_weight + from[3 * width + i] * to_weight);
    }
}

void rst_sample_channel(const rst_model_channel *channel, float time, float *value)
{
    size_t width = channel->width;
    size_t last = channel->key_count - 1;
    bool cubic = channel->interpolation == RST_MODEL_CUBIC;
    bool between = time >= channel->times[0] && time < channel->times[last];
    size_t key = between ? find_key(channel, time) : time < channel->times[0] ? 0 : last;
    const float *from = channel->values + (cubic ? 3 * key + 1 : key) * width;
    if (!between || channel->interpolation == RST_MODEL_STEP) {
        memcpy(value, from, width * sizeof *value);
        return;
    }
    double span = (double)channel->times[key + 1] - channel->times[key];
    double t = ((double)time - channel->times[key]) / span;
    if (cubic) {
        hermite(from, width, t, span, value);
    } else if (channel->property == RST_MODEL_ROTATION) {
        slerp(from, from + width, t, value);
    } else {
        for (size_t i = 0; i < width; i++) {
            value[i] = (float)(from[i] * (1 - t) + from[width + i] * t);
        }
    }
}
