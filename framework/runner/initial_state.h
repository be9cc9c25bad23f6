#pragma once

#include "framework/scenario/scenario.h"

namespace gdrlab {

/// The node's state before a scenario's steps, used to tell what the steps have changed.
class InitialState {
 public:
  InitialState(const Scenario& scenario, Testbed& testbed);

  /// Call this after each `when` step that holds, and after a script that breaks.
  void note(const Step& step, Testbed& testbed);

  /// The peer has been examined only if a step under test runs there.
  [[nodiscard]] const Diagnosis& diagnosis(std::size_t node) const { return diagnoses_.at(node); }

  /// Whether all `when` steps that install, upgrade or purge have held, and no package has changed.
  [[nodiscard]] bool changed_nothing() const { return packages_ && package_steps_left_ == 0; }

 private:
  std::array<Diagnosis, 2> diagnoses_;
  std::ptrdiff_t package_steps_left_;
  std::optional<PackageState> packages_;  ///< Reset once any package has changed.
};

}  // namespace gdrlab
