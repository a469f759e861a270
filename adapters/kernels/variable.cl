// For a device with variables at program scope.
// OpenCL C: 2.0
#ifdef __opencl_c_program_scope_global_variables
global uint counters[4] = {1, 2, 3, 4};

kernel void increment_counters(void) {
  for (uint i = 0; i < 4; i++) counters[i]++;
}
#endif
