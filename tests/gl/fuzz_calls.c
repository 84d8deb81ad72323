/* Any sequence of OpenGL calls, with any arguments but pointers to memory that is not there. Vertex
 * arrays lie in buffer objects, where any index, offset and stride must be safe. */
#define GL_GLEXT_PROTOTYPES
#include "gl/fuzz_calls.h"
#include "gl/platform/platform.h"

#include "calls.h"

#include <stdio.h>

enum {
    SIDE = 40,
    MAX_COUNT = 20,
    MEMORY_BYTES = 1 << 20, /* enough for an image of such sizes, skips and row lengths */
};

typedef struct input {
    const uint8_t *data;
    size_t size;
} input;

static _Alignas(8) uint8_t memory[MEMORY_BYTES], output[MEMORY_BYTES];
static float floats[MEMORY_BYTES / 4];

static uint8_t take_byte(input *in)
{
    return in->size ? (in->size--, *in->data++) : 1;
}

static uint32_t take_word(input *in)
{
    uint32_t word = 0;
    for (int i = 0; i < 4; i++) {
        word = word << 8 | take_byte(in);
    }
    return word;
}

static int take_count(input *in)
{
    int byte = take_byte(in);
    return byte ? byte % MAX_COUNT : -1;
}

static int take_integer(input *in)
{
    static const int extremes[] = {INT32_MIN, INT32_MAX, -1, 1 << 14, 255, -30, 30, INT32_MAX - 9};
    int byte = take_byte(in);
    return byte < 16 ? extremes[byte % 8] : byte < 200 ? byte % 4 : byte - 200;
}

static float take_float(input *in)
{
    static const float extremes[] = {NAN, INFINITY, -INFINITY, 1e30f, -1e30f, 1e-40f, 0, 40};
    int byte = take_byte(in);
    return byte < 8 ? extremes[byte] : (float)(byte - 128) / 64;
}

static GLenum take_any_enum(input *in)
{
    static const GLenum all[] = {ALL_ENUMS};
    return all[take_word(in) % RST_COUNT(all)];
}

static GLenum take_one_of(input *in, const GLenum *names, size_t count)
{
    size_t byte = take_byte(in);
    return byte < 16 ? take_any_enum(in) : names[byte % count];
}

#define take_enum(in, ...) \
    take_one_of(in, (const GLenum[]){__VA_ARGS__}, sizeof((const GLenum[]){__VA_ARGS__}) / 4)

/* Words that are mostly small, so that they serve as names, counts and indices. */
static const void *take_memory(input *in)
{
    return memory + 8 * take_byte(in);
}

static const float *take_floats(input *in)
{
    for (int i = 0; i < 4; i++) {
        floats[i] = take_float(in);
    }
    return floats;
}

static const void *take_offset(input *in)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how OpenGL takes it */
    return (const void *)(intptr_t)take_integer(in);
}

static const void *take_pointer(input *in)
{
    if (!gl_current->client.vertex.array_buffer) {
        glBindBuffer(GL_ARRAY_BUFFER, 1);
    }
    return take_offset(in);
}

static const void *take_indices(input *in)
{
    return gl_current->client.vertex.element_buffer ? take_offset(in) : take_memory(in);
}

static void multi_draw_elements(GLenum mode, const GLsizei *count, GLenum type, const void *indices,
                                GLsizei draws)
{
    glMultiDrawElements(mode, count, type, (const void *[]){indices, indices}, RST_MIN(draws, 2));
}

/* Lists that call each other in a circle take exponential time, by the specification. */
static void call_list(GLuint list)
{
    if (!gl_current->compiler.mode || list < gl_current->compiler.name) {
        glCallList(list);
    }
}

static void call_lists(GLsizei count, GLenum type, const void *lists)
{
    if (!gl_current->compiler.mode) {
        glCallLists(count, type, lists);
    }
}

#define glMultiDrawElements multi_draw_elements
#define glCallList call_list
#define glCallLists call_lists

static void draw_something(input *in)
{
    glBegin(take_byte(in) % (GL_POLYGON + 1));
    for (int i = 0; i < 4; i++) {
        glTexCoord2fv(floats + 16 + i);
        glVertex3fv(take_floats(in));
    }
    glEnd();
}

/* Objects to start from, as random calls would seldom make a whole one. */
static void create_objects(bool with_borders)
{
    for (size_t i = 0; i < RST_COUNT(floats) && floats[RST_COUNT(floats) - 1] == 0; i++) {
        floats[i] = (float)(i * 29 % 61) / 30 - 1.01f;
        memory[4 * i] = (uint8_t)(i * 7 % 11);
    }
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, 400, floats + 4, GL_STATIC_DRAW);
    glInterleavedArrays(GL_T2F_N3F_V3F, 0, NULL);
    for (GLuint i = 1; i <= 2; i++) {
        GLenum format = i == 1 ? GL_RGBA : GL_DEPTH_COMPONENT;
        glBindTexture(GL_TEXTURE_2D, i);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, with_borders ? GL_CLAMP : GL_REPEAT);
        glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, 8, 8, with_borders, format, GL_FLOAT,
                     floats + 4);
        glGenerateMipmap(GL_TEXTURE_2D);
        glBindRenderbuffer(GL_RENDERBUFFER, i);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, format, 9, 9);
        GLenum attachment = i == 1 ? GL_COLOR_ATTACHMENT0 : GL_DEPTH_ATTACHMENT;
        glBindFramebuffer(GL_FRAMEBUFFER, 1);
        glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, i, 0);
        glBindFramebuffer(GL_FRAMEBUFFER, 2);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, i);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glEnable(GL_TEXTURE_2D);
    glEnable(GL_DEPTH_TEST);
}

static void make_call(input *in)
{
    uint32_t choice = take_byte(in);
    if (choice < 24) {
        draw_something(in);
    } else if (choice < 32) { /* or one stray call would block all that follow */
        glEnd();
        glEndList();
    } else if (choice < 56) {
        glEnable(take_enum(in, ENABLE_CAPS));
    } else {
        switch ((choice << 8 | take_byte(in)) % CALL_COUNT) {
            CALLS
        default:
            break;
        }
    }
}

uint64_t run_calls(const uint8_t *data, size_t size)
{
    input in = {data, size};
    const int start = take_byte(&in);
    gl_surface surface = {gl_config_at((start | 2) % CONFIG_COUNT)};
    gl_context *gl = gl_create_context(NULL);
    if (!gl || !gl_resize_surface(&surface, SIDE, SIDE, NULL, NULL) ||
        !gl_make_current(gl, &surface, &surface)) {
        abort();
    }
    create_objects(start >= 192);
    if (start & 32) {
        glEnable(GL_POLYGON_SMOOTH);
    }
    while (in.size) {
        make_call(&in);
    }
    gl_make_current(NULL, NULL, NULL);
    gl_destroy_context(gl);
    const gl_image *image = surface.config.double_buffer ? &surface.back : &surface.front;
    uint64_t hash = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        hash = (hash ^ hash >> 32 ^ image->planes[PLANE_COLOR][i]) * 0x100000001b3;
    }
    gl_finalize_surface(&surface);
    return hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    setenv("RASTRUM_GL_THREADS", "1", true);
    unsetenv("RASTRUM_ISA");
    uint64_t fastest = run_calls(data, size);
    setenv("RASTRUM_ISA", "portable", true);
    if (run_calls(data, size) != fastest) {
        fputs("the instruction sets disagree\n", stderr);
        abort();
    }
    return 0;
}
