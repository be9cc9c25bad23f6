#include "framework/diagnosis/stack.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "framework/base/files.h"

namespace gdrlab {
namespace {

/// The file's stem, such as nvidia-current: its name for modprobe, and on Debian for DKMS too.
std::string stem_of(const ModuleFile& module) {
  const std::string file = fs::path(module.path).filename();
  return file.substr(0, file.find(".ko"));
}

/// Debian can have several flavours of the driver at once, and selects one by a modprobe rule.
bool is_selected(const Facts& facts, const ModuleFile& module) {
  std::string flavour = stem_of(module);
  RE2::Replace(&flavour, "-peermem$", "");
  return facts.driver_rules.known() && includes(words(join(*facts.driver_rules, " ")), flavour);
}

}  // namespace

bool differ(const Build& a, const Build& b) {
  const auto unequal = [](const std::string& x, const std::string& y) {
    return !x.empty() && !y.empty() && x != y;
  };
  return unequal(a.version, b.version) || unequal(a.source_hash, b.source_hash);
}

std::string describe(const Build& build) {
  if (!build.version.empty()) return "version " + build.version;
  return build.source_hash.empty() ? "an unnumbered build" : "build " + build.source_hash;
}

bool is_loaded(const Facts& facts, std::string_view module) {
  return facts.loaded->modules.contains(module);
}

const ModuleFile* module_for(const Facts& facts, const std::string& kernel, std::string_view name) {
  const ModuleFile* found = nullptr;
  for (const auto& module : *facts.modules) {
    if (module.kernel != kernel || module.name != name || !module.chosen) continue;
    if (found == nullptr || is_selected(facts, module)) found = &module;
  }
  return found;
}

const ModuleFile* running_module(const Facts& facts, std::string_view name) {
  return module_for(facts, facts.system->kernel, name);
}

bool is_inbox(const ModuleFile& module) {
  return contains(module.path, "/" + module.kernel + "/kernel/") &&
         !module.name.starts_with("nvidia");
}

std::string driver_version(const Facts& facts) {
  if (is_loaded(facts, "nvidia")) return facts.loaded->modules.at("nvidia").version;
  const ModuleFile* module = running_module(facts, "nvidia");
  return module != nullptr ? module->build.version : "";
}

bool is_booting(const Facts& facts) { return facts.system.known() && facts.system->booting; }

bool is_changing(const Facts& facts, std::string_view what) {
  return facts.changing.known() && includes(*facts.changing, what);
}

std::string loaded_peer_client(const Facts& facts) {
  for (const auto* client : {"nvidia_peermem", "nv_peer_mem"}) {
    if (is_loaded(facts, client)) return client;
  }
  return {};
}

std::optional<std::string> dmabuf_obstacle(const Facts& facts) {
  const ModuleFile* driver = is_loaded(facts, "nvidia") ? nullptr : running_module(facts, "nvidia");
  if (driver != nullptr ? driver->proprietary : !facts.loaded->open_driver) {
    return "it needs the open driver";
  }
  if (is_older(facts.system->kernel, "5.12")) return "it needs Linux 5.12";
  if (std::ranges::all_of(*facts.rdma, [](const auto& device) { return device.address.empty(); })) {
    return "no RDMA device here supports it";
  }
  // The library's last numbers are its release, as in libibverbs.so.1.14.44.0.
  std::string release;
  if (RE2::PartialMatch(library_file(facts, "libibverbs").value_or(""), R"(\.so\.1\.\d+\.(\d+))",
                        &release) &&
      is_older(release, "34")) {
    return "it needs rdma-core 34, and this is " + release;
  }
  return std::nullopt;
}

const Package* installed(const Facts& facts, const std::string& pattern) {
  const auto found = std::ranges::find_if(*facts.packages, [&](const Package& package) {
    return package.has_files() && glob_matches(pattern, package.name);
  });
  return found == facts.packages->end() ? nullptr : &*found;
}

std::string ofed_version(const Facts& facts) {
  const Package* package = installed(facts, "mlnx-ofed-kernel-*");
  if (package == nullptr) package = installed(facts, "*mlnx-ofa_kernel*");
  return package != nullptr ? package->version : "";
}

bool has_ofed(const Facts& facts) { return !ofed_version(facts).empty(); }

const Package* fabric_manager_package(const Facts& facts) {
  const auto found = std::ranges::find_if(*facts.packages, [](const Package& package) {
    return package.has_files() && glob_matches("nvidia-fabric*manager*", package.name) &&
           !contains(package.name, "-dev");
  });
  return found == facts.packages->end() ? nullptr : &*found;
}

std::string fabric_manager_version(const Facts& facts) {
  if (auto version = driver_version_in(*facts.fabricmanager_banner); !version.empty())
    return version;
  const Package* package = fabric_manager_package(facts);
  return package != nullptr ? driver_version_in(package->version) : "";
}

std::optional<std::string> library_file(const Facts& facts, std::string_view name) {
  const auto found = facts.libraries->find(name);
  if (found == facts.libraries->end()) return std::nullopt;
  return found->second.front();
}

std::string setting(const Facts& facts, std::string_view name) {
  const auto found = facts.settings->find(name);
  return found == facts.settings->end() ? "" : found->second;
}

Strings logged(const Facts& facts, const std::string& regex) {
  const RE2 pattern(regex, RE2::Latin1);
  Strings found;
  std::set<std::string_view> seen;
  for (const auto& line : *facts.kernel_log) {
    if (RE2::PartialMatch(line, pattern) && seen.insert(line).second) found.push_back(line);
  }
  return found;
}

void require_log_search(const Facts& facts, const std::string& kind) {
  if (!includes(*facts.log_searches, kind))
    throw UnknownFact("the survey did not keep those messages of the kernel");
}

std::string install_command(const Facts& facts, const Strings& debs, const Strings& rpms) {
  return facts.system->rpm ? "dnf install " + shell_join(rpms)
                           : "apt-get install " + shell_join(debs);
}

std::string remove_command(const Facts& facts, const Strings& packages) {
  return (facts.system->rpm ? "dnf remove " : "apt-get purge ") + shell_join(packages);
}

std::string rebuild_command(const Facts& facts, const ModuleFile& module) {
  std::string family = stem_of(module);
  RE2::Replace(&family, "[-_]peermem$", "");
  const std::string kernel =
      module.kernel == facts.system->kernel ? "" : " -k " + shell_quote(module.kernel);

  // Other packagings name the DKMS module nvidia-srv, nvidia-open and the like.
  const DkmsModule* source = nullptr;
  for (const auto& each : *facts.dkms) {
    const bool same_name = each.id.starts_with(family + "/");
    const bool same_version = each.id.ends_with("/" + module.build.version);
    if (each.stale || !(same_name || (same_version && each.id.starts_with("nv")))) continue;
    if (source == nullptr || (same_name && same_version)) source = &each;
  }
  if (source == nullptr) {
    return fmt::format("Build {} again, or install its DKMS package in place of the prebuilt one.",
                       module.name);
  }
  return fmt::format("dkms build --force {0}{1} && dkms install --force {0}{1}",
                     shell_quote(source->id), kernel);
}

}  // namespace gdrlab
