#pragma once

#include <deque>

#include "framework/results/result.h"
#include "framework/runner/candidate_tracker.h"

namespace gdrlab {

/// The peer is the end that is known to work, so it has the usual driver whatever the node has.
RoleTable roles_of_peer(const Backend& backend);

/// The steps that bring a scenario's nodes into their starting state.
class Setup {
 public:
  struct Entry {
    std::size_t node;
    Step step;
    StepResult record;
  };

  Setup(const RunContext& context, const Scenario& scenario, const CandidateTracker& candidates,
        const fs::path& log_folder, Origin peer_origin = Origin::archive);
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;

  /// The backend applies the request's steps on any thread. Each step fills in its entry's record.
  [[nodiscard]] const TestbedRequest& request() const { return request_; }
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }

 private:
  void add_node(Origin origin, const fs::path& log_folder);
  void add_steps(const std::string& phase, const Steps& steps);
  [[nodiscard]] const RoleTable& roles_of(const Entry& entry) const;
  [[nodiscard]] SetupStep as_premise(Entry& entry) const;
  [[nodiscard]] SetupStep as_change(Entry& entry) const;

  RunContext context_;
  RoleTable peer_roles_;
  const CandidateTracker& candidates_;
  Capabilities capabilities_;
  std::deque<Entry> entries_;  ///< The request's steps point into it.
  TestbedRequest request_;
};

/// Acquires a testbed in the scenario's `given` state, and adds the set-up's steps to the result.
///
/// A step that does not hold is a TestbedError, since nothing under test has happened yet. It stays
/// a StepFailure if a candidate has taken part by then, or the archive's own packages are broken.
std::unique_ptr<Testbed> set_up(const RunContext& context, const Scenario& scenario,
                                CandidateTracker& candidates, const fs::path& log_folder,
                                ScenarioResult& result);

}  // namespace gdrlab
