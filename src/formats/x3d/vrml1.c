/* VRML 1 is a state machine: a Material or a Transform holds for all that follows it, up to the end
 * of its Separator. Here each shape takes its state along, and a transform becomes the parent of
 * what follows, so that the rest of the reader sees VRML97. */
#include "formats/x3d/x3d.h"

enum {
    MAX_DEPTH = 256
};

typedef struct state {
    x3d_node *group; /* that takes what follows */
    x3d_node *coordinates, *normals, *uvs, *material, *texture, *uv_transform;
    x3d_node *material_binding, *normal_binding, *hints;
} state;

typedef struct upgrade {
    x3d *x;
    const x3d_file *file;
    int depth;
} upgrade;

static rst_result set(upgrade *u, x3d_node *node, const char *field, const char *text)
{
    return *text ? rst_x3d_add_value(u->x, node, field, text, strlen(text)) : RST_OK;
}

static rst_result adopt(upgrade *u, x3d_node *parent, x3d_node *child)
{
    return child ? rst_x3d_add_child(u->x, parent, "children", child) : RST_OK;
}

/* A new child of `parent` with the name and the values of `like`, which may be NULL. */
static rst_result add(upgrade *u, x3d_node *parent, const char *type, const x3d_node *like,
                      x3d_node **out)
{
    RST_TRY(rst_x3d_new_node(u->x, u->file, type, out));
    (*out)->name = like ? like->name : "";
    for (const x3d_field *f = like ? like->fields : NULL; f && f->text; f = f->next) {
        RST_TRY(set(u, *out, f->name, f->text));
    }
    return adopt(u, parent, *out);
}

static bool starts(const x3d_node *node, const char *field, const char *prefix)
{
    return rst_after_prefix(rst_x3d_text(node, field), prefix) != NULL;
}

static bool is_per_face(const x3d_node *binding)
{
    return starts(binding, "value", "PER_FACE") || starts(binding, "value", "PER_PART");
}

static rst_result bind_attributes(upgrade *u, const state *s, x3d_node *geometry)
{
    RST_TRY(adopt(u, geometry, s->coordinates));
    RST_TRY(adopt(u, geometry, s->uvs));
    RST_TRY(set(u, geometry, "texCoordIndex", rst_x3d_text(geometry, "textureCoordIndex")));
    RST_TRY(set(u, geometry, "ccw", starts(s->hints, "vertexOrdering", "CLOCK") ? "FALSE" : ""));
    if (!starts(s->normal_binding, "value", "OVERALL")) {
        RST_TRY(adopt(u, geometry, s->normals));
        RST_TRY(set(u, geometry, "normalPerVertex", is_per_face(s->normal_binding) ? "FALSE" : ""));
    }
    if (starts(s->material_binding, "value", "PER_")) {
        x3d_node *colors = NULL;
        RST_TRY(add(u, geometry, "Color", NULL, &colors));
        RST_TRY(set(u, colors, "color", rst_x3d_text(s->material, "diffuseColor")));
        RST_TRY(set(u, geometry, "colorIndex", rst_x3d_text(geometry, "materialIndex")));
        RST_TRY(
            set(u, geometry, "colorPerVertex", is_per_face(s->material_binding) ? "FALSE" : ""));
    }
    return RST_OK;
}

static rst_result add_shape(upgrade *u, const state *s, const x3d_node *from)
{
    x3d_node *shape = NULL, *appearance = NULL, *geometry = NULL, *texture = NULL;
    RST_TRY(add(u, s->group, "Shape", NULL, &shape));
    RST_TRY(add(u, shape, "Appearance", NULL, &appearance));
    RST_TRY(adopt(u, appearance, s->material));
    RST_TRY(adopt(u, appearance, s->uv_transform));
    if (s->texture) {
        RST_TRY(add(u, appearance, "ImageTexture", NULL, &texture));
        RST_TRY(set(u, texture, "url", rst_x3d_text(s->texture, "filename")));
        RST_TRY(set(u, texture, "repeatS", starts(s->texture, "wrapS", "CLAMP") ? "FALSE" : ""));
        RST_TRY(set(u, texture, "repeatT", starts(s->texture, "wrapT", "CLAMP") ? "FALSE" : ""));
    }
    RST_TRY(add(u, shape, from->type, from, &geometry));
    return rst_x3d_is(from, "IndexedFaceSet IndexedLineSet PointSet")
               ? bind_attributes(u, s, geometry)
               : RST_OK;
}

