#include "framework/runner/setup.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/diagnosis/logs/attribution.h"
#include "framework/node/recording_node.h"
#include "framework/runner/node_logs.h"
#include "framework/runner/step_log.h"
#include "framework/testbed/broken_archive.h"

namespace gdrlab {
namespace {

auto broken_entry(const Setup& setup) {
  return std::ranges::find(setup.entries(), StepOutcome::broke,
                           [](const auto& each) { return each.record.outcome; });
}

/// `untouched` is the outcome of the steps that the backend did not apply.
void record_steps(const Setup& setup, StepOutcome untouched, ScenarioResult& result) {
  for (const auto& entry : setup.entries()) {
    StepResult& record = result.steps.emplace_back(entry.record);
    if (record.outcome == StepOutcome::not_run) record.outcome = untouched;
  }
}

/// Blames a set-up failure on the candidates, the archive or the testbed, and throws accordingly.
[[noreturn]] void assign_blame(const StepFailure& failure, const Setup& setup,
                               CandidateTracker& candidates, ScenarioResult& result) {
  if (const auto broke = broken_entry(setup);
      broke != setup.entries().end() &&
      (broke->node == 0 || setup.request().nodes[broke->node].origin == Origin::candidate)) {
    for (auto entry = setup.entries().begin(); entry <= broke; ++entry) {
      if (entry->node == broke->node) candidates.mark_involved(entry->step);
    }
  }
  const auto* broken = dynamic_cast<const BrokenArchive*>(&failure);
  if (broken != nullptr) {
    result.diagnosis.findings = broken->causes;
  } else if (!result.candidates.empty()) {
    result.diagnosis.findings = attribute({}, {}, findings_in(failure.symptom())).causes;
  }
  const std::string message = fmt::format("the set-up did not hold: {}", failure.what());
  if (!result.candidates.empty()) throw StepFailure(message);
  if (broken == nullptr) throw TestbedError(message);
  throw StepFailure(fmt::format("the archive's own packages are broken: {}", failure.what()));
}

/// Whether the peer failed to install the archive's packages, which a candidate may be meant to
/// fix.
bool may_be_cured_by_candidates(const StepFailure& failure, const Setup& setup) {
  const auto broke = broken_entry(setup);
  const auto& nodes = setup.request().nodes;
  return dynamic_cast<const BrokenArchive*>(&failure) != nullptr &&
         broke != setup.entries().end() && nodes[0].origin == Origin::candidate &&
         nodes[broke->node].origin == Origin::archive;
}

StepOutline outline_of(const Step& step, const RoleTable& roles) {
  return {step.description,
          roles.packages(step.packages),
          step.with_recommends,
          step.effect,
          step.is_premise() ? Strings{} : roles.packages(step.unwanted),
          roles.packages(step.moves),
          step.targets};
}

}  // namespace

RoleTable roles_of_peer(const Backend& backend) { return roles_for(backend, {}); }

Setup::Setup(const RunContext& context, const Scenario& scenario,
             const CandidateTracker& candidates, const fs::path& log_folder, Origin peer_origin)
    : context_(context),
      peer_roles_(roles_of_peer(context.backend)),
      candidates_(candidates),
      capabilities_(context.backend.capabilities(scenario.machine)),
      request_{.machine = scenario.machine,
               .needs = needs_beyond_setup(scenario),
               .node = context.node,
               .scenario = scenario.id} {
  for (const auto& step : scenario.when) request_.when.push_back(outline_of(step, context.roles));
  for (const auto& step : scenario.then) request_.then.push_back(outline_of(step, context.roles));
  add_node(context.origin, log_folder);
  add_steps("candidate", candidates.image_replacement());
  add_steps("given", scenario.given);
  if (!scenario.peer) return;
  add_node(peer_origin, log_folder);
  add_steps("peer", *scenario.peer);
}

void Setup::add_node(Origin origin, const fs::path& log_folder) {
  const std::string name = node_names.at(request_.nodes.size());
  request_.nodes.push_back({.name = name, .log_folder = log_folder / name, .origin = origin});
}

void Setup::add_steps(const std::string& phase, const Steps& steps) {
  for (const auto& step : steps) {
    Entry& entry = entries_.emplace_back(
        Entry{request_.nodes.size() - 1,
              step,
              {.phase = phase, .description = step.description, .id = step.id}});
    request_.nodes.back().setup.push_back(step.is_premise() ? as_premise(entry) : as_change(entry));
  }
}

const RoleTable& Setup::roles_of(const Entry& entry) const {
  return entry.node == 0 ? context_.roles : peer_roles_;
}

SetupStep Setup::as_premise(Entry& entry) const {
  SetupStep setup{outline_of(entry.step, roles_of(entry))};
  setup.premise = [this, &entry](const PackageVersions& installed) {
    const Strings& unwanted = entry.step.unwanted;
    const auto reason = roles_of(entry).why_not_absent(unwanted, installed);
    entry.record.outcome = reason ? StepOutcome::skipped : StepOutcome::held;
    entry.record.message = reason.value_or("");
    if (reason)
      throw Unmet(fmt::format("it starts without {}, and {}", join(unwanted, ", "), *reason));
  };
  setup.apply = [premise = setup.premise](Node& node, const PackageManager& packages) {
    premise(packages.installed(node));
  };
  return setup;
}

SetupStep Setup::as_change(Entry& entry) const {
  const RoleTable& roles = roles_of(entry);
  SetupStep setup{outline_of(entry.step, roles)};
  setup.needs = entry.step.needs;
  setup.key = shell_join({key_of(entry.step), join(setup.packages, " "), join(setup.purged, " "),
                          roles.expand(entry.step.script, std::identity())});
  setup.apply = [this, &entry](Node& node, const PackageManager& packages) {
    const fs::path log = commands_log(request_.nodes[entry.node].log_folder);
    RecordingNode recorded(node, log);
    recorded.heading(entry.record.phase + ": " + entry.step.description);
    perform_and_record(
        entry.step, {recorded, nullptr, packages, roles_of(entry), capabilities_, request_.machine},
        {node, log}, entry.record, context_.progress);
  };
  setup.holds = [this, &entry](Node& node, const PackageManager& packages,
                               const Capabilities& capabilities) {
    if (entry.node == 0 && !candidates_.brought_by(entry.step).empty()) return false;
    StepContext context{node, nullptr, packages, roles_of(entry), capabilities};
    return already_holds(entry.step, context);
  };
  return setup;
}

std::unique_ptr<Testbed> set_up(const RunContext& context, const Scenario& scenario,
                                CandidateTracker& candidates, const fs::path& log_folder,
                                ScenarioResult& result) {
  const Origin first =
      context.origin == Origin::archive ? Origin::archive : context.backend.peer_origin();
  for (Origin peer_origin = first;; peer_origin = Origin::candidate) {
    const Setup setup(context, scenario, candidates, log_folder, peer_origin);
    for (const auto& node : setup.request().nodes)
      append_file(commands_log(node.log_folder), "\n=== " + scenario.id + "\n");
    try {
      auto testbed = context.backend.acquire(setup.request());
      record_steps(setup, StepOutcome::cached, result);
      return testbed;
    } catch (const StepFailure& failure) {
      if (!may_be_cured_by_candidates(failure, setup)) {
        record_steps(setup, StepOutcome::not_run, result);
        assign_blame(failure, setup, candidates, result);
      }
    } catch (const std::exception&) {
      record_steps(setup, StepOutcome::not_run, result);
      throw;
    }
    context.progress.say(
        "The archive's packages do not install, so the peer gets the candidates too.");
  }
}

}  // namespace gdrlab
