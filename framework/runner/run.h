#pragma once

#include <mutex>

#include "framework/base/autosave.h"
#include "framework/report/output_folder.h"
#include "framework/runner/context.h"
#include "framework/runner/jobs.h"
#include "framework/runner/planner.h"

namespace gdrlab {

struct RunRequest {
  std::vector<Scenario> scenarios;
  UserPackages packages;
  fs::path out;  ///< The folder for the results and the logs.
  Policy policy;

  /// Run only the scenarios that involve a candidate, and add an install-and-purge scenario for
  /// candidates that none of them covers.
  bool follows_candidates = false;

  std::optional<Shard> shard;
  std::optional<RunResult> baseline;
  Strings nodes;                    ///< Real nodes, on each of which every scenario is to run.
  std::optional<std::size_t> jobs;  ///< The default fits the backend.
  bool shell_on_failure = false;
  /// Scenarios that would end later are left out. One that has started is never stopped.
  std::optional<Seconds> budget;

  // These are only copied into the results.
  Strings notes;
  std::vector<Likeness> twin;
  Strings options;
  Strings archive_options;  ///< For the archive's side of an A/B run.
};

/// Runs scenarios, and leaves the results in the request's folder. One backend can serve any number
/// of calls in sequence. Throws InputError or TestbedError if the run cannot start.
RunResult run_scenarios(Backend& backend, Progress& progress, RunRequest request);

/// Shows what run_scenarios() would run, why, and for how long. It writes no results.
Agenda preview(Backend& backend, Progress& progress, RunRequest request);

/// run_scenarios() in separate calls, for a caller that chooses the order. The results are saved at
/// the start and after each scenario.
class Run {
 public:
  Run(Backend& backend, Progress& progress, RunRequest request);

  /// The scenarios that remain after selection by candidates, by shard and by budget.
  [[nodiscard]] const std::vector<Scenario>& scenarios() const { return request_.scenarios; }

  /// Starts `selected`, a subset of scenarios(). Call it once.
  void start(const std::vector<const Scenario*>& selected);

  /// Waits for a started scenario. A second call for the same scenario runs it again.
  ScenarioResult take(const Scenario& scenario) { return jobs_.value().take(scenario); }

  RunResult finish();

  /// For a caller that filters scenarios out, so that merging the shards does not expect them.
  void forget_selection() { archive_run_.selection = run_.selection = {}; }

 private:
  void prepare();
  void follow(const Agenda& agenda);
  bool leave_out_if_late(const std::string& id);
  void compare_with_archive(const Scenario& scenario, ScenarioResult& result);
  ScenarioResult run_side(Origin origin, const OutputFolder& out, const Scenario& scenario,
                          bool shell_on_failure);
  std::optional<ScenarioResult> earlier_failure(const std::string& id);
  ScenarioResult run_one(const Scenario& scenario);
  void mark_unfinished(const Strings& ids);
  void save();

  Backend& backend_;
  Progress& progress_;
  RunRequest request_;
  RoleTable roles_;
  std::optional<ResultIndex> baseline_;
  OutputFolder out_;
  std::optional<OutputFolder> archive_out_;
  Stopwatch watch_;
  std::map<std::string, Seconds> dispensable_;  ///< The scenarios that a budget may yet leave out.

  std::mutex mutex_;                ///< Guards the next three.
  std::optional<Planner> planner_;  ///< Set once the backend is prepared.
  RunResult run_;
  RunResult archive_run_;
  Autosave autosave_{[this] { save(); }};
  std::optional<Jobs> jobs_;
};

}  // namespace gdrlab
