#include <fmt/core.h>

#include <algorithm>

#include "framework/cli/bench.h"
#include "framework/report/json.h"
#include "framework/report/results_reader.h"
#include "framework/report/summary.h"
#include "framework/run/runner.h"
#include "framework/support/errors.h"

namespace gdrlab {
namespace {

ExitStatus show_confirmation(const std::vector<ConfirmedScenario>& scenarios, bool as_json) {
  fmt::print("{}", as_json ? confirmation_json(scenarios) : describe(scenarios));
  const auto any_is = [&](Confirmation confirmation) {
    return std::ranges::count(scenarios, confirmation, &ConfirmedScenario::confirmation) > 0;
  };
  if (any_is(Confirmation::diverged)) return ExitStatus::failure;
  return any_is(Confirmation::confirmed) ? ExitStatus::ok : ExitStatus::nothing_ran;
}

}  // namespace

ExitStatus list_command(const Options& options) {
  const auto scenarios = chosen_scenarios(options);
  if (options.json) {
    fmt::print("{}", catalogue_json(scenarios));
    return ExitStatus::ok;
  }
  std::size_t width = 0;
  for (const auto& scenario : scenarios) width = std::max(width, scenario.id.size());
  for (const auto& scenario : scenarios) {
    const std::string tags = scenario.tags.empty() ? "" : " [" + join(scenario.tags, ", ") + "]";
    fmt::print("{:<{}}  {}\n", scenario.id, width,
               printable(join(lines(scenario.summary), " ") + tags));
  }
  return ExitStatus::ok;
}

ExitStatus compare_command(const Options& options) {
  const RunResult before = read_results(options.results.at(0));
  const RunResult after = read_results(options.results.at(1));
  if (spans_backends(before, after)) return show_confirmation(confirm(before, after), options.json);

  const Comparison comparison = compare(before, after);
  fmt::print("{}", options.json ? comparison_json(comparison) : describe(comparison));
  const auto& changes = comparison.scenarios;
  if (std::ranges::count(changes, Trend::regressed, &ScenarioChange::trend) > 0)
    return ExitStatus::failure;
  const auto both = [](const ScenarioChange& change) { return change.before && change.after; };
  const auto unjudged = [](const ScenarioChange& change) { return change.after == Verdict::error; };
  if (std::ranges::any_of(changes, unjudged)) return ExitStatus::testbed_error;
  return std::ranges::any_of(changes, both) ? ExitStatus::ok : ExitStatus::nothing_ran;
}

ExitStatus shell_command(const Options& options) {
  const auto scenarios = chosen_scenarios(options);
  if (scenarios.size() != 1) {
    throw InputError(fmt::format("'{}' matches {} scenarios. Name one; `gdrlab list` shows them.",
                                 options.patterns.at(0), scenarios.size()));
  }
  const Scenario& scenario = scenarios.front();
  Bench bench(options, scenarios);
  if (const auto reason = unmet_needs(bench.context().backend, scenario)) {
    bench.progress.say(fmt::format("{} cannot run here: {}", scenario.id, *reason));
    return ExitStatus::nothing_ran;
  }
  bench.prepare();

  const TempDir logs;
  ScenarioResult unused;
  RunContext context = bench.context();
  if (!bench.nodes().empty()) context.node = bench.nodes().front();
  Loan loan(context, scenario, logs.path(), unused);
  for (const auto& step : scenario.when) {
    if (!step.packages.empty())
      loan.perform("shell", steps::fetch(step.packages, step.with_recommends));
  }
  bench.progress.say(
      fmt::format("A root shell in the `given` state of {}. The packages of its "
                  "`when` steps are ready for apt. Nothing is kept.",
                  scenario.id));
  const int status = loan.shell();
  loan.give_back();
  return status == 0 ? ExitStatus::ok : ExitStatus::failure;
}

}  // namespace gdrlab
