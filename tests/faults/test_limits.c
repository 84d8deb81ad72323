/* Runs the command on outsized and repetitive models, with 256 MB of address space. */
#include "formats/models.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_CPU_SECONDS = 20
};

/* A sanitizer reserves terabytes. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

static void expect(int wanted, const char *words, const char *path, const char *option)
{
    pid_t child = fork();
    if (child == 0) {
#ifndef SANITIZED
        setrlimit(RLIMIT_AS, &(struct rlimit){256000000, 256000000});
#endif
        setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_CPU_SECONDS, MOST_CPU_SECONDS});
        alarm(10 * MOST_CPU_SECONDS);
        dup2(open("messages", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
        execl(RASTRUM_COMMAND, "rastrum", "render", path, "-o", "out.webp", "--threads=1",
              "--size=32", option, (char *)NULL);
        _exit(127);
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child, "no child");
    const char *messages = (const char *)read_file("messages").data;
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == wanted && strstr(messages, words),
          "%s: status %d, and no \"%s\" in: %.500s", path, status, words, messages);
}

static void refused(const char *path, const char *words)
{
    expect(1, words, path, NULL);
}

static void drawn(const char *path)
{
    expect(0, "", path, NULL);
}

/* Writes a file from a pattern. Between backticks, N:TEXT stands for N copies of the text. In each
 * copy, @ is its number from 0 and ^ is that plus 1; the last copy loses its final comma. Single
 * quotes become double ones. */
static const char *generate(const char *path, const char *pattern)
{
    FILE *file = fopen(path, "wb");
    CHECK(file, "%s", path);
    for (bool repeated = false; *pattern; repeated = !repeated) {
        char *text = (char *)pattern;
        long count = repeated ? strtol(pattern, &text, 10) : 1;
        text += repeated;
        size_t length = strcspn(text, "`");
        for (long i = 0; i < count; i++) {
            size_t end = length - (repeated && i == count - 1 && text[length - 1] == ',');
            for (size_t k = 0; k < end; k++) {
                if (text[k] == '@' || text[k] == '^') {
                    fprintf(file, "%ld", i + (text[k] == '^'));
                } else {
                    putc_unlocked(text[k] == '\'' ? '"' : text[k], file);
                }
            }
        }
        pattern = text + length + (text[length] == '`');
    }
    CHECK(fclose(file) == 0, "%s", path);
    return path;
}

/* The buffer holds 300,000 vertices, all but the first triangle's at zero. `members` come first,
 * so they override the defaults that follow. */
