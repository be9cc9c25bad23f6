#include "framework/twin/twin.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/diagnosis/bundle.h"
#include "framework/diagnosis/capture/machine_file.h"
#include "framework/twin/self_check.h"

namespace gdrlab {
namespace {

/// Whether a real node in the twin's state would be spared this set-up step.
bool is_done(const Step& step, const Imitation& twin) {
  if (step.verb == "on-guests" || step.verb == "on-connectx-guests") return true;
  if (step.verb == "healthy") return twin.has_peermem || is_done(step.inner.at(0), twin);
  const auto is_there = [&](const std::string& text) {
    const auto [name, source] = PackageName::parse(text);
    return includes(twin.roles, name) && includes({"", "previous", "release"}, source);
  };
  return (step.verb == "install" || step.verb == "boot-kernel") &&
         std::ranges::all_of(step.packages, is_there);
}

}  // namespace

Twin::Twin(const fs::path& bundle)
    : node_(std::make_shared<Facts>(facts_of(read_bundle(bundle)))),
      machine_(find_machine(fs::absolute(bundle).string())) {
  try {
    std::ignore = std::tuple(*node_->system, *node_->packages, *node_->loaded, *node_->modules);
  } catch (const UnknownFact& unknown) {
    throw InputError(
        bundle.string() + " does not show the node's software: " + unknown.what() +
        ". Capture the node itself as root, or take only its hardware with --machine.");
  }
}

Scenario Twin::check() const {
  return {.id = check_id,
          .summary = "doctor finds on the twin what it found on the node",
          .machine = machine_,
          .then = {same_findings_as(node_)}};
}

std::vector<Likeness> Twin::take_on(std::vector<Scenario>& scenarios, Backend& backend,
                                    const RoleTable& roles) const {
  Imitation twin = imitate(*node_, backend, roles);
  for (auto& scenario : scenarios) {
    std::erase_if(scenario.given, [&](const Step& step) { return is_done(step, twin); });
    scenario.given.insert(scenario.given.begin(), twin.setup.begin(), twin.setup.end());
  }

  const MachineProfile& profile = profile_of(machine_);
  const DeviceCounts devices = profile.devices();
  const std::string tree =
      fmt::format("{} GPUs, {} NVSwitches and {} rails, with their switches, links, ACS and ports",
                  devices.gpus, devices.nvswitches, devices.nics);
  twin.table.insert(
      twin.table.begin(),
      {{"PCI tree", tree, tree}, {"devices", "real", "emulated; " + join(profile.notes, "; ")}});
  if (const Strings faults = faults_of_silicon(diagnose(*node_)); !faults.empty())
    twin.table.push_back(
        {"faults of the hardware", join(faults, ", "), "a guest cannot have them"});
  return twin.table;
}

}  // namespace gdrlab
