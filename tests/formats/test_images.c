#include "formats/models.h"

#include <jpeglib.h>
#include <libdeflate.h>
#include <spng.h>
#include <webp/demux.h>

static test_random generator = {1};

static uint8_t random_byte(void)
{
    uint32_t state = random_bits(&generator);
    return (uint8_t)(state >> 24);
}

static uint8_t *put_chunk(uint8_t *at, const char *type, const void *data, size_t size)
{
    memcpy(at, &(uint32_t){__builtin_bswap32((uint32_t)size)}, 4);
    memcpy(at + 4, type, 4);
    memcpy(at + 8, data, size);
    memcpy(at + 8 + size, &(uint32_t){__builtin_bswap32(libdeflate_crc32(0, at + 4, 4 + size))}, 4);
    return at + 12 + size;
}

/* Noise under random filters, in chunks of random lengths. */
static size_t make_png(uint8_t width, uint8_t height, uint8_t color_type, uint8_t *file)
{
    static uint8_t rows[300000];
    static uint8_t packed[300000];
    static const size_t channels[] = {1, 0, 3, 1, 2, 0, 4};
    size_t row = 1 + width * channels[color_type];
    uint8_t range = height % 2 ? 255 : 1; /* small steps make Paeth's ties */
    for (size_t i = 0; i < row * height + 1024; i++) {
        rows[i] = i % row ? random_byte() & range : random_byte() % 5;
    }
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t size = libdeflate_zlib_compress(compressor, rows, row * height, packed, sizeof packed);
    libdeflate_free_compressor(compressor);
    memcpy(file, (uint8_t[]){0x89, 'P', 'N', 'G', 13, 10, 26, 10}, 8);
    uint8_t *at = put_chunk(file + 8, "IHDR",
                            (uint8_t[13]){0, 0, 0, width, 0, 0, 0, height, 8, color_type}, 13);
    if (color_type == 3) {
        at = put_chunk(put_chunk(at, "PLTE", rows, 768), "tRNS", rows + 768, 100);
    }
    for (size_t done = 0, step = 0; done < size; done += step) {
        step = 1 + random_byte() * (done < 8 ? 0 : 8);
        at = put_chunk(at, "IDAT", packed + done, step < size - done ? step : size - done);
    }
    return (size_t)(put_chunk(at, "IEND", "", 0) - file);
}

static void expect_spng_reads(const uint8_t *file, size_t size, const rst_image *image)
{
    static uint8_t wanted[256 * 256 * 4];
    spng_ctx *png = spng_ctx_new(0);
    spng_set_png_buffer(png, file, size);
    int error = spng_decode_image(png, wanted, sizeof wanted, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS);
    spng_ctx_free(png);
    CHECK(!error && memcmp(wanted, image->pixels, (size_t)image->width * image->height * 4) == 0,
          "%dx%d, colour type %d: %s", image->width, image->height, file[25], spng_strerror(error));
}

TEST(png_is_read_as_libspng_reads_it_on_every_path)
{
    static uint8_t file[400000];
    static const uint8_t sizes[][2] = {{1, 1}, {2, 70}, {17, 33}, {64, 32}, {255, 97}, {131, 64}};
    static const uint8_t color_types[] = {0, 2, 3, 4, 6};
    test_path paths[TEST_MAX_PATHS];
    for (size_t p = test_paths(paths); p-- > 0;) {
        rst_context *on_path = test_context(paths[p]);
        for (size_t i = 0; i < COUNT(sizes) * COUNT(color_types); i++) {
            const uint8_t *size = sizes[i / COUNT(color_types)];
            size_t length = make_png(size[0], size[1], color_types[i % COUNT(color_types)], file);
            rst_image image;
            CHECK_OK(on_path, rst_image_decode(on_path, file, length, &image));
            expect_spng_reads(file, length, &image);
            rst_free(on_path, image.pixels);
        }
        rst_context_destroy(on_path);
    }
}

static rst_image gradient(void)
{
    static uint8_t pixels[48][64][4];
    for (int i = 0; i < 48 * 64; i++) {
        memcpy(pixels[i / 64][i % 64],
               (uint8_t[]){(uint8_t)(i % 64 * 4), (uint8_t)(i / 64 * 5), 90, i / 64 < 40 ? 255 : 0},
               4);
    }
    return (rst_image){64, 48, pixels[0][0]};
}

