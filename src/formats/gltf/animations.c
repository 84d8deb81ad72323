/* Reads animations. A model is worth a picture without them, so a bad channel is only skipped. */
#include "formats/gltf/gltf.h"

#include <math.h>

static rst_result read_times(gltf *g, const cJSON *input, rst_model_channel *channel)
{
    size_t index = 0;
    RST_TRY(rst_gltf_index(g, input, &g->accessors, true, &index));
    RST_TRY(rst_gltf_floats(g, input, 1, false, &channel->times, &channel->key_count));
    RST_EXPECT(g->reader, channel->key_count, "it has no keys");
    const float *times = channel->times;
    for (size_t i = 0; i < channel->key_count && !g->accessor_states[index].rises; i++) {
        RST_EXPECT(g->reader, isfinite(times[i]) && (!i || times[i] >= times[i - 1]),
                   "its times do not rise");
    }
    g->accessor_states[index].rises = true;
    return RST_OK;
}

static rst_result read_values(gltf *g, const cJSON *sampler, rst_model_channel *channel)
{
    channel->interpolation = json_is(sampler, "interpolation", "STEP")          ? RST_MODEL_STEP
                             : json_is(sampler, "interpolation", "CUBICSPLINE") ? RST_MODEL_CUBIC
                                                                                : RST_MODEL_LINEAR;
    bool weights = channel->property == RST_MODEL_WEIGHTS;
    size_t width = weights ? 1 : channel->property == RST_MODEL_ROTATION ? 4 : 3;
    size_t count = 0;
    RST_TRY(rst_gltf_floats(g, json_get(sampler, "output"), width, width != 3, &channel->values,
                            &count));
    size_t needed = channel->key_count * (channel->interpolation == RST_MODEL_CUBIC ? 3 : 1);
    RST_EXPECT(g->reader, needed && count >= needed, "it has fewer values than keys");
    channel->width = weights ? count / needed : width;
    return RST_CHARGE(g->reader, unpacked_bytes, (uint64_t)channel->width * sizeof(float));
}

/* Leaves the node NULL in a channel that moves something else. */
static rst_result read_channel(gltf *g, const cJSON *json, const gltf_list *samplers,
                               rst_model_channel *channel)
{
    static const char *const paths[] = {"translation", "rotation", "scale", "weights"};
    const cJSON *target = json_get(json, "target");
    size_t property = 0;
    while (property < RST_COUNT(paths) && !json_is(target, "path", paths[property])) {
        property++;
    }
    size_t node = 0;
    size_t sampler = 0;
    RST_TRY(rst_gltf_index(g, json_get(target, "node"), &g->nodes, false, &node));
    if (node == GLTF_NONE || property == RST_COUNT(paths)) {
        return RST_OK;
    }
    channel->property = (rst_model_property)property;
    RST_TRY(rst_gltf_index(g, json_get(json, "sampler"), samplers, true, &sampler));
    RST_TRY(read_times(g, json_get(samplers->items[sampler], "input"), channel));
    RST_TRY(read_values(g, samplers->items[sampler], channel));
    channel->node = &g->model->nodes[node];
    return RST_OK;
}

static rst_result read_animation(gltf *g, const cJSON *json, void *item)
{
    rst_model_animation *animation = item;
    gltf_list samplers;
    RST_TRY(rst_gltf_name(g, json, &animation->name));
    RST_TRY(rst_gltf_list(g, json, "samplers", &samplers));
    rst_model_channel *channels =
        rst_keep(g->reader, json_length(json, "channels"), sizeof *channels);
    RST_NEED(g->reader, channels);
    animation->channels = channels;
    for (const cJSON *entry = json_first(json, "channels"); entry; entry = entry->next) {
        rst_model_channel channel = {0};
        rst_result result = read_channel(g, entry, &samplers, &channel);
        if (result == RST_ERR_FORMAT) {
            result = rst_warn(g->reader, "skipped an animation channel: %s",
                              rst_error_message(g->reader->ctx));
        }
        RST_TRY(result);
        if (channel.node) {
            animation->duration =
                RST_MAX(animation->duration, channel.times[channel.key_count - 1]);
            channels[animation->channel_count++] = channel;
        }
    }
    return RST_OK;
}

rst_result rst_gltf_read_animations(gltf *g)
{
    void *items = NULL;
    RST_TRY(
        rst_gltf_read_list(g, &g->animations, sizeof(rst_model_animation), read_animation, &items));
    g->model->animations = items;
    g->model->animation_count = g->animations.count;
    return RST_OK;
}
