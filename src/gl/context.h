/* OpenGL 1.5 over Rastrum's public API. Section numbers are those of its specification.
 *
 *   platform/         OSMesa, GLX and EGL make contexts and surfaces current
 *   generate.py       writes the entry points, which call the commands of commands.h
 *   vertices/         chapter 2          fragments/     chapter 4
 *   rasterization/    chapter 3          framebuffers/  framebuffer objects and their images
 *   textures/         section 3.8        special/       chapter 5     queries/  chapter 6
 *   device/           turns the state and a draw into Rastrum's
 *
 * Commands only check their arguments and set state. Every draw ends in gl_draw, which records it
 * in the open pass. A pass ends, and its pixels are made, when something needs them.
 *
 * It calls only what <rastrum/...> declares. From src/base it takes two headers of macros and
 * inline functions, common.h and float_mode.h. */
#ifndef RST_GL_CONTEXT_H
#define RST_GL_CONTEXT_H

#include "gl/device/pass.h"
#include "gl/device/pipeline.h"
#include "gl/framebuffers/framebuffer.h"
#include "gl/rasterization/pixel_formats.h"
#include "gl/special/special.h"

#include "base/float_mode.h"

#include <pthread.h>

/* What contexts that share objects have in common. Commands hold its lock, except for those that
 * only set a vertex attribute. */
struct gl_group {
    pthread_mutex_t lock;
    size_t references; /* contexts and surfaces */
    rst_context *ctx;
    gl_objects textures, buffers, lists, renderbuffers, framebuffers;
    uint64_t buffer_versions;
    gl_pass pass;
    const gl_context *validated; /* the one whose pipeline the open pass is set up for, if any */
};

typedef struct gl_matrix_stack {
    int top;
    rst_mat4 matrices[MAX_MATRICES];
} gl_matrix_stack;

/* Vertices from glVertex that have not been drawn yet. */
typedef struct gl_immediate {
    bool inside; /* between glBegin and glEnd */
    GLenum mode; /* of the last glBegin */
    bool joins;  /* strips, fans, loops and polygons become `indices` of triangles or lines */
    gl_bytes indices, strip_ends;
    size_t first; /* the first vertex since that glBegin */
    size_t count, capacity;
    uint32_t varying; /* bits of the attributes that have arrays; the others are current values */
    float (*arrays[ATTRIBUTE_COUNT])[4];
} gl_immediate;

typedef struct gl_query {
    gl_object object;
    uint64_t samples;
    uint64_t used_in; /* the number of the last pass that counts into it */
} gl_query;

typedef struct gl_saved_state gl_saved_state;
typedef struct gl_saved_client_state gl_saved_client_state;

struct gl_context {
    gl_group *group;
    GLenum error;
    gl_immediate immediate;
    gl_list_compiler compiler;
    gl_state state;
    gl_client_state client;

    gl_matrix_stack modelview, projection, texture_matrices[MAX_UNITS];
    gl_saved_state *saved[MAX_ATTRIB_DEPTH];
    gl_saved_client_state *saved_client[MAX_ATTRIB_DEPTH];
    int saved_count, saved_client_count;

    gl_texture *default_textures[TARGET_COUNT], *proxy_textures[TARGET_COUNT];
    gl_pixel_table pixel_maps[PIXEL_MAP_COUNT];
    gl_evaluator maps[2][MAP_COUNT];
    gl_objects queries;
    gl_query *query; /* the active one */
    GLenum render_mode;
    gl_selection selection;
    gl_feedback feedback;

    gl_surface *draw_surface, *read_surface; /* may be NULL */
    bool has_had_surface;
    gl_framebuffer *draw_framebuffer, *read_framebuffer; /* counted references; NULL: the surface */
    gl_renderbuffer *renderbuffer;
    bool draws_on_front; /* during the first half of a draw on GL_FRONT_AND_BACK */

    gl_pipeline pipeline;
    rst_device *capture_device;
    rst_view *capture_view;
    gl_size capture_size; /* of that view */
    const struct gl_capture_job *capture;
    rst_vertices *raster_vertices;
    gl_bytes scratch_indices, scratch_vertices;
    rst_vec4 before_arrays[ARRAY_COUNT]; /* current values, while a list draws from arrays */
    bool has_refused;                    /* a command of a later version */
};

#include "commands.h"

/* The library's one piece of thread-local state. */
extern _Thread_local gl_context *gl_current __attribute__((tls_model("initial-exec")));

static inline void gl_lock(gl_group *group)
{
    pthread_mutex_lock(&group->lock);
}

static inline void gl_unlock(gl_group *group)
{
    pthread_mutex_unlock(&group->lock);
}

/* Makes the next draw derive the device's state again. */
static inline void gl_invalidate(gl_group *group)
{
    group->validated = NULL;
}

static inline void gl_error(gl_context *gl, GLenum error)
{
    if (gl->error == GL_NO_ERROR) {
        gl->error = error;
    }
}

/* Unless the condition holds, sets the error and returns the last argument, if there is one. */
#define GL_CHECK(gl, condition, error, ...) \
    do {                                    \
        if (RST_UNLIKELY(!(condition))) {   \
            gl_error(gl, error);            \
            return __VA_ARGS__;             \
        }                                   \
    } while (0)

/* Whether a call to Rastrum succeeded. If not, it sets an error. */
bool gl_succeeds(gl_context *gl, rst_result result);

void gl_flush_vertices(gl_context *gl);

/* Starts a command that is an error between glBegin and glEnd. */
static inline bool gl_start_command(gl_context *gl)
{
    GL_CHECK(gl, !gl->immediate.inside, GL_INVALID_OPERATION, false);
    if (gl->immediate.count) {
        gl_flush_vertices(gl);
    }
    return true;
}

static inline const rst_mat4 *gl_top(const gl_matrix_stack *stack)
{
    return &stack->matrices[stack->top];
}

static inline gl_texture_unit *gl_active_unit(gl_context *gl)
{
    return &gl->state.texture.units[gl->state.texture.active];
}

static inline bool gl_is_proxy(GLenum target)
{
    return IS_ONE_OF(target, GL_PROXY_TEXTURE_1D, GL_PROXY_TEXTURE_2D, GL_PROXY_TEXTURE_3D,
                     GL_PROXY_TEXTURE_CUBE_MAP);
}

/* Where a capability of glEnable or glEnableClientState is kept; NULL if there is none such. */
bool *gl_capability(gl_context *gl, GLenum name);
bool *gl_client_capability(gl_context *gl, GLenum name);

/* GL_ENABLE_BIT. */
void gl_copy_capabilities(gl_state *to, const gl_state *from);

/* Copies the groups of a glPushAttrib mask. It takes each context's lock in turn. */
void gl_copy_context(gl_context *to, gl_context *from, GLbitfield mask);

/* Does nothing without an accumulation buffer. */
void gl_clear_accumulation(gl_context *gl, rst_rect area);

void gl_free_attribute_stacks(gl_context *gl);
void gl_finalize_query(gl_group *group, gl_object *object);

/* Says why a program is refused, if RASTRUM_GL_EXPLAIN is set, as by `rastrum gl`. */
void gl_explain(const char *format, ...) RST_PRINTF(1, 2);

/* What a command of a later version does. */
intptr_t gl_refuse_command(const char *name);

typedef void (*gl_proc)(void);

typedef struct gl_named_proc {
    const char *name;
    gl_proc proc;
} gl_named_proc;

/* Generated. The entry points are sorted by name. */
extern const gl_named_proc gl_entry_points[];
extern const size_t gl_entry_point_count;
extern const char gl_extensions[];

#endif
