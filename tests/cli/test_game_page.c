/* Drives the code of docs/games.md as a game's loop would. */
#include "support/support.h"

bool start_graphics(void *pixels, int width, int height, int pitch);
bool draw_frame(float seconds);
void stop_graphics(void);

TEST(the_ground_passes_under_the_sky)
{
    static uint32_t screen[90][128];
    CHECK(start_graphics(screen, 120, 90, sizeof screen[0]) && draw_frame(0), "the first frame");
    const uint32_t ground = screen[89][75];
    CHECK(screen[0][60] == 0xff80b0e0 && (ground >> 16 & 255) > (ground & 255) && !screen[89][120],
          "sky %x, ground %x", screen[0][60], ground);
    CHECK(draw_frame(1) && screen[89][75] != ground, "the ground stands still");
    stop_graphics();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_ground_passes_under_the_sky)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