static x3d_node **slot_for(state *s, const x3d_node *node)
{
    const struct {
        const char *type;
        x3d_node **slot;
    } slots[] = {{"Coordinate3", &s->coordinates},
                 {"Normal", &s->normals},
                 {"TextureCoordinate2", &s->uvs},
                 {"Material", &s->material},
                 {"Texture2", &s->texture},
                 {"Texture2Transform", &s->uv_transform},
                 {"MaterialBinding", &s->material_binding},
                 {"NormalBinding", &s->normal_binding},
                 {"ShapeHints", &s->hints}};
    for (size_t i = 0; i < RST_COUNT(slots); i++) {
        if (rst_x3d_is(node, slots[i].type)) {
            return slots[i].slot;
        }
    }
    return NULL;
}

static rst_result visit(upgrade *u, state *s, x3d_node *node);

static rst_result visit_group(upgrade *u, state *s, const x3d_node *node)
{
    if (++u->depth > MAX_DEPTH) {
        return RST_FAIL(u->x->reader, RST_ERR_LIMIT, "its nodes exceed the limit of %d levels",
                        MAX_DEPTH);
    }
    const state before = *s;
    const bool separates = !rst_x3d_is(node, "Group Switch");
    if (separates) {
        RST_TRY(add(u, s->group, "Group", NULL, &s->group));
        s->group->name = node->name;
    }
    double chosen = rst_x3d_is(node, "Switch") ? rst_x3d_number(node, "whichChild", -1) : 0;
    const bool all = !rst_x3d_is(node, "Switch LOD") || chosen == -3;
    for (const x3d_field *f = node->fields; f; f = f->next) {
        /* USE may repeat a group without end. */
        RST_TRY(RST_CHARGE(u->x->reader, instances, 1));
        RST_TRY(f->child && (all || chosen-- == 0) ? visit(u, s, f->child) : RST_OK);
    }
    if (separates) {
        *s = rst_x3d_is(node, "TransformSeparator") ? *s : before;
        s->group = before.group;
    }
    u->depth--;
    return RST_OK;
}

static rst_result visit(upgrade *u, state *s, x3d_node *node)
{
    x3d_node **slot = slot_for(s, node), *added = NULL;
    if (slot) {
        *slot = node;
    } else if (rst_x3d_is(node, "Separator TransformSeparator WWWAnchor Group Switch LOD")) {
        return visit_group(u, s, node);
    } else if (rst_x3d_is(node, "MatrixTransform Transform Translation Rotation Scale")) {
        return add(u, s->group, rst_x3d_is(node, "MatrixTransform") ? node->type : "Transform",
                   node, &s->group);
    } else if (rst_x3d_is(node, "IndexedFaceSet IndexedLineSet PointSet Cube Sphere Cone Cylinder "
                                "AsciiText")) {
        return add_shape(u, s, node);
    } else if (rst_x3d_is(node, "WWWInline")) {
        RST_TRY(add(u, s->group, "Inline", NULL, &added));
        return set(u, added, "url", rst_x3d_text(node, "name"));
    }
    return RST_OK;
}

rst_result rst_x3d_upgrade(x3d *x, x3d_file *file)
{
    x3d_node *old = file->root;
    RST_TRY(rst_x3d_new_node(x, file, "Group", &file->root));
    return visit(&(upgrade){x, file}, &(state){file->root}, old);
}
