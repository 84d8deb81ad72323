/* Mouse, keys and the clock. */
#include "viewer.h"

#include "pick.h"

#include <math.h>

#define TURN_PER_PIXEL 0.008 /* radians */
#define TURN_PER_KEY (M_PI / 12)
#define ZOOM_PER_STEP 1.2
#define TIME_PER_STEP (1 / 30.0)

enum {
    CLICK_SLACK = 3 /* pixels that a click may move */
};

/* Until the user first moves the camera, it is the one that the options ask for. */
static rst_result take_camera(viewer *self)
{
    if (self->shot.aim == RST_AIM_CAMERA) {
        return RST_OK;
    }
    rst_frame frame;
    TRY(rst_renderer_draw(self->loaded->renderer, &self->shot, &frame));
    const rst_model *model = self->loaded->model;
    rst_vec3 low, high;
    rst_pose_bounds(frame.pose, &low, &high);
    const double half[3] = {0.5 * high.x - 0.5 * low.x, 0.5 * high.y - 0.5 * low.y,
                            0.5 * high.z - 0.5 * low.z};
    const double middle[3] = {model->origin[0] + low.x + half[0],
                              model->origin[1] + low.y + half[1],
                              model->origin[2] + low.z + half[2]};
    double up[3];
    rst_options_up(self->options, model, up);
    const bool normalized = self->options->normalize;
    const double origin[3] = {0};
    const double radius = normalized ? sqrt(0.75) : hypot(hypot(half[0], half[1]), half[2]);
    TRY(rst_orbit_start(self->loaded->ctx, &frame.camera, normalized ? origin : middle, radius, up,
                        &self->orbit));
    self->shot.aim = RST_AIM_CAMERA;
    return RST_OK;
}

static rst_result turn(viewer *self, double around, double upward)
{
    TRY(take_camera(self));
    rst_orbit_turn(&self->orbit, around, upward);
    return RST_OK;
}

static rst_result zoom(viewer *self, double steps, double x, double y)
{
    TRY(take_camera(self));
    rst_orbit_zoom(&self->orbit, pow(ZOOM_PER_STEP, steps), x, y);
    return RST_OK;
}

static rst_result drag(viewer *self, const SDL_MouseMotionEvent *motion)
{
    const int x = motion->x - self->pointer.x, y = motion->y - self->pointer.y;
    if (!self->dragging && abs(x) + abs(y) <= CLICK_SLACK) {
        return RST_OK;
    }
    self->dragging = true;
    self->pointer = (SDL_Point){motion->x, motion->y};
    if (motion->state == SDL_BUTTON_LMASK && !(SDL_GetModState() & KMOD_SHIFT)) {
        return turn(self, -x * TURN_PER_PIXEL, y * TURN_PER_PIXEL);
    }
    TRY(take_camera(self));
    rst_orbit_pan(&self->orbit, x, y);
    return RST_OK;
}

static rst_result click(viewer *self, const SDL_MouseButtonEvent *button)
{
    const rst_vec2 pixel = {(float)button->x + 0.5f, (float)button->y + 0.5f};
    TRY(rst_renderer_pick(self->loaded->renderer, &self->shot, 1, &pixel, &self->picked));
    const rst_pose_instance *instance = self->picked.instance;
    if (instance) {
        const bool named = instance->node && *instance->node->name;
        SDL_utf8strlcpy(self->picked_name, named ? instance->node->name : instance->mesh->name,
                        sizeof self->picked_name);
    }
    if (button->clicks == 1) {
        TRY(print_hit(self->loaded, &self->picked));
        fflush(stdout);
    } else if (instance) {
        TRY(take_camera(self));
        rst_orbit_center(&self->orbit, self->picked.position);
    }
    return RST_OK;
}

static void advance(viewer *self, double seconds)
{
    rst_pose_desc *pose = &self->shot.pose;
    const double duration = pose->animation ? pose->animation->duration : 0;
    const double time = pose->time + seconds;
    pose->time = duration > 0 ? (float)(time - duration * floor(time / duration)) : 0;
}

