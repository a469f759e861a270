// Linked into the PTX: what OpenCL C cannot say, or its library lacks for that target.

#define LOCAL __attribute__((address_space(3)))

extern LOCAL unsigned char dynamic_shared[] __attribute__((aligned(128)));

LOCAL unsigned char *dynamic_local_memory(void) { return dynamic_shared; }
