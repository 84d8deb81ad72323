/* X3D's XML encoding: an element is a node, and its attributes are its fields. */
#include "formats/x3d/sax.h"
#include "formats/x3d/x3d.h"

typedef struct parser {
    x3d *x;
    x3d_file *file;
    x3d_node *open[RST_SAX_MAX_DEPTH + 1]; /* NULL within an element whose content does not count */
} parser;

static rst_result copy(parser *p, const char **text)
{
    RST_NEED(p->x->reader, *text = rst_scratch_text(p->x->reader, *text, strlen(*text)));
    return RST_OK;
}

static rst_result add_element(parser *p, x3d_node *parent, const char *type,
                              const char **attributes, x3d_node **opened)
{
    if (rst_same_name(type, "ROUTE")) {
        return rst_x3d_route(p->x, p->file, rst_sax_attribute(attributes, "fromNode"),
                             rst_sax_attribute(attributes, "toNode"),
                             rst_sax_attribute(attributes, "toField"));
    }
    if (rst_is_listed("head ProtoDeclare ExternProtoDeclare Script IMPORT EXPORT", type)) {
        return RST_OK;
    }
    if (rst_is_listed("X3D Scene", type)) {
        *opened = parent;
        return RST_OK;
    }
    x3d_node *node = NULL;
    const char *field = rst_sax_attribute(attributes, "containerField");
    RST_TRY(copy(p, &field));
    if (*rst_sax_attribute(attributes, "USE")) {
        RST_TRY(rst_x3d_find(p->x, p->file, rst_sax_attribute(attributes, "USE"), &node));
        return node ? rst_x3d_add_child(p->x, parent, field, node) : RST_OK;
    }
    RST_TRY(copy(p, &type));
    RST_TRY(rst_x3d_new_node(p->x, p->file, type, &node));
    for (; *attributes; attributes += 2) {
        const char *name = attributes[0], *value = attributes[1];
        RST_TRY(copy(p, &name));
        RST_TRY(rst_same_name(name, "DEF")
                    ? rst_x3d_define(p->x, node, value)
                    : rst_x3d_add_value(p->x, node, name, value, strlen(value)));
    }
    *opened = node;
    return rst_x3d_add_child(p->x, parent, field, node);
}

static rst_result start_element(void *user, const char *type, const char **attributes, size_t depth)
{
    parser *p = user;
    x3d_node *parent = p->open[depth - 1];
    p->open[depth] = NULL;
    if (!parent && rst_same_name(type, "unit")) { /* in the head */
        return rst_x3d_set_unit(p->x, p->file, rst_sax_attribute(attributes, "category"),
                                rst_sax_attribute(attributes, "conversionFactor"));
    }
    return parent ? add_element(p, parent, type, attributes, &p->open[depth]) : RST_OK;
}

rst_result rst_x3d_parse_xml(x3d *x, x3d_file *file, const char *text, size_t size)
{
    parser p = {x, file, {file->root}};
    return rst_sax_parse(x->reader, text, size, &(rst_sax_handler){start_element, .user = &p});
}
