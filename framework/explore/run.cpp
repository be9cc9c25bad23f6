#include "framework/explore/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/base/digest.h"
#include "framework/explore/explorer.h"
#include "framework/explore/find_text.h"
#include "framework/explore/folder.h"
#include "framework/explore/known_find.h"
#include "framework/explore/page.h"
#include "framework/explore/route_trial.h"
#include "framework/explore/symptom.h"
#include "framework/runner/run.h"
#include "framework/scenario/flow.h"

namespace gdrlab::explore {
namespace {

/// Every step of the plan, for checking its roles and needs.
Scenario whole_of(const Plan& plan) {
  Scenario scenario = plan.start;
  for (const auto& part : plan.parts)
    std::ranges::copy(part.steps, std::back_inserter(scenario.when));
  return scenario;
}

/// Differs whenever a route could go otherwise, as far as the user has a say in that.
std::string subject_of(const Request& request) {
  const Scenario whole = whole_of(request.plan);
  Digest digest;
  digest.field(shell_join(request.options)).field(whole.machine).field(whole.variant.driver);
  for (const auto& candidate : request.packages.candidates) digest.field(candidate.record.sha256);
  for (const Steps& steps : {whole.given, whole.peer.value_or(Steps{}), whole.when}) {
    for (const auto& step : steps) digest.field(key_of(step)).field(step.description);
    digest.field("");
  }
  for (const auto& part : request.plan.parts) digest.field(std::to_string(part.steps.size()));
  return digest.finish();
}

/// A flow with no known breakage shows its fault by failing in the right way.
bool repeats(const Find& find, const Scenario& flow, const ScenarioResult& result) {
  if (flow.known_breakage) return result.verdict == Verdict::reproduced;
  if (find.fault.kind == Fault::Kind::kernel_trace)
    return std::ranges::count(result.kernel_traces, find.fault.symptom, symptom_in) > 0;
  const auto broken = std::ranges::find(result.steps, StepOutcome::broke, &StepResult::outcome);
  return result.verdict == Verdict::failed && broken != result.steps.end() &&
         broken->id == faulty_step;
}

class BackendRunner : public RouteRunner {
 public:
  BackendRunner(Backend& backend, Progress& progress, const Request& request)
      : request_(request),
        plan_(request.plan),
        roles_(roles_for(backend, {whole_of(plan_)}).with_driver(plan_.start.variant.driver)),
        context_{backend, roles_, progress, origin_of(request.packages),
                 request.packages.candidates},
        folder_(request.out, subject_of(request)),
        routes_shown_(folder_.so_far().tried.size()) {
    if (const auto reason = unmet_needs(backend, whole_of(plan_)))
      throw InputError("the plan cannot run: " + *reason);
    for (const auto& find : folder_.so_far().finds) names_.insert(find.name);
    if (routes_shown_ > 0) progress.say(fmt::format("Going on after {} routes.", routes_shown_));
    folder_.save(folder_.so_far(), plan_);
    backend.prepare(request.packages);
  }

  [[nodiscard]] const Exploration& so_far() const { return folder_.so_far(); }

  Trial run(const Route& route, bool with_then) override {
    const Diagnosis& before = start().diagnosis;
    context_.backend.prepare(request_.packages);  // Each route may have saved states.
    std::string name = "route";
    for (const std::size_t action : route) name += fmt::format("-{}", action + 1);
    context_.progress.say(fmt::format("{}: {}",
                                      route.size() == plan_.action_count() ? "Route" : "Shrinking",
                                      plan_.describe(route)));
    Trial trial = try_route(context_, plan_, before, route, with_then, fresh_logs(name));
    Find seen{trial.fault.value_or(Fault{}), route};
    if (trial.ended_at) seen.route.resize(*trial.ended_at + 1);
    context_.progress.say(indent(trial.fault    ? describe(seen, plan_)
                                 : trial.held() ? "every step held"
                                                : "refused: " + trial.refusal,
                                 "  ") +
                          "\n");
    return trial;
  }

  void confirm(Find& find) override {
    find.name = fresh_name(find);
    const std::string text = flow_of(find, plan_);
    const TempDir draft;
    write_file(draft / "flow.yaml", text);
    Scenario flow = load_flow(draft / "flow.yaml", "found/" + find.name);
    request_.adapt(flow);

    context_.progress.say("Confirming that " + describe(find, plan_));
    const RunResult run = run_scenarios(context_.backend, context_.progress,
                                        {.scenarios = {flow},
                                         .packages = request_.packages,
                                         .out = fresh_logs(find.name),
                                         .options = request_.options});
    const ScenarioResult& result = run.scenarios.at(0);
    if (result.verdict == Verdict::error) throw TestbedError(result.message);
    find.is_confirmed = repeats(find, flow, result);
    if (!find.is_confirmed) return;
    find.known_as =
        scenario_declaring(find, plan_, request_.catalogue, roles_, run.platform.release);
    folder_.add_found(find.name + ".yaml", text);
    folder_.add_found(find.name + ".md", bug_report_of(find, plan_, roles_, start(), run));
  }

  void save(const Exploration& exploration) override {
    folder_.save(exploration, plan_);
    if (std::exchange(routes_shown_, exploration.tried.size()) < exploration.tried.size())
      context_.progress.say(describe_coverage(exploration) + ".\n");
  }

  [[nodiscard]] bool has_time() const override {
    return !request_.budget || watch_.elapsed() < *request_.budget || !start_;
  }

 private:
  const Start& start() {
    return start_ ? *start_ : start_.emplace(examine_start(context_, plan_, fresh_logs("start")));
  }

  [[nodiscard]] fs::path fresh_logs(const std::string& name) const {
    remove_tree(folder_.logs() / name);
    return folder_.logs() / name;
  }

  std::string fresh_name(const Find& find) {
    const Fault& fault = find.fault;
    std::string stem = fault.kind == Fault::Kind::kernel_trace ? "kernel-trace" : fault.cause;
    if (stem.empty()) stem = plan_.parts.at(fault.part).steps.at(fault.step).verb + "-breaks";
    std::string name = stem;
    for (unsigned number = 2; !names_.insert(name).second; ++number)
      name = fmt::format("{}-{}", stem, number);
    return name;
  }

  const Request& request_;
  const Plan& plan_;
  RoleTable roles_;
  RunContext context_;
  Folder folder_;
  std::size_t routes_shown_;
  Stopwatch watch_;
  std::optional<Start> start_;
  std::set<std::string> names_;
};

}  // namespace

Exploration run_plan(Backend& backend, Progress& progress, const Request& request) {
  BackendRunner runner(backend, progress, request);
  return explore(request.plan.action_count(), runner, runner.so_far());
}

}  // namespace gdrlab::explore
