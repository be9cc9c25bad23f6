#include "framework/results/comparison.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>

namespace gdrlab {
namespace {

using Records = std::set<PackageRecord>;

bool alike(const StepResult& a, const StepResult& b) {
  const auto outcome = [](const StepResult& step) {
    return step.outcome == StepOutcome::cached ? StepOutcome::held : step.outcome;
  };
  return a.phase == b.phase && a.description == b.description && outcome(a) == outcome(b);
}

std::optional<Divergence> divergence_of(const ScenarioResult& before, const ScenarioResult& after) {
  // A run has an extra set-up step when a candidate replaces a package of the image. Ignore that
  // step unless it broke.
  const auto own_steps = [](std::vector<StepResult> steps) {
    std::erase_if(steps, [](const StepResult& step) {
      return step.phase == "candidate" && step.outcome != StepOutcome::broke;
    });
    return steps;
  };
  const auto earlier = own_steps(before.steps);
  const auto later = own_steps(after.steps);
  const auto [a, b] = std::ranges::mismatch(earlier, later, alike);
  if (a == earlier.end() && b == later.end()) return std::nullopt;
  Divergence divergence;
  if (a != earlier.end()) divergence.before = *a;
  if (b != later.end()) divergence.after = *b;
  return divergence;
}

/// Strips CPU numbers, process ids and addresses from traces, since they differ from run to run.
std::set<std::string> kinds_of(const Strings& traces) {
  static const RE2 number(R"(\b(0x[0-9a-f]+|[0-9a-f]{16}|\d+)\b)", RE2::Latin1);
  std::set<std::string> kinds;
  for (std::string trace : traces) {
    RE2::GlobalReplace(&trace, number, "");
    kinds.insert(trace);
  }
  return kinds;
}

/// Given two failures: whether the later one broke a step that had held, or logged a new trace.
bool breaks_more(const ScenarioResult& before, const ScenarioResult& after) {
  // The same step may be performed several times.
  std::map<std::pair<std::string, std::string>, std::deque<StepOutcome>> outcomes;
  for (const auto& step : before.steps)
    outcomes[{step.phase, step.description}].push_back(step.outcome);
  for (const auto& step : after.steps) {
    auto& earlier = outcomes[{step.phase, step.description}];
    const StepOutcome was = earlier.empty() ? StepOutcome::not_run : earlier.front();
    if (!earlier.empty()) earlier.pop_front();
    if (step.outcome == StepOutcome::broke &&
        (was == StepOutcome::held || was == StepOutcome::cached))
      return true;
  }
  return !std::ranges::includes(kinds_of(before.kernel_traces), kinds_of(after.kernel_traces));
}

Trend trend_of(const ScenarioResult& before, const ScenarioResult& after) {
  if (after.verdict == Verdict::failed &&
      (before.verdict != Verdict::failed || breaks_more(before, after)))
    return Trend::regressed;
  if (is_worse(after.verdict, before.verdict)) return Trend::regressed;
  if (is_worse(before.verdict, after.verdict)) return Trend::improved;
  return before.verdict == after.verdict ? Trend::same : Trend::changed;
}

/// The records with this name, sorted by their version strings.
std::vector<PackageRecord> named(const Records& records, const std::string& name) {
  return {records.lower_bound({name}), records.lower_bound({name + '\0'})};
}

std::vector<PackageChange> package_changes(const Records& before, const Records& after) {
  std::map<std::string, PackageChange> by_name;
  const auto note = [&](const Records& own, const Records& other, Strings PackageChange::*side) {
    for (const auto& package : own) {
      if (other.contains(package)) continue;
      const bool rebuilt = std::ranges::count(named(other, package.name), package.version,
                                              &PackageRecord::version) > 0;
      by_name[package.name].name = package.name;
      (by_name[package.name].*side)
          .push_back(package.version + (rebuilt ? " (" + package.sha256.substr(0, 8) + ")" : ""));
    }
  };
  note(before, after, &PackageChange::before);
  note(after, before, &PackageChange::after);

  std::vector<PackageChange> changes;
  for (auto& [name, change] : by_name) {
    // A peer keeps the archive's package, so both runs have it. Still show its version, as the one
    // that the candidate is compared with.
    for (const auto& package : named(before, name)) {
      if (change.before.empty()) change.before.push_back(package.version);
    }
    for (const auto& package : named(after, name)) {
      if (change.after.empty()) change.after.push_back(package.version);
    }
    changes.push_back(change);
  }
  return changes;
}

}  // namespace

std::string name_of(Trend trend) {
  constexpr std::array names{"regressed", "improved", "changed", "same", "added", "removed"};
  return names.at(static_cast<std::size_t>(trend));
}

Comparison compare(const RunResult& before, const RunResult& after) {
  Comparison comparison;
  const ResultIndex earlier_results(before);
  const ResultIndex later_results(after);
  Records earlier_packages = before.platform.packages;
  Records later_packages = after.platform.packages;
  for (const auto& later : after.scenarios) {
    ScenarioChange change{later.id, Trend::added, std::nullopt, later.verdict, later.message};
    if (const ScenarioResult* earlier = earlier_results.find(later.id)) {
      change.trend = trend_of(*earlier, later);
      change.before = earlier->verdict;
      change.divergence = divergence_of(*earlier, later);
      earlier_packages.insert(earlier->packages.begin(), earlier->packages.end());
      later_packages.insert(later.packages.begin(), later.packages.end());
    }
    comparison.scenarios.push_back(change);
  }
  for (const auto& earlier : before.scenarios) {
    if (later_results.find(earlier.id) != nullptr) continue;
    comparison.scenarios.push_back({earlier.id, Trend::removed, earlier.verdict});
  }
  std::ranges::stable_sort(comparison.scenarios, {}, &ScenarioChange::trend);
  comparison.packages = package_changes(earlier_packages, later_packages);
  return comparison;
}

void relate(ScenarioResult& result, const ScenarioResult& before, bool same_image) {
  result.baseline = before.verdict;
  const auto divergence = divergence_of(before, result);
  result.parting = divergence ? fmt::format("here, {}\nthere, {}", describe(divergence->after),
                                            describe(divergence->before))
                              : "";
  result.fails_anew = result.verdict == Verdict::failed && before.verdict == Verdict::failed &&
                      breaks_more(before, result);

  // The earlier run may have had extra packages for its remedy, so a subset counts as unchanged.
  // Real nodes are exempt, since their packages are not recorded.
  if (result.verdict == Verdict::fixed && before.verdict == Verdict::reproduced && same_image &&
      result.nodes.empty() && std::ranges::includes(before.packages, result.packages)) {
    result.verdict = Verdict::error;
    result.message = "the known breakage is gone although no package changed: suspect the testbed";
  }
}

bool needs_archive_side(const ScenarioResult& result, bool has_repositories) {
  return has_repositories ||
         (result.verdict != Verdict::passed && result.verdict != Verdict::error);
}

void relate_to_archive(ScenarioResult& result, const ScenarioResult& on_the_archive,
                       bool has_repositories) {
  relate(result, on_the_archive, true);
  for (const auto& package : result.packages) {
    if (has_repositories && !on_the_archive.packages.contains(package))
      result.candidates.insert(package.name);
  }

  // A failed install counts as a new failure, even if the run on the archive's packages failed too.
  const auto is_failed_install = [](const StepResult& step) {
    return step.installs && step.outcome == StepOutcome::broke;
  };
  if (result.verdict == Verdict::failed && on_the_archive.verdict == Verdict::failed)
    result.fails_anew |= std::ranges::any_of(result.steps, is_failed_install);

  if (on_the_archive.verdict == Verdict::error && !is_red(result.verdict)) {
    result.message =
        fmt::format("it was {}, but its run on the archive's packages gave an error: {}",
                    name_of(result.verdict), on_the_archive.message);
    result.verdict = Verdict::error;
  }
}

}  // namespace gdrlab
