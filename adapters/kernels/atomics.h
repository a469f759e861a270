// Relaxed atomic operations with a stated scope, as each target spells them.
#pragma once
#include "common.h"

#define OVERLOADED __attribute__((overloadable))
#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)
#define WORD PASTE(WORD_, BITS)
#define WORD_32 uint
#define WORD_64 ulong
#define SIGNED PASTE(SIGNED_, BITS)
#define SIGNED_32 int
#define SIGNED_64 long

#if defined __SPIR__
// OpenCL C 1.2 cannot state a scope, and 2.0 needs generic pointers, which a device may lack.
enum { SYSTEM, DEVICE, GROUP };
#define FETCH(spirv, opencl, ptx, type, cell, value) __spirv_Atomic##spirv(cell, scope, 0, (WORD)(value))
#define SUBTRACT(cell, value) __spirv_AtomicISub(cell, scope, 0, value)
#define INCREMENT(cell) __spirv_AtomicIIncrement(cell, scope, 0)
#define DECREMENT(cell) __spirv_AtomicIDecrement(cell, scope, 0)
#define COMPARE_EXCHANGE(cell, guess, value) __spirv_AtomicCompareExchange(cell, scope, 0, 0, value, guess)
#define LOAD(cell) __spirv_AtomicLoad(cell, scope, 0)
#define STORE(cell, value) __spirv_AtomicStore(cell, scope, 0, value)

#elif defined __NVPTX__
// With no scope an instruction is for the device. A volatile access is a relaxed atomic one.
enum { SYSTEM, DEVICE, GROUP };
#define TEXT_NOW(text) #text
#define TEXT(text) TEXT_NOW(text)
#define PTX_SPACE_global ".global."
#define PTX_SPACE_local ".shared."
#define REGISTER PASTE(REGISTER_, BITS)
#define REGISTER_32 "r"
#define REGISTER_64 "l"
#define ATOM(prefix, ptx, operands, cell, ...) ({ \
  WORD found; \
  __asm__ volatile(prefix PASTE(PTX_SPACE_, SPACE) #ptx TEXT(BITS) " %0, [%1], " operands ";" \
                   : "=" REGISTER(found) : "l"(cell), __VA_ARGS__ : "memory"); \
  found; \
})
#define SCOPED(...) (scope == SYSTEM ? ATOM("atom.sys", __VA_ARGS__) : ATOM("atom", __VA_ARGS__))
#define FETCH(spirv, opencl, ptx, type, cell, value) SCOPED(ptx, "%2", cell, REGISTER((WORD)(value)))
#define SUBTRACT(cell, value) ADD(cell, -value)
#define COMPARE_EXCHANGE(cell, guess, value) SCOPED(cas.b, "%2, %3", cell, REGISTER(guess), REGISTER(value))
#define LOAD(cell) (*(volatile SPACE WORD *)(cell))
#define STORE(cell, value) (LOAD(cell) = (value))

#else
enum { SYSTEM = memory_scope_all_svm_devices, DEVICE = memory_scope_device, GROUP = memory_scope_work_group };
#define ATOMIC(type, cell) ((volatile SPACE PASTE(atomic_, type) *)(cell))
#define RELAXED memory_order_relaxed, (memory_scope)scope
#define FETCH(spirv, opencl, ptx, type, cell, value) atomic_##opencl##_explicit(ATOMIC(type, cell), (type)(value), RELAXED)
#define SUBTRACT(cell, value) FETCH(, fetch_sub, , WORD, cell, value)
#define COMPARE_EXCHANGE(cell, guess, value) ({ \
  WORD found = guess; \
  atomic_compare_exchange_strong_explicit(ATOMIC(WORD, cell), &found, value, memory_order_relaxed, RELAXED); \
  found; \
})
#define LOAD(cell) atomic_load_explicit(ATOMIC(WORD, cell), RELAXED)
#define STORE(cell, value) atomic_store_explicit(ATOMIC(WORD, cell), value, RELAXED)
#endif

#define ADD(cell, value) FETCH(IAdd, fetch_add, add.u, WORD, cell, value)
#define EXCHANGE(cell, value) FETCH(Exchange, exchange, exch.b, WORD, cell, value)
#ifndef __SPIR__
#define INCREMENT(cell) ADD(cell, 1)
#define DECREMENT(cell) SUBTRACT(cell, 1)
#endif

#define WORDS 28
#define TALLY(number, operation, result) { \
  SPACE WORD *cell = cells + 2 * number; \
  old = operation; \
  new = result; \
  ADD(cell + 1, new * new - old * old); \
}

#define BITS 32
#define SPACE global
#include "contend.h"
#define SPACE local
#include "contend.h"
#undef BITS

#if defined cl_khr_int64_base_atomics || defined __NVPTX__
#define HAS_ATOMIC_64
#ifndef __NVPTX__
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#define BITS 64
#define SPACE global
#include "contend.h"
#define SPACE local
#include "contend.h"
#undef BITS
#endif
