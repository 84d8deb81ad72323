/* The stencil and depth tests of a vector of samples. coverage.c runs them before shading, or
 * late_tests.c after it. */
#ifndef RST_RASTER_DEPTH_STENCIL_H
#define RST_RASTER_DEPTH_STENCIL_H

#include "raster/tile.h"

/* Constant fields select a specialised copy of a loop. */
typedef struct depth_mode {
    uint32_t passes; /* for the tile's signed depths */
    bool less_wins;  /* that is LESS or LESS_EQUAL */
    bool writes;
    bool extended; /* the run has a feature of COVER_EXTENDED */
} depth_mode;

RST_INLINE depth_mode run_depth_mode(const raster_tile *tile)
{
    const coverage_state *coverage = &tile->run.state->coverage;
    uint32_t passes = coverage->depth_passes;
    if (tile->depth_sign) {
        passes = (passes & PASS_EQUAL) | (passes & PASS_LESS ? PASS_GREATER : 0) |
                 (passes & PASS_GREATER ? PASS_LESS : 0);
    }
    return (depth_mode){passes, (passes & ~(uint32_t)PASS_EQUAL) == PASS_LESS,
                        coverage->depth_writes, coverage->features & COVER_EXTENDED};
}

RST_INLINE bool has_line_tolerance(const raster_tile *tile)
{
    return tile->run.state->coverage.features & COVER_TOLERANCE && tile->run.parallelograms;
}

/* Whether testing a sample can change anything but the fragment's fate. */
RST_INLINE bool test_has_effects(const coverage_state *coverage)
{
    return coverage->depth_writes || coverage->features & (COVER_STENCIL | COVER_COUNTS);
}

RST_INLINE vmask comparison_passes(vfloat value, vfloat reference, uint32_t passes)
{
    switch (passes) {
    case PASS_LESS | PASS_EQUAL:
        return vf_less_equal(value, reference);
    case PASS_LESS:
        return vf_less(value, reference);
    case PASS_EQUAL:
        return vf_equal(value, reference);
    case PASS_GREATER:
        return vf_less(reference, value);
    case PASS_GREATER | PASS_EQUAL:
        return vf_less_equal(reference, value);
    case PASS_LESS | PASS_GREATER:
        return vm_not(vf_equal(value, reference));
    default:
        return vm_from_bits(passes ? RST_ALL_LANES : 0);
    }
}

RST_INLINE vmask depth_passes(depth_mode mode, vfloat z, vfloat stored)
{
    if (mode.less_wins) {
        return mode.passes & PASS_EQUAL ? vf_less_equal(z, stored) : vf_less(z, stored);
    }
    return comparison_passes(z, stored, mode.passes);
}

/* `missed` is negative in the lanes that take no part. */
RST_INLINE vmask test_depth(depth_mode mode, vfloat *stored, vfloat z, vint missed)
{
    if (mode.less_wins) {
        /* Those lanes become NaN, which neither passes nor is a minimum. With a minimum,
         * neighbouring triangles that meet in a block need not wait for each other's test. */
        z = (vfloat)((vint)z | missed >> 31);
        const vmask passed = depth_passes(mode, z, *stored);
        if (mode.writes) {
            *stored = vf_min(z, *stored);
        }
        return passed;
    }
    if (mode.passes == PASS_ALWAYS && !mode.writes) {
        return not_negative(missed);
    }
    const vmask passed = vm_and(not_negative(missed), depth_passes(mode, z, *stored));
    if (mode.writes) {
        *stored = vf_select(passed, z, *stored);
    }
    return passed;
}

/* A line's Z is that of its axis, so on a sloping surface half of its samples lie behind. It cannot
 * know the slope, and moving the surface would show what is under it. So triangles leave their
 * tolerance with their depth, and lines and points are tested against both. */
RST_INLINE vmask test_depth_with_tolerance(raster_tile *tile, depth_mode mode, size_t triangle,
                                           size_t at, vfloat z, vint missed)
{
    vfloat *tolerance = &tile->tolerances[at];
    const vfloat stored = tile->depths[at];
    vmask passed = test_depth(mode, &tile->depths[at], z, missed);
    if (tile->run.parallelograms) {
        vfloat farther = mode.passes & PASS_GREATER ? stored - *tolerance : stored + *tolerance;
        return vm_or(passed, vm_and(not_negative(missed), depth_passes(mode, z, farther)));
    }
    if (mode.writes) {
        *tolerance = vf_select(passed, vf_splat(tile->setup.tolerance[triangle]), *tolerance);
    }
    return passed;
}

RST_INLINE vint update_stencil(const stencil_update *update, vint stencil, vmask lanes)
{
    if (!update->written) {
        return stencil;
    }
    vint value = vi_clamp(((stencil & update->mask) ^ update->flip) + update->step, update->low,
                          update->high);
    return vi_select(lanes, stencil ^ ((stencil ^ value) & update->written), stencil);
}

/* Tests and updates one sample of a block. Returns the lanes that passed. */
RST_INLINE vmask test_samples(raster_tile *tile, depth_mode mode, vfloat *depths, size_t triangle,
                              size_t at, int sample, vfloat z, vint missed)
{
    if (!mode.extended) {
        return test_depth(mode, &depths[at], z, missed);
    }
    const coverage_state *coverage = &tile->run.state->coverage;
    const uint32_t features = coverage->features;
    const stencil_face *face = &coverage->stencil[tile->setup.is_back[triangle]];
    vint rejected = vi_splat(0);
    if (features & COVER_STENCIL_REJECTS) {
        rejected = face->count - 1 - (((tile->stencils[at] & face->mask) - face->first) & 255);
    }
    const vint stopped = missed | rejected;
    const vmask passed = features & COVER_TOLERANCE
                             ? test_depth_with_tolerance(tile, mode, triangle, at, z, stopped)
                             : test_depth(mode, &depths[at], z, stopped);
    if (features & COVER_STENCIL) {
        vint stencil = tile->stencils[at];
        stencil = update_stencil(&face->on_fail, stencil, not_negative(missed | ~rejected));
        stencil = update_stencil(&face->on_depth_fail, stencil,
                                 vm_and(not_negative(stopped), vm_not(passed)));
        tile->stencils[at] = update_stencil(&face->on_pass, stencil, passed);
    }
    if (features & COVER_COUNTS && sample != CENTER_SAMPLE) {
        tile->passed_samples += (uint32_t)__builtin_popcount(vm_bits(passed));
    }
    return passed;
}

#endif
