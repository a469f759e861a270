// For a device with a buffer for printf.
#include "common.h"

#ifdef __NVPTX__
// CUDA's printf takes its arguments in memory.
int print_number(uint number);
#else
#define print_number(number) printf("ur-conform: a kernel prints %u\n", number)
#endif

// HIP prints through calls to the host, which OpenCL C for AMD does not make.
#ifndef __AMDGCN__
// For one item. It writes a word before it prints, and another after.
kernel void print_between_writes(global uint *out, uint number) {
  out[0] = number;
  print_number(number);
  out[1] = number + 1;
}
#endif
