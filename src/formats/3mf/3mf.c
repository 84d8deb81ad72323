/* Finds a 3MF package's model, and turns its build items and components into nodes. */
#include "formats/3mf/3mf.h"

#include "formats/read/format.h"
#include "formats/read/textures.h"

RST_DECLARE_READER(3mf);

enum {
    MAX_DEPTH = 1024, /* whatever the limit, as components are followed by recursion */
    MAX_BAKED_IMAGES = 65536,
};

static rst_result on_relationship(void *user, rst_xml_element *element)
{
    mf_file *mf = user;
    const char *type = rst_xml_attribute(element->attributes, "Type");
    const char *target = rst_xml_attribute(element->attributes, "Target");
    if (mf->root < 0 && type && target && strcmp(rst_base_name(type), "3dmodel") == 0) {
        return rst_zip_find(&mf->zip, target, &mf->root);
    }
    return RST_OK;
}

static rst_result refuse_gcode(const mf_file *mf)
{
    RST_EXPECT(
        mf->reader, rst_zip_find_extension(&mf->zip, "gcode") < 0,
        "the file holds only G-code, and no model; open the project that it was sliced from");
    return RST_OK;
}

static rst_result find_root(mf_file *mf)
{
    const rst_zip *zip = &mf->zip;
    int64_t relationships = -1;
    RST_TRY(rst_zip_find(zip, "_rels/.rels", &relationships));
    if (relationships >= 0) {
        RST_TRY(rst_xml_parse(zip, relationships, &(rst_xml_handler){on_relationship, mf}));
    }
    RST_TRY(mf->root < 0 ? rst_zip_find(zip, "3D/3dmodel.model", &mf->root) : RST_OK);
    if (mf->root >= 0) {
        return RST_OK;
    }
    RST_TRY(refuse_gcode(mf));
    bool usdz =
        rst_zip_find_extension(zip, "usdc") == 0 || rst_zip_find_extension(zip, "usda") == 0;
    return RST_FAIL(mf->reader, RST_ERR_UNSUPPORTED, "%s",
                    usdz ? "the USDZ format is not supported; convert it to glTF"
                         : "the file is a ZIP archive, but not 3MF; unpack it first");
}

static const mf_instance *instances_of(const rst_buffer *list, size_t *count)
{
    *count = list->size / sizeof(mf_instance);
    return list->data;
}

/* Counts what an object expands to, visiting each object once. */
static rst_result count_instances(const mf_file *mf, mf_resource *object, uint32_t above)
{
    rst_reader *reader = mf->reader;
    RST_EXPECT(reader, !object->visiting, "the components of object %" PRIu32 " form a cycle",
               (uint32_t)object->key);
    uint32_t limit = RST_MIN(reader->limits.node_depth, MAX_DEPTH);
    if (above + object->depth > limit) {
        return RST_FAIL(reader, RST_ERR_LIMIT, "the node depth exceeds the limit of %" PRIu32,
                        limit);
    }
    if (object->nodes) {
        return RST_OK;
    }
    object->visiting = true;
    object->nodes = 1;
    object->triangles = object->hidden ? 0 : mf_triangle_count(object);
    size_t count = 0;
    const mf_instance *components = instances_of(&object->components, &count);
    for (size_t i = 0; i < count; i++) {
        mf_resource *child = rst_3mf_find(mf, components[i].object);
        RST_EXPECT(reader, child && child->kind == MF_OBJECT, "object %" PRIu32 " does not exist",
                   (uint32_t)components[i].object);
        RST_TRY(count_instances(mf, child, above + 1));
        object->nodes = RST_MIN(object->nodes + child->nodes, INT64_MAX);
        object->triangles = RST_MIN(object->triangles + child->triangles, INT64_MAX);
        object->depth = RST_MAX(object->depth, child->depth + 1);
    }
    object->visiting = false;
    return RST_OK;
}

static rst_result place(mf_file *mf, const mf_instance *instance, const rst_model_node *parent,
                        uint32_t filament)
{
    rst_reader *reader = mf->reader;
    mf_resource *object = rst_3mf_find(mf, instance->object);
    filament = instance->filament ? instance->filament
               : object->filament ? object->filament
                                  : filament;
    rst_mat4 *matrix = rst_keep(reader, 1, sizeof *matrix);
    RST_NEED(reader, matrix);
    for (int k = 0; k < 9; k++) {
        matrix->m[k / 3 * 4 + k % 3] = (float)instance->transform[k];
    }
    matrix->m[15] = 1;
    rst_model_node *node = (rst_model_node *)&reader->model->nodes[reader->model->node_count++];
    *node = (rst_model_node)RST_MODEL_NODE_DEFAULT;
    node->matrix = matrix;
    node->name = instance->name ? instance->name : object->name;
    node->parent = parent;
    memcpy(node->translation, instance->transform + 9, sizeof node->translation);
    RST_TRY(rst_3mf_mesh(mf, object, filament, &node->mesh));
    RST_TRY(RST_CHARGE(reader, instances, node->mesh ? RST_MAX(node->mesh->part_count, 1) - 1 : 0));
    size_t count = 0;
    const mf_instance *components = instances_of(&object->components, &count);
    for (size_t i = 0; i < count; i++) {
        RST_TRY(components[i].hidden ? RST_OK : place(mf, &components[i], node, filament));
    }
    return RST_OK;
}

/* Each of a slicer's plates is a scene, and what lies on none is one more. The default is the first
 * that is not empty. `roots` has the node of each build item, or NULL. */
