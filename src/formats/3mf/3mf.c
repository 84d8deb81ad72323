/* Finds a 3MF package's model, and turns its build items and components into nodes. */
#include "formats/3mf/3mf.h"

#include "formats/read/format.h"

RST_DECLARE_READER(3mf);

enum {
    MAX_DEPTH = 1024 /* whatever the limit, as components are followed by recursion */
};

typedef struct root_search {
    const rst_package *package;
    int64_t entry;
} root_search;

static rst_result on_relationship(void *argument, const char *tag, const char **attributes)
{
    (void)tag;
    root_search *search = argument;
    const char *type = rst_attribute(attributes, "Type");
    const char *target = rst_attribute(attributes, "Target");
    if (search->entry < 0 && type && target && strcmp(rst_base_name(type), "3dmodel") == 0) {
        return rst_package_find(search->package, target, &search->entry);
    }
    return RST_OK;
}

static rst_result find_root(const mf_file *mf, int64_t *out)
{
    const rst_package *package = &mf->package;
    root_search search = {package, -1};
    int64_t relationships = -1;
    RST_TRY(rst_package_find(package, "_rels/.rels", &relationships));
    if (relationships >= 0) {
        RST_TRY(rst_package_parse(package, relationships, on_relationship, &search));
    }
    *out = search.entry;
    RST_TRY(*out < 0 ? rst_package_find(package, "3D/3dmodel.model", out) : RST_OK);
    if (*out >= 0) {
        return RST_OK;
    }
    bool usdz = rst_package_find_extension(package, "usdc") == 0 ||
                rst_package_find_extension(package, "usda") == 0;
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
    for (size_t i = 0; object->mesh && i < object->mesh->part_count; i++) {
        object->triangles += rst_model_part_primitives(&object->mesh->parts[i]);
        object->nodes += i > 0; /* further parts count against the same limit */
    }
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

static rst_result place(const mf_file *mf, const rst_buffer *list, const rst_model_node *parent)
{
    rst_model *model = mf->reader->model;
    size_t count = 0;
    const mf_instance *instances = instances_of(list, &count);
    for (size_t i = 0; i < count; i++) {
        const mf_resource *object = rst_3mf_find(mf, instances[i].object);
        const double *transform = instances[i].transform;
        rst_mat4 *matrix = rst_keep(mf->reader, 1, sizeof *matrix);
        RST_NEED(mf->reader, matrix);
        for (int k = 0; k < 9; k++) {
            matrix->m[k / 3 * 4 + k % 3] = (float)transform[k];
        }
        matrix->m[15] = 1;
        rst_model_node *node = (rst_model_node *)&model->nodes[model->node_count++];
        *node = (rst_model_node)RST_MODEL_NODE_DEFAULT;
        node->matrix = matrix;
        node->name = object->name;
        node->parent = parent;
        node->mesh = object->mesh;
        memcpy(node->translation, transform + 9, sizeof node->translation);
        RST_TRY(place(mf, &object->components, node));
    }
    return RST_OK;
}

static rst_result read_package(mf_file *mf)
{
    rst_reader *reader = mf->reader;
    int64_t root = 0;
    RST_TRY(rst_package_open(reader, &mf->package));
    RST_TRY(find_root(mf, &root));
    RST_TRY(rst_3mf_read_resources(mf, root));
    RST_TRY(rst_3mf_build_meshes(mf));
    if (!mf->items.size) {
        return RST_OK; /* a model without nodes shows each mesh once */
    }
    mf_resource build = {.components = mf->items};
    RST_TRY(count_instances(mf, &build, 0));
    reader->used.triangles = reader->used.instances = 0;
    RST_TRY(RST_CHARGE(reader, triangles, build.triangles));
    RST_TRY(RST_CHARGE(reader, instances, build.nodes - 1));
    reader->model->nodes = rst_model_alloc(reader->model, (size_t)RST_MIN(build.nodes, SIZE_MAX),
                                           sizeof(rst_model_node));
    RST_NEED(reader, reader->model->nodes);
    return place(mf, &mf->items, NULL);
}

rst_result rst_read_3mf(rst_reader *reader)
{
    reader->model->up = RST_MODEL_Z_UP;
    reader->model->meters_per_unit = 0.001;
    mf_file mf = {reader};
    rst_result result = read_package(&mf);
    mf_resource *all = mf.resources.data;
    for (size_t i = 0; i < mf.resources.size / sizeof *all; i++) {
        rst_buffer *buffers[] = {&all[i].values, &all[i].positions, &all[i].indices,
                                 &all[i].triangle_properties, &all[i].components};
        for (size_t k = 0; k < RST_COUNT(buffers); k++) {
            rst_buffer_free(reader->ctx, buffers[k]);
        }
    }
    rst_buffer_free(reader->ctx, &mf.resources);
    rst_buffer_free(reader->ctx, &mf.items);
    rst_buffer_free(reader->ctx, &mf.documents);
    rst_package_close(&mf.package);
    return result;
}
