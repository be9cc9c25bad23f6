#include "framework/diagnosis/topology.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gdrlab {
namespace {

constexpr unsigned mellanox_vendor = 0x15b3;

/// The bridges above each of the two that are not above the other.
std::pair<Strings, Strings> branches(const PciFunction& a, const PciFunction& b) {
  const auto [above_a, above_b] = std::ranges::mismatch(a.bridges, b.bridges);
  return {{above_a, a.bridges.end()}, {above_b, b.bridges.end()}};
}

template <typename Predicate>
std::vector<PciFunction> nvidia_functions(const Facts& facts, Predicate wanted) {
  std::vector<PciFunction> found;
  for (const auto& function : *facts.pci) {
    if (function.vendor == nvidia_vendor && wanted(function)) found.push_back(function);
  }
  std::ranges::sort(found, {}, &PciFunction::address);
  return found;
}

}  // namespace

std::string name_of(Distance distance) {
  return std::array{"PIX", "PXB", "PHB", "NODE", "SYS"}.at(static_cast<std::size_t>(distance));
}

Distance distance(const PciFunction& a, const PciFunction& b) {
  if (a.host_bridge != b.host_bridge) {
    return a.numa_node && a.numa_node == b.numa_node ? Distance::node : Distance::sys;
  }
  const auto [above_a, above_b] = branches(a, b);
  if (above_a.size() == a.bridges.size()) return Distance::phb;
  return above_a.size() <= 1 && above_b.size() <= 1 ? Distance::pix : Distance::pxb;
}

Strings ports_between(const PciFunction& a, const PciFunction& b) {
  if (distance(a, b) > Distance::pxb) return {};
  auto [ports, above_b] = branches(a, b);
  ports.insert(ports.end(), above_b.begin(), above_b.end());
  return ports;
}

std::vector<PciFunction> gpus_of(const Facts& facts) {
  return nvidia_functions(facts, [](const PciFunction& function) {
    return function.class_code >> 16 == display_class && !function.is_virtual;
  });
}

std::vector<PciFunction> nvswitches_of(const Facts& facts) {
  return nvidia_functions(
      facts, [](const PciFunction& function) { return function.class_code == nvswitch_class; });
}

const PciFunction* function_at(const Facts& facts, const std::string& address) {
  const auto found = std::ranges::find(*facts.pci, address, &PciFunction::address);
  return found == facts.pci->end() ? nullptr : &*found;
}

std::vector<Nic> nics_of(const Facts& facts) {
  // The ConnectX functions that manage NVSwitches lead nowhere else.
  const Strings internal = facts.nvlink_bridges.known() ? *facts.nvlink_bridges : Strings{};
  std::vector<Nic> nics;
  for (const auto& device : *facts.rdma) {
    if (includes(internal, device.address)) continue;
    nics.push_back({device.name, function_at(facts, device.address), &device});
  }
  for (const auto& function : *facts.pci) {
    if (function.vendor == mellanox_vendor && function.class_code >> 16 == network_class &&
        !function.is_virtual &&
        std::ranges::count(*facts.rdma, function.address, &RdmaDevice::address) == 0) {
      nics.push_back({function.address, &function});
    }
  }
  std::ranges::stable_sort(nics, {}, [](const Nic& nic) {
    return nic.function != nullptr ? nic.function->address : "software";
  });
  return nics;
}

std::vector<Nic> nearest_nics(const std::vector<Nic>& nics, const PciFunction& gpu) {
  std::map<Distance, std::vector<Nic>> rings;
  for (const auto& nic : nics) {
    if (nic.function != nullptr) rings[distance(gpu, *nic.function)].push_back(nic);
  }
  return rings.empty() ? std::vector<Nic>{} : rings.begin()->second;
}

std::optional<std::string> model_of(const Facts& facts, const PciFunction& gpu) {
  if (facts.smi.known()) {
    const auto listed = std::ranges::find(facts.smi->gpus, gpu.address, &SmiGpu::address);
    if (listed != facts.smi->gpus.end()) return listed->name;
  }
  if (!facts.gpu_names.known()) return std::nullopt;
  const auto named = facts.gpu_names->find(fmt::format("{:#06x}", gpu.device));
  return named == facts.gpu_names->end() ? std::nullopt : std::optional(named->second);
}

}  // namespace gdrlab
