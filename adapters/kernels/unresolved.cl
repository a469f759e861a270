// A kernel that cannot be built alone, since only resolving.cl defines what it calls. Only the checked-in SPIR-V has it.
#if defined(WITH_UNRESOLVED) && !defined(__NVPTX__)
uint defined_elsewhere(uint value);

kernel void unresolved(global uint *out) { out[0] = defined_elsewhere(out[0]); }
#endif
