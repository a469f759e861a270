// The function that unresolved.cl calls, for a link of the two. Only the checked-in modules have it.
// Exports: defined_elsewhere
#ifdef WITH_UNRESOLVED
uint defined_elsewhere(uint value) { return value + 1; }

kernel void resolving(global uint *out) { out[0] = defined_elsewhere(out[0]); }
#endif
