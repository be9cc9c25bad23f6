#include "backends/hardware/node_choice.h"

#include <fmt/core.h>

#include <algorithm>

#include "backends/hardware/node/discovery.h"
#include "backends/hardware/node/forecast.h"
#include "framework/base/errors.h"
#include "framework/machine/profile.h"
#include "framework/packages/apt/dpkg.h"

namespace gdrlab::hardware {
namespace {

/// A fleet's nodes are much alike, so there is little to gain from asking them all.
constexpr std::size_t most_tried = 8;

/// What one node of a testbed must have and allow.
struct Demands {
  const NodeRequest& request;
  Capabilities traits;
  Capabilities permissions;
  bool needs_adapter = false;
  bool needs_active_rails = false;
  PlannedSteps planned;  ///< `setup` is left empty, since it depends on the node.
};

Demands demands_of(const TestbedRequest& request, std::size_t index) {
  Demands demands{.request = request.nodes[index], .needs_adapter = request.nodes.size() > 1};
  for (const Capability need : request.needs) {
    if (need == Capability(Trait::two_nodes) || need == Capability(Trait::peer_counters)) continue;
    if (std::holds_alternative<Trait>(need)) {
      if (index == 0 || need != Capability(Trait::nvswitch)) demands.traits.insert(need);
    } else if ((need == Capability(Permission::changes_peer)) == (index > 0)) {
      demands.permissions.insert(need);
    }
  }
  demands.needs_active_rails =
      std::ranges::any_of(request.when, [](const auto& step) { return step.targets.has_value(); });
  if (index == 0) demands.planned = {.when = request.when, .then = request.then};
  return demands;
}

std::string lacking(const Capabilities& needed, const Capabilities& had) {
  Strings names;
  for (const Capability need : needed) {
    if (!had.contains(need)) names.push_back(name_of(need));
  }
  return join(names, ", ");
}

/// A rollout is judged by transfers on every rail, so a rail that is down would fail it for
/// nothing.
void need_active_rails(RemoteNode& node, const Facts& facts) {
  for (const auto& rail : node.rails()) {
    const auto device = std::ranges::find(*facts.rdma, rail.nic, &RdmaDevice::name);
    const bool is_active = device != facts.rdma->end() &&
                           std::ranges::count(device->ports, "ACTIVE", &RdmaPort::state) > 0;
    if (is_active && !rail.rdma_address().empty()) continue;
    throw Unmet(fmt::format("on {}, the rail of GPU {} {}. Mend it, or name the inventory's rails.",
                            node.entry().name, rail.gpu,
                            is_active ? "has no address" : "has no Active port"));
  }
}

class NodeChooser {
 public:
  NodeChooser(Site& site, const PackageSources& sources, NodeLease::Mode mode)
      : site_(site), sources_(sources), mode_(mode) {}

  std::vector<LeasedNode> choose(const TestbedRequest& request) && {
    for (std::size_t i = 0; i < request.nodes.size(); ++i) leased_.push_back(find(request, i));
    return std::move(leased_);
  }

 private:
  LeasedNode admit(const NodeEntry& entry, const Demands& demands, Capabilities permissions) {
    LeasedNode leased{demands.request.log_folder};
    leased.lease = std::make_unique<NodeLease>(site_, entry, permissions, mode_);
    const Facts& facts = leased.lease->facts();
    leased.capabilities = capabilities_in(facts);
    if ((demands.needs_adapter || demands.traits.contains(Trait::real_nic)) &&
        !has_rdma_adapter(facts))
      throw Unmet(entry.name + " has no RDMA adapter");
    if (const std::string names = lacking(demands.traits, leased.capabilities); !names.empty())
      throw Unmet(fmt::format("it requires what {} lacks: {}", entry.name, names));

    RemoteNode& node = leased.lease->remote();
    if (demands.needs_active_rails) need_active_rails(node, facts);

    leased.will_change = !demands.permissions.empty();
    PlannedSteps planned = demands.planned;
    for (const auto& step : demands.request.setup) {
      if (step.premise && planned.setup.empty()) step.premise(installed_versions(node));
      if (step.premise || leased.holds(step)) continue;
      if (permissions.empty() || !lacking(step.needs, permissions).empty()) {
        throw Unmet(
            fmt::format("'{}' does not hold on {}, and the inventory does not allow it there",
                        step.description, entry.name));
      }
      leased.will_change = true;
      planned.setup.push_back(static_cast<const StepOutline&>(step));
    }
    leased.is_set_up = planned.setup.empty();
    if (!leased.will_change) return leased;

    if (mode_ == NodeLease::Mode::exclusive)
      forecast(node, facts, sources_of(demands.request, sources_), planned);
    leased.capabilities.merge(permissions);
    return leased;
  }

  /// The nodes that the inventory allows as node `index` of the testbed. For a peer, read-only
  /// nodes come first, since they need no restore.
  [[nodiscard]] std::vector<const NodeEntry*> eligible(const TestbedRequest& request,
                                                       std::size_t index) const {
    const Demands demands = demands_of(request, index);
    std::vector<const NodeEntry*> entries;
    std::string objection = "it needs a second node";
    for (const auto& entry : site_.inventory.nodes) {
      if (index == 0 ? !request.node.empty() && entry.name != request.node
                     : entry.name == leased_[0].entry().name)
        continue;
      if (const std::string names =
              lacking(demands.permissions, entry.permissions(request.scenario));
          !names.empty()) {
        objection = fmt::format("it requires what the inventory does not allow it on {}: {}",
                                request.node.empty() || index > 0 ? "any node" : entry.name, names);
      } else if (index == 0 && request.machine != default_machine &&
                 request.machine != entry.expected.machine) {
        objection = "it needs a node that the inventory calls a " + request.machine;
      } else {
        entries.push_back(&entry);
      }
    }
    if (entries.empty()) throw Unmet(objection);
    if (index > 0)
      std::stable_partition(entries.begin(), entries.end(), [&](const NodeEntry* entry) {
        return entry->permissions(request.scenario).empty();
      });
    return entries;
  }

  LeasedNode find(const TestbedRequest& request, std::size_t index) {
    Strings unfit;
    Strings unavailable;
    std::map<bool, std::size_t> tried;  // Keyed by whether the node is read-only.
    for (const NodeEntry* entry : eligible(request, index)) {
      const Capabilities permissions = entry->permissions(request.scenario);
      if (++tried[permissions.empty()] > most_tried) continue;
      try {
        LeasedNode leased = admit(*entry, demands_of(request, index), permissions);
        for (const auto& reason : unavailable) site_.progress.say("Passed over: " + reason);
        return leased;
      } catch (const Unmet& unmet) {
        unfit.emplace_back(unmet.what());
      } catch (const TestbedError& error) {
        unavailable.emplace_back(error.what());
      }
    }
    if (!unavailable.empty()) throw TestbedError(join(concatenated(unavailable, unfit), "\n"));
    throw Unmet(join(unfit, "\n"));
  }

  Site& site_;
  const PackageSources& sources_;
  NodeLease::Mode mode_;
  std::vector<LeasedNode> leased_;
};

}  // namespace

std::vector<LeasedNode> choose_nodes(Site& site, const TestbedRequest& request,
                                     const PackageSources& sources, NodeLease::Mode mode) {
  return NodeChooser(site, sources, mode).choose(request);
}

PackageSources sources_of(const NodeRequest& request, const PackageSources& sources) {
  return request.origin == Origin::candidate ? sources : PackageSources{sources.named};
}

}  // namespace gdrlab::hardware
