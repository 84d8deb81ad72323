#include "frames/llvmpipe.h"

#include "frames/harness.h"
#include "timing.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* It lives in a process of its own, whose end releases all that it made. */
typedef struct peer {
    const scene *scene;
    int threads;
    double budget;
    GLuint target, resolved; /* framebuffers; the same one without anti-aliasing */
    GLuint *textures;
} peer;

static bool open_driver(int threads)
{
    char count[16]; /* 0 rasterizes on the calling thread, so that one thread means one */
    snprintf(count, sizeof count, "%d", threads > 1 ? threads : 0);
    setenv("LP_NUM_THREADS", count, 1);
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) {
        return false;
    }
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) &&
           strstr((const char *)glGetString(GL_RENDERER), "llvmpipe");
}

static void attach(const scene *s, GLenum attachment, GLenum format, int samples)
{
    GLuint buffer;
    glGenRenderbuffers(1, &buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, s->width, s->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

static GLuint create_framebuffer(const scene *s, int samples, bool depth)
{
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    attach(s, GL_COLOR_ATTACHMENT0, GL_RGBA8, samples);
    if (s->program && s->program->stencil) {
        attach(s, GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8, samples);
    } else if (depth) {
        attach(s, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, samples);
    }
    return framebuffer;
}

static void upload(GLenum target, const void *data, size_t size)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)size, data, GL_STATIC_DRAW);
}

/* OpenGL takes offsets into a buffer as pointers. */
static const void *at_offset(size_t bytes)
{
    return (const void *)bytes; /* NOLINT(performance-no-int-to-ptr) */
}

static void upload_vertices(const scene *s)
{
    const GLsizei stride = sizeof(scene_vertex);
    upload(GL_ARRAY_BUFFER, s->vertices, s->vertex_count * stride);
    scene_vertex *vertices = glMapBuffer(GL_ARRAY_BUFFER, GL_READ_WRITE);
    for (size_t i = 0; i < s->vertex_count; i++) {
        uint32_t argb = vertices[i].color;
        vertices[i].color = (argb & 0xff00ff00) | (argb >> 16 & 0xff) | (argb & 0xff) << 16;
    }
    glUnmapBuffer(GL_ARRAY_BUFFER);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(3, GL_FLOAT, stride, at_offset(offsetof(scene_vertex, position)));
    glEnableClientState(GL_COLOR_ARRAY);
    glColorPointer(4, GL_UNSIGNED_BYTE, stride, at_offset(offsetof(scene_vertex, color)));
    if (s->texture_count) {
        glEnableClientState(GL_TEXTURE_COORD_ARRAY);
        glTexCoordPointer(2, GL_FLOAT, stride, at_offset(offsetof(scene_vertex, uv)));
    }
    if (s->detail_uvs) {
        upload(GL_ARRAY_BUFFER, s->detail_uvs, s->vertex_count * sizeof *s->detail_uvs);
        glClientActiveTexture(GL_TEXTURE1);
        glEnableClientState(GL_TEXTURE_COORD_ARRAY);
        glTexCoordPointer(2, GL_FLOAT, 0, NULL);
    }
    if (s->normals) {
        upload(GL_ARRAY_BUFFER, s->normals, s->vertex_count * sizeof *s->normals);
        glEnableClientState(GL_NORMAL_ARRAY);
        glNormalPointer(GL_FLOAT, 0, NULL);
    }
}

static void upload_indices(const scene *s)
{
    upload(GL_ELEMENT_ARRAY_BUFFER, s->indices, s->index_count * sizeof *s->indices);
    uint32_t *indices = glMapBuffer(GL_ELEMENT_ARRAY_BUFFER, GL_READ_WRITE);
    for (const scene_draw *draw = s->draws; draw < s->draws + s->draw_count; draw++) {
        for (size_t i = 0; i < draw->index_count; i++) {
            indices[draw->first_index + i] += (uint32_t)draw->first_vertex;
        }
    }
    glUnmapBuffer(GL_ELEMENT_ARRAY_BUFFER);
}

static GLuint *upload_textures(const scene *s)
{
    GLuint *names = bench_need(calloc(s->texture_count + 1, sizeof *names));
    glGenTextures((GLsizei)s->texture_count, names);
    for (size_t i = 0; i < s->texture_count; i++) {
        const scene_texture *texture = &s->textures[i];
        glBindTexture(GL_TEXTURE_2D, names[i]);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, texture->width, texture->height, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, texture->rgba);
        if (s->point_sampled) {
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        } else {
            glGenerateMipmap(GL_TEXTURE_2D);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
        }
        glEnable(GL_TEXTURE_2D);
    }
    if (s->detail_uvs) {
        glActiveTexture(GL_TEXTURE1);
        glBindTexture(GL_TEXTURE_2D, names[s->texture_count - 1]);
        glEnable(GL_TEXTURE_2D);
        glActiveTexture(GL_TEXTURE0);
    }
    return names;
}

static void add_shader(GLuint program, GLenum kind, const char *source)
{
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    char log[1024];
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    fputs(log, stderr);
}

GLuint llvmpipe_program(const char *vertex_source, const char *fragment_source)
{
    GLuint program = glCreateProgram();
    add_shader(program, GL_VERTEX_SHADER, vertex_source);
    if (fragment_source) {
        add_shader(program, GL_FRAGMENT_SHADER, fragment_source);
    }
    return program;
}

