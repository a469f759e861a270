// What differs between the targets, and what several kernels need.
#pragma once

// UR's adapters for CUDA and HIP pass some arguments in their own way. A build for another adapter
// can define each of these macros itself.
#if defined __NVPTX__ || defined __AMDGCN__
#define CUDA_OR_HIP 1
#else
#define CUDA_OR_HIP 0
#endif

// If this is 1, a launch with a global offset runs NAME_with_offset, and passes the offset last.
#ifndef OFFSET_IS_ARGUMENT
#define OFFSET_IS_ARGUMENT CUDA_OR_HIP
#endif

// If this is 1, a local argument is a ulong: its offset from DYNAMIC_LOCAL_MEMORY.
#ifndef LOCAL_IS_OFFSET
#define LOCAL_IS_OFFSET CUDA_OR_HIP
#endif

#ifndef DYNAMIC_LOCAL_MEMORY
#ifdef __AMDGCN__
// The memory that a launch asks for follows the kernel's own.
#define DYNAMIC_LOCAL_MEMORY ((local uchar *)(size_t)__builtin_amdgcn_groupstaticsize())
#else
local uchar *dynamic_local_memory(void);
#define DYNAMIC_LOCAL_MEMORY dynamic_local_memory()
#endif
#endif

// The address space of a constant buffer.
#ifndef CONSTANT
#if CUDA_OR_HIP
#define CONSTANT const global
#else
#define CONSTANT constant
#endif
#endif

// The type of a local argument, and the words that such an argument stands for.
#if LOCAL_IS_OFFSET
typedef ulong LocalArgument;
#define LOCAL_WORDS(argument) ((local uint *)(DYNAMIC_LOCAL_MEMORY + (uint)(argument)))
#else
typedef local uint *LocalArgument;
#define LOCAL_WORDS(argument) (argument)
#endif

// A vendor's build defines these as its device reports them. The defaults are OpenCL's minimums.
#ifndef MAX_PARAMETER_SIZE
#define MAX_PARAMETER_SIZE 1024
#endif
#ifndef MAX_CONSTANT_ARGS
#define MAX_CONSTANT_ARGS 8
#endif
// The sum of the sub-group sizes that a kernel can require, such as 8 + 16 + 32.
#ifndef SUB_GROUP_SIZES
#define SUB_GROUP_SIZES 0
#endif

// The position of a work-item among all those of a launch without an offset.
static inline size_t linear_global_id(void) {
  return get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
}

static inline uint linear_local_id(void) {
  return get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
}

static inline uint linear_group_id(void) {
  return get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
}

static inline uint group_size(void) {
  return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

// TIMES_n(f, p) is f(NAME) for n different names that start with p.
#define TIMES_1(f, p) f(p)
#define TIMES_2(f, p) f(p##0) f(p##1)
#define TIMES_4(f, p) TIMES_2(f, p##0) TIMES_2(f, p##1)
#define TIMES_8(f, p) TIMES_4(f, p##0) TIMES_4(f, p##1)
#define TIMES_16(f, p) TIMES_8(f, p##0) TIMES_8(f, p##1)
#define TIMES_32(f, p) TIMES_16(f, p##0) TIMES_16(f, p##1)
#define TIMES_64(f, p) TIMES_32(f, p##0) TIMES_32(f, p##1)
#define TIMES_128(f, p) TIMES_64(f, p##0) TIMES_64(f, p##1)
#define TIMES_3(f, p) TIMES_2(f, p##0) f(p##1)
#define TIMES_7(f, p) TIMES_4(f, p##0) TIMES_3(f, p##1)
#define TIMES_15(f, p) TIMES_8(f, p##0) TIMES_7(f, p##1)
#define TIMES_31(f, p) TIMES_16(f, p##0) TIMES_15(f, p##1)
#define TIMES_63(f, p) TIMES_32(f, p##0) TIMES_31(f, p##1)
#define TIMES_127(f, p) TIMES_64(f, p##0) TIMES_63(f, p##1)
#define TIMES_254(f, p) TIMES_127(f, p##0) TIMES_127(f, p##1)
