#pragma once

#include "framework/diagnosis/diagnosis.h"

namespace gdrlab {

/// A node's findings, divided by whether they belong to a failure.
struct Attribution {
  Findings causes;   ///< The likeliest first. Empty if the cause is unknown.
  Findings earlier;  ///< The rest.
};

/// What `explain` finds in a step's output.
Findings findings_in(const std::string& output);

/// A finding is a cause if the broken step's output shows it, or if it is a fault that the node is
/// known not to have had `before` the steps under test.
Attribution attribute(const Diagnosis& before, const Findings& now, const Findings& in_output);

/// A candidate that was part of the set-up has done its harm before the steps under test. So if no
/// cause is known, an earlier fault whose remedy names one of these packages is a possible cause.
Attribution suspect_candidates(const std::set<std::string>& candidates, Attribution attribution);

}  // namespace gdrlab
