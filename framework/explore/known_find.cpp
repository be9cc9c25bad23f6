#include "framework/explore/known_find.h"

#include <algorithm>

namespace gdrlab::explore {
namespace {

/// Steps with packages are compared by the packages' names, without their versions.
bool is_same_step(const Step& one, const Step& other, const RoleTable& roles) {
  if (one.packages.empty() || other.packages.empty()) return key_of(one) == key_of(other);
  return one.effect == other.effect &&
         std::ranges::is_permutation(names_on_node(roles.packages(one.packages)),
                                     names_on_node(roles.packages(other.packages)));
}

const Step& breaking_step(const Scenario& scenario, const KnownBreakage& known) {
  return known.at < scenario.when.size() ? scenario.when[known.at]
                                         : scenario.then.at(known.at - scenario.when.size());
}

}  // namespace

std::string scenario_declaring(const Find& find, const Plan& plan,
                               const std::vector<Scenario>& catalogue, const RoleTable& roles,
                               const std::string& release) {
  const Fault& fault = find.fault;
  if (fault.cause.empty()) return "";
  const auto is_same_fault = [&](const Scenario& scenario, const KnownBreakage& known) {
    if (fault.kind == Fault::Kind::broken_step) {
      const Step& broken = plan.parts.at(fault.part).steps.at(fault.step);
      return contains(find.output, known.symptom) &&
             is_same_step(broken, breaking_step(scenario, known), roles);
    }
    // No step broke, so the scenario must test the action that brought the fault about.
    if (find.route.empty()) return false;
    const Steps& last = plan.parts.at(find.route.back()).steps;
    const auto same = [&](const Step& one, const Step& other) {
      return is_same_step(one, other, roles);
    };
    return std::ranges::find_first_of(last, scenario.when, same) != last.end();
  };
  for (const auto& scenario : catalogue) {
    const auto& known = scenario.known_breakage;
    if (known && known->cause == fault.cause && known->applies_to(roles.name(), release) &&
        is_same_fault(scenario, *known))
      return scenario.id;
  }
  return "";
}

}  // namespace gdrlab::explore
