#include "jobs.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
#include <stdint.h>

enum {
    MAX_PIXELS = 1280 * 960,
    GLYPHS = 96,
    SHAPE_LIST = GLYPHS + 1,
    MESH_VERTICES = 300,
};

/* As floats they are in 0..1, and as bytes they are noise. */
static float image[4 * MAX_PIXELS], output[4 * MAX_PIXELS];
static float mesh[MESH_VERTICES][2];

/* Scatters the things of a job over the buffer. */
static void place(job_size size, int i, float at[2])
{
    at[0] = (float)((uint32_t)i * 2654435761u % (uint32_t)(size.width - 24)) + 0.3f;
    at[1] = (float)((uint32_t)i * 2246822519u % (uint32_t)(size.height - 24)) + 0.6f;
}

static void send_shape(GLenum mode, const float at[2], int corners)
{
    static const float outline[][2] = {{0, 0}, {13, 1}, {15, 12}, {2, 14}};
    glBegin(mode);
    for (int i = 0; i < corners; i++) {
        const float *corner = outline[mode == GL_TRIANGLE_STRIP ? i ^ i / 2 : i];
        glColor4f(corner[0] / 16, corner[1] / 16, 0.5f, 0.8f);
        glVertex2f(at[0] + corner[0], at[1] + corner[1]);
    }
    glEnd();
}

void prepare_job(job_size size)
{
    for (uint32_t i = 0; i < 4 * MAX_PIXELS && image[4 * MAX_PIXELS - 1] == 0; i++) {
        image[i] = (float)(i * 2654435761u % 1021 + 1) / 1022;
    }
    for (int i = 0; i < MESH_VERTICES; i++) {
        const int quad = i / 6, corner = i % 3 + i / 3 % 2, row = quad / 7 + corner / 2;
        mesh[i][0] = (float)(quad % 7 + corner % 2) * 3;
        mesh[i][1] = (float)row * 3;
    }
    glMatrixMode(GL_PROJECTION);
    glOrtho(0, size.width, 0, size.height, -1, 1);
    glMatrixMode(GL_MODELVIEW);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (GLuint i = 0; i < GLYPHS; i++) {
        glNewList(1 + i, GL_COMPILE);
        glBitmap(8, 13, 0, 0, 8, 0, (const GLubyte *)image + 13 * (size_t)i);
        glEndList();
    }
    glNewList(SHAPE_LIST, GL_COMPILE);
    send_shape(GL_POLYGON, (float[]){0, 0}, 4);
    glEndList();
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 image);
    glPointSize(5);
    glLineStipple(2, 0x3f3f);
    glVertexPointer(2, GL_FLOAT, 0, mesh);
    glEnableClientState(GL_VERTEX_ARRAY);
}

static void draw_pixels(const job *self, job_size size)
{
    glEnable(GL_DEPTH_TEST);
    glDrawPixels(size.width, size.height, self->choices[0], self->choices[1], image);
}

static void read_pixels(const job *self, job_size size)
{
    glReadPixels(0, 0, size.width, size.height, self->choices[0], self->choices[1], output);
}

static void copy_pixels(const job *self, job_size size)
{
    glCopyPixels(0, 9, size.width, size.height - 9, self->choices[0]);
}

static void show_texture(job_size size)
{
    glEnable(GL_TEXTURE_2D);
    glBegin(GL_QUADS);
    for (int i = 0; i < 4; i++) {
        const int s = i == 1 || i == 2, t = i / 2;
        glTexCoord2i(s, t);
        glVertex2i(s * size.width, t * size.height);
    }
    glEnd();
}

static void copy_to_texture(const job *self, job_size size)
{
    (void)self;
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, size.width, size.height);
    show_texture(size);
}

static void upload_texture(const job *self, job_size size)
{
    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, (GLint)self->choices[1]);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.width, size.height, self->choices[0],
                    GL_UNSIGNED_BYTE, image);
    show_texture(size);
}

static void draw_text(const job *self, job_size size)
{
    (void)self;
    glListBase(1 - (GLuint)' ');
    for (int i = 0; i < size.count / 20; i++) {
        float at[2];
        place(size, i, at);
        glRasterPos2fv(at);
        glCallLists(20, GL_UNSIGNED_BYTE, "Twenty letters, this");
    }
}

static void accumulate(const job *self, job_size size)
{
    (void)self, (void)size;
    for (int i = 0; i < 4; i++) {
        glAccum(i ? GL_ACCUM : GL_LOAD, 0.25f);
    }
    glAccum(GL_RETURN, 1);
}

