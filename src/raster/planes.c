/* Copies between the planes and the caller's memory, outside a pass. */
#include "raster/raster.h"

typedef struct copy_job {
    const raster_device *raster;
    plane_copy copy;
    rst_rect tiles;
} copy_job;

static void copy_tile(void *argument, size_t index, int worker)
{
    const copy_job *job = argument;
    const int across = job->tiles.right - job->tiles.left;
    job->raster->kernels->copy_plane(job->raster->workers[worker].tile_scratch,
                                     job->tiles.left + (int)index % across,
                                     job->tiles.top + (int)index / across, &job->copy);
}

static rst_result copy_plane(const rst_device *device, rst_plane plane, plane_copy copy)
{
    rst_context *ctx = device->ctx;
    raster_device *raster = device->desc.user;
    const raster_target *target = &raster->target;
    RST_REQUIRE(ctx, copy.rows.start, "a plane needs a place for its values");
    RST_REQUIRE(ctx, !device->owner || raster->is_flushed,
                "planes cannot be read or written during a pass");
    const bool is_known = plane && (uint32_t)plane < 1u << PLANE_COUNT && !(plane & (plane - 1));
    copy.plane = is_known ? &target->planes[__builtin_ctz(plane)] : NULL;
    RST_REQUIRE(ctx, copy.plane && copy.plane->count && target->persists[copy.plane->buffer],
                "plane %d is not one of those that the device keeps", (int)plane);

    const rst_rect area = copy.area;
    RST_REQUIRE(ctx,
                area.left >= 0 && area.top >= 0 && area.left <= area.right &&
                    area.top <= area.bottom && area.right <= target->desc.width &&
                    area.bottom <= target->desc.height,
                "the area (%d, %d) to (%d, %d) is not within the target", area.left, area.top,
                area.right, area.bottom);
    const ptrdiff_t row_bytes = (ptrdiff_t)(area.right - area.left) * copy.plane->count * 4;
    const ptrdiff_t given = copy.rows.row_bytes ? copy.rows.row_bytes : row_bytes;
    RST_REQUIRE(ctx, given >= row_bytes || given <= -row_bytes,
                "row_bytes is %td, but the area's rows take %td", given, row_bytes);
    copy.rows = (raster_rows){copy.rows.start, given, area.left, area.top};

    if (copy.writes_plane) {
        raster->is_used[copy.plane->buffer] = true;
        RST_TRY(rst_raster_reserve_samples(raster));
    }
    copy_job job = {raster, copy, tiles_under(area)};
    rst_parallel_for(ctx, rst_rect_is_empty(area) ? 0 : rect_area(job.tiles), copy_tile, &job);
    return RST_OK;
}

rst_result rst_raster_read(const rst_device *device, rst_plane plane, void *out)
{
    const raster_device *raster = rst_raster_of(device, "rst_raster_read");
    if (!raster) {
        return RST_ERR_ARGUMENT;
    }
    const rst_raster_desc *desc = &raster->target.desc;
    RST_REQUIRE(device->ctx, plane & desc->planes,
                "plane %d is not one of those that the device was made with", (int)plane);
    return copy_plane(device, plane,
                      (plane_copy){.area = {0, 0, desc->width, desc->height}, .rows = {out}});
}

rst_result rst_raster_read_area(const rst_device *device, rst_plane plane, rst_rect area, void *out,
                                ptrdiff_t row_bytes)
{
    if (!rst_raster_of(device, "rst_raster_read_area")) {
        return RST_ERR_ARGUMENT;
    }
    return copy_plane(device, plane, (plane_copy){.area = area, .rows = {out, row_bytes}});
}

rst_result rst_raster_write_area(rst_device *device, rst_plane plane, rst_rect area,
                                 const void *values, ptrdiff_t row_bytes)
{
    const raster_device *raster = rst_raster_of(device, "rst_raster_write_area");
    if (!raster) {
        return RST_ERR_ARGUMENT;
    }
    const rst_raster_desc *desc = &raster->target.desc;
    RST_REQUIRE(device->ctx,
                !desc->transient && (plane == RST_PLANE_STENCIL ||
                                     (plane == RST_PLANE_DEPTH && !desc->depth_texture)),
                "only stencil and depth can be written, and not on a transient target or in a "
                "depth_texture");
    return copy_plane(device, plane, (plane_copy){NULL, area, {(char *)values, row_bytes}, true});
}
