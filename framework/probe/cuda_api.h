#pragma once

// The part of the CUDA driver API that the probe calls and the stand-in library provides. It is
// declared here so that neither needs NVIDIA's headers.

#include <cstddef>

namespace gdrlab::cuda {

enum class Result : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  no_device = 100,
  invalid_device = 101,
  invalid_context = 201,
  system_not_ready = 802,
  system_driver_mismatch = 803,
  unknown = 999,
};

using Device = int;
using Address = unsigned long long;
struct Context;

/// The pointer attribute that makes copies synchronous, as memory shared with a NIC needs.
constexpr int sync_memops = 6;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Result cuInit(unsigned flags);
Result cuGetErrorName(Result error, const char** name);
Result cuDeviceGetCount(int* count);
Result cuDeviceGet(Device* device, int ordinal);
Result cuDevicePrimaryCtxRetain(Context** context, Device device);
Result cuDevicePrimaryCtxRelease_v2(Device device);
Result cuCtxSetCurrent(Context* context);
Result cuMemAlloc_v2(Address* address, std::size_t size);
Result cuMemFree_v2(Address address);
Result cuMemcpyHtoD_v2(Address to, const void* from, std::size_t size);
Result cuMemcpyDtoH_v2(void* to, Address from, std::size_t size);
Result cuPointerSetAttribute(const void* value, int attribute, Address address);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace gdrlab::cuda
