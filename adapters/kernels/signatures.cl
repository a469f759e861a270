// Kernels that differ in their parameters, and whose names hold each other. `SIGNATURES` in the
// model lists the same. Each folds all its other arguments into a hash, in order, and item i then
// writes in[i] * 3 + hash + i.
#include "common.h"

#define OUT global uint *out
#define IN const global uint *in
#define FOLD(value) \
  for (uint at = 0; at < sizeof(value); at++) hash = hash * 31 + ((const uchar *)&value)[at];
#define WRITE \
  size_t i = linear_global_id(); \
  if (i < count) out[i] = in[i] * 3 + hash + (uint)i;

#if LOCAL_IS_OFFSET
#define LOCAL(type, name) ulong name
#define TILE(type, name) ((local type *)(DYNAMIC_LOCAL_MEMORY + (uint)name))
#else
#define LOCAL(type, name) local type *name
#define TILE(type, name) name
#endif
// A byte of `lengths` counts the elements of each local argument. Every byte of an element is the
// same. The hash takes the argument's misalignment, and then its bytes.
#define LENGTH(number) (lengths >> 8 * number & 255)
#define STORE_TILE(type, lane, name, number) \
  for (uint at = linear_local_id(); at < LENGTH(number); at += group_size()) \
    TILE(type, name)[at] = (type)((lane)((64 * number + at + 1) * 0x01010101u));
#define FOLD_TILE(type, name, number) \
  hash = hash * 31 + (uint)(size_t)TILE(type, name) % sizeof(type); \
  for (uint at = 0; at < LENGTH(number) * sizeof(type); at++) \
    hash = hash * 31 + ((local uchar *)TILE(type, name))[at];

// None has padding, whose bytes a call need not keep.
typedef struct { uchar a, b, c; } Three;
typedef struct { uint a, b, c; } Twelve;
typedef struct { ulong a; uint b; ushort c; uchar d, e; } Sixteen;
typedef struct { Sixteen a; Twelve b; float c; ulong d; } Forty;

kernel void blend(OUT, IN, uint count, uint a) {
  uint hash = 0;
  FOLD(a) WRITE
}

kernel void blend_scalars(uchar a, OUT, ushort b, IN, char c, uint count, ulong d, short e, float f) {
  uint hash = 0;
  FOLD(a) FOLD(b) FOLD(c) FOLD(d) FOLD(e) FOLD(f) WRITE
}

kernel void blend_scalars_and_vectors(uchar2 a, IN, float4 b, uchar c, OUT, ulong8 d, ushort4 e, uint count) {
  uint hash = 0;
  FOLD(a) FOLD(b) FOLD(c) FOLD(d) FOLD(e) WRITE
}

kernel void structs_blend(Three a, uint count, Sixteen b, IN, Twelve c, Forty d, OUT) {
  uint hash = 0;
  FOLD(a) FOLD(b) FOLD(c) FOLD(d) WRITE
}

kernel void blend_locals(LOCAL(uchar, a), OUT, LOCAL(uchar16, b), IN, uint count, uint lengths, LOCAL(uchar2, c), uint d) {
  uint hash = 0;
  STORE_TILE(uchar, uchar, a, 0) STORE_TILE(uchar16, uchar, b, 1) STORE_TILE(uchar2, uchar, c, 2)
  barrier(CLK_LOCAL_MEM_FENCE);
  FOLD_TILE(uchar, a, 0) FOLD_TILE(uchar16, b, 1) FOLD_TILE(uchar2, c, 2) FOLD(d) WRITE
}

kernel void blend_locals_wide(OUT, LOCAL(uchar2, a), uchar b, LOCAL(uint2, c), IN, LOCAL(uint16, d), uint count, uint lengths, ulong e, uint f) {
  uint hash = 0;
  STORE_TILE(uchar2, uchar, a, 0) STORE_TILE(uint2, uint, c, 1) STORE_TILE(uint16, uint, d, 2)
  barrier(CLK_LOCAL_MEM_FENCE);
  FOLD_TILE(uchar2, a, 0) FOLD(b) FOLD_TILE(uint2, c, 1) FOLD_TILE(uint16, d, 2) FOLD(e) FOLD(f) WRITE
}

#undef OUT
#undef IN
#undef FOLD
#undef WRITE
#undef LOCAL
#undef TILE
#undef LENGTH
#undef STORE_TILE
#undef FOLD_TILE
