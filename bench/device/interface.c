/* A user interface: 12 translucent, scissored windows with 14,400 glyphs from a 2048 x 2048 atlas,
 * in which 32 glyphs are replaced for each frame. Positions are in pixels. */
#include "device/programs.h"

#include <string.h>

enum {
    ATLAS = 2048,
    CELL = 16,
    CELLS = ATLAS / CELL, /* a side; the first cell is solid */
    GLYPHS = 1024,        /* in use */
    NEW_GLYPHS = 32,
    WINDOWS = 12,
    WINDOW_WIDTH = 560,
    WINDOW_HEIGHT = 400,
};

static rst_texture *atlas;
static uint8_t new_glyphs[NEW_GLYPHS][CELL * CELL * 4];

/* Glyphs lie all over the atlas. */
static rst_texture_region glyph_cell(int glyph)
{
    const int cell = 1 + glyph * 13;
    return (rst_texture_region){cell % CELLS * CELL, cell / CELLS * CELL, CELL, CELL};
}

static rst_rect window_area(size_t window)
{
    const int32_t left = 20 + (int32_t)window % 4 * 430 + (int32_t)window / 4 * 12;
    const int32_t top = 20 + (int32_t)window / 4 * 300 + (int32_t)window % 4 * 12;
    return (rst_rect){left, top, left + WINDOW_WIDTH, top + WINDOW_HEIGHT};
}

static void ours_open_atlas(const ours *renderer)
{
    const rst_texture_desc desc = {ATLAS, ATLAS, renderer->scene->textures->rgba,
                                   .no_mipmaps = true};
    bench_check(renderer->ctx, rst_texture_create(renderer->ctx, &desc, &atlas));
    bench_check(renderer->ctx,
                rst_view_set_geometry(renderer->view, &(rst_geometry_state){RST_SPACE_WINDOW}));
}

static void ours_close_atlas(void)
{
    rst_texture_destroy(atlas);
}

static void ours_frame_windows(const ours *renderer)
{
    for (int glyph = 0; glyph < NEW_GLYPHS; glyph++) {
        const rst_texture_region cell = glyph_cell(glyph);
        bench_check(renderer->ctx, rst_texture_update(atlas, &cell, NULL, new_glyphs[glyph]));
    }
    bench_check(renderer->ctx, rst_view_begin(renderer->view));
    for (size_t window = 0; window < WINDOWS; window++) {
        const rst_state state = {{{atlas}},
                                 .cull = RST_CULL_NONE,
                                 .depth = RST_DEPTH_OFF,
                                 .blend = RST_BLEND_ALPHA,
                                 .scissor = window_area(window)};
        rst_vertex_array arrays[PART_ARRAYS];
        const rst_array_draw draw = ours_part(renderer->scene, window, arrays);
        ours_draw(renderer, &state, &draw);
    }
    bench_check(renderer->ctx, rst_view_end(renderer->view));
}

static void peer_open(const scene *s, const GLuint *textures)
{
    glBindTexture(GL_TEXTURE_2D, textures[0]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glEnable(GL_SCISSOR_TEST);
    glLoadIdentity();
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glOrtho(0, s->width, 0, s->height, -1, 1);
}

static void peer_frame(const scene *s, const GLuint *textures)
{
    (void)textures;
    for (int glyph = 0; glyph < NEW_GLYPHS; glyph++) {
        const rst_texture_region cell = glyph_cell(glyph);
        glTexSubImage2D(GL_TEXTURE_2D, 0, cell.x, cell.y, CELL, CELL, GL_RGBA, GL_UNSIGNED_BYTE,
                        new_glyphs[glyph]);
    }
    glScissor(0, 0, s->width, s->height);
    glClear(GL_COLOR_BUFFER_BIT);
    for (size_t window = 0; window < WINDOWS; window++) {
        const rst_rect area = window_area(window);
        glScissor(area.left, area.top, WINDOW_WIDTH, WINDOW_HEIGHT);
        peer_draw_parts(s, NULL, window, window + 1);
    }
}

/* White, with random strokes of alpha. */
static void paint_glyph(scene *s, uint8_t *rgba, size_t row_bytes)
{
    const uint32_t strokes = (uint32_t)(scene_random(s) * 0x1p24f);
    for (int y = 0; y < CELL; y++) {
        for (int x = 0; x < CELL; x++) {
            const bool inside = x >= 1 && x < 7 && y >= 2 && y < 11;
            const bool on_stroke = x % 3 == 1 || y % 4 == 2;
            const bool inked = inside && on_stroke && strokes >> (x / 2 + y / 3 * 4) & 1;
            memcpy(rgba + y * row_bytes + 4 * x, (uint8_t[]){255, 255, 255, inked ? 230 : 0}, 4);
        }
    }
}

/* `texels` and `area` are x, y, width and height. */
static void add_rectangle(scene *s, const int area[4], const int texels[4], uint32_t color)
{
    scene_add_grid(s, 1, 1);
    for (int i = 0; i < 4; i++) {
        const int right = i % 2, down = i / 2;
        scene_add_vertex(s, (scene_vertex){{(float)(area[0] + right * area[2]),
                                            (float)(area[1] + down * area[3])},
                                           {(float)(texels[0] + right * texels[2]) / ATLAS,
                                            (float)(texels[1] + down * texels[3]) / ATLAS},
                                           color});
    }
}

/* The text is a little larger than its window. */
static void add_window(scene *s, rst_rect area)
{
    const int solid[4] = {CELL / 2, CELL / 2};
    scene_add_draw(s, 0);
    add_rectangle(s, (int[]){area.left, area.top, WINDOW_WIDTH, WINDOW_HEIGHT}, solid, 0xf0202428);
    add_rectangle(s, (int[]){area.left, area.top, WINDOW_WIDTH, 22}, solid, 0xff29497a);
    for (int line = 0; line < 20; line++) {
        const int y = area.top + 28 + 19 * line;
        if (line % 3 == 0) {
            add_rectangle(s, (int[]){area.left + 6, y - 2, 300, 17}, solid, 0x604296fa);
        }
        for (int column = 0; column < 60; column++) {
            const rst_texture_region cell = glyph_cell((int)(scene_random(s) * GLYPHS));
            add_rectangle(s, (int[]){area.left + 8 + 9 * column + column / 6 * 3, y, 8, 13},
                          (int[]){cell.x, cell.y, 8, 13}, 0xffffffff);
        }
    }
}

void build_interface(scene *s)
{
    static const scene_program program = {ours_open_atlas, ours_frame_windows, ours_close_atlas,
                                          peer_open, peer_frame};
    s->program = &program;
    s->surface = SURFACE_BLENDED;
    scene_look(s, (rst_vec3){0}, 0, 0, 1, 2);
    uint8_t *rgba = scene_add_texture(s, ATLAS, ATLAS);
    memset(rgba, 255, (size_t)ATLAS * ATLAS * 4);
    for (int glyph = 0; glyph < GLYPHS; glyph++) {
        const rst_texture_region cell = glyph_cell(glyph);
        paint_glyph(s, rgba + ((size_t)cell.y * ATLAS + cell.x) * 4, ATLAS * 4);
    }
    for (int glyph = 0; glyph < NEW_GLYPHS; glyph++) {
        paint_glyph(s, new_glyphs[glyph], CELL * 4);
    }
    for (size_t window = 0; window < WINDOWS; window++) {
        add_window(s, window_area(window));
    }
}
