#include "framework/explore/route_trial.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/base/digest.h"
#include "framework/diagnosis/logs/attribution.h"
#include "framework/explore/symptom.h"
#include "framework/node/operations.h"
#include "framework/packages/apt/apt.h"
#include "framework/runner/active_testbed.h"

namespace gdrlab::explore {
namespace {

class RouteTrial {
 public:
  RouteTrial(const RunContext& context, const Plan& plan, const Diagnosis& start, Route route,
             fs::path log_folder)
      : context_(context),
        plan_(plan),
        start_(start),
        route_(std::move(route)),
        log_folder_(std::move(log_folder)) {}

  Trial run(bool with_then) && {
    for (std::size_t place = restore_longest_beginning(); place < route_.size() && trial_.held();
         ++place) {
      perform(route_[place], "when");
      if (!trial_.held()) trial_.ended_at = place;
    }
    if (with_then && trial_.held()) perform(plan_.then_part(), "then");
    if (with_then && trial_.held()) observe();
    read_kernel_logs();
    return std::move(trial_);
  }

 private:
  /// Returns how many actions the node has behind it. An action that breaks in a set-up leaves no
  /// node to diagnose, so it is left to be performed again.
  std::size_t restore_longest_beginning() {
    // No two whole routes share more than all but their last two actions.
    const std::size_t shared = std::max<std::size_t>(plan_.action_count(), 2) - 2;
    for (std::size_t saved = std::min(route_.size(), shared);;) {
      result_ = {};
      try {
        active_.emplace(context_, scenario_with(saved), log_folder_, result_);
        return saved;
      } catch (const Unmet&) {
        if (saved-- == 0) throw;
      } catch (const std::runtime_error& error) {
        const auto place = place_of_broken_action();
        if (!place) throw TestbedError(error.what());
        saved = *place;
      }
    }
  }

  [[nodiscard]] Scenario scenario_with(std::size_t saved) const {
    Scenario scenario = plan_.start;
    for (std::size_t place = 0; place < route_.size(); ++place)
      std::ranges::copy(plan_.parts[route_[place]].steps,
                        std::back_inserter(place < saved ? scenario.given : scenario.when));
    scenario.then = plan_.parts.back().steps;
    return scenario;
  }

  [[nodiscard]] std::optional<std::size_t> place_of_broken_action() const {
    std::vector<StepResult> given = result_.steps;
    std::erase_if(given, [](const StepResult& step) { return step.phase != "given"; });
    const auto broken = static_cast<std::size_t>(
        std::ranges::find(given, StepOutcome::broke, &StepResult::outcome) - given.begin());
    std::size_t end = plan_.start.given.size();
    if (broken < end || broken == given.size()) return std::nullopt;
    std::size_t place = 0;
    while ((end += plan_.parts[route_.at(place)].steps.size()) <= broken) ++place;
    return place;
  }

  void perform(std::size_t part, const std::string& phase) {
    const Steps& steps = plan_.parts[part].steps;
    for (std::size_t i = 0; i < steps.size() && trial_.held(); ++i) {
      try {
        active_.value().perform(phase, steps[i]);
      } catch (const Unmet& reason) {
        trial_.refusal = printable(reason.what());
      } catch (const StepFailure& failure) {
        if (is_refusal_of_apt(failure.symptom())) {
          trial_.refusal = printable(failure.what());
        } else {
          trial_.fault = {Fault::Kind::broken_step, part, i, symptom_in(failure.symptom()),
                          cause_of(failure, steps[i])};
          trial_.output = printable(last_lines(failure.symptom(), 200));
        }
      }
    }
  }

  std::string cause_of(const StepFailure& failure, const Step& step) {
    is_down_ = dynamic_cast<const NodeDown*>(&failure) != nullptr;
    if (is_down_ || step.on_peer) return {};
    const Findings causes =
        attribute(start_, active_.value().diagnose_node().findings, findings_in(failure.symptom()))
            .causes;
    return any_fault(causes) ? causes[0].cause : "";
  }

  void observe() {
    Testbed& testbed = active_.value().testbed();
    Digest packages;
    for (const auto& [name, version] : testbed.package_manager(0).installed(testbed.node(0)))
      packages.field(name).field(version);
    trial_.packages = packages.finish();

    const Diagnosis diagnosis = active_.value().diagnose_node();
    for (const auto& finding : diagnosis.findings) {
      if (finding.severity != Severity::info) trial_.findings.push_back(finding.cause);
    }
    trial_.not_ruled_out = diagnosable_causes();
    std::erase_if(trial_.not_ruled_out,
                  [&](const auto& cause) { return diagnosis.ruled_out.contains(cause); });
  }

  void read_kernel_logs() {
    try {
      active_.value().collect();
    } catch (const NodeDown&) {
      if (!is_down_) throw TestbedError("a node went down after its last step");
    }
    if (result_.kernel_traces.empty()) return;
    trial_.fault = {.kind = Fault::Kind::kernel_trace,
                    .symptom = symptom_in(result_.kernel_traces[0])};
    trial_.output = printable(join(result_.kernel_traces, "\n"));
  }

  const RunContext& context_;
  const Plan& plan_;
  const Diagnosis& start_;
  Route route_;
  fs::path log_folder_;
  ScenarioResult result_;
  std::optional<ActiveTestbed> active_;
  Trial trial_;
  bool is_down_ = false;
};

}  // namespace

Start examine_start(const RunContext& context, const Plan& plan, const fs::path& log_folder) {
  Scenario scenario = plan.start;
  scenario.then = plan.parts.back().steps;
  ScenarioResult unused;
  try {
    ActiveTestbed active(context, scenario, log_folder, unused);
    Node& node = active.testbed().node(0);
    return {active.diagnose_node(), running_on(node).kernel,
            active.testbed().package_manager(0).installed(node)};
  } catch (const std::runtime_error& error) {
    throw TestbedError(fmt::format("no route of the plan can start: {}", error.what()));
  }
}

Trial try_route(const RunContext& context, const Plan& plan, const Diagnosis& start,
                const Route& route, bool with_then, const fs::path& log_folder) {
  return RouteTrial(context, plan, start, route, log_folder).run(with_then);
}

}  // namespace gdrlab::explore
