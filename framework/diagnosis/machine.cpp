#include "framework/diagnosis/machine.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/diagnosis/capture/machine_file.h"
#include "framework/diagnosis/checks/check.h"
#include "framework/diagnosis/gpu_rails.h"

namespace gdrlab {
namespace {

/// A node has more ports than its profile lists, for storage and management, so only rails count.
Strings missing_rails(const Facts& facts, const std::string& machine) {
  const DeviceCounts expected = profile_of(machine).devices();
  std::size_t may_lack_one = expected.gpus;  // The profile's GPUs with no adapter on their switch.
  for (const auto& slot : profile_of(machine).root_slots()) {
    const DeviceCounts behind = DeviceCounts::in({&slot, 1});
    may_lack_one -= std::min(behind.gpus, behind.nics);
  }

  std::size_t rails = 0;
  std::size_t lacking = 0;
  Strings lines;
  for (const auto& group : rail_groups(facts)) {
    rails += group.rails.size();
    if (!group.on_one_switch || group.rails.size() >= group.gpus.size()) continue;
    lacking += group.gpus.size() - group.rails.size();
    Strings gpus;
    for (const auto& gpu : group.gpus) gpus.push_back(gpu.address);
    lines.push_back(fmt::format("the switch of {} has {} of {} rail adapters", join(gpus, " and "),
                                group.rails.size(), gpus.size()));
  }
  if (lacking <= may_lack_one) lines.clear();
  // The rail of a GPU that is gone is in no group.
  const std::size_t gpus_gone = expected.gpus - std::min(expected.gpus, gpus_of(facts).size());
  if (rails + gpus_gone < expected.nics) {
    lines.insert(lines.begin(), fmt::format("it has {} of a {}'s {} RDMA adapters", rails,
                                            label_of_machine(machine), expected.nics));
  }
  return lines;
}

}  // namespace

DeviceCounts count_devices(const Facts& facts) {
  DeviceCounts counts{gpus_of(facts).size(), nvswitches_of(facts).size()};
  for (const auto& nic : nics_of(facts)) counts.nics += nic.function != nullptr ? 1 : 0;
  return counts;
}

Strings missing_devices(const Facts& facts, const std::string& machine) {
  const DeviceCounts expected = profile_of(machine).devices();
  const DeviceCounts found = count_devices(facts);
  Strings missing;
  for (const auto& [kind, name] :
       {std::pair{&DeviceCounts::gpus, "GPUs"}, {&DeviceCounts::nvswitches, "NVSwitches"}}) {
    if (found.*kind >= expected.*kind) continue;
    missing.push_back(fmt::format("it has {} of a {}'s {} {}", found.*kind,
                                  label_of_machine(machine), expected.*kind, name));
  }
  return concatenated(missing, missing_rails(facts, machine));
}

Checks machine_checks(const std::string& machine) {
  return {{"device-missing", Impact::none, [machine](const Facts& facts) {
             return faults_from(Severity::error, missing_devices(facts, machine));
           }}};
}

}  // namespace gdrlab
