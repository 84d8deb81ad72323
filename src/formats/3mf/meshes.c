/* Makes a mesh of a 3MF object, with a part for each surface that its triangles have. */
#include "formats/3mf/surfaces.h"
#include "formats/read/parts.h"
#include "formats/read/specular.h"

enum {
    /* Vertices at one position that are compared. Past that, a twin costs only memory. */
    MAX_WELD_SEARCH = 16
};

typedef struct part_plan {
    mf_surface surface;
    size_t count, end; /* of its triangles, and where they end in `order` */
    rst_vec4 color;    /* of its first corner */
    bool varies;       /* its corners need colours or UVs of their own */
} part_plan;

typedef struct welded_vertex {
    rst_vec4 value;
    uint32_t position;
    uint32_t previous; /* at the same position, plus one */
} welded_vertex;

typedef struct mesh_builder {
    mf_file *mf;
    const mf_resource *object;
    rst_model_mesh *mesh;
    mf_resolver resolver;
    rst_buffer plans, vertices;
    uint32_t *order;  /* triangles, by part; NULL if there is one part */
    uint32_t *latest; /* for each position its latest vertex plus one; zeros between parts */
} mesh_builder;

static const mf_properties *properties_of(const mf_resource *object, size_t triangle)
{
    return object->properties.size ? (const mf_properties *)object->properties.data + triangle
                                   : &object->usual;
}

static rst_result find_plan(mesh_builder *b, const mf_surface *surface, rst_vec4 color,
                            uint32_t *index)
{
    struct {
        const rst_model_mesh *mesh;
        mf_surface surface;
    } key = {b->mesh, *surface};
    uint32_t *known = rst_memo_get(b->mf->reader, RST_MEMO_PART, &key, sizeof key, sizeof *known);
    RST_NEED(b->mf->reader, known);
    if (!*known) {
        part_plan plan = {*surface, .color = color, .varies = surface->kind > MF_SURFACE_COLORS};
        RST_TRY(rst_append(b->mf->reader, &b->plans, &plan, sizeof plan));
        *known = (uint32_t)(b->plans.size / sizeof plan);
    }
    *index = *known - 1;
    return RST_OK;
}

/* Counts each surface's triangles, and writes each triangle's plan to `parts` if there is one. */
static rst_result plan_parts(mesh_builder *b, size_t count, uint32_t *parts)
{
    uint32_t index = 0;
    for (size_t i = 0; i < (parts ? count : 1); i++) {
        const mf_properties *properties = properties_of(b->object, i);
        if (!i || memcmp(properties, properties - 1, sizeof *properties) != 0) {
            mf_surface surface;
            mf_stack stack;
            rst_vec4 corners[3];
            RST_TRY(rst_3mf_resolve(&b->resolver, properties, &surface, &stack, corners));
            if (!i || memcmp(&surface, &((part_plan *)b->plans.data)[index].surface,
                             sizeof surface) != 0) {
                RST_TRY(find_plan(b, &surface, corners[0], &index));
            }
            part_plan *plan = (part_plan *)b->plans.data + index;
            for (int k = 0; k < 3; k++) {
                plan->varies |= memcmp(&corners[k], &plan->color, sizeof plan->color) != 0;
            }
        }
        ((part_plan *)b->plans.data)[index].count += parts ? 1 : count;
        if (parts) {
            parts[i] = index;
        }
    }
    return RST_OK;
}

static rst_result sort_triangles(mesh_builder *b, size_t count, const uint32_t *parts)
{
    part_plan *plans = b->plans.data;
    size_t plan_count = b->plans.size / sizeof *plans;
    if (plan_count < 2 || !parts) {
        return RST_OK;
    }
    for (size_t i = 1; i < plan_count; i++) {
        plans[i].end = plans[i - 1].end + plans[i - 1].count;
    }
    RST_NEED(b->mf->reader, b->order = rst_alloc(b->mf->reader->ctx, count, sizeof *b->order));
    for (size_t i = 0; i < count; i++) {
        b->order[plans[parts[i]].end++] = (uint32_t)i;
    }
    return RST_OK;
}

static rst_result weld(mesh_builder *b, uint32_t position, rst_vec4 value, uint32_t *index)
{
    const welded_vertex *vertices = b->vertices.data;
    uint32_t found = b->latest[position];
    for (int tries = 1; found && memcmp(&vertices[found - 1].value, &value, sizeof value) != 0;
         tries++) {
        found = tries < MAX_WELD_SEARCH ? vertices[found - 1].previous : 0;
    }
    if (!found) {
        RST_TRY(rst_append(b->mf->reader, &b->vertices,
                           &(welded_vertex){value, position, b->latest[position]},
                           sizeof *vertices));
        found = b->latest[position] = (uint32_t)(b->vertices.size / sizeof *vertices);
    }
    *index = found - 1;
    return RST_OK;
}

