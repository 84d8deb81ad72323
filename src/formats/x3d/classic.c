/* The syntax of VRML 1, VRML97 and X3D's classic encoding: Type { field value ... }.
 * It is parsed without knowing the fields' types: a value runs until the next name. */
#include "formats/x3d/x3d.h"

#include <stdio.h>

enum {
    MAX_NESTING = 256
};

typedef struct parser {
    x3d *x;
    x3d_file *file;
    const char *at;
    bool vrml1; /* a value may be a bare word, and a child needs no field */
    int nesting;
} parser;

static const char *after_string(const char *at)
{
    for (at++; *at && *at != '"'; at++) {
        at +=
            at[0] == '\\' && at[1] == '"' && !strchr(" \t\r\n]}", at[2]); /* not a Windows folder */
    }
    return at + (*at == '"');
}

/* Comments and commas become spaces. */
static void blank_out(char *text, size_t size)
{
    for (char *zero = text; (zero = memchr(zero, 0, size - (size_t)(zero - text)));) {
        *zero = ' ';
    }
    for (char *at = text; *(at += strcspn(at, "\"#,"));) {
        const size_t length = *at == '#' ? strcspn(at, "\r\n") : *at == ',';
        memset(at, ' ', length);
        at = length ? at + length : (char *)after_string(at);
    }
}

static char peek(parser *p)
{
    while (*p->at && rst_ends_word(*p->at)) {
        p->at++;
    }
    return *p->at;
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (!rst_ends_word(at[length]) && !strchr("{}[]\"", at[length])) {
        length++;
    }
    return length;
}

static bool is_word(parser *p, const char *word)
{
    peek(p);
    return word_length(p->at) == strlen(word) && strncmp(p->at, word, strlen(word)) == 0;
}

static bool accept(parser *p, const char *word)
{
    const bool found = is_word(p, word);
    p->at += found ? strlen(word) : 0;
    return found;
}

static rst_result unexpected(parser *p)
{
    RST_EXPECT(p->x->reader, peek(p), "the file is truncated");
    return RST_FAIL(p->x->reader, RST_ERR_FORMAT, "\"%.*s\" is out of place",
                    (int)RST_CLAMP(word_length(p->at), 1, 40), p->at);
}

static rst_result read_word(parser *p, char **out)
{
    peek(p);
    const size_t length = word_length(p->at);
    if (!length) {
        unexpected(p);
        return RST_ERR_FORMAT;
    }
    RST_NEED(p->x->reader, *out = rst_scratch_text(p->x->reader, p->at, length));
    p->at += length;
    return RST_OK;
}

/* From an opening bracket or brace to past its partner. */
static rst_result skip_group(parser *p)
{
    if (peek(p) != '[' && *p->at != '{') {
        return unexpected(p);
    }
    size_t open = 0;
    do {
        p->at += strcspn(p->at, "[]{}\"");
        RST_EXPECT(p->x->reader, *p->at, "the file is truncated");
        open += (size_t)((*p->at == '[' || *p->at == '{') - (*p->at == ']' || *p->at == '}'));
        p->at = *p->at == '"' ? after_string(p->at) : p->at + 1;
    } while (open);
    return RST_OK;
}

static bool at_literal(parser *p)
{
    const char c = peek(p);
    return c &&
           (rst_is_digit(c) || strchr("+-.\"", c) || is_word(p, "TRUE") || is_word(p, "FALSE"));
}

static bool at_node(parser *p)
{
    if (is_word(p, "DEF") || is_word(p, "USE") || is_word(p, "NULL")) {
        return true;
    }
    parser ahead = *p;
    ahead.at += word_length(p->at);
    return ahead.at > p->at && !at_literal(p) && peek(&ahead) == '{';
}

static rst_result parse_body(parser *p, x3d_node *node, char closer, const char *field);

static rst_result parse_node(parser *p, x3d_node *parent, const char *field)
{
    char *name = NULL, *type = NULL;
    x3d_node *node = NULL;
    if (accept(p, "USE")) {
        RST_TRY(read_word(p, &name));
        RST_TRY(rst_x3d_find(p->x, p->file, name, &node));
    } else if (!accept(p, "NULL")) {
        RST_TRY(accept(p, "DEF") ? read_word(p, &name) : RST_OK);
        RST_TRY(read_word(p, &type));
        RST_TRY(peek(p) == '{' ? RST_OK : unexpected(p));
        RST_TRY(rst_x3d_new_node(p->x, p->file, type, &node));
        RST_TRY(name ? rst_x3d_define(p->x, node, name) : RST_OK);
        if (rst_x3d_is(node, "Script ComposedShader ShaderProgram PackagedShader")) {
            return skip_group(p); /* these declare their own fields */
        }
        p->at++;
        RST_TRY(parse_body(p, node, '}', NULL));
    }
    return node ? rst_x3d_add_child(p->x, parent, field, node) : RST_OK;
}

