/* bench [SUITE [ARGUMENTS]]: times Rastrum beside its peers. Without a name, runs every suite. */
#include "suites.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    bench_suite *run;
} suites[] = {
    {"frames", "whole frames beside llvmpipe", bench_frames},
    {"pbr", "the scene renderer's PBR frames beside llvmpipe", bench_pbr},
    {"scaling", "start-up, large frames, threads and the other calls", bench_scaling},
    {"palette", "the palette rasterizer against plain C", bench_palette},
    {"splats", "a million Gaussian splats, against a plain reference", bench_splats},
    {"formats", "PNG decoding beside libspng, and load times", bench_formats},
    {"pick", "BVH build and single rays, beside Embree", bench_pick},
    {"arrays", "array forms and classic pickers, beside single calls", bench_arrays},
    {NULL, NULL, NULL},
};

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    int status = 0;
    for (size_t i = 0; suites[i].name; i++) {
        if (argc == 1) {
            printf("\n== %s: %s\n", suites[i].name, suites[i].summary);
            status |= suites[i].run(0, argv + 1);
        } else if (strcmp(argv[1], suites[i].name) == 0) {
            return suites[i].run(argc - 2, argv + 2);
        }
    }
    if (argc == 1) {
        return status;
    }
    fputs("usage: bench [SUITE [ARGUMENTS]]\n\n", stderr);
    for (size_t i = 0; suites[i].name; i++) {
        fprintf(stderr, "  %-10s %s\n", suites[i].name, suites[i].summary);
    }
    return 2;
}
