#include "gl/canvas.h"

#include <GL/osmesa.h>

struct canvas {
    OSMesaContext context;
    uint32_t pixels[SIZE][SIZE];
};

canvas *open_canvas(canvas *share)
{
    canvas *opened = calloc(1, sizeof *opened);
    CHECK(opened, "out of memory");
    opened->context = OSMesaCreateContextExt(OSMESA_BGRA, 24, 8, 16, share ? share->context : NULL);
    use_canvas(opened);
    return opened;
}

void use_canvas(canvas *used)
{
    CHECK(OSMesaMakeCurrent(used->context, used->pixels, GL_UNSIGNED_BYTE, SIZE, SIZE), "refused");
}

void close_canvas(canvas *closed)
{
    OSMesaDestroyContext(closed->context);
    free(closed);
}

uint32_t shown_pixel(canvas *shown, int x, int y)
{
    glFinish();
    return shown->pixels[y][x] & 0xffffff;
}

bool can_have_version(int major, int minor)
{
    OSMesaContext context = OSMesaCreateContextAttribs(
        (int[]){OSMESA_CONTEXT_MAJOR_VERSION, major, OSMESA_CONTEXT_MINOR_VERSION, minor, 0}, NULL);
    OSMesaDestroyContext(context);
    return context;
}
