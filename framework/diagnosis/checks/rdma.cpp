// The RDMA ports, and what each shows of its fabric.

#include <re2/re2.h>

#include <algorithm>

#include "framework/diagnosis/checks/check.h"
#include "framework/diagnosis/gpu_rails.h"

namespace gdrlab {
namespace {

using enum Severity;

/// Calls `judge` for each port, and attributes any fault to that port's device.
template <typename Judge>
Faults for_each_port(const Facts& facts, const Judge& judge) {
  Faults faults;
  for (const auto& device : rdma_adapters(facts)) {
    for (const auto& port : device.ports) {
      if (std::optional<Fault> fault = judge(port)) {
        fault->nic = device.name;
        faults.push_back(*fault);
      }
    }
  }
  return faults;
}

double hours_up(const Facts& facts) { return std::max(facts.system->uptime / 1h, 1.0); }

Faults link_degraded(const Facts& facts) {
  constexpr double tolerated_per_hour = 120;  // Follows from InfiniBand's allowed bit error rate.
  constexpr std::uint64_t counter_is_full = 0xffff;
  return for_each_port(facts, [&](const RdmaPort& port) -> std::optional<Fault> {
    if (!port.infiniband || port.state == "DOWN") return std::nullopt;
    if (contains(port.rate, "(1X") || contains(port.rate, "SDR")) {
      return Fault{warning, fmt::format("{} runs at {}", port.name, port.rate)};
    }
    const double hours = hours_up(facts);
    if (static_cast<double>(port.symbol_errors) <= tolerated_per_hour * hours &&
        port.symbol_errors != counter_is_full) {
      return std::nullopt;
    }
    return Fault{warning, fmt::format("{} has counted {} symbol errors in at most {:.0f} h",
                                      port.name, port.symbol_errors, hours)};
  });
}

/// Switch maintenance takes a link down a few times. A bad cable does so again and again.
Faults link_flaps(const Facts& facts) {
  constexpr std::uint64_t few = 10;
  constexpr std::uint64_t counter_is_full = 0xff;
  return for_each_port(facts, [&](const RdmaPort& port) -> std::optional<Fault> {
    if (port.state == "DOWN" || port.times_down <= few) return std::nullopt;
    const bool daily = static_cast<double>(port.times_down) > hours_up(facts) / 24;
    if (!daily && port.times_down < counter_is_full) return std::nullopt;
    return Fault{warning, fmt::format("{} has lost its link {} times{}", port.name, port.times_down,
                                      port.times_down == counter_is_full ? " or more" : "")};
  });
}

Faults firmware_faults(const Facts& facts) {
  static const RE2 message(R"(mlx5_core ([0-9a-f:]+\.[0-7]).*?()"
                           R"(health compromised|Fatal error \d+ detected|firmware internal error)"
                           R"(|health re[cv]overy succe))",
                           RE2::Latin1);
  ByName<Fault> by_address;
  for (const auto& line : *facts.kernel_log) {
    std::string address;
    std::string event;
    if (!RE2::PartialMatch(line, message, &address, &event)) continue;
    const auto known = by_address.find(address);
    if (event.ends_with("succe")) {
      if (known != by_address.end()) known->second.severity = warning;
    } else if (event == "firmware internal error") {
      by_address.emplace(address, Fault{warning, line});  // The firmware may well run on.
    } else {
      by_address.insert_or_assign(address, Fault{error, line});
    }
  }
  Faults faults;
  for (auto& [address, fault] : by_address) {
    fault.nic = address;
    if (facts.rdma.known()) {
      const auto device = std::ranges::find(*facts.rdma, address, &RdmaDevice::address);
      if (device != facts.rdma->end()) fault.nic = device->name;
    }
    faults.push_back(fault);
  }
  return faults;
}

/// Never finds a fault. Makes the cause unknown where a silent log does not prove healthy firmware.
Faults firmware_was_watched(const Facts& facts) {
  const auto is_inert = [](const Nic& nic) {
    return nic.function != nullptr && nic.function->reserved_for == "gdrlab_pci";
  };
  if (std::ranges::any_of(nics_of(facts), is_inert)) {
    throw UnknownFact("the adapters are emulated, and have no firmware");
  }
  require_log_search(facts, "mlx5_health");
  return {};
}

Faults manager_missing(const Facts& facts) {
  std::optional<std::vector<RailGroup>> groups;
  return for_each_port(facts, [&](const RdmaPort& port) -> std::optional<Fault> {
    if (!port.infiniband || port.state != "INIT") return std::nullopt;
    if (!groups) groups = rail_groups(facts);
    const bool needed = is_rail(*groups, port.name.substr(0, port.name.find('/')));
    return Fault{
        needed && !is_booting(facts) ? error : warning,
        fmt::format("{} has a link, and no subnet manager has taken it past Init{}", port.name,
                    is_booting(facts) ? "; the node has only just booted" : "")};
  });
}

Faults manager_duplicate(const Facts& facts) {
  return for_each_port(facts, [](const RdmaPort& port) -> std::optional<Fault> {
    if (!port.infiniband || !port.runs_subnet_manager || port.master_lid == 0 ||
        port.master_lid == port.lid) {
      return std::nullopt;
    }
    return Fault{warning, fmt::format("a subnet manager runs on {}, and the master is elsewhere",
                                      port.name)};
  });
}

Faults manager_lacks_ndr(const Facts& facts) {
  return for_each_port(facts, [&](const RdmaPort& port) -> std::optional<Fault> {
    if (!port.runs_subnet_manager || !contains(port.rate, "NDR")) return std::nullopt;
    const Package* opensm = installed(facts, "opensm");
    if (opensm == nullptr) throw UnknownFact("the subnet manager here is from no package");
    // No numbered upstream release has all of the fixes. NVIDIA's releases start at 4.
    if (!is_older(opensm->version, "3.3.25")) return std::nullopt;
    return Fault{error, fmt::format("opensm {} manages {}, which runs at {}", opensm->version,
                                    port.name, port.rate)};
  });
}

Faults gid_mismatch(const Facts& facts) {
  const auto routes = [](const Gid& gid) {
    return gid.roce_v2 && !gid.address.starts_with("fe80");
  };
  const bool another_will_do =
      std::ranges::any_of(rdma_adapters(facts), [&](const RdmaDevice& device) {
        return std::ranges::any_of(device.ports, [&](const RdmaPort& port) {
          return port.state == "ACTIVE" &&
                 (port.infiniband || std::ranges::any_of(port.gids, routes));
        });
      });
  return for_each_port(facts, [&](const RdmaPort& port) -> std::optional<Fault> {
    if (port.gids.empty() || port.state != "ACTIVE") return std::nullopt;
    const auto usable = std::ranges::find_if(port.gids, routes);
    if (usable == port.gids.end()) {
      return Fault{another_will_do ? info : warning,
                   port.name + " has only link-local GIDs, which no router passes",
                   "Give the port's network interface an IP address."};
    }
    const std::string index = setting(facts, "NCCL_IB_GID_INDEX");
    if (index.empty() || index == "-1") return std::nullopt;
    const auto chosen = std::ranges::find(port.gids, index, &Gid::index);
    if (chosen != port.gids.end() && routes(*chosen)) return std::nullopt;
    return Fault{chosen == port.gids.end() ? error : warning,
                 fmt::format("NCCL_IB_GID_INDEX is {}, which on {} is {}", index, port.name,
                             chosen == port.gids.end() ? "empty" : "RoCE v1 or link-local"),
                 "export NCCL_IB_GID_INDEX=" + shell_quote(usable->index)};
  });
}

}  // namespace

Checks rdma_checks() {
  using enum Impact;
  return {{"adapter-firmware-fault", hinders, firmware_faults},
          {"adapter-firmware-fault", none, firmware_was_watched},
          {"link-degraded", hinders, link_degraded},
          {"link-degraded", hinders, link_flaps},
          {"subnet-manager-missing", blocks, manager_missing},
          {"subnet-manager-duplicate", none, manager_duplicate},
          {"subnet-manager-lacks-ndr", hinders, manager_lacks_ndr},
          {"roce-gid-mismatch", hinders, gid_mismatch}};
}

}  // namespace gdrlab