static void use_shading(const peer *p)
{
    const scene_shading *shading = p->scene->shading;
    GLuint program = llvmpipe_program(shading->vertex_source, shading->fragment_source);
    glLinkProgram(program);
    glUseProgram(program);
    for (int i = (int)p->scene->texture_count - 1; i >= 0; i--) {
        char name[32];
        snprintf(name, sizeof name, "textures[%d]", i);
        glUniform1i(glGetUniformLocation(program, name), i);
        glActiveTexture(GL_TEXTURE0 + i);
        glBindTexture(GL_TEXTURE_2D, p->textures[i]);
    }
}

/* The picture is drawn upside down, so that its top row is first in memory. Llvmpipe's fill rule
 * and sample pattern then lie as ours do. */
void llvmpipe_set_camera(const scene *s)
{
    glViewport(0, 0, s->width, s->height);
    rst_mat4 projection = scene_projection(s);
    projection.m[5] = -projection.m[5];
    glFrontFace(GL_CW);
    glMatrixMode(GL_PROJECTION);
    glLoadMatrixf(projection.m);
    glMatrixMode(GL_MODELVIEW);
    glLoadMatrixf(s->camera.m);
}

static void set_state(const scene *s)
{
    const float background[4] = {(SCENE_BACKGROUND >> 16 & 0xff) / 255.0f,
                                 (SCENE_BACKGROUND >> 8 & 0xff) / 255.0f,
                                 (SCENE_BACKGROUND & 0xff) / 255.0f, 1};
    glClearColor(background[0], background[1], background[2], background[3]);
    switch (s->surface) {
    case SURFACE_SOLID:
        glEnable(GL_DEPTH_TEST);
        glEnable(GL_CULL_FACE);
        break;
    case SURFACE_CUTOUT:
        glEnable(GL_DEPTH_TEST);
        glEnable(GL_ALPHA_TEST);
        glAlphaFunc(GL_GREATER, 0.499f);
        break;
    case SURFACE_BLENDED:
        glEnable(GL_BLEND);
        glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        break;
    }
    if (s->fog_end > 0) {
        glEnable(GL_FOG);
        glFogi(GL_FOG_MODE, GL_LINEAR);
        glFogf(GL_FOG_START, s->fog_start);
        glFogf(GL_FOG_END, s->fog_end);
        glFogfv(GL_FOG_COLOR, background);
    }
}

static void load_scene(peer *p)
{
    const scene *s = p->scene;
    p->target = create_framebuffer(s, s->antialiased ? 4 : 0, s->surface != SURFACE_BLENDED);
    p->resolved = s->antialiased ? create_framebuffer(s, 0, false) : p->target;
    glBindFramebuffer(GL_FRAMEBUFFER, p->target);
    upload_vertices(s);
    upload_indices(s);
    p->textures = upload_textures(s);
    if (s->shading) {
        use_shading(p);
    }
    llvmpipe_set_camera(s);
    set_state(s);
    if (s->program && s->program->peer_open) {
        s->program->peer_open(s, p->textures);
    }
}

void llvmpipe_draw(const scene *s, const scene_draw *draw)
{
    GLuint first = (GLuint)draw->first_vertex;
    glDrawRangeElements(s->lines ? GL_LINES : GL_TRIANGLES, first,
                        first + (GLuint)draw->vertex_count - 1, (GLsizei)draw->index_count,
                        GL_UNSIGNED_INT, at_offset(draw->first_index * sizeof *s->indices));
}

static void draw_frame(void *argument)
{
    const peer *p = argument;
    const scene *s = p->scene;
    if (s->program && s->program->peer_frame) {
        s->program->peer_frame(s, p->textures);
        glFinish();
        return;
    }
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (const scene_draw *draw = s->draws; draw < s->draws + s->draw_count; draw++) {
        if (s->texture_count) {
            glBindTexture(GL_TEXTURE_2D,
                          draw->texture == NO_TEXTURE ? 0 : p->textures[draw->texture]);
        }
        llvmpipe_draw(s, draw);
    }
    if (s->antialiased) {
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, p->resolved);
        glBlitFramebuffer(0, 0, s->width, s->height, 0, 0, s->width, s->height, GL_COLOR_BUFFER_BIT,
                          GL_NEAREST);
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, p->target);
    }
    glFinish();
}

static bool measure(const void *argument, void *out)
{
    peer p = *(const peer *)argument;
    llvmpipe_result *result = out;
    /* Otherwise glibc may give llvmpipe's bins back after each frame, which can double its time. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    double start = bench_now();
    if (!open_driver(p.threads)) {
        return false;
    }
    load_scene(&p);
    draw_frame(&p);
    result->first = bench_now() - start;
    result->median = bench_measure(draw_frame, &p, p.budget).median;
    snprintf(result->name, sizeof result->name, "%s, OpenGL %s", glGetString(GL_RENDERER),
             glGetString(GL_VERSION));
    glBindFramebuffer(GL_READ_FRAMEBUFFER, p.resolved);
    glReadPixels(0, 0, p.scene->width, p.scene->height, GL_RGBA, GL_UNSIGNED_BYTE, result->pixels);
    free(p.textures);
    return glGetError() == GL_NO_ERROR;
}

llvmpipe_result *llvmpipe_measure(const scene *s, int threads, double budget)
{
    size_t size = sizeof(llvmpipe_result) + (size_t)s->width * s->height * 4;
    llvmpipe_result *result = bench_need(malloc(size));
    if (!bench_in_child(measure, &(peer){s, threads, budget}, result, size)) {
        fputs("bench: llvmpipe is missing, or failed\n", stderr);
        free(result);
        return NULL;
    }
    return result;
}
