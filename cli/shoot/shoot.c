#include "shoot/shoot.h"

#include "shoot/delivery.h"
#include "shoot/encode_queue.h"
#include "shoot/false_color.h"

#include <stdlib.h>
#include <string.h>

/* An output, and what it has gathered of the views so far. */
typedef struct collector {
    const output *out;
    rst_image sheet;
    rst_movie *movie;
    cJSON *cameras;
} collector;

typedef struct session {
    const plan *plan;
    subject *opened;
    rst_context *ctx;
    const char *prefix, *stem;
    collector collectors[PRODUCT_COUNT];
    encode_queue *queue;

    size_t view;
    rst_shot shot;
    rst_frame frame;
} session;

static rst_result name_output(const session *s, const output *out, rst_result result)
{
    if (result != RST_OK) {
        rst_fail(s->ctx, result, "%s%s: %s", s->prefix, out->name, rst_error_message(s->ctx));
    }
    return result;
}

static rst_result send(const session *s, const output *out, rst_bytes bytes)
{
    char path[PATH_MAX];
    return file_name(out, s->prefix, s->view, path) ? deliver(s->ctx, s->stem, path, bytes)
                                                    : fail_errno(s->ctx, out->name, "write");
}

static rst_result send_encoded(const session *s, const output *out, rst_result encoded,
                               const rst_bytes *bytes)
{
    TRY(name_output(s, out, encoded));
    rst_result result = send(s, out, *bytes);
    rst_free(s->ctx, bytes->data);
    return result;
}

static rst_result send_picture(const session *s, const output *out, const rst_image *image)
{
    char path[PATH_MAX];
    if (out->mark && is_worth_queueing(s->queue, image) &&
        file_name(out, s->prefix, s->view, path)) {
        return queue_picture(s->queue, path, image, out->encoding);
    }
    rst_bytes bytes;
    return send_encoded(s, out, rst_image_encode(s->ctx, image, &out->encoding, &bytes), &bytes);
}

static rst_result send_array(const session *s, const output *out)
{
    const rst_frame *f = &s->frame;
    const rst_npy_desc arrays[] = {
        [PRODUCT_COLOR] = {RST_NPY_UINT8, f->width, f->height, 4, f->pixels},
        [PRODUCT_DEPTH] = {RST_NPY_FLOAT32, f->width, f->height, 1, f->depth},
        [PRODUCT_NORMALS] = {RST_NPY_FLOAT32, f->width, f->height, 3, f->normals},
        [PRODUCT_IDS] = {RST_NPY_UINT32, f->width, f->height, 1, f->ids},
    };
    rst_bytes bytes;
    return send_encoded(s, out, rst_npy_encode(s->ctx, &arrays[out->product], &bytes), &bytes);
}

static bool is_last_view(const session *s)
{
    return s->view + 1 == s->plan->views.count;
}

/* Its pixels stay NULL if memory ran out. */
static void start_sheet(const session *s, collector *c)
{
    rst_image *sheet = &c->sheet;
    *sheet = (rst_image){s->plan->columns * s->frame.width, s->plan->rows * s->frame.height};
    const size_t count = (size_t)sheet->width * (size_t)sheet->height;
    sheet->pixels = rst_alloc(s->ctx, count, 4);
    if (!sheet->pixels) {
        return;
    }
    const uint32_t argb = c->out->product == PRODUCT_COLOR ? s->shot.background : 0;
    const uint8_t gap[4] = {(uint8_t)(argb >> 16), (uint8_t)(argb >> 8), (uint8_t)argb,
                            (uint8_t)(argb >> 24)};
    for (size_t i = count - (size_t)sheet->width * (size_t)s->frame.height; i < count; i++) {
        memcpy(sheet->pixels + 4 * i, gap, 4);
    }
}

static rst_result add_to_sheet(const session *s, collector *c, const rst_image *image)
{
    if (s->view == 0) {
        start_sheet(s, c);
    }
    if (!c->sheet.pixels) {
        return name_output(s, c->out, fail_memory(s->ctx));
    }
    const size_t columns = (size_t)s->plan->columns, row_bytes = 4 * (size_t)image->width;
    const size_t top = s->view / columns * (size_t)image->height;
    for (size_t y = 0; y < (size_t)image->height; y++) {
        memcpy(c->sheet.pixels + ((top + y) * columns + s->view % columns) * row_bytes,
               image->pixels + y * row_bytes, row_bytes);
    }
    return is_last_view(s) ? send_picture(s, c->out, &c->sheet) : RST_OK;
}

