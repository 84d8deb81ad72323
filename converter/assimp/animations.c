/* Animations of nodes and of morph weights. */
#include "conversion.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_TICKS_PER_SECOND 25

typedef struct animation {
    conversion *c;
    cJSON *json;
    int channel_count;
    double ticks_per_second;
} animation;

/* The keys of one channel, as they are gathered. */
typedef struct track {
    size_t count, width;
    float *times, *values;
} track;

static track start_track(size_t most, size_t width)
{
    return (track){0, width, allocate(most, sizeof(float)), allocate(most * width, sizeof(float))};
}

/* Returns the place for the key's value. Times must rise, so a key that is no later than the one
 * before it replaces that. */
static float *add_key(const animation *a, track *t, double ticks)
{
    const float time = (float)(ticks / a->ticks_per_second);
    if (!t->count || time > t->times[t->count - 1]) {
        t->times[t->count++] = time;
    }
    return t->values + (t->count - 1) * t->width;
}

static void finish_track(animation *a, track *t, const named_node *node, const char *path)
{
    if (t->count) {
        glb *out = &a->c->out;
        const int width = strcmp(path, "weights") == 0 ? 1 : (int)t->width;
        cJSON *sampler = json_append_object(json_array(a->json, "samplers"));
        json_set_number(sampler, "input", glb_add_accessor(out, t->times, t->count, GLB_FLOAT, 1));
        json_set_number(
            sampler, "output",
            glb_add_accessor(out, t->values, t->count * t->width / width, GLB_FLOAT, width));
        cJSON *channel = json_append_object(json_array(a->json, "channels"));
        json_set_number(channel, "sampler", a->channel_count++);
        json_set_number(json_object(channel, "target"), "node", node->index);
        cJSON_AddStringToObject(json_object(channel, "target"), "path", path);
    }
    free(t->times);
    free(t->values);
}

static void add_vectors(animation *a, const named_node *node, const char *path,
                        const struct aiVectorKey *keys, unsigned count)
{
    track t = start_track(count, 3);
    for (unsigned i = 0; i < count; i++) {
        memcpy(add_key(a, &t, keys[i].mTime), &keys[i].mValue, sizeof keys[i].mValue);
    }
    finish_track(a, &t, node, path);
}

static void add_node_channel(animation *a, const struct aiNodeAnim *channel)
{
    named_node *node = find_node(a->c, channel->mNodeName.data);
    if (!node) {
        return;
    }
    node->animated = true;
    add_vectors(a, node, "translation", channel->mPositionKeys, channel->mNumPositionKeys);
    add_vectors(a, node, "scale", channel->mScalingKeys, channel->mNumScalingKeys);
    track t = start_track(channel->mNumRotationKeys, 4);
    for (unsigned i = 0; i < channel->mNumRotationKeys; i++) {
        const struct aiQuaternion q = channel->mRotationKeys[i].mValue;
        memcpy(add_key(a, &t, channel->mRotationKeys[i].mTime), (float[]){q.x, q.y, q.z, q.w},
               sizeof q);
    }
    finish_track(a, &t, node, "rotation");
}

static void add_morph_channel(animation *a, const struct aiMeshMorphAnim *channel)
{
    struct aiString name = channel->mName;
    char *mesh_number = strrchr(name.data, '*'); /* FBX's are called NODE*0 */
    if (mesh_number) {
        *mesh_number = '\0';
    }
    const named_node *node = find_node(a->c, name.data);
    if (!node || !node->node->mNumMeshes) {
        return;
    }
    const size_t targets = a->c->scene->mMeshes[node->node->mMeshes[0]]->mNumAnimMeshes;
    track t = start_track(channel->mNumKeys, targets);
    for (unsigned i = 0; targets && i < channel->mNumKeys; i++) {
        const struct aiMeshMorphKey *key = &channel->mKeys[i];
        float *weights = add_key(a, &t, key->mTime);
        for (unsigned k = 0; k < key->mNumValuesAndWeights; k++) {
            if (key->mValues[k] < targets) {
                weights[key->mValues[k]] = (float)key->mWeights[k];
            }
        }
    }
    finish_track(a, &t, node, "weights");
}

/* Moves *at past the start of the next clip, and gives its name, or NULL. */
static char *next_clip_name(const char **at)
{
    const char *clip = *at ? strstr(*at, "<animation_clip ") : NULL;
    *at = clip ? strchr(clip, '>') : NULL;
    const char *name = *at ? memmem(clip, (size_t)(*at - clip), " name=\"", 7) : NULL;
    return name ? strndup(name + 7, strcspn(name + 7, "\"")) : NULL;
}

static size_t count_clips(const char *text)
{
    size_t count = 0;
    for (; text && (text = strstr(text, "<animation_clip ")); text++) {
        count++;
    }
    return count;
}

void add_animations(conversion *c)
{
    /* Without clips, all of a Collada file's animations play together. */
    const size_t clips = count_clips(c->clips);
    const bool together = c->clips && !clips;
    const char *next_clip = clips == c->scene->mNumAnimations ? c->clips : NULL;
    animation a = {c};
    for (unsigned i = 0; i < c->scene->mNumAnimations; i++) {
        const struct aiAnimation *from = c->scene->mAnimations[i];
        if (!a.json || !together) {
            a = (animation){c};
            glb_add(&c->out, GLB_ANIMATIONS, &a.json);
            char *clip = next_clip_name(&next_clip);
            cJSON_AddStringToObject(a.json, "name", clip ? clip : together ? "" : from->mName.data);
            free(clip);
        }
        a.ticks_per_second =
            from->mTicksPerSecond > 0 ? from->mTicksPerSecond : DEFAULT_TICKS_PER_SECOND;
        for (unsigned k = 0; k < from->mNumChannels; k++) {
            add_node_channel(&a, from->mChannels[k]);
        }
        for (unsigned k = 0; k < from->mNumMorphMeshChannels; k++) {
            add_morph_channel(&a, from->mMorphMeshChannels[k]);
        }
    }
}
