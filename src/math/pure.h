/* RST_FLOAT_SCOPE for public functions that take and return their floats by value. */
#ifndef RST_MATH_PURE_H
#define RST_MATH_PURE_H

#include "base/float_mode.h"

/* Takes the addresses of the arguments, so that no arithmetic on them starts before the scope. */
#define RST_PURE_SCOPE(...)                             \
    RST_FLOAT_SCOPE;                                    \
    const void *const pure_arguments[] = {__VA_ARGS__}; \
    RST_FLOAT_PIN(pure_arguments)

#define RST_PURE_RETURN(expression)                    \
    __typeof__(expression) pure_result = (expression); \
    RST_FLOAT_PIN(pure_result);                        \
    return pure_result

#endif
