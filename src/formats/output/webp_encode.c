/* Writes WebP, still and animated. */
#include "base/float_mode.h"
#include "formats/output/output.h"

#if RST_WITH_WEBP

#include <webp/encode.h>
#include <webp/mux.h>

enum {
    MOST_QUEUED = 64,
    QUEUED_A_THREAD = 4, /* frames differ in cost, and this evens it out */
    MOST_QUEUED_PIXELS = 32 << 20,
};

typedef struct queued_frame {
    uint8_t *pixels; /* kept for the next frame */
    rst_bytes still;
    rst_result result;
} queued_frame;

/* Each frame is a still picture of its own, so a queue of them is encoded side by side. */
struct rst_movie {
    rst_context *ctx;
    rst_movie_desc desc;
    WebPMux *mux; /* NULL once finished */
    int frames;   /* in the mux */
    size_t queued, capacity;
    queued_frame queue[MOST_QUEUED];
};

static rst_result refuse_version(rst_context *ctx)
{
    return rst_fail(ctx, RST_ERR_UNSUPPORTED, "libwebp is not the version we were built for");
}

static bool configure(WebPConfig *config, int quality)
{
    if (!WebPConfigInit(config)) {
        return false;
    }
    config->quality = (float)quality;
    config->method = 2;
    config->exact = !quality; /* keeps the colour of clear pixels */
    return quality || WebPConfigLosslessPreset(config, 1);
}

rst_result rst_encode_webp(rst_context *ctx, const rst_image *image, int quality, rst_bytes *out)
{
    RST_FLOAT_SCOPE;
    if (image->width > WEBP_MAX_DIMENSION || image->height > WEBP_MAX_DIMENSION) {
        return rst_fail(ctx, RST_ERR_LIMIT, "WebP holds at most %d pixels a side",
                        WEBP_MAX_DIMENSION);
    }
    WebPConfig config;
    WebPPicture picture;
    if (!configure(&config, quality) || !WebPPictureInit(&picture)) {
        return refuse_version(ctx);
    }
    WebPMemoryWriter writer;
    WebPMemoryWriterInit(&writer);
    picture.use_argb = 1;
    picture.width = image->width;
    picture.height = image->height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &writer;
    bool encoded = WebPPictureImportRGBA(&picture, image->pixels, (int)image->row_bytes) &&
                   WebPEncode(&config, &picture);
    rst_result result =
        encoded ? rst_copy_bytes(ctx, writer.mem, writer.size, out) : rst_out_of_memory(ctx);
    WebPPictureFree(&picture);
    WebPMemoryWriterClear(&writer);
    return result;
}

rst_result rst_movie_create(rst_context *ctx, const rst_movie_desc *desc, rst_movie **out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && desc, "ctx or desc is NULL");
    RST_REQUIRE(ctx,
                desc->width > 0 && desc->height > 0 && desc->width <= WEBP_MAX_DIMENSION &&
                    desc->height <= WEBP_MAX_DIMENSION,
                "a movie's sides go from 1 to %d pixels", WEBP_MAX_DIMENSION);
    double rate = desc->frames_per_second == 0 ? 25 : desc->frames_per_second;
    RST_REQUIRE(ctx, rate >= 0.001 && rate <= 1000, "frames_per_second is not 0.001 to 1000");
    RST_REQUIRE(ctx, desc->quality >= 0 && desc->quality <= 100, "quality is not 1 to 100");
    rst_movie *movie = rst_alloc(ctx, 1, sizeof *movie);
    if (!movie) {
        return rst_out_of_memory(ctx);
    }
    *movie = (rst_movie){ctx, *desc, WebPMuxNew()};
    movie->desc.frames_per_second = rate;
    const size_t threads = (size_t)rst_context_threads(ctx);
    const size_t fitting = MOST_QUEUED_PIXELS / ((size_t)desc->width * (size_t)desc->height);
    movie->capacity =
        RST_CLAMP(threads > 1 ? RST_MIN(QUEUED_A_THREAD * threads, fitting) : 1, 1, MOST_QUEUED);
    const WebPMuxAnimParams clear_and_endless = {0};
    if (!movie->mux || WebPMuxSetAnimationParams(movie->mux, &clear_and_endless) != WEBP_MUX_OK) {
        rst_movie_destroy(movie);
        return rst_out_of_memory(ctx);
    }
    *out = movie;
    return RST_OK;
}

void rst_movie_destroy(rst_movie *movie)
{
    if (movie) {
        for (size_t i = 0; i < MOST_QUEUED; i++) {
            rst_free(movie->ctx, movie->queue[i].pixels);
            rst_free(movie->ctx, movie->queue[i].still.data);
        }
        WebPMuxDelete(movie->mux);
        rst_free(movie->ctx, movie);
    }
}

