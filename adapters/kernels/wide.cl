// For a device with 64-bit addresses.
#include "common.h"

// The last item of each run of 2^shift items writes first + the number of its run.
kernel void count_runs(global uint *out, uint count, uint first, uint shift) {
  size_t next = linear_global_id() + 1, run = (next >> shift) - 1;
  if (next << (sizeof(size_t) * 8 - shift) == 0 && run < count) out[run] = first + (uint)run;
}
