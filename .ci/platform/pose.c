// A Vulkan driver that forwards to another, POSE_DRIVER, and reports it as an integrated GPU with modest limits.
// POSE_F64, POSE_I64, POSE_BUFFERS, POSE_SHARED, POSE_UNITS and POSE_SUBGROUP_OPERATIONS each replace a limit.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

static PFN_vkGetPhysicalDeviceProperties real_properties;
static PFN_vkGetPhysicalDeviceProperties2 real_properties2;
static PFN_vkGetPhysicalDeviceFeatures real_features;
static PFN_vkGetPhysicalDeviceFeatures2 real_features2;

static void *entry_point(const char *name) { return dlsym(dlopen(getenv("POSE_DRIVER"), RTLD_LAZY), name); }

static void replace(const char *name, uint32_t *value) {
  if (getenv(name)) *value = atol(getenv(name));
}

static void pose_properties(VkPhysicalDeviceProperties *properties) {
  properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  replace("POSE_SHARED", &properties->limits.maxComputeSharedMemorySize);
  replace("POSE_BUFFERS", &properties->limits.maxPerStageDescriptorStorageBuffers);
  replace("POSE_UNITS", &properties->limits.maxComputeWorkGroupInvocations);
}

static void pose_features(VkPhysicalDeviceFeatures *features) {
  replace("POSE_F64", &features->shaderFloat64);
  replace("POSE_I64", &features->shaderInt64);
}

static void posed_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties) {
  real_properties(device, properties);
  pose_properties(properties);
}

static void posed_properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *all) {
  real_properties2(device, all);
  pose_properties(&all->properties);
  for (VkBaseOutStructure *part = all->pNext; part; part = part->pNext)
    if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)
      replace("POSE_SUBGROUP_OPERATIONS", &((VkPhysicalDeviceSubgroupProperties *)part)->supportedOperations);
}

static void posed_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures *features) {
  real_features(device, features);
  pose_features(features);
}

static void posed_features2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *all) {
  real_features2(device, all);
  pose_features(&all->features);
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  if (*version > 5) *version = 5;
  return ((VkResult(*)(uint32_t *))entry_point(__func__))(version);
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name) {
  return ((PFN_vkGetInstanceProcAddr)entry_point(__func__))(instance, name);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
  PFN_vkVoidFunction real = ((PFN_vkGetInstanceProcAddr)entry_point(__func__))(instance, name);
#define POSE(call, query)                                           \
  if (real && (!strcmp(name, call) || !strcmp(name, call "KHR"))) { \
    real_##query = (void *)real;                                    \
    return (PFN_vkVoidFunction)posed_##query;                       \
  }
  POSE("vkGetPhysicalDeviceProperties", properties)
  POSE("vkGetPhysicalDeviceProperties2", properties2)
  POSE("vkGetPhysicalDeviceFeatures", features)
  POSE("vkGetPhysicalDeviceFeatures2", features2)
  return real;
}
