#include "framework/scenario/scenario.h"

#include "framework/base/errors.h"

namespace gdrlab {
namespace {

Steps all_steps(const Scenario& scenario) {
  const KnownBreakage breakage = scenario.known_breakage.value_or(KnownBreakage{});
  Steps all;
  for (const Steps& part :
       {scenario.given, scenario.peer.value_or(Steps{}), scenario.when, scenario.then,
        breakage.remedy.value_or(Steps{}), breakage.instead.value_or(Steps{})}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

}  // namespace

bool KnownBreakage::applies_to(const std::string& distribution, const std::string& release) const {
  return distributions.empty() || includes(distributions, distribution) ||
         includes(distributions, distribution + "/" + release);
}

Capabilities needs_of(const Scenario& scenario) {
  Capabilities needs = scenario.requirements;
  if (scenario.peer) needs.insert(Trait::two_nodes);
  for (const auto& step : all_steps(scenario)) needs.insert(step.needs.begin(), step.needs.end());
  return needs;
}

Capabilities needs_beyond_setup(Scenario scenario) {
  scenario.given.clear();
  if (scenario.peer) scenario.peer->clear();
  return needs_of(scenario);
}

void check_variables(const Scenario& scenario, const RoleTable& distribution) {
  for (const auto& step : all_steps(scenario)) {
    try {
      std::ignore = distribution.expand(step.script, [](const auto& module) { return module; });
      // apt rejects a misspelt name, but these steps would only find it not installed.
      for (const auto& name :
           concatenated(step.is_premise() ? step.unwanted : Strings{}, step.moves)) {
        if (const auto role = distribution.role_like(name))
          throw InputError("'" + name + "' is no role. Did you mean '" + *role + "'?");
      }
    } catch (const InputError& error) {
      throw InputError((step.place.empty() ? scenario.id : step.place) + ": " + error.what());
    }
  }
}

}  // namespace gdrlab
