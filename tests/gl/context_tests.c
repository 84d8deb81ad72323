/* Contexts, sharing, threads and the same bits. */
#include "gl/canvas.h"
#include "gl/scenes.h"

#include <fenv.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

TEST(a_frame_reaches_the_platform_the_right_way_up)
{
    canvas *own = open_canvas(NULL);
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    CHECK(strstr(renderer, "Rastrum"), "%s", renderer);
    for (uint32_t frame = 1; frame <= 3; frame++) {
        use_pixel_coordinates();
        glColor3ub(0x12, 0x34, (GLubyte)frame);
        glRecti(0, 0, 20, 10);
        CHECK(shown_pixel(own, 15, 5) == 0x123400 + frame, "frame %" PRIu32, frame);
    }
    close_canvas(own);
}

TEST(a_later_version_is_refused)
{
    CHECK(can_have_version(1, 5), "1.5");
    CHECK(!can_have_version(2, 0) && !can_have_version(3, 3), "2.0 and 3.3");
    canvas *own = open_canvas(NULL);
    CHECK(glCreateShader(GL_VERTEX_SHADER) == 0, "a shader");
    CHECK_ERROR(GL_INVALID_OPERATION);
    close_canvas(own);
}

typedef struct worker {
    canvas *share;
    GLuint texture;
    int wrong_frames;
} worker;

static void *draw_with_shared_objects(void *argument)
{
    worker *self = argument;
    canvas *own = open_canvas(self->share);
    glBindTexture(GL_TEXTURE_2D, self->texture);
    glEnable(GL_TEXTURE_2D);
    for (uint32_t frame = 0; frame < 50; frame++) {
        use_pixel_coordinates();
        glColor3ub(255, (GLubyte)frame, 255);
        glCallList(1);
        self->wrong_frames += read_pixel(4, 4) != (0x800000ff | frame << 16);
    }
    close_canvas(own);
    return NULL;
}

TEST(contexts_on_several_threads_share_objects)
{
    canvas *first = open_canvas(NULL);
    GLuint texture = plain_texture(GL_RGBA, 0x80ff00ff);
    glNewList(1, GL_COMPILE);
    glRecti(0, 0, 9, 9);
    glEndList();
    pthread_t threads[3];
    worker workers[3];
    for (size_t i = 0; i < COUNT(threads); i++) {
        workers[i] = (worker){first, texture};
        CHECK(pthread_create(&threads[i], NULL, draw_with_shared_objects, &workers[i]) == 0,
              "thread");
    }
    for (size_t i = 0; i < COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        CHECK(workers[i].wrong_frames == 0, "%d on thread %zu", workers[i].wrong_frames, i);
    }
    canvas *stranger = open_canvas(NULL);
    CHECK(!glIsTexture(texture) && !glIsList(1), "shared without being asked");
    close_canvas(stranger);
    use_canvas(first);
    CHECK(glIsTexture(texture), "gone with the other contexts");
    close_canvas(first);
}

/* Makes, changes and deletes objects beside the other threads, and leaves a picture in a texture.
 */
static void *change_shared_objects(void *argument)
{
    worker *self = argument;
    canvas *own = open_canvas(self->share);
    GLuint framebuffer = new_framebuffer(SIZE, 0);
    use_pixel_coordinates();
    self->texture = plain_texture(GL_RGBA, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, self->texture, 0);
    for (uint32_t frame = 0; frame <= 40; frame++) {
        const uint32_t color = self->texture << 24 | frame << 8 | 255;
        GLuint texture = plain_texture(GL_RGBA, color), buffer = 0;
        glGenBuffers(1, &buffer);
        glBindBuffer(GL_ARRAY_BUFFER, buffer);
        glBufferData(GL_ARRAY_BUFFER, 24, (float[]){0, 0, 9, 0, 0, 9}, GL_STATIC_DRAW);
        glInterleavedArrays(GL_V2F, 0, NULL);
        glBindFramebuffer(GL_FRAMEBUFFER, frame % 2 ? 0 : framebuffer);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glDeleteBuffers(1, &buffer);
        glDeleteTextures(1, &texture);
        self->wrong_frames += read_pixel(0, 0) != color || glGetError() != GL_NO_ERROR;
    }
    close_canvas(own);
    return NULL;
}

TEST(threads_make_and_delete_shared_objects_at_once)
{
    canvas *first = open_canvas(NULL);
    pthread_t threads[3];
    worker workers[3];
    for (size_t i = 0; i < COUNT(threads); i++) {
        workers[i] = (worker){first};
        CHECK(pthread_create(&threads[i], NULL, change_shared_objects, &workers[i]) == 0, "thread");
    }
    use_pixel_coordinates();
    glEnable(GL_TEXTURE_2D);
    for (size_t i = 0; i < COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        CHECK(workers[i].wrong_frames == 0, "%d on thread %zu", workers[i].wrong_frames, i);
        glBindTexture(GL_TEXTURE_2D, workers[i].texture);
        glRecti(0, 0, 9, 9);
        CHECK_PIXEL(4, 4, workers[i].texture << 24 | 40 << 8 | 255, 0);
    }
    close_canvas(first);
}

