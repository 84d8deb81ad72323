/* Files that are easy to misread, judged by their pictures. */
#include "formats/models.h"

#include <meshoptimizer.h>

enum {
    SIDE = 96,
    PIXELS = SIDE * SIDE
};

typedef struct picture {
    uint8_t pixels[PIXELS][4];
    rst_vec3 normals[PIXELS];
    uint32_t ids[PIXELS];
} picture;

static picture first, second;

/* Without an eye, the default view. */
static const rst_model *draw(const char *name, const double *eye, bool orthographic, picture *out)
{
    char path[1024];
    snprintf(path, sizeof path, FILES "%s", name);
    const rst_model *model = load(path, NULL);
    CHECK(!model->warning_count, "%s: %s", name, model->warnings[0]);
    rst_shot shot = rst_shot_default();
    shot.width = shot.height = SIDE;
    shot.outputs |= RST_OUTPUT_NORMALS | RST_OUTPUT_IDS;
    shot.orthographic = orthographic;
    if (eye) {
        shot.aim = RST_AIM_LOOK;
        shot.has_eye = shot.has_target = true;
        memcpy(shot.eye, eye, sizeof shot.eye);
    }
    rst_renderer *renderer = NULL;
    rst_frame frame;
    CHECK_OK(ctx, rst_renderer_create(ctx, model, &renderer));
    CHECK_OK(ctx, rst_renderer_draw(renderer, &shot, &frame));
    CHECK(!frame.blank, "%s is blank", name);
    memcpy(out->pixels, frame.pixels, sizeof out->pixels);
    memcpy(out->normals, frame.normals, sizeof out->normals);
    memcpy(out->ids, frame.ids, sizeof out->ids);
    rst_renderer_destroy(renderer);
    return model;
}

static int pixels_that_differ(const char *a, const char *b, int tolerance)
{
    draw(a, NULL, false, &first);
    draw(b, NULL, false, &second);
    int count = 0;
    for (int i = 0; i < PIXELS; i++) {
        bool differs = false;
        for (int k = 0; k < 4; k++) {
            differs |= abs(first.pixels[i][k] - second.pixels[i][k]) > tolerance;
        }
        count += differs;
    }
    return count;
}

TEST(each_file_looks_like_its_plain_twin)
{
    static const struct {
        const char *name, *twin;
        int spare_pixels; /* where the triangles are not the same */
    } pairs[] = {
        {"orca-modifier-part.3mf", "cube.3mf"},
        {"orca-negative-part.3mf", "cube.3mf"},
        {"bambu-filaments.3mf", "two-colours.3mf"},
        {"bambu-two-plates.3mf", "cube.3mf"},
        {"multi-texture-layer.3mf", "textured.3mf"},
        {"composite.3mf", "red.3mf"},
        {"foreign-element.3mf", "cube.3mf"},
        {"smooth-group.obj", "smooth-normals.obj", PIXELS / 50},
        {"kd-srgb.obj", "kd-linear.obj"},
        {"leaf-alpha.obj", "leaf-map-d.obj"},
        {"d-zero.obj", "kd-green.obj"},
        {"mtllib-comment.obj", "kd-green.obj"},
        {"bmp-rle.obj", "four.obj"},
        {"blender-metal.obj", "pbr-metal.obj"},
        {"spiral.obj", "spiral-quads.obj", PIXELS / 200},
        {"edge-colours.ply", "edge-vertex-colours.ply"},
        {"blender-z-up.ply", "y-up.ply"},
        {"specular-texture.gltf", "specular-factor.gltf"},
        {"node-hidden.gltf", "ball.gltf"},
        {"lone-surrogate.gltf", "ball.gltf"},
    };
    int failures = 0;
    for (size_t i = 0; i < COUNT(pairs); i++) {
        int count = pixels_that_differ(pairs[i].name, pairs[i].twin, pairs[i].spare_pixels ? 8 : 2);
        if (count > pairs[i].spare_pixels) {
            print_error("%s: %d pixels differ\n", pairs[i].name, count);
            failures++;
        }
    }
    CHECK(!failures, "see above");
}

