#include "framework/runner/planner.h"

#include <fmt/core.h>

#include "framework/packages/contents.h"
#include "framework/runner/context.h"
#include "framework/runner/selection.h"

namespace gdrlab {
namespace {

/// Every package that these scenarios or the user may ask about.
Strings packages_in(const std::vector<Scenario>& scenarios, const RoleTable& roles,
                    const Candidates& candidates) {
  std::set<std::string> names;
  for (const auto& candidate : candidates) names.insert(candidate.record.name);
  for (const auto& scenario : scenarios) {
    const RoleTable own_roles = roles.with_driver(scenario.variant.driver);
    for (const auto* part : {&scenario.given, &scenario.when, &scenario.then}) {
      for (const auto& step : *part) {
        for (const auto& name : own_roles.packages(step.packages)) names.insert(name);
      }
    }
  }
  return {names.begin(), names.end()};
}

/// apt would blame the software under test for a mistyped name.
void check_variants(const std::vector<Scenario>& scenarios, const RoleTable& roles,
                    Backend& backend) {
  std::map<std::string, std::string> option_by_package;
  for (const auto& scenario : scenarios) {
    const auto& [driver, kernel] = scenario.variant;
    if (!driver.empty())
      option_by_package[roles.with_driver(driver).packages({"driver"}).at(0)] =
          "--driver " + driver;
    for (const auto& package :
         kernel.empty() ? Strings{} : roles.packages(scenario.given.at(0).packages)) {
      if (PackageName::parse(package).source.empty())
        option_by_package[package] = "--kernel " + kernel;
    }
  }
  for (const auto& [package, option] : option_by_package) {
    if (const auto offered = backend.offered({package}); offered && offered->empty())
      throw InputError(fmt::format("{} needs {}, which {} does not have", option, package,
                                   backend.platform().release));
  }
}

std::string in_brief(const Strings& changed) {
  constexpr std::size_t most = 4;
  if (changed.empty()) return "only its version or its documentation";
  const Strings shown(changed.begin(), changed.begin() + static_cast<std::ptrdiff_t>(
                                                             std::min(most, changed.size())));
  return join(shown, ", ") +
         (changed.size() > most ? fmt::format(" and {} more", changed.size() - most) : "");
}

}  // namespace

Planner::Planner(Backend& backend, Progress& progress, const RoleTable& roles,
                 const Candidates& candidates, const std::vector<Scenario>& scenarios)
    : backend_(backend),
      progress_(progress),
      involvement_(candidates, roles,
                   candidates.empty()
                       ? Closure()
                       : backend.quick_closure(packages_in(scenarios, roles, candidates))),
      estimator_(backend.timings_folder(), backend.platform(), involvement_) {
  check_variants(scenarios, roles, backend);
}

std::vector<Scenario> Planner::involving_candidates(const std::vector<Scenario>& catalogue) {
  return scenarios_for(involvement_, catalogue);
}

Agenda Planner::plan(const std::vector<Scenario>& scenarios, std::size_t jobs,
                     std::optional<Seconds> budget, const Strings& required) {
  const Stopwatch watch;
  const Differences differences = compare_candidates();
  std::vector<Proposal> proposals;
  for (const auto& scenario : scenarios) {
    proposals.push_back(proposal_for(scenario, differences));
    proposals.back().is_required = any_glob_matches(required, scenario.id);
  }
  if (budget) *budget -= watch.elapsed();
  Agenda agenda = Agenda::of(std::move(proposals), jobs, budget);

  for (const auto& [name, changed] : differences)
    progress_.say(fmt::format("{} differs from the archive's in {}.", name, in_brief(changed)));
  progress_.say(describe(agenda));
  if (budget && agenda.time > *budget)
    progress_.say(
        "That is over the budget, but the first scenario and those under --require always run.");
  return agenda;
}

Differences Planner::compare_candidates() {
  Differences differences;
  if (involvement_.candidates().empty()) return differences;
  const Progress::Task task(progress_, "compare the candidates with the archive's packages");
  for (const auto& [file, record, control] : involvement_.candidates()) {
    if (const auto other = backend_.archive_build(record.name))
      differences[record.name] = differences_between(file, *other);
  }
  return differences;
}

Proposal Planner::proposal_for(const Scenario& scenario, const Differences& differences) {
  if (unmet_needs(backend_, scenario)) return {scenario.id, {{"", {1e-9, "it will be skipped"}}}};
  Proposal proposal{scenario.id, relevance_of(scenario, involvement_, differences),
                    estimator_.of(scenario, differences)};
  if (proposal.relevance.empty()) {
    // With nothing to aim at, spread the time over the suites.
    const std::string suite = scenario.id.substr(0, scenario.id.find('/') + 1);
    proposal.relevance[suite] =
        includes(scenario.tags, "smoke") ? Relevance{0.01, "it is a smoke test"} : Relevance{0.001};
  }
  return proposal;
}

}  // namespace gdrlab
