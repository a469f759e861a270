// Writes to memory that is no argument: `table` holds its address.
kernel void store_through(const global size_t *table, uint value) { *(global uint *)table[0] = value; }
