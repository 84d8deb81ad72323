#include "support/support.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

/* The references are libm's long double functions. Where those are only doubles, they may be an
 * ulp off themselves. */
#define SLACK (LDBL_MANT_DIG > DBL_MANT_DIG ? 0 : 1)

static double ulps(double got, long double want)
{
    return (double)(fabsl(got - want) / fmaxl(ldexpl(1, ilogbl(want) - 52), 0x1p-1074));
}

static double random_double(test_random *random, double low, double high)
{
    double coarse = random_bits(random);
    return low + (high - low) * (coarse + random_bits(random) * 0x1p-32) * 0x1p-32;
}

static bool same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

TEST(functions_keep_their_stated_accuracy)
{
    static const struct {
        double (*ours)(double);
        long double (*reference)(long double);
        double low, high, ulps;
    } cases[] = {
        {rst_sin, sinl, -7, 7, 2},         {rst_sin, sinl, -1e6, 1e6, 2},
        {rst_cos, cosl, -7, 7, 2},         {rst_cos, cosl, -1e6, 1e6, 2},
        {rst_tan, tanl, -7, 7, 4},         {rst_tan, tanl, -1e6, 1e6, 4},
        {rst_acos, acosl, -1, 1, 4},       {rst_acos, acosl, 0.9999, 1, 4},
        {rst_exp2, exp2l, -1080, 1023, 4}, {rst_exp2, exp2l, -1, 1, 4},
        {rst_log2, log2l, 0, 3, 4},        {rst_log2, log2l, 0, 1e-310, 4},
    };
    test_random random = {1};
    for (size_t i = 0; i < COUNT(cases) * 20000; i++) {
        size_t c = i % COUNT(cases);
        double x = random_double(&random, cases[c].low, cases[c].high);
        double error = ulps(cases[c].ours(x), cases[c].reference(x));
        CHECK(error <= cases[c].ulps + SLACK, "case %zu at %a: %g ulps", c, x, error);
    }
}

TEST(sine_and_cosine_stay_accurate_beside_their_zeros)
{
    for (int turns = 1; turns < 600000; turns += 1 + turns / 1000) {
        double x = turns * (RST_PI / 2);
        CHECK(ulps(rst_sin(x), sinl(x)) <= 2 + SLACK, "%a", x);
        CHECK(ulps(rst_cos(x), cosl(x)) <= 2 + SLACK, "%a", x);
    }
    CHECK(fabs(rst_sin(1e9) - sin(1e9)) < 1e-7 && fabs(rst_cos(DBL_MAX)) <= 1, "huge angles");
}

TEST(functions_of_two_arguments_keep_their_stated_accuracy)
{
    test_random random = {2};
    for (int i = 0; i < 50000; i++) {
        double x = random_double(&random, -2, 2), y = random_double(&random, -2, 2);
        CHECK(ulps(rst_atan2(y, x), atan2l(y, x)) <= 4 + SLACK, "%a %a", y, x);
        y *= i % 2 ? 5 : 400;
        long double want = powl(fabs(x), y);
        double bound = want > 1e-6 && want < 1e6 ? 1e-14 : 1e-12;
        CHECK(want < 1e-300 || want > 1e300 || fabsl(rst_pow(fabs(x), y) / want - 1) < bound,
              "%a %a", x, y);
    }
}

TEST(special_values_follow_c)
{
    const double values[] = {0.0, -0.0, 1, -1, 4, -4, 0.25, -0.25, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < COUNT(values) * COUNT(values); i++) {
        double x = values[i / COUNT(values)], y = values[i % COUNT(values)];
        CHECK(same((float)rst_pow(x, y), (float)pow(x, y)), "%g %g", x, y);
        CHECK(same((float)rst_atan2(x, y), (float)atan2(x, y)), "%g %g", x, y);
        CHECK(same((float)rst_sin(x), (float)sin(x)), "%g", x);
        CHECK(same((float)rst_tan(x), (float)tan(x)), "%g", x);
        CHECK(same((float)rst_exp2(x), (float)exp2(x)) && same(rst_log2(x), log2(x)), "%g", x);
    }
    CHECK(rst_acos(1.001) == 0 && rst_acos(-1.001) == RST_PI && rst_cos(0) == 1, "ends");
}

TEST(the_srgb_table_holds_the_curve)
{
    for (int level = 0; level < 256; level++) {
        CHECK(rst_srgb_table()[level] == (float)rst_srgb_to_linear(level / 255.0), "%d", level);
    }
}

#ifdef FE_UPWARD
TEST(the_hosts_rounding_mode_changes_nothing)
{
    for (int i = 1; i < 100; i++) {
        double results[2][3];
        for (int upward = 0; upward < 2; upward++) {
            fesetround(upward ? FE_UPWARD : FE_TONEAREST);
            results[upward][0] = rst_sin(i);
            results[upward][1] = rst_pow(i, 2.4);
            results[upward][2] = rst_vec4_scale((rst_vec4){0.1f, 0, 0, 0}, (float)i).x;
            fesetround(FE_TONEAREST);
        }
        assert_memory_equal(results[0], results[1], sizeof results[0]);
    }
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_keep_their_stated_accuracy),
        cmocka_unit_test(sine_and_cosine_stay_accurate_beside_their_zeros),
        cmocka_unit_test(functions_of_two_arguments_keep_their_stated_accuracy),
        cmocka_unit_test(special_values_follow_c),
        cmocka_unit_test(the_srgb_table_holds_the_curve),
#ifdef FE_UPWARD
        cmocka_unit_test(the_hosts_rounding_mode_changes_nothing),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
