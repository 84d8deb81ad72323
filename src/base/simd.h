/* What every kernel source starts with: the vectors of <rastrum/simd.h>, and the library's macros.
 */
#ifndef RST_BASE_SIMD_H
#define RST_BASE_SIMD_H

#include "base/common.h"
#include "base/isa.h"

#include <rastrum/simd.h>

#endif
