/* Walks the graph twice: to learn how large it is once every USE is a copy, and then to build the
 * model's nodes, meshes and animation. */
#include "formats/read/textures.h"
#include "formats/x3d/x3d.h"
#include "model/affine.h"

#include <math.h>

#define TRANSFORMS "Transform CADPart EspduTransform HAnimHumanoid HAnimJoint HAnimSite"
#define GROUPS                                                                                    \
    TRANSFORMS " MatrixTransform Group StaticGroup Anchor Billboard Collision Switch LOD Inline " \
               "CADAssembly CADFace CADLayer HAnimSegment Layer LayerSet PickableGroup"

enum {
    MAX_DEPTH = 1024,
    NODES_PER_TRANSFORM = 2,
};

typedef rst_result visit_fn(x3d *x, x3d_node *child, void *argument);

/* Visits the children that are drawn: a Switch has one at most, and an LOD starts with its best. */
static rst_result visit_children(x3d *x, const x3d_node *node, visit_fn *visit, void *argument)
{
    const bool one = rst_x3d_is(node, "Switch LOD");
    double chosen = rst_x3d_is(node, "Switch") ? rst_x3d_number(node, "whichChoice", -1) : 0;
    for (const x3d_field *f = rst_x3d_is(node, GROUPS) ? node->fields : NULL; f; f = f->next) {
        if (f->child && !rst_after_prefix(f->child->type, "Metadata") &&
            !rst_is_listed("proxy joints segments sites viewpoints", f->name) &&
            (!one || chosen-- == 0) && rst_x3d_flag(f->child, "visible", true)) {
            RST_TRY(visit(x, f->child, argument));
        }
    }
    return RST_OK;
}

typedef struct measurement {
    x3d_node *parent;
    uint32_t depth;
} measurement;

/* Standard nodes that draw nothing have such endings. Anything else is missed in the picture. */
static bool draws_nothing(const x3d_node *node)
{
    static const char *const endings[] = {
        "Light", "Sensor", "Interpolator", "Sequencer", "Info",   "Viewpoint", "Background",
        "Fog",   "Sound",  "Trigger",      "Filter",    "Toggle", "Script",    "Environment"};
    const size_t length = strlen(node->type);
    for (size_t i = 0; i < RST_COUNT(endings); i++) {
        const size_t size = strlen(endings[i]);
        if (size <= length && rst_same_name(node->type + length - size, endings[i])) {
            return true;
        }
    }
    return false;
}

static rst_result measure(x3d *x, x3d_node *node, void *argument)
{
    const measurement *above = argument;
    rst_reader *reader = x->reader;
    RST_EXPECT(reader, !node->measuring, "a %s is inside itself", node->type);
    if (!node->measured && above->depth < MAX_DEPTH) {
        node->measuring = true;
        x3d_node *inlined = NULL;
        RST_TRY(rst_x3d_is(node, "Inline") ? rst_x3d_open_inline(x, node, &inlined) : RST_OK);
        RST_TRY(inlined ? rst_x3d_add_child(x, node, "children", inlined) : RST_OK);
        RST_TRY(visit_children(x, node, measure, &(measurement){node, above->depth + 1}));
        node->measuring = false;
        node->measured = true;
        node->instances += node->instances || rst_x3d_is(node, "Shape");
        node->height++;
        if (!rst_x3d_is(node, GROUPS " Shape") && !draws_nothing(node)) {
            RST_TRY(rst_warn(reader, "%.100s nodes are left out", node->type));
        }
    }
    const uint32_t most = RST_MIN(reader->limits.node_depth, MAX_DEPTH);
    if (!node->measured || above->depth + node->height > most) {
        return RST_FAIL(reader, RST_ERR_LIMIT, "the node depth exceeds the limit of %" PRIu32,
                        most);
    }
    above->parent->height = RST_MAX(above->parent->height, node->height);
    above->parent->instances = RST_MIN(above->parent->instances + node->instances, UINT64_MAX / 4);
    return RST_OK;
}