static const char *gltf(const char *members)
{
    write_file("a.bin", (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 36);
    CHECK(truncate("a.bin", 4800000) == 0, "a.bin");
    char pattern[2048];
    snprintf(pattern, sizeof pattern,
             "{%s,'asset':{'version':'2.0'},'buffers':[{'uri':'a.bin'}],"
             "'bufferViews':[{'buffer':0,'byteLength':4800000}],'accessors':["
             "{'bufferView':0,'componentType':5126,'type':'VEC3','count':3},"
             "{'bufferView':0,'componentType':5126,'type':'VEC2','count':3},"
             "{'bufferView':0,'componentType':5126,'type':'VEC3','count':300000},"
             "{'bufferView':0,'componentType':5126,'type':'VEC4','count':300000},"
             "{'bufferView':0,'componentType':5121,'type':'SCALAR','count':3}],"
             "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]},"
             "{'primitives':[{'attributes':{'POSITION':2}}]}]}",
             members);
    return generate("a.gltf", pattern);
}

#define OBJECT(attributes)                                                                        \
    "<object " attributes "><vertex x='0' y='0' z='0'/><vertex x='1' y='0' z='0'/><vertex x='0' " \
    "y='1' z='1'/><triangle v1='0' v2='1' v3='2'/></object>"
#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
#define FACE "f 1/1 2/2 3/3\n"

static void write_grey_png(int32_t side)
{
    uint8_t *pixels = malloc((size_t)side * side * 4);
    CHECK(pixels, "out of memory");
    memset(pixels, 200, (size_t)side * side * 4);
    CHECK_OK(ctx, rst_image_save(ctx, "t.png", &(rst_image){side, side, pixels}, NULL));
    free(pixels);
}

static const char *package(const char *pattern)
{
    generate("xml", pattern);
    write_grey_png(512);
    write_zip("a.3mf", (const char *[]){"3D/3dmodel.model", "@xml", "t.png", "@t.png", NULL});
    return "a.3mf";
}

/* Sparse, so that it takes no room. */
static const char *padded(const char *path, const void *start, size_t size, off_t length)
{
    write_file(path, start, size);
    CHECK(truncate(path, length) == 0, "%s", path);
    return path;
}

TEST(a_model_past_a_default_limit_is_refused)
{
    refused(padded("a.glb", "glTF", 4, (off_t)5 << 30), "limit of 4294967296 bytes");
    padded("big.bin", "", 0, (off_t)5 << 30);
    refused(gltf("'buffers':[{'uri':'big.bin'}]"), "file bytes");
    refused(gltf("'nodes':[`3000:{'mesh':1},`]"), "250000000 triangles");
    refused(gltf("'nodes':[`20:{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':"
                 "{'attributes':{'TRANSLATION':2}}}},`]"),
            "4000000 instances");
    refused(gltf("'nodes':[`50000:{'children':[^]},`,{'mesh':0}]"), "node depth");
    refused(gltf("'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':2},"
                 "'targets':[`20000:{'POSITION':2},`]}]}]"),
            "unpacked bytes");
    refused(package("<model>" OBJECT("id='0'") "`60:<object id='^'><component objectid='@'/>"
                                               "<component objectid='@'/></object>`"
                                               "<item objectid='60'/></model>"),
            "triangles");
    refused(package("<model>" OBJECT("id='0'") "`2000:<object id='^'><component objectid='@'/>"
                                               "</object>`<item objectid='2000'/></model>"),
            "node depth");

    /* Seventeen headers of run-length TGA files, 16384 pixels a side. */
    for (int i = 0; i < 17; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d.tga", i);
        padded(name, (uint8_t[18]){[2] = 10, [13] = 64, [15] = 64, [16] = 24}, 18, 3 << 20);
    }
    generate("a.mtl", "`17:newmtl m@\nmap_Kd @.tga\n`");
    refused(generate("a.obj", TRIANGLE "`17:usemtl m@\n" FACE "`"), "texture pixels");
    expect(2, "16384", AWKWARD "clean.stl", "--size=16385");
}

TEST(json_counts_as_what_it_unpacks_to)
{
    expect(1, "unpacked bytes", gltf("'extras':[`3000000:0,`]"), "--max-unpacked-bytes=100M");
#ifndef SANITIZED
    refused(gltf("'extras':[`4000000:0,`]"), "out of memory");
#endif
    refused(gltf("'textures':[{`2000:'k@':0,`}]"), "1000 members");
    drawn(gltf("'textures':[{'extras':{`2000:'k@':0,`}}]"));
    refused(generate("a.gltf", "{'asset':`100000:[`"), "damaged");
}

TEST(a_cycle_is_refused)
{
    refused(gltf("'nodes':[`50000:{'children':[^]},`,{'mesh':0,'children':[0]}]"), "cycle");
    refused(package("<model><object id='1'><component objectid='1'/></object>" OBJECT(
                "id='2'") "<item objectid='1'/></model>"),
            "cycle");
}

TEST(a_count_that_the_file_cannot_hold_is_refused)
{
    refused(padded("a.stl", (uint32_t[21]){[20] = 200000000}, 84, 184), "a.stl");
    static const char *const formats[] = {"ascii", "binary_little_endian"};
    for (size_t i = 0; i < COUNT(formats); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "ply\nformat %s 1.0\nelement vertex 200000000\n"
                 "property float x\nproperty float y\nproperty float z\nend_header\n0 0 0\n",
                 formats[i]);
        refused(generate("a.ply", text), "truncated");
    }
    refused(gltf("'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':2e8}]"),
            "do not fit");
    refused(gltf("'accessors':[{'componentType':5126,'type':'VEC3','count':2e8}]"), "no data");
    refused(gltf("'bufferViews':[{'extensions':{'EXT_meshopt_compression':{'buffer':0,"
                 "'byteLength':99,'count':2e8,'byteStride':12,'mode':'ATTRIBUTES'}}}]"),
            "cannot hold");
    /* The header of an edgebreaker mesh with 2^27 vertices and faces. */
    padded("a.drc", "DRACO\2\2\1\1\0\0\0\200\200\200\100\200\200\200\100\0\200\200\200\100", 25,
           99);
    refused(gltf("'buffers':[{'uri':'a.drc'}],'bufferViews':[{'buffer':0,'byteLength':99}],"
                 "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'extensions':{"
                 "'KHR_draco_mesh_compression':{'bufferView':0,'attributes':{'POSITION':0}}}}]}]"),
            "far more");
    refused(package("<model requiredextensions='`100:p `'/>"), "64 extensions");
}

