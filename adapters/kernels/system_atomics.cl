// For a device whose atomic operations can have the scope of the whole system.
// PTX target: sm_60
#include "atomics.h"

kernel void system_atomics_32(global uint *cells, uint rounds, uint step) {
  contend(cells, SYSTEM, rounds, step);
}

#ifdef HAS_ATOMIC_64
kernel void system_atomics_64(global ulong *cells, uint rounds, ulong step) {
  contend(cells, SYSTEM, rounds, step);
}
#endif
