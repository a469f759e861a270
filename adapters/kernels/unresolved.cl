// A kernel that no driver can build, since nothing defines what it calls. Only the checked-in SPIR-V has it.
#if defined(WITH_UNRESOLVED) && !defined(__NVPTX__)
uint defined_nowhere(uint value);

kernel void unresolved(global uint *out) { out[0] = defined_nowhere(out[0]); }
#endif
