/* usage: test_gl_PLATFORM [--write-hashes], behind `rastrum gl --`. */
#include "gl/canvas.h"

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--write-hashes") == 0) {
        return write_hashes(GL_HASHES);
    }
    return run_vertex_tests() + run_primitive_tests() + run_pixel_tests() + run_texture_tests() +
               run_texture_function_tests() + run_fragment_tests() + run_context_tests() !=
           0;
}
