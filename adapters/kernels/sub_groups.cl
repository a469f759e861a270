// For a device with sub-groups.
// OpenCL C: 2.0
#include "common.h"

#if defined(cl_khr_subgroups) || defined(cl_intel_subgroups) || defined(__NVPTX__)
#ifdef __NVPTX__
uint warp_size(void);
uint warp_members(void);
#define SUB_GROUP_FACTS (uint2)(warp_size(), warp_members())
#else
#define SUB_GROUP_FACTS (uint2)(get_max_sub_group_size(), sub_group_reduce_add(1u))
#endif

// Each item writes the size that it is told sub-groups have, and the items that its own has.
#define SUB_GROUPS(name, requirement)                              \
  requirement kernel void name(global uint2 *out, uint count) {    \
    uint2 facts = SUB_GROUP_FACTS;                                 \
    if (get_global_id(0) < count) out[get_global_id(0)] = facts;   \
  }
#define SUB_GROUPS_OF(size) SUB_GROUPS(sub_groups_##size, __attribute__((intel_reqd_sub_group_size(size))))

// The number is the size that the kernel requires. This one leaves it to the compiler.
SUB_GROUPS(sub_groups_0, )

#ifndef __NVPTX__
#if (SUB_GROUP_SIZES) & 2
SUB_GROUPS_OF(2)
#endif
#if (SUB_GROUP_SIZES) & 4
SUB_GROUPS_OF(4)
#endif
#if (SUB_GROUP_SIZES) & 8
SUB_GROUPS_OF(8)
#endif
#if (SUB_GROUP_SIZES) & 16
SUB_GROUPS_OF(16)
#endif
#if (SUB_GROUP_SIZES) & 32
SUB_GROUPS_OF(32)
#endif
#if (SUB_GROUP_SIZES) & 64
SUB_GROUPS_OF(64)
#endif
#endif
#endif
