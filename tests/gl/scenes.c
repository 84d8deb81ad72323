#include "gl/scenes.h"

#include <rastrum/math.h>

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

enum {
    RINGS = 32,
    SIDES = 16,
    GRID = 129,
    TEXELS = 256,
};

static void start_frame(int frame, float distance)
{
    glClearColor(0.3f, 0.4f, 0.6f, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glFrustum(-0.4, 0.4, -0.3, 0.3, 0.5, 60);
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
    glTranslatef(0, 0, -distance);
    glRotatef(-55, 1, 0, 0);
    glRotatef((float)(17 + frame), 0, 0, 1);
}

static void bind_pattern(GLuint name)
{
    static GLuint texels[TEXELS * TEXELS];
    for (GLuint i = 0; i < TEXELS * TEXELS; i++) {
        GLuint x = i % TEXELS, y = i / TEXELS;
        texels[i] = ((x ^ y) * name | 64) % 256 * 0x010101 | (x + y) / 2 << 24 | (x & 32) << 2;
    }
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, GL_TRUE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, TEXELS, TEXELS, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glEnable(GL_TEXTURE_2D);
}

static void send_torus(void)
{
    static float points[RINGS + 1][SIDES + 1][2][3];
    for (int i = 0; i < (RINGS + 1) * (SIDES + 1) && points[RINGS][SIDES][0][0] == 0; i++) {
        int ring = i / (SIDES + 1), side = i % (SIDES + 1);
        double a = ring % RINGS * 2 * RST_PI / RINGS, b = side % SIDES * 2 * RST_PI / SIDES;
        double out[3] = {rst_cos(a), rst_sin(a), 0};
        for (int c = 0; c < 3; c++) {
            double normal = c < 2 ? out[c] * rst_cos(b) : rst_sin(b);
            points[ring][side][0][c] = (float)normal;
            points[ring][side][1][c] = (float)(0.4 * out[c] + 0.15 * normal);
        }
    }
    for (int ring = 0; ring < RINGS; ring++) {
        glBegin(GL_QUAD_STRIP);
        for (int i = 0; i < 2 * (SIDES + 1); i++) {
            glNormal3fv(points[ring + i % 2][i / 2][0]);
            glVertex3fv(points[ring + i % 2][i / 2][1]);
        }
        glEnd();
    }
}

static void prepare_lit_shapes(void)
{
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glEnable(GL_LIGHT1);
    glEnable(GL_COLOR_MATERIAL);
    glEnable(GL_NORMALIZE);
    glEnable(GL_CULL_FACE);
    glLightfv(GL_LIGHT1, GL_POSITION, (float[]){2, 3, -4, 1});
    glLightfv(GL_LIGHT1, GL_DIFFUSE, (float[]){0.6f, 0.5f, 0.3f, 1});
    glMaterialfv(GL_FRONT, GL_SPECULAR, (float[]){0.5f, 0.5f, 0.5f, 1});
    glMaterialf(GL_FRONT, GL_SHININESS, 30);
    glNewList(1, GL_COMPILE);
    send_torus();
    glEndList();
}

static void draw_shapes(int frame, int across, bool from_list)
{
    start_frame(frame, (float)across);
    for (int i = 0; i < across * across; i++) {
        int column = i % across - across / 2, row = i / across - across / 2;
        glPushMatrix();
        glTranslatef((float)column, (float)row, 0);
        glRotatef((float)(37 * i), 1, 2, 0);
        glColor3ub((GLubyte)(i * 40), (GLubyte)(i * 90), 160);
        from_list ? glCallList(1) : send_torus();
        glPopMatrix();
    }
}

static void draw_display_lists(int frame)
{
    draw_shapes(frame, 11, true);
}

static void draw_immediate(int frame)
{
    draw_shapes(frame, 5, false);
}

static void prepare_terrain(void)
{
    static float vertices[GRID * GRID][5];
    static GLushort indices[(GRID - 1) * (GRID - 1)][6];
    for (int i = 0; i < GRID * GRID; i++) {
        int column = i % GRID, row = i / GRID;
        float x = (float)column / 4 - 16, y = (float)row / 4 - 16;
        const float vertex[5] = {x / 3, y / 3, x, y, (float)(rst_sin(x) * rst_cos(0.7 * y))};
        const int corners[6] = {i, i + 1, i + GRID, i + 1, i + GRID + 1, i + GRID};
        for (int k = 0; k < 6; k++) {
            vertices[i][k % 5] = vertex[k % 5];
            if (column < GRID - 1 && row < GRID - 1) {
                indices[i - row][k] = (GLushort)corners[k];
            }
        }
    }
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 2);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
    glInterleavedArrays(GL_T2F_V3F, 0, NULL);
    bind_pattern(1);
    glActiveTexture(GL_TEXTURE1);
    bind_pattern(3);
    glEnable(GL_TEXTURE_GEN_S);
    glEnable(GL_TEXTURE_GEN_T);
    glEnable(GL_FOG);
    glFogf(GL_FOG_DENSITY, 0.04f);
}

