#pragma once

#include "framework/explore/exploration.h"
#include "framework/explore/plan.h"
#include "framework/runner/context.h"

namespace gdrlab::explore {

struct Request {
  Plan plan;
  UserPackages packages;
  fs::path out;
  std::optional<Seconds> budget;
  Strings options;                  ///< Those of `gdrlab run` that give the same testbed.
  std::vector<Scenario> catalogue;  ///< To tell which finds are known.

  /// Puts a find's flow on the same nodes as the plan, where the flow's text cannot say so.
  std::function<void(Scenario&)> adapt = [](Scenario& /*flow*/) {};
};

/// Explores a plan on a backend's nodes, and leaves the outcome in the request's folder. Throws
/// InputError or TestbedError.
Exploration run_plan(Backend& backend, Progress& progress, const Request& request);

}  // namespace gdrlab::explore
