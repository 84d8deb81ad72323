/* The scenes of the benchmark. Each function fills an empty scene. */
#ifndef BENCH_FRAMES_CATALOG_H
#define BENCH_FRAMES_CATALOG_H

#include "frames/scene.h"

typedef struct catalog_entry {
    const char *name;        /* NULL ends the list */
    void (*build)(scene *s); /* leaves the scene without draws if its files are missing */
    bool core;               /* one of the seven behind the headline figure */
    bool device;             /* from bench/device */
} catalog_entry;

extern const catalog_entry scene_catalog[];

/* A bumpy torus of 2 * around * across triangles that fills a quarter of the picture. */
void build_torus(scene *s, int around, int across, int texture);

/* side * side textured boxes, a draw each, in no useful order. Any side covers the same ground. */
void build_boxes(scene *s, int side);

/* The torus's normal without its bumps, and not of unit length. */
rst_vec3 torus_normal(rst_vec3 at);

void build_terrain(scene *s);
void build_model(scene *s);
void build_icon(scene *s);
void build_shaded(scene *s);
void build_street(scene *s);

/* In bench/device. */
void build_stencil(scene *s);
void build_shadow_map(scene *s);
void build_cube_map(scene *s);
void build_anisotropic(scene *s);
void build_skinning(scene *s);
void build_instances(scene *s);
void build_interface(scene *s);

#endif
