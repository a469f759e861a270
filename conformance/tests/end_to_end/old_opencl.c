/* A layer for the ICD loader that makes every device as old as VERSION: it refuses each
 * parameter that is numbered after LAST. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <string.h>

static const cl_icd_dispatch *driver;
static cl_icd_dispatch layer;

static cl_int give(const void *answer, size_t size, size_t room, void *value, size_t *size_ret) {
    if (value && room < size) return CL_INVALID_VALUE;
    if (value) memcpy(value, answer, size);
    if (size_ret) *size_ret = size;
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size_ret) {
    if (name == CL_DEVICE_VERSION) return give(VERSION, sizeof VERSION, room, value, size_ret);
    if (name == CL_DEVICE_EXTENSIONS) return give("cl_khr_fp64", sizeof "cl_khr_fp64", room, value, size_ret);
    if (name > LAST) return CL_INVALID_VALUE;
    return driver->clGetDeviceInfo(device, name, room, value, size_ret);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size_ret) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return name == CL_LAYER_API_VERSION ? give(&version, sizeof version, room, value, size_ret) : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *next, cl_uint *count_ret, const cl_icd_dispatch **layer_ret) {
    cl_uint ours = sizeof layer / sizeof(void *);
    driver = next;
    layer.clGetDeviceInfo = device_info;
    *count_ret = count < ours ? count : ours;
    *layer_ret = &layer;
    return CL_SUCCESS;
}
