/* Saves a picture without librastrum-formats, so that the examples need only the core library. */
#ifndef EXAMPLES_PPM_H
#define EXAMPLES_PPM_H

#include <stdbool.h>
#include <stdio.h>

static inline bool save_ppm(const char *path, int width, int height, const void *rgba)
{
    FILE *file = fopen(path, "wb");
    bool saved = file && fprintf(file, "P6\n%d %d\n255\n", width, height) > 0;
    for (int i = 0; saved && i < width * height; i++) {
        saved = fwrite((const char *)rgba + 4 * i, 3, 1, file) == 1;
    }
    if ((file && fclose(file) != 0) || !saved) {
        perror(path);
        return false;
    }
    return true;
}

#endif
