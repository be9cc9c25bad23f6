#include "framework/runner/scenario_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/diagnosis/logs/attribution.h"
#include "framework/report/summary.h"
#include "framework/results/private_text.h"
#include "framework/runner/active_testbed.h"
#include "framework/runner/initial_state.h"

namespace gdrlab {
namespace {

struct Judgement {
  Verdict verdict;
  std::string message;
};

/// The step that did not hold.
struct Break {
  std::size_t index;
  std::string summary;
  std::string symptom;
  bool node_down = false;
  std::optional<Diagnosis> diagnosis;
  std::size_t node = 0;  ///< The one that the step ran on.
};

struct PhasedStep {
  std::string phase;
  const Step* step;
};

using Plan = std::vector<PhasedStep>;

Plan plan_of(const std::string& phase, const Steps& steps, const Steps& then = {}) {
  Plan plan;
  for (const auto& step : steps) plan.push_back({phase, &step});
  for (const auto& step : then) plan.push_back({"then", &step});
  return plan;
}

/// Prepends the causes that a step's output proves, and that never show in a node's state.
Diagnosis with_causes_in(Findings in_output, Diagnosis diagnosis) {
  std::erase_if(in_output, [](const Finding& each) {
    return !each.certain || includes(diagnosable_causes(), each.cause);
  });
  diagnosis.findings.insert(diagnosis.findings.begin(), in_output.begin(), in_output.end());
  return diagnosis;
}

class ScenarioRun {
 public:
  ScenarioRun(const RunContext& context, const Scenario& scenario, fs::path log_folder)
      : context_(context), scenario_(scenario), log_folder_(std::move(log_folder)) {}

  ScenarioResult run(bool shell_on_failure) {
    const Clock::time_point start = Clock::now();
    result_.id = scenario_.id;
    Judgement judgement = guarded([&] { return judge(); });
    if (judgement.verdict == Verdict::error) leave_cause_unknown();
    if (active_) judgement = with_logs_checked(with_skips_counted(judgement));
    result_.verdict = judgement.verdict;
    result_.message = judgement.message;
    if (judgement.verdict == Verdict::failed && !result_.candidates.empty()) {
      result_.message = fmt::format(
          "with the candidate {}, {}",
          join({result_.candidates.begin(), result_.candidates.end()}, ", "), result_.message);
    }
    note_stand_ins();
    result_.duration = Clock::now() - start;
    for (auto& step : result_.steps) {
      if (step.start) *step.start -= start.time_since_epoch();
    }

    if (shell_on_failure && active_ && judgement.verdict == Verdict::failed) offer_shell();
    if (active_) release();
    active_.reset();
    remove_private_text(result_);
    return std::move(result_);
  }

 private:
  static Judgement guarded(const std::function<Judgement()>& work) {
    try {
      return work();
    } catch (const StepFailure& failure) {
      return {Verdict::failed, failure.what()};
    } catch (const Unmet& unmet) {
      return {Verdict::skipped, unmet.what()};
    } catch (const std::exception& error) {
      return {Verdict::error, message_of(error)};
    }
  }

  Judgement judge() {
    if (const auto reason = unmet_needs(context_.backend, scenario_))
      return {Verdict::skipped, *reason};
    active_.emplace(context_, scenario_, log_folder_, result_);
    note_initial_state();
    const KnownBreakage* known = known_breakage();
    const Plan plan = plan_of("when", scenario_.when, scenario_.then);
    auto broke = follow(plan_of("when", scenario_.when));
    if (initial_->changed_nothing() && !(broke && broke->node_down))
      return {Verdict::skipped, no_package_changes};
    if (!broke) broke = follow(plan, scenario_.when.size());
    if (!broke && known == nullptr) return {Verdict::passed, "every step held"};
    if (!broke) return {Verdict::fixed, why_fixed(*known)};

    const Diagnosis whole = find_causes(*broke);
    if (known == nullptr || broke->node_down) return {Verdict::failed, broke->summary};
    if (const auto difference = compare(*broke, *known, whole)) {
      return {Verdict::failed, *difference + ": " + broke->summary};
    }
    keep_if_ranked_first(known->cause, whole);
    if (known->has_cure()) {
      if (const auto failure = try_cure(*known, broke->node)) return {Verdict::failed, *failure};
    }
    return {Verdict::reproduced,
            fmt::format(
                "it broke with '{}'{}, {}", known->symptom,
                known->cause.empty() ? "" : " because of " + known->cause,
                known->has_cure() ? "and the remedy cured it" : "as expected. No remedy is known")};
  }

