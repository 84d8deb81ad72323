/* rastrum render: one model, one picture. */
#include "subject.h"

#include <sys/stat.h>

static rst_result render(const subject *opened, const settings *given)
{
    rst_frame frame;
    rst_result result = draw_subject(opened, &opened->shot, &frame);
    if (result == RST_OK) {
        const rst_image image = {frame.width, frame.height, frame.pixels};
        result = rst_image_save(opened->ctx, given->output, &image, NULL);
    }
    if (result == RST_OK && frame.blank) {
        report_warning("%s: the camera sees nothing of the model", opened->path);
    }
    return result;
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) && a.st_ino != 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static exit_status run(const settings *given)
{
    if (!given->output) {
        return report_usage(&render_command, "render needs a picture to write, such as -o out.png");
    }
    if (is_same_file(given->operands[0], given->output)) {
        return report_usage(&render_command, "the picture would replace the model, %s",
                            given->output);
    }
    return run_on_subject(given, render);
}

const command render_command = {
    .name = "render",
    .operands = "MODEL -o OUT.png",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "draw a model as a picture",
    .details = "Draws a glTF, GLB, OBJ, STL, PLY or 3MF file, framed and lit like a product shot.\n"
               "Defaults are in brackets.\n\n"
               "  rastrum render chair.glb -o chair.png\n"
               "  rastrum render part.stl -o top.png --elevation 90 --azimuth 0 --ortho\n"
               "  rastrum render fox.glb -o run.png --animation Run --time 0.4 --shadow\n",
    .groups = OPTIONS_OUTPUT | OPTIONS_SIZE | OPTIONS_LOOK | OPTIONS_CAMERA | OPTIONS_POSE |
              OPTIONS_GENERAL,
    .run = run,
};
