#include <fmt/core.h>

#include "framework/cli/testbed_options.h"
#include "framework/report/diagnosis.h"
#include "framework/runner/active_testbed.h"
#include "framework/steps/steps.h"

namespace gdrlab {
namespace {

ExitStatus open_shell(const RunContext& context, const Scenario& scenario) {
  const TempDir logs;
  ScenarioResult unused;
  ActiveTestbed active(context, scenario, logs.path(), unused);
  for (const auto& step : scenario.when) {
    if (!step.packages.empty())
      active.perform("shell", steps::fetch(step.packages, step.with_recommends));
  }
  context.progress.say(describe(active.diagnose_node()));
  context.progress.say(
      fmt::format("A root shell in the `given` state of {}. The packages of its "
                  "`when` steps are ready for apt. Nothing is kept.",
                  scenario.id));
  const int status = active.testbed().shell();
  active.testbed().release();
  return status == 0 ? ExitStatus::ok : ExitStatus::failure;
}

class ShellCommand : public Subcommand {
 public:
  void add_options(CLI::App& command) override {
    add_list(command, "SCENARIO", scenarios_.patterns, "", "Its id, which --twin does not need")
        ->expected(1);
    scenarios_.add_variants_to(command);
    testbed_.add_to(command, scenarios_);
  }

  ExitStatus execute() override {
    if (scenarios_.patterns.empty() && !testbed_.has_twin())
      throw InputError("SCENARIO is required. `gdrlab list` shows them.");
    if (scenarios_.patterns.empty()) scenarios_.patterns = {Twin::check_id};
    auto scenarios = testbed_.choose(scenarios_);
    if (testbed_.has_twin() && scenarios.size() > 1) scenarios.erase(scenarios.begin());
    if (scenarios.size() != 1) {
      throw InputError(fmt::format("'{}' matches {} scenarios. Name one; `gdrlab list` shows them.",
                                   scenarios_.patterns.at(0), scenarios.size()));
    }
    Progress progress(stdout);
    const auto opened = testbed_.open(progress);
    const auto& [backend, packages, notes, nodes] = opened;
    const RoleTable roles = roles_for(*backend, scenarios).with_driver(scenarios[0].variant.driver);
    if (const auto reason = unmet_needs(*backend, scenarios[0])) {
      progress.say(fmt::format("{} cannot run here: {}", scenarios[0].id, *reason));
      return ExitStatus::nothing_ran;
    }
    backend->prepare(packages);
    testbed_.start_on_twin(scenarios, opened, progress);
    return open_shell({*backend, roles, progress, origin_of(packages), packages.candidates,
                       nodes.empty() ? "" : nodes[0]},
                      scenarios[0]);
  }

 private:
  ScenarioOptions scenarios_;
  TestbedOptions testbed_;
};

const SubcommandRegistration<ShellCommand> shell_command(
    "shell", "Open a root shell in a scenario's `given` state", "shell install/peermem-after-ofed");

}  // namespace
}  // namespace gdrlab