  [[nodiscard]] std::string why_fixed(const KnownBreakage& known) const {
    return fmt::format("every step held, despite {}{}",
                       known.cause.empty() ? "the known breakage" : known.cause,
                       context_.origin == Origin::archive
                           ? ". Either the archive has the fix, or the steps do not show the fault"
                           : "");
  }

  void note_initial_state() {
    const Progress::Task task(context_.progress, "note the node's state");
    initial_.emplace(scenario_, active_->testbed());
  }

  /// Stores in the result only the findings attributed to the failure. Returns all findings.
  Diagnosis find_causes(const Break& broke) {
    result_.earlier_findings.clear();
    if (broke.diagnosis) return result_.diagnosis = *broke.diagnosis;

    const Diagnosis& before = initial_->diagnosis(broke.node);
    const Findings in_output = findings_in(broke.symptom);
    const Diagnosis now = broke.node_down ? Diagnosis{.findings = before.findings}
                                          : active_->diagnose_node(broke.node);
    auto [causes, earlier] = suspect_candidates(
        broke.node == 0 ? result_.candidates : std::set<std::string>{},
        attribute(before, now.findings, broke.node_down ? Findings{} : in_output));
    result_.diagnosis = now;
    result_.diagnosis.findings = std::move(causes);
    result_.earlier_findings = std::move(earlier);
    return with_causes_in(in_output, now);
  }

  /// Reports the declared cause if it ranks first overall, even if it predates the steps.
  void keep_if_ranked_first(const std::string& cause, const Diagnosis& whole) {
    if (whole.why_not_ranked_first(cause)) return;
    result_.diagnosis = whole;
    result_.earlier_findings.clear();
  }

  /// For a failure or error that no broken step explains. An earlier step may have left findings.
  void leave_cause_unknown() {
    Findings& findings = result_.diagnosis.findings;
    result_.earlier_findings.insert(result_.earlier_findings.begin(), findings.begin(),
                                    findings.end());
    findings.clear();
  }

  void note_stand_ins() {
    const auto has_run = [](const StepResult& step) {
      return step.outcome != StepOutcome::not_run;
    };
    std::set<std::string>& used = result_.stand_ins;
    if (std::ranges::any_of(result_.steps, has_run)) used.merge(context_.backend.stand_ins());
    if (!scenario_.emulated.empty() && !used.empty()) result_.message += "\n" + scenario_.emulated;
    if (active_) used.insert(scenario_.stand_ins.begin(), scenario_.stand_ins.end());

    const bool is_declared = scenario_.modelled_by &&
                             (result_.verdict == Verdict::reproduced ||
                              (result_.verdict == Verdict::passed && !scenario_.known_breakage));
    if (is_declared) {
      for (const auto& name : *scenario_.modelled_by) {
        if (used.contains(name)) result_.modelled_by.insert(name);
      }
      result_.fault_origin =
          result_.modelled_by.empty() ? FaultOrigin::real : FaultOrigin::modelled;
    } else if (result_.verdict == Verdict::failed || result_.verdict == Verdict::reproduced ||
               any_fault(result_.diagnosis.findings)) {
      result_.fault_origin = used.empty() ? FaultOrigin::real : FaultOrigin::unknown;
    }
  }

  [[nodiscard]] const KnownBreakage* known_breakage() const {
    const auto& known = scenario_.known_breakage;
    const std::string release = context_.backend.platform().release;
    return known && known->applies_to(context_.roles.name(), release) ? &*known : nullptr;
  }

  std::optional<Break> follow(const Plan& plan, std::size_t first = 0) {
    for (std::size_t i = first; i < plan.size(); ++i) {
      const auto& [phase, step] = plan[i];
      try {
        active_->perform(phase, *step);
        if (phase == "when") initial_->note(*step, active_->testbed());
      } catch (const NoFabric& reason) {
        skipped_ = reason.what();
      } catch (const StepFailure& failure) {
        const bool node_down = dynamic_cast<const NodeDown*>(&failure) != nullptr;
        if (phase == "when" && step->effect == PackageEffect::unknown && !node_down)
          initial_->note(*step, active_->testbed());
        const auto* diagnosed = dynamic_cast<const DiagnosedFailure*>(&failure);
        return Break{i,
                     fmt::format("'{}' broke: {}", result_.steps.back().label(), failure.what()),
                     failure.symptom(),
                     node_down,
                     diagnosed != nullptr ? std::optional(diagnosed->diagnosis) : std::nullopt,
                     step->on_peer ? 1U : 0U};
      }
    }
    return std::nullopt;
  }

