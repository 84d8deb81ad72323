#include "support/support.h"

size_t test_isa_paths(test_path paths[TEST_MAX_PATHS])
{
    size_t count = 0;
    for (rst_isa isa = RST_ISA_PORTABLE; isa < RST_ISA_COUNT; isa++) {
        if (rst_isa_available(isa)) {
            paths[count++] = (test_path){isa, 1};
        }
    }
    return count;
}

size_t test_few_paths(test_path paths[TEST_MAX_PATHS])
{
    const size_t count = test_isa_paths(paths);
    CHECK(count > 0, "no instruction set is available");
    paths[count] = (test_path){paths[count - 1].isa, 2};
    return count + 1;
}

size_t test_paths(test_path paths[TEST_MAX_PATHS])
{
    const size_t count = test_few_paths(paths);
    paths[count] = (test_path){paths[count - 1].isa, 3};
    paths[count + 1] = (test_path){paths[count - 1].isa, 8};
    return count + 2;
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
