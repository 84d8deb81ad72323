/* Random vertex arrays, vertex shaders and geometry states. */
#include "case_run.h"

#include "pipeline/random_arrays.h"

void run_random_arrays(case_run *t, uint32_t seed)
{
    const rst_raster_desc target = {150, 110, .samples = seed & 1 ? 4 : 1,
                                    .planes = RST_PLANE_DEPTH | RST_PLANE_ID};
    random_arrays *frame = random_arrays_create(seed);
    case_run_enter(t);
    fixture s = fixture_open(t->path, target, &(rst_view_desc){.guard_band = (int)(seed % 3)});
    CHECK_OK(s.ctx, random_arrays_frame(frame, s.view));
    float *depths = target_read(&s.target, RST_PLANE_DEPTH);
    uint32_t *ids = target_read(&s.target, RST_PLANE_ID);
    case_run_leave(t);
    case_run_add_floats(t, depths, s.target.area);
    case_run_add_bytes(t, ids, s.target.area * sizeof *ids);
    case_run_add_picture(t, target.width, target.height, RST_FORMAT_BGRA8, s.target.pixels);
    free(depths);
    free(ids);
    free(frame);
    fixture_close(&s);
}