/* The file uses version 1 of the vertex codec. */
TEST(khr_meshopt_is_drawn_or_asks_for_a_newer_library)
{
#if MESHOPTIMIZER_VERSION >= 230
    CHECK(!pixels_that_differ("meshopt-khr.glb", "meshopt-ext.glb", 2), "pixels");
#else
    expect_refusal(FILES "meshopt-khr.glb", NULL, RST_ERR_UNSUPPORTED, "needs meshoptimizer 0.23");
#endif
    rst_bytes file = read_file(FILES "meshopt-ext.glb"); /* version 0, under the other name */
    shape wanted = shape_of(load_bytes(file.data, file.size), NULL);
    for (uint8_t *at = NULL; (at = memmem(file.data, file.size, "EXT_meshopt", 11));) {
        memcpy(at, (uint8_t[]){'K', 'H', 'R'}, 3);
    }
    expect_same_shape(shape_of(load_bytes(file.data, file.size), NULL), wanted, 0, "renamed");
}

TEST(what_cannot_be_drawn_says_why)
{
    expect_refusal(FILES "bambu-sliced.gcode.3mf", NULL, RST_ERR_FORMAT, "only G-code");
    expect_refusal(FILES "min-version.gltf", NULL, RST_ERR_UNSUPPORTED, "minVersion is 2.1");
}

TEST(a_nearest_filter_is_sharp_and_an_optional_beam_is_drawn)
{
    CHECK(pixels_that_differ("filter-nearest.3mf", "textured.3mf", 16) > PIXELS / 10, "filter");
    CHECK(
        first_part(load(FILES "filter-nearest.3mf", NULL))->material->maps->sampler.magnify_nearest,
        "sampler");
    shape cube = shape_of(load(FILES "cube.3mf", NULL), NULL);
    CHECK(shape_of(load(FILES "beams-optional.3mf", NULL), NULL).high[2] > 2 * cube.high[2],
          "the beam is missing");
}

static void mean_color(const char *name, double mean[3])
{
    draw(name, NULL, false, &first);
    double count = 0;
    mean[0] = mean[1] = mean[2] = 0;
    for (int i = 0; i < PIXELS; i++) {
        count += first.ids[i] != 0;
        for (int k = 0; k < 3 && first.ids[i]; k++) {
            mean[k] += first.pixels[i][k];
        }
    }
    for (int k = 0; k < 3; k++) {
        mean[k] /= count;
    }
}

TEST(glass_and_gold_have_their_colors)
{
    double c[3];
    mean_color("tf-glass.obj", c);
    CHECK(c[1] > 90 && c[1] > 1.5 * c[0] && c[1] > 1.5 * c[2], "green through glass: %g %g %g",
          c[0], c[1], c[2]);
    mean_color("ks-gold.obj", c);
    CHECK(c[0] > 110 && c[0] > c[1] && c[1] > 1.3 * c[2], "gold: %g %g %g", c[0], c[1], c[2]);
    mean_color("volume-colour.gltf", c);
    CHECK(c[0] > 1.5 * c[1] && c[0] > 1.5 * c[2], "red glass: %g %g %g", c[0], c[1], c[2]);
}

TEST(groups_are_objects_with_names_and_ids)
{
    const rst_model *model = draw("groups.obj", NULL, false, &first);
    uint32_t seen = 0;
    for (int i = 0; i < PIXELS; i++) {
        seen |= 1u << first.ids[i];
    }
    CHECK(model->mesh_count == 2 && seen == 7, "ids");
    assert_string_equal(model->meshes[0].name, "seat");
    assert_string_equal(model->meshes[1].name, "leg");
}

TEST(a_smoothing_group_is_round_and_none_is_flat)
{
    draw("smoothing-groups.obj", (double[]){0, 0, 5}, true, &first);
    for (int column = 16; column < SIDE - 16; column++) { /* of an eight-sided pipe */
        double x = (column + 0.5 - SIDE / 2.0) / (SIDE / 2.0) * 5 * tan(M_PI / 12);
        double z = fmin(1 - fabs(x) * tan(M_PI / 8), (1 - fabs(x)) / tan(M_PI / 8));
        rst_vec3 normal = first.normals[PIXELS / 2 + column];
        CHECK(fabs(atan2f(normal.x, normal.z) - atan2(x, z)) < 3 * M_PI / 180, "column %d", column);
    }
    draw("smooth-off.obj", NULL, false, &first);
    int covered = 0;
    int alike = 0;
    for (int i = 1; i < PIXELS; i++) {
        const rst_vec3 a = first.normals[i - 1], b = first.normals[i];
        covered += first.ids[i] != 0;
        alike += first.ids[i] && fabsf(a.x - b.x) + fabsf(a.y - b.y) + fabsf(a.z - b.z) < 1e-3f;
    }
    CHECK(alike > covered / 2, "%d of %d pixels have their neighbour's normal", alike, covered);
}

