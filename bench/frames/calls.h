/* What the pipeline's other public calls cost, on small and large inputs. */
#ifndef BENCH_FRAMES_CALLS_H
#define BENCH_FRAMES_CALLS_H

#include <stdbool.h>

bool report_calls(void);

#endif
