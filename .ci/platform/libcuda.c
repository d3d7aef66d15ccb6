// A stand-in for NVIDIA's driver, to test opening a card against real NVRTCs. Its memory is the host's, and the only
// kernel that does anything is the one by which a device is probed.
//
// CARD_ARCHITECTURE is such as 61. CARD_PTX is the newest PTX that it loads, such as 84.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNSUPPORTED_PTX = 222, NOT_SUPPORTED = 801 };
static int handle, probe;

#define SUCCEEDS(name) \
  int name() { return 0; }
#define GIVES(name, type, value) \
  int name(type *result) { return *result = (value), 0; }

SUCCEEDS(cuInit) SUCCEEDS(cuCtxSetCurrent) SUCCEEDS(cuDevicePrimaryCtxRelease_v2) SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuEventRecord) SUCCEEDS(cuEventSynchronize) SUCCEEDS(cuEventDestroy_v2) SUCCEEDS(cuCtxSynchronize)
SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuStreamWaitEvent) SUCCEEDS(cuMemFreeAsync) SUCCEEDS(cuMemFreeHost)
GIVES(cuDriverGetVersion, int, 13000) GIVES(cuDeviceGetCount, int, 1) GIVES(cuDeviceGet, int, 0)
GIVES(cuDevicePrimaryCtxRetain, void *, &handle) GIVES(cuCtxGetCurrent, void *, &handle)
GIVES(cuStreamCreate, void *, &handle) GIVES(cuEventCreate, void *, &handle)
GIVES(cuDeviceTotalMem_v2, size_t, 8ul << 30)

// NVRTC 13 asks for the driver's own cache.
int cuGetExportTable() { return NOT_SUPPORTED; }
int cuDeviceGetName(char *name, int room) { return snprintf(name, room, "A stand-in card"), 0; }
int cuMemGetInfo_v2(size_t *free, size_t *total) { return *free = *total = 8ul << 30, 0; }
int cuMemAllocAsync(void **memory, size_t bytes) { return *memory = malloc(bytes), 0; }
int cuMemHostAlloc(void **memory, size_t bytes) { return cuMemAllocAsync(memory, bytes); }
int cuMemAllocHost_v2(void **memory, size_t bytes) { return cuMemAllocAsync(memory, bytes); }
int cuMemcpyHtoDAsync_v2(void *to, void *from, size_t bytes) { return memcpy(to, from, bytes), 0; }
int cuMemcpyDtoHAsync_v2(void *to, void *from, size_t bytes) { return memcpy(to, from, bytes), 0; }
int cuGetErrorName(int error, const char **name) { return (void)error, *name = "UNSUPPORTED_PTX_VERSION", 0; }
int cuGetErrorString(int error, const char **text) { return cuGetErrorName(error, text); }

int cuDeviceGetAttribute(int *value, int attribute) {
  enum { SHARED = 97, WARP = 10, MAJOR = 75, MINOR = 76 };
  int architecture = atoi(getenv("CARD_ARCHITECTURE"));
  *value = attribute == MAJOR    ? architecture / 10
           : attribute == MINOR  ? architecture % 10
           : attribute == WARP   ? 32
           : attribute == SHARED ? 48 << 10
                                 : 1024;
  return 0;
}

int cuModuleLoadData(void **module, const char *ptx) {
  int major, minor;
  if (sscanf(strstr(ptx, "\n.version"), "\n.version %d.%d", &major, &minor) != 2) abort();
  *module = &handle;
  return 10 * major + minor > atoi(getenv("CARD_PTX")) ? UNSUPPORTED_PTX : 0;
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
  *function = strcmp(name, "invert_word") ? module : &probe;
  return 0;
}

int cuLaunchKernel(void *function, int x, int y, int z, int units_x, int units_y, int units_z, int shared,
                   void *stream, uint32_t ***arguments) {
  if (function == &probe) **arguments[0] = ~**arguments[0];
  return 0;
}