#define TEXTURED                                                                       \
    "'textures':[`300:{'source':@},`],'materials':[`300:{'pbrMetallicRoughness':{"     \
    "'baseColorTexture':{'index':@}}},`],'meshes':[{'primitives':[`300:{'material':@," \
    "'attributes':{'POSITION':0,'TEXCOORD_0':1}},`]}]"

TEST(what_is_named_many_times_is_kept_once)
{
    drawn(package("<model>`300:<texture2d id='1@' path='t.png'/><texture2dgroup id='2@' "
                  "texid='1@'><tex2coord u='0' v='0'/></texture2dgroup>" OBJECT(
                      "id='3@' pid='2@'") "`</model>"));
    drawn(gltf("'images':[`300:{'uri':'t.png'},`]," TEXTURED));
    drawn(gltf("'images':[`300:{'uri':'@/../T.png'},`]," TEXTURED));
    drawn(gltf("'buffers':[`100:{'uri':'a.bin'},`],'bufferViews':[`100:{'buffer':@,'byteLength':36"
               "},`],'accessors':[`100:{'bufferView':@,'componentType':5126,'type':'VEC3','count':3"
               "},`],'meshes':[{'primitives':[`100:{'attributes':{'POSITION':@}},`]}]"));
    drawn(gltf("'meshes':[{'primitives':[{'attributes':{'POSITION':0}},`100:{'indices':4,"
               "'attributes':{'POSITION':2,'JOINTS_0':3,'WEIGHTS_0':3}},`]}]"));
    drawn(gltf("'nodes':[`3000:{'mesh':0,'skin':0,'translation':[@,0,0]},`,{'mesh':0,'scale':"
               "[999,999,1]}],'skins':[{'joints':[`3000:@,`]}]"));
    generate("a.mtl", "newmtl m\nmap_Kd t.png\n`100000:# filler\n`");
    drawn(generate("a.obj", "`500:mtllib @/../a.mtl\n`usemtl m\n" TRIANGLE FACE));
}

TEST(a_reference_to_anything_but_a_file_is_not_opened)
{
    CHECK(!mkfifo("pipe", 0600) && !mknod("socket", S_IFSOCK | 0600, 0) && !mkdir("folder", 0700) &&
              !symlink("pipe", "link"),
          "set-up");
    refused(gltf("'buffers':[{'uri':'pipe'}]"), "not a regular file");
    refused(gltf("'buffers':[{'uri':'link'}]"), "not a regular file");
    refused(gltf("'buffers':[{'uri':'socket'}]"), "not a regular file");
    refused(gltf("'buffers':[{'uri':'folder'}]"), "not a regular file");
    expect(0, "not a regular file", generate("a.obj", "mtllib pipe\n" TRIANGLE FACE), NULL);
}

TEST(a_link_does_not_tell_what_lies_outside)
{
    CHECK(!mkdir("in", 0700) && !symlink("..", "in/door"), "set-up");
    generate("secret.mtl", "newmtl m\n");
    expect(0, "outside", generate("in/a.obj", "mtllib door/secret.mtl\n" TRIANGLE FACE), NULL);
    expect(0, "outside", generate("in/a.obj", "mtllib door/absent.mtl\n" TRIANGLE FACE), NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(a_model_past_a_default_limit_is_refused),
        FORMAT_TEST(json_counts_as_what_it_unpacks_to),
        FORMAT_TEST(a_cycle_is_refused),
        FORMAT_TEST(a_count_that_the_file_cannot_hold_is_refused),
        FORMAT_TEST(what_is_named_many_times_is_kept_once),
        FORMAT_TEST(a_reference_to_anything_but_a_file_is_not_opened),
        FORMAT_TEST(a_link_does_not_tell_what_lies_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
