/* Runs tests where there is no cmocka, as in cross builds. The first failure ends the program. */
#ifndef TEST_PLAIN_RUNNER_H
#define TEST_PLAIN_RUNNER_H

#include <stdio.h>
#include <stdlib.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
};

#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define fail() exit(EXIT_FAILURE)
#define cmocka_unit_test(function) ((struct CMUnitTest){#function, function})
#define cmocka_run_group_tests(tests, setup, teardown) run_plainly(tests, COUNT(tests))

static inline int run_plainly(const struct CMUnitTest *tests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tests[i].run(NULL);
        printf("passed: %s\n", tests[i].name);
    }
    return EXIT_SUCCESS;
}

#endif
