/* A converter program, running as a child, and the socket to it. */
#ifndef RST_FORMATS_CONVERT_CHILD_H
#define RST_FORMATS_CONVERT_CHILD_H

#include "base/common.h"

#include <sys/types.h>

typedef struct rst_child {
    pid_t pid;
    int socket;
    double deadline; /* in seconds of rst_child_clock */
    bool timed_out;
} rst_child;

double rst_child_clock(void);

/* Runs the program that arguments[0] names: from the folder in RASTRUM_CONVERTERS if that is set;
 * else from beside the file that holds this code, or from the PATH. Returns 0 or an errno value. */
int rst_child_start(rst_child *child, const char *const *arguments);

/* False if the child has gone, or the deadline has passed. */
bool rst_child_send(rst_child *child, const void *data, size_t size);
bool rst_child_receive(rst_child *child, void *into, size_t size);

/* Ends the child. Returns its status as waitpid gives it, or 0 if the host has taken that. */
int rst_child_stop(rst_child *child);

#endif
