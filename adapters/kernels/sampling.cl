// For a device with images.
#include "common.h"

#if defined(__IMAGE_SUPPORT__) && !defined(__NVPTX__)
// Samples `side` × `side` points, `step` apart from (first, first) on. Each is written as four bytes.
kernel void sample_square(global uint *out, read_only image2d_t image, sampler_t sampler, uint side, float first, float step) {
  uint i = get_global_id(0);
  if (i >= side * side) return;
  float4 colour = read_imagef(image, sampler, first + step * (float2)(i % side, i / side));
  out[i] = as_uint(convert_uchar4_sat_rte(255 * colour));
}
#endif