static rst_result add_to_movie(const session *s, collector *c, const rst_image *image)
{
    if (!c->movie) {
        const rst_movie_desc desc = {image->width, image->height,
                                     views_per_second(&s->plan->views, &s->shot),
                                     c->out->encoding.quality};
        TRY(name_output(s, c->out, rst_movie_create(s->ctx, &desc, &c->movie)));
    }
    TRY(name_output(s, c->out, rst_movie_add(c->movie, image)));
    rst_bytes bytes;
    return is_last_view(s) ? send_encoded(s, c->out, rst_movie_finish(c->movie, &bytes), &bytes)
                           : RST_OK;
}

static rst_result add_picture(const session *s, collector *c, uint8_t *pixels)
{
    const rst_image image = {s->frame.width, s->frame.height, pixels};
    return c->out->layout == LAYOUT_SHEET   ? add_to_sheet(s, c, &image)
           : c->out->layout == LAYOUT_MOVIE ? add_to_movie(s, c, &image)
                                            : send_picture(s, c->out, &image);
}

static rst_result add_false_color(const session *s, collector *c)
{
    static void (*const painters[])(const rst_frame *,
                                    uint8_t *) = {[PRODUCT_DEPTH] = paint_depth,
                                                  [PRODUCT_NORMALS] = paint_normals,
                                                  [PRODUCT_IDS] = paint_ids};
    uint8_t *pixels = rst_alloc(s->ctx, (size_t)s->frame.width * (size_t)s->frame.height, 4);
    if (!pixels) {
        return name_output(s, c->out, fail_memory(s->ctx));
    }
    painters[c->out->product](&s->frame, pixels);
    rst_result result = add_picture(s, c, pixels);
    rst_free(s->ctx, pixels);
    return result;
}

static rst_result add_camera(const session *s, collector *c)
{
    const bool is_list = c->out->layout == LAYOUT_LIST;
    if (!c->cameras) {
        c->cameras = is_list ? json_list() : json_document();
    }
    describe_camera(is_list ? json_append(c->cameras) : c->cameras, &s->shot, &s->frame.camera);
    if (is_list && !is_last_view(s)) {
        return RST_OK;
    }
    char *text = json_finish(c->cameras, false);
    c->cameras = NULL;
    rst_result result = text ? send(s, c->out, (rst_bytes){(uint8_t *)text, strlen(text)})
                             : name_output(s, c->out, fail_memory(s->ctx));
    free(text);
    return result;
}

static rst_result collect(const session *s, collector *c)
{
    if (c->out->product == PRODUCT_CAMERA) {
        return add_camera(s, c);
    }
    if (c->out->is_array) {
        return send_array(s, c->out);
    }
    return c->out->product == PRODUCT_COLOR ? add_picture(s, c, s->frame.pixels)
                                            : add_false_color(s, c);
}

static rst_result draw_view(session *s)
{
    static const uint32_t needs[PRODUCT_COUNT] = {RST_OUTPUT_COLOR, RST_OUTPUT_DEPTH,
                                                  RST_OUTPUT_NORMALS, RST_OUTPUT_IDS};
    subject *opened = s->opened;
    TRY(shot_of_view(&s->plan->views, opened, s->view, &s->shot));
    uint32_t outputs = 0;
    for (size_t i = 0; i < s->plan->output_count; i++) {
        outputs |= needs[s->plan->outputs[i].product];
    }
    if (!outputs) {
        return name_failure(opened,
                            rst_renderer_camera(opened->renderer, &s->shot, &s->frame.camera));
    }
    s->shot.outputs = outputs;
    TRY(name_failure(opened, rst_renderer_draw(opened->renderer, &s->shot, &s->frame)));
    opened->blank_views += s->frame.blank;
    if (opened->blank_views == s->plan->views.count && s->shot.aim == RST_AIM_FIT) {
        return rst_fail(s->ctx, RST_ERR_FORMAT,
                        "%s: nothing is visible: the geometry is transparent, has no area or is "
                        "seen edge-on",
                        opened->path);
    }
    return RST_OK;
}

static rst_result shoot_views(session *s)
{
    for (; s->view < s->plan->views.count; s->view++) {
        TRY(draw_view(s));
        for (size_t i = 0; i < s->plan->output_count; i++) {
            TRY(collect(s, &s->collectors[i]));
        }
    }
    return flush_queue(s->queue);
}

rst_result shoot(const plan *wanted, subject *opened, const char *prefix, const char *stem)
{
    encode_queue queue = {opened->ctx, stem};
    session s = {wanted, opened, opened->ctx, prefix, stem, .queue = &queue};
    for (size_t i = 0; i < wanted->output_count; i++) {
        s.collectors[i].out = &wanted->outputs[i];
    }
    rst_result result = shoot_views(&s);
    for (size_t i = 0; i < wanted->output_count; i++) {
        rst_free(s.ctx, s.collectors[i].sheet.pixels);
        rst_movie_destroy(s.collectors[i].movie);
        cJSON_Delete(s.collectors[i].cameras);
    }
    release_queue(&queue);
    return finish_delivery(s.ctx, result);
}
