#pragma once

#include "framework/explore/exploration.h"
#include "framework/explore/plan.h"

namespace gdrlab::explore {

/// How much of the plan's space has been covered, in one line.
std::string describe_coverage(const Exploration& exploration);

/// "new", "known" or "did not repeat".
std::string standing_of(const Find& find);

/// The finds, and the tree of the routes that were tried.
std::string page_of(const Exploration& exploration, const Plan& plan);

}  // namespace gdrlab::explore
