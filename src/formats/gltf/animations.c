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

/* A channel of weights has no width yet. */
static rst_result read_values(gltf *g, const cJSON *sampler, rst_model_channel *channel)
{
    channel->interpolation = json_is(sampler, "interpolation", "STEP")          ? RST_MODEL_STEP
                             : json_is(sampler, "interpolation", "CUBICSPLINE") ? RST_MODEL_CUBIC
                                                                                : RST_MODEL_LINEAR;
    bool weights = channel->property == RST_MODEL_WEIGHTS;
    size_t count = 0;
    RST_TRY(rst_gltf_floats(g, json_get(sampler, "output"), weights ? 1 : channel->width,
                            weights || channel->property == RST_MODEL_ROTATION, &channel->values,
                            &count));
    size_t needed = channel->key_count * (channel->interpolation == RST_MODEL_CUBIC ? 3 : 1);
    RST_EXPECT(g->reader, needed && count >= needed, "it has fewer values than keys");
    channel->width = weights ? count / needed : channel->width;
    return RST_CHARGE(g->reader, unpacked_bytes, (uint64_t)channel->width * sizeof(float));
}

/* The keys get a node if they move one, and no times if they animate nothing that is known. */
static rst_result read_channel(gltf *g, const cJSON *json, const gltf_list *samplers,
                               rst_model_pointer *out)
{
    static const char *const properties[] = {"translation", "rotation", "scale", "weights"};
    rst_model_channel *keys = &out->keys;
    const cJSON *target = json_get(json, "target");
    const char *path = json_string(target, "path");
    size_t node = GLTF_NONE;
    if (strcmp(path, "pointer") == 0) {
        const char *pointer =
            json_string(json_extension(target, "KHR_animation_pointer"), "pointer");
        RST_TRY(rst_gltf_find_pointer(g, pointer, &node, &path, out));
    } else {
        RST_TRY(rst_gltf_index(g, json_get(target, "node"), &g->nodes, false, &node));
    }
    for (size_t i = 0; i < RST_COUNT(properties) && node != GLTF_NONE; i++) {
        if (strcmp(path, properties[i]) == 0) {
            *keys = (rst_model_channel){&g->model->nodes[node], (rst_model_property)i,
                                        .width = i == RST_MODEL_ROTATION ? 4 : 3};
        }
    }
    if (!keys->width) {
        return RST_OK;
    }
    size_t sampler = 0;
    RST_TRY(rst_gltf_index(g, json_get(json, "sampler"), samplers, true, &sampler));
    RST_TRY(read_times(g, json_get(samplers->items[sampler], "input"), keys));
    return read_values(g, samplers->items[sampler], keys);
}

static rst_result read_animation(gltf *g, const cJSON *json, void *item)
{
    rst_model_animation *animation = item;
    gltf_list samplers;
    RST_TRY(rst_gltf_name(g, json, &animation->name));
    RST_TRY(rst_gltf_list(g, json, "samplers", &samplers));
    size_t most_pointers = 0;
    for (const cJSON *entry = json_first(json, "channels"); entry; entry = entry->next) {
        most_pointers += json_is(json_get(entry, "target"), "path", "pointer");
    }
    rst_model_channel *channels =
        rst_keep(g->reader, json_length(json, "channels"), sizeof *channels);
    rst_model_pointer *pointers = rst_keep(g->reader, most_pointers, sizeof *pointers);
    RST_NEED(g->reader, channels && pointers);
    animation->channels = channels;
    animation->pointers = pointers;
    for (const cJSON *entry = json_first(json, "channels"); entry; entry = entry->next) {
        rst_model_pointer read = {0};
        rst_result result = read_channel(g, entry, &samplers, &read);
        RST_TRY(result == RST_ERR_FORMAT ? rst_warn(g->reader, "skipped an animation channel: %s",
                                                    rst_error_message(g->reader->ctx))
                                         : result);
        if (result != RST_OK || !read.keys.times) {
            continue;
        }
        animation->duration =
            RST_MAX(animation->duration, read.keys.times[read.keys.key_count - 1]);
        if (read.keys.node) {
            channels[animation->channel_count++] = read.keys;
        } else {
            pointers[animation->pointer_count++] = read;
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
