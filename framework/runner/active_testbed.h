#pragma once

#include "framework/node/recording_node.h"
#include "framework/results/result.h"
#include "framework/runner/candidate_tracker.h"

namespace gdrlab {

/// A testbed that has been set up for a scenario. Steps run on it, and are shown, timed and logged.
class ActiveTestbed {
 public:
  /// Logs go under `log_folder`, and what happens is added to `result`. Throws as set_up() does.
  ActiveTestbed(const RunContext& context, const Scenario& scenario, fs::path log_folder,
                ScenarioResult& result);

  /// Direct access to the testbed, which bypasses the command log.
  Testbed& testbed() { return *testbed_; }

  void perform(const std::string& phase, const Step& step);
  Diagnosis diagnose_node(std::size_t index = 0);

  /// Saves each node's kernel log and journal, and records kernel traces, stand-ins and packages.
  /// Throws NodeDown if a node no longer answers, after reading its console.
  void collect();

 private:
  RunContext context_;
  std::string machine_;
  Capabilities capabilities_;
  fs::path log_folder_;
  ScenarioResult& result_;
  CandidateTracker candidates_;
  std::unique_ptr<Testbed> testbed_;
  std::vector<RecordingNode> nodes_;
};

}  // namespace gdrlab
