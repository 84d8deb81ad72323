/* Opens a file, and those that it inlines. */
#include "formats/x3d/x3d.h"

#include "formats/read/whole_text.h"

static rst_result parse_file(x3d *x, const rst_source *source, const char *folder, x3d_node **root)
{
    rst_reader *reader = x->reader;
    char *text = NULL;
    size_t size = 0;
    RST_TRY(rst_read_whole_text(reader, source, &text, &size));
    x3d_file *file = rst_scratch(reader, 1, sizeof *file);
    RST_NEED(reader, file);
    file->folder = folder;
    file->meters = 1;
    RST_TRY(rst_x3d_new_node(x, file, "Group", &file->root));
    const bool vrml1 = rst_after_prefix(text, "#VRML V1") != NULL;
    RST_TRY(*text == '<' ? rst_x3d_parse_xml(x, file, text, size)
                         : rst_x3d_parse_classic(x, file, text, size));
    RST_TRY(vrml1 ? rst_x3d_upgrade(x, file) : RST_OK);
    *root = file->root;
    return RST_OK;
}

static rst_result parse_inline(x3d *x, const char *url, rst_source *source, x3d_node **out)
{
    rst_reader *reader = x->reader;
    x3d_node **root = rst_memo_get(reader, RST_MEMO_X3D_FILE, source->file.identity,
                                   sizeof source->file.identity, sizeof(x3d_node *));
    const char *folder = rst_scratch_text(reader, url, (size_t)(rst_base_name(url) - url));
    RST_NEED(reader, root && folder);
    if (!*root) {
        RST_TRY(RST_CHARGE(reader, file_bytes, source->size));
        RST_TRY(rst_name_failure(reader->ctx, rst_convert_utf16(reader, source), url));
        RST_TRY(rst_name_failure(reader->ctx, parse_file(x, source, folder, root), url));
    }
    *out = *root;
    return RST_OK;
}

rst_result rst_x3d_open_inline(x3d *x, const x3d_node *node, x3d_node **out)
{
    rst_reader *reader = x->reader;
    const char *at = rst_x3d_text(node, "url"), *url = NULL;
    rst_result result = RST_OK;
    *out = NULL;
    RST_TRY(rst_x3d_next_url(x, node, &at, &url));
    while (url) { /* the first that opens */
        if (!rst_is_listed("wrl vrml x3d x3dv", rst_extension(url))) {
            result = RST_FAIL(reader, RST_ERR_IO, "\"%.300s\" is not plain VRML or X3D", url);
        } else {
            rst_source source;
            result = rst_open_reference(reader, url, &source);
            result = result == RST_OK ? parse_inline(x, url, &source, out) : result;
            rst_source_close(reader->ctx, &source);
        }
        if (result != RST_ERR_IO) {
            return result;
        }
        RST_TRY(rst_x3d_next_url(x, node, &at, &url));
    }
    return result == RST_OK ? RST_OK
                            : rst_warn(reader, "the part %s", rst_error_message(reader->ctx));
}

rst_read_fn rst_read_x3d;

rst_result rst_read_x3d(rst_reader *reader)
{
    x3d x = {reader};
    x3d_node *root = NULL;
    RST_TRY(parse_file(&x, &reader->source, "", &root));
    reader->model->meters_per_unit = root->file->meters;
    return rst_x3d_build(&x, root);
}
