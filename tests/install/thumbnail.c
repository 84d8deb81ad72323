/* thumbnail MODEL OUT.png: what `rastrum render` does by default, as a user would write it. */
#include <rastrum/formats.h>
#include <rastrum/rastrum.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    rst_context *ctx = NULL;
    if (argc != 3 || rst_context_create(NULL, &ctx) != RST_OK) {
        return 2;
    }
    rst_model *model = NULL;
    rst_renderer *renderer = NULL;
    rst_frame frame;
    bool failed =
        rst_model_load(ctx, argv[1], NULL, &model) || rst_renderer_create(ctx, model, &renderer) ||
        rst_renderer_draw(renderer, NULL, &frame) ||
        rst_image_save(ctx, argv[2], &(rst_image){frame.width, frame.height, frame.pixels}, NULL);
    if (failed) {
        fprintf(stderr, "%s\n", rst_error_message(ctx));
    }
    rst_renderer_destroy(renderer);
    rst_model_destroy(model);
    rst_context_destroy(ctx);
    return failed;
}
