#pragma once

#include "framework/base/progress.h"
#include "framework/runner/agenda.h"

namespace gdrlab {

/// Chooses and orders a run's scenarios, on a backend that has been prepared.
class Planner {
 public:
  /// Throws InputError if a scenario's variant names a driver or a kernel that the backend lacks.
  Planner(Backend& backend, Progress& progress, const RoleTable& roles,
          const Candidates& candidates, const std::vector<Scenario>& scenarios);
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;

  /// See scenarios_for().
  std::vector<Scenario> involving_candidates(const std::vector<Scenario>& catalogue);

  /// Shows the agenda too, after what is new in each candidate. `required` has patterns of ids.
  Agenda plan(const std::vector<Scenario>& scenarios, std::size_t jobs,
              std::optional<Seconds> budget, const Strings& required);

  void learn(const Scenario& scenario, const ScenarioResult& result) {
    estimator_.learn(scenario, result);
  }

 private:
  Differences compare_candidates();
  Proposal proposal_for(const Scenario& scenario, const Differences& differences);

  Backend& backend_;
  Progress& progress_;
  Involvement involvement_;
  Estimator estimator_;
};

}  // namespace gdrlab
