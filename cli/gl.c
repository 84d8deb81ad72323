/* rastrum gl: runs a program in an environment that leads to Rastrum's OpenGL libraries. */
#include "command.h"
#include "paths.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EGL_VENDOR_FILE "egl_vendor.json"

/* They are beside the command in a build folder, and at INSTALLED_GL from it once installed. */
static bool find_libraries(char folder[PATH_MAX])
{
    static const char *const places[] = {"gl", INSTALLED_GL};
    char own[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", own, sizeof own - 1) > 0 ? strrchr(own, '/') : NULL;
    for (size_t i = 0; slash && i < COUNT(places); i++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%.*s/%s/libOSMesa.so.8", (int)(slash - own), own, places[i]);
        if (realpath(path, folder)) {
            *strrchr(folder, '/') = 0;
            return true;
        }
    }
    return false;
}

static bool set_environment(const char *folder, int threads)
{
    const char *others = getenv("LD_LIBRARY_PATH");
    char *libraries = NULL, *vendor = join_path(folder, EGL_VENDOR_FILE), count[16];
    snprintf(count, sizeof count, "%d", threads);
    bool has_others = others && *others; /* an empty entry would mean the working directory */
    bool done = vendor &&
                asprintf(&libraries, "%s%s%s", folder, has_others ? ":" : "",
                         has_others ? others : "") > 0 &&
                setenv("LD_LIBRARY_PATH", libraries, true) == 0 &&
                setenv("__GLX_VENDOR_LIBRARY_NAME", "rastrum", true) == 0 &&
                setenv("__EGL_VENDOR_LIBRARY_FILENAMES", vendor, true) == 0 &&
                setenv("RASTRUM_GL_EXPLAIN", "1", true) == 0 &&
                (threads == 0 || setenv("RASTRUM_GL_THREADS", count, true) == 0);
    free(libraries);
    free(vendor);
    return done;
}

static exit_status run(const settings *given)
{
    char folder[PATH_MAX];
    if (!find_libraries(folder)) {
        return report_failure("the OpenGL libraries are not with this rastrum; "
                              "build them with -DRASTRUM_GL=ON");
    }
    if (strpbrk(folder, ":;")) {
        return report_failure("%s: the loader cannot search a folder with ':' or ';' in its name",
                              folder);
    }
    if (!set_environment(folder, given->threads)) {
        return report_failure("out of memory");
    }
    /* The command ignores these, and the program would inherit that. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    execvp(given->operands[0], given->operands);
    return report_failure("%s: %s", given->operands[0], strerror(errno));
}

static const own_help own_helps[] = {
    {"threads", "for each context; the pixels are the same (all cores)"},
    {0},
};

const command gl_command = {
    .name = "gl",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .summary = "run an OpenGL program on Rastrum",
    .details = "The program, and those that it starts, get Rastrum as their OSMesa, GLX and EGL.\n"
               "That is OpenGL 1.5, without shaders; a program that asks for more is refused,\n"
               "and a line on standard error says why. The exit status is the program's.\n\n"
               "  rastrum gl -- glxgears\n"
               "  MUJOCO_GL=osmesa rastrum gl --threads 1 -- python train.py\n",
    .groups = OPTIONS_GENERAL,
    .run = run,
    .own_helps = own_helps,
};