TEST(what_is_written_is_read_back)
{
    rst_image image = gradient();
    static const char *const paths[] = {"a.png", "a.WEBP", "a.jpeg"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        rst_image back;
        CHECK_OK(ctx, rst_image_save(ctx, paths[i], &image, NULL));
        CHECK_OK(ctx, rst_image_load(ctx, paths[i], &back));
        for (size_t k = 0; k < 48 * 64 * 4; k++) {
            bool jpeg = i == 2;
            int wanted = jpeg && !image.pixels[k | 3] ? 255 : image.pixels[k];
            CHECK(abs(back.pixels[k] - wanted) <= (jpeg ? 4 : 0), "%s, byte %zu", paths[i], k);
        }
        rst_free(ctx, back.pixels);
    }
    rst_bytes png = read_file("a.png");
    expect_spng_reads(png.data, png.size, &image);
    CHECK(memcmp(read_file("a.WEBP").data + 8, "WEBP", 4) == 0, "by extension");
    CHECK(rst_image_save(ctx, "a.gif", &image, NULL) == RST_ERR_UNSUPPORTED, "unknown extension");
}

TEST(a_cut_image_is_refused)
{
    rst_image image = gradient();
    for (rst_image_format format = RST_IMAGE_PNG; format <= RST_IMAGE_WEBP; format++) {
        rst_bytes file;
        CHECK_OK(ctx, rst_image_encode(ctx, &image, &(rst_encode_desc){format}, &file));
        for (size_t size = 0; size + 16 < file.size; size++) {
            rst_image back;
            CHECK(rst_image_decode(ctx, file.data, size, &back) != RST_OK, "format %d, cut to %zu",
                  format, size);
        }
        rst_free(ctx, file.data);
    }
}

static void write_progressive_jpeg(const char *path, const rst_image *image)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    FILE *file = fopen(path, "wb");
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = (JDIMENSION)image->width;
    jpeg.image_height = (JDIMENSION)image->height;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_EXT_RGBA;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 98, TRUE);
    jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (size_t y = 0; y < jpeg.image_height; y++) {
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){image->pixels + y * jpeg.image_width * 4}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    fclose(file);
}

TEST(a_jpeg_texture_has_halves)
{
    rst_image image = gradient();
    write_progressive_jpeg("a.jpg", &image);
    write_text("a.mtl", "newmtl a\nmap_Kd a.jpg");
    int step = 1;
    for (const rst_model_image *level = load_text("mtllib a.mtl\nusemtl a\nv 0 0 0\np 1")->images;
         level; level = level->half, step *= 2) {
        CHECK(level->width * step == 64 && level->height * step == 48 && level->opaque, "1/%d",
              step);
        const uint8_t *pixels = decode(level);
        for (int i = 0; i < level->width * level->height; i++) {
            int mean = i % level->width * step * 4 + (step - 1) * 2;
            CHECK(abs(pixels[4 * i] - mean) <= 6, "1/%d, pixel %d: %d, not %d", step, i,
                  pixels[4 * i], mean);
        }
    }
    CHECK(step == 16, "three halves");
}

TEST(tga_and_bmp_are_read_top_row_first_and_refused_when_cut)
{
    static const uint8_t tga[] = {[2] = 2, [12] = 1, [14] = 2, [16] = 24, 0, 3, 2, 1, 6, 5, 4};
    static const uint8_t bmp[] = {'B',      'M',      62,        [10] = 54, [14] = 40, [18] = 1,
                                  [22] = 2, [26] = 1, [28] = 24, [54] = 3,  2,         1,
                                  0,        6,        5,         4,         0};
    for (int i = 0; i < 2; i++) {
        rst_image image;
        CHECK_OK(ctx, rst_image_decode(ctx, i ? bmp : tga, i ? sizeof bmp : sizeof tga, &image));
        assert_memory_equal(image.pixels, ((uint8_t[]){4, 5, 6, 255, 1, 2, 3, 255}), 8);
        rst_free(ctx, image.pixels);
        size_t without_last_pixel = i ? sizeof bmp - 3 : sizeof tga - 2;
        assert_int_equal(rst_image_decode(ctx, i ? bmp : tga, without_last_pixel, &image),
                         RST_ERR_FORMAT);
    }
}

