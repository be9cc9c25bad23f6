#include "framework/packages/move.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/packages/version.h"

namespace gdrlab {
namespace {

const Strings companions{"nvidia-fabricmanager", "libnvidia-nscq"};

bool is_companion(const std::string& name) {
  return std::ranges::any_of(companions, [&](const auto& each) { return name.starts_with(each); });
}

/// As in linux-image-6.1.0-50-amd64. Another version of it is another package.
bool names_a_kernel(const std::string& name) { return RE2::PartialMatch(name, R"(\d\.\d+\.\d)"); }

std::string branch_of(const std::string& version) {
  const std::string driver = driver_version_in(version);
  return driver.substr(0, driver.find('.'));
}

/// The installed package that stands for a role.
std::string anchor_of(const std::string& role, const PackageVersions& installed) {
  for (const auto& [name, version] : installed) {
    const bool fills_it =
        role == "driver" ? has_drivers_version(name) && !branch_of(version).empty()
        : role == "ofed" ? RE2::FullMatch(name, "mlnx-ofed-kernel-(dkms|modules)")
                         : name.starts_with("linux-image-") && !names_a_kernel(name);
    if (fills_it) return name;
  }
  throw Unmet(fmt::format("no package of the node is its {}, so there is nothing to move", role));
}

/// The pattern for apt. A version without a revision stands for any, and has the installed epoch.
std::string pattern_for(std::string version, const std::string& installed) {
  if (!contains(version, ":")) version.insert(0, installed.substr(0, installed.find(':') + 1));
  const bool is_native = !installed.empty() && !contains(installed, "-");
  // apt takes one star off the end before it reads the rest as a glob.
  return contains(version, "-") || is_native ? version : version + "[-+~.]**";
}

/// Ubuntu's names have the driver's branch in them.
std::string on_branch(std::string name, const std::string& from, const std::string& to) {
  RE2::Replace(&name, "-" + from + "(-|$)", "-" + to + R"(\1)");
  return name;
}

void add_driver(Move& move, const std::string& anchor, const std::string& version,
                const PackageVersions& installed, const PackageState& state) {
  const std::string from = branch_of(installed.at(anchor));
  const std::string to = branch_of(version);
  if (to.empty()) throw Unmet(version + " is no version of the driver, as 550.90.07 is");
  for (const auto& name : driver_packages(installed)) {
    const bool is_sibling = state.source_of(name) == state.source_of(anchor);
    const std::string wanted = is_sibling ? version : driver_version_in(version);
    move.request.names.push_back(on_branch(name, from, to) + "=" +
                                 pattern_for(wanted, installed.at(name)));
    move.family.push_back(name);
  }
  // Prebuilt modules have a kernel's version. Unless they are named, apt may remove them.
  for (const auto& each : installed) {
    if (each.first.starts_with("linux-modules-nvidia-") && !names_a_kernel(each.first) &&
        !each.first.starts_with("linux-modules-nvidia-fs"))
      move.request.names.push_back(on_branch(each.first, from, to));
  }
}

void add_with_siblings(Move& move, const std::string& anchor, const std::string& version,
                       const PackageVersions& installed, const PackageState& state) {
  const bool is_kernel = anchor.starts_with("linux-");
  for (const auto& [name, its_version] : installed) {
    const bool is_related =
        is_kernel ? name.starts_with("linux-") : state.source_of(name) == state.source_of(anchor);
    if (name != anchor &&
        (!is_related || its_version != installed.at(anchor) || (is_kernel && names_a_kernel(name))))
      continue;
    move.request.names.push_back(name + "=" + pattern_for(version, its_version));
    move.family.push_back(name);
  }
}

}  // namespace

Move Move::to(const Strings& targets, const PackageVersions& installed, const PackageState& state) {
  Move move;
  if (targets.empty()) {
    anchor_of("driver", installed);
    move.request.upgrades_all = true;
    move.family = driver_packages(installed);
  }
  for (const auto& target : targets) {
    const std::string name = target.substr(0, target.find('='));
    const std::string version = target.substr(name.size() + 1);
    const std::string anchor =
        includes({"driver", "ofed", "kernel"}, name) ? anchor_of(name, installed) : name;
    const bool is_driver = includes(driver_packages(installed), anchor);
    if (is_driver) {
      add_driver(move, anchor, version, installed, state);
    } else if (installed.contains(anchor)) {
      add_with_siblings(move, anchor, version, installed, state);
    } else {
      move.request.names.push_back(name + "=" + pattern_for(version, ""));
      move.family.push_back(name);
    }
    if (is_driver || has_drivers_version(name))
      move.request.matching = driver_companions(installed);
  }
  return move;
}

PackageRequest Move::back(const PackageVersions& before, const PackageVersions& now) {
  PackageRequest request;
  for (const auto& [name, version] : before) {
    const auto found = now.find(name);
    if (found == now.end() || found->second != version)
      request.names.push_back(fmt::format("{}={}", name, version));
  }
  for (const auto& each : now) {
    if (!before.contains(each.first)) request.names.push_back(each.first + "-");  // apt removes it.
  }
  return request;
}

void check_target(const std::string& text) {
  if (RE2::FullMatch(text, R"([a-z0-9][a-z0-9.+-]*[a-z0-9+]=\d[\w.+~:-]*)")) return;
  throw InputError(
      fmt::format("--to takes NAME=VERSION, as in driver=550.90.07, and not '{}'. NAME is a "
                  "package, or driver, "
                  "ofed or kernel.",
                  text));
}

Strings driver_packages(const PackageVersions& installed) {
  std::string driver;
  for (const auto& [name, version] : installed) {
    if (driver.empty() && has_drivers_version(name)) driver = driver_version_in(version);
  }
  Strings names;
  for (const auto& [name, version] : installed) {
    if (!driver.empty() && driver_version_in(version) == driver && !is_companion(name))
      names.push_back(name);
  }
  // The package of the modules comes first, since a source is searched for the first name.
  std::stable_partition(names.begin(), names.end(), has_drivers_version);
  return names;
}

Strings driver_companions(const PackageVersions& installed) {
  Strings names = companions;
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::none_of(installed,
                                [&](auto& each) { return each.first.starts_with(name); });
  });
  return names;
}

}  // namespace gdrlab