static rst_result keep_welded(mesh_builder *b, bool colored, rst_model_part *part)
{
    rst_reader *reader = b->mf->reader;
    const welded_vertex *vertices = b->vertices.data;
    size_t count = b->vertices.size / sizeof *vertices;
    size_t size = colored ? sizeof(rst_vec4) : sizeof(rst_vec2);
    RST_TRY(RST_CHARGE(reader, unpacked_bytes, (uint64_t)count * (size + sizeof(rst_vec3))));
    rst_vec3 *positions = rst_model_alloc(reader->model, count, sizeof *positions);
    char *values = rst_model_alloc(reader->model, count, size);
    RST_NEED(reader, positions && values);
    for (size_t i = 0; i < count; i++) {
        b->latest[vertices[i].position] = 0;
        positions[i] = part->positions[vertices[i].position];
        memcpy(values + i * size, &vertices[i].value, size);
    }
    b->vertices.size = 0;
    part->vertex_count = count;
    part->positions = positions;
    part->colors = colored ? (const rst_vec4 *)values : NULL;
    part->uvs[0] = colored ? NULL : (const rst_vec2 *)values;
    return RST_OK;
}

/* Gives the part its own triangles and, where its corners vary, its own vertices. */
static rst_result gather_triangles(mesh_builder *b, const part_plan *plan, mf_atlas *atlas,
                                   rst_model_part *part)
{
    rst_reader *reader = b->mf->reader;
    RST_TRY(RST_CHARGE(reader, unpacked_bytes, (uint64_t)plan->count * 3 * sizeof(uint32_t)));
    uint32_t *indices = rst_model_alloc(reader->model, plan->count, 3 * sizeof *indices);
    if (plan->varies && !b->latest) {
        b->latest = rst_alloc_zeroed(reader->ctx, part->vertex_count, sizeof *b->latest);
    }
    RST_NEED(reader, indices && (b->latest || !plan->varies));
    const mf_properties *last = NULL;
    mf_stack stack;
    rst_vec4 corners[3];
    for (size_t i = 0; i < plan->count; i++) {
        size_t triangle = b->order ? b->order[plan->end - plan->count + i] : i;
        memcpy(indices + 3 * i, part->indices + 3 * triangle, 3 * sizeof *indices);
        if (!plan->varies) {
            continue;
        }
        const mf_properties *properties = properties_of(b->object, triangle);
        if (!last || memcmp(last, properties, sizeof *last) != 0) {
            RST_TRY(rst_3mf_resolve(&b->resolver, last = properties, &(mf_surface){0}, &stack,
                                    corners));
        }
        RST_TRY(atlas ? rst_3mf_fill_atlas(b->mf, atlas, i, &stack, corners) : RST_OK);
        for (size_t k = 0; k < 3; k++) {
            RST_TRY(weld(b, indices[3 * i + k], corners[k], &indices[3 * i + k]));
        }
    }
    part->indices = indices;
    part->index_count = 3 * plan->count;
    return plan->varies ? keep_welded(b, plan->surface.kind == MF_SURFACE_COLORS, part) : RST_OK;
}

static void apply_display(const mf_display *display, bool one_color, rst_model_material *m)
{
    const rst_vec4 c = m->base_color, s = display->specular;
    m->metallic = display->metallic;
    m->roughness = display->roughness;
    m->transmission = display->transmission;
    m->ior = display->transmission > 0 ? display->ior : m->ior;
    if (display->specular_workflow && one_color) {
        rst_convert_specular(
            &(rst_specular_glossiness){{c.x, c.y, c.z, 1}, {s.x, s.y, s.z}, 1 - display->roughness},
            m);
    }
}

/* A composite is sampled like its topmost texture. */
static rst_model_sampler sampler_of(const mf_file *mf, const mf_surface *surface)
{
    rst_model_sampler sampler = surface->source->map.sampler;
    for (size_t i = 0; i < surface->source->layer_count && surface->kind == MF_SURFACE_COMPOSITE;
         i++) {
        const mf_resource *uvs =
            rst_3mf_find_near(mf, surface->source, surface->source->layers[i], MF_UVS);
        const mf_resource *texture = uvs ? rst_3mf_find_near(mf, uvs, uvs->link, MF_TEXTURE) : NULL;
        sampler = texture && texture->map.image ? texture->map.sampler : sampler;
    }
    return sampler;
}

static rst_result use_material(mf_file *mf, const part_plan *plan, const rst_model_image *image,
                               rst_model_part *part)
{
    const mf_surface *surface = &plan->surface;
    bool one_color = surface->kind == MF_SURFACE_COLORS && !plan->varies;
    struct {
        rst_vec4 color;
        mf_surface surface;
        const rst_model_image *image;
    } key = {one_color ? plan->color : (rst_vec4){0}, *surface, image};
    size_t *known = rst_memo_get(mf->reader, RST_MEMO_MATERIAL, &key, sizeof key, sizeof *known);
    RST_NEED(mf->reader, known);
    if (!*known) {
        rst_model_material material = rst_model_plain_material(surface->kind != MF_SURFACE_PLAIN);
        material.base_color = one_color ? plan->color : material.base_color;
        if (image) {
            material.maps[RST_MAP_BASE_COLOR] = (rst_model_map){image, sampler_of(mf, surface)};
        }
        if (surface->display) {
            apply_display(surface->display, one_color, &material);
        }
        RST_TRY(RST_CHARGE(mf->reader, unpacked_bytes, sizeof material));
        RST_TRY(rst_append(mf->reader, &mf->materials, &material, sizeof material));
        *known = mf->materials.size / sizeof material;
    }
    return rst_append(mf->reader, &mf->material_uses, &(mf_material_use){part, *known - 1},
                      sizeof(mf_material_use));
}

