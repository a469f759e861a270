// For a device with images: kernels with many images or samplers, of pixels of four unsigned bytes.
#include "common.h"

#if defined(__IMAGE_SUPPORT__) && !defined(__NVPTX__)
// Copies out the first pixel of each of `count` images.
#define READ_IMAGE(name) , read_only image2d_t name
#define COPY_PIXEL(name) *out++ = as_uint(convert_uchar4(read_imageui(name, (int2)0)));
#define READ_IMAGES(count) \
  kernel void read_images_##count(global uint *out TIMES_##count(READ_IMAGE, a)) { TIMES_##count(COPY_PIXEL, a) }

// Counts up from `first` through the first pixels of `count` images.
#define WRITE_IMAGE(name) , write_only image2d_t name
#define SET_PIXEL(name) write_imageui(name, (int2)0, convert_uint4(as_uchar4(first++)));
#define WRITE_IMAGES(count) \
  kernel void write_images_##count(uint first TIMES_##count(WRITE_IMAGE, a)) { TIMES_##count(SET_PIXEL, a) }

// Copies out what each of `count` samplers, which must not be normalized, gives left of the image.
#define SAMPLER(name) , sampler_t name
#define SAMPLE(name) *out++ = as_uint(convert_uchar4(read_imageui(image, name, (int2)(-1, 0))));
#define SAMPLERS(count)                                                                          \
  kernel void samplers_##count(global uint *out, read_only image2d_t image TIMES_##count(SAMPLER, a)) { \
    TIMES_##count(SAMPLE, a)                                                                     \
  }

READ_IMAGES(8)
WRITE_IMAGES(8)
SAMPLERS(8)
#ifndef __EMBEDDED_PROFILE__
READ_IMAGES(127)
#if MAX_PARAMETER_SIZE > 1024
READ_IMAGES(128)
#endif
WRITE_IMAGES(64)
SAMPLERS(16)
#endif
#endif
