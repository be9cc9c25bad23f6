#include <fmt/core.h>

#include "framework/cli/testbed_options.h"
#include "framework/explore/find_text.h"
#include "framework/explore/page.h"
#include "framework/explore/run.h"
#include "framework/runner/agenda.h"

namespace gdrlab {
namespace {

using namespace explore;

class ExploreCommand : public Subcommand {
 public:
  void add_options(CLI::App& command) override {
    add_value(command, "PLAN", plan_, "", "A file, or one that ships: install, upgrade or switch")
        ->required();
    add_value(command, "--budget", budget_, "DURATION", "Start no route after this time, as in 1h");
    add_value(command, "--out", out_, "DIR", "Where the finds go; the default is " + out_);
    add_value(command, "--driver", driver_, "SERIES",
              "Explore with this series as the driver: open, tesla-470...");
    testbed_.add_to(command, scenarios_);
  }

  ExitStatus execute() override {
    if (testbed_.has_twin() && !driver_.empty())
      throw InputError("a twin has its node's driver, so --twin excludes --driver");
    Request request{.plan = Plan::load(plan_, fragments()),
                    .out = out_,
                    .options = testbed_.arguments(true),
                    .catalogue = scenarios_.choose()};
    if (!budget_.empty()) request.budget = parse_budget(budget_);
    request.plan.start.variant.driver = driver_;
    std::vector<Scenario> start = testbed_.place({request.plan.start});

    Progress progress(stdout);
    const auto opened = testbed_.open(progress);
    if (opened.backend->fleet() != nullptr)
      throw InputError("explore breaks its nodes on purpose, so it never runs on real ones");
    testbed_.start_on_twin(start, opened, progress);
    request.plan.start = start.at(0);
    request.packages = opened.packages;
    request.adapt = [&](Scenario& flow) { flow.given = start[0].given; };

    const Exploration exploration = run_plan(*opened.backend, progress, request);
    progress.say(summary_of(exploration, request));
    return status_of(exploration);
  }

 private:
  [[nodiscard]] Fragments fragments() const {
    Fragments all = Fragments::built_in();
    for (const auto& folder : scenarios_.suite_folders) all.add(folder);
    return all;
  }

  [[nodiscard]] std::string summary_of(const Exploration& exploration,
                                       const Request& request) const {
    const fs::path found = fs::path(out_) / "found";
    std::string text = describe_coverage(exploration) + ".\n";
    if (!exploration.is_complete)
      text += "The budget is spent. The same command goes on from here.\n";
    for (const auto& find : exploration.finds) {
      text += fmt::format("\n{}: {}\n", standing_of(find), describe(find, request.plan));
      if (!find.known_as.empty()) text += "  scenario:    " + find.known_as + "\n";
      if (!find.is_confirmed) continue;
      text += fmt::format(
          "  bug report:  {}.md\n  run it:      {}\n", (found / find.name).string(),
          shell_join(concatenated({"gdrlab", "run", "--suite-dir", found, "found/" + find.name},
                                  request.options)));
    }
    if (exploration.finds.empty()) text += "Nothing was found.\n";
    return text + "\nReport and logs: " + out_;
  }

  /// A fault that did not repeat casts doubt on the testbed, and refused routes have tested
  /// nothing.
  static ExitStatus status_of(const Exploration& exploration) {
    if (std::ranges::any_of(exploration.finds, &Find::is_confirmed)) return ExitStatus::failure;
    if (!exploration.finds.empty()) return ExitStatus::testbed_error;
    const auto held = [&](const Route& route) { return exploration.trial_of(route).held(); };
    return std::ranges::any_of(exploration.tried, held) ? ExitStatus::ok : ExitStatus::nothing_ran;
  }

  ScenarioOptions scenarios_;
  TestbedOptions testbed_;
  std::string plan_;
  std::string budget_;
  std::string driver_;
  std::string out_ = "gdrlab-explore";
};

const SubcommandRegistration<ExploreCommand> explore_command(
    "explore", "Search the orders of some actions for one that breaks",
    "explore install --budget 1h");

}  // namespace
}  // namespace gdrlab
