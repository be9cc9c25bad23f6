#pragma once

#include "framework/explore/exploration.h"
#include "framework/explore/plan.h"
#include "framework/explore/start.h"
#include "framework/runner/context.h"

namespace gdrlab::explore {

Start examine_start(const RunContext& context, const Plan& plan, const fs::path& log_folder);

/// Runs a route, with its first actions as a set-up, so that their states are saved for other
/// routes. A cause must be new since `start`, or be in the broken step's output. Throws
/// TestbedError if the plan's own set-up or the testbed breaks.
Trial try_route(const RunContext& context, const Plan& plan, const Diagnosis& start,
                const Route& route, bool with_then, const fs::path& log_folder);

}  // namespace gdrlab::explore
