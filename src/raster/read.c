/* Reading planes back out of the tiles. */
#include "raster/raster.h"

typedef struct plane_reader {
    const raster_device *raster;
    bool is_depth;
    const uint32_t *first; /* the plane's vector in the first block of the first tile */
    size_t planes;         /* vectors in a block */
    size_t components;
    char *out;
} plane_reader;

static void read_tile_row(const plane_reader *reader, size_t tile, int32_t y,
                          uint32_t row[TILE_SIZE * RST_EXTRA_OUTPUTS])
{
    const tile_contents *contents = &reader->raster->contents[tile];
    if (reader->is_depth ? contents->depth_is_clear : contents->color_is_clear) {
        uint32_t cleared = reader->is_depth ? rst_float_bits(contents->depth) : 0;
        for (size_t i = 0; i < TILE_SIZE * reader->components; i++) {
            row[i] = cleared;
        }
        return;
    }
    size_t height = (size_t)reader->raster->kernels->block_height;
    size_t lanes = 4 * height;
    const uint32_t *block =
        reader->first + (tile * TILE_PIXELS + y / height * height * TILE_SIZE) * reader->planes +
        y % height * 4;
    for (size_t x = 0; x < TILE_SIZE; x += 4, block += lanes * reader->planes) {
        if (reader->components == 1) {
            memcpy(row + x, block, 4 * sizeof *row);
            continue;
        }
        for (size_t i = 0; i < 4 * RST_EXTRA_OUTPUTS; i++) {
            row[x * RST_EXTRA_OUTPUTS + i] =
                block[i % RST_EXTRA_OUTPUTS * lanes + i / RST_EXTRA_OUTPUTS];
        }
    }
}

static void read_tile(void *argument, size_t tile, int worker)
{
    (void)worker;
    const plane_reader *reader = argument;
    const raster_device *raster = reader->raster;
    int32_t left = (int32_t)(tile % raster->tiles_across) * TILE_SIZE;
    int32_t top = (int32_t)(tile / raster->tiles_across) * TILE_SIZE;
    size_t pixel_bytes = reader->components * sizeof(uint32_t);
    for (int32_t y = 0; y < RST_MIN(TILE_SIZE, raster->desc.height - top); y++) {
        uint32_t row[TILE_SIZE * RST_EXTRA_OUTPUTS];
        read_tile_row(reader, tile, y, row);
        memcpy(reader->out + ((size_t)(top + y) * raster->desc.width + left) * pixel_bytes, row,
               RST_MIN(TILE_SIZE, raster->desc.width - left) * pixel_bytes);
    }
}

rst_result rst_raster_read(const rst_device *device, rst_plane plane, void *out)
{
    if (!device) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(device->ctx, device->waves && out,
                "rst_raster_read needs a raster device and a place for the plane");
    RST_REQUIRE(device->ctx, !device->owner, "planes cannot be read during a pass");
    const raster_device *raster = device->desc.user;
    RST_REQUIRE(device->ctx, (plane & (plane - 1)) == 0 && plane & raster->desc.planes,
                "plane %d is not one of those that the device was made with", (int)plane);

    size_t lanes = 4 * (size_t)raster->kernels->block_height;
    plane_reader reader = {.raster = raster,
                           .is_depth = plane == RST_PLANE_DEPTH,
                           .components = plane == RST_PLANE_EXTRA ? RST_EXTRA_OUTPUTS : 1,
                           .out = out};
    if (reader.is_depth) {
        reader.planes = (size_t)raster->samples;
        reader.first = (const uint32_t *)raster->depths + (reader.planes - 1) * lanes;
    } else {
        int output = plane == RST_PLANE_DISTANCE ? raster->distance_output
                     : plane == RST_PLANE_ID     ? raster->id_output
                                                 : raster->extra_output;
        reader.planes = (size_t)raster->output_count;
        reader.first = raster->outputs + output * lanes;
    }
    rst_parallel_for(device->ctx, (size_t)raster->tiles_across * raster->tiles_down, read_tile,
                     &reader);
    return RST_OK;
}
