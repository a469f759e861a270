// For a device with a SINGLE_FP_CONFIG.
#define REAL float
#define INTEGER int
#define OPERATIONS fp32_operations
#define FUNCTIONS fp32_functions
#define PTX_REAL f
#define PTX_CONVERT(mode) ({ __asm__("cvt." mode ".f32.s32 %0, %1;" : "=f"(x) : "r"(n)); x; })
#include "real.h"
