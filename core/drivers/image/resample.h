/* Changing the height and width of images of shape [..., height, width, channels]. A pixel's centre
 * is half a pixel from its corner, as in TensorFlow 2. */
#pragma once

#include "core/tensor/tensor.h"

typedef enum Resampling { RESAMPLE_BILINEAR, RESAMPLE_NEAREST, RESAMPLE_AREA } Resampling;

/* Resampling gives elements to `output`, which has its dtype and a shape that is not empty. The
 * time is linear in the sizes of the two tensors, whatever their proportions. */
bool resample_nearest(Task *task, const Tensor *images, Tensor *output);
bool resample_blended(Task *task, Resampling method, const Tensor *images, Tensor *output);
