#include "framework/run/confirmation.h"

#include <algorithm>
#include <array>

namespace gdrlab {
namespace {

bool on_hardware(const RunResult& run) { return run.platform.backend == "hardware"; }

bool was_judged(const std::optional<Verdict>& verdict) {
  return verdict && verdict != Verdict::skipped && verdict != Verdict::error;
}

Confirmation confirmation_of(const ScenarioChange& change) {
  if (!was_judged(change.after)) return Confirmation::not_run_on_hardware;
  if (!was_judged(change.before)) return Confirmation::not_run_on_vms;
  const bool failed_elsewhere = change.after == Verdict::failed && change.parting;
  return change.before == change.after && !failed_elsewhere ? Confirmation::confirmed
                                                            : Confirmation::diverged;
}

}  // namespace

std::string name_of(Confirmation confirmation) {
  constexpr std::array names{"confirmed", "diverged", "not-run-on-hardware", "not-run-on-vms"};
  return names.at(static_cast<std::size_t>(confirmation));
}

bool spans_backends(const RunResult& one, const RunResult& other) {
  return on_hardware(one) != on_hardware(other);
}

std::vector<ConfirmedScenario> confirm(const RunResult& one, const RunResult& other) {
  std::vector<ConfirmedScenario> all;
  for (auto& change : (on_hardware(one) ? compare(other, one) : compare(one, other)).scenarios) {
    const Confirmation confirmation = confirmation_of(change);
    all.push_back({std::move(change), confirmation});
  }
  std::ranges::stable_sort(all, {}, &ConfirmedScenario::confirmation);
  return all;
}

}  // namespace gdrlab
