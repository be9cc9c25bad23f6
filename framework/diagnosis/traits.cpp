#include "framework/diagnosis/traits.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/diagnosis/stack.h"
#include "framework/diagnosis/topology.h"

namespace gdrlab {
namespace {

using Values = NodeTrait::Values;

template <typename Read>
auto of_node(Read read) {
  return [read](const Facts& facts) {
    const std::string value = read(facts);
    return value.empty() ? Values{} : Values{{"", value}};
  };
}

template <typename List>
auto number_of(List list) {
  return of_node([list](const Facts& facts) { return std::to_string(list(facts).size()); });
}

std::string kernel(const Facts& facts) { return facts.system->kernel; }

std::string flavour(const Facts& facts) {
  if (!is_loaded(facts, "nvidia")) return "";
  return facts.loaded->open_driver ? "open" : "proprietary";
}

/// By PCI id, which does not depend on what names a node's pci.ids knows.
Values models(const Facts& facts) {
  Values values;
  const auto add = [&](const PciFunction& function) {
    values[function.address] = fmt::format("{:04x}:{:04x}", function.vendor, function.device);
  };
  for (const auto& gpu : gpus_of(facts)) add(gpu);
  for (const auto& nic : nics_of(facts)) {
    if (nic.function != nullptr) add(*nic.function);
  }
  return values;
}

Values ports(const Facts& facts) {
  Values values;
  for (const auto& device : rdma_adapters(facts)) {
    for (const auto& port : device.ports) {
      const std::string gigabits = port.rate.substr(0, port.rate.find(' '));
      values[port.name] = port.state == "DOWN"
                              ? "down"
                              : gigabits + (port.infiniband ? "G InfiniBand" : "G Ethernet");
    }
  }
  return values;
}

/// The links of GPUs, adapters and the switches above them. An idle GPU slows its link, so its
/// highest speed is taken.
Values pcie_links(const Facts& facts) {
  Values values;
  const auto add = [&](const PciFunction& function, double speed) {
    if (function.link.lanes == 0) return;
    values[function.address] = fmt::format("x{} at {} GT/s", function.link.lanes, speed);
  };
  const auto add_with_uplinks = [&](const PciFunction& function, double speed) {
    add(function, speed);
    for (std::size_t i = 1; i < function.bridges.size(); i += 2) {
      if (values.contains(function.bridges[i])) continue;
      if (const auto* port = function_at(facts, function.bridges[i]))
        add(*port, port->link.gigatransfers);
    }
  };
  for (const auto& gpu : gpus_of(facts)) add_with_uplinks(gpu, gpu.max_link.gigatransfers);
  for (const auto& nic : nics_of(facts)) {
    if (nic.function != nullptr) add_with_uplinks(*nic.function, nic.function->link.gigatransfers);
  }
  return values;
}

Values nvlinks(const Facts& facts) {
  Values values;
  for (const auto& [gpu, up] : *facts.nvlinks_up) values[gpu] = fmt::format("{} up", up);
  return values;
}

Values gpu_firmware(const Facts& facts) {
  Values values;
  for (const auto& [gpu, state] : *facts.gpu_states) values[gpu] = state.vbios;
  return values;
}

Values mig(const Facts& facts) {
  Values values;
  for (const auto& [gpu, state] : *facts.gpu_states) values[gpu] = state.mig ? "on" : "off";
  return values;
}

Values adapter_firmware(const Facts& facts) {
  Values values;
  for (const auto& device : rdma_adapters(facts)) {
    if (device.address.empty()) continue;
    if (device.firmware.empty()) throw UnknownFact("the survey lacks the adapters' firmware");
    values[device.name] = device.firmware;
  }
  return values;
}

std::string kernel_parameters(const Facts& facts) {
  const std::set<std::string> distinct(facts.kernel_parameters->begin(),
                                       facts.kernel_parameters->end());
  return join({distinct.begin(), distinct.end()}, " ");
}

/// Most of the driver's options come and go with its version. These are the ones that sites set.
Values driver_options(const Facts& facts) {
  Values values = *facts.driver_options;
  std::erase_if(values, [](const auto& option) {
    return option.second.empty() ||
           !includes({"CreateImexChannel0", "EnableGpuFirmware", "EnableStreamMemOPs",
                      "NvLinkDisable", "RegistryDwords", "RmProfilingAdminOnly"},
                     option.first);
  });
  return values;
}

Values settings(const Facts& facts) { return *facts.settings; }

}  // namespace

std::string NodeTrait::summary(const Values& values) const {
  if (values.empty()) return "none";
  Strings parts;
  if (is_of_devices) {
    ByName<std::size_t> counts;
    for (const auto& each : values) ++counts[each.second];
    for (const auto& [value, count] : counts) parts.push_back(fmt::format("{} x {}", count, value));
  } else {
    for (const auto& [key, value] : values)
      parts.push_back(key.empty() ? value : fmt::format("{}={}", key, value));
  }
  return join(parts, " + ");
}

const std::vector<NodeTrait>& node_traits() {
  static const std::vector<NodeTrait> traits{{"gpus", number_of(gpus_of)},
                                             {"nvswitches", number_of(nvswitches_of)},
                                             {"adapters", number_of(nics_of)},
                                             {"models", models, true},
                                             {"ports", ports, true},
                                             {"pcie_links", pcie_links, true},
                                             {"nvlinks", nvlinks, true},
                                             {"mig", mig, true},
                                             {"gpu_firmware", gpu_firmware, true},
                                             {"adapter_firmware", adapter_firmware, true},
                                             {"kernel", of_node(kernel)},
                                             {"kernel_parameters", of_node(kernel_parameters)},
                                             {"driver", of_node(driver_version)},
                                             {"driver_flavour", of_node(flavour)},
                                             {"driver_options", driver_options},
                                             {"fabric_manager", of_node(fabric_manager_version)},
                                             {"ofed", of_node(ofed_version)},
                                             {"peer_client", of_node(loaded_peer_client)},
                                             {"settings", settings}};
  return traits;
}

ByName<std::string> traits_of(const Facts& facts) {
  ByName<std::string> summaries;
  for (const auto& trait : node_traits()) {
    try {
      summaries[trait.name] = trait.summary(trait.read(facts));
    } catch (const UnknownFact&) {
      summaries[trait.name] = "unknown";
    }
  }
  return summaries;
}

}  // namespace gdrlab
