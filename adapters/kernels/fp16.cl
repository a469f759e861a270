// For a device with a HALF_FP_CONFIG, which UR's CUDA adapter never gives.
#if defined cl_khr_fp16 && !defined __NVPTX__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define REAL half
#define INTEGER short
#define OPERATIONS fp16_operations
#define FUNCTIONS fp16_functions
#include "real.h"
#endif
