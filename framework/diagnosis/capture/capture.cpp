#include "framework/diagnosis/capture/capture.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/base/errors.h"

namespace gdrlab {
namespace {

constexpr std::size_t most_functions = 4096;

bool is_connectx(const PciFunction& function) {
  return function.vendor == mellanox_vendor && function.class_code >> 16 == network_class;
}

bool has_virtual_id(const PciFunction& function) {
  return function.device >= 0x1012 && function.device <= 0x101e && function.device % 2 == 0;
}

/// Amazon's EFA, and any InfiniBand adapter, does RDMA whether or not the listing says so.
bool does_rdma(const PciFunction& function) {
  return function.class_code == infiniband_class ||
         (function.vendor == 0x1d0f && function.device >> 4 == 0xefa);
}

}  // namespace

Capture Capture::of_listing(std::vector<PciFunction> functions, std::vector<RdmaDevice> rdma) {
  if (functions.size() > most_functions)
    throw InputError(fmt::format("it has more than {} PCI functions", most_functions));

  // In a cloud, the virtual functions are the adapters.
  const bool has_physical = std::ranges::any_of(
      functions, [](const auto& each) { return is_connectx(each) && !has_virtual_id(each); });
  for (auto& function : functions) {
    function.is_virtual = has_physical && is_connectx(function) && has_virtual_id(function);
    if (does_rdma(function) &&
        std::ranges::count(rdma, function.address, &RdmaDevice::address) == 0)
      rdma.push_back({function.address, function.address});
  }
  Capture capture;
  capture.facts.pci = std::move(functions);
  capture.facts.rdma = std::move(rdma);
  return capture;
}

}  // namespace gdrlab
