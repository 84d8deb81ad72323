/* The `pbr` suite: the scene renderer beside llvmpipe with the same shading in GLSL. The model is
 * given base colour, packed occlusion, roughness and metalness, and a normal map without tangents.
 * The GLSL has no ambient occlusion, so that is timed apart. */
#include "device/programs.h"
#include "frames/catalog.h"
#include "frames/harness.h"
#include "frames/llvmpipe.h"
#include "render/shading/uniforms.h"
#include "suites.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAP_SIZE = 1024,
    BUDGET = 200,    /* milliseconds */
    LEAST_PSNR = 38, /* dB; below it, the two did not do the same work */
};

static const char vertex_source[] =
    "varying vec3 normal, position;"
    "void main() {"
    "    gl_Position = ftransform();"
    "    gl_TexCoord[0] = gl_MultiTexCoord0;"
    "    normal = gl_Normal;"
    "    position = gl_Vertex.xyz - gl_ModelViewMatrixInverse[3].xyz;"
    "}";

/* It follows src/render/shading, less all that this material does not use, and with cheaper sRGB
 * curves. The comparison of the two pictures fails if they drift apart. */
static const char fragment_source[] =
    "#version 120\n"
    "uniform sampler2D textures[4];"
    "varying vec3 normal, position;"
    "const mat3 turn = mat3(0.8660254, 0, -0.5, 0, 1, 0, 0.5, 0, 0.8660254);"
    "const mat3 boxes = turn * mat3(normalize(vec3(-0.56, 0.66, 0.5)),"
    "    normalize(vec3(0.86, 0.2, 0.47)), normalize(vec3(0.3, 0.72, -0.62)));"
    "const vec3 strengths = vec3(0.55, 0.1, 0.17);"
    "vec3 decode(vec3 c) { return c * (0.0125 + c * (0.6822 + c * 0.3053)); }"
    "vec3 encode(vec3 c) {"
    "    vec3 root = sqrt(c);"
    "    return max(0.8252 * root + 0.3055 * sqrt(root) - 0.0526 * c - 0.0784, 0.0);"
    "}"
    "float ambient(float up) { return 0.4 + 0.07 * up; }"
    "float specular(vec3 d, float roughness) {"
    "    float alpha = roughness * roughness, skirt = 0.004 + alpha * (0.4 + 0.45 * alpha);"
    "    vec3 cosines = d * boxes, falloff = skirt / (skirt + max(0.972 - cosines, 0.0));"
    "    float room = mix(0.12 - 0.25 * d.y + 0.06 * cosines.x,"
    "                     0.62 - 0.29 * d.y + 0.23 * cosines.x,"
    "                     smoothstep(0.0, 1.0, 0.5 + (d.y + 0.06) * 0.06 / skirt));"
    "    return mix(room, ambient(d.y), alpha)"
    "        + dot(falloff * falloff * falloff, strengths) / (0.056 + skirt);"
    "}"
    "vec3 tone_map(vec3 c) {"
    "    float least = min(min(min(c.r, c.g), c.b), 0.08);"
    "    c -= least - 6.25 * least * least;"
    "    float peak = max(max(c.r, c.g), c.b);"
    "    float lowered = 1.0 - 0.0576 / (peak - 0.52);"
    "    float excess = 0.15 * (peak - lowered);"
    "    return peak > 0.76 ? (c + peak * excess) * (lowered / (peak * (excess + 1.0))) : c;"
    "}"
    "vec3 bump(vec3 n, vec2 uv) {"
    "    vec3 texel = texture2D(textures[2], uv, -0.35).xyz - 0.5;"
    "    vec3 dx = dFdx(position), dy = dFdy(position);"
    "    vec2 a = dFdx(uv), b = dFdy(uv);"
    "    float winding = sign(a.x * b.y - b.x * a.y);"
    "    vec3 along = (dx * b.y - dy * a.y) * winding;"
    "    vec3 right = normalize(along - n * dot(along, n));"
    "    vec3 up = cross(n, right);"
    "    up *= sign(dot(up, dx * b.x - dy * a.x)) * winding;"
    "    return normalize(n * texel.z + right * texel.x + up * texel.y);"
    "}"
    "void main() {"
    "    vec2 uv = gl_TexCoord[0].xy;"
    "    vec3 base = decode(texture2D(textures[0], uv, -0.35).rgb);"
    "    vec3 orm = texture2D(textures[1], uv, -0.35).rgb;"
    "    vec3 n = bump(normalize(normal), uv), eye = -normalize(position);"
    "    float cosine = clamp(dot(n, eye), 0.0, 1.0), alpha = orm.g * orm.g;"
    "    vec2 place = vec2(sqrt(cosine), orm.g) * 0.9375 + 0.03125;"
    "    vec2 split = texture2D(textures[3], place, -9.0).rg;"
    "    vec4 f0 = vec4(base, 0.04);"
    "    vec4 lobes = (f0 * (split.x - split.y) + split.y)"
    "        / (1.0 - mix(f0, vec4(1), 1.0 / 21.0) * (1.0 - split.x));"
    "    vec3 body = base * ((1.0 - orm.b) * (1.0 - mix(0.04, 1.0, split.y / split.x)));"
    "    float lit = orm.r / (1.0 - max(max(body.r, body.g), body.b) * (1.0 - orm.r));"
    "    float seen = clamp(pow(cosine + lit, exp2(-16.0 * alpha - 1.0)) - 1.0 + lit, 0.0, 1.0);"
    "    float mirror = (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha);"
    "    vec3 d = normalize(mix(n, 2.0 * dot(n, eye) * n - eye, mirror));"
    "    float diffuse = ambient(n.y) + dot(max(n * boxes, 0.0), strengths);"
    "    vec3 c = mix(lobes.aaa, lobes.rgb, orm.b) * (specular(d, orm.g) * seen)"
    "        + body * (diffuse * lit);"
    "    gl_FragColor = vec4(encode(tone_map(c)), 1.0);"
    "}";

