#include "job/render_job.h"

#include "job/encode_queue.h"
#include "job/json_outputs.h"
#include "job/pending_files.h"

#include <stdlib.h>
#include <string.h>

/* An output, and what it has gathered of the views so far. */
typedef struct output_writer {
    const output *out;
    rst_image sheet;
    rst_movie *movie;
    json_output json;
} output_writer;

typedef struct render_job {
    const plan *plan;
    loaded_model *loaded;
    rst_context *ctx;
    const char *prefix, *stem;
    output_writer writers[OUTPUT_COUNT];
    encode_queue *queue;

    size_t view;
    rst_shot shot;
    rst_frame frame;
    rst_frame_camera previous_camera;
} render_job;

static rst_result name_output(const render_job *s, const output *out, rst_result result)
{
    if (result != RST_OK) {
        rst_fail(s->ctx, result, "%s%s: %s", s->prefix, out->name, rst_error_message(s->ctx));
    }
    return result;
}

static rst_result write_output(const render_job *s, const output *out, rst_bytes bytes)
{
    char path[PATH_MAX];
    return file_name(out, s->prefix, s->view, path)
               ? write_pending_file(s->ctx, s->stem, path, bytes)
               : fail_errno(s->ctx, out->name, "write");
}

static rst_result write_encoded(const render_job *s, const output *out, rst_result encoded,
                                const rst_bytes *bytes)
{
    TRY(name_output(s, out, encoded));
    rst_result result = write_output(s, out, *bytes);
    rst_free(s->ctx, bytes->data);
    return result;
}

static rst_result write_picture(const render_job *s, const output *out, const rst_image *image)
{
    char path[PATH_MAX];
    if (out->mark && is_worth_queueing(s->queue, image) &&
        file_name(out, s->prefix, s->view, path)) {
        return queue_picture(s->queue, path, image, out->encoding);
    }
    rst_bytes bytes;
    return write_encoded(s, out, rst_image_encode(s->ctx, image, &out->encoding, &bytes), &bytes);
}

static void *values_of(const rst_frame *frame, const output *out)
{
    void *values;
    memcpy(&values, (const char *)frame + out->source->frame_offset, sizeof values);
    return values;
}

static rst_result write_array(const render_job *s, const output *out)
{
    const rst_frame *f = &s->frame;
    const rst_output_desc desc = {out->source, f->width,
                                  f->height,   values_of(f, out),
                                  out->name,   .depth_scale = s->plan->views.given->depth_scale};
    rst_bytes bytes;
    return write_encoded(s, out, rst_output_encode(s->ctx, &desc, &bytes), &bytes);
}

static bool is_last_view(const render_job *s)
{
    return s->view + 1 == s->plan->views.count;
}

static rst_result add_to_sheet(const render_job *s, output_writer *c, const rst_image *image)
{
    if (!c->sheet.pixels) {
        rst_sheet_desc desc = s->plan->sheet;
        desc.background = c->out->kind == OUTPUT_COLOR ? s->shot.background : 0;
        TRY(name_output(s, c->out, rst_sheet_create(s->ctx, &desc, &c->sheet)));
    }
    TRY(name_output(s, c->out, rst_sheet_place(s->ctx, &c->sheet, s->view, image)));
    return is_last_view(s) ? write_picture(s, c->out, &c->sheet) : RST_OK;
}

static rst_result add_to_movie(const render_job *s, output_writer *c, const rst_image *image)
{
    if (!c->movie) {
        const view_plan *views = &s->plan->views;
        const rst_movie_desc desc = {image->width, image->height,
                                     rst_options_frame_rate(views->cameras, &s->shot, views->count),
                                     c->out->encoding.quality};
        TRY(name_output(s, c->out, rst_movie_create(s->ctx, &desc, &c->movie)));
    }
    TRY(name_output(s, c->out, rst_movie_add(c->movie, image)));
    rst_bytes bytes;
    return is_last_view(s) ? write_encoded(s, c->out, rst_movie_finish(c->movie, &bytes), &bytes)
                           : RST_OK;
}

static rst_result add_picture(const render_job *s, output_writer *c, uint8_t *pixels)
{
    const rst_image image = {s->frame.width, s->frame.height, pixels};
    return c->out->layout == LAYOUT_SHEET   ? add_to_sheet(s, c, &image)
           : c->out->layout == LAYOUT_MOVIE ? add_to_movie(s, c, &image)
                                            : write_picture(s, c->out, &image);
}

