#pragma once

#include "framework/runner/involvement.h"

namespace gdrlab {

/// For each candidate, what differences_between() finds between it and the archive's package.
/// A candidate is missing if there is nothing to compare it with.
using Differences = std::map<std::string, Strings>;

/// How directly a scenario exercises one candidate.
struct Relevance {
  double weight = 0;  ///< The classes lie far apart, so that a low cost seldom outranks them.
  std::string reason;
};

/// By candidate, for those that the scenario's node gets.
std::map<std::string, Relevance> relevance_of(const Scenario& scenario, Involvement& involvement,
                                              const Differences& differences);

}  // namespace gdrlab
