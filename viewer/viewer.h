/* What the window shows. controls.c changes it, and display.c draws it. */
#ifndef VIEWER_VIEWER_H
#define VIEWER_VIEWER_H

#include "loaded_model.h"

#include <SDL.h>

typedef struct viewer {
    const loaded_model *loaded;
    const rst_options *options;
    SDL_Window *window;
    rst_shot asked; /* by the options */
    rst_shot shot;
    rst_orbit orbit; /* the camera, while the shot's aim is RST_AIM_CAMERA */

    bool playing;
    Uint64 played_until; /* SDL's ticks */

    rst_frame_hit picked; /* its `instance` may be stale; an id of 0 is nothing */
    char picked_name[128];

    SDL_Point pointer; /* where a button went down, or the drag has come to */
    bool dragging;
    bool stale; /* the window needs drawing */
    bool closed;
} viewer;

rst_result handle_event(viewer *self, const SDL_Event *event);

/* Plays or pauses the shot's animation, or else the model's first. */
void set_playing(viewer *self, bool playing);

/* Moves a playing animation on to the present. */
void keep_playing(viewer *self);

/* Draws the window and sets its title. */
rst_result display(viewer *self);

/* Sets the message to SDL's, and returns RST_ERR_IO. */
rst_result fail_window(const viewer *self);

#endif