static rst_result add_plates(mf_file *mf, const rst_model_node **roots)
{
    size_t count = 0;
    const mf_instance *items = instances_of(&mf->items, &count);
    size_t plates = mf->plates.size / sizeof(char *);
    rst_model_scene *scenes = rst_keep(mf->reader, plates + 1, sizeof *scenes);
    const rst_model_node **next = rst_keep(mf->reader, count, sizeof(void *));
    RST_NEED(mf->reader, scenes && next);
    for (size_t i = 0; i < count; i++) {
        scenes[items[i].plate ? items[i].plate - 1 : plates].root_count += roots[i] != NULL;
    }
    rst_model *model = mf->reader->model;
    model->scenes = scenes;
    model->scene_count = plates + (scenes[plates].root_count > 0);
    for (size_t i = 0; i <= plates; i++) {
        scenes[i].name = i < plates ? ((const char **)mf->plates.data)[i] : "On no plate";
        scenes[i].roots = next;
        next += scenes[i].root_count;
        model->default_scene =
            model->default_scene || !scenes[i].root_count ? model->default_scene : &scenes[i];
        scenes[i].root_count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        rst_model_scene *scene = &scenes[items[i].plate ? items[i].plate - 1 : plates];
        if (roots[i]) {
            ((const rst_model_node **)scene->roots)[scene->root_count++] = roots[i];
        }
    }
    return RST_OK;
}

static rst_result place_items(mf_file *mf)
{
    rst_reader *reader = mf->reader;
    rst_model *model = reader->model;
    mf_resource build = {.components = mf->items};
    RST_TRY(count_instances(mf, &build, 0));
    reader->used.triangles = reader->used.instances = 0;
    RST_TRY(RST_CHARGE(reader, triangles, build.triangles));
    RST_TRY(RST_CHARGE(reader, instances, build.nodes - 1));
    size_t count = 0;
    const mf_instance *items = instances_of(&mf->items, &count);
    size_t most = (size_t)RST_MIN(build.nodes, SIZE_MAX);
    const rst_model_node **roots = rst_scratch(reader, count, sizeof(void *));
    model->nodes = rst_model_alloc(model, most, sizeof *model->nodes);
    model->meshes = rst_model_alloc(model, most, sizeof *model->meshes);
    RST_NEED(reader, roots && model->nodes && model->meshes);
    bool any_printed = false;
    bool any_on_plate = false;
    for (size_t i = 0; i < count; i++) {
        any_printed |= !items[i].hidden;
        any_on_plate |= items[i].plate > 0;
    }
    for (size_t i = 0; i < count; i++) {
        roots[i] = items[i].hidden && any_printed ? NULL : &model->nodes[model->node_count];
        RST_TRY(roots[i] ? place(mf, &items[i], NULL, 0) : RST_OK);
    }
    return any_on_plate ? add_plates(mf, roots) : RST_OK;
}

/* Completes the objects' triangles, and makes room for the images. */
static rst_result prepare_objects(mf_file *mf)
{
    bool has_items = mf->items.size > 0;
    bool has_layers = false;
    size_t textures = 0;
    for (mf_resource *r = mf->first; r; r = r->next) {
        RST_TRY(rst_3mf_apply_paint(mf, r));
        RST_TRY(rst_3mf_tessellate_lattice(mf, r));
        has_layers |= r->kind == MF_LAYERS;
        textures += r->kind == MF_TEXTURE;
        if (!has_items && r->indices.size) { /* without a build, each mesh is shown once */
            mf_instance item = {r->key, {1, 0, 0, 0, 1, 0, 0, 0, 1}};
            RST_TRY(rst_append(mf->reader, &mf->items, &item, sizeof item));
        }
    }
    RST_TRY(mf->reader->used.triangles ? RST_OK : refuse_gcode(mf));
    mf->max_images = has_layers && textures
                         ? (size_t)RST_MIN(2 * mf->reader->used.triangles, MAX_BAKED_IMAGES)
                         : 0;
    return rst_reserve_images(mf->reader, textures + mf->max_images);
}

static rst_result read_package(mf_file *mf)
{
    RST_TRY(rst_zip_open(mf->reader, &mf->zip));
    RST_TRY(find_root(mf));
    RST_TRY(rst_3mf_read_resources(mf));
    RST_TRY(rst_3mf_read_slicer_settings(mf));
    RST_TRY(prepare_objects(mf));
    RST_TRY(place_items(mf));
    return rst_3mf_finish_materials(mf);
}

static void free_resource(const rst_context *ctx, mf_resource *r)
{
    rst_buffer *buffers[] = {&r->values, &r->properties, &r->paints, &r->paint_text,
                             &r->components};
    for (size_t i = 0; i < RST_COUNT(buffers); i++) {
        rst_buffer_free(ctx, buffers[i]);
    }
    if (!r->mesh) {
        rst_buffer_free(ctx, &r->positions);
        rst_buffer_free(ctx, &r->indices);
    }
    if (r->lattice) {
        rst_buffer_free(ctx, &r->lattice->beams);
        rst_buffer_free(ctx, &r->lattice->balls);
    }
}

rst_result rst_read_3mf(rst_reader *reader)
{
    reader->model->up = RST_MODEL_Z_UP;
    reader->model->meters_per_unit = 0.001;
    mf_file mf = {reader, .root = -1};
    rst_result result = read_package(&mf);
    for (mf_resource *r = mf.first; r; r = r->next) {
        free_resource(reader->ctx, r);
    }
    rst_buffer *buffers[] = {&mf.items,  &mf.documents, &mf.filaments,
                             &mf.plates, &mf.materials, &mf.material_uses};
    for (size_t i = 0; i < RST_COUNT(buffers); i++) {
        rst_buffer_free(reader->ctx, buffers[i]);
    }
    rst_zip_close(&mf.zip);
    return result;
}
