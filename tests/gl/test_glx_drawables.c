/* What only GLX has: pixmaps, pbuffers, resized windows, fonts, copied state and its queries. */
#include "gl/canvas.h"

#include <GL/glx.h>

static Display *display;

typedef struct drawing {
    GLXFBConfig config;
    GLXContext context;
} drawing;

static drawing create_context(bool double_buffer)
{
    int count = 0;
    GLXFBConfig *configs = glXChooseFBConfig(
        display, 0, (int[]){GLX_DOUBLEBUFFER, double_buffer, GLX_DEPTH_SIZE, 16, None}, &count);
    CHECK(configs, "no config");
    drawing made = {configs[0],
                    glXCreateNewContext(display, configs[0], GLX_RGBA_TYPE, NULL, True)};
    XFree(configs);
    return made;
}

static void destroy_context(drawing made)
{
    CHECK_ERROR(GL_NO_ERROR);
    glXMakeCurrent(display, None, NULL);
    glXDestroyContext(display, made.context);
}

static GLXPbuffer create_pbuffer(drawing made, int width, int height)
{
    return glXCreatePbuffer(display, made.config,
                            (int[]){GLX_PBUFFER_WIDTH, width, GLX_PBUFFER_HEIGHT, height, None});
}

/* As X counts, from the top. */
static unsigned long x_pixel(Drawable drawable, int x, int y)
{
    XImage *image = XGetImage(display, drawable, x, y, 1, 1, AllPlanes, ZPixmap);
    unsigned long color = XGetPixel(image, 0, 0) & 0xffffff;
    XDestroyImage(image);
    return color;
}

static void x_fill(Drawable drawable, unsigned long color, int x, int y, unsigned side)
{
    GC gc = XCreateGC(display, drawable, GCForeground, &(XGCValues){.foreground = color});
    XFillRectangle(display, drawable, gc, x, y, side, side);
    XFreeGC(display, gc);
}

static void check_size(GLXDrawable drawable, unsigned width, unsigned height)
{
    unsigned size[2] = {0};
    glXQueryDrawable(display, drawable, GLX_WIDTH, &size[0]);
    glXQueryDrawable(display, drawable, GLX_HEIGHT, &size[1]);
    CHECK(size[0] == width && size[1] == height, "%u x %u", size[0], size[1]);
}

TEST(x_and_opengl_take_turns_on_a_pixmap)
{
    drawing made = create_context(false);
    Pixmap pixmap = XCreatePixmap(display, DefaultRootWindow(display), SIZE, SIZE, 24);
    x_fill(pixmap, 0x112233, 0, 0, SIZE);
    GLXPixmap drawable = glXCreatePixmap(display, made.config, pixmap, NULL);
    CHECK(glXMakeCurrent(display, drawable, made.context), "refused");
    check_size(drawable, SIZE, SIZE);
    glColor3f(1, 0, 0);
    glRectf(-1, -1, 0, 0);
    glXWaitGL();
    CHECK(x_pixel(pixmap, 9, 60) == 0xff0000 && x_pixel(pixmap, 9, 9) == 0x112233, "OpenGL over X");

    x_fill(pixmap, 0x0000ff, 0, 0, 9);
    glXWaitX();
    glRectf(0, 0, 1, 1);
    glXWaitGL();
    CHECK(x_pixel(pixmap, 4, 4) == 0x0000ff && x_pixel(pixmap, 60, 4) == 0xff0000, "X in between");
    destroy_context(made);
    glXDestroyPixmap(display, drawable);
    XFreePixmap(display, pixmap);
}

TEST(a_context_reads_one_pbuffer_and_draws_on_another)
{
    drawing made = create_context(true);
    GLXPbuffer first = create_pbuffer(made, 30, 20), second = create_pbuffer(made, 50, 40);
    check_size(second, 50, 40);
    CHECK(glXMakeCurrent(display, first, made.context), "refused");
    glColor3f(0, 1, 0);
    glRectf(0, 0, 1, 1);
    glXSwapBuffers(display, first);
    CHECK(glXMakeContextCurrent(display, second, first, made.context), "refused");
    glXDestroyPbuffer(display, first); /* it lasts while it is current */
    glClear(GL_COLOR_BUFFER_BIT);
    glReadBuffer(GL_FRONT);
    glWindowPos2i(35, 30);
    glCopyPixels(15, 10, 15, 10, GL_COLOR);
    CHECK(glXMakeCurrent(display, second, made.context), "refused");
    glReadBuffer(GL_BACK);
    CHECK_PIXEL(49, 39, 0x00ff00ff, 0);
    CHECK_PIXEL(34, 39, 0x000000ff, 0);
    destroy_context(made);
    glXDestroyPbuffer(display, second);
}

