// Linked into the PTX: what OpenCL C cannot say, or its library lacks for that target.

#define LOCAL __attribute__((address_space(3)))

extern LOCAL unsigned char dynamic_shared[] __attribute__((aligned(128)));

LOCAL unsigned char *dynamic_local_memory(void) { return dynamic_shared; }

unsigned warp_size(void) {
  unsigned size;
  __asm__("mov.u32 %0, WARP_SZ;" : "=r"(size));
  return size;
}

// For a whole warp.
unsigned warp_members(void) {
  unsigned votes;
  __asm__ volatile("vote.sync.ballot.b32 %0, 1, -1;" : "=r"(votes));
  return __builtin_popcount(votes);
}

int vprintf(const char *format, __builtin_va_list arguments);

int print_number(unsigned number) {
  unsigned long arguments = number;
  return vprintf("ur-conform: a kernel prints %u\n", (__builtin_va_list)&arguments);
}
