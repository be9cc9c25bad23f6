#pragma once

#include "framework/explore/exploration.h"
#include "framework/explore/plan.h"
#include "framework/explore/start.h"
#include "framework/results/result.h"

namespace gdrlab::explore {

/// The id of the step at which a find's flow breaks.
inline constexpr auto faulty_step = "the fault shows";

/// One sentence, without its full stop.
std::string describe(const Find& find, const Plan& plan);

/// A flow that runs as it stands. It declares a known breakage if the fault has a symptom.
std::string flow_of(const Find& find, const Plan& plan);

/// A draft for a bug tracker, in Markdown, from the run that confirmed the find.
std::string bug_report_of(const Find& find, const Plan& plan, const RoleTable& roles,
                          const Start& start, const RunResult& run);

}  // namespace gdrlab::explore
