// Reads through the handles of bindless images, whose pixels are four bytes. OpenCL C has no words
// for that, so only the PTX does it. The SPIR-V gives the kernels' names, and is never run.
#include "common.h"

#if defined(__NVPTX__) || defined(WITH_BINDLESS)
#ifdef __NVPTX__
#define PTX(...) __asm__ volatile(__VA_ARGS__)
#else
#define PTX(...)
#endif

static inline uint as_bytes(float r, float g, float b, float a) {
  return as_uint(convert_uchar4_sat_rte(255 * (float4)(r, g, b, a)));
}

// Copies out `side` × `side` pixels of an unsampled image.
kernel void load_bindless(global uint *out, ulong image, uint side) {
  uint i = get_global_id(0), pixel = 0;
  if (i >= side * side) return;
  PTX("suld.b.2d.b32.clamp {%0}, [%1, {%2, %3}];" : "=r"(pixel) : "l"(image), "r"(i % side * 4), "r"(i / side));
  out[i] = pixel;
}

// As sample_square, at one level of detail.
kernel void sample_bindless(global uint *out, ulong image, float level, uint side, float first, float step) {
  uint i = get_global_id(0);
  if (i >= side * side) return;
  float r = 0, g = 0, b = 0, a = 0;
  PTX("tex.level.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], %7;"
      : "=f"(r), "=f"(g), "=f"(b), "=f"(a)
      : "l"(image), "f"(first + step * (i % side)), "f"(first + step * (i / side)), "f"(level));
  out[i] = as_bytes(r, g, b, a);
}

// Samples a cubemap in one direction.
kernel void sample_cubemap(global uint *out, ulong image, float x, float y, float z) {
  float r = 0, g = 0, b = 0, a = 0;
  PTX("tex.cube.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
      : "=f"(r), "=f"(g), "=f"(b), "=f"(a)
      : "l"(image), "f"(x), "f"(y), "f"(z));
  *out = as_bytes(r, g, b, a);
}
#undef PTX
#endif