/* Rounding each start, not each duration, keeps a long movie on time. */
static int64_t start_milliseconds(const rst_movie *movie, int frame)
{
    return (int64_t)(frame * 1000.0 / movie->desc.frames_per_second + 0.5);
}

static void encode_queued(void *argument, size_t index, int worker)
{
    (void)worker;
    rst_movie *movie = argument;
    queued_frame *frame = &movie->queue[index];
    const rst_movie_desc *desc = &movie->desc;
    const rst_image image = {desc->width, desc->height, frame->pixels, 4 * (size_t)desc->width};
    if (!frame->still.data) {
        frame->result = rst_encode_webp(movie->ctx, &image, desc->quality, &frame->still);
    }
}

static bool push_frame(rst_movie *movie, rst_bytes still)
{
    const WebPMuxFrameInfo info = {
        .bitstream = {still.data, still.size},
        .duration = (int)(start_milliseconds(movie, movie->frames + 1) -
                          start_milliseconds(movie, movie->frames)),
        .id = WEBP_CHUNK_ANMF,
        .blend_method = WEBP_MUX_NO_BLEND,
    };
    const bool pushed = WebPMuxPushFrame(movie->mux, &info, 1) == WEBP_MUX_OK;
    movie->frames += pushed;
    return pushed;
}

/* After a failure, the frames that did not reach the mux are still queued. */
static rst_result flush_queue(rst_movie *movie)
{
    rst_parallel_for(movie->ctx, movie->queued, encode_queued, movie);
    while (movie->queued) {
        const queued_frame first = movie->queue[0];
        if (first.result != RST_OK || !push_frame(movie, first.still)) {
            return first.result == RST_ERR_UNSUPPORTED ? refuse_version(movie->ctx)
                                                       : rst_out_of_memory(movie->ctx);
        }
        rst_free(movie->ctx, first.still.data);
        memmove(movie->queue, movie->queue + 1, --movie->queued * sizeof first);
        movie->queue[movie->queued] = (queued_frame){first.pixels};
    }
    return RST_OK;
}

rst_result rst_movie_add(rst_movie *movie, const rst_image *frame)
{
    RST_FLOAT_SCOPE;
    rst_context *ctx = movie ? movie->ctx : NULL;
    RST_REQUIRE(ctx, movie && movie->mux, "the movie is NULL or finished");
    rst_image checked;
    RST_TRY(rst_image_check(ctx, frame, &checked));
    RST_REQUIRE(ctx, checked.width == movie->desc.width && checked.height == movie->desc.height,
                "the frame is not of the movie's size");
    RST_TRY(movie->queued == movie->capacity ? flush_queue(movie) : RST_OK);
    queued_frame *last = &movie->queue[movie->queued];
    if (!last->pixels) {
        last->pixels = rst_alloc(ctx, (size_t)checked.width * (size_t)checked.height, 4);
    }
    if (!last->pixels) {
        return rst_out_of_memory(ctx);
    }
    movie->queued++;
    return rst_sheet_place(ctx, &(rst_image){checked.width, checked.height, last->pixels}, 0,
                           frame);
}

rst_result rst_movie_finish(rst_movie *movie, rst_bytes *out)
{
    rst_context *ctx = movie ? movie->ctx : NULL;
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_bytes){0};
    RST_REQUIRE(ctx, movie && movie->mux && (movie->frames || movie->queued),
                "the movie is NULL, empty or finished");
    RST_FLOAT_SCOPE;
    RST_TRY(flush_queue(movie));
    WebPData file = {0};
    rst_result result = WebPMuxAssemble(movie->mux, &file) == WEBP_MUX_OK
                            ? rst_copy_bytes(ctx, file.bytes, file.size, out)
                            : rst_out_of_memory(ctx);
    WebPDataClear(&file);
    WebPMuxDelete(movie->mux);
    movie->mux = NULL;
    return result;
}

#else

static rst_result refuse(rst_context *ctx)
{
    return rst_fail(ctx, RST_ERR_UNSUPPORTED, "this build has no WebP; it needs libwebp");
}

rst_result rst_encode_webp(rst_context *ctx, const rst_image *image, int quality, rst_bytes *out)
{
    (void)image, (void)quality, (void)out;
    return refuse(ctx);
}

rst_result rst_movie_create(rst_context *ctx, const rst_movie_desc *desc, rst_movie **out)
{
    RST_REQUIRE(ctx, desc && out, "desc or out is NULL");
    *out = NULL;
    return refuse(ctx);
}

void rst_movie_destroy(rst_movie *movie)
{
    (void)movie;
}

rst_result rst_movie_add(rst_movie *movie, const rst_image *frame)
{
    (void)movie, (void)frame;
    return RST_ERR_ARGUMENT;
}

rst_result rst_movie_finish(rst_movie *movie, rst_bytes *out)
{
    (void)movie;
    RST_REQUIRE(NULL, out, "out is NULL");
    *out = (rst_bytes){0};
    return RST_ERR_ARGUMENT;
}

#endif
