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

static rst_result name_output(const render_job *job, const output *out, rst_result result)
{
    if (result != RST_OK) {
        rst_fail(job->ctx, result, "%s%s: %s", job->prefix, out->name, rst_error_message(job->ctx));
    }
    return result;
}

static rst_result write_output(const render_job *job, const output *out, rst_bytes bytes)
{
    char path[PATH_MAX];
    return file_name(out, job->prefix, job->view, path)
               ? write_pending_file(job->ctx, job->stem, path, bytes)
               : fail_errno(job->ctx, out->name, "write");
}

static rst_result write_encoded(const render_job *job, const output *out, rst_result encoded,
                                const rst_bytes *bytes)
{
    TRY(name_output(job, out, encoded));
    rst_result result = write_output(job, out, *bytes);
    rst_free(job->ctx, bytes->data);
    return result;
}

static rst_result write_picture(const render_job *job, const output *out, const rst_image *image)
{
    char path[PATH_MAX];
    if (out->mark && is_worth_queueing(job->queue, image) &&
        file_name(out, job->prefix, job->view, path)) {
        return queue_picture(job->queue, path, image, out->encoding);
    }
    rst_bytes bytes;
    return write_encoded(job, out, rst_image_encode(job->ctx, image, &out->encoding, &bytes),
                         &bytes);
}

static void *values_of(const rst_frame *frame, const output *out)
{
    void *values;
    memcpy(&values, (const char *)frame + out->source->frame_offset, sizeof values);
    return values;
}

static rst_result write_array(const render_job *job, const output *out)
{
    char path[PATH_MAX];
    if (!file_name(out, job->prefix, job->view, path)) {
        return fail_errno(job->ctx, out->name, "write");
    }
    const rst_output_desc desc = {.output = out->source,
                                  .width = job->frame.width,
                                  .height = job->frame.height,
                                  .values = values_of(&job->frame, out),
                                  .path = path,
                                  .depth_scale = job->plan->views.given->depth_scale};
    return write_pending_array(job->ctx, job->stem, &desc);
}

static bool is_last_view(const render_job *job)
{
    return job->view + 1 == job->plan->views.count;
}

static rst_result add_to_sheet(const render_job *job, output_writer *writer, const rst_image *image)
{
    if (!writer->sheet.pixels) {
        rst_sheet_desc desc = job->plan->sheet;
        desc.background = writer->out->kind == OUTPUT_COLOR ? job->shot.background : 0;
        TRY(name_output(job, writer->out, rst_sheet_create(job->ctx, &desc, &writer->sheet)));
    }
    TRY(name_output(job, writer->out, rst_sheet_place(job->ctx, &writer->sheet, job->view, image)));
    return is_last_view(job) ? write_picture(job, writer->out, &writer->sheet) : RST_OK;
}

static rst_result add_to_movie(const render_job *job, output_writer *writer, const rst_image *image)
{
    if (!writer->movie) {
        const view_plan *views = &job->plan->views;
        const rst_movie_desc desc = {
            image->width, image->height,
            rst_options_frame_rate(views->cameras, &job->shot, views->count),
            writer->out->encoding.quality};
        TRY(name_output(job, writer->out, rst_movie_create(job->ctx, &desc, &writer->movie)));
    }
    TRY(name_output(job, writer->out, rst_movie_add(writer->movie, image)));
    rst_bytes bytes;
    return is_last_view(job)
               ? write_encoded(job, writer->out, rst_movie_finish(writer->movie, &bytes), &bytes)
               : RST_OK;
}

static rst_result add_picture(const render_job *job, output_writer *writer, uint8_t *pixels)
{
    const rst_image image = {job->frame.width, job->frame.height, pixels};
    return writer->out->layout == LAYOUT_SHEET   ? add_to_sheet(job, writer, &image)
           : writer->out->layout == LAYOUT_MOVIE ? add_to_movie(job, writer, &image)
                                                 : write_picture(job, writer->out, &image);
}

