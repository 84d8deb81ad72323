/* glXUseXFont: the server draws each character, and its pixels become a glBitmap. */
#include "gl/platform/glx.h"

/* Makes the display list that draws one character. */
static void list_glyph(Display *display, const XFontStruct *font, unsigned code, GLuint list)
{
    XChar2b character = {(unsigned char)(code >> 8), (unsigned char)code};
    XCharStruct box;
    int unused = 0;
    XTextExtents16((XFontStruct *)font, &character, 1, &unused, &unused, &unused, &box);
    int width = RST_MAX(box.rbearing - box.lbearing, 1),
        height = RST_MAX(box.ascent + box.descent, 1);
    Pixmap pixmap = XCreatePixmap(display, DefaultRootWindow(display), width, height, 1);
    GC gc = XCreateGC(display, pixmap, GCFont | GCForeground, &(XGCValues){.font = font->fid});
    XFillRectangle(display, pixmap, gc, 0, 0, width, height);
    XSetForeground(display, gc, 1);
    XDrawString16(display, pixmap, gc, -box.lbearing, box.ascent, &character, 1);
    XImage *image = XGetImage(display, pixmap, 0, 0, width, height, 1, XYPixmap);
    size_t row_bytes = ((size_t)width + 7) / 8;
    GLubyte *bits = image ? calloc((size_t)height, row_bytes) : NULL;
    for (int i = 0; bits && i < width * height; i++) {
        int x = i % width, y = i / width;
        bits[y * row_bytes + x / 8] |= XGetPixel(image, x, height - 1 - y) ? 128 >> x % 8 : 0;
    }
    glNewList(list, GL_COMPILE);
    glBitmap(width, height, (float)-box.lbearing, box.descent, box.width, 0, bits);
    glEndList();
    free(bits);
    if (image) {
        XDestroyImage(image);
    }
    XFreeGC(display, gc);
    XFreePixmap(display, pixmap);
}

void glx_use_x_font(Font id, int first, int count, int list_base)
{
    Display *display = glx_current_drawable() ? glx_current_drawable()->display : NULL;
    if (!display) {
        return;
    }
    bool is_busy = gl_current->compiler.mode || gl_current->immediate.inside;
    XFontStruct *font = is_busy ? NULL : XQueryFont(display, id);
    if (!font) {
        glx_raise_error(display, is_busy ? BadAccess : BadFont, id);
        return;
    }
    gl_pixel_storage *unpack = &gl_current->client.unpack, before = *unpack;
    *unpack = (gl_pixel_storage){.alignment = 1};
    for (int i = 0; i < count; i++) {
        list_glyph(display, font, (unsigned)first + i, (GLuint)list_base + i);
    }
    *unpack = before;
    XFreeFontInfo(NULL, font, 1);
}
