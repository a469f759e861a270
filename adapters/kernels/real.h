// The kernels of one precision. The file that includes this one defines REAL, the signed INTEGER
// of the same size, and the kernels' names, OPERATIONS and FUNCTIONS.
//
// Item i reads four integers: what to compute, and the bits of three operands. So no compiler can
// work a result out ahead, or fuse two operations.
#include "common.h"

#define JOIN_NOW(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_NOW(a, b, c)
#define OPERAND(n) JOIN(as_, REAL, )(in[4 * i + n])

#ifdef __NVPTX__
// The instructions themselves. A library would do some of these in software.
#define FMA JOIN(__nvvm_fma_rn_, PTX_REAL, )
#define SQRT JOIN(__nvvm_sqrt_rn_, PTX_REAL, )
#define CONVERT(opencl, ptx) PTX_CONVERT(#ptx)
#else
#define FMA fma
#define SQRT sqrt
#define CONVERT(opencl, ptx) JOIN(convert_, REAL, opencl)(n)
#endif

kernel void OPERATIONS(global REAL *out, const global INTEGER *in, uint count) {
  size_t i = get_global_id(0);
  if (i >= count) return;
  REAL x = OPERAND(1), y = OPERAND(2), z = OPERAND(3);
  INTEGER n = in[4 * i + 1];
  switch ((int)in[4 * i]) {
    case 0: out[i] = x + y; break;
    case 1: out[i] = x - y; break;
    case 2: out[i] = x * y; break;
    case 3: out[i] = x / y; break;
    case 4: out[i] = SQRT(x); break;
    case 5: out[i] = FMA(x, y, z); break;
    // In OpenCL only a conversion can choose how it rounds.
    case 6: out[i] = CONVERT(_rte, rn); break;
    case 7: out[i] = CONVERT(_rtz, rz); break;
    case 8: out[i] = CONVERT(_rtp, rp); break;
    case 9: out[i] = CONVERT(_rtn, rm); break;
  }
}

// CUDA's driver has no such functions: each program brings its own.
#ifndef __NVPTX__
kernel void FUNCTIONS(global REAL *out, const global INTEGER *in, uint count) {
  size_t i = get_global_id(0);
  if (i >= count) return;
  REAL x = OPERAND(1), y = OPERAND(2);
  switch ((int)in[4 * i]) {
    case 0: out[i] = exp(x); break;
    case 1: out[i] = exp2(x); break;
    case 2: out[i] = log(x); break;
    case 3: out[i] = log2(x); break;
    case 4: out[i] = sin(x); break;
    case 5: out[i] = cos(x); break;
    case 6: out[i] = tan(x); break;
    case 7: out[i] = atan(x); break;
    case 8: out[i] = tanh(x); break;
    case 9: out[i] = cbrt(x); break;
    case 10: out[i] = pow(x, y); break;
    case 11: out[i] = hypot(x, y); break;
  }
}
#endif

#undef REAL
#undef INTEGER
#undef OPERATIONS
#undef FUNCTIONS
#undef PTX_REAL
#undef PTX_CONVERT
