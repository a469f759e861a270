// Kernels with large or many arguments. A test takes the largest that the device allows.
#include "common.h"

// Level Zero allows no array in an argument, so a large one is made of structs. WordsN has N words.
typedef struct { uint a, b; } Words2;
#define TWICE(part, whole) typedef struct { Words##part a, b; } Words##whole;
TWICE(2, 4) TWICE(4, 8) TWICE(8, 16) TWICE(16, 32) TWICE(32, 64)
TWICE(64, 128) TWICE(128, 256) TWICE(256, 512) TWICE(512, 1024)

// Arguments of `size` bytes in all: a pointer, and a struct of `members`. The struct's first word
// tells how many of its words to copy out.
#define ARGUMENT_BYTES(size, members)                                            \
  typedef struct { members } Bytes##size;                                        \
  _Static_assert(sizeof(Bytes##size) == size - 8, "the members must add up");    \
  kernel void argument_bytes_##size(global uint *out, Bytes##size in) {          \
    const private uint *word = (const private uint *)&in;                        \
    for (uint i = 0; i < word[0] && i < (size - 8) / 4; i++) out[i] = word[i];   \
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

ARGUMENT_BYTES(32, Words4 a; Words2 b;)
ARGUMENT_BYTES(256, Words32 a; Words16 b; Words8 c; Words4 d; Words2 e;)
ARGUMENTS(4, 3)
ARGUMENTS(32, 31)
CONSTANT_ARGUMENTS(3)
#if MAX_PARAMETER_SIZE >= 1024
ARGUMENT_BYTES(1024, Words128 a; Words64 b; Words32 c; Words16 d; Words8 e; Words4 f; Words2 g;)
ARGUMENTS(128, 127)
#endif
#if MAX_PARAMETER_SIZE >= 2048
ARGUMENT_BYTES(2048, Words256 a; Words128 b; Words64 c; Words32 d; Words16 e; Words8 f; Words4 g; Words2 h;)
ARGUMENTS(255, 254)
#endif
#if MAX_PARAMETER_SIZE >= 3840
ARGUMENT_BYTES(3840, Words512 a; Words256 b; Words128 c; Words32 d; Words16 e; Words8 f; Words4 g; Words2 h;)
#endif
#if MAX_PARAMETER_SIZE >= 4000
ARGUMENT_BYTES(4000, Words512 a; Words256 b; Words128 c; Words64 d; Words32 e; Words4 f; Words2 g;)
#endif
#if MAX_PARAMETER_SIZE >= 4096
ARGUMENT_BYTES(4096, Words512 a; Words256 b; Words128 c; Words64 d; Words32 e; Words16 f; Words8 g; Words4 h; Words2 i;)
#endif
#if MAX_PARAMETER_SIZE >= 4352 && !defined(__NVPTX__)
ARGUMENT_BYTES(4352, Words1024 a; Words32 b; Words16 c; Words8 d; Words4 e; Words2 f;)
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
