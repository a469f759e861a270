// Kernels with large or many arguments. A test takes the largest that the device allows.
#include "common.h"

// Arguments of `size` bytes in all. The first word tells how many of the words to copy out.
#define ARGUMENT_BYTES(size)                                                  \
  typedef struct { uint word[(size - 8) / 4]; } Words##size;                  \
  kernel void argument_bytes_##size(global uint *out, Words##size in) {       \
    for (uint i = 0; i < in.word[0] && i < (size - 8) / 4; i++) out[i] = in.word[i]; \
  }

// `count` arguments of 8 bytes each, of which `values` are copied out. SPIR-V allows 255.
#define VALUE(name) , uint2 name
#define COPY_VALUE(name) *out++ = name;
#define ARGUMENTS(count, values) \
  kernel void arguments_##count(global uint2 *out TIMES_##values(VALUE, a)) { TIMES_##values(COPY_VALUE, a) }

// Copies out the first word of each of `count` constant buffers.
#define BUFFER(name) , CONSTANT uint *name
#define COPY_BUFFER(name) *out++ = *name;
#define CONSTANT_ARGUMENTS(count) \
  kernel void constant_arguments_##count(global uint *out TIMES_##count(BUFFER, a)) { TIMES_##count(COPY_BUFFER, a) }

ARGUMENT_BYTES(32)
ARGUMENT_BYTES(256)
ARGUMENTS(4, 3)
ARGUMENTS(32, 31)
CONSTANT_ARGUMENTS(3)
#if MAX_PARAMETER_SIZE >= 1024
ARGUMENT_BYTES(1024)
ARGUMENTS(128, 127)
#endif
#if MAX_PARAMETER_SIZE >= 2048
ARGUMENT_BYTES(2048)
ARGUMENTS(255, 254)
#endif
#if MAX_PARAMETER_SIZE >= 3840
ARGUMENT_BYTES(3840)
#endif
#if MAX_PARAMETER_SIZE >= 4000
ARGUMENT_BYTES(4000)
#endif
#if MAX_PARAMETER_SIZE >= 4096
ARGUMENT_BYTES(4096)
#endif
#if MAX_PARAMETER_SIZE >= 4352 && !defined(__NVPTX__)
ARGUMENT_BYTES(4352)
#endif
#if MAX_CONSTANT_ARGS >= 8
CONSTANT_ARGUMENTS(8)
#endif
#if MAX_CONSTANT_ARGS >= 16
CONSTANT_ARGUMENTS(16)
#endif
#if MAX_CONSTANT_ARGS >= 64
CONSTANT_ARGUMENTS(64)
#endif
