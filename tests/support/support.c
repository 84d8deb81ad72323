#include "support/support.h"

size_t test_paths(test_path paths[TEST_MAX_PATHS])
{
    size_t count = 0;
    rst_isa fastest = RST_ISA_PORTABLE;
    for (rst_isa isa = RST_ISA_PORTABLE; isa < RST_ISA_COUNT; isa++) {
        if (rst_isa_available(isa)) {
            paths[count++] = (test_path){isa, 1};
            fastest = isa;
        }
    }
    paths[count++] = (test_path){fastest, 2};
    paths[count++] = (test_path){fastest, 3};
    paths[count++] = (test_path){fastest, 8};
    return count;
}

rst_context *test_context(test_path path)
{
    rst_context *ctx = NULL;
    rst_context_desc desc = {.isa = path.isa, .threads = path.threads};
    rst_result result = rst_context_create(&desc, &ctx);
    CHECK(result == RST_OK, "%s, %d threads: %s", rst_isa_name(path.isa), path.threads,
          rst_result_name(result));
    return ctx;
}
