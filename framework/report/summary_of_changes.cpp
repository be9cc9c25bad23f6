// What `compare` prints.

#include <fmt/core.h>

#include <map>

#include "framework/report/summary.h"

namespace gdrlab {
namespace {

std::string describe(const ScenarioChange& change, const std::string& label) {
  const auto verdict = [](const auto& side) { return side ? name_of(*side) : "not run"; };
  std::string text = fmt::format("{:<10}  {}: {} -> {}\n", label, change.id, verdict(change.before),
                                 verdict(change.after));
  if (change.divergence) {
    text += fmt::format("  they part at  {}\n  against       {}\n",
                        gdrlab::describe(change.divergence->before),
                        gdrlab::describe(change.divergence->after));
  }
  if (change.trend == Trend::regressed && !change.message.empty())
    text += indent(change.message, "  ") + "\n";
  return text;
}

}  // namespace

std::string describe(const std::vector<ConfirmedScenario>& scenarios) {
  std::string text = "From VMs to hardware:\n";
  std::map<Confirmation, int> counts;
  for (auto [change, confirmation] : scenarios) {
    ++counts[confirmation];
    if (confirmation != Confirmation::diverged) change.divergence.reset();
    text += describe(change, fmt::format("{:<19}", name_of(confirmation)));
  }
  Strings totals;
  for (const auto& [confirmation, count] : counts)
    totals.push_back(fmt::format("{} {}", count, name_of(confirmation)));
  return printable(text + "\n" + join(totals, ", ") + "\n");
}

std::string describe(const Comparison& comparison) {
  std::string text;
  std::map<Trend, int> counts;
  for (const auto& change : comparison.scenarios) {
    ++counts[change.trend];
    if (change.trend != Trend::same || change.divergence)
      text += describe(change, name_of(change.trend));
  }
  if (!text.empty()) text += "\n";
  const auto versions = [](const Strings& list) {
    return list.empty() ? "none" : join(list, ", ");
  };
  text += comparison.packages.empty() ? "No package differs.\n" : "Packages that differ:\n";
  for (const auto& [name, before, after] : comparison.packages) {
    text += fmt::format("  {}: {} -> {}\n", name, versions(before), versions(after));
  }
  Strings totals;
  for (const auto& [trend, count] : counts)
    totals.push_back(fmt::format("{} {}", count, name_of(trend)));
  return printable(text + "\n" +
                   (totals.empty() ? "Neither run has a scenario." : join(totals, ", ")) + "\n");
}

}  // namespace gdrlab
