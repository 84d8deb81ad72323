#include "frames/harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void *bench_need(void *memory)
{
    if (!memory) {
        fputs("bench: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

void bench_check(const rst_context *ctx, rst_result result)
{
    if (result != RST_OK) {
        fprintf(stderr, "bench: %s\n", ctx ? rst_error_message(ctx) : rst_result_name(result));
        exit(1);
    }
}

double bench_psnr(const uint8_t *a, const uint8_t *b, size_t pixels)
{
    uint64_t squares = 0;
    for (size_t i = 0; i < pixels * 4; i++) {
        squares += i % 4 == 3 ? 0 : (a[i] - b[i]) * (a[i] - b[i]);
    }
    return 10 * log10(255.0 * 255 * 3 * (double)pixels / (double)squares);
}

bool bench_in_child(bool (*work)(const void *argument, void *out), const void *argument, void *out,
                    size_t size)
{
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        return false;
    }
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        _exit(work(argument, shared) ? 0 : 1);
    }
    int status = 0;
    bool done = child > 0 && waitpid(child, &status, 0) == child && status == 0;
    memcpy(out, shared, size);
    munmap(shared, size);
    return done;
}
