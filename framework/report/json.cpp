#include "framework/report/json.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace gdrlab {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

double rounded(Seconds duration) { return std::round(duration.count() * 10) / 10; }

Json package_json(const PackageRecord& package) {
  return {{"name", package.name}, {"version", package.version}, {"sha256", package.sha256}};
}

Json verdict_json(const std::optional<Verdict>& verdict) {
  return verdict ? Json(name_of(*verdict)) : Json();
}

Json move_json(const PackageMove& move) {
  return {{"name", move.name}, {"before", move.before}, {"after", move.after}};
}

Json step_json(const StepResult& step) {
  return {{"phase", step.phase},
          {"step", step.description},
          {"outcome", name_of(step.outcome)},
          {"seconds", rounded(step.duration)},
          {"message", step.message},
          {"output", step.output},
          {"kernel_log", step.kernel_log},
          {"id", step.id},
          {"start", step.start ? Json(rounded(*step.start)) : Json()},
          {"build_seconds", rounded(step.build_time)},
          {"packages", array_of(step.packages, move_json)},
          {"kernel", step.kernel}};
}

Json finding_json(const Finding& finding) {
  return {{"cause", finding.cause},
          {"severity", name_of(finding.severity)},
          {"certain", finding.certain},
          {"meaning", finding.meaning},
          {"evidence", array_of(finding.evidence, printable)},
          {"remedy", printable(finding.remedy)},
          {"next_check", printable(finding.next_check)},
          {"consequences", array_of(finding.consequences, finding_json)}};
}

Json unknown_json(const Diagnosis& diagnosis) {
  Json reasons = Json::object();
  for (const auto& [cause, reason] : diagnosis.unknown) reasons[cause] = printable(reason);
  return reasons;
}

Json path_json(const Path& path) {
  return {{"nic", printable(path.nic)},
          {"distance", path.distance ? Json(name_of(*path.distance)) : Json()},
          {"gpudirect", name_of(path.outlook)},
          {"causes", path.causes}};
}

Json gpu_json(const Gpu& gpu) {
  return {{"address", printable(gpu.address)},
          {"model", printable(gpu.model)},
          {"paths", array_of(gpu.paths, path_json)}};
}

Json scenario_json(const ScenarioResult& result) {
  return {{"id", result.id},
          {"verdict", name_of(result.verdict)},
          {"message", result.message},
          {"seconds", rounded(result.duration)},
          {"causes", result.diagnosis.causes()},
          {"findings", array_of(result.diagnosis.findings, finding_json)},
          {"earlier_findings", array_of(result.earlier_findings, finding_json)},
          {"kernel", result.running.kernel},
          {"driver", result.running.driver},
          {"unknown_causes", unknown_json(result.diagnosis)},
          {"gpus", array_of(result.diagnosis.gpus, gpu_json)},
          {"upstream", result.diagnosis.upstream},
          {"kernel_traces", result.kernel_traces},
          {"known_traces", result.known_traces},
          {"stand_ins", result.stand_ins},
          {"emulation_notes", result.emulation_notes},
          {"fault_origin", result.fault_origin ? Json(name_of(*result.fault_origin)) : Json()},
          {"modelled_by", result.modelled_by},
          {"nodes", result.nodes},
          {"candidates", result.candidates},
          {"baseline", verdict_json(result.baseline)},
          {"fails_anew", result.fails_anew},
          {"parting", result.parting},
          {"variant", {{"driver", result.variant.driver}, {"kernel", result.variant.kernel}}},
          {"logs", result.logs},
          {"steps", array_of(result.steps, step_json)},
          {"packages", array_of(result.packages, package_json)}};
}

Json likeness_json(const Likeness& row) {
  return {{"aspect", row.aspect}, {"node", row.node}, {"twin", row.twin}, {"same", row.is_same()}};
}

Json policy_json(const Policy& policy) {
  return {{"strict", policy.strict}, {"require", policy.required}, {"ab", policy.ab}};
}

Json change_json(const ScenarioChange& change) {
  const auto side = [](const auto& step) { return step ? step_json(*step) : Json(); };
  const auto& divergence = change.divergence;
  return {{"id", change.id},
          {"trend", name_of(change.trend)},
          {"before", verdict_json(change.before)},
          {"after", verdict_json(change.after)},
          {"message", change.message},
          {"parting", divergence ? Json{{"before", side(divergence->before)},
                                        {"after", side(divergence->after)}}
                                 : Json()}};
}

Json package_change_json(const PackageChange& change) {
  return {{"name", change.name}, {"before", change.before}, {"after", change.after}};
}

Json listing_json(const Scenario& scenario) {
  const auto& known = scenario.known_breakage;
  return {{"id", scenario.id},
          {"summary", scenario.summary},
          {"tags", scenario.tags},
          {"reference", scenario.reference},
          {"machine", scenario.machine},
          {"requires", array_of(needs_of(scenario), [](Capability need) { return name_of(need); })},
          {"known_cause", known && !known->cause.empty() ? Json(known->cause) : Json()}};
}