typedef struct pbr_frame {
    rst_context *ctx;
    rst_renderer *renderer;
    rst_shot shot;
    rst_frame frame;
} pbr_frame;

static void draw(void *argument)
{
    pbr_frame *f = argument;
    bench_check(f->ctx, rst_renderer_draw(f->renderer, &f->shot, &f->frame));
}

static rst_shot shot_of(const scene *s)
{
    rst_shot shot = rst_shot_default();
    shot.width = s->width;
    shot.height = s->height;
    shot.samples = s->antialiased ? 4 : 1;
    shot.background = SCENE_BACKGROUND;
    shot.fixed_lights = shot.no_ao = true;
    shot.aim = RST_AIM_CAMERA;
    const double focal_length = 0.5 * s->height * scene_projection(s).m[5];
    shot.camera = (rst_frame_camera){
        .fx = focal_length, .fy = focal_length, .cx = 0.5 * s->width, .cy = 0.5 * s->height};
    const rst_mat4 pose = rst_mat4_inverse(s->camera);
    for (int i = 0; i < 16; i++) {
        shot.camera.pose[i] = pose.m[i];
    }
    return shot;
}

static double measure(const scene *s, int threads, void *pixels, double *occluded)
{
    rst_vec3 *positions = bench_need(calloc(s->vertex_count, sizeof *positions));
    rst_vec2 *uvs = bench_need(calloc(s->vertex_count, sizeof *uvs));
    for (size_t i = 0; i < s->vertex_count; i++) {
        positions[i] = s->vertices[i].position;
        uvs[i] = s->vertices[i].uv;
    }
    rst_model_image images[3];
    for (size_t i = 0; i < 3; i++) {
        images[i] = (rst_model_image){"", MAP_SIZE, MAP_SIZE, true, s->textures[i].rgba};
    }
    rst_model_material material = *rst_model_default_material();
    material.maps[RST_MAP_BASE_COLOR].image = &images[0];
    material.maps[RST_MAP_METALLIC_ROUGHNESS].image = &images[1];
    material.maps[RST_MAP_OCCLUSION].image = &images[1];
    material.maps[RST_MAP_NORMAL].image = &images[2];
    const rst_model_part part = {.vertex_count = s->vertex_count,
                                 .positions = positions,
                                 .normals = s->normals,
                                 .uvs = {uvs},
                                 .index_count = s->index_count,
                                 .indices = s->indices,
                                 .material = &material};
    const rst_model model = {.mesh_count = 1,
                             .material_count = 1,
                             .image_count = 3,
                             .meshes = &(rst_model_mesh){.part_count = 1, .parts = &part},
                             .materials = &material,
                             .images = images};

    pbr_frame f = {.shot = shot_of(s)};
    bench_check(NULL, rst_context_create(&(rst_context_desc){threads}, &f.ctx));
    bench_check(f.ctx, rst_renderer_create(f.ctx, &model, &f.renderer));
    double time = bench_measure(draw, &f, BUDGET).median;
    memcpy(pixels, f.frame.pixels, (size_t)s->width * s->height * 4);
    f.shot.no_ao = false;
    *occluded = bench_measure(draw, &f, BUDGET).median;
    rst_renderer_destroy(f.renderer);
    rst_context_destroy(f.ctx);
    free(positions);
    free(uvs);
    return time;
}