/* Fills the window's upper right quarter, over a clear to red. */
static void draw_and_check(Window window, int width, int height)
{
    glColor3f(0, 0, 1);
    glRectf(0, 0, 1, 1);
    glXSwapBuffers(display, window);
    CHECK(x_pixel(window, width - 1, 0) == 0xff &&
              x_pixel(window, width / 2, height / 2 - 1) == 0xff &&
              x_pixel(window, width / 2 - 1, 0) == 0xff0000 &&
              x_pixel(window, width - 1, height - 1) == 0xff0000,
          "%d x %d", width, height);
}

TEST(the_first_frame_after_a_resize_fills_the_window)
{
    static const int sizes[][2] = {{200, 120}, {30, 180}, {16, 16}, {90, 90}};
    for (int double_buffer = 0; double_buffer < 2; double_buffer++) {
        drawing made = create_context(double_buffer);
        Window window =
            XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 40, 40, 0, 0, 0);
        XMapRaised(display, window);
        CHECK(glXMakeCurrent(display, window, made.context), "refused");
        glEnable(GL_DEPTH_TEST);
        glClearColor(1, 0, 0, 1);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        draw_and_check(window, 40, 40);
        for (size_t i = 0; i < COUNT(sizes); i++) {
            const int width = sizes[i][0], height = sizes[i][1];
            XResizeWindow(display, window, (unsigned)width, (unsigned)height);
            XSync(display, False);
            check_size(window, (unsigned)width, (unsigned)height);
            for (size_t step = 0; step < 2; step++) { /* programs do these in either order */
                step == i % 2 ? glViewport(0, 0, width, height)
                              : glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
            }
            draw_and_check(window, width, height);
        }
        XDestroyWindow(display, window);
        glXSwapBuffers(display, window); /* which must not end the program */
        destroy_context(made);
    }
}

TEST(a_font_draws_the_pixels_that_x_does)
{
    const char text[] = "Ag, y_!";
    XFontStruct *font = XLoadQueryFont(display, "fixed");
    CHECK(font, "no font");
    Pixmap pixmap = XCreatePixmap(display, DefaultRootWindow(display), SIZE, SIZE, 24);
    x_fill(pixmap, 0, 0, 0, SIZE);
    GC gc = XCreateGC(display, pixmap, GCForeground | GCFont,
                      &(XGCValues){.foreground = 0xffffff, .font = font->fid});
    XDrawString(display, pixmap, gc, 3, SIZE - 20, text, sizeof text - 1);
    XImage *image = XGetImage(display, pixmap, 0, 0, SIZE, SIZE, AllPlanes, ZPixmap);

    drawing made = create_context(false);
    GLXPbuffer pbuffer = create_pbuffer(made, SIZE, SIZE);
    CHECK(glXMakeCurrent(display, pbuffer, made.context), "refused");
    glPixelStorei(GL_UNPACK_LSB_FIRST, GL_TRUE); /* which must not matter */
    glXUseXFont(font->fid, ' ', 96, 100 + ' ');
    use_pixel_coordinates();
    glWindowPos2i(3, 20);
    glListBase(100);
    glCallLists(sizeof text - 1, GL_UNSIGNED_BYTE, text);
    int lit = 0;
    for (int i = 0; i < SIZE * SIZE; i++) {
        const uint32_t color = (uint32_t)XGetPixel(image, i % SIZE, SIZE - 1 - i / SIZE);
        lit += color != 0;
        CHECK_PIXEL(i % SIZE, i / SIZE, color << 8 | 255, 0);
    }
    CHECK(lit > 20, "X has drawn only %d pixels", lit);
    destroy_context(made);
    glXDestroyPbuffer(display, pbuffer);
    XDestroyImage(image);
    XFreeGC(display, gc);
    XFreePixmap(display, pixmap);
    XFreeFont(display, font);
}

