// Fabric manager and NSCQ, which a machine with NVSwitches needs at exactly the driver's version.

#include <algorithm>

#include "framework/diagnosis/checks/check.h"

namespace gdrlab {
namespace {

using enum Severity;

/// Counts the NVSwitches that this node must manage. A switch given to another driver is managed
/// from elsewhere, such as a service VM. Emulated switches, held by gdrlab_pci, still count.
std::size_t own_switches(const Facts& facts) {
  const auto ours = [](const std::string& driver) {
    return driver.empty() || driver.starts_with("nvidia") || driver == "gdrlab_pci";
  };
  return static_cast<std::size_t>(std::ranges::count_if(nvswitches_of(facts), [&](auto& each) {
    return ours(each.driver) && ours(each.reserved_for);
  }));
}

bool needs_manager(const Facts& facts) {
  return own_switches(facts) > 0 || !facts.nvlink_bridges->empty();
}

bool manager_runs(const Facts& facts) {
  return includes(*facts.running_services, "nv-fabricmanage");  // comm is cut to 15 bytes.
}

std::string install_at(const Facts& facts, const std::string& deb, const std::string& rpm,
                       const std::string& version) {
  return install_command(facts, {fmt::format("{}={}-*", name_for_driver(deb, version), version)},
                         {fmt::format("{}-{}", rpm, version)});
}

std::string install_manager(const Facts& facts, const std::string& version) {
  const auto* rpm = is_older(version, "580") ? "nvidia-fabric-manager" : "nvidia-fabricmanager";
  return install_at(facts, "nvidia-fabricmanager", rpm, version) +
         " && systemctl enable nvidia-fabricmanager && systemctl restart nvidia-fabricmanager";
}

Faults version_mismatch(const Facts& facts) {
  if (!needs_manager(facts)) return {};
  const std::string manager = fabric_manager_version(facts);
  const std::string driver = driver_version(facts);
  if (manager.empty() || driver.empty() || manager == driver) return {};
  // A mismatched manager that still runs was started before an upgrade replaced its binary.
  return {{manager_runs(facts) ? warning : error,
           fmt::format("fabric manager is {}, and the driver is {}", manager, driver),
           install_manager(facts, driver)}};
}

Faults version_mismatch_after_reboot(const Facts& facts) {
  if (!needs_manager(facts)) return {};
  const std::string manager = fabric_manager_version(facts);
  const ModuleFile* next = module_for(facts, *facts.next_kernel, "nvidia");
  if (manager.empty() || next == nullptr) return {};
  const std::string& driver = next->build.version;
  if (driver == manager || driver == driver_version(facts)) return {};
  return {{warning,
           fmt::format("fabric manager is {}, and the next boot loads driver {}", manager, driver),
           install_manager(facts, driver)}};
}

Faults version_mismatch_after_upgrade(const Facts& facts) {
  if (!needs_manager(facts)) return {};
  const Package* manager = fabric_manager_package(facts);
  if (manager == nullptr) return {};
  const auto upgraded = [&](const Package& package) {
    const auto found = facts.upgrades->find(package.name);
    return driver_version_in(found == facts.upgrades->end() ? package.version : found->second);
  };
  const Strings driver_packages{"nvidia*-dkms",   "nvidia-dkms-*", "nvidia-kernel-source-*",
                                "nvidia-driver*", "kmod-nvidia-*", "nvidia-kernel-common-*"};
  for (const auto& driver : *facts.packages) {
    if (driver.state != 'i' || !any_glob_matches(driver_packages, driver.name)) continue;
    const std::string now = driver_version_in(driver.version);
    if (now != driver_version_in(manager->version) || upgraded(driver) == upgraded(*manager))
      continue;
    return {{warning,
             fmt::format("an upgrade would leave {} at {} and {} at {}", driver.name,
                         upgraded(driver), manager->name, upgraded(*manager)),
             (facts.system->rpm ? "dnf versionlock add " : "apt-mark hold ") +
                 shell_join({driver.name, manager->name})}};
  }
  return {};
}

Faults prerequisite_missing(const Facts& facts) {
  if (facts.nvlink_bridges->empty() || manager_runs(facts)) return {};
  Faults faults;
  if (!is_loaded(facts, "ib_umad")) {
    faults.push_back({error, "NVLink 5 switches are reached through ib_umad, which is not loaded",
                      "modprobe ib_umad && echo ib_umad >/etc/modules-load.d/ib_umad.conf"});
  }
  const Strings& programs = *facts.programs;
  if (!includes(programs, "nvlsm") && !includes(programs, "/opt/nvidia/nvlsm/sbin/nvlsm")) {
    faults.push_back(
        {error, "nvlsm is not installed", install_command(facts, {"nvlsm"}, {"nvlsm"})});
  }
  if (!includes(programs, "ibstat")) {
    faults.push_back({error, "ibstat is not installed",
                      install_command(facts, {"infiniband-diags"}, {"infiniband-diags"})});
  }
  return faults;
}

Faults not_running(const Facts& facts) {
  if (!needs_manager(facts) || manager_runs(facts)) return {};
  if (!fabric_manager_version(facts).empty()) {
    const bool may_come_up = is_booting(facts) || is_changing(facts, "nvidia-fabricmanager");
    return {{may_come_up ? warning : error,
             "the machine has NVSwitches, and fabric manager is installed but not running",
             "systemctl enable --now nvidia-fabricmanager"}};
  }
  if (facts.gpu_operator) {
    return {{is_booting(facts) ? warning : error,
             "the machine has NVSwitches, and fabric manager is not running",
             "Read the log of the GPU Operator's driver pod, which runs fabric manager."}};
  }
  const std::string driver = driver_version(facts);
  return {{error, "the machine has NVSwitches, and fabric manager is not installed",
           driver.empty() ? "" : install_manager(facts, driver)}};
}

Faults nscq_mismatch(const Facts& facts) {
  const auto library = library_file(facts, "libnvidia-nscq");
  if (!library || !needs_manager(facts)) return {};
  std::string version = driver_version_in(*library);
  if (const Package* package = version.empty() ? installed(facts, "libnvidia-nscq*") : nullptr) {
    version = driver_version_in(package->version);
  }
  if (version.empty()) throw UnknownFact(*library + " does not tell its version");
  const std::string driver = driver_version(facts);
  if (driver.empty() || version == driver) return {};
  return {{warning, fmt::format("libnvidia-nscq is {}, and the driver is {}", version, driver),
           install_at(facts, "libnvidia-nscq", "libnvidia-nscq", driver)}};
}

}  // namespace

Checks nvswitch_checks() {
  using enum Impact;
  return {{"fabricmanager-version-mismatch", none, version_mismatch},
          {"fabricmanager-version-mismatch", none, version_mismatch_after_reboot},
          {"fabricmanager-version-mismatch", none, version_mismatch_after_upgrade},
          {"fabricmanager-prerequisite-missing", none, prerequisite_missing},
          {"fabricmanager-not-running", blocks, not_running},
          {"nscq-version-mismatch", none, nscq_mismatch}};
}

}  // namespace gdrlab
