// Whether each kernel has its modules, and if not, why DKMS did not make them.

#include <re2/re2.h>

#include <algorithm>

#include "framework/diagnosis/checks/check.h"

namespace gdrlab {
namespace {

using enum Severity;

bool is_ours(const DkmsModule& module) {
  return !module.stale && RE2::PartialMatch(module.id, "^(nv|mlnx|gdrdrv)");
}

std::string autoinstall(const Boot& boot) {
  return "dkms autoinstall -k " + shell_quote(boot.kernel);
}

Faults stale_tree(const Facts& facts) {
  Faults faults;
  for (const auto& module : *facts.dkms) {
    if (!module.stale) continue;
    const std::string folder = "/var/lib/dkms/" + module.id;
    const bool harmed = running_module(facts, "nvidia") == nullptr;
    faults.push_back({harmed ? error : warning, folder + "/source leads to no dkms.conf",
                      fmt::format("rm -r {} && dkms autoinstall", shell_quote(folder))});
  }
  return faults;
}

std::string dkms_name(const DkmsModule& module) { return module.id.substr(0, module.id.find('/')); }

bool is_half_configured_kernel(const Package& package) {
  return package.name.starts_with("linux-") && package.state == 'F';
}

Fault lack_of(const std::string& needed, const DkmsModule& module, const Facts& facts) {
  const auto lacks_it = [&](const auto& kernel) { return !includes(module.built_for, kernel); };
  const bool stuck = std::ranges::any_of(*facts.kernels_with_headers, lacks_it) ||
                     std::ranges::any_of(*facts.packages, is_half_configured_kernel);
  Fault fault{stuck ? error : warning,
              fmt::format("{} is built after {}, which DKMS does not have{}", module.id, needed,
                          stuck ? "" : ", so the next kernel's install will fail")};
  for (const auto& other : *facts.dkms) {
    if (dkms_name(other) != needed + "-open" || module.needs.size() != 1) continue;
    // Edits dkms.conf itself, because autoinstall in older DKMS ignores overrides in /etc/dkms.
    fault.remedy = fmt::format("echo {} >>{} && dpkg --configure --pending",
                               shell_quote("BUILD_DEPENDS[0]=" + dkms_name(other)),
                               shell_quote("/var/lib/dkms/" + module.id + "/source/dkms.conf"));
  }
  return fault;
}

Faults dependency_missing(const Facts& facts) {
  Faults faults;
  for (const auto& module : *facts.dkms) {
    for (const auto& needed : module.needs) {
      if (is_ours(module) && std::ranges::count(*facts.dkms, needed, dkms_name) == 0)
        faults.push_back(lack_of(needed, module, facts));
    }
  }
  return faults;
}

Faults headers_missing(const Facts& facts, const Boot& boot) {
  if (includes(*facts.kernels_with_headers, boot.kernel)) return {};
  Strings unbuilt;
  bool any = false;
  for (const auto& module : *facts.dkms) {
    if (!is_ours(module)) continue;
    any = true;
    if (!includes(module.built_for, boot.kernel)) unbuilt.push_back(module.id);
  }
  const std::string remedy =
      install_command(facts, {"linux-headers-" + boot.kernel}, {"kernel-devel-" + boot.kernel}) +
      " && " + autoinstall(boot);
  if (!unbuilt.empty()) {
    return {{boot.severity,
             fmt::format("{} has no headers, so DKMS has not built {}", boot.label,
                         join(unbuilt, ", ")),
             remedy}};
  }
  if (!any || boot.kernel != *facts.next_kernel) return {};
  return {{warning, boot.label + " has no headers, so the next driver upgrade will build nothing",
           remedy}};
}

/// DKMS keeps the log of a failed build, also after a later one has succeeded.
std::vector<DkmsModule> failed_builds(const Facts& facts, const Boot& boot) {
  std::vector<DkmsModule> failed = *facts.dkms;
  std::erase_if(failed, [&](const DkmsModule& module) {
    return !is_ours(module) || module.failed_for != boot.kernel || module.errors.empty() ||
           includes(module.built_for, boot.kernel);
  });
  return failed;
}

/// A fault for each line of a failed build's log that matches.
Faults build_errors(const Facts& facts, const Boot& boot, const std::string& regex) {
  const RE2 pattern(regex, RE2::Latin1);
  Faults faults;
  for (const auto& module : failed_builds(facts, boot)) {
    for (const auto& line : module.errors) {
      if (!RE2::PartialMatch(line, pattern)) continue;
      faults.push_back(
          {boot.severity, fmt::format("/var/lib/dkms/{}/build/make.log: {}", module.id, line)});
    }
  }
  return faults;
}

Faults build_failed(const Facts& facts, const Boot& boot) {
  return build_errors(facts, boot, "(?i)error|not found|failed");
}

/// Any module's failure stops a kernel's install before the boot loader has that kernel. So it is
/// not the one that boots next.
Faults stopped_install(const Facts& facts) {
  Faults faults;
  for (const auto& module : *facts.dkms) {
    if (module.errors.empty() || includes(module.built_for, module.failed_for)) continue;
    const auto stopped = std::ranges::find_if(*facts.packages, [&](const Package& package) {
      return is_half_configured_kernel(package) && package.name.ends_with("-" + module.failed_for);
    });
    if (stopped == facts.packages->end()) continue;
    faults.push_back(
        {error,
         fmt::format("{} does not build, which stops the install of {}: {}", module.id,
                     stopped->name, module.errors[0]),
         is_ours(module)
             ? fmt::format("Install a version of {} that builds for {}, or remove that kernel.",
                           dkms_name(module), module.failed_for)
             : fmt::format(
                   "Update that module. Or run dkms remove {} --all && dpkg --configure --pending",
                   shell_quote(module.id))});
  }
  return faults;
}

// "The compiler differs" alone is a warning that most good builds print too.
Faults compiler_mismatch(const Facts& facts, const Boot& boot) {
  return build_errors(
      facts, boot,
      R"(Failed CC version check|unrecognized command.line option|gcc-\d+: (command )?not found)");
}

Faults refused_to_link(const Facts& facts, const Boot& boot) {
  return build_errors(facts, boot, "GPL-incompatible module .* uses GPL-only symbol");
}

/// How severe it is that the module is missing from disk. If the module is still loaded, that
/// matters only when the same kernel boots again.
std::optional<Severity> harm_of_lacking(const Facts& facts, const Boot& boot, const char* module) {
  if (module_for(facts, boot.kernel, module) != nullptr) return std::nullopt;
  if (!boot.running || !is_loaded(facts, module)) return boot.severity;
  return boot.kernel == *facts.next_kernel ? std::optional(warning) : std::nullopt;
}

std::string how_to_build(const Facts& facts, const Boot& boot, const std::string& dkms_prefix,
                         const std::string& product) {
  const bool registered = std::ranges::any_of(*facts.dkms, [&](const DkmsModule& module) {
    return !module.stale && module.id.starts_with(dkms_prefix);
  });
  return registered ? autoinstall(boot) : fmt::format("Install {} for {}.", product, boot.kernel);
}

Faults driver_not_built(const Facts& facts, const Boot& boot) {
  const auto harm = harm_of_lacking(facts, boot, "nvidia");
  if (!harm) return {};
  return {{*harm, boot.label + " has no nvidia module",
           how_to_build(facts, boot, "nvidia", "NVIDIA's driver")}};
}

Faults ofed_not_built(const Facts& facts, const Boot& boot) {
  const auto harm = harm_of_lacking(facts, boot, "mlx_compat");
  if (!harm || !has_ofed(facts)) return {};
  return {{*harm, "OFED is installed, but " + boot.label + " has none of its modules",
           how_to_build(facts, boot, "mlnx-of", "OFED's modules")}};
}

}  // namespace

Checks build_checks() {
  using enum Impact;
  return {{"dkms-stale-tree", none, stale_tree},
          {"dkms-dependency-missing", none, dependency_missing},
          {"kernel-headers-missing", none, for_running_kernel(headers_missing)},
          {"kernel-headers-missing", none, for_next_kernel(headers_missing)},
          {"compiler-mismatch", none, for_running_kernel(compiler_mismatch)},
          {"compiler-mismatch", none, for_next_kernel(compiler_mismatch)},
          {"module-license-conflict", none, for_running_kernel(refused_to_link)},
          {"module-license-conflict", none, for_next_kernel(refused_to_link)},
          {"dkms-build-failed", none, for_running_kernel(build_failed)},
          {"dkms-build-failed", none, for_next_kernel(build_failed)},
          {"dkms-build-failed", none, stopped_install},
          {"module-not-built-for-kernel", none, for_running_kernel(driver_not_built)},
          {"module-not-built-for-kernel", none, for_next_kernel(driver_not_built)},
          {"module-not-built-for-kernel", none, for_running_kernel(ofed_not_built)},
          {"module-not-built-for-kernel", none, for_next_kernel(ofed_not_built)}};
}

}  // namespace gdrlab
