/* The picture, the marks on what was picked, and the title. */
#include "viewer.h"

#include <math.h>

static const uint8_t mark_color[4] = {255, 160, 32, 255};
static const uint8_t rim_color[4] = {0, 0, 0, 255};

enum {
    DOT_RADIUS = 5
};

rst_result fail_window(const viewer *self)
{
    return rst_fail(self->loaded->ctx, RST_ERR_IO, "cannot show a window: %s", SDL_GetError());
}

static void mark_outline(const rst_frame *frame, uint32_t id)
{
    const size_t width = frame->width, height = frame->height;
    for (size_t y = 1; y + 1 < height; y++) {
        for (size_t i = y * width + 1; i < (y + 1) * width - 1; i++) {
            const uint32_t *ids = frame->ids;
            const int inside = (ids[i - 1] == id) + (ids[i + 1] == id) + (ids[i - width] == id) +
                               (ids[i + width] == id);
            if (inside > 0 && inside < 4) {
                memcpy(frame->pixels + 4 * i, mark_color, 4);
            }
        }
    }
}

static void mark_point(const rst_frame *frame, const double point[3])
{
    double pixel[3] = {NAN, NAN, NAN};
    rst_frame_camera_project(NULL, &frame->camera, 1, point, pixel);
    const double x = pixel[0], y = pixel[1];
    if (!(pixel[2] > 0 && x >= 0 && x < frame->width && y >= 0 && y < frame->height)) {
        return;
    }
    const int right = SDL_min((int)x + DOT_RADIUS, frame->width - 1);
    const int bottom = SDL_min((int)y + DOT_RADIUS, frame->height - 1);
    for (int j = SDL_max((int)y - DOT_RADIUS, 0); j <= bottom; j++) {
        for (int i = SDL_max((int)x - DOT_RADIUS, 0); i <= right; i++) {
            const double distance = hypot(i + 0.5 - x, j + 0.5 - y);
            if (distance < DOT_RADIUS) {
                memcpy(frame->pixels + 4 * ((size_t)j * frame->width + i),
                       distance < DOT_RADIUS - 1.5 ? mark_color : rim_color, 4);
            }
        }
    }
}

static void set_title(const viewer *self)
{
    static const char *const styles[] = {"pbr", "classic", "palette", "wire"};
    const rst_pose_desc *pose = &self->shot.pose;
    const char *slash = strrchr(self->loaded->path, '/');
    char playback[256] = "", picked[256] = "", title[1024];
    if (pose->animation) {
        char name[128];
        SDL_utf8strlcpy(name, pose->animation->name, sizeof name);
        snprintf(playback, sizeof playback, " - %s %.2f s%s", *name ? name : "animation",
                 pose->time, self->playing ? "" : ", paused");
    }
    if (self->picked.id) {
        const double *at = self->picked.position;
        snprintf(picked, sizeof picked, " - %s, triangle %zu at %.6g, %.6g, %.6g",
                 *self->picked_name ? self->picked_name : "object", self->picked.triangle, at[0],
                 at[1], at[2]);
    }
    snprintf(title, sizeof title, "%.255s - %s%s%s", slash ? slash + 1 : self->loaded->path,
             styles[self->shot.style], playback, picked);
    const bool is_utf8 = !title[rst_utf8_valid_bytes(title, strlen(title))];
    SDL_SetWindowTitle(self->window, is_utf8 ? title : "Rastrum");
}

static void fit_window(viewer *self, const SDL_Surface *surface)
{
    self->shot.width = SDL_min(surface->w, RST_MAX_SIZE);
    self->shot.height = SDL_min(surface->h, RST_MAX_SIZE);
    if (self->shot.aim == RST_AIM_CAMERA) {
        rst_orbit_resize(&self->orbit, self->shot.width, self->shot.height);
        self->shot.camera = self->orbit.camera;
    }
}

rst_result display(viewer *self)
{
    SDL_Surface *surface = SDL_GetWindowSurface(self->window);
    if (!surface) {
        return fail_window(self);
    }
    fit_window(self, surface);
    rst_shot shot = self->shot;
    shot.outputs |= self->picked.id ? RST_OUTPUT_IDS : 0;
    rst_frame frame;
    TRY(name_failure(self->loaded, rst_renderer_draw(self->loaded->renderer, &shot, &frame)));
    if (self->picked.id) {
        mark_outline(&frame, self->picked.id);
    }
    if (self->picked.id && !self->playing) {
        mark_point(&frame, self->picked.position);
    }
    if (SDL_ConvertPixels(frame.width, frame.height, SDL_PIXELFORMAT_RGBA32, frame.pixels,
                          4 * frame.width, surface->format->format, surface->pixels,
                          surface->pitch) != 0) {
        return fail_window(self);
    }
    /* This fails only for a window that has just been resized, and then another frame follows. */
    SDL_UpdateWindowSurface(self->window);
    set_title(self);
    self->stale = false;
    return RST_OK;
}
