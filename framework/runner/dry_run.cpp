#include "framework/runner/dry_run.h"

#include <fmt/core.h>

#include "framework/runner/setup.h"

namespace gdrlab {
namespace {

void show_step(const RunContext& context, const std::string& phase, const Step& step,
               const NodePlan& node) {
  context.progress.say(fmt::format("  {}: {}", phase, step.description));
  for (const auto& command : commands_of(step, *node.packages, context.roles)) {
    const std::string line = shell_join(concatenated(command.environment, command.argv));
    context.progress.say(indent(node.name + "# " + line, "    "));
  }
}

void show_plan(const RunContext& context, const Scenario& scenario) {
  std::set<std::string> involved;
  const CandidateTracker candidates(context, involved);
  const Setup setup(context, scenario, candidates, {});
  const std::vector<NodePlan> nodes = context.backend.plan(setup.request());

  std::vector<std::size_t> next(nodes.size());
  for (const auto& [node, step, record] : setup.entries()) {
    if (nodes.at(node).applies.at(next[node]++))
      show_step(context, record.phase, step, nodes[node]);
  }
  const KnownBreakage known = scenario.known_breakage.value_or(KnownBreakage{});
  for (const auto& [phase, steps] : {std::pair{"when", scenario.when},
                                     {"then", scenario.then},
                                     {"remedy", known.remedy.value_or(Steps{})},
                                     {"instead", known.instead.value_or(Steps{})}}) {
    for (const auto& step : steps) show_step(context, phase, step, nodes.at(step.on_peer ? 1 : 0));
  }
  for (const auto& node : nodes) {
    if (node.hooks.empty()) context.progress.say(fmt::format("  {} is not changed", node.name));
    for (const auto& [purpose, command] : node.hooks)
      context.progress.say(
          fmt::format("  {}, {}:\n    here$ {}", node.name, purpose, shell_join(command)));
  }
}

}  // namespace

bool dry_run(const RunContext& context, const Scenario& scenario) {
  context.progress.say(fmt::format("{}: {}", scenario.id, scenario.summary));
  try {
    if (const auto reason = unmet_needs(context.backend, scenario)) throw Unmet(*reason);
    show_plan(context, scenario);
    return true;
  } catch (const Unmet& unmet) {
    context.progress.say(fmt::format("  It would be skipped: {}", unmet.what()));
    return false;
  }
}

}  // namespace gdrlab
