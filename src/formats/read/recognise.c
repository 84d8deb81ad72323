/* Tells formats apart by content. The name only settles what content leaves open. */
#include "formats/read/chunks.h"
#include "formats/stl/stl.h"

enum {
    HEAD_BYTES = 32 * 1024
};

typedef struct head {
    size_t size;
    bool is_text;
    const char *first_word, *end;
    char bytes[HEAD_BYTES + 1 + RST_TEXT_PADDING];
} head;

typedef struct other_format {
    const char *signature, *name;
    size_t offset;
} other_format;

static const other_format by_signature[] = {
    {"version https://git-lfs", "a Git LFS pointer, not the model; run 'git lfs pull'"},
    {"\x1f\x8b\x08", "compressed with gzip; unpack it first"},
    {"\x28\xb5\x2f\xfd", "compressed with Zstandard (as Blender files are); unpack or export it"},
    {"\xfd\x37\x7a\x58\x5a", "compressed with xz; unpack it first"},
    {"BZh9", "compressed with bzip2; unpack it first"},
    {"7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
    {"Rar!", "a RAR archive; unpack it first"},
    {"ustar", "a tar archive; unpack it first", 257},
    {"Mac OS X        ", "a macOS resource fork, not the model", 8},
    {"\x89PNG", "a PNG image, not a model"},
    {"\xff\xd8\xff", "a JPEG image, not a model"},
    {"WEBPVP8", "a WebP image, not a model", 8},
    {"GIF8", "a GIF image, not a model"},
    {"%PDF-", "a PDF document, not a model"},
};

static const other_format models_by_signature[] = {
    {"Kaydara FBX", "FBX"},    {"; FBX", "FBX"},          {"PXR-USDC", "USD"},
    {"#usda", "USD"},          {"BLENDER-v", "Blender"},  {"BLENDER_v", "Blender"},
    {"BLENDER17-", "Blender"}, {"ISO-10303-21", "STEP"},  {"#VRML", "VRML"},
    {"#Inventor", "Inventor"}, {"DRACO", "bare Draco"},   {"LASF", "LAS"},
    {"# .PCD", "PCD"},         {"# vtk DataFile", "VTK"}, {"3D Geometry File Format", "Rhino 3DM"},
    {"Ogawa", "Alembic"},      {"//Maya ASCII", "Maya"},  {"ASTM-E57", "E57"},
    {"VOX ", "MagicaVoxel"},   {"b3dm", "3D Tiles"},      {"AC10", "DWG"},
    {"OFF\n", "OFF"},          {"OFF\r", "OFF"},          {"COFF", "OFF"},
};

static const other_format models_by_xml_root[] = {
    {"<COLLADA", "Collada"}, {"<X3D", "X3D"}, {"<amf", "AMF"}, {"<VTKFile", "VTK"}};

static const other_format models_by_extension[] = {
    {"3ds", "3DS"},       {"max", "3ds Max"},  {"c4d", "Cinema 4D"},     {"skp", "SketchUp"},
    {"dxf", "DXF"},       {"igs", "IGES"},     {"iges", "IGES"},         {"step", "STEP"},
    {"stp", "STEP"},      {"fbx", "FBX"},      {"sldprt", "SolidWorks"}, {"mb", "Maya"},
    {"lwo", "LightWave"}, {"gcode", "G-code"}, {"scad", "OpenSCAD"},     {"blend", "Blender"},
};

static rst_result read_head(rst_reader *reader, head *h)
{
    h->size = (size_t)RST_MIN(reader->source.size, HEAD_BYTES);
    if (!rst_source_read(&reader->source, 0, h->size, h->bytes)) {
        return RST_FAIL(reader, RST_ERR_IO, "cannot read the file");
    }
    memset(h->bytes + h->size, '\n', 1 + RST_TEXT_PADDING);
    h->end = h->bytes + h->size + 1;
    const char *after_mark = rst_after_prefix(h->bytes, "\xef\xbb\xbf");
    h->first_word = rst_skip_blanks(after_mark ? after_mark : h->bytes, h->end);

    /* Text may have a few zeros in a name, and any number of them at its end. */
    size_t size = h->size;
    while (size > RST_STL_HEADER_BYTES && !h->bytes[size - 1]) {
        size--;
    }
    size_t controls = 0;
    for (size_t i = 0; i < size; i++) {
        controls += (unsigned char)h->bytes[i] < '\t';
    }
    h->is_text = controls <= size / 100;
    return RST_OK;
}

static const char *find_signature(const head *h, const other_format *formats, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(formats[i].signature);
        if (formats[i].offset + length <= h->size &&
            memcmp(h->bytes + formats[i].offset, formats[i].signature, length) == 0) {
            return formats[i].name;
        }
    }
    return NULL;
}

