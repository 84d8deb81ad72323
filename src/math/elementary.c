/* Built from IEEE operations alone, since every libm rounds these functions in its own way. */
#include "math/elementary.h"

#include "base/common.h"
#include "math/pure.h"

#include <rastrum/math.h>

#include <math.h>

#define HALF_PI 0x1.921fb54442d18p+0
#define HALF_PI_TAIL 0x1.1a62633145c07p-54
#define LN_2 0x1.62e42fefa39efp-1
#define LOG2_E 0x1.71547652b82fep+0

static const double inverse_factorial[] = {
    1.0,
    1.0,
    1.0 / 2,
    1.0 / 6,
    1.0 / 24,
    1.0 / 120,
    1.0 / 720,
    1.0 / 5040,
    1.0 / 40320,
    1.0 / 362880,
    1.0 / 3628800,
    1.0 / 39916800,
    1.0 / 479001600,
    1.0 / 6227020800.0,
    1.0 / 87178291200.0,
    1.0 / 1307674368000.0,
    1.0 / 20922789888000.0,
    1.0 / 355687428096000.0,
};

/* 1/first! + x/(first + step)! + x^2/(first + 2 step)! + ... up to the term with last!. */
RST_INLINE double factorial_series(double x, int first, int step, int last)
{
    double sum = inverse_factorial[last];
    RST_UNROLL
    for (int n = last - step; n >= first; n -= step) {
        sum = sum * x + inverse_factorial[n];
    }
    return sum;
}

/* x/3 + x^2/5 + x^3/7 + ..., for |x| < 1/32. */
static double odd_series(double x)
{
    double sum = 0;
    RST_UNROLL
    for (int n = 21; n >= 3; n -= 2) {
        sum = (sum + 1.0 / n) * x;
    }
    return sum;
}

/* For |x| < 2^51; ties go to even. */
static double nearest_whole(double x)
{
    return (x + 0x1.8p52) - 0x1.8p52;
}

/* An angle as quadrant * pi/2 + head + tail, with |head| at most about pi/4. */
typedef struct reduced_angle {
    double head, tail;
    unsigned quadrant;
} reduced_angle;

static reduced_angle reduce(double x)
{
    /* The first three have 33 bits, so their products with 20 bits are exact. */
    static const double half_pi[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                     0x1.b839a252049c1p-104};
    if (!isfinite(x)) {
        return (reduced_angle){NAN, 0, 0};
    }
    if (fabs(x) > 0x1p20) {
        x = fmod(x, 4 * HALF_PI); /* exact, so the same in every libm */
    }
    double turns = nearest_whole(x * (1 / HALF_PI));
    reduced_angle angle = {x, 0, (unsigned)(int32_t)turns};
    for (size_t i = 0; turns != 0 && i < RST_COUNT(half_pi); i++) {
        double step = -turns * half_pi[i], sum = angle.head + step, taken = sum - angle.head;
        angle.tail += (angle.head - (sum - taken)) + (step - taken);
        angle.head = sum;
    }
    return angle;
}

static double shifted_sine(double x, unsigned quarter_turns)
{
    reduced_angle angle = reduce(x);
    unsigned quadrant = angle.quadrant + quarter_turns;
    double head = angle.head, square = head * head, value = head;
    if (quadrant & 1) {
        value = 1 - (square * factorial_series(-square, 2, 2, 16) + head * angle.tail);
    } else if (head != 0) {
        value +=
            angle.tail * (1 - square / 2) - head * square * factorial_series(-square, 3, 2, 17);
    }
    return quadrant & 2 ? -value : value;
}

/* x / tan(x) by Lambert's continued fraction, for |x| up to pi/4. */
static double tangent_fraction(double x)
{
    double fraction = 21;
    for (int k = 19; k >= 1; k -= 2) {
        fraction = k - x * x / fraction;
    }
    return fraction;
}

double rst_tan_acute(double angle)
{
    if (angle <= HALF_PI * 0.5) {
        return angle / tangent_fraction(angle);
    }
    double rest = (HALF_PI - angle) + HALF_PI_TAIL;
    return tangent_fraction(rest) / rest;
}

static double tangent(double x)
{
    reduced_angle angle = reduce(x);
    double rest = angle.tail != 0 ? angle.head + angle.tail : angle.head;
    return angle.quadrant & 1 ? -tangent_fraction(rest) / rest : rest / tangent_fraction(rest);
}

