#pragma once

#include "framework/explore/exploration.h"
#include "framework/explore/plan.h"

namespace gdrlab::explore {

/// The id of a scenario that declares this find for this release. Empty if the find is new.
///
/// A cause and a symptom are not enough: every module that does not build has the same ones. So the
/// scenario must also break at the same step, whichever versions that step asks for.
std::string scenario_declaring(const Find& find, const Plan& plan,
                               const std::vector<Scenario>& catalogue, const RoleTable& roles,
                               const std::string& release);

}  // namespace gdrlab::explore
