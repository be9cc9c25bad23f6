#pragma once

#include "framework/base/progress.h"
#include "framework/results/result.h"
#include "framework/scenario/step.h"

namespace gdrlab {

/// The file in a node's log folder that records its commands.
fs::path commands_log(const fs::path& node_folder);

/// A node as a step's record needs it.
struct LoggedNode {
  Node& unlogged;  ///< For the runner's own questions.
  fs::path log;    ///< Where the step's commands are recorded.
};

/// Performs a step, shows it and times it. `record` gets the outcome, what the step printed and
/// changed, and a start that counts from the clock's epoch. The step's exceptions propagate.
void perform_and_record(const Step& step, StepContext context, const LoggedNode& node,
                        StepResult& record, Progress& progress);

}  // namespace gdrlab
