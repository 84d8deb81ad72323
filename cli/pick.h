#ifndef CLI_PICK_H
#define CLI_PICK_H

#include "loaded_model.h"

/* Prints a hit or a miss as one line of JSON. */
rst_result print_hit(const loaded_model *loaded, const rst_frame_hit *hit);

#endif
