/* Short jobs that each lean on one feature of OpenGL. */
#ifndef BENCH_GL_JOBS_H
#define BENCH_GL_JOBS_H

#include <stddef.h>

/* The buffer's size, and how many things a job draws. Coordinates are in pixels. */
typedef struct job_size {
    int width, height, count;
} job_size;

typedef struct job {
    const char *name;
    void (*run)(const struct job *self, job_size size);
    unsigned choices[2]; /* enums, such as a format and a type */
} job;

extern const job jobs[];
extern const size_t job_count;

/* Sets up a new context for any of them. */
void prepare_job(job_size size);

#endif