static rst_result add_false_color(const render_job *job, output_writer *writer)
{
    const rst_frame *f = &job->frame;
    const rst_image image = {f->width, f->height,
                             rst_alloc(job->ctx, (size_t)f->width * (size_t)f->height, 4)};
    if (!image.pixels) {
        return name_output(job, writer->out, fail_memory(job->ctx));
    }
    rst_result result =
        rst_output_to_image(job->ctx, writer->out->source, values_of(f, writer->out), &image);
    result = result == RST_OK ? add_picture(job, writer, image.pixels) : result;
    rst_free(job->ctx, image.pixels);
    return result;
}

static rst_result add_json(const render_job *job, output_writer *writer)
{
    const json_view view = {job->plan, job->prefix, job->view, &job->shot, &job->frame};
    TRY(name_output(job, writer->out, add_json_view(job->ctx, writer->out, &view, &writer->json)));
    rst_bytes bytes;
    return writer->out->layout == LAYOUT_LIST && !is_last_view(job)
               ? RST_OK
               : write_encoded(job, writer->out,
                               finish_json(job->ctx, writer->out, &writer->json, &bytes), &bytes);
}

static rst_result add_view(const render_job *job, output_writer *writer)
{
    if (is_json(writer->out->kind)) {
        return add_json(job, writer);
    }
    if (writer->out->is_array) {
        return write_array(job, writer->out);
    }
    return writer->out->kind == OUTPUT_COLOR ? add_picture(job, writer, job->frame.pixels)
                                             : add_false_color(job, writer);
}

/* Flow is measured from the view before. The first view has none, and so no flow. */
static rst_result mark_previous_view(render_job *job)
{
    rst_renderer *renderer = job->loaded->renderer;
    rst_shot before;
    TRY(shot_of_view(&job->plan->views, job->loaded, job->view - (job->view > 0), &before));
    TRY(name_failure(job->loaded, rst_renderer_camera(renderer, &before, &job->previous_camera)));
    job->shot.previous_camera = &job->previous_camera;
    return name_failure(job->loaded, rst_scene_mark_previous(rst_renderer_scene(renderer)));
}

static rst_result draw_view(render_job *job)
{
    loaded_model *loaded = job->loaded;
    TRY(shot_of_view(&job->plan->views, loaded, job->view, &job->shot));
    uint32_t outputs = 0;
    for (size_t i = 0; i < job->plan->output_count; i++) {
        const rst_output_info *source = job->plan->outputs[i].source;
        outputs |= source ? source->bit : 0;
    }
    if (!outputs) {
        return name_failure(loaded,
                            rst_renderer_camera(loaded->renderer, &job->shot, &job->frame.camera));
    }
    job->shot.outputs = outputs;
    TRY(outputs & RST_OUTPUT_FLOW ? mark_previous_view(job) : RST_OK);
    TRY(name_failure(loaded, rst_renderer_draw(loaded->renderer, &job->shot, &job->frame)));
    loaded->blank_views += job->frame.blank;
    const view_plan *views = &job->plan->views;
    return name_failure(loaded, rst_options_check_blank(job->ctx, options_of_view(views, job->view),
                                                        loaded->blank_views, views->count));
}

static rst_result render_views(render_job *job)
{
    for (; job->view < job->plan->views.count; job->view++) {
        TRY(draw_view(job));
        for (size_t i = 0; i < job->plan->output_count; i++) {
            TRY(add_view(job, &job->writers[i]));
        }
    }
    return flush_queue(job->queue);
}

rst_result run_render_job(const plan *wanted, loaded_model *loaded, const char *prefix,
                          const char *stem)
{
    encode_queue queue = {loaded->ctx, stem};
    render_job job = {wanted, loaded, loaded->ctx, prefix, stem, .queue = &queue};
    for (size_t i = 0; i < wanted->output_count; i++) {
        job.writers[i].out = &wanted->outputs[i];
    }
    rst_result result = render_views(&job);
    for (size_t i = 0; i < wanted->output_count; i++) {
        rst_free(job.ctx, job.writers[i].sheet.pixels);
        rst_movie_destroy(job.writers[i].movie);
        release_json(job.ctx, &job.writers[i].json);
    }
    release_queue(&queue);
    return finish_pending_files(job.ctx, result);
}
