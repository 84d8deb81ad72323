#include "job/render_job.h"

#include "job/encode_queue.h"
#include "job/pending_files.h"
#include "paths.h"

#include <stdlib.h>
#include <string.h>

/* An output, and what it has gathered of the views so far. */
typedef struct output_writer {
    const output *out;
    rst_image sheet;
    rst_movie *movie;
    rst_camera_record *cameras;
    size_t camera_count;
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

static rst_result write_array(const render_job *s, const output *out)
{
    const rst_frame *f = &s->frame;
    const rst_npy_desc arrays[] = {
        [OUTPUT_COLOR] = {RST_NPY_UINT8, f->width, f->height, 4, f->pixels},
        [OUTPUT_DEPTH] = {RST_NPY_FLOAT32, f->width, f->height, 1, f->depth},
        [OUTPUT_NORMALS] = {RST_NPY_FLOAT32, f->width, f->height, 3, f->normals},
        [OUTPUT_IDS] = {RST_NPY_UINT32, f->width, f->height, 1, f->ids},
    };
    rst_bytes bytes;
    return write_encoded(s, out, rst_npy_encode(s->ctx, &arrays[out->kind], &bytes), &bytes);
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
    rst_result result =
        c->out->kind == OUTPUT_DEPTH ? rst_false_color_depth(s->ctx, f->depth, &image)
        : c->out->kind == OUTPUT_IDS ? rst_false_color_ids(s->ctx, f->ids, &image)
                                     : rst_false_color_normals(s->ctx, f->normals, &image);
    result = result == RST_OK ? add_picture(s, c, image.pixels) : result;
    rst_free(s->ctx, image.pixels);
    return result;
}

/* This view's picture, as a path from the folder of the camera file. */
static rst_result name_picture(const render_job *s, const output *out, rst_camera_record *record)
{
    const output *color = s->plan->outputs;
    char picture[PATH_MAX], file[PATH_MAX];
    if (color->kind != OUTPUT_COLOR || strcmp(color->name, "-") == 0) {
        return RST_OK;
    }
    if (file_name(color, s->prefix, s->view, picture) && file_name(out, s->prefix, s->view, file)) {
        record->image = path_from(file, picture);
    }
    return record->image ? RST_OK : fail_errno(s->ctx, out->name, "write");
}

static void forget_cameras(output_writer *c)
{
    while (c->camera_count) {
        free((char *)c->cameras[--c->camera_count].image);
    }
}

static rst_result add_camera(const render_job *s, output_writer *c)
{
    const bool is_list = c->out->layout == LAYOUT_LIST, is_nerf = c->out->kind == OUTPUT_TRANSFORMS;
    if (!c->cameras) {
        c->cameras = rst_alloc(s->ctx, is_list ? s->plan->views.count : 1, sizeof *c->cameras);
    }
    if (!c->cameras) {
        return name_output(s, c->out, fail_memory(s->ctx));
    }
    rst_camera_record *record = &c->cameras[c->camera_count++];
    *record = (rst_camera_record){s->frame.camera, s->shot.pose.animation, s->shot.pose.time};
    TRY(is_nerf ? name_picture(s, c->out, record) : RST_OK);
    if (is_list && !is_last_view(s)) {
        return RST_OK;
    }
    const rst_camera_file_kind kind = is_nerf   ? RST_CAMERA_FILE_NERF
                                      : is_list ? RST_CAMERA_FILE_LIST
                                                : RST_CAMERA_FILE_ONE;
    rst_bytes bytes;
    const rst_result encoded =
        rst_cameras_encode(s->ctx, kind, c->camera_count, c->cameras, &bytes);
    forget_cameras(c);
    return write_encoded(s, c->out, encoded, &bytes);
}

static rst_result add_view(const render_job *s, output_writer *c)
{
    if (holds_cameras(c->out->kind)) {
        return add_camera(s, c);
    }
    if (c->out->is_array) {
        return write_array(s, c->out);
    }
    return c->out->kind == OUTPUT_COLOR ? add_picture(s, c, s->frame.pixels)
                                        : add_false_color(s, c);
}

static rst_result draw_view(render_job *s)
{
    static const uint32_t needs[OUTPUT_COUNT] = {RST_OUTPUT_COLOR, RST_OUTPUT_DEPTH,
                                                 RST_OUTPUT_NORMALS, RST_OUTPUT_IDS};
    loaded_model *loaded = s->loaded;
    TRY(shot_of_view(&s->plan->views, loaded, s->view, &s->shot));
    uint32_t outputs = 0;
    for (size_t i = 0; i < s->plan->output_count; i++) {
        outputs |= needs[s->plan->outputs[i].kind];
    }
    if (!outputs) {
        return name_failure(loaded,
                            rst_renderer_camera(loaded->renderer, &s->shot, &s->frame.camera));
    }
    s->shot.outputs = outputs;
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
        forget_cameras(&s.writers[i]);
        rst_free(s.ctx, s.writers[i].cameras);
    }
    release_queue(&queue);
    return finish_pending_files(s.ctx, result);
}
