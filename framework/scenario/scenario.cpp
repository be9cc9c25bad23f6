#include "framework/scenario/scenario.h"

#include "framework/support/errors.h"

namespace gdrlab {
namespace {

Steps all_steps(const Scenario& scenario) {
  const KnownBreakage breakage = scenario.known_breakage.value_or(KnownBreakage{});
  Steps all;
  for (const Steps& part : {scenario.given, scenario.peer.value_or(Steps{}), scenario.when,
                            scenario.then, breakage.remedy, breakage.instead.value_or(Steps{})}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

}  // namespace

Capabilities needs_of(const Scenario& scenario) {
  Capabilities needs = scenario.requirements;
  if (scenario.peer) needs.insert(Capability::two_nodes);
  for (const auto& step : all_steps(scenario)) needs.insert(step.needs.begin(), step.needs.end());
  return needs;
}

Capabilities needs_beyond_setup(Scenario scenario) {
  scenario.given.clear();
  if (scenario.peer) scenario.peer->clear();
  return needs_of(scenario);
}

void check_variables(const Scenario& scenario, const Distribution& distribution) {
  try {
    for (const auto& step : all_steps(scenario)) {
      std::ignore = distribution.expand(step.script, [](const auto& module) { return module; });
    }
  } catch (const InputError& error) {
    throw InputError(scenario.id + ": " + error.what());
  }
}

}  // namespace gdrlab