TEST(a_copy_of_a_context_takes_its_texture_state)
{
    drawing from = create_context(false), to = create_context(false);
    GLXPbuffer pbuffer = create_pbuffer(from, 1, 1);
    CHECK(glXMakeCurrent(display, pbuffer, from.context), "refused");
    glActiveTexture(GL_TEXTURE2);
    glBindTexture(GL_TEXTURE_2D, 7);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP);
    glEnable(GL_TEXTURE_2D);
    glEnable(GL_FOG);
    glXCopyContext(display, from.context, to.context, GL_TEXTURE_BIT);
    destroy_context(from);
    CHECK(glXMakeCurrent(display, pbuffer, to.context), "refused");
    GLint bound = 0, wrap = 0;
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, &wrap);
    CHECK(bound == 7 && wrap == GL_CLAMP && glIsEnabled(GL_TEXTURE_2D) && !glIsEnabled(GL_FOG),
          "texture %d, wrap %#x", bound, wrap);
    destroy_context(to);
    glXDestroyPbuffer(display, pbuffer);
}

TEST(queries_agree_with_what_was_chosen)
{
    drawing made = create_context(true);
    GLXPbuffer pbuffer = create_pbuffer(made, 1, 1);
    CHECK(glXMakeCurrent(display, pbuffer, made.context), "refused");
    int id = 0, of_context = -1, depth = 0, bits = -1, unknown = 0;
    unsigned of_drawable = 0;
    glXGetFBConfigAttrib(display, made.config, GLX_FBCONFIG_ID, &id);
    glXQueryContext(display, made.context, GLX_FBCONFIG_ID, &of_context);
    glXQueryDrawable(display, pbuffer, GLX_FBCONFIG_ID, &of_drawable);
    CHECK(of_context == id && of_drawable == (unsigned)id, "config %d", id);
    glXGetFBConfigAttrib(display, made.config, GLX_DEPTH_SIZE, &depth);
    glGetIntegerv(GL_DEPTH_BITS, &bits);
    CHECK(depth >= 16 && bits == depth, "%d and %d bits of depth", depth, bits);
    CHECK(glXGetFBConfigAttrib(display, made.config, GL_FOG, &unknown) == GLX_BAD_ATTRIBUTE &&
              glXQueryContext(display, made.context, GL_FOG, &unknown) == GLX_BAD_ATTRIBUTE,
          "an unknown attribute");
    unsigned long events = 0;
    glXSelectEvent(display, pbuffer, GLX_PBUFFER_CLOBBER_MASK);
    glXGetSelectedEvent(display, pbuffer, &events);
    CHECK(events == GLX_PBUFFER_CLOBBER_MASK && glXIsDirect(display, made.context), "events");
    destroy_context(made);
    glXDestroyPbuffer(display, pbuffer);
}

TEST(a_visual_has_the_buffers_that_were_asked_for)
{
    XVisualInfo *visual =
        glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_STENCIL_SIZE, 1, GLX_DOUBLEBUFFER, None});
    CHECK(visual, "no visual");
    int stencil = 0, double_buffer = 0;
    glXGetConfig(display, visual, GLX_STENCIL_SIZE, &stencil);
    glXGetConfig(display, visual, GLX_DOUBLEBUFFER, &double_buffer);
    CHECK(stencil == 8 && double_buffer, "%d bits of stencil", stencil);
    XFree(visual);
    CHECK(!glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_STEREO, None}), "stereo");
    CHECK(!glXChooseVisual(display, 0, (int[]){GLX_DOUBLEBUFFER, None}), "colour index mode");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x_and_opengl_take_turns_on_a_pixmap),
        cmocka_unit_test(a_context_reads_one_pbuffer_and_draws_on_another),
        cmocka_unit_test(the_first_frame_after_a_resize_fills_the_window),
        cmocka_unit_test(a_font_draws_the_pixels_that_x_does),
        cmocka_unit_test(a_copy_of_a_context_takes_its_texture_state),
        cmocka_unit_test(queries_agree_with_what_was_chosen),
        cmocka_unit_test(a_visual_has_the_buffers_that_were_asked_for),
    };
    display = XOpenDisplay(NULL);
    int failed = display ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    if (display) {
        XCloseDisplay(display);
    }
    return failed;
}