static rst_result parse_route(parser *p)
{
    char *from = NULL, *to = NULL;
    RST_TRY(read_word(p, &from));
    RST_TRY(accept(p, "TO") ? read_word(p, &to) : unexpected(p));
    char *from_dot = strchr(from, '.'), *to_dot = to ? strchr(to, '.') : NULL;
    RST_EXPECT(p->x->reader, from_dot && to_dot, "a ROUTE names no field");
    *from_dot = *to_dot = '\0';
    return rst_x3d_route(p->x, p->file, from, to, to_dot + 1);
}

static void skip_literals(parser *p)
{
    while (at_literal(p)) {
        p->at = *p->at == '"' ? after_string(p->at) : p->at + word_length(p->at);
    }
}

static rst_result skip_prototype(parser *p)
{
    char *name = NULL;
    RST_TRY(read_word(p, &name));
    RST_TRY(skip_group(p));
    if (peek(p) != '"') {
        return skip_group(p);
    }
    skip_literals(p);
    return RST_OK;
}

static rst_result parse_value(parser *p, x3d_node *node, const char *field)
{
    if (at_node(p)) {
        return parse_node(p, node, field);
    }
    const char *start = p->at;
    if (*start == '[') {
        p->at++;
        if (!at_literal(p) && !p->vrml1) {
            return parse_body(p, node, ']', field);
        }
        p->at = start;
        RST_TRY(skip_group(p));
        return rst_x3d_add_value(p->x, node, field, start + 1, (size_t)(p->at - start) - 2);
    }
    if (p->vrml1 && !at_literal(p)) { /* such as PER_FACE, or (SIDES | TOP) */
        p->at += *start == '(' ? strcspn(start, ")") : 0;
        p->at += word_length(p->at);
    } else {
        skip_literals(p);
    }
    RST_TRY(p->at > start ? RST_OK : unexpected(p));
    return rst_x3d_add_value(p->x, node, field, start, (size_t)(p->at - start));
}

static rst_result parse_unit(parser *p)
{
    char *words[3] = {0}; /* the category, a name and the factor */
    for (size_t i = 0; i < RST_COUNT(words); i++) {
        RST_TRY(read_word(p, &words[i]));
    }
    return rst_x3d_set_unit(p->x, p->file, words[0], words[2]);
}

static bool at_header_line(parser *p)
{
    static const char *const words[] = {"PROFILE", "COMPONENT", "META", "IMPORT", "EXPORT"};
    for (size_t i = 0; i < RST_COUNT(words); i++) {
        if (is_word(p, words[i])) {
            return true;
        }
    }
    return false;
}

/* Statements up to `closer`: the children of `field`, or without one the node's fields. */
static rst_result parse_body(parser *p, x3d_node *node, char closer, const char *field)
{
    if (++p->nesting > 2 * MAX_NESTING) {
        return RST_FAIL(p->x->reader, RST_ERR_LIMIT, "its nodes exceed the limit of %d levels",
                        MAX_NESTING);
    }
    while (peek(p) != closer) {
        if (accept(p, "ROUTE")) {
            RST_TRY(parse_route(p));
        } else if (accept(p, "PROTO") || accept(p, "EXTERNPROTO")) {
            RST_TRY(skip_prototype(p));
        } else if (!closer && accept(p, "UNIT")) {
            RST_TRY(parse_unit(p));
        } else if (!closer && at_header_line(p)) {
            p->at += strcspn(p->at, "\r\n");
        } else if (field || at_node(p)) {
            RST_TRY(parse_node(p, node, field ? field : "children"));
        } else {
            char *name = NULL;
            RST_TRY(read_word(p, &name));
            RST_TRY(parse_value(p, node, name));
        }
    }
    p->at += closer != '\0';
    p->nesting--;
    return RST_OK;
}

rst_result rst_x3d_parse_classic(x3d *x, x3d_file *file, char *text, size_t size)
{
    parser p = {x, file, text, rst_after_prefix(text, "#VRML V1") != NULL};
    blank_out(text, size);
    const rst_result result = parse_body(&p, file->root, '\0', "children");
    /* The line break that follows the text does not count. */
    RST_EXPECT(x->reader, result != RST_ERR_FORMAT, "line %zu: %s",
               rst_line_number(text, RST_MIN(p.at, text + size)),
               rst_error_message(x->reader->ctx));
    return result;
}
