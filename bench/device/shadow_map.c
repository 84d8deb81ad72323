/* 400 boxes under a 2048 x 2048 shadow map, drawn in each frame and filtered bilinearly. */
#include "device/programs.h"
#include "device/shaders.h"

enum {
    MAP_SIZE = 2048,
    MAX_TEXTURES = 8
};

static const char vertex_source[] = "uniform mat4 to_map;"
                                    "varying vec3 on_map;"
                                    "void main() {"
                                    "    gl_Position = ftransform();"
                                    "    gl_FrontColor = gl_Color;"
                                    "    gl_TexCoord[0] = gl_MultiTexCoord0;"
                                    "    on_map = (to_map * gl_Vertex).xyz;"
                                    "}";

static const char fragment_source[] =
    "uniform sampler2D color;"
    "uniform sampler2DShadow depths;"
    "varying vec3 on_map;"
    "void main() {"
    "    float light = 0.5 + 0.5 * shadow2D(depths, on_map).r;"
    "    gl_FragColor = vec4(texture2D(color, gl_TexCoord[0].xy).rgb * gl_Color.rgb * light, 1.0);"
    "}";

static struct {
    rst_mat4 to_light, to_map; /* clip space; and u, v and depth, with v up */
    rst_texture *depths;
    rst_device *device;
    rst_view *view;
    shadow_maps maps[MAX_TEXTURES];
    GLint picture;
    GLuint framebuffer, program;
} shadow;

static void ours_open_map(const ours *renderer)
{
    rst_context *ctx = renderer->ctx;
    const rst_texture_desc map = {MAP_SIZE, MAP_SIZE, .format = RST_FORMAT_DEPTH};
    bench_check(ctx, rst_texture_create(ctx, &map, &shadow.depths));
    const rst_raster_desc target = {.no_color = true, .depth_texture = shadow.depths};
    bench_check(ctx, rst_raster_create(ctx, &target, &shadow.device));
    bench_check(ctx, rst_view_create(shadow.device, NULL, &shadow.view));
    bench_check(ctx, rst_view_set_geometry(shadow.view, &(rst_geometry_state){.flip_y = true}));
    const rst_state state = {.cull = RST_CULL_COUNTERCLOCKWISE, .depth_offset = {.slope = 2}};
    bench_check(ctx, rst_view_set_state(shadow.view, &state));
    for (size_t i = 0; i < MAX_TEXTURES; i++) {
        shadow.maps[i] = (shadow_maps){renderer->textures[i], shadow.depths};
    }
}

static void ours_close_map(void)
{
    rst_view_destroy(shadow.view);
    rst_device_destroy(shadow.device);
    rst_texture_destroy(shadow.depths);
}

static void ours_frame_map(const ours *renderer)
{
    static const rst_vertex_shader vertices = {shadow_vertices_portable,
                                               RST_VARIANTS(shadow_vertices),
                                               1 << RST_ATTRIBUTE_POSITION, .varyings = 3};
    static const rst_shader pixels = {shadow_pixels_portable, RST_VARIANTS(shadow_pixels),
                                      RST_INPUT_DIFFUSE | RST_INPUT_UV0, 3, .opaque = true};
    const scene *s = renderer->scene;
    rst_vertex_array arrays[PART_ARRAYS];
    bench_check(renderer->ctx, rst_view_begin(shadow.view));
    for (size_t part = 0; part + 1 < s->draw_count; part++) { /* all but the ground */
        rst_array_draw draw = ours_part(s, part, arrays);
        draw.array_count = 1;
        draw.matrix = &shadow.to_light;
        bench_check(renderer->ctx, rst_view_draw_arrays(shadow.view, &draw));
    }
    bench_check(renderer->ctx, rst_view_end(shadow.view));

    bench_check(renderer->ctx, rst_view_begin(renderer->view));
    for (size_t part = 0; part < s->draw_count; part++) {
        rst_array_draw draw = ours_part(s, part, arrays);
        draw.shader = &vertices;
        draw.uniforms = &shadow.to_map;
        ours_draw(renderer,
                  &(rst_state){.shader = &pixels, .uniforms = &shadow.maps[s->draws[part].texture]},
                  &draw);
    }
    bench_check(renderer->ctx, rst_view_end(renderer->view));
}

static void peer_open(const scene *s, const GLuint *textures)
{
    (void)s;
    (void)textures;
    GLuint depths;
    glActiveTexture(GL_TEXTURE1);
    glGenTextures(1, &depths);
    glBindTexture(GL_TEXTURE_2D, depths);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT32F, MAP_SIZE, MAP_SIZE, 0, GL_DEPTH_COMPONENT,
                 GL_FLOAT, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glActiveTexture(GL_TEXTURE0);
    glDisable(GL_TEXTURE_2D);

    glGetIntegerv(GL_FRAMEBUFFER_BINDING, &shadow.picture);
    glGenFramebuffers(1, &shadow.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, shadow.framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depths, 0);
    glDrawBuffer(GL_NONE);
    glPolygonOffset(2, 0);

    shadow.program = peer_use_program(vertex_source, fragment_source);
    glUniform1i(glGetUniformLocation(shadow.program, "depths"), 1);
    glUniformMatrix4fv(glGetUniformLocation(shadow.program, "to_map"), 1, GL_FALSE,
                       shadow.to_map.m);
}

static void peer_frame(const scene *s, const GLuint *textures)
{
    glUseProgram(0);
    glBindFramebuffer(GL_FRAMEBUFFER, shadow.framebuffer);
    glViewport(0, 0, MAP_SIZE, MAP_SIZE);
    glLoadIdentity();
    glMatrixMode(GL_PROJECTION);
    glLoadMatrixf(shadow.to_light.m);
    glFrontFace(GL_CCW);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glClear(GL_DEPTH_BUFFER_BIT);
    peer_draw_parts(s, NULL, 0, s->draw_count - 1);
    glDisable(GL_POLYGON_OFFSET_FILL);

    glUseProgram(shadow.program);
    glBindFramebuffer(GL_FRAMEBUFFER, (GLuint)shadow.picture);
    llvmpipe_set_camera(s);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    peer_draw_parts(s, textures, 0, s->draw_count);
}

void build_shadow_map(scene *s)
{
    static const scene_program program = {ours_open_map, ours_frame_map, ours_close_map, peer_open,
                                          peer_frame};
    static const rst_mat4 clip_to_map = {
        {0.5f, 0, 0, 0, 0, 0.5f, 0, 0, 0, 0, 0.5f, 0, 0.5f, 0.5f, 0.4998f, 1}};
    s->program = &program;
    build_boxes(s, 20);
    scene_look(s, (rst_vec3){-20, 90, 40}, 0.3f, -0.65f, 5, 700);
    rst_mat4 view, projection;
    bench_check(NULL, rst_look_at(NULL, (rst_vec3){270, 300, -40}, (rst_vec3){0, 0, -190},
                                  (rst_vec3){0, 1, 0}, &view));
    bench_check(NULL, rst_orthographic(NULL, -310, 310, -240, 260, 100, 750, &projection));
    shadow.to_light = rst_mat4_concat(view, projection);
    shadow.to_map = rst_mat4_concat(shadow.to_light, clip_to_map);
}
