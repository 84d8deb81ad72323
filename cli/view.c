/* rastrum view: hands over to rastrum-view, which alone needs display libraries. */
#include "command.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define VIEWER "rastrum-view"

/* Returns only if it fails, with errno set. */
static void run_from_own_folder(char *const *arguments)
{
    char path[PATH_MAX + sizeof VIEWER] = "";
    char *slash = readlink("/proc/self/exe", path, PATH_MAX) > 0 ? strrchr(path, '/') : NULL;
    if (slash) {
        memcpy(slash + 1, VIEWER, sizeof VIEWER);
        execv(path, arguments);
    }
}

static exit_status run(const settings *given)
{
    char **arguments = given->arguments;
    arguments[0] = VIEWER;
    run_from_own_folder(arguments);
    if (errno == ENOENT) {
        execvp(VIEWER, arguments);
    }
    if (errno == ENOENT) {
        return report_failure("the viewer, " VIEWER ", is neither beside rastrum nor on the PATH; "
                              "build it with SDL2 and -DRASTRUM_VIEWER=ON");
    }
    return report_failure(VIEWER ": %s", strerror(errno));
}

static const own_help own_helps[] = {
    {"size", "of the window; one number gives a square (960x720)"},
    {"background", "in hexadecimal; always opaque (30343a)"},
    {"animation", "which to play (with --time, the first)"},
    {"time", "start paused at this moment"},
    {0},
};

const command view_command = {
    .name = "view",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "show a model in a window",
    .details =
        "Drag to orbit, drag with the right button or Shift to pan, and scroll to zoom.\n"
        "A click prints what 'rastrum pick' would, and a double click centres that point.\n\n"
        "Keys: arrows orbit, + and - zoom, R resets the camera, S switches the style, G the\n"
        "shadow, Space plays or pauses, A plays the next animation, comma and period step\n"
        "through it, and Q quits.\n\n"
        "  rastrum view chair.glb\n"
        "  rastrum view fox.glb --animation Run --shadow\n",
    .groups = RST_OPTIONS_SIZE | RST_OPTIONS_LOOK | RST_OPTIONS_LIGHT | RST_OPTIONS_CAMERA |
              RST_OPTIONS_POSE | OPTIONS_LIMITS | OPTIONS_GENERAL,
    .run = run,
    .own_helps = own_helps,
};