static bool contains(const head *h, const char *text)
{
    return memmem(h->bytes, h->size, text, strlen(text)) != NULL;
}

static rst_result other_model_format(rst_reader *reader, const char *name)
{
    return RST_FAIL(reader, RST_ERR_UNSUPPORTED,
                    "the %s format is not supported; convert it to glTF, OBJ, STL, PLY or 3MF",
                    name);
}

/* RST_OK if the content shows no other format. */
static rst_result refuse_other_formats(rst_reader *reader, const head *h)
{
    const char *name = find_signature(h, by_signature, RST_COUNT(by_signature));
    if (name) {
        return RST_FAIL(reader, RST_ERR_UNSUPPORTED, "the file is %s", name);
    }
    name = find_signature(h, models_by_signature, RST_COUNT(models_by_signature));
    bool markup = h->is_text && *h->first_word == '<';
    for (size_t i = 0; markup && !name && i < RST_COUNT(models_by_xml_root); i++) {
        name = contains(h, models_by_xml_root[i].signature) ? models_by_xml_root[i].name : NULL;
    }
    if (name) {
        return other_model_format(reader, name);
    }
    if (markup) {
        bool html = contains(h, "html") || contains(h, "HTML");
        return RST_FAIL(reader, RST_ERR_UNSUPPORTED,
                        "the file is %s, not a model; a download may have failed",
                        html ? "an HTML page" : "XML");
    }
    return RST_OK;
}

static bool looks_like_obj(const head *h)
{
    for (const char *at = h->first_word; at < h->end; at = rst_next_line(at, h->end)) {
        const char *rest = rst_after_word(at, "v");
        double values[3];
        if (rst_after_word(at, "mtllib") || (rest && rst_parse_numbers(&rest, values, 3) == 3)) {
            return true;
        }
    }
    return false;
}

static rst_read_fn *text_reader(const head *h, const char *extension)
{
    if (*h->first_word == '{') {
        return rst_read_gltf;
    }
    for (const char *at = h->first_word; at < h->end; at = rst_next_line(at, h->end)) {
        if (rst_after_prefix(at, "solid") || rst_after_word(at, "facet")) {
            return rst_read_text_stl;
        }
        if (*at != '#' && !rst_same_name(extension, "stl")) {
            break;
        }
    }
    return looks_like_obj(h) || rst_same_name(extension, "obj") ? rst_read_obj : NULL;
}

static rst_read_fn *reader_by_signature(const head *h)
{
    if (memcmp(h->bytes, "glTF", 4) == 0 && h->bytes[5] == 0) {
        return rst_read_gltf;
    }
    if (memcmp(h->bytes, "PK\3\4", 4) == 0) {
        return rst_read_3mf;
    }
    const char *rest = rst_after_word(h->first_word, "ply");
    return rest && rst_is_line_end(*rest) ? rst_read_ply : NULL;
}

rst_result rst_recognise(rst_reader *reader, rst_read_fn **out)
{
    RST_EXPECT(reader, reader->source.size, "the file is empty");
    if (rst_stl_size_matches(&reader->source)) {
        *out = rst_read_binary_stl; /* whatever its header says */
        return RST_OK;
    }
    RST_TRY(rst_convert_utf16(reader, &reader->source));
    head h;
    RST_TRY(read_head(reader, &h));
    RST_TRY(refuse_other_formats(reader, &h));
    const char *extension = rst_extension(reader->name);
    *out = reader_by_signature(&h);
    if (!*out && h.is_text) {
        *out = text_reader(&h, extension);
    }
    for (size_t i = 0; !*out && i < RST_COUNT(models_by_extension); i++) {
        if (rst_same_name(extension, models_by_extension[i].signature)) {
            return other_model_format(reader, models_by_extension[i].name);
        }
    }
    if (!*out && !h.is_text &&
        (rst_same_name(extension, "stl") || rst_stl_is_plausible(&reader->source))) {
        *out = rst_read_binary_stl;
    }
    RST_EXPECT(reader, *out, "the file is not glTF, GLB, OBJ, STL, PLY or 3MF");
    return RST_OK;
}
