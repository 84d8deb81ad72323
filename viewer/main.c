/* rastrum-view: the window of `rastrum view`. It is a program of its own, so that the command needs
 * no display libraries. */
#include "viewer.h"

#include <signal.h>

enum {
    DEFAULT_WIDTH = 960,
    DEFAULT_HEIGHT = 720,
    DEFAULT_BACKGROUND = 0x30343a,
    FRAME_MILLISECONDS = 16,
};

static rst_result open_window(viewer *self)
{
    SDL_SetHint(SDL_HINT_MOUSE_DOUBLE_CLICK_RADIUS, "4");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (SDL_Init(SDL_INIT_VIDEO) != 0) {
        return fail_window(self);
    }
    const char *driver = SDL_GetCurrentVideoDriver();
    if (strcmp(driver, "offscreen") == 0 || strcmp(driver, "dummy") == 0) {
        SDL_SetError("there is no display; 'rastrum render' needs none");
        return fail_window(self);
    }
    if (strcmp(driver, "x11") == 0) { /* it takes pixels as they are, so OpenGL need not start */
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    }
    SDL_StopTextInput();
    self->window = SDL_CreateWindow("Rastrum", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                                    self->shot.width, self->shot.height, SDL_WINDOW_RESIZABLE);
    return self->window ? RST_OK : fail_window(self);
}

/* Sleeps until something happens or the next frame of an animation is due. Then it takes all events
 * that have piled up, so that a slow frame never makes the picture lag behind the mouse. */
static rst_result wait_for_change(viewer *self)
{
    const Sint64 due = (Sint64)(self->played_until + FRAME_MILLISECONDS - SDL_GetTicks64());
    SDL_Event event;
    for (int got = SDL_WaitEventTimeout(&event, self->playing ? (int)SDL_max(due, 0) : -1); got;
         got = SDL_PollEvent(&event)) {
        TRY(handle_event(self, &event));
    }
    if (self->playing && SDL_GetTicks64() >= self->played_until + FRAME_MILLISECONDS) {
        keep_playing(self);
    }
    return RST_OK;
}

static rst_result show(const loaded_model *loaded, const settings *given)
{
    viewer self = {.loaded = loaded, .options = &given->options};
    const rst_options *options = &given->options;
    TRY(shot_of(loaded, options, 0, &self.asked));
    self.shot = self.asked;
    if (!rst_options_given(options, "size")) {
        self.shot.width = DEFAULT_WIDTH;
        self.shot.height = DEFAULT_HEIGHT;
    }
    self.shot.background =
        0xff000000u | (self.shot.background ? self.shot.background : DEFAULT_BACKGROUND);
    TRY(open_window(&self));
    if (rst_options_given(options, "animation")) {
        set_playing(&self, !rst_options_given(options, "time"));
    }
    TRY(display(&self));
    report_warnings(loaded);
    while (!self.closed) {
        TRY(wait_for_change(&self));
        TRY(self.stale && !self.closed ? display(&self) : RST_OK);
    }
    return RST_OK;
}

/* The window closes with the process. SDL_Quit can destroy it before the X server has read SDL's
 * last message to it, and Xlib then exits with an error. */
static exit_status run(const settings *given)
{
    return run_on_model(given, show);
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN); /* the window outlives a reader of its picks */
    command self = view_command;
    self.run = run;
    return (int)run_command(&self, argc, argv);
}
