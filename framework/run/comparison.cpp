#include "framework/run/comparison.h"

#include <algorithm>
#include <array>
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

std::optional<Parting> parting_of(const ScenarioResult& before, const ScenarioResult& after) {
  // A candidate's run has a set-up step more when the candidate replaces a package of the image.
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
  Parting parting;
  if (a != earlier.end()) parting.before = *a;
  if (b != later.end()) parting.after = *b;
  return parting;
}

Trend trend_of(Verdict before, Verdict after) {
  if (is_worse(after, before)) return Trend::regressed;
  if (is_worse(before, after)) return Trend::improved;
  return before == after ? Trend::same : Trend::changed;
}

std::vector<PackageChange> package_changes(const Records& before, const Records& after) {
  std::map<std::string, PackageChange> by_name;
  const auto note = [&](const Records& own, const Records& other, Strings PackageChange::*side) {
    for (const auto& package : own) {
      if (other.contains(package)) continue;
      const bool rebuilt = std::ranges::any_of(other, [&](const PackageRecord& each) {
        return each.name == package.name && each.version == package.version;
      });
      by_name[package.name].name = package.name;
      (by_name[package.name].*side)
          .push_back(package.version + (rebuilt ? " (" + package.sha256.substr(0, 8) + ")" : ""));
    }
  };
  note(before, after, &PackageChange::before);
  note(after, before, &PackageChange::after);

  std::vector<PackageChange> changes;
  for (auto& [name, change] : by_name) {
    // A peer keeps the archive's package, which a candidate still has to be shown against.
    for (const auto& package : before) {
      if (package.name == name && change.before.empty()) change.before.push_back(package.version);
    }
    for (const auto& package : after) {
      if (package.name == name && change.after.empty()) change.after.push_back(package.version);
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
  Records earlier_packages = before.platform.packages;
  Records later_packages = after.platform.packages;
  for (const auto& later : after.scenarios) {
    ScenarioChange change{later.id, Trend::added, std::nullopt, later.verdict, later.message};
    if (const ScenarioResult* earlier = result_in(before, later.id)) {
      change.trend = trend_of(earlier->verdict, later.verdict);
      change.before = earlier->verdict;
      change.parting = parting_of(*earlier, later);
      earlier_packages.insert(earlier->packages.begin(), earlier->packages.end());
      later_packages.insert(later.packages.begin(), later.packages.end());
    }
    comparison.scenarios.push_back(change);
  }
  for (const auto& earlier : before.scenarios) {
    if (result_in(after, earlier.id) != nullptr) continue;
    comparison.scenarios.push_back({earlier.id, Trend::removed, earlier.verdict});
  }
  std::ranges::stable_sort(comparison.scenarios, {}, &ScenarioChange::trend);
  comparison.packages = package_changes(earlier_packages, later_packages);
  return comparison;
}

void relate(ScenarioResult& result, const Platform& platform, const RunResult& earlier) {
  const ScenarioResult* before = result_in(earlier, result.id);
  if (before == nullptr) return;
  result.baseline = before->verdict;

  // The earlier run may have had more packages, for its remedy. A real node's are not on record.
  if (result.verdict == Verdict::fixed && before->verdict == Verdict::reproduced &&
      platform.backend != "hardware" && platform.packages == earlier.platform.packages &&
      std::ranges::includes(before->packages, result.packages)) {
    result.verdict = Verdict::error;
    result.message = "the known breakage is gone although no package changed: suspect the testbed";
  }
}

}  // namespace gdrlab
