// The kernels whose properties are known, for the queries about programs and kernels.
#include "common.h"

#if defined(__SPIR__) || defined(__SPIRV__)
uint __attribute__((overloadable)) __spirv_SpecConstant(int id, uint otherwise);
#define SPECIALIZATION_CONSTANT __spirv_SpecConstant(7, 1u)
#else
#define SPECIALIZATION_CONSTANT 1u
#endif

// Writes the specialization constant with the id 7, which is 1 unless it is set.
kernel void specialized(global uint *out) { out[0] = SPECIALIZATION_CONSTANT; }

// Three arguments, and 1 KiB of local memory that no compiler can do without. With put == get, the
// first item writes 1.
#define SHAPED(name, x, y, z, sub_group)                                      \
  __attribute__((reqd_work_group_size(x, y, z))) sub_group                    \
  kernel void name(global uint *out, uint put, uint get) {                    \
    local uint tile[256];                                                     \
    for (uint i = linear_local_id(); i < 256; i += x * y * z) tile[i] = i == put; \
    barrier(CLK_LOCAL_MEM_FENCE);                                             \
    if (linear_local_id() == 0) out[0] = tile[get % 256];                     \
  }
#define SHAPED_FOR_SUB_GROUP(size) \
  SHAPED(shaped_sub_group_##size, 8, 4, 2, __attribute__((intel_reqd_sub_group_size(size))))

// The number is that of the items in a group. The sides differ, so that a swap shows.
SHAPED(shaped_1, 1, 1, 1, )
SHAPED(shaped_64, 8, 4, 2, )

#ifndef __NVPTX__
#if (SUB_GROUP_SIZES) & 2
SHAPED_FOR_SUB_GROUP(2)
#endif
#if (SUB_GROUP_SIZES) & 4
SHAPED_FOR_SUB_GROUP(4)
#endif
#if (SUB_GROUP_SIZES) & 8
SHAPED_FOR_SUB_GROUP(8)
#endif
#if (SUB_GROUP_SIZES) & 16
SHAPED_FOR_SUB_GROUP(16)
#endif
#if (SUB_GROUP_SIZES) & 32
SHAPED_FOR_SUB_GROUP(32)
#endif
#if (SUB_GROUP_SIZES) & 64
SHAPED_FOR_SUB_GROUP(64)
#endif
#endif
