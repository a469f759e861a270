// Kernels that ask nothing of a device. Each is told how much it may touch, so that a launch of the
// wrong size gives a wrong result and no wild write.
#include "common.h"

kernel void empty(void) {}

// Item i writes first + i * step.
kernel void count_up(global uint *out, uint count, uint first, uint step) {
  size_t i = linear_global_id();
  if (i < count) out[i] = first + (uint)i * step;
}

// `in` and `out` may be the same.
kernel void multiply_add(global uint *out, const global uint *in, uint count, uint factor, uint addend) {
  size_t i = linear_global_id();
  if (i < count) out[i] = in[i] * factor + addend;
}

// For one item. It takes its time, and only then fills `count` words with `value`.
kernel void late_fill(global uint *out, uint count, uint value, uint rounds) {
  // Xorshift never gives 0, which no compiler can know.
  uint x = value | 1;
  for (uint i = 0; i < rounds; i++) {
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
  }
  for (uint i = 0; i < count; i++) out[i] = x ? value : 0;
}

// The low bits of an address, as the device sees it.
kernel void address_of(global uint *out, const global uchar *memory, uint mask) {
  out[0] = (uint)(size_t)memory & mask;
}

kernel void copy_constant(global uint *out, CONSTANT uint *in, uint from, uint count) {
  size_t i = linear_global_id();
  if (i < count) out[i] = in[from + i];
}

// Counts up from `first` in groups of `size` items. Each item's number is made by another item.
kernel void count_through_group(global uint *out, LocalArgument argument, uint size, uint count, uint first) {
  local uint *tile = LOCAL_WORDS(argument);
  uint own = linear_local_id(), start = linear_group_id() * size;
  bool as_told = group_size() == size && own < size && start + own < count;
  if (as_told) tile[size - 1 - own] = first + start + (size - 1 - own);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (as_told) out[start + own] = tile[own];
}

// One group fills `count` words of local memory, and then copies them out in the other direction.
kernel void count_through_local(global uint *out, LocalArgument argument, uint count, uint first) {
  local uint *tile = LOCAL_WORDS(argument);
  for (uint i = linear_local_id(); i < count; i += group_size()) tile[i] = first + i;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = linear_local_id(); i < count; i += group_size()) out[count - 1 - i] = tile[count - 1 - i];
}

// Counts up through local memory. The first 256 words are the kernel's own, and the rest are in two
// arguments of `each` words.
kernel void count_through_three_locals(global uint *out, LocalArgument one, LocalArgument two, uint each, uint first) {
  local uint own[256];
  local uint *second = LOCAL_WORDS(one), *third = LOCAL_WORDS(two);
  for (uint i = linear_local_id(); i < 256; i += group_size()) own[i] = first + i;
  for (uint i = linear_local_id(); i < each; i += group_size()) {
    second[i] = first + 256 + i;
    third[i] = first + 256 + each + i;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = linear_local_id(); i < 256; i += group_size()) out[255 - i] = own[255 - i];
  for (uint i = linear_local_id(); i < each; i += group_size()) {
    out[256 + each - 1 - i] = second[each - 1 - i];
    out[256 + 2 * each - 1 - i] = third[each - 1 - i];
  }
}

// Each item writes seven numbers for each of three dimensions.
static inline void write_ids(global uint *out, uint count, uint axis, uint global_id, uint offset) {
  uint item = linear_group_id() * group_size() + linear_local_id();
  if (item >= count) return;
  out += (item * 3 + axis) * 7;
  out[0] = global_id;
  out[1] = get_global_size(axis);
  out[2] = offset;
  out[3] = get_local_id(axis);
  out[4] = get_local_size(axis);
  out[5] = get_group_id(axis);
  out[6] = get_num_groups(axis);
}

#if OFFSET_IS_ARGUMENT
typedef struct { uint axis[3]; } Offset;

kernel void ids(global uint *out, uint count) {
  for (uint axis = 0; axis < 3; axis++) write_ids(out, count, axis, get_global_id(axis), 0);
}

kernel void ids_with_offset(global uint *out, uint count, Offset offset) {
  for (uint axis = 0; axis < 3; axis++)
    write_ids(out, count, axis, get_global_id(axis) + offset.axis[axis], offset.axis[axis]);
}
#else
kernel void ids(global uint *out, uint count) {
  for (uint axis = 0; axis < 3; axis++)
    write_ids(out, count, axis, get_global_id(axis), get_global_offset(axis));
}
#endif