static rst_result build_mesh(x3d *x, x3d_node *shape)
{
    rst_model *model = x->reader->model;
    x3d_node *appearance = rst_x3d_child(shape, "Appearance");
    const x3d_node *geometry = NULL;
    for (const x3d_field *f = shape->fields; f; f = f->next) {
        if (f->child && f->child != appearance && !rst_after_prefix(f->child->type, "Metadata")) {
            geometry = f->child;
        }
    }
    rst_model_part *part = rst_keep(x->reader, 1, sizeof *part);
    RST_NEED(x->reader, part);
    RST_TRY(rst_x3d_part(x, geometry, rst_x3d_texture(appearance) != NULL, part));
    if (part->vertex_count) {
        const x3d_use use = {part->colors != NULL, part->topology == RST_MODEL_TRIANGLES};
        RST_TRY(rst_x3d_material(x, appearance, use, &part->material));
    }
    const char *name = *shape->name || !geometry ? shape->name : geometry->name;
    x->meshes[model->mesh_count] = (rst_model_mesh){name, part->vertex_count > 0, part};
    shape->mesh = &x->meshes[model->mesh_count++];
    return RST_OK;
}

static rst_result add_channel(x3d *x, const rst_model_node *node, rst_model_property property,
                              const x3d_node *interpolator)
{
    const size_t width = property == RST_MODEL_ROTATION ? 4 : 3;
    rst_float_array keys, values;
    RST_TRY(rst_x3d_floats(x, interpolator, "key", 1, &keys));
    RST_TRY(rst_x3d_floats(x, interpolator, "keyValue", width, &values));
    const size_t count = RST_MIN(keys.count, values.count);
    RST_TRY(RST_CHARGE(x->reader, unpacked_bytes, count * (1 + width) * sizeof(float)));
    float *times = rst_keep(x->reader, count, sizeof(float));
    float *kept = rst_keep(x->reader, count * width, sizeof(float));
    rst_model_channel *channel = rst_buffer_push(x->reader->ctx, &x->channels, sizeof *channel);
    RST_NEED(x->reader, times && kept && channel);
    const double seconds = rst_x3d_number(interpolator->clock, "cycleInterval", 1);
    for (size_t i = 0; i < count; i++) {
        times[i] = (float)(keys.values[i] * seconds);
        RST_EXPECT(x->reader, isfinite(times[i]) && (!i || times[i] >= times[i - 1]),
                   "the keys of an interpolator do not rise");
        const float *v = values.values + i * width;
        memcpy(kept + i * width, v, width * sizeof *v);
        if (property == RST_MODEL_ROTATION) {
            const rst_vec4 q = rst_x3d_quaternion(interpolator, (double[]){v[0], v[1], v[2], v[3]});
            memcpy(kept + i * width, &q, sizeof q);
        }
    }
    *channel = (rst_model_channel){node, property, RST_MODEL_LINEAR, count, width, times, kept};
    x->channels.size -= count ? 0 : sizeof *channel;
    return RST_OK;
}

static rst_model_node *add_node(x3d *x, const char *name, const rst_model_node *parent)
{
    rst_model *model = x->reader->model;
    rst_model_node *node = (rst_model_node *)&model->nodes[model->node_count++];
    *node = (rst_model_node)RST_MODEL_NODE_DEFAULT;
    node->name = name;
    node->parent = parent;
    return node;
}

static rst_result set_matrix(x3d *x, rst_model_node *node, rst_affine affine)
{
    rst_mat4 *matrix = rst_keep(x->reader, 1, sizeof *matrix);
    RST_NEED(x->reader, matrix);
    *matrix = rst_affine_to_mat4(&affine);
    node->matrix = matrix;
    return RST_OK;
}

/* A point goes through T C R SR S SR^-1 C^-1, where C is the centre and SR the scale's orientation.
 * What lies right of R takes a second node, unless it is only S. */