/* A glBegin for each. The second choice is a capability, or 0. */
static void draw_shapes(const job *self, job_size size)
{
    if (self->choices[1]) {
        glEnable(self->choices[1]);
        glEnable(GL_BLEND);
    }
    for (int i = 0; i < size.count; i++) {
        float at[2];
        place(size, i, at);
        send_shape(self->choices[0], at, 4);
    }
}

static void draw_outlines(const job *self, job_size size)
{
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    draw_shapes(self, size);
}

static void move_to(job_size size, int i)
{
    float at[2];
    place(size, i, at);
    glLoadIdentity();
    glTranslatef(at[0], at[1], 0);
}

static void call_lists(const job *self, job_size size)
{
    for (int i = 0; i < size.count; i++) {
        if (self->choices[0]) {
            glPushAttrib(self->choices[0]);
            glEnable(GL_BLEND);
        }
        move_to(size, i);
        glCallList(SHAPE_LIST);
        if (self->choices[0]) {
            glPopAttrib();
        }
    }
}

static void capture(const job *self, job_size size)
{
    glSelectBuffer(MAX_PIXELS, (GLuint *)output);
    glFeedbackBuffer(4 * MAX_PIXELS, GL_3D_COLOR, output);
    glRenderMode(self->choices[0]);
    glPushName(0);
    for (int i = 0; i < size.count / 2; i++) {
        glLoadName((GLuint)i);
        move_to(size, i);
        i % 10 ? glCallList(SHAPE_LIST) : glDrawArrays(GL_TRIANGLES, 0, MESH_VERTICES);
    }
    glRenderMode(GL_RENDER);
}

static void send_elements(const job *self, job_size size)
{
    if (self->choices[0]) {
        glNewList(SHAPE_LIST, self->choices[0]);
    }
    for (int i = 0; i < size.count / 20; i++) {
        move_to(size, i);
        glBegin(GL_TRIANGLES);
        for (int k = 0; k < MESH_VERTICES; k++) {
            glArrayElement(k);
        }
        glEnd();
    }
    if (self->choices[0]) {
        glEndList();
    }
}

static void stream_buffer(const job *self, job_size size)
{
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glVertexPointer(2, GL_FLOAT, 0, NULL);
    for (int i = 0; i < size.count / 10; i++) {
        move_to(size, i);
        glBufferData(GL_ARRAY_BUFFER, sizeof mesh, mesh, self->choices[0]);
        glDrawArrays(GL_TRIANGLES, 0, MESH_VERTICES);
    }
}

static void evaluate(const job *self, job_size size)
{
    glMap2f(GL_MAP2_VERTEX_3, 0, 1, 3, 4, 0, 1, 12, 4, image);
    glMapGrid2f(10, 0, 1, 10, 0, 1);
    glEnable(GL_MAP2_VERTEX_3);
    glEnable(GL_AUTO_NORMAL);
    for (int i = 0; i < size.count / 50; i++) {
        move_to(size, i);
        glScalef(40, 40, 1);
        glEvalMesh2(self->choices[0], 0, 10, 0, 10);
    }
}

static void query(const job *self, job_size size)
{
    for (GLuint i = 1; i <= (GLuint)size.count / 20; i++) {
        move_to(size, (int)i);
        glBeginQuery(GL_SAMPLES_PASSED, i);
        glCallList(SHAPE_LIST);
        glEndQuery(GL_SAMPLES_PASSED);
        glGetQueryObjectuiv(i, self->choices[0], (GLuint *)output);
    }
}

/* Small changes to pixels, each followed by a draw. The choice says which. */
static void interleave(const job *self, job_size size)
{
    const GLenum kind = self->choices[0];
    if (kind == GL_TEXTURE) {
        glEnable(GL_TEXTURE_2D);
    }
    for (int i = 0; i < size.count / 20; i++) {
        float at[2];
        place(size, i, at);
        const int x = (int)at[0], y = (int)at[1];
        if (kind == GL_TEXTURE) {
            glTexSubImage2D(GL_TEXTURE_2D, 0, x, y, 16, 16, GL_RGBA, GL_UNSIGNED_BYTE, image);
        } else if (kind == GL_SCISSOR_BOX) {
            glEnable(GL_SCISSOR_TEST);
            glScissor(x, y, 16, 16);
            glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        } else if (kind == GL_COLOR) {
            glWindowPos2i(x, y);
            glDrawPixels(16, 16, GL_RGBA, GL_UNSIGNED_BYTE, image);
        } else {
            glReadPixels(x, y, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, output);
        }
        send_shape(GL_QUADS, at, 4);
    }
    glDisable(GL_SCISSOR_TEST);
}

