// For a device with images. A pixel is four unsigned bytes, and is copied out as one word.
#include "common.h"

#if defined(__IMAGE_SUPPORT__) && !defined(__NVPTX__)
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define Z ((int)get_global_id(2))

static inline uint pack(uint4 pixel) { return as_uint(convert_uchar4(pixel)); }

// Each item copies out the pixel at its own position.
#define COPY_IMAGE(type, position)                                                    \
  kernel void copy_##type(global uint *out, read_only type##_t image, uint count) {   \
    size_t i = linear_global_id();                                                    \
    if (i < count) out[i] = pack(read_imageui(image, position));                      \
  }

COPY_IMAGE(image1d, X)
COPY_IMAGE(image1d_array, (int2)(X, Y))
COPY_IMAGE(image2d, (int2)(X, Y))
COPY_IMAGE(image2d_array, (int4)(X, Y, Z, 0))
COPY_IMAGE(image3d, (int4)(X, Y, Z, 0))

// The channels of the second pixel, in any format. `kind` is 0 for signed integers, 1 for unsigned
// ones and 2 for the rest, which are written in sixteenths.
kernel void decode_pixel(global int4 *out, read_only image2d_t image, uint kind) {
  int2 position = (int2)(1, 0);
  if (kind == 0) *out = read_imagei(image, position);
  else if (kind == 1) *out = as_int4(read_imageui(image, position));
  else *out = convert_int4_rte(16 * read_imagef(image, position));
}
#undef X
#undef Y
#undef Z
#endif
