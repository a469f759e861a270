// MUST(
/* Ends the program unless the call succeeds. */
#define MUST(call) (BEFORE_CALLS result = (call), expect(result == UR_RESULT_SUCCESS, #call " to succeed", name_of(result)))

// clear_stack(
/* As in the suite, a variable that the adapter never sets holds 0. */
__attribute__((noinline)) static void clear_stack(void) {
  volatile char zeros[4096];
  for (size_t i = 0; i < sizeof zeros; i++) zeros[i] = 0;
  (void)zeros[0];
}

// compare(
static void compare(const void *got, const void *expected, size_t size) {
  const uint8_t *a = got, *b = expected;
  for (size_t i = 0; i < size; i++)
    if (a[i] != b[i]) {
      printf("FAIL: expected 0x%02x in byte %zu of %zu, got 0x%02x\n", b[i], i, size, a[i]);
      _Exit(1);
    }
}

// find_device(
/* The device at `index` among those of `backend`, with its platform and adapter. */
static ur_device_handle_t find_device(uint32_t backend, uint32_t index, ur_platform_handle_t *platform, ur_adapter_handle_t *adapter) {
  static ur_adapter_handle_t adapters[64];
  static ur_platform_handle_t platforms[64];
  static ur_device_handle_t devices[4096];
  uint32_t adapter_count = 0;
  MUST(urAdapterGet(0, NULL, &adapter_count));
  MUST(urAdapterGet(adapter_count, adapters, NULL));
  for (uint32_t a = 0; a < adapter_count; a++) {
    uint32_t platform_count = 0;
    if (urPlatformGet(ADAPTER, 0, NULL, &platform_count) || !platform_count) continue;
    MUST(urPlatformGet(ADAPTER, platform_count, platforms, NULL));
    for (uint32_t p = 0; p < platform_count; p++) {
      uint32_t own = 0, count = 0;
      urPlatformGetInfo(platforms[p], UR_PLATFORM_INFO_BACKEND, sizeof own, &own, NULL);
      if (own != backend || urDeviceGet(platforms[p], UR_DEVICE_TYPE_ALL, 0, NULL, &count)) continue;
      if (index < count) {
        MUST(urDeviceGet(platforms[p], UR_DEVICE_TYPE_ALL, count, devices, NULL));
        *platform = platforms[p], *adapter = adapters[a];
        return devices[index];
      }
      index -= count;
    }
  }
  puts("the device is not on this machine");
  _Exit(2);
}

// schedule("
/* Starts a schedule, if the program runs on the virtual GPU. */
static void schedule(const char *name, uint32_t seed) {
  void (*restart)(const char *, uint32_t);
  *(void **)&restart = virtual_gpu("virtualGpuRestart");
  if (restart) restart(name, seed);
}

// fail_on(
static const char *awaited_rule, *awaited_call;
static void hear(const char *rule, const char *call, const char *detail) {
  if (strcmp(rule, awaited_rule) || strcmp(call, awaited_call)) return;
  printf("FAIL: %s in %s: %s\n", rule, call, detail);
  _Exit(1);
}
/* Ends the program once the virtual GPU finds this rule broken in this call. */
static void fail_on(const char *rule, const char *call) {
  void (*listen)(void (*)(const char *, const char *, const char *));
  *(void **)&listen = virtual_gpu("virtualGpuListen");
  if (!listen) puts("only the virtual GPU sees this fault"), _Exit(2);
  awaited_rule = rule, awaited_call = call;
  listen(hear);
}

// virtual_gpu(
#include <dlfcn.h>
/* A function of the virtual GPU, or null on any other driver. */
static void *virtual_gpu(const char *function) {
  const char *path = getenv("ZE_ENABLE_ALT_DRIVERS");
  void *driver = path ? dlopen(path, RTLD_NOW) : NULL;
  return driver ? dlsym(driver, function) : NULL;
}

// dirty_heap(
#include <malloc.h>
/* Does what MALLOC_PERTURB_ does. */
static void dirty_heap(int byte) { mallopt(M_PERTURB, byte); }

// reusing(
static struct { uint8_t *start; size_t size; } inputs[1024];
static size_t input_count;
/* A copy of an input, which is the caller's again once the call returns. */
static void *fenced(const void *bytes, size_t size) {
  inputs[input_count].size = size;
  return inputs[input_count++].start = at_guard_page(bytes, size);
}
/* Overwrites the inputs of the call that gave `code`, and makes any use of them a crash. */
static ur_result_t reusing(ur_result_t code) {
  for (; input_count; input_count--) {
    uint8_t *start = inputs[input_count - 1].start;
    size_t size = inputs[input_count - 1].size, room = (size + 65535) / 65536 * 65536;
    memset(start, 0xdb, size);
    mmap(start + size - room, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  }
  return code;
}

// at_guard_page(
#include <sys/mman.h>
/* A copy of `bytes` that ends where a guard page begins. */
static void *at_guard_page(const void *bytes, size_t size) {
  size_t room = (size + 65535) / 65536 * 65536;
  uint8_t *pages = mmap(NULL, room + 65536, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, room, PROT_READ | PROT_WRITE);
  return memcpy(pages + room - size, bytes, size);
}

// allocate(
static void *allocate(size_t size) {
  return memset(aligned_alloc(65536, (size / 65536 + 1) * 65536), 0, size);
}

// repeated(
static void *repeated(const uint8_t *pattern, size_t period, size_t size) {
  uint8_t *bytes = malloc(size + 1);
  for (size_t i = 0; i < size; i++) bytes[i] = pattern[i % period];
  return bytes;
}

// counting(
static void *counting(uint32_t first, uint32_t step, size_t size) {
  uint32_t *words = malloc(size + 4);
  for (size_t i = 0; 4 * i < size; i++) words[i] = first + step * (uint32_t)i;
  return words;
}

// guarded(
/* A buffer that holds `fill`, as do GUARD bytes on either side of it. */
enum { GUARD = 4096 };
static uint8_t *guarded(size_t size, int fill) {
  return (uint8_t *)memset(malloc(size + 2 * GUARD), fill, size + 2 * GUARD) + GUARD;
}

// changed(
static size_t changed(const uint8_t *bytes, size_t size, int fill) {
  size_t count = 0;
  while (size--) count += bytes[size] != fill;
  return count;
}

// unwritten(
/* The bytes that kept `fill` in one buffer, and its complement in the other. */
static size_t unwritten(const uint8_t *one, const uint8_t *other, size_t size, uint8_t fill) {
  size_t count = 0;
  while (size--) count += one[size] == fill && other[size] == (uint8_t)~fill;
  return count;
}

// number_at(
static uint64_t number_at(const void *bytes, size_t size) {
  uint64_t number = 0;
  memcpy(&number, bytes, size);
  return number;
}

// decimal(
static const char *decimal(uint64_t number) {
  static char text[24];
  snprintf(text, sizeof text, "%llu", (unsigned long long)number);
  return text;
}

// count_call1
static void count_call1(void *counter) { __atomic_add_fetch((uint32_t *)counter, 1, __ATOMIC_SEQ_CST); }

// count_call2
static void count_call2(void *first, void *counter) { __atomic_add_fetch((uint32_t *)counter, 1, __ATOMIC_SEQ_CST); }

// count_call3
static void count_call3(void *first, uint32_t second, void *counter) { __atomic_add_fetch((uint32_t *)counter, 1, __ATOMIC_SEQ_CST); }

// expect(
static void expect(bool holds, const char *expected, const char *got) {
  if (holds) return;
  printf("FAIL: expected %s, got %s\n", expected, got);
  _Exit(1);
}