static void paint_maps(uint8_t *packed, uint8_t *normals)
{
    for (int i = 0; i < MAP_SIZE * MAP_SIZE; i++) {
        const int row = i / MAP_SIZE;
        const float u = (float)(2 * RST_PI) * (float)(i % MAP_SIZE) / MAP_SIZE;
        const float v = (float)(2 * RST_PI) * (float)row / MAP_SIZE;
        const float values[2][4] = {
            {0.9f + 0.1f * sinf(5 * v), 0.5f + 0.3f * sinf(3 * u), 0.5f + 0.5f * sinf(2 * v), 1},
            {0.5f + 0.12f * sinf(20 * u), 0.5f + 0.12f * sinf(16 * v), 0.97f, 1}};
        for (int c = 0; c < 4; c++) {
            packed[4 * i + c] = (uint8_t)(255 * values[0][c]);
            normals[4 * i + c] = (uint8_t)(255 * values[1][c]);
        }
    }
}

static void build_pbr(scene *s)
{
    static const scene_shading shading = {NULL, vertex_source, fragment_source};
    build_shaded(s);
    s->shading = &shading;
    for (size_t i = 0; i < s->vertex_count; i++) {
        rst_vec3 *n = &s->normals[i];
        float length = sqrtf(n->x * n->x + n->y * n->y + n->z * n->z);
        *n = (rst_vec3){n->x / length, n->y / length, n->z / length};
    }
    uint8_t *packed = scene_add_texture(s, MAP_SIZE, MAP_SIZE);
    paint_maps(packed, scene_add_texture(s, MAP_SIZE, MAP_SIZE));
    uint8_t *texel = scene_add_texture(s, RST_ALBEDO_STEPS, RST_ALBEDO_STEPS);
    for (int i = 0; i < RST_ALBEDO_STEPS * RST_ALBEDO_STEPS; i++, texel += 4) {
        for (int c = 0; c < 4; c++) {
            const int value = rst_ggx_albedo[i / RST_ALBEDO_STEPS][i % RST_ALBEDO_STEPS][c % 2];
            texel[c] = (uint8_t)((value * 255 + 500) / 1000);
        }
    }
}

static void filter_anisotropically(const scene *s, const GLuint *textures)
{
    (void)s;
    (void)textures; /* each is bound to its unit */
    for (GLenum unit = 3; unit-- > 0;) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY, RST_MAX_ANISOTROPY);
    }
}

/* Llvmpipe's anisotropic filter is very slow, so the main ratio spares it that. */
static double time_anisotropic_peer(scene s, int threads)
{
    static const scene_program program = {.peer_open = filter_anisotropically};
    s.program = &program;
    llvmpipe_result *peer = llvmpipe_measure(&s, threads, BUDGET);
    const double time = peer ? peer->median : NAN;
    free(peer);
    return time;
}

static bool compare(const scene *s, int threads)
{
    uint8_t *pixels = bench_need(calloc((size_t)s->width * s->height, 4));
    double occluded, time = measure(s, threads, pixels, &occluded), psnr = 0;
    llvmpipe_result *peer = llvmpipe_measure(s, threads, BUDGET);
    if (peer) {
        psnr = bench_psnr(pixels, peer->pixels, (size_t)s->width * s->height);
        printf("%4dx%-4d %7d %7d %9.3f %9.3f %6.1fx %6.1f %9.3f %12.1fx%s\n", (int)s->width,
               (int)s->height, s->antialiased ? 4 : 1, threads, time, peer->median,
               peer->median / time, psnr, occluded, time_anisotropic_peer(*s, threads) / time,
               psnr >= LEAST_PSNR ? "" : "  the pictures differ");
    }
    free(peer);
    free(pixels);
    return psnr >= LEAST_PSNR;
}

int bench_pbr(int argc, char **argv)
{
    (void)argv;
    if (argc) {
        fputs("usage: bench pbr\n", stderr);
        return 2;
    }
    scene s = scene_start();
    build_pbr(&s);
    puts("size      samples threads median ms  llvmpipe   ratio   PSNR   with AO   anisotropic");
    bool alike = true;
    for (int i = 0; i < 6; i++) {
        s.antialiased = i >= 2;
        if (i == 4) {
            s.width = s.height = 512;
        }
        alike &= compare(&s, 1 + i % 2);
    }
    scene_free(&s);
    return !alike;
}