static rst_result add_false_color(const render_job *s, output_writer *c)
{
    const rst_frame *f = &s->frame;
    const rst_image image = {f->width, f->height,
                             rst_alloc(s->ctx, (size_t)f->width * (size_t)f->height, 4)};
    if (!image.pixels) {
        return name_output(s, c->out, fail_memory(s->ctx));
    }
    rst_result result = rst_output_to_image(s->ctx, c->out->source, values_of(f, c->out), &image);
    result = result == RST_OK ? add_picture(s, c, image.pixels) : result;
    rst_free(s->ctx, image.pixels);
    return result;
}

static rst_result add_json(const render_job *s, output_writer *c)
{
    const json_view view = {s->plan, s->prefix, s->view, &s->shot, &s->frame};
    TRY(name_output(s, c->out, add_json_view(s->ctx, c->out, &view, &c->json)));
    rst_bytes bytes;
    return c->out->layout == LAYOUT_LIST && !is_last_view(s)
               ? RST_OK
               : write_encoded(s, c->out, finish_json(s->ctx, c->out, &c->json, &bytes), &bytes);
}

static rst_result add_view(const render_job *s, output_writer *c)
{
    if (is_json(c->out->kind)) {
        return add_json(s, c);
    }
    if (c->out->is_array) {
        return write_array(s, c->out);
    }
    return c->out->kind == OUTPUT_COLOR ? add_picture(s, c, s->frame.pixels)
                                        : add_false_color(s, c);
}

/* Flow is measured from the view before. The first view has none, and so no flow. */
static rst_result mark_previous_view(render_job *s)
{
    rst_renderer *renderer = s->loaded->renderer;
    rst_shot before;
    TRY(shot_of_view(&s->plan->views, s->loaded, s->view - (s->view > 0), &before));
    TRY(name_failure(s->loaded, rst_renderer_camera(renderer, &before, &s->previous_camera)));
    s->shot.previous_camera = &s->previous_camera;
    return name_failure(s->loaded, rst_scene_mark_previous(rst_renderer_scene(renderer)));
}

static rst_result draw_view(render_job *s)
{
    loaded_model *loaded = s->loaded;
    TRY(shot_of_view(&s->plan->views, loaded, s->view, &s->shot));
    uint32_t outputs = 0;
    for (size_t i = 0; i < s->plan->output_count; i++) {
        const rst_output_info *source = s->plan->outputs[i].source;
        outputs |= source ? source->bit : 0;
    }
    if (!outputs) {
        return name_failure(loaded,
                            rst_renderer_camera(loaded->renderer, &s->shot, &s->frame.camera));
    }
    s->shot.outputs = outputs;
    TRY(outputs & RST_OUTPUT_FLOW ? mark_previous_view(s) : RST_OK);
    TRY(name_failure(loaded, rst_renderer_draw(loaded->renderer, &s->shot, &s->frame)));
    loaded->blank_views += s->frame.blank;
    const view_plan *views = &s->plan->views;
    return name_failure(loaded, rst_options_check_blank(s->ctx, options_of_view(views, s->view),
                                                        loaded->blank_views, views->count));
}

static rst_result render_views(render_job *s)
{
    for (; s->view < s->plan->views.count; s->view++) {
        TRY(draw_view(s));
        for (size_t i = 0; i < s->plan->output_count; i++) {
            TRY(add_view(s, &s->writers[i]));
        }
    }
    return flush_queue(s->queue);
}

rst_result run_render_job(const plan *wanted, loaded_model *loaded, const char *prefix,
                          const char *stem)
{
    encode_queue queue = {loaded->ctx, stem};
    render_job s = {wanted, loaded, loaded->ctx, prefix, stem, .queue = &queue};
    for (size_t i = 0; i < wanted->output_count; i++) {
        s.writers[i].out = &wanted->outputs[i];
    }
    rst_result result = render_views(&s);
    for (size_t i = 0; i < wanted->output_count; i++) {
        rst_free(s.ctx, s.writers[i].sheet.pixels);
        rst_movie_destroy(s.writers[i].movie);
        release_json(s.ctx, &s.writers[i].json);
    }
    release_queue(&queue);
    return finish_pending_files(s.ctx, result);
}
