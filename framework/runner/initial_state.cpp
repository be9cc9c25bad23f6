#include "framework/runner/initial_state.h"

#include <algorithm>

namespace gdrlab {

InitialState::InitialState(const Scenario& scenario, Testbed& testbed)
    : diagnoses_{diagnose(testbed.node(0)), {.examined = false}},
      package_steps_left_(std::ranges::count_if(scenario.when, is_meant_to_change, &Step::effect)) {
  if (std::ranges::any_of(scenario.when, &Step::on_peer) ||
      std::ranges::any_of(scenario.then, &Step::on_peer))
    diagnoses_[1] = diagnose(testbed.node(1));
  if (package_steps_left_ > 0) packages_ = testbed.package_manager(0).state(testbed.node(0));
}

void InitialState::note(const Step& step, Testbed& testbed) {
  if (!packages_ || step.effect == PackageEffect::none) return;
  if (is_meant_to_change(step.effect)) --package_steps_left_;
  if (testbed.package_manager(0).state(testbed.node(0)) != *packages_) packages_.reset();
}

}  // namespace gdrlab
