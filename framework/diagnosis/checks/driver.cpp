// Whether NVIDIA's driver runs, and suits its GPUs, libraries and firmware.

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "framework/diagnosis/checks/check.h"

namespace gdrlab {
namespace {

using enum Severity;

// NVIDIA hands device ids out in the order of its architectures.
constexpr unsigned first_maxwell = 0x1340;
constexpr unsigned first_turing = 0x1e00;
constexpr unsigned first_blackwell = 0x2900;

bool is_hopper(const PciFunction& gpu) { return gpu.device >> 8 == 0x23; }
bool is_grace_hopper(const PciFunction& gpu) { return gpu.device >> 4 == 0x234; }

/// Makes the faults errors if every GPU has one, and warnings otherwise.
Faults graded(Faults faults, const Facts& facts) {
  const bool all = faults.size() == gpus_of(facts).size();
  for (auto& fault : faults) fault.severity = all ? error : warning;
  return faults;
}

Faults consumer_gpu(const Facts& facts) {
  Faults faults;
  for (const auto& gpu : gpus_of(facts)) {
    const auto model = model_of(facts, gpu);
    if (!model) throw UnknownFact("neither nvidia-smi nor pci.ids names the GPU " + gpu.address);
    if (!RE2::PartialMatch(*model, "(?i)geforce|titan")) continue;
    faults.push_back(
        {.evidence = fmt::format("{} is a {}", gpu.address, *model), .gpu = gpu.address});
  }
  return graded(faults, facts);
}

Faults bound_elsewhere(const Facts& facts) {
  Faults faults;
  for (const auto& gpu : gpus_of(facts)) {
    if (gpu.driver.empty() || gpu.driver == "nvidia") continue;
    std::string remedy = fmt::format(
        "Remove what gives it to {} from /etc/modprobe.d, driverctl and the kernel's command line.",
        gpu.driver);
    if (gpu.driver == "nouveau" || RE2::PartialMatch(gpu.driver, "(?i)^nova")) {
      remedy = fmt::format(
          "echo blacklist {} >/etc/modprobe.d/nvidia-only.conf && {} && reboot",
          gpu.driver == "nouveau" ? "nouveau" : "nova_core",
          includes(*facts.programs, "dracut") ? "dracut --force" : "update-initramfs -u");
    }
    faults.push_back({error, gpu.address + " is bound to " + gpu.driver, remedy, gpu.address});
  }
  return graded(faults, facts);
}

/// Asks about the loaded driver, or else the installed one. Unset if there is neither.
std::optional<bool> driver_is_open(const Facts& facts) {
  if (is_loaded(facts, "nvidia")) return facts.loaded->open_driver;
  const ModuleFile* driver = running_module(facts, "nvidia");
  return driver != nullptr ? std::optional(!driver->proprietary) : std::nullopt;
}

Faults wrong_flavour(const Facts& facts) {
  const auto open = driver_is_open(facts);
  if (!open) return {};
  Faults faults;
  for (const auto& gpu : gpus_of(facts)) {
    const bool needs_open = gpu.device >= first_blackwell || is_grace_hopper(gpu);
    if (*open ? gpu.device >= first_turing : !needs_open) continue;
    const auto* needed = *open ? "proprietary" : "open";
    faults.push_back({error,
                      fmt::format("{} (10de:{:04x}) works only with the {} modules", gpu.address,
                                  gpu.device, needed),
                      fmt::format("Install NVIDIA's {} kernel modules, and reboot.", needed),
                      gpu.address});
  }
  return graded(faults, facts);
}

Faults dropped(const Facts& facts) {
  Faults faults;
  for (const auto& gpu : gpus_of(facts)) {
    if (gpu.device >= first_turing) continue;
    const int last_branch = gpu.device < first_maxwell ? 470 : 580;
    const std::string version = driver_version(facts);
    if (std::atoi(version.c_str()) <= last_branch) continue;
    faults.push_back(
        {.evidence = fmt::format("{} (10de:{:04x}) has no support after branch {}, and "
                                 "the driver is {}",
                                 gpu.address, gpu.device, last_branch, version),
         .gpu = gpu.address});
  }
  return graded(faults, facts);
}

Faults in_use(const Facts& facts) {
  require_log_search(facts, "driver_refusals");
  return faults_from(warning, logged(facts, "with non-zero usage count"));
}

Faults firmware_missing(const Facts& facts) {
  const ModuleFile* driver = running_module(facts, "nvidia");
  if (driver == nullptr) return {};
  const auto present = facts.gsp_firmware->find(driver->build.version);
  const std::string files = present == facts.gsp_firmware->end() ? "" : join(present->second, " ");

  std::set<std::string> missing;
  bool needed = !driver->proprietary;
  for (const auto& gpu : gpus_of(facts)) {
    if (gpu.device < first_turing) continue;
    needed = needed || is_hopper(gpu);
    // Turing's firmware file also serves the GA100. Ampere's serves all later chips.
    const bool early = gpu.device < 0x2200;
    for (const auto& name : driver->firmware) {
      const bool for_another_chip = contains(name, early ? "ga10x" : "tu10x");
      if (contains(name, "/gsp") && !for_another_chip && !contains(files, name))
        missing.insert(name);
    }
  }
  Faults faults;
  for (const auto& name : missing) {
    faults.push_back({needed ? error : warning, "/lib/firmware lacks " + name});
  }
  return faults;
}

/// The driver compares the versions when it starts a GPU.
Faults firmware_mismatch(const Facts& facts) {
  if (!is_loaded(facts, "nvidia")) throw UnknownFact("the driver is not loaded");
  return faults_from(error, logged(facts, "GSP firmware image version mismatch.*expected version " +
                                              RE2::QuoteMeta(driver_version(facts))));
}

Faults not_loaded(const Facts& facts) {
  if (is_loaded(facts, "nvidia")) return {};
  return {{error, "the module nvidia is not loaded"}};
}

/// The driver's libraries that are in use, with their versions.
ByName<std::string> driver_libraries(const Facts& facts) {
  ByName<std::string> versions;
  for (const auto* name : {"libcuda", "libnvidia-ml"}) {
    const auto files = facts.libraries->find(name);
    if (files == facts.libraries->end()) continue;
    // CUDA's forward-compatible libraries are meant to differ, and stubs have no version.
    const auto file = std::ranges::find_if(files->second, [](const std::string& path) {
      return !contains(path, "/compat") && !driver_version_in(path).empty();
    });
    if (file != files->second.end()) versions[*file] = driver_version_in(*file);
  }
  return versions;
}

Faults library_mismatch(const Facts& facts) {
  const std::string version = driver_version(facts);
  if (version.empty()) return {};
  Faults faults;
  for (const auto& [file, library_version] : driver_libraries(facts)) {
    if (library_version == version) continue;
    const ModuleFile* next = facts.modules.known() ? running_module(facts, "nvidia") : nullptr;
    const bool upgraded = next != nullptr && next->build.version == library_version;
    faults.push_back({error, fmt::format("the module is {}, but the library is {}", version, file),
                      upgraded ? "reboot" : ""});
  }
  return faults;
}

Faults library_mismatch_after_reboot(const Facts& facts) {
  const ModuleFile* next = module_for(facts, *facts.next_kernel, "nvidia");
  if (next == nullptr || next->build.version == driver_version(facts)) return {};
  Faults faults;
  for (const auto& [file, version] : driver_libraries(facts)) {
    if (version == next->build.version) continue;
    faults.push_back({warning,
                      fmt::format("the next boot loads {}, version {}, but the library is {}",
                                  next->path, next->build.version, file),
                      "Install one version of every driver package, and run dkms autoinstall."});
  }
  return faults;
}

Faults unresponsive(const Facts& facts) {
  if (!facts.smi->hung) return {};
  return {{error, "nvidia-smi was started, and " + *facts.smi->hung}};
}

Faults init_failed(const Facts& facts) {
  if (!is_loaded(facts, "nvidia")) throw UnknownFact("the driver is not loaded");
  const Smi& smi = *facts.smi;
  if (smi.hung) throw UnknownFact("nvidia-smi hangs");
  if (!smi.denied.empty()) throw UnknownFact("this process may not open " + join(smi.denied, ", "));
  if (smi.gpus.empty()) {
    return {{error, "nvidia-smi lists no GPU: " + join(smi.messages, " ")}};
  }
  if (facts.system->container && !facts.pci.known()) return {};
  Faults faults;
  for (const auto& gpu : gpus_of(facts)) {
    if (!gpu.driver.empty() && gpu.driver != "nvidia") continue;
    if (std::ranges::count(smi.gpus, gpu.address, &SmiGpu::address) > 0) continue;
    if (facts.system->container) throw UnknownFact("this container was not given every GPU");
    faults.push_back({.severity = error,
                      .evidence = gpu.address + " is on the bus, but nvidia-smi does not list it",
                      .gpu = gpu.address});
  }
  return faults;
}

}  // namespace

Checks driver_checks() {
  using enum Impact;
  return {{"gpu-without-gpudirect", blocks, consumer_gpu},
          {"gpu-bound-to-other-driver", blocks, bound_elsewhere},
          {"wrong-module-flavour", blocks, wrong_flavour},
          {"gpu-dropped-by-driver", blocks, dropped},
          {"driver-in-use", none, in_use},
          {"gsp-firmware-missing", none, firmware_missing},
          {"gsp-firmware-mismatch", none, firmware_mismatch},
          {"driver-not-loaded", blocks, not_loaded},
          {"driver-library-mismatch", blocks, library_mismatch},
          {"driver-library-mismatch", none, library_mismatch_after_reboot},
          {"driver-unresponsive", blocks, unresponsive},
          {"gpu-init-failed", blocks, init_failed}};
}

}  // namespace gdrlab
