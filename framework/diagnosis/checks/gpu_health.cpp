// The health of running GPUs: their NVLinks and fabric, their clocks and their memory.

#include <re2/re2.h>

#include <algorithm>

#include "framework/diagnosis/checks/check.h"

namespace gdrlab {
namespace {

using enum Severity;

/// A fact that nvidia-smi gives for each GPU. With no GPU in it, nothing has been examined.
template <typename T>
const ByName<T>& of_each_gpu(const Fact<ByName<T>>& fact) {
  if (fact->empty()) throw UnknownFact("nvidia-smi tells nothing of that");
  return *fact;
}

Faults throttled(const Facts& facts) {
  Faults faults;
  for (const auto& [gpu, state] : of_each_gpu(facts.gpu_states)) {
    if (!state.slowdowns) throw UnknownFact("this nvidia-smi does not tell why clocks are low");
    if (state.slowdowns->empty()) continue;
    faults.push_back({.severity = warning,
                      .evidence = fmt::format("{} reports {}", gpu, join(*state.slowdowns, ", ")),
                      .gpu = gpu});
  }
  return faults;
}

Faults remap_pending(const Facts& facts) {
  Faults faults;
  for (const auto& [gpu, remaps] : of_each_gpu(facts.row_remaps)) {
    if (!remaps.pending && !remaps.failed) continue;
    faults.push_back({.severity = error,
                      .evidence = gpu + (remaps.failed ? " failed to remap a row"
                                                       : " will remap a row at its next reset"),
                      .gpu = gpu});
  }
  return faults;
}

Faults nvlinks_down(const Facts& facts) {
  const auto name_of_gpu = [&](const std::string& address) {
    const auto found = std::ranges::find(facts.smi->gpus, address, &SmiGpu::address);
    return found == facts.smi->gpus.end() ? "" : found->name;
  };
  ByName<std::uint64_t> most_by_model;
  for (const auto& [gpu, up] : *facts.nvlinks_up) {
    std::uint64_t& most = most_by_model[name_of_gpu(gpu)];
    most = std::max(most, up);
  }

  Faults faults;
  for (const auto& [gpu, up] : *facts.nvlinks_up) {
    const std::string model = name_of_gpu(gpu);
    if (up == most_by_model[model]) continue;
    const auto state = facts.gpu_states->find(gpu);
    if (state != facts.gpu_states->end() && state->second.mig) continue;  // MIG turns them off.
    const bool may_lack_a_bridge = RE2::PartialMatch(model, R"((?i)PCIe|NVL|RTX|Quadro|A[34]0\b)");
    faults.push_back({.severity = may_lack_a_bridge ? warning : error,
                      .evidence = fmt::format("{} has {} NVLinks up, and its siblings have {}", gpu,
                                              up, most_by_model[model]),
                      .gpu = gpu,
                      .certain = !may_lack_a_bridge});
  }
  return faults;
}

Faults unregistered(const Facts& facts) {
  const bool may_come_up = is_booting(facts) || is_changing(facts, "nvidia-fabricmanager");
  Faults faults;
  for (const auto& [gpu, state] : of_each_gpu(facts.gpu_states)) {
    if (!state.fabric_state) continue;  // Such a driver is older than the GPUs that register.
    const bool waits = includes({"Not Started", "In Progress"}, *state.fabric_state);
    const bool failed = *state.fabric_state == "Completed" &&
                        !RE2::PartialMatch(state.fabric_status, "(?i)success|N/A");
    if (!waits && !failed) continue;
    faults.push_back(
        {.severity = waits && may_come_up ? warning : error,
         .evidence = fmt::format("the fabric's state for {} is {}{}", gpu, *state.fabric_state,
                                 failed ? ", with " + state.fabric_status : ""),
         .gpu = gpu});
  }
  return faults;
}

/// A warning, because the message stays in the log after a reset has cured it.
Faults out_of_sync(const Facts& facts) {
  require_log_search(facts, "driver_refusals");
  return faults_from(warning, logged(facts, "FABRIC_STATE_OUT_OF_SYNC"));
}

/// Only possible, since a scheduler may start the daemon and make a channel for each job.
Faults imex_missing(const Facts& facts) {
  const auto is_in_cluster = [](const auto& gpu) { return gpu.second.in_nvlink_cluster; };
  if (std::ranges::none_of(of_each_gpu(facts.gpu_states), is_in_cluster)) return {};
  Faults faults;
  const auto lacks = [&](const std::string& what) {
    faults.push_back({.severity = warning,
                      .evidence = "the GPUs' NVLinks lead to other nodes, and " + what,
                      .certain = false});
  };
  if (!includes(*facts.imex, "channel")) lacks("/dev/nvidia-caps-imex-channels has no channel");
  if (!includes(*facts.imex, "daemon") && !facts.system->container)
    lacks("nvidia-imex is not running");
  return faults;
}

}  // namespace

Checks gpu_health_checks() {
  using enum Impact;
  return {
      {"gpu-throttled", none, throttled},         {"gpu-memory-remap-pending", none, remap_pending},
      {"nvlink-down", none, nvlinks_down},        {"nvlink-fabric-stale", none, unregistered},
      {"nvlink-fabric-stale", none, out_of_sync}, {"imex-channel-missing", none, imex_missing}};
}

}  // namespace gdrlab