/* Of the second frame, which has prepared meshes, with one sample and with four. */
static uint64_t hash_scene(const test_scene *scene, test_path path)
{
    enum {
        FRAME = 150
    };
    static uint32_t pixels[2][FRAME * FRAME];
    char threads[16];
    snprintf(threads, sizeof threads, "%d", path.threads);
    setenv("RASTRUM_GL_THREADS", threads, true);
    setenv("RASTRUM_ISA", rst_isa_name(path.isa), true);
    canvas *own = open_canvas(NULL);
    GLuint samples = new_framebuffer(FRAME, 4), plain = new_framebuffer(FRAME, 0);
    glViewport(0, 0, FRAME, FRAME);
    scene->prepare();
    uint64_t hash = 0xcbf29ce484222325;
    for (int frame = 0; frame < 2; frame++) {
        glBindFramebuffer(GL_FRAMEBUFFER, frame ? samples : plain);
        scene->draw(frame);
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, plain);
        glBlitFramebuffer(0, 0, FRAME, FRAME, 0, 0, FRAME, FRAME,
                          frame ? GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT : 0, GL_NEAREST);
        glBindFramebuffer(GL_FRAMEBUFFER, plain);
        glReadPixels(0, 0, FRAME, FRAME, GL_RGBA, GL_UNSIGNED_BYTE, pixels[0]);
        glReadPixels(0, 0, FRAME, FRAME, GL_DEPTH_COMPONENT, GL_FLOAT, pixels[1]);
        for (size_t i = 0; i < COUNT(pixels[0]); i++) {
            hash =
                (hash ^ hash >> 32 ^ pixels[0][i] ^ (uint64_t)pixels[1][i] << 32) * 0x100000001b3;
        }
    }
    CHECK_ERROR(GL_NO_ERROR);
    close_canvas(own);
    unsetenv("RASTRUM_ISA");
    unsetenv("RASTRUM_GL_THREADS");
    return hash;
}

int write_hashes(const char *path)
{
    test_path paths[TEST_MAX_PATHS];
    size_t count = test_paths(paths);
    FILE *file = fopen(path, "w");
    for (size_t i = 0; file && i < test_scene_count; i++) {
        fprintf(file, "%016" PRIx64 " %s\n", hash_scene(&test_scenes[i], paths[count - 1]),
                test_scenes[i].name);
    }
    return !file || fclose(file) != 0;
}

TEST(frames_have_the_same_bits_on_every_path)
{
    test_path paths[TEST_MAX_PATHS];
    size_t count = test_paths(paths);
    FILE *file = fopen(GL_HASHES, "r");
    for (size_t i = 0; i < test_scene_count; i++) {
        char line[64] = "";
        CHECK(file && fgets(line, sizeof line, file), "no hash for %s", test_scenes[i].name);
        for (size_t p = 0; p < count; p++) {
            CHECK(hash_scene(&test_scenes[i], paths[p]) == strtoull(line, NULL, 16),
                  "%s, %s, %d threads", test_scenes[i].name, rst_isa_name(paths[p].isa),
                  paths[p].threads);
        }
    }
    fclose(file);
}

static uint32_t draw_with_odd_numbers(int rounding, float matrix[16])
{
    canvas *own = open_canvas(NULL);
    fesetround(rounding);
    use_pixel_coordinates();
    glRotated(7.3, 0.1, 0.2, 3);
    glColor3d(0.1, 0.7, 0.3);
    glRectd(0.1, 0.2, 50.3, 50.7);
    glGetFloatv(GL_MODELVIEW_MATRIX, matrix);
    glGetFloatv(GL_CURRENT_COLOR, matrix + 12);
    uint32_t color = read_pixel(9, 9);
    CHECK(fegetround() == rounding, "the program's rounding mode has changed");
    fesetround(FE_TONEAREST);
    close_canvas(own);
    return color;
}

TEST(the_programs_rounding_mode_does_not_matter)
{
    float nearest[16], upward[16];
    CHECK(draw_with_odd_numbers(FE_TONEAREST, nearest) ==
                  draw_with_odd_numbers(FE_UPWARD, upward) &&
              memcmp(nearest, upward, sizeof nearest) == 0,
          "upward");
}

int run_context_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_reaches_the_platform_the_right_way_up),
        cmocka_unit_test(a_later_version_is_refused),
        cmocka_unit_test(contexts_on_several_threads_share_objects),
        cmocka_unit_test(threads_make_and_delete_shared_objects_at_once),
        cmocka_unit_test(frames_have_the_same_bits_on_every_path),
        cmocka_unit_test(the_programs_rounding_mode_does_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
