/* Passes on Rastrum's raster device. A share group has at most one open, which goes on across
 * state changes and uploads until its pixels are needed or another framebuffer is drawn on. */
#ifndef RST_GL_PASS_H
#define RST_GL_PASS_H

#include "gl/framebuffers/image.h"

#include <rastrum/draw.h>

/* A framebuffer's device, and the images that it holds. */
struct gl_target {
    rst_device *device;
    rst_view *view;
    gl_size size;
    int samples;
    ptrdiff_t row_bytes; /* of the colours; 0 if it has none */
    gl_slice slices[PLANE_COUNT];
    rst_texture *depth_texture; /* the cache of a depth texture, if it draws straight into that */
};

/* The images that a command reaches. Any may be missing. */
typedef struct gl_buffers {
    gl_slice slices[PLANE_COUNT];
    gl_size size;
    int samples;
    gl_target *target;
} gl_buffers;

typedef struct gl_pass {
    gl_target *target; /* NULL if none is open */
    uint64_t number;   /* objects note it when the pass borrows from them */
    bool begun;        /* on the device. Until then, clears join `clear` */
    rst_clear clear;
    size_t bytes;     /* roughly what it keeps alive */
    gl_bytes retired; /* to be destroyed when it ends */
    bool failed;      /* a pass ran out of memory, and glGetError has not said so yet */
} gl_pass;

/* Makes the open pass one on these buffers. False after an error. */
bool gl_open_pass(gl_context *gl, const gl_buffers *buffers);

/* The same, ready for draws. NULL after an error. */
rst_view *gl_begin_pass(gl_context *gl, const gl_buffers *buffers);

/* Makes the pixels of the open pass, if there is one. */
void gl_end_pass(gl_group *group);

/* Ends the pass if it keeps too much memory alive. */
void gl_limit_pass(gl_group *group);

/* Ends the pass if it has the number that an object noted. */
void gl_end_pass_using(gl_group *group, uint64_t used_in);

/* Takes a plane from its target. With `keep`, its values go to the image's memory, and it returns
 * false if there is not enough of that. */
bool gl_unbind_plane(gl_group *group, gl_target *target, gl_plane plane, bool keep);
bool gl_destroy_target(gl_group *group, gl_target *target);

static inline rst_plane gl_device_plane(gl_plane plane)
{
    return plane == PLANE_DEPTH ? RST_PLANE_DEPTH : RST_PLANE_STENCIL;
}

/* What the open pass may still read. Any may be NULL. */
typedef struct gl_retired {
    rst_texture *texture;
    rst_prepared *mesh;
    void *memory; /* from malloc */
} gl_retired;

/* Destroys them once that pass has ended. */
void gl_retire(gl_context *gl, gl_retired things, size_t bytes);

/* A copy that lasts as long as the view's pass. NULL after GL_OUT_OF_MEMORY. */
void *gl_keep_for_pass(gl_context *gl, rst_view *view, const void *data, size_t bytes);

/* An image on a rectangle of the window. */
typedef struct gl_quad {
    const uint32_t *colors; /* without padding */
    gl_size size;
    float from[4], to[4]; /* x0, y0, x1 and y1, in texels and in pixels */
    rst_filter filter;
} gl_quad;

/* A state that only writes colours. */
static inline rst_state gl_plain_state(rst_rect scissor)
{
    return (rst_state){
        .cull = RST_CULL_NONE, .depth = RST_DEPTH_OFF, .blend = RST_BLEND_OFF, .scissor = scissor};
}

/* Draws it in the pass that has begun, with the state's fragment operations. */
void gl_draw_quad(gl_context *gl, rst_state state, const gl_quad *quad);

#endif
