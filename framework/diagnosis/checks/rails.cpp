// Whether each GPU has its rail, at the speed of the others. A port that no GPU needs is no fault.

#include <algorithm>

#include "framework/diagnosis/checks/check.h"
#include "framework/diagnosis/gpu_rails.h"

namespace gdrlab {
namespace {

using enum Severity;

bool was_up(const RdmaPort& port) { return port.has_received || port.times_down > 0; }

std::size_t cards_up(const RailGroup& group) {
  return static_cast<std::size_t>(
      std::ranges::count_if(group.rails, [](const Card& card) { return card.ports_up() > 0; }));
}

std::size_t rail_ports_up(const RailGroup& group) {
  std::size_t count = 0;
  for (const auto& card : group.rails) count += card.ports_up();
  return count;
}

std::string gpus_in(const RailGroup& group) {
  if (!group.on_one_switch) return "the GPUs";
  Strings addresses;
  for (const auto& gpu : group.gpus) addresses.push_back(gpu.address);
  return join(addresses, " and ");
}

/// How to report a rail's port that is down, and which GPUs it affects.
struct Loss {
  Severity severity;
  std::string gpus;
  bool certain = true;
};

/// Keyed by port name. A port that is not in the map is not needed by any GPU.
ByName<Loss> rail_losses(const Facts& facts) {
  const std::vector<RailGroup> groups = rail_groups(facts);
  std::size_t rails_up = 0;
  for (const auto& group : groups) rails_up += std::min(cards_up(group), group.gpus.size());
  const bool profile_lacks_some = rails_up < facts.expected_rails;

  ByName<Loss> losses;
  for (const auto& group : groups) {
    const bool lacks_a_card = cards_up(group) < group.rails_needed();
    // A GPU may have several adapters, and a rail two planes. So the expected number of ports comes
    // from comparing with the other GPUs.
    const auto better_off = std::ranges::count_if(groups, [&](const RailGroup& other) {
      return rail_ports_up(other) * group.gpus.size() > rail_ports_up(group) * other.gpus.size();
    });
    const bool lacks_a_port = 2 * better_off > std::ssize(groups);

    for (const auto& card : group.rails) {
      const bool lost = lacks_a_card && card.ports_up() == 0;
      for (const RdmaPort* port : card.ports()) {
        if (lost && (profile_lacks_some || (was_up(*port) && group.dedicated()))) {
          losses[port->name] = {error, gpus_in(group)};
        } else if (lost && rails_up == 0) {
          losses[port->name] = {error, gpus_in(group), was_up(*port)};  // It may be uncabled.
        } else if (lost ? group.dedicated() || was_up(*port) : lacks_a_port) {
          losses[port->name] = {warning, gpus_in(group)};
        }
      }
    }
  }
  return losses;
}

Faults link_down(const Facts& facts) {
  const std::vector<RdmaDevice> devices = rdma_adapters(facts);
  const bool any_up = std::ranges::any_of(devices, [](const RdmaDevice& device) {
    return std::ranges::any_of(device.ports, [](auto& port) { return port.state != "DOWN"; });
  });
  std::optional<ByName<Loss>> losses;  // Lazy: the PCI tree is needed only if a port is down.
  Faults faults;
  for (const auto& device : devices) {
    for (const auto& port : device.ports) {
      if (port.state != "DOWN") continue;
      if (!losses) losses = rail_losses(facts);
      Fault fault{.severity = info,
                  .evidence = fmt::format("{} is down ({})", port.name, port.physical_state),
                  .nic = device.name,
                  .identity = port.name};
      if (const auto loss = losses->find(port.name); loss != losses->end()) {
        const bool may_come_up = is_booting(facts) && !was_up(port);
        fault.severity = may_come_up ? warning : loss->second.severity;
        fault.certain = loss->second.certain;
        fault.evidence += fmt::format("{}; it is a rail of {}",
                                      was_up(port) ? ", and was up before" : "", loss->second.gpus);
      } else if (!any_up && (device.address.empty() || losses->empty())) {
        fault.severity = error;
      } else {
        fault.evidence += ", and no GPU needs it";
        fault.remedy = "None, if the port is not meant to be used.";
      }
      faults.push_back(fault);
    }
  }
  return faults;
}

/// Finds rail adapters that are on the bus but have no RDMA device, even if other rails work.
Faults rail_without_device(const Facts& facts) {
  if (facts.system->container) return {};  // A container sees only the devices it was given.
  const auto is_lost = [](const Card& card) {
    return std::ranges::all_of(card.nics, [](const Nic& nic) {
      return nic.device == nullptr && nic.function->reserved_for.empty() &&
             !nic.function->driver.starts_with("vfio");
    });
  };
  Faults faults;
  for (const auto& group : rail_groups(facts)) {
    const auto left =
        group.rails.size() - static_cast<std::size_t>(std::ranges::count_if(group.rails, is_lost));
    if (!group.dedicated() || left >= group.rails_needed()) continue;
    for (const auto& card : group.rails) {
      if (!is_lost(card)) continue;
      faults.push_back({.severity = facts.expected_rails > 0 ? error : warning,
                        .evidence = fmt::format("the adapter at {} has no RDMA device; it is a "
                                                "rail of {}",
                                                card.nics[0].name, gpus_in(group)),
                        .nic = card.nics[0].name});
    }
  }
  return faults;
}

/// Finds a GPU whose rail has left the bus while another adapter remains on its switch. The
/// distance check misses this case.
Faults rail_gone(const Facts& facts) {
  const std::vector<RailGroup> groups = rail_groups(facts);
  const auto served = std::ranges::count_if(
      groups, [](const RailGroup& group) { return group.rails.size() >= group.gpus.size(); });
  if (2 * served <= std::ssize(groups) || facts.expected_rails > 0) return {};
  const std::vector<Nic> nics = nics_of(facts);
  Faults faults;
  for (const auto& group : groups) {
    if (group.rails.size() >= group.gpus.size()) continue;
    const PciFunction& gpu = group.gpus.front();
    if (distance(gpu, *nearest_nics(nics, gpu).at(0).function) > Distance::pxb) continue;
    faults.push_back({warning,
                      fmt::format("the switch of {} has {} of {} rail adapters, and most have all",
                                  gpus_in(group), group.rails.size(), group.gpus.size()),
                      "If an adapter has left the bus, power the node off and on."});
  }
  return faults;
}

/// An adapter's speed, taken from its fastest port that is up.
struct RailSpeed {
  double gigabits = 0;
  std::string nic;
  std::string rate;
  std::uint64_t model = 0;
};

/// The speeds of the rails that are up, fastest first.
std::vector<RailSpeed> speeds_in(const RailGroup& group) {
  std::vector<RailSpeed> speeds;
  for (const auto& card : group.rails) {
    RailSpeed best;
    for (const RdmaPort* port : card.ports()) {
      const double gigabits = std::atof(port->rate.c_str());
      if (port->state == "DOWN" || !(gigabits > best.gigabits)) continue;
      best = {gigabits, port->name.substr(0, port->name.find('/')), port->rate,
              card.function().device};
    }
    if (best.gigabits > 0) speeds.push_back(best);
  }
  std::ranges::stable_sort(speeds, std::greater(), &RailSpeed::gigabits);
  return speeds;
}

Faults slow_rail(const Facts& facts) {
  const std::vector<RailGroup> groups = rail_groups(facts);
  // Compare only as many adapters as every group has. Extra ones may serve another network, at
  // another speed.
  const std::size_t common = groups.size() < 2 ? 0 : std::ranges::min(groups, {}, [](auto& each) {
                                                       return each.rails.size();
                                                     }).rails.size();
  std::map<std::uint64_t, std::vector<RailSpeed>> by_model;
  for (const auto& group : groups) {
    if (!group.dedicated()) continue;
    std::vector<RailSpeed> speeds = speeds_in(group);
    speeds.resize(std::min(speeds.size(), std::max(common, group.rails_needed())));
    for (const auto& rail : speeds) by_model[rail.model].push_back(rail);
  }
  Faults faults;
  for (const auto& [model, rails] : by_model) {
    const RailSpeed& fastest = *std::ranges::max_element(rails, {}, &RailSpeed::gigabits);
    for (const auto& rail : rails) {
      if (rail.gigabits == fastest.gigabits) continue;
      faults.push_back({.severity = warning,
                        .evidence = fmt::format("{} runs at {}, and its twin {} at {}", rail.nic,
                                                rail.rate, fastest.nic, fastest.rate),
                        .nic = rail.nic});
    }
  }
  return faults;
}

}  // namespace

Checks rail_checks() {
  using enum Impact;
  return {{"link-down", blocks, link_down},
          {"rdma-device-missing", blocks, rail_without_device},
          {"rdma-device-missing", none, rail_gone},
          {"link-degraded", hinders, slow_rail}};
}

}  // namespace gdrlab
