// Each kernel is for a device that has its scope, and its width.
#include "atomics.h"

// The items contend for `cells`. With `in_local` one group does so for a copy in local memory.
// One kernel does both, since each takes time to build.
#define ATOMICS(name, word, scope) \
  kernel void name(global word *cells, uint rounds, word step, uint in_local) { \
    local word copy[WORDS]; \
    bool copies = in_local && linear_global_id() == 0; \
    if (copies) for (uint i = 0; i < WORDS; i++) copy[i] = cells[i]; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    if (in_local) contend(copy, GROUP, rounds, step); \
    else contend(cells, scope, rounds, step); \
    barrier(CLK_LOCAL_MEM_FENCE); \
    if (copies) for (uint i = 0; i < WORDS; i++) cells[i] = copy[i]; \
  }

ATOMICS(group_atomics_32, uint, GROUP)
ATOMICS(device_atomics_32, uint, DEVICE)
#ifdef HAS_ATOMIC_64
ATOMICS(group_atomics_64, ulong, GROUP)
ATOMICS(device_atomics_64, ulong, DEVICE)
#endif