  /// How what happened differs from the known breakage.
  [[nodiscard]] std::optional<std::string> compare(const Break& broke, const KnownBreakage& known,
                                                   const Diagnosis& whole) const {
    if (broke.index != known.at) return "the known breakage is at another step";
    if (!contains(broke.symptom, known.symptom)) {
      return fmt::format("the known symptom '{}' did not appear", known.symptom);
    }
    if (known.cause.empty()) return std::nullopt;
    // The declared cause must rank first among all findings, or among those of the failure.
    if (const auto otherwise = whole.why_not_ranked_first(known.cause);
        otherwise && result_.diagnosis.why_not_ranked_first(known.cause)) {
      return fmt::format("the declared cause is {}, but {}", known.cause, *otherwise);
    }
    return std::nullopt;
  }

  /// Returns what went wrong, if anything did. `node` is the one on which the step broke.
  std::optional<std::string> try_cure(const KnownBreakage& known, std::size_t node) {
    std::optional<Break> broke;
    if (known.instead) {
      active_->collect();
      active_->testbed().release();
      active_.emplace(context_, scenario_, log_folder_ / "instead", result_);
      broke = follow(plan_of("instead", *known.instead, scenario_.then));
    } else {
      broke = follow(plan_of("remedy", known.remedy.value()));
      if (!broke) broke = follow(plan_of("when", scenario_.when, scenario_.then), known.resume);
    }
    if (broke) {
      keep_if_ranked_first(known.cause, find_causes(*broke));
      return "the remedy did not work: " + broke->summary;
    }

    // A cause that only a step's output can show is gone once that step holds.
    if (!includes(diagnosable_causes(), known.cause)) return std::nullopt;
    const auto otherwise = active_->diagnose_node(node).why_not_ruled_out(known.cause);
    return otherwise ? std::optional("after the remedy, " + *otherwise) : std::nullopt;
  }

  /// A failure stands even if transfers were skipped. A pass does not.
  [[nodiscard]] Judgement with_skips_counted(const Judgement& judgement) const {
    if (!skipped_ || is_red(judgement.verdict)) return judgement;
    return {Verdict::skipped, fmt::format("{}. Apart from that, {}", *skipped_, judgement.message)};
  }

  /// A good verdict stands only if every node's kernel log could be read, and holds no trace.
  /// A failure stands unless the testbed turns out to have lost a node.
  Judgement with_logs_checked(const Judgement& judgement) {
    bool lost = false;
    Judgement checked = guarded([&] {
      try {
        active_->collect();
      } catch (const NodeLost&) {
        lost = true;
        throw;
      }
      return judgement;
    });
    if (lost) return checked;
    if (is_red(judgement.verdict)) return judgement;
    if (!result_.kernel_traces.empty() || is_red(checked.verdict)) leave_cause_unknown();
    if (result_.kernel_traces.empty()) return checked;
    return {Verdict::failed,
            "the kernel logged a trace:\n" + indent(join(result_.kernel_traces, "\n"), "  ")};
  }

  void release() {
    try {
      active_->testbed().release();
    } catch (const std::exception& error) {
      if (is_red(result_.verdict)) {
        result_.message += fmt::format("\nAfterwards, {}", error.what());
        return;
      }
      result_.message = fmt::format("{}\nBefore that, {}", error.what(), result_.message);
      result_.verdict = Verdict::error;
      leave_cause_unknown();
    }
  }

  void offer_shell() {
    context_.progress.say(describe(result_) +
                          "\nThis is a root shell on the node. Leave it to go on.");
    try {
      active_->testbed().shell();
    } catch (const std::exception& error) {
      context_.progress.say(fmt::format("There is no shell to be had: {}", error.what()));
    }
  }

  RunContext context_;
  const Scenario& scenario_;
  fs::path log_folder_;
  ScenarioResult result_;
  std::optional<ActiveTestbed> active_;
  std::optional<InitialState> initial_;
  std::optional<std::string> skipped_;  ///< Why a step was skipped, if one was.
};

}  // namespace

ScenarioResult run_scenario(const RunContext& context, const Scenario& scenario,
                            const fs::path& log_folder, bool shell_on_failure) {
  return ScenarioRun(context, scenario, log_folder).run(shell_on_failure);
}

}  // namespace gdrlab
