/* All of librastrum. File readers and writers are in <rastrum/formats.h>. */
#ifndef RASTRUM_RASTRUM_H
#define RASTRUM_RASTRUM_H

#include <rastrum/arrays.h>
#include <rastrum/base.h>
#include <rastrum/camera.h>
#include <rastrum/classic_camera.h>
#include <rastrum/classic_pick.h>
#include <rastrum/device.h>
#include <rastrum/draw.h>
#include <rastrum/image.h>
#include <rastrum/light.h>
#include <rastrum/material.h>
#include <rastrum/math.h>
#include <rastrum/model.h>
#include <rastrum/object.h>
#include <rastrum/options.h>
#include <rastrum/palette.h>
#include <rastrum/palette_device.h>
#include <rastrum/palette_model.h>
#include <rastrum/pick.h>
#include <rastrum/raster.h>
#include <rastrum/scene.h>
#include <rastrum/shader.h>
#include <rastrum/state.h>
#include <rastrum/texture.h>
#include <rastrum/transform.h>
#include <rastrum/vector.h>
#include <rastrum/vertex_shader.h>
#include <rastrum/view.h>

#endif
