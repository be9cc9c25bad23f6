#include "framework/results/result.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "framework/base/errors.h"

namespace gdrlab {

std::string name_of(Verdict verdict) {
  constexpr std::array names{"passed", "reproduced", "fixed", "failed", "skipped", "error"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string name_of(StepOutcome outcome) {
  constexpr std::array names{"held", "broke", "cached", "not-run", "skipped"};
  return names.at(static_cast<std::size_t>(outcome));
}

std::string StepResult::label() const {
  if (!id.empty()) return id;
  const Strings all = lines(description);
  return all.size() > 1 ? all[0] + " ..." : description;
}

std::string describe(const std::optional<StepResult>& step) {
  if (!step) return "no more steps";
  constexpr std::array endings{"held", "broke", "held", "was not run", "was skipped"};
  return fmt::format("{}: {}, which {}", step->phase, step->label(),
                     endings.at(static_cast<std::size_t>(step->outcome)));
}

bool is_worse(Verdict verdict, Verdict other) {
  using enum Verdict;
  const auto rank = [](Verdict each) {
    constexpr std::array order{passed, reproduced, skipped, failed};
    return std::ranges::find(order, each == fixed ? passed : each) - order.begin();
  };
  return verdict != error && other != error && rank(verdict) > rank(other);
}

std::string name_of(FaultOrigin origin) {
  constexpr std::array names{"real", "modelled", "unknown"};
  return names.at(static_cast<std::size_t>(origin));
}

Shard parse_shard(const std::string& text) {
  Shard shard{};
  if (RE2::FullMatch(text, R"((\d+)/(\d{1,4}))", &shard.number, &shard.count) &&
      shard.number >= 1 && shard.number <= shard.count) {
    return shard;
  }
  throw InputError(fmt::format("'{}' is no shard. Give K/N, with K from 1 to N, as in 2/4.", text));
}

ResultIndex::ResultIndex(const RunResult& run) {
  for (const auto& result : run.scenarios) by_id_[result.id] = &result;
}

const ScenarioResult* ResultIndex::find(const std::string& id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

bool has_regressed(const ScenarioResult& result) {
  return result.fails_anew || (result.baseline && is_worse(result.verdict, *result.baseline));
}

Strings coverage(const RunResult& run, const std::string& candidate) {
  Strings ids;
  for (const auto& result : run.scenarios) {
    if (result.candidates.contains(candidate)) ids.push_back(result.id);
  }
  return ids;
}

bool candidates_went_untested(const RunResult& run) {
  return !run.shard && (!run.candidates.empty() || run.policy.ab) &&
         std::ranges::all_of(run.scenarios,
                             [](const auto& result) { return result.candidates.empty(); });
}

bool fails_run(const ScenarioResult& result, const Policy& policy) {
  if (has_regressed(result)) return true;
  switch (result.verdict) {
    case Verdict::passed:
    case Verdict::fixed:
      return false;
    case Verdict::reproduced:
      return policy.strict;
    case Verdict::skipped:
      return any_glob_matches(policy.required, result.id);
    case Verdict::failed:
      return !policy.ab || result.baseline != Verdict::failed;
    case Verdict::error:
      break;
  }
  return true;
}

std::optional<std::string> why_run_proves_nothing(const RunResult& run, const Policy& policy) {
  const auto fails = [&](const ScenarioResult& result) { return fails_run(result, policy); };
  if (!run.unfinished.empty() || std::ranges::any_of(run.scenarios, fails)) return std::nullopt;
  if (candidates_went_untested(run)) {
    return run.candidates.empty() ? "No scenario installed a package from --repo."
                                  : "No scenario installed a candidate.";
  }
  if (!run.shard && exit_status(run, policy) == ExitStatus::nothing_ran)
    return "Nothing was tested.";
  return std::nullopt;
}

ExitStatus exit_status(const RunResult& run, const Policy& policy) {
  const auto is = [](Verdict verdict) {
    return [verdict](const ScenarioResult& result) { return result.verdict == verdict; };
  };
  const auto is_failure = [&](const ScenarioResult& result) {
    return result.verdict != Verdict::error && fails_run(result, policy);
  };
  if (std::ranges::any_of(run.scenarios, is_failure)) return ExitStatus::failure;
  if (std::ranges::any_of(run.scenarios, is(Verdict::error)) || !run.unfinished.empty() ||
      candidates_went_untested(run)) {
    return ExitStatus::testbed_error;
  }
  if (std::ranges::all_of(run.scenarios, is(Verdict::skipped))) return ExitStatus::nothing_ran;
  return ExitStatus::ok;
}

}  // namespace gdrlab
