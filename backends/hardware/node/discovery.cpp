#include "backends/hardware/node/discovery.h"

#include <algorithm>

#include "framework/base/resources.h"
#include "framework/diagnosis/stack.h"
#include "framework/diagnosis/topology.h"
#include "framework/node/operations.h"

namespace gdrlab::hardware {
namespace {

bool surely(const std::function<bool()>& holds) {
  try {
    return holds();
  } catch (const UnknownFact&) {
    return false;
  }
}

bool is_on_the_bus(const Nic& nic) { return nic.function != nullptr && nic.device != nullptr; }

bool is_infiniband(const Nic& nic) {
  return nic.device != nullptr && std::ranges::any_of(nic.device->ports, &RdmaPort::infiniband);
}

}  // namespace

Facts hardware_facts(Node& node) {
  return facts_of(
      survey_remote_node(node, 1min, {"system", "pci", "nvlink_bridges", "rdma", "loaded", "smi"}));
}

Strings gpu_processes(Node& node) {
  std::map<std::string, std::string> by_id;
  for (const auto& line :
       lines(check_fixture(node, "list the GPU processes",
                           {{"sh", "-c", read_script("backends/hardware/node/gpu-processes.sh")}})))
    by_id.emplace(words(line).at(0), line);
  Strings found;
  for (const auto& each : by_id) found.push_back(each.second);
  return found;
}

bool is_emulated(const Facts& facts) {
  return surely([&] { return is_loaded(facts, "gdrlab_gpu"); });
}

Capabilities capabilities_in(const Facts& facts) {
  Capabilities found;
  const auto has = [&](Capability capability, const std::function<bool()>& holds) {
    if (surely(holds)) found.insert(capability);
  };
  has(Trait::nvswitch, [&] { return has_nvlink_switches(facts); });
  if (is_emulated(facts)) return found;
  has(Trait::real_gpu, [&] { return !gpus_of(facts).empty(); });
  has(Trait::real_gpu, [&] { return !facts.smi->gpus.empty(); });
  has(Trait::real_nic, [&] { return std::ranges::any_of(nics_of(facts), is_on_the_bus); });
  has(Trait::infiniband, [&] { return std::ranges::any_of(nics_of(facts), is_infiniband); });
  return found;
}

bool has_rdma_adapter(const Facts& facts) {
  return surely([&] { return !nics_of(facts).empty(); });
}

std::set<std::string> active_ports(const Facts& facts) {
  std::set<std::string> ports;
  if (!facts.rdma.known()) return ports;
  for (const auto& device : *facts.rdma) {
    for (const auto& port : device.ports) {
      if (port.state == "ACTIVE" && !device.address.empty())
        ports.insert(device.address + port.name.substr(device.name.size()));
    }
  }
  return ports;
}

}  // namespace gdrlab::hardware
