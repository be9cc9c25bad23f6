#include "backends/vm/vm_testbed.h"

#include <array>
#include <future>

#include "backends/vm/guest_shell.h"
#include "framework/base/errors.h"
#include "framework/diagnosis/capture/machine_file.h"

namespace gdrlab::vm {

VmTestbed::VmTestbed(const Host& host, StateCache& states, const std::vector<Kit>& kits,
                     const TestbedRequest& request)
    : host_(host),
      needs_(request.needs),
      has_connectx_(kits.at(0).has_connectx()),
      notes_(kits.at(0).machine().notes) {
  Hypervisor& hypervisor = host.hypervisor;
  const std::array ends{hypervisor.socket_folder() / hypervisor.fresh_name(),
                        hypervisor.socket_folder() / hypervisor.fresh_name()};
  if (request.nodes.size() > ends.size()) throw TestbedError("a VM testbed has at most two nodes");

  std::vector<std::future<std::unique_ptr<VmNode>>> pending;
  for (unsigned i = 0; i < request.nodes.size(); ++i) {
    pending.push_back(std::async(std::launch::async, [&, i, outer = Progress::Topic::current()] {
      const Progress::Topic topic(outer);
      const NodeRequest& node = request.nodes[i];
      const Kit& kit = kits.at(i);
      return states.bring_up(label_of_machine(request.machine), kit, node,
                             {i + 1,
                              node.log_folder,
                              {ends.at(i), ends.at(1 - i)},
                              node.origin,
                              kit.uefi(),
                              request.needs.contains(Permission::nvme),
                              host.ssh_ports.at(i),
                              kit.has_connectx()});
    }));
  }
  for (auto& node : pending) nodes_.push_back(node.get());
}

std::set<std::string> VmTestbed::stand_ins() const {
  std::set<std::string> used = emulated_silicon();
  for (const auto& node : nodes_) {
    for (const auto& package : node->offered()) {
      for (const auto& name : words(package.field("Stand-In"))) used.insert(name);
      if (package.name().ends_with("-smi")) used.insert("nvml");
      if (package.field("Package") == "ibsim-utils") used.insert("ibsim");
    }
  }
  if (has_connectx_) used.insert("connectx");
  if (needs_.contains(Permission::images)) used.insert("cluster-manager");
  if (needs_.contains(Permission::nvme)) used.insert("nvme");
  return used;
}

std::set<PackageRecord> VmTestbed::packages() const {
  std::set<PackageRecord> all;
  for (const auto& node : nodes_) {
    for (const auto& package : node->offered()) all.insert(package.record());
  }
  return all;
}

int VmTestbed::shell() { return open_shell(host_, *nodes_.at(0)); }

}  // namespace gdrlab::vm