/* For slopes from 0 to 1: a tabulated angle, plus the series for what is left. */
static double arc_tangent(double slope)
{
    static const double of_eighths[] = {
        0,
        0x1.fd5ba9aac2f6ep-4,
        0x1.f5b75f92c80ddp-3,
        0x1.6f61941e4def1p-2,
        0x1.dac670561bb4fp-2,
        0x1.1e00babdefeb4p-1,
        0x1.4978fa3269ee1p-1,
        0x1.700a7c5784634p-1,
        0x1.921fb54442d18p-1,
    };
    int eighths = (int)(slope * 8);
    double below = eighths * 0.125, rest = (slope - below) / (1 + slope * below);
    return of_eighths[eighths] + (rest + rest * odd_series(-rest * rest));
}

static double angle_of(double y, double x)
{
    if (isnan(x) || isnan(y)) {
        return NAN;
    }
    double run = fabs(x), rise = fabs(y);
    double slope = rise == 0 ? 0 : rise == run ? 1 : RST_MIN(run, rise) / RST_MAX(run, rise);
    double angle = arc_tangent(slope);
    if (rise > run) {
        angle = HALF_PI + (HALF_PI_TAIL + (signbit(x) ? angle : -angle));
    } else if (signbit(x)) {
        angle = 2 * HALF_PI + (2 * HALF_PI_TAIL - angle);
    }
    return copysign(angle, y);
}

static double arc_cosine(double x)
{
    return fabs(x) > 1 ? (x < 0 ? RST_PI : 0) : 2 * angle_of(sqrt(1 - x), sqrt(1 + x));
}

static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static double exponential(double x)
{
    if (!(fabs(x) < 1100)) {
        return isnan(x) ? NAN : x > 0 ? INFINITY : 0;
    }
    int whole = (int)nearest_whole(x);
    double rest = (x - whole) * LN_2;
    double value = 1 + (rest + rest * rest * factorial_series(rest, 2, 1, 13));
    return value * power_of_two(whole / 2) * power_of_two(whole - whole / 2);
}

static double logarithm(double x)
{
    if (!(x > 0 && x < INFINITY)) {
        return x == 0 ? -INFINITY : x > 0 ? INFINITY : NAN;
    }
    int exponent = 0;
    double fraction = frexp(x, &exponent);
    if (fraction < M_SQRT1_2) {
        fraction *= 2;
        exponent--;
    }
    /* ln(1 + d) = 2 atanh(s), arranged so that the leading term, d, is exact. */
    double d = fraction - 1, s = d / (2 + d);
    return exponent + (d - s * (d - 2 * odd_series(s * s))) * LOG2_E;
}

static double power(double x, double y)
{
    if (y == 0 || x == 1 || (x == -1 && isinf(y))) {
        return 1;
    }
    double size = y == 1 ? fabs(x) : exponential(y * logarithm(fabs(x)));
    if (!signbit(x)) {
        return size;
    }
    if (floor(y) != y) {
        return x == 0 || isinf(x) ? size : NAN;
    }
    return floor(y / 2) != y / 2 ? -size : size;
}

double rst_sin(double x)
{
    RST_PURE_SCOPE(&x);
    RST_PURE_RETURN(shifted_sine(x, 0));
}

double rst_cos(double x)
{
    RST_PURE_SCOPE(&x);
    RST_PURE_RETURN(shifted_sine(x, 1));
}

double rst_tan(double x)
{
    RST_PURE_SCOPE(&x);
    RST_PURE_RETURN(tangent(x));
}

double rst_acos(double x)
{
    RST_PURE_SCOPE(&x);
    RST_PURE_RETURN(arc_cosine(x));
}

double rst_atan2(double y, double x)
{
    RST_PURE_SCOPE(&y, &x);
    RST_PURE_RETURN(angle_of(y, x));
}

double rst_exp2(double x)
{
    RST_PURE_SCOPE(&x);
    RST_PURE_RETURN(exponential(x));
}

double rst_log2(double x)
{
    RST_PURE_SCOPE(&x);
    RST_PURE_RETURN(logarithm(x));
}

double rst_pow(double x, double y)
{
    RST_PURE_SCOPE(&x, &y);
    RST_PURE_RETURN(power(x, y));
}

double rst_srgb_to_linear(double value)
{
    RST_PURE_SCOPE(&value);
    RST_PURE_RETURN(value <= 0.04045 ? value / 12.92 : power((value + 0.055) / 1.055, 2.4));
}
