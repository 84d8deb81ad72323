/* Depth, normals and ids as pictures. Each writes RGBA8, all zeros where there is no surface. */
#ifndef CLI_FALSE_COLOR_H
#define CLI_FALSE_COLOR_H

#include <rastrum/scene.h>

/* From white at the frame's nearest point to dark grey at its farthest. */
void false_color_depth(const rst_frame *frame, uint8_t *pixels);

/* Each of x, y and z from 0 for -1 to 255 for 1. */
void false_color_normals(const rst_frame *frame, uint8_t *pixels);

/* 0xRRGGBB is id * 0x9e3779 modulo 2^24: neighbours stand apart, and no two share a colour. */
void false_color_ids(const rst_frame *frame, uint8_t *pixels);

#endif
