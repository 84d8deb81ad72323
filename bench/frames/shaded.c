/* A scene with its own pixel shader: the model, lit per pixel with a highlight. */
#include "frames/catalog.h"
#include "frames/harness.h"

#include <math.h>
#include <stdlib.h>

static const char vertex_source[] = "varying vec3 normal;"
                                    "void main() {"
                                    "    gl_Position = ftransform();"
                                    "    gl_TexCoord[0] = gl_MultiTexCoord0;"
                                    "    normal = gl_Normal;"
                                    "}";

static const char fragment_source[] =
    "uniform sampler2D textures[1];"
    "varying vec3 normal;"
    "void main() {"
    "    float light = abs(dot(normalize(normal), vec3(0.48, -0.6, 0.64)));"
    "    float shine = light * light;"
    "    shine *= shine; shine *= shine; shine *= shine;"
    "    vec3 base = texture2D(textures[0], gl_TexCoord[0].xy).rgb;"
    "    gl_FragColor = vec4(base * (0.1 + 0.7 * light) + 0.3 * shine, 1.0);"
    "}";

/* Plain loops, which the compiler vectorises for whichever function they are inlined in. */
static inline __attribute__((always_inline)) void light_pixels(const rst_fragments *f)
{
    rst_texture *const *textures = f->uniforms;
    float *const rgb[4] = {f->color[0], f->color[1], f->color[2], NULL};
    rst_sample(f, textures[0], NULL, &f->uv[0], rgb);
    float lights[RST_MAX_FRAGMENTS];
    for (size_t i = 0; i < f->count; i++) {
        rst_vec3 n = {f->varying[0][i], f->varying[1][i], f->varying[2][i]};
        float length = sqrtf(n.x * n.x + n.y * n.y + n.z * n.z);
        lights[i] = fabsf((0.48f * n.x - 0.6f * n.y + 0.64f * n.z) / length);
        f->color[3][i] = 1;
    }
    for (int channel = 0; channel < 3; channel++) {
        for (size_t i = 0; i < f->count; i++) {
            float fourth = lights[i] * lights[i] * (lights[i] * lights[i]);
            float shine = fourth * fourth * (fourth * fourth);
            rgb[channel][i] = rgb[channel][i] * (0.1f + 0.7f * lights[i]) + 0.3f * shine;
        }
    }
}

static void shade(const rst_fragments *f)
{
    light_pixels(f);
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static void shade_avx2(const rst_fragments *f)
{
    light_pixels(f);
}
#endif

static const rst_shader shader = {
    .shade = shade,
#if defined(__x86_64__)
    .variants = {[RST_ISA_AVX2] = shade_avx2, [RST_ISA_AVX512] = shade_avx2},
#endif
    .inputs = RST_INPUT_UV0,
    .varyings = 3,
    .opaque = true,
};

void build_shaded(scene *s)
{
    static const scene_shading shading = {&shader, vertex_source, fragment_source};
    build_model(s);
    s->shading = &shading;
    s->normals = bench_need(calloc(s->vertex_count, sizeof *s->normals));
    for (size_t i = 0; i < s->vertex_count; i++) {
        s->normals[i] = torus_normal(s->vertices[i].position);
    }
}