static rst_result build_part(mesh_builder *b, const part_plan *plan, rst_model_part *part)
{
    const mf_resource *object = b->object;
    const mf_surface *surface = &plan->surface;
    const rst_model_image *image = surface->kind == MF_SURFACE_TEXTURE ? surface->source->map.image
                                   : surface->kind == MF_SURFACE_COMPOSITE
                                       ? surface->source->composites[surface->variant].image
                                       : NULL;
    mf_atlas *atlas = NULL;
    RST_TRY(surface->kind == MF_SURFACE_ATLAS
                ? rst_3mf_add_atlas(b->mf, plan->count, surface->variant, &atlas, &image)
                : RST_OK);
    *part = (rst_model_part){.vertex_count = object->positions.size / sizeof(rst_vec3),
                             .positions = object->positions.data,
                             .index_count = 3 * plan->count,
                             .indices = object->indices.data};
    RST_TRY(b->order || plan->varies ? gather_triangles(b, plan, atlas, part) : RST_OK);
    RST_TRY(rst_finish_part(b->mf->reader, part));
    return part->vertex_count ? use_material(b->mf, plan, image, part) : RST_OK;
}

static rst_result build_mesh(mesh_builder *b)
{
    rst_reader *reader = b->mf->reader;
    size_t count = mf_triangle_count(b->object);
    uint32_t *plan_of =
        b->object->properties.size ? rst_alloc(reader->ctx, count, sizeof *plan_of) : NULL;
    RST_NEED(reader, plan_of || !b->object->properties.size);
    rst_result result = plan_parts(b, count, plan_of);
    result = result == RST_OK ? sort_triangles(b, count, plan_of) : result;
    rst_free(reader->ctx, plan_of);
    RST_TRY(result);

    const part_plan *plans = b->plans.data;
    size_t plan_count = b->plans.size / sizeof *plans;
    rst_model_part *parts = rst_keep(reader, plan_count, sizeof *parts);
    RST_NEED(reader, parts);
    *b->mesh = (rst_model_mesh){.name = b->object->name, .parts = parts};
    memcpy(b->mesh->origin, b->object->origin, sizeof b->mesh->origin);
    for (size_t i = 0; i < plan_count; i++) {
        rst_model_part *part = &parts[b->mesh->part_count];
        RST_TRY(plans[i].surface.kind == MF_SURFACE_HIDDEN ? RST_OK
                                                           : build_part(b, &plans[i], part));
        b->mesh->part_count += part->vertex_count > 0;
    }
    return RST_OK;
}

rst_result rst_3mf_mesh(mf_file *mf, mf_resource *object, uint32_t filament,
                        const rst_model_mesh **out)
{
    rst_reader *reader = mf->reader;
    *out = NULL;
    if (object->hidden || !object->indices.size) {
        return RST_OK;
    }
    filament = filament <= mf->filaments.size / sizeof(rst_vec4) && filament ? filament : 1;
    const uint64_t key[] = {object->key, filament};
    const rst_model_mesh **known =
        rst_memo_get(reader, RST_MEMO_MESH, key, sizeof key, sizeof(void *));
    RST_NEED(reader, known);
    if (*known) {
        *out = *known;
        return RST_OK;
    }
    rst_model_mesh *mesh = (rst_model_mesh *)&reader->model->meshes[reader->model->mesh_count++];
    *out = *known = mesh;
    if (!object->mesh) { /* parts point into these arrays, so the model takes them over */
        object->mesh = mesh;
        bool adopted = rst_model_adopt(reader->model, object->positions.data);
        RST_NEED(reader, rst_model_adopt(reader->model, object->indices.data) && adopted);
    }
    mesh_builder b = {mf, object, mesh, {mf, object, filament, MF_NONE}};
    rst_result result = build_mesh(&b);
    rst_buffer_free(reader->ctx, &b.plans);
    rst_buffer_free(reader->ctx, &b.vertices);
    rst_free(reader->ctx, b.order);
    rst_free(reader->ctx, b.latest);
    return result;
}

rst_result rst_3mf_finish_materials(mf_file *mf)
{
    rst_model *model = mf->reader->model;
    model->materials = mf->materials.data;
    model->material_count = mf->materials.size / sizeof *model->materials;
    mf->materials = (rst_buffer){0};
    RST_NEED(mf->reader, rst_model_adopt(model, (void *)model->materials));
    const mf_material_use *uses = mf->material_uses.data;
    for (size_t i = 0; i < mf->material_uses.size / sizeof *uses; i++) {
        uses[i].part->material = &model->materials[uses[i].material];
    }
    return RST_OK;
}
