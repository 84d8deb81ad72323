/* A set of options: which were given, and whether they go together. */
#include "options/options.h"

#include "base/float_mode.h"

const rst_option *rst_option_at(size_t index)
{
    return index < rst_option_count ? &rst_option_table[index] : NULL;
}

static const rst_option *find(const char *name, size_t length)
{
    for (size_t row = 0; row < rst_option_count; row++) {
        const char *known = rst_option_table[row].name;
        size_t i = 0;
        while (i < length && known[i] == (name[i] == '_' ? '-' : name[i])) {
            i++;
        }
        if (i == length && !known[i]) {
            return &rst_option_table[row];
        }
    }
    return NULL;
}

const rst_option *rst_option_find(const char *name)
{
    return name ? find(name, strlen(name)) : NULL;
}

rst_options rst_options_default(void)
{
    return (rst_options){.shot = rst_shot_default(), .elevations = {-90, 90}};
}

static bool is_given(const rst_options *options, const rst_option *option)
{
    const size_t row = (size_t)(option - rst_option_table);
    return options->given[row / 64] >> row % 64 & 1;
}

bool rst_options_given(const rst_options *options, const char *name)
{
    const rst_option *option = rst_option_find(name);
    return options && option && is_given(options, option);
}

static rst_result note_given(rst_options *options, const rst_option *option)
{
    const size_t row = (size_t)(option - rst_option_table);
    const bool given =
        option->type != RST_OPTION_FLAG || *(const bool *)((char *)options + option->offset);
    options->given[row / 64] &= ~((uint64_t)1 << row % 64);
    options->given[row / 64] |= (uint64_t)given << row % 64;
    return RST_OK;
}

static rst_result look_up(rst_context *ctx, const rst_options *options, const char *name,
                          const rst_option **option)
{
    RST_REQUIRE(ctx, options && name, "options or name is NULL");
    *option = rst_option_find(name);
    RST_REQUIRE(ctx, *option, "there is no option '%.100s'", name);
    return RST_OK;
}

rst_result rst_options_set(rst_context *ctx, rst_options *options, const char *name,
                           const char *text)
{
    const rst_option *option;
    RST_TRY(look_up(ctx, options, name, &option));
    RST_TRY(rst_option_parse(ctx, option, options->spelling, text, options));
    return note_given(options, option);
}

rst_result rst_options_set_numbers(rst_context *ctx, rst_options *options, const char *name,
                                   size_t count, const double *numbers)
{
    RST_FLOAT_SCOPE;
    const rst_option *option;
    RST_TRY(look_up(ctx, options, name, &option));
    RST_REQUIRE(ctx, numbers || !count, "numbers is NULL");
    RST_TRY(rst_option_store(ctx, option, options->spelling, count, numbers, options));
    return note_given(options, option);
}

rst_result rst_options_set_camera(rst_context *ctx, rst_options *options,
                                  const rst_frame_camera *camera)
{
    RST_REQUIRE(ctx, options, "options is NULL");
    RST_TRY(rst_frame_camera_check(ctx, camera));
    rst_shot *shot = &options->shot;
    rst_frame_camera sized = *camera;
    if (rst_options_given(options, "size")) {
        RST_TRY(rst_frame_camera_resize(ctx, &sized, shot->width, shot->height));
    }
    shot->aim = RST_AIM_CAMERA;
    shot->camera = sized;
    shot->width = sized.width;
    shot->height = sized.height;
    return note_given(options, rst_option_find("camera"));
}

static rst_result check_exclusions(rst_context *ctx, const rst_options *options,
                                   const rst_option *option)
{
    for (const char *name = option->excludes; name && *name; name += *name == ' ') {
        const size_t length = strcspn(name, " ");
        const rst_option *other = find(name, length);
        RST_REQUIRE(ctx, !other || !is_given(options, other), "%s %s, so it cannot be used with %s",
                    rst_option_spell(option, options->spelling).text, option->because,
                    rst_option_spell(other, options->spelling).text);
        name += length;
    }
    return RST_OK;
}

static rst_spelled spell(const rst_options *options, const char *name)
{
    return rst_option_spell(rst_option_find(name), options->spelling);
}

rst_result rst_options_check(rst_context *ctx, const rst_options *options)
{
    RST_REQUIRE(ctx, options, "options is NULL");
    for (size_t row = 0; row < rst_option_count; row++) {
        if (is_given(options, &rst_option_table[row])) {
            RST_TRY(check_exclusions(ctx, options, &rst_option_table[row]));
        }
    }
    RST_REQUIRE(ctx,
                !options->shot.icon || options->shot.style == RST_STYLE_PALETTE ||
                    !rst_options_given(options, "style"),
                "%s goes only with the palette style", spell(options, "icon").text);
    RST_REQUIRE(ctx, options->elevations[0] <= options->elevations[1],
                "%s must have the lower angle first", spell(options, "elevations").text);
    RST_REQUIRE(ctx, options->random_views || !rst_options_given(options, "elevations"),
                "%s is only for random views; for one angle, use %s",
                spell(options, "elevations").text, spell(options, "elevation").text);
    return RST_OK;
}