std::string text_of(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json fleet_object(const FleetReport& report) {
  const auto node_json = [](const NodeReport& node) {
    Json traits = Json::object();
    for (const auto& [name, value] : node.traits) traits[name] = printable(value);
    return Json{{"name", node.name},
                {"problem", node.problem ? Json(printable(*node.problem)) : Json()},
                {"examined", node.diagnosis.examined},
                {"traits", traits},
                {"findings", array_of(node.diagnosis.findings, finding_json)},
                {"unknown_causes", unknown_json(node.diagnosis)},
                {"gpus", array_of(node.diagnosis.gpus, gpu_json)},
                {"upstream", node.diagnosis.upstream},
                {"drained", node.drained},
                {"resumed", node.resumed}};
  };
  const auto pair_json = [](const PairResult& pair) {
    return Json{{"from", pair.from},
                {"to", pair.to},
                {"outcome", name_of(pair.outcome)},
                {"message", printable(pair.message)},
                {"rails_held", pair.rails_held}};
  };
  return {{"format", format_version},
          {"nodes", array_of(report.nodes, node_json)},
          {"groups", array_of(groups_of(report), [](const auto& group) { return group.names; })},
          {"pairs", array_of(report.pairs, pair_json)}};
}

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  return text_of({{"format", format_version},
                  {"scenarios", array_of(comparison.scenarios, change_json)},
                  {"packages", array_of(comparison.packages, package_change_json)}});
}

std::string confirmation_json(const std::vector<ConfirmedScenario>& scenarios) {
  const auto confirmed_json = [](const ConfirmedScenario& scenario) {
    Json json = change_json(scenario.change);
    json["confirmation"] = name_of(scenario.confirmation);
    return json;
  };
  return text_of({{"format", format_version},
                  {"scenarios", array_of(scenarios, confirmed_json)},
                  {"packages", Json::array()}});
}

std::string fleet_json(const FleetReport& report) { return text_of(fleet_object(report)); }

std::string fleet_change_json(const FleetChange& change) {
  Json json = fleet_object(change.after);
  json["changes"] = Json::array();
  for (const auto& [trait, by_values] : change.traits) {
    for (const auto& [values, names] : by_values) {
      json["changes"].push_back({{"trait", trait},
                                 {"before", printable(values.first)},
                                 {"after", printable(values.second)},
                                 {"nodes", names}});
    }
  }
  return text_of(json);
}

std::string results_json(const RunResult& run) {
  const auto candidate_json = [&](const PackageRecord& candidate) {
    Json json = package_json(candidate);
    json["scenarios"] = coverage(run, candidate.name);
    return json;
  };
  return text_of(
      {{"format", format_version},
       {"backend", run.platform.backend},
       {"real_nodes", run.platform.has_real_nodes},
       {"release", run.platform.release},
       {"kernel", run.platform.kernel},
       {"accelerator", run.platform.accelerator},
       {"updates", run.platform.updates},
       {"scenarios", array_of(run.scenarios, scenario_json)},
       {"candidates", array_of(run.candidates, candidate_json)},
       {"notes", run.notes},
       {"options", run.options},
       {"policy", policy_json(run.policy)},
       {"shard",
        run.shard ? Json(fmt::format("{}/{}", run.shard->number, run.shard->count)) : Json()},
       {"selection", run.selection},
       {"unfinished", run.unfinished},
       {"left_out", run.left_out},
       {"twin", array_of(run.twin, likeness_json)},
       {"packages", array_of(run.platform.packages, package_json)}});
}

std::string diagnosis_json(const Diagnosis& diagnosis) {
  return text_of({{"format", format_version},
                  {"examined", diagnosis.examined},
                  {"overview", printable(diagnosis.overview)},
                  {"findings", array_of(diagnosis.findings, finding_json)},
                  {"unknown_causes", diagnosis.examined ? unknown_json(diagnosis) : Json::object()},
                  {"gpus", array_of(diagnosis.gpus, gpu_json)},
                  {"upstream", diagnosis.upstream}});
}

std::string findings_json(const Findings& findings) {
  return text_of({{"format", format_version}, {"findings", array_of(findings, finding_json)}});
}

std::string causes_json(const std::vector<Causes::Cause>& causes) {
  const auto cause_json = [](const Causes::Cause& cause) {
    return Json{{"id", cause.id},
                {"meaning", cause.meaning},
                {"remedy", cause.remedy},
                {"check", cause.check},
                {"leads_to", cause.leads_to}};
  };
  return text_of({{"format", format_version}, {"causes", array_of(causes, cause_json)}});
}

std::string catalogue_json(const std::vector<Scenario>& scenarios) {
  return text_of({{"format", format_version}, {"scenarios", array_of(scenarios, listing_json)}});
}

}  // namespace gdrlab