void set_playing(viewer *self, bool playing)
{
    const rst_model *model = self->loaded->model;
    if (model->animation_count) {
        rst_pose_desc *pose = &self->shot.pose;
        pose->animation = pose->animation ? pose->animation : model->animations;
        self->shot.hold |= RST_HOLD_ANIMATION;
        self->playing = playing;
        self->played_until = SDL_GetTicks64();
    }
}

void keep_playing(viewer *self)
{
    const Uint64 now = SDL_GetTicks64();
    advance(self, (double)(now - self->played_until) / 1000);
    self->played_until = now;
    self->stale = true;
}

static void play_next(viewer *self)
{
    const rst_model *model = self->loaded->model;
    rst_pose_desc *pose = &self->shot.pose;
    if (pose->animation) {
        size_t next = (size_t)(pose->animation - model->animations) + 1;
        pose->animation = &model->animations[next % model->animation_count];
    }
    pose->time = 0;
    set_playing(self, true);
}

static void set_style(viewer *self, int style)
{
    self->shot.style = (rst_style)(style % (RST_STYLE_WIRE + 1));
    self->shot.icon = self->asked.icon && self->shot.style == RST_STYLE_PALETTE;
}

static rst_result press(viewer *self, SDL_Keycode key)
{
    const double middle_x = 0.5 * self->shot.width, middle_y = 0.5 * self->shot.height;
    switch (key) {
    case SDLK_LEFT:
    case SDLK_RIGHT:
        return turn(self, key == SDLK_LEFT ? TURN_PER_KEY : -TURN_PER_KEY, 0);
    case SDLK_UP:
    case SDLK_DOWN:
        return turn(self, 0, key == SDLK_DOWN ? TURN_PER_KEY : -TURN_PER_KEY);
    case SDLK_PLUS:
    case SDLK_EQUALS:
    case SDLK_KP_PLUS:
        return zoom(self, 1, middle_x, middle_y);
    case SDLK_MINUS:
    case SDLK_KP_MINUS:
        return zoom(self, -1, middle_x, middle_y);
    case SDLK_r:
        self->shot.aim = self->asked.aim;
        break;
    case SDLK_s:
        set_style(self, (int)self->shot.style + 1);
        break;
    case SDLK_g:
        self->shot.shadow = !self->shot.shadow;
        break;
    case SDLK_SPACE:
        set_playing(self, !self->playing);
        break;
    case SDLK_a:
        play_next(self);
        break;
    case SDLK_COMMA:
    case SDLK_PERIOD:
        set_playing(self, false);
        advance(self, key == SDLK_COMMA ? -TIME_PER_STEP : TIME_PER_STEP);
        break;
    case SDLK_q:
    case SDLK_ESCAPE:
        self->closed = true;
        break;
    default:
        break;
    }
    return RST_OK;
}

/* Sets *changed to false for an event that cannot change the picture. */
static rst_result dispatch(viewer *self, const SDL_Event *event, bool *changed)
{
    switch (event->type) {
    case SDL_QUIT:
        self->closed = true;
        return RST_OK;
    case SDL_WINDOWEVENT:
        *changed = event->window.event == SDL_WINDOWEVENT_EXPOSED ||
                   event->window.event == SDL_WINDOWEVENT_SIZE_CHANGED;
        return RST_OK;
    case SDL_KEYDOWN:
        return press(self, event->key.keysym.sym);
    case SDL_MOUSEBUTTONDOWN:
        self->pointer = (SDL_Point){event->button.x, event->button.y};
        self->dragging = *changed = false;
        return RST_OK;
    case SDL_MOUSEBUTTONUP:
        *changed = !self->dragging && event->button.button == SDL_BUTTON_LEFT;
        return *changed ? click(self, &event->button) : RST_OK;
    case SDL_MOUSEMOTION:
        *changed = event->motion.state != 0;
        return *changed ? drag(self, &event->motion) : RST_OK;
    case SDL_MOUSEWHEEL: {
        int x, y;
        SDL_GetMouseState(&x, &y);
        return zoom(self, event->wheel.preciseY, x + 0.5, y + 0.5);
    }
    default:
        *changed = false;
        return RST_OK;
    }
}

rst_result handle_event(viewer *self, const SDL_Event *event)
{
    bool changed = true;
    TRY(dispatch(self, event, &changed));
    self->shot.camera = self->orbit.camera;
    self->stale |= changed;
    return RST_OK;
}