TEST(a_long_thin_cable_is_drawn)
{
    draw("cable.obj", (double[]){0, 0, 0.5}, false, &first);
    for (int column = 0; column < SIDE; column++) {
        CHECK(first.pixels[PIXELS / 2 + column][3] == 255 && !first.pixels[column][3], "column %d",
              column);
    }
}

TEST(meshopt_decodes_index_sequences_and_octahedral_normals)
{
    static const unsigned indices[3] = {2, 0, 1};
    static const float corners[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    static const float normals[12] = {0, 0.6f, 0.8f, 0, 0, 0, -1, 0, -0.8f, 0, -0.6f, 0};
    int16_t filtered[12];
    uint8_t buffer[512];
    memcpy(buffer, corners, sizeof corners);
    meshopt_encodeIndexVersion(1);
    meshopt_encodeVertexVersion(0);
    meshopt_encodeFilterOct(filtered, 3, 8, 16, normals);
    const size_t index_bytes = meshopt_encodeIndexSequence(buffer + 64, 64, indices, 3);
    const size_t normal_bytes = meshopt_encodeVertexBuffer(buffer + 128, 384, filtered, 3, 8);
    write_file("a.bin", buffer, 128 + normal_bytes);
    char text[1500];
    snprintf(text, sizeof text,
             "{'asset':{'version':'2.0'},'buffers':[{'uri':'a.bin'}],'bufferViews':["
             "{'buffer':0,'byteLength':36},"
             "{'byteLength':6,'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteOffset':64,"
             "'byteLength':%zu,'count':3,'byteStride':2,'mode':'INDICES'}}},"
             "{'byteLength':24,'byteStride':8,'extensions':{'EXT_meshopt_compression':{"
             "'buffer':0,'byteOffset':128,'byteLength':%zu,'count':3,'byteStride':8,"
             "'mode':'ATTRIBUTES','filter':'OCTAHEDRAL'}}}],"
             "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':3},"
             "{'bufferView':1,'componentType':5123,'type':'SCALAR','count':3},"
             "{'bufferView':2,'componentType':5122,'normalized':true,'type':'VEC3','count':3}],"
             "'meshes':[{'primitives':[{'indices':1,'attributes':{'POSITION':0,'NORMAL':2}}]}]}",
             index_bytes, normal_bytes);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    const rst_model_part *part = first_part(load_text(text));
    for (size_t k = 0; k < 3; k++) {
        const rst_vec3 p = part->positions[part->indices[k]], n = part->normals[part->indices[k]];
        const float *corner = corners + 3 * indices[k], *normal = normals + 4 * indices[k];
        CHECK(p.x == corner[0] && p.y == corner[1] &&
                  fabsf(n.x - normal[0]) + fabsf(n.y - normal[1]) + fabsf(n.z - normal[2]) < 1e-3f,
              "corner %zu", k);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(each_file_looks_like_its_plain_twin),
        FORMAT_TEST(khr_meshopt_is_drawn_or_asks_for_a_newer_library),
        FORMAT_TEST(what_cannot_be_drawn_says_why),
        FORMAT_TEST(a_nearest_filter_is_sharp_and_an_optional_beam_is_drawn),
        FORMAT_TEST(glass_and_gold_have_their_colors),
        FORMAT_TEST(groups_are_objects_with_names_and_ids),
        FORMAT_TEST(a_smoothing_group_is_round_and_none_is_flat),
        FORMAT_TEST(a_long_thin_cable_is_drawn),
        FORMAT_TEST(meshopt_decodes_index_sequences_and_octahedral_normals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
