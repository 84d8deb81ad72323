/* What all cmocka tests share. TEST_DATA is the path of tests/data. */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include "support/random.h"

#include <rastrum/rastrum.h>

#include <stdarg.h>
#include <stdlib.h>

#ifdef TEST_WITHOUT_CMOCKA
#include "support/plain_runner.h"
#else
#include <setjmp.h>

#include <cmocka.h>
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Defines a test; its name is the promise it checks. */
#define TEST(name) static void name(void **cmocka_state __attribute__((unused)))

/* The printf-style message should be enough to replay the case. cmocka's failure jumps out of the
 * test; abort() tells the analyser so. */
#define CHECK(condition, ...)                        \
    do {                                             \
        if (!(condition)) {                          \
            print_error("failed: %s: ", #condition); \
            print_error(__VA_ARGS__);                \
            print_error("\n");                       \
            fail();                                  \
            abort();                                 \
        }                                            \
    } while (0)

#define CHECK_OK(ctx, call) CHECK((call) == RST_OK, "%s", rst_error_message(ctx))

/* One way to run the library. All must give the same bits. */
typedef struct test_path {
    rst_isa isa;
    int threads;
} test_path;

enum {
    TEST_MAX_PATHS = 16
};

/* These return the number of paths. The first lists every available instruction set on one thread.
 * The second adds the fastest on 2 threads, and the third also on 3 and 8. */
size_t test_isa_paths(test_path paths[TEST_MAX_PATHS]);
size_t test_few_paths(test_path paths[TEST_MAX_PATHS]);
size_t test_paths(test_path paths[TEST_MAX_PATHS]);

/* Fails the test if the context cannot be made. (test_path){0} is the default. */
rst_context *test_context(test_path path);

#endif