TEST(a_movie_holds_its_frames_and_keeps_time)
{
    uint8_t frames[3][8] = {
        {9, 0, 0, 255, 0, 9, 0, 255}, {0, 0, 0, 0, 0, 9, 0, 128}, {1, 2, 3, 255}};
    rst_movie *movie = NULL;
    rst_bytes file;
    CHECK_OK(ctx, rst_movie_create(ctx, &(rst_movie_desc){2, 1, 30}, &movie));
    for (int i = 0; i < 3; i++) {
        CHECK_OK(ctx, rst_movie_add(movie, &(rst_image){2, 1, frames[i]}));
    }
    CHECK_OK(ctx, rst_movie_finish(movie, &file));
    rst_movie_destroy(movie);
    WebPAnimDecoder *decoder = WebPAnimDecoderNew(&(WebPData){file.data, file.size}, NULL);
    for (int i = 0; i < 3; i++) {
        uint8_t *pixels = NULL;
        int end = 0;
        CHECK(WebPAnimDecoderGetNext(decoder, &pixels, &end) &&
                  end == lround((i + 1) * 1000.0 / 30),
              "frame %d", i);
        assert_memory_equal(pixels, frames[i], 8);
    }
    WebPAnimDecoderDelete(decoder);
    rst_free(ctx, file.data);
}

TEST(an_array_has_numpy_s_layout)
{
    const float padded[2][4] = {{1, 2, 3, -1}, {4, 5, 6, -1}};
    CHECK_OK(ctx,
             rst_npy_save(ctx, "a.npy",
                          &(rst_npy_desc){RST_NPY_FLOAT32, 1, 2, 3, padded, sizeof padded[0]}));
    rst_bytes file = read_file("a.npy");
    const char header[] =
        "\x93NUMPY\1\0v\0{'descr': '<f4', 'fortran_order': False, 'shape': (2, 1, 3), }  ";
    CHECK(file.size == 128 + 24 && file.data[127] == '\n', "size");
    assert_memory_equal(file.data, header, sizeof header - 1);
    assert_memory_equal(file.data + 128, ((float[]){1, 2, 3, 4, 5, 6}), 24);
}

TEST(a_png_may_have_any_number_of_other_chunks)
{
    static uint8_t plain[4096];
    static uint8_t file[4096 + 3000 * 16];
    size_t size = make_png(5, 4, 3, plain);
    uint8_t *at = (uint8_t *)memcpy(file, plain, 33) + 33; /* the signature and IHDR */
    for (int i = 0; i < 3000; i++) {
        at = put_chunk(at, i % 3 == 0 ? "tEXt" : i % 3 == 1 ? "zTXt" : "iCCP", "k\0vv", 4);
    }
    memcpy(at, plain + 33, size - 33);
    rst_image image;
    CHECK_OK(ctx, rst_image_decode(ctx, file, (size_t)(at - file) + size - 33, &image));
    expect_spng_reads(plain, size, &image);
    rst_free(ctx, image.pixels);
}

TEST(an_index_past_a_bmps_palette_is_black)
{
    static const uint8_t file[62] = {'B',      'M',      [10] = 58, [14] = 40, [18] = 2,
                                     [22] = 1, [26] = 1, [28] = 8,  [54] = 3,  2,
                                     1,        0,        0,         200};
    rst_image image;
    CHECK_OK(ctx, rst_image_decode(ctx, file, sizeof file, &image));
    assert_memory_equal(image.pixels, ((uint8_t[]){1, 2, 3, 255, 0, 0, 0, 255}), 8);
    rst_free(ctx, image.pixels);
    assert_int_equal(rst_image_decode(ctx, file, sizeof file - 3, &image), RST_ERR_FORMAT);
}