/* Draws into a texture and with it, by turns. */
static void switch_framebuffers(const job *self, job_size size)
{
    (void)self;
    static GLuint framebuffer, texture;
    if (!glIsFramebuffer(framebuffer)) {
        glGenFramebuffers(1, &framebuffer);
        glGenTextures(1, &texture);
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, size.width, size.height, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, image);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    }
    for (int i = 0; i < 20; i++) {
        float at[2];
        place(size, i, at);
        glBindFramebuffer(GL_FRAMEBUFFER, i % 2 ? 0 : framebuffer);
        (i % 2 ? glEnable : glDisable)(GL_TEXTURE_2D);
        send_shape(GL_QUADS, at, 4);
    }
}

const job jobs[] = {
    {"draw-rgba", draw_pixels, {GL_RGBA, GL_UNSIGNED_BYTE}},
    {"draw-grey", draw_pixels, {GL_LUMINANCE, GL_UNSIGNED_BYTE}},
    {"draw-565", draw_pixels, {GL_RGB, GL_UNSIGNED_SHORT_5_6_5}},
    {"draw-floats", draw_pixels, {GL_RGB, GL_FLOAT}},
    {"draw-depths", draw_pixels, {GL_DEPTH_COMPONENT, GL_FLOAT}},
    {"read-rgb", read_pixels, {GL_RGB, GL_UNSIGNED_BYTE}},
    {"read-red", read_pixels, {GL_RED, GL_UNSIGNED_BYTE}},
    {"read-floats", read_pixels, {GL_RGBA, GL_FLOAT}},
    {"read-depths", read_pixels, {GL_DEPTH_COMPONENT, GL_FLOAT}},
    {"read-depth-words", read_pixels, {GL_DEPTH_COMPONENT, GL_UNSIGNED_INT}},
    {"read-stencil", read_pixels, {GL_STENCIL_INDEX, GL_UNSIGNED_BYTE}},
    {"copy-pixels", copy_pixels, {GL_COLOR}},
    {"copy-to-texture", copy_to_texture},
    {"upload-rgb", upload_texture, {GL_RGB}},
    {"upload-alpha", upload_texture, {GL_ALPHA}},
    {"upload-mipmaps", upload_texture, {GL_RGBA, GL_TRUE}},
    {"bitmap-text", draw_text},
    {"accumulation", accumulate},
    {"quads", draw_shapes, {GL_QUADS}},
    {"strips", draw_shapes, {GL_TRIANGLE_STRIP}},
    {"polygons", draw_shapes, {GL_POLYGON}},
    {"line-loops", draw_shapes, {GL_LINE_LOOP}},
    {"points", draw_shapes, {GL_POINTS}},
    {"outlines", draw_outlines, {GL_QUADS}},
    {"stippled-lines", draw_shapes, {GL_LINE_STRIP, GL_LINE_STIPPLE}},
    {"stippled-quads", draw_shapes, {GL_QUADS, GL_POLYGON_STIPPLE}},
    {"smooth-points", draw_shapes, {GL_POINTS, GL_POINT_SMOOTH}},
    {"smooth-lines", draw_shapes, {GL_LINE_STRIP, GL_LINE_SMOOTH}},
    {"smooth-quads", draw_shapes, {GL_QUADS, GL_POLYGON_SMOOTH}},
    {"small-lists", call_lists},
    {"attribute-stack", call_lists, {GL_ENABLE_BIT | GL_CURRENT_BIT}},
    {"selection", capture, {GL_SELECT}},
    {"feedback", capture, {GL_FEEDBACK}},
    {"array-elements", send_elements},
    {"compiling-lists", send_elements, {GL_COMPILE_AND_EXECUTE}},
    {"streamed-buffer", stream_buffer, {GL_STREAM_DRAW}},
    {"evaluators", evaluate, {GL_FILL}},
    {"mixed-uploads", interleave, {GL_TEXTURE}},
    {"mixed-clears", interleave, {GL_SCISSOR_BOX}},
    {"mixed-pixels", interleave, {GL_COLOR}},
    {"mixed-reads", interleave, {GL_DEPTH}},
    {"mixed-targets", switch_framebuffers},
    {"queries", query, {GL_QUERY_RESULT}},
};
const size_t job_count = sizeof jobs / sizeof *jobs;