static rst_result set_transform(x3d *x, const x3d_node *from, rst_model_node **node)
{
    double r[4] = {0, 0, 1, 0}, sr[4] = {0, 0, 1, 0}, s[3] = {1, 1, 1}, c[3] = {0};
    rst_x3d_numbers(from, "translation", (*node)->translation, 3);
    rst_x3d_numbers(from, "rotation", r, 4);
    rst_x3d_numbers(from, "scaleOrientation", sr, 4);
    rst_x3d_numbers(from, "scale", s, 3);
    rst_x3d_numbers(from, "scaleFactor", s, 3); /* VRML 1 */
    rst_x3d_numbers(from, "center", c, 3);
    rst_model_node *outer = *node;
    outer->rotation = rst_x3d_quaternion(from, r);
    outer->scale = (rst_vec3){(float)s[0], (float)s[1], (float)s[2]};
    const bool oriented = sr[3] != 0 && (s[0] != s[1] || s[1] != s[2]);
    if (oriented || c[0] != 0 || c[1] != 0 || c[2] != 0) {
        rst_affine inner = rst_affine_translation((double[]){-c[0], -c[1], -c[2]});
        if (oriented) {
            const rst_vec4 q = rst_x3d_quaternion(from, sr);
            const rst_affine back =
                rst_affine_rotation((rst_vec4){q.x, q.y, q.z, -q.w}, (rst_vec3){1, 1, 1});
            const rst_affine scaled = rst_affine_rotation(q, outer->scale);
            inner = rst_affine_multiply(&scaled, rst_affine_multiply(&back, inner));
            outer->scale = (rst_vec3){1, 1, 1};
        }
        RST_TRY(set_matrix(x, outer, rst_affine_translation(c)));
        RST_TRY(set_matrix(x, *node = add_node(x, "", outer), inner));
    }
    for (int i = 0; i < (oriented ? RST_MODEL_SCALE : RST_MODEL_SCALE + 1); i++) {
        RST_TRY(from->drivers[i] ? add_channel(x, outer, (rst_model_property)i, from->drivers[i])
                                 : RST_OK);
    }
    return RST_OK;
}

static rst_result build(x3d *x, x3d_node *from, void *parent)
{
    if (!from->instances) {
        return RST_OK;
    }
    rst_model_node *node = add_node(x, from->name, parent);
    if (rst_x3d_is(from, "Shape")) {
        RST_TRY(from->mesh ? RST_OK : build_mesh(x, from));
        node->mesh = from->mesh;
        /* Exporters name the Transform around a shape. */
        node->name = *node->name || !node->parent ? node->name : node->parent->name;
        return RST_CHARGE(x->reader, triangles, rst_model_part_primitives(from->mesh->parts));
    }
    if (rst_x3d_is(from, "MatrixTransform")) {
        double m[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
        rst_x3d_numbers(from, "matrix", m, 16);
        RST_TRY(set_matrix(x, node, rst_affine_from_doubles(m)));
    }
    const x3d_node *inlined = rst_x3d_is(from, "Inline") ? rst_x3d_child(from, "Group") : NULL;
    if (inlined) { /* each file has its own unit of length */
        const float scale = (float)(inlined->file->meters / from->file->meters);
        node->scale = (rst_vec3){scale, scale, scale};
    }
    RST_TRY(rst_x3d_is(from, TRANSFORMS) ? set_transform(x, from, &node) : RST_OK);
    return visit_children(x, from, build, node);
}

static rst_result keep_animation(x3d *x)
{
    rst_model_animation *animation = rst_keep(x->reader, 1, sizeof *animation);
    rst_model_channel *channels = rst_keep(x->reader, x->channels.size, 1);
    RST_NEED(x->reader, animation && channels);
    memcpy(channels, x->channels.data, x->channels.size);
    *animation = (rst_model_animation){"", 0, x->channels.size / sizeof *channels, channels};
    for (size_t i = 0; i < animation->channel_count; i++) {
        animation->duration =
            RST_MAX(animation->duration, channels[i].times[channels[i].key_count - 1]);
    }
    x->reader->model->animations = animation;
    x->reader->model->animation_count = 1;
    return RST_OK;
}

rst_result rst_x3d_build(x3d *x, x3d_node *root)
{
    rst_reader *reader = x->reader;
    rst_model *model = reader->model;
    x3d_node whole = {0};
    RST_TRY(measure(x, root, &(measurement){&whole}));
    RST_TRY(RST_CHARGE(reader, instances, whole.instances));
    model->nodes = rst_model_alloc(model, (size_t)RST_MIN(whole.instances, SIZE_MAX),
                                   NODES_PER_TRANSFORM * sizeof *model->nodes);
    model->meshes = x->meshes = rst_model_alloc(model, x->shape_count, sizeof *x->meshes);
    model->materials = x->materials = rst_model_alloc(model, x->shape_count, sizeof *x->materials);
    RST_NEED(reader, model->nodes && x->meshes && x->materials);
    RST_TRY(rst_reserve_images(reader, x->texture_count));
    rst_result result = build(x, root, NULL);
    result = result == RST_OK && x->channels.size ? keep_animation(x) : result;
    rst_buffer_free(reader->ctx, &x->channels);
    return result;
}
