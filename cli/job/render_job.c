#include "job/render_job.h"

#include "job/encode_queue.h"
#include "job/false_color.h"
#include "job/pending_files.h"

#include <stdlib.h>
#include <string.h>

/* An output, and what it has gathered of the views so far. */
typedef struct output_writer {
    const output *out;
    rst_image sheet;
    rst_movie *movie;
    cJSON *cameras;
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

/* Its pixels stay NULL if memory ran out. */
static void start_sheet(const render_job *s, output_writer *c)
{
    rst_image *sheet = &c->sheet;
    *sheet = (rst_image){s->plan->columns * s->frame.width, s->plan->rows * s->frame.height};
    const size_t count = (size_t)sheet->width * (size_t)sheet->height;
    sheet->pixels = rst_alloc(s->ctx, count, 4);
    if (!sheet->pixels) {
        return;
    }
    const uint32_t argb = c->out->kind == OUTPUT_COLOR ? s->shot.background : 0;
    const uint8_t gap[4] = {(uint8_t)(argb >> 16), (uint8_t)(argb >> 8), (uint8_t)argb,
                            (uint8_t)(argb >> 24)};
    for (size_t i = count - (size_t)sheet->width * (size_t)s->frame.height; i < count; i++) {
        memcpy(sheet->pixels + 4 * i, gap, 4);
    }
}

static rst_result add_to_sheet(const render_job *s, output_writer *c, const rst_image *image)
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
    return is_last_view(s) ? write_picture(s, c->out, &c->sheet) : RST_OK;
}

static rst_result add_to_movie(const render_job *s, output_writer *c, const rst_image *image)
{
    if (!c->movie) {
        const rst_movie_desc desc = {image->width, image->height,
                                     views_per_second(&s->plan->views, &s->shot),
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
    static void (*const converters[])(const rst_frame *,
                                      uint8_t *) = {[OUTPUT_DEPTH] = false_color_depth,
                                                    [OUTPUT_NORMALS] = false_color_normals,
                                                    [OUTPUT_IDS] = false_color_ids};
    uint8_t *pixels = rst_alloc(s->ctx, (size_t)s->frame.width * (size_t)s->frame.height, 4);
    if (!pixels) {
        return name_output(s, c->out, fail_memory(s->ctx));
    }
    converters[c->out->kind](&s->frame, pixels);
    rst_result result = add_picture(s, c, pixels);
    rst_free(s->ctx, pixels);
    return result;
}

static rst_result add_camera(const render_job *s, output_writer *c)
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
    rst_result result = text ? write_output(s, c->out, (rst_bytes){(uint8_t *)text, strlen(text)})
                             : name_output(s, c->out, fail_memory(s->ctx));
    free(text);
    return result;
}

static rst_result add_view(const render_job *s, output_writer *c)
{
    if (c->out->kind == OUTPUT_CAMERA) {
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
    if (loaded->blank_views == s->plan->views.count && s->shot.aim == RST_AIM_FIT) {
        return rst_fail(s->ctx, RST_ERR_FORMAT,
                        "%s: nothing is visible: the geometry is transparent, has no area or is "
                        "seen edge-on",
                        loaded->path);
    }
    return RST_OK;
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
        cJSON_Delete(s.writers[i].cameras);
    }
    release_queue(&queue);
    return finish_pending_files(s.ctx, result);
}
