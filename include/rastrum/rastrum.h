/* All of librastrum. File readers and writers are in <rastrum/formats.h>. */
#ifndef RASTRUM_RASTRUM_H
#define RASTRUM_RASTRUM_H

#include <rastrum/base.h>
#include <rastrum/model.h>
#include <rastrum/vector.h>

#endif
