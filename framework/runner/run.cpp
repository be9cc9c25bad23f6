#include "framework/runner/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/report/summary.h"
#include "framework/results/comparison.h"
#include "framework/runner/canaries.h"
#include "framework/runner/scenario_run.h"
#include "framework/runner/selection.h"
#include "framework/runner/shards.h"

namespace gdrlab {
namespace {

Strings ids_of(const std::vector<Scenario>& scenarios) {
  Strings ids;
  for (const auto& scenario : scenarios) ids.push_back(scenario.id);
  return ids;
}

auto place_of(const std::string& id, RunResult& run) {
  return std::ranges::lower_bound(run.scenarios, id, {}, &ScenarioResult::id);
}

bool is_chosen_by_candidates(const RunRequest& request) {
  return request.follows_candidates && !request.packages.candidates.empty();
}

std::size_t job_count(const Backend& backend, const RunRequest& request, std::size_t scenarios,
                      Progress* progress = nullptr) {
  if (scenarios <= 1 || request.shell_on_failure) return 1;
  const Capacity capacity = backend.capacity();
  const std::size_t wanted = std::min(request.jobs.value_or(capacity.at_full_speed), scenarios);
  if (wanted > capacity.at_most && progress != nullptr)
    progress->say(fmt::format("Taking --jobs {}: {}.", capacity.at_most, capacity.limit));
  return std::min(wanted, capacity.at_most);
}

/// `spent` is how much of the budget is gone.
Agenda plan(Planner& planner, const Backend& backend, const RunRequest& request, Seconds spent) {
  return planner.plan(request.scenarios, job_count(backend, request, request.scenarios.size()),
                      request.budget ? std::optional(*request.budget - spent) : std::nullopt,
                      request.policy.required);
}

/// Records a result. Results stay sorted by id, whichever job ends first.
void enter(RunResult& run, const ScenarioResult& result) {
  if (const auto id = std::ranges::find(run.unfinished, result.id); id != run.unfinished.end())
    run.unfinished.erase(id);
  const auto place = place_of(result.id, run);
  if (place != run.scenarios.end() && place->id == result.id) {
    *place = result;
  } else {
    run.scenarios.insert(place, result);
  }
}

}  // namespace

RunResult run_scenarios(Backend& backend, Progress& progress, RunRequest request) {
  Run run(backend, progress, std::move(request));
  std::vector<const Scenario*> all;
  for (const auto& scenario : run.scenarios()) all.push_back(&scenario);
  run.start(all);
  for (const auto& scenario : run.scenarios()) run.take(scenario);
  return run.finish();
}

Agenda preview(Backend& backend, Progress& progress, RunRequest request) {
  const Stopwatch watch;
  std::vector<Scenario>& scenarios = request.scenarios;
  const RoleTable roles = roles_for(backend, scenarios);
  backend.prepare(request.packages);
  Planner planner(backend, progress, roles, request.packages.candidates, scenarios);
  if (is_chosen_by_candidates(request)) scenarios = planner.involving_candidates(scenarios);
  if (request.shard) scenarios = scenarios_in(*request.shard, scenarios);
  return plan(planner, backend, request, watch.elapsed());
}

Run::Run(Backend& backend, Progress& progress, RunRequest request)
    : backend_(backend),
      progress_(progress),
      request_(std::move(request)),
      roles_(roles_for(backend, request_.scenarios)),
      out_(request_.out),
      run_{.platform = backend.platform(),
           .notes = request_.notes,
           .options = request_.options,
           .policy = request_.policy,
           .shard = request_.shard,
           .twin = request_.twin},
      archive_run_{
          .platform = run_.platform, .options = request_.archive_options, .shard = request_.shard} {
  if (request_.baseline) baseline_.emplace(*request_.baseline);
  for (const auto& candidate : request_.packages.candidates)
    run_.candidates.insert(candidate.record);
  if (request_.policy.ab) archive_out_.emplace(out_.path() / "archive");

  // Overwrite an earlier run's results now, so that they are not mistaken for this run's.
  std::vector<Scenario>& scenarios = request_.scenarios;
  mark_unfinished(ids_of(request_.shard ? scenarios_in(*request_.shard, scenarios) : scenarios));
  for (const auto& note : run_.notes) progress_.say(note);

  const bool is_planned = request_.budget || is_chosen_by_candidates(request_);
  if (is_planned) prepare();
  if (is_chosen_by_candidates(request_))
    scenarios = planner_.value().involving_candidates(scenarios);
  if (request_.shard) {
    archive_run_.selection = run_.selection = ids_of(scenarios);
    scenarios = scenarios_in(*request_.shard, scenarios);
  }
  if (is_planned) follow(plan(planner_.value(), backend_, request_, watch_.elapsed()));
}

void Run::start(const std::vector<const Scenario*>& selected) {
  Strings ids;
  std::size_t runnable = 0;
  for (const Scenario* scenario : selected) {
    ids.push_back(scenario->id);
    if (!unmet_needs(backend_, *scenario)) ++runnable;
  }
  mark_unfinished(ids);
  if (runnable > 0) prepare();
  jobs_.emplace(job_count(backend_, request_, runnable, &progress_), selected,
                std::bind_front(&Run::run_one, this));
}

RunResult Run::finish() {
  if (!jobs_) mark_unfinished({});
  jobs_.reset();
  autosave_.save_now();
  return run_;
}

void Run::prepare() {
  if (planner_) return;
  backend_.prepare(request_.packages);
  planner_.emplace(backend_, progress_, roles_, request_.packages.candidates, request_.scenarios);
  const std::scoped_lock lock(mutex_);
  archive_run_.platform = run_.platform = backend_.platform();
}

void Run::follow(const Agenda& agenda) {
  std::vector<Scenario> ordered;
  for (const auto& item : agenda.items) {
    ordered.push_back(*std::ranges::find(request_.scenarios, item.id, &Scenario::id));
    if (request_.budget && !item.is_essential) dispensable_[item.id] = item.time;
  }
  request_.scenarios = std::move(ordered);
  run_.left_out = agenda.left_out;
}

/// The scenarios before it may have taken longer than they were expected to.
bool Run::leave_out_if_late(const std::string& id) {
  const auto time = dispensable_.find(id);
  if (time == dispensable_.end() || watch_.elapsed() + time->second <= request_.budget)
    return false;
  progress_.say(id + " no longer fits the budget, and is left out.\n");
  const std::scoped_lock lock(mutex_);
  std::erase(run_.unfinished, id);
  std::erase(archive_run_.unfinished, id);
  run_.left_out.push_back(id);
  return true;
}

ScenarioResult Run::run_side(Origin origin, const OutputFolder& out, const Scenario& scenario,
                             bool shell_on_failure) {
  const RoleTable roles = roles_.with_driver(scenario.variant.driver);
  RunContext context{backend_, roles, progress_, origin};
  if (origin == Origin::candidate) context.candidates = request_.packages.candidates;
  const fs::path logs = out.logs_for(scenario.id, request_.nodes);
  ScenarioResult result =
      request_.nodes.empty()
          ? run_scenario(context, scenario, logs, shell_on_failure)
          : run_on_each(context, request_.nodes, scenario, logs, shell_on_failure);
  result.variant = scenario.variant;
  result.logs = out.logs_of(scenario.id, request_.nodes);
  return result;
}

void Run::compare_with_archive(const Scenario& scenario, ScenarioResult& result) {
  const bool has_repositories = !request_.packages.repositories.empty();
  std::optional<ScenarioResult> on_the_archive;
  if (needs_archive_side(result, has_repositories)) {
    progress_.say(fmt::format("{} is {} with the candidates. Now on the archive's packages:",
                              scenario.id, name_of(result.verdict)));
    on_the_archive = run_side(Origin::archive, archive_out_.value(), scenario, false);
    progress_.say("On the archive, " + describe(*on_the_archive) + "\n");
    relate_to_archive(result, *on_the_archive, has_repositories);
  }
  const std::scoped_lock lock(mutex_);
  if (on_the_archive) enter(archive_run_, *on_the_archive);
  std::erase(archive_run_.unfinished, scenario.id);
}

/// A repeat must not replace the verdict or the logs of a round that failed.
std::optional<ScenarioResult> Run::earlier_failure(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto earlier = place_of(id, run_);
  if (earlier == run_.scenarios.end() || earlier->id != id || !fails_run(*earlier, request_.policy))
    return std::nullopt;
  return *earlier;
}

ScenarioResult Run::run_one(const Scenario& scenario) {
  if (const auto failure = earlier_failure(scenario.id)) return *failure;
  if (leave_out_if_late(scenario.id))
    return {scenario.id, Verdict::skipped, "it does not fit the budget"};

  progress_.say(fmt::format("{}: {}", scenario.id, scenario.summary));
  ScenarioResult result =
      run_side(origin_of(request_.packages), out_, scenario, request_.shell_on_failure);

  if (archive_out_) compare_with_archive(scenario, result);

  const std::scoped_lock lock(mutex_);
  if (planner_) planner_->learn(scenario, result);
  if (const auto* before = baseline_ ? baseline_->find(result.id) : nullptr)
    relate(result, *before, run_.platform.packages == request_.baseline->platform.packages);
  progress_.say(describe(result) + "\n");
  enter(run_, result);
  autosave_.note_change();
  return result;
}

void Run::mark_unfinished(const Strings& ids) {
  archive_run_.unfinished = run_.unfinished = ids;
  autosave_.save_now();
}

void Run::save() {
  std::unique_lock lock(mutex_);
  const RunResult run = run_;
  const RunResult archive_run = archive_run_;
  lock.unlock();
  out_.save(run, request_.policy);
  if (archive_out_) archive_out_->save(archive_run, {});
}

}  // namespace gdrlab