static void draw_terrain(int frame)
{
    start_frame(frame, 9);
    glDrawElements(GL_TRIANGLES, 6 * (GRID - 1) * (GRID - 1), GL_UNSIGNED_SHORT, NULL);
}

/* A combiner that the device's stages lack. */
static void prepare_combiners(void)
{
    prepare_terrain();
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_BLEND);
    glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, (float[]){0.9f, 0.5f, 0.1f, 1});
}

static void prepare_sprites(void)
{
    bind_pattern(1);
    bind_pattern(5);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glDepthFunc(GL_ALWAYS);
}

/* Many small draws from the program's own arrays, each with a change of state. */
static void draw_sprites(int frame)
{
    start_frame(frame, 7);
    float quad[4][5] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    glInterleavedArrays(GL_T2F_V3F, 0, quad);
    for (int i = 0; i < 3000; i++) {
        for (int k = 0; k < 4; k++) {
            quad[k][2] = (float)(i * 37 % 101) / 12 - 4 + quad[k][0] / 3;
            quad[k][3] = (float)(i * 53 % 103) / 12 - 4 + quad[k][1] / 3;
        }
        glBindTexture(GL_TEXTURE_2D, i % 2 ? 1 : 5);
        glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_BYTE, (GLubyte[]){0, 1, 2, 0, 2, 3});
    }
}

/* What goes through the pixel shader alone: borders, smoothing and pixel rectangles. */
static void prepare_rare_features(void)
{
    prepare_lit_shapes();
    GLubyte texels[10 * 10 * 4];
    for (size_t i = 0; i < sizeof texels; i++) {
        texels[i] = (GLubyte)(i * 73 | 96);
    }
    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, GL_TRUE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 10, 10, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    const GLenum capabilities[] = {GL_TEXTURE_2D, GL_TEXTURE_GEN_S, GL_TEXTURE_GEN_T,
                                   GL_POLYGON_SMOOTH, GL_BLEND};
    for (size_t i = 0; i < sizeof capabilities / sizeof *capabilities; i++) {
        glEnable(capabilities[i]);
    }
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glPixelZoom(2.3f, 1.7f);
    glNewList(2, GL_COMPILE);
    glWindowPos2f(3.2f, 4.6f);
    glDrawPixels(10, 10, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glEndList();
}

static void draw_rare_features(int frame)
{
    draw_shapes(frame, 3, true);
    glCallList(2);
}

const test_scene test_scenes[] = {
    {"display-lists", prepare_lit_shapes, draw_display_lists},
    {"immediate-mode", prepare_lit_shapes, draw_immediate},
    {"buffer-objects", prepare_terrain, draw_terrain},
    {"combiners", prepare_combiners, draw_terrain},
    {"small-draws", prepare_sprites, draw_sprites},
    {"rare-features", prepare_rare_features, draw_rare_features, true},
};
const size_t test_scene_count = sizeof test_scenes / sizeof *test_scenes;
