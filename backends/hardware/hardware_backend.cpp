#include "backends/hardware/hardware_backend.h"

#include <algorithm>

#include "backends/hardware/hardware_testbed.h"
#include "backends/hardware/node_choice.h"
#include "framework/diagnosis/capture/machine_file.h"
#include "framework/diagnosis/machine.h"

namespace gdrlab::hardware {
namespace {

class HardwareBackend : public Backend {
 public:
  HardwareBackend(Inventory inventory, bool is_local, Progress& progress)
      : site_(std::move(inventory), progress), local_(is_local) {
    for (const auto& node : site_.inventory.nodes) capabilities_.merge(node.permissions());
  }

  [[nodiscard]] std::string distribution() const override { return site_.inventory.distribution; }
  [[nodiscard]] std::optional<fs::path> role_table() const override {
    return site_.inventory.roles;
  }

  /// The capabilities that any node might have. A testbed reports those that its nodes do have.
  [[nodiscard]] Capabilities capabilities(const std::string& machine) const override {
    profile_of(machine);
    return capabilities_;
  }

  [[nodiscard]] std::string why_not(Capability missing) const override {
    if (missing == Capability(Permission::cable)) return "no cable of a real node is pulled";
    if (local_) return "--local changes nothing";
    if (!capabilities_.contains(Permission::destructive)) return "the inventory opens no node";
    return missing == Capability(Permission::nvme) ? "no open node has a scratch disk"
                                                   : "no open node has that hook";
  }

  [[nodiscard]] bool finds_nodes_set_up() const override { return true; }
  Fleet* fleet() override { return &site_; }
  void prepare(const UserPackages& packages) override {
    sources_ = {site_.inventory.repositories, packages.repositories, packages.candidates};
  }

  [[nodiscard]] Platform platform() const override {
    return {.backend = "hardware", .release = distribution(), .has_real_nodes = true};
  }

  /// Only a node's apt knows the dependencies, so naming one candidate package selects them all.
  Strings closure(const Strings& packages, bool /*with_recommends*/) override {
    Strings names;
    for (const auto& package : packages) names.push_back(PackageName::parse(package).name);
    const auto is_named = [&](const Candidate& each) { return includes(names, each.record.name); };
    if (includes(names, PackageName::everything) ||
        std::ranges::any_of(sources_.candidates, is_named)) {
      for (const auto& candidate : sources_.candidates) names.push_back(candidate.record.name);
    }
    return names;
  }

  std::unique_ptr<Testbed> acquire(const TestbedRequest& request) override {
    return assemble(site_, request, sources_);
  }

  std::vector<NodePlan> plan(const TestbedRequest& request) override {
    std::vector<NodePlan> plans;
    for (const auto& node : choose_nodes(site_, request, sources_, NodeLease::Mode::look_only)) {
      NodePlan plan{node.entry().name, &unsupplied_};
      for (const auto& step : request.nodes[plans.size()].setup)
        plan.applies.push_back(node.will_change && !node.holds(step));
      if (node.will_change) plan.hooks = hooks_for(node.entry(), request);
      plans.push_back(std::move(plan));
    }
    return plans;
  }

 private:
  [[nodiscard]] std::vector<NodePlan::Hook> hooks_for(const NodeEntry& node,
                                                      const TestbedRequest& request) const {
    node.hooks.check(node.name);
    std::vector<NodePlan::Hook> hooks;
    if (const auto& slurm = site_.inventory.slurm)
      hooks.push_back({"before any change", Reservation::command(node.name, *slurm)});
    if (node.hooks.images && request.needs.contains(Permission::images)) {
      for (const auto& [name, command] : node.hooks.images->commands)
        hooks.push_back({"for its image's " + name, command});
    }
    if (!node.hooks.power.empty())
      hooks.push_back({"to cut its power, or if it does not boot", node.hooks.power});
    hooks.push_back({"to restore it at the end", node.hooks.restore});
    return hooks;
  }

  Site site_;
  PackageSources sources_;
  bool local_;
  Apt unsupplied_{nullptr};  ///< Only for printing commands, so it has no package supply.
  Capabilities capabilities_{Trait::two_nodes,     Trait::nvswitch, Trait::real_gpu,
                             Trait::peer_counters, Trait::real_nic, Trait::infiniband};
};

}  // namespace

std::unique_ptr<Backend> make_backend(Inventory inventory, bool is_local, Progress& progress) {
  return std::make_unique<HardwareBackend>(std::move(inventory), is_local, progress);
}

}  // namespace gdrlab::hardware
