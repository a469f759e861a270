// For a device with a DOUBLE_FP_CONFIG.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define INTEGER long
#define OPERATIONS fp64_operations
#define FUNCTIONS fp64_functions
#define PTX_REAL d
#define PTX_CONVERT(mode) ({ __asm__("cvt." mode ".f64.s64 %0, %1;" : "=d"(x) : "l"(n)); x; })
#include "real.h"
#endif