TEST(run_length_bmp_has_runs_literals_and_jumps)
{
    /* From the bottom: a run of two and three literals; then a jump of three, and a run of two. */
    static const uint8_t codes[2][20] = {
        {2, 1, 0, 3, 2, 0, 1, 0, 0, 0, 0, 2, 3, 0, 2, 2, 0, 1},
        {2, 0x11, 0, 3, 0x20, 0x10, 0, 0, 0, 2, 3, 0, 2, 0x22, 0, 1}};
    static const uint8_t reds[] = {3, 3, 3, 30, 30, 20, 20, 30, 3, 20};
    for (int nibbles = 0; nibbles < 2; nibbles++) {
        uint8_t file[86] = {'B',
                            'M',
                            [10] = 66,
                            [14] = 40,
                            [18] = 5,
                            [22] = 2,
                            [26] = 1,
                            [28] = nibbles ? 4 : 8,
                            [30] = nibbles ? 2 : 1,
                            [54] = 1,
                            2,
                            3,
                            0,
                            0,
                            0,
                            20,
                            0,
                            0,
                            0,
                            30};
        memcpy(file + 66, codes[nibbles], sizeof *codes);
        rst_image image;
        CHECK_OK(ctx, rst_image_decode(ctx, file, sizeof file, &image));
        for (size_t i = 0; i < COUNT(reds); i++) {
            CHECK(image.pixels[4 * i] == reds[i] && image.pixels[4 * i + 3] == 255 &&
                      image.pixels[2] == 1,
                  "pixel %zu", i);
        }
        rst_free(ctx, image.pixels);
        for (size_t size = 2; size < 80; size++) {
            CHECK(rst_image_decode(ctx, file, size, &image) == RST_ERR_FORMAT, "cut to %zu", size);
        }
    }
}

TEST(sixty_five_large_textures_are_within_the_default_limits)
{
    static uint8_t tga[18 + 4096 * 32 * 4] = {[2] = 10, [13] = 16, [15] = 16, [16] = 24};
    static char library[65 * 32];
    static char obj[65 * 32 + 64] = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n";
    memset(tga + 18, 0xff, sizeof tga - 18); /* runs of 128 white pixels */
    for (int i = 0; i < 65; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d.tga", i);
        write_file(name, tga, sizeof tga);
        sprintf(library + strlen(library), "newmtl m%d\nmap_Kd %s\n", i, name);
        sprintf(obj + strlen(obj), "usemtl m%d\nf 1 2 3\n", i);
    }
    write_text("a.mtl", library);
    const rst_model *model = load_text(obj);
    CHECK(model->image_count == 65 && model->images[64].height == 4096 && !model->warning_count,
          "images");
}

TEST(an_os2_bmp_has_a_short_header_and_three_bytes_for_a_colour)
{
    static const uint8_t file[36] = {'B',      'M',      [10] = 32, [14] = 12, [18] = 2,
                                     [20] = 1, [22] = 1, [24] = 1,  [26] = 3,  2,
                                     1,        6,        5,         4,         0x80};
    rst_image image;
    CHECK_OK(ctx, rst_image_decode(ctx, file, sizeof file, &image));
    assert_memory_equal(image.pixels, ((uint8_t[]){4, 5, 6, 255, 1, 2, 3, 255}), 8);
    rst_free(ctx, image.pixels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(png_is_read_as_libspng_reads_it_on_every_path),
        FORMAT_TEST(what_is_written_is_read_back),
        FORMAT_TEST(a_cut_image_is_refused),
        FORMAT_TEST(a_jpeg_texture_has_halves),
        FORMAT_TEST(tga_and_bmp_are_read_top_row_first_and_refused_when_cut),
        FORMAT_TEST(a_movie_holds_its_frames_and_keeps_time),
        FORMAT_TEST(an_array_has_numpy_s_layout),
        FORMAT_TEST(a_png_may_have_any_number_of_other_chunks),
        FORMAT_TEST(an_index_past_a_bmps_palette_is_black),
        FORMAT_TEST(run_length_bmp_has_runs_literals_and_jumps),
        FORMAT_TEST(sixty_five_large_textures_are_within_the_default_limits),
        FORMAT_TEST(an_os2_bmp_has_a_short_header_and_three_bytes_for_a_colour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
