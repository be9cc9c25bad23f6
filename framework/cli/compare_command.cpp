#include <fmt/core.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/cli/outputs.h"
#include "framework/report/fleet.h"
#include "framework/report/html/diagnosis_page.h"
#include "framework/report/html/results_page.h"
#include "framework/report/json.h"
#include "framework/report/results_reader.h"
#include "framework/report/summary.h"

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

class CompareCommand : public Subcommand {
 public:
  void add_options(CLI::App& command) override {
    add_list(command, "RESULTS", results_, "", "The earlier run's, then the later one's")
        ->required()
        ->expected(2);
    add_flag(command, "--json", json_, "Print JSON");
    page_.add_to(command);
  }

  ExitStatus execute() override {
    page_.check(results_);
    if (std::ranges::any_of(results_, is_record)) return compare_fleets();
    const RunResult before = read_results(results_.at(0));
    const RunResult after = read_results(results_.at(1));
    page_.write([&] { return comparison_page(before, after); });
    if (spans_backends(before, after)) return show_confirmation(confirm(before, after), json_);

    const Comparison comparison = compare(before, after);
    fmt::print("{}", json_ ? comparison_json(comparison) : describe(comparison));
    const auto& changes = comparison.scenarios;
    const auto is_worse = [](const ScenarioChange& change) {
      return change.trend == Trend::regressed ||
             (!change.before && change.after == Verdict::failed);
    };
    if (std::ranges::any_of(changes, is_worse)) return ExitStatus::failure;
    const auto unjudged = [](const ScenarioChange& change) {
      return change.after == Verdict::error;
    };
    if (std::ranges::any_of(changes, unjudged) || !after.unfinished.empty() ||
        candidates_went_untested(after))
      return ExitStatus::testbed_error;
    const auto ran_on_both = [](const ScenarioChange& change) {
      return change.before && change.after && change.after != Verdict::skipped;
    };
    return std::ranges::any_of(changes, ran_on_both) ? ExitStatus::ok : ExitStatus::nothing_ran;
  }

 private:
  [[nodiscard]] ExitStatus compare_fleets() const {
    for (const auto& folder : results_) {
      if (!is_record(folder))
        throw InputError(folder + " is no folder that `doctor --inventory --capture` wrote");
    }
    const FleetChange change = compare_records(results_.at(0), results_.at(1));
    fmt::print("{}", json_ ? fleet_change_json(change) : describe(change));
    page_.write([&] { return fleet_page(change.after); });
    return exit_status(change.after, false);
  }

  Strings results_;
  bool json_ = false;
  PageOption page_;
};

const SubcommandRegistration<CompareCommand> compare_command(
    "compare", "Show how two runs differ, or two records of a fleet",
    "compare before/results.json after/results.json");

}  // namespace
}  // namespace gdrlab
