#pragma once

#include "framework/results/confirmation.h"

namespace gdrlab {

/// For a person: the verdict, the reason, the cause with its evidence and remedy, the stand-ins.
std::string describe(const ScenarioResult& result);

/// The top-ranked cause, marked if a stand-in modelled it. "unknown" for a failure without one.
std::string cause_in_brief(const ScenarioResult& result);

/// The baseline's verdict. `result.baseline` must be set.
std::string baseline_in_brief(const ScenarioResult& result);

// Each of these two is empty if there is nothing to tell.
std::string describe_origin(const ScenarioResult& result);
std::string describe(const Running& running);

/// A line for each scenario, and a count of each verdict.
std::string summarise(const RunResult& run);

/// "5 passed, 1 failed"
std::string tally(const RunResult& run);

/// A gdrlab command, such as run or shell, for one of the run's scenarios on the same testbed.
std::string command_for(const std::string& command, const RunResult& run,
                        const ScenarioResult& result);

/// What regressed, what improved, where the runs diverge, and which packages differ.
std::string describe(const Comparison& comparison);
std::string describe(const std::vector<ConfirmedScenario>& scenarios);

/// A table of what is the same in a twin, and what is not.
std::string describe(const std::vector<Likeness>& twin);

}  // namespace gdrlab
