// Whether a program can open the RDMA devices: the verbs library, its providers, and locked memory.

#include <algorithm>

#include "framework/diagnosis/checks/check.h"

namespace gdrlab {
namespace {

using enum Severity;

/// A container that was given no RDMA device is not meant to have the libraries either.
bool verbs_are_needed(const Facts& facts) {
  if (rdma_adapters(facts).empty()) return false;
  if (facts.system->container && !includes(*facts.programs, "/dev/infiniband")) {
    throw UnknownFact("this is a container, which has no /dev/infiniband");
  }
  return true;
}

Faults device_missing(const Facts& facts) {
  const std::vector<Nic> nics = nics_of(facts);
  if (nics.empty()) return {{info, "this machine has no RDMA adapter", "None, if it needs none."}};
  const bool any_device = !rdma_adapters(facts).empty();
  Faults faults;
  for (const auto& nic : nics) {
    if (nic.device != nullptr || !nic.function->reserved_for.empty()) continue;
    if (nic.function->driver.starts_with("vfio")) continue;
    // Bonded ports share one device, and a container sees only the devices that it was given.
    const bool expected = any_device || facts.system->container;
    faults.push_back({.severity = expected ? info : error,
                      .evidence = "the adapter at " + nic.name + " has no RDMA device",
                      .nic = nic.name});
  }
  return faults;
}

/// Only worth knowing, since the container may not be meant to use RDMA.
Faults device_not_given(const Facts& facts) {
  if (!facts.system->container || rdma_adapters(facts).empty()) return {};
  if (includes(*facts.programs, "/dev/infiniband")) return {};
  return {{info, "sysfs shows RDMA devices, and this container has no /dev/infiniband"}};
}

Faults gpus_taken_away(const Facts& facts) {
  if (!facts.system->container || !facts.smi->gpus.empty() || facts.smi->denied.empty()) return {};
  return {{error, "this container has " + join(facts.smi->denied, ", ") + ", and may open none"}};
}

Faults library_missing(const Facts& facts) {
  if (!verbs_are_needed(facts) || library_file(facts, "libibverbs")) return {};
  if (facts.gpu_operator) throw UnknownFact("under the GPU Operator each pod brings its libraries");
  return {{error, "the loader finds no libibverbs.so.1",
           install_command(facts, {"libibverbs1", "ibverbs-providers"}, {"libibverbs"})}};
}

std::optional<std::string> provider_for(const Facts& facts, const RdmaDevice& device) {
  static const ByName<std::string> by_driver{
      {"bnxt_en", "bnxt_re"}, {"efa", "efa"},        {"i40e", "irdma"},    {"ice", "irdma"},
      {"hfi1", "hfi1verbs"},  {"mlx4_core", "mlx4"}, {"mlx5_core", "mlx5"}};
  if (device.address.empty()) return device.iwarp ? "siw" : "rxe";
  const PciFunction* function = function_at(facts, device.address);
  const auto found = function != nullptr ? by_driver.find(function->driver) : by_driver.end();
  return found == by_driver.end() ? std::nullopt : std::optional(found->second);
}

/// The provider's file for this libibverbs ABI, or else its file for another ABI, or else "".
std::string provider_file(const Verbs& verbs, const std::string& provider) {
  std::string found;
  for (const auto& file : verbs.providers) {
    if (file == fmt::format("lib{}-rdmav{}.so", provider, verbs.abi)) return file;
    if (file.starts_with("lib" + provider + "-rdmav")) found = file;
  }
  return found;
}

/// Calls `judge` with each device's provider.
template <typename Judge>
Faults for_each_provider(const Facts& facts, const Judge& judge) {
  if (!verbs_are_needed(facts)) return {};
  if (facts.gpu_operator) throw UnknownFact("under the GPU Operator each pod brings its libraries");
  if (!library_file(facts, "libibverbs")) return {};
  Faults faults;
  for (const auto& device : rdma_adapters(facts)) {
    const auto provider = provider_for(facts, device);
    if (!provider) throw UnknownFact("the provider that " + device.name + " needs is not known");
    if (std::optional<Fault> fault = judge(*provider)) {
      fault->nic = device.name;
      faults.push_back(*fault);
    }
  }
  return faults;
}

Faults provider_missing(const Facts& facts) {
  return for_each_provider(facts, [&](const std::string& provider) -> std::optional<Fault> {
    const std::string remedy = install_command(facts, {"ibverbs-providers"}, {"libibverbs"});
    if (provider_file(*facts.verbs, provider).empty()) {
      return Fault{error, "the provider " + provider + " is not installed", remedy};
    }
    const auto names_it = [&](const auto& file) { return file.second == provider; };
    if (std::ranges::any_of(facts.verbs->drivers, names_it)) return std::nullopt;
    return Fault{error, "no file in /etc/libibverbs.d names the provider " + provider, remedy};
  });
}

Faults provider_abi_mismatch(const Facts& facts) {
  return for_each_provider(facts, [&](const std::string& provider) -> std::optional<Fault> {
    const Verbs& verbs = *facts.verbs;
    const std::string file = provider_file(verbs, provider);
    if (verbs.abi.empty()) throw UnknownFact("libibverbs does not tell its providers' version");
    if (file.empty() || file.ends_with("-rdmav" + verbs.abi + ".so")) return std::nullopt;
    return Fault{error, fmt::format("{} loads providers of version {}, and there is only {}",
                                    *library_file(facts, "libibverbs"), verbs.abi, file)};
  });
}

Faults provider_leftover(const Facts& facts) {
  if (facts.verbs->providers.empty()) return {};
  Strings files;
  for (const auto& [file, provider] : facts.verbs->drivers) {
    if (provider_file(*facts.verbs, provider).empty()) files.push_back("/etc/libibverbs.d/" + file);
  }
  if (files.empty()) return {};
  return {{info, "no provider is behind " + join(files, ", "), "rm " + shell_join(files)}};
}

constexpr std::uint64_t low_memlock_kib = 64 << 10;

Faults memlock_limit(const Facts& facts) {
  if (rdma_adapters(facts).empty()) return {};
  Faults faults;
  // The memlock limit does not bind root on the host, but usually binds root in a container.
  const System& system = *facts.system;
  if ((!system.root || system.container) && system.memlock_kib &&
      *system.memlock_kib <= low_memlock_kib && verbs_are_needed(facts)) {
    faults.push_back({warning, fmt::format("this process may lock {} KiB", *system.memlock_kib)});
  }

  // For each user and kind of limit, the last rule wins.
  std::map<std::pair<std::string, std::string>, MemlockRule> rules;
  for (const auto& rule : *facts.memlock_rules) {
    for (const std::string kind : {"hard", "soft"}) {
      if (rule.kind == kind || rule.kind == "-") rules[{rule.who, kind}] = rule;
    }
  }
  for (const auto& [key, rule] : rules) {
    if (!rule.kib || *rule.kib > low_memlock_kib) continue;
    faults.push_back({warning, fmt::format("{} lets {} lock {} KiB", rule.file,
                                           rule.who == "*" ? "everyone" : "a user", *rule.kib)});
  }
  return faults;
}

}  // namespace

Checks verbs_checks() {
  using enum Impact;
  return {{"rdma-device-missing", blocks, device_missing},
          {"container-lacks-device", none, device_not_given},
          {"container-lacks-device", none, gpus_taken_away},
          {"libibverbs-missing", blocks, library_missing},
          {"verbs-provider-abi-mismatch", blocks, provider_abi_mismatch},
          {"verbs-providers-missing", blocks, provider_missing},
          {"verbs-provider-leftover", none, provider_leftover},
          {"memlock-limit", none, memlock_limit}};
}

}  // namespace gdrlab
