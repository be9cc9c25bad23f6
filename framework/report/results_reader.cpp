#include "framework/report/results_reader.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "framework/base/errors.h"

namespace gdrlab {
namespace {

using nlohmann::json;

constexpr std::uintmax_t largest_file = 100 << 20;

template <typename Enum>
Enum named(const std::string& name, Enum last, const std::string& what) {
  Strings names;
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    names.push_back(name_of(static_cast<Enum>(i)));
    if (names.back() == name) return static_cast<Enum>(i);
  }
  throw InputError(fmt::format("'{}' is no {}. Choose from: {}", name, what, join(names, ", ")));
}

json list(const json& object, const std::string& key) {
  json items = object.value(key, json::array());
  if (!items.is_array()) throw InputError(fmt::format("'{}' must be a list", key));
  return items;
}

template <typename Convert>
auto each_of(const json& object, const std::string& key, Convert convert) {
  std::vector<std::invoke_result_t<Convert, const json&>> items;
  for (const auto& item : list(object, key)) items.push_back(convert(item));
  return items;
}

bool is_given(const json& object, const std::string& key) {
  return object.contains(key) && !object[key].is_null();
}

std::set<PackageRecord> packages_in(const json& object, const std::string& key = "packages") {
  std::set<PackageRecord> packages;
  for (const auto& package : list(object, key)) {
    packages.insert({package.at("name"), package.at("version"), package.value("sha256", "")});
  }
  return packages;
}

Finding finding_in(const json& object) {
  return {.cause = object.at("cause"),
          .severity = named(object.value("severity", "error"), Severity::info, "severity"),
          .evidence = list(object, "evidence"),
          .remedy = object.value("remedy", ""),
          .next_check = object.value("next_check", ""),
          .meaning = object.value("meaning", ""),
          .certain = object.value("certain", true),
          .consequences = each_of(object, "consequences", finding_in)};
}

Path path_in(const json& object) {
  Path path{.nic = object.at("nic"),
            .outlook = named(object.at("gpudirect"), Outlook::blocked, "outlook"),
            .causes = list(object, "causes")};
  if (is_given(object, "distance"))
    path.distance = named(object["distance"], Distance::sys, "distance");
  return path;
}

Gpu gpu_in(const json& object) {
  return {object.at("address"), object.value("model", ""), each_of(object, "paths", path_in)};
}

Likeness likeness_in(const json& object) {
  return {object.value("aspect", ""), object.value("node", ""), object.value("twin", "")};
}

PackageMove move_in(const json& object) {
  return {object.at("name"), object.at("before"), object.at("after")};
}

Variant variant_in(const json& object) {
  return {object.value("driver", ""), object.value("kernel", "")};
}

StepResult step_in(const json& object) {
  return {.phase = object.at("phase"),
          .description = object.at("step"),
          .outcome = named(object.at("outcome"), StepOutcome::skipped, "outcome"),
          .duration = Seconds(object.value("seconds", 0.0)),
          .message = object.value("message", ""),
          .output = object.value("output", ""),
          .kernel_log = object.value("kernel_log", ""),
          .id = object.value("id", ""),
          .start = is_given(object, "start") ? std::optional(Seconds(object.value("start", 0.0)))
                                             : std::nullopt,
          .build_time = Seconds(object.value("build_seconds", 0.0)),
          .packages = each_of(object, "packages", move_in),
          .kernel = object.value("kernel", "")};
}

ScenarioResult scenario_in(const json& object) {
  ScenarioResult result{.id = object.at("id"),
                        .verdict = named(object.at("verdict"), Verdict::error, "verdict"),
                        .message = object.value("message", ""),
                        .duration = Seconds(object.value("seconds", 0.0)),
                        .steps = each_of(object, "steps", step_in),
                        .diagnosis = {.findings = each_of(object, "findings", finding_in),
                                      .unknown = object.value("unknown_causes", json::object()),
                                      .gpus = each_of(object, "gpus", gpu_in),
                                      .upstream = object.value("upstream", json::object())},
                        .kernel_traces = list(object, "kernel_traces"),
                        .stand_ins = list(object, "stand_ins"),
                        .packages = packages_in(object),
                        .candidates = list(object, "candidates"),
                        .nodes = list(object, "nodes"),
                        .earlier_findings = each_of(object, "earlier_findings", finding_in),
                        .known_traces = list(object, "known_traces"),
                        .running = {object.value("kernel", ""), object.value("driver", "")},
                        .modelled_by = list(object, "modelled_by"),
                        .fails_anew = object.value("fails_anew", false),
                        .emulation_notes = list(object, "emulation_notes"),
                        .variant = variant_in(object.value("variant", json::object())),
                        .parting = object.value("parting", ""),
                        .logs = list(object, "logs")};
  if (is_given(object, "fault_origin"))
    result.fault_origin = named(object["fault_origin"], FaultOrigin::unknown, "origin");
  if (is_given(object, "baseline"))
    result.baseline = named(object["baseline"], Verdict::error, "verdict");
  return result;
}

Policy policy_in(const json& object) {
  return {object.value("strict", false), list(object, "require"), object.value("ab", false)};
}

// A separate pass, since checking the depth in the parser's callback takes quadratic time.
void check_depth(const json& value, int depth_left = 32) {
  if (!value.is_structured()) return;
  if (depth_left == 0) throw InputError("it is nested too deeply");
  for (const auto& item : value) check_depth(item, depth_left - 1);
}

/// In results without "real_nodes", only the hardware backend has real nodes.
bool has_real_nodes(const json& document) {
  return document.value("real_nodes", document.value("backend", "") == "hardware");
}

/// In results without "updates", guests had updates only if the user gave --image.
std::string updates_in(const json& document) {
  if (has_real_nodes(document)) return "";
  return document.value("updates",
                        includes(list(document, "options"), "--image") ? "security" : "none");
}

RunResult run_in(const std::string& text) {
  const json document = json::parse(text);
  check_depth(document);
  if (!document.contains("scenarios") || !document.value("format", json()).is_number()) {
    throw InputError("it is not a results.json of `gdrlab run`");
  }
  if (document["format"] != 1) {
    throw InputError(fmt::format("its format is {}, and this gdrlab knows 1. Upgrade gdrlab",
                                 document["format"].dump()));
  }
  RunResult run{.platform = {document.value("backend", ""), document.value("release", ""),
                             document.value("kernel", ""), document.value("accelerator", ""),
                             packages_in(document), updates_in(document), has_real_nodes(document)},
                .candidates = packages_in(document, "candidates"),
                .notes = list(document, "notes"),
                .options = list(document, "options"),
                .policy = policy_in(document.value("policy", json::object())),
                .unfinished = list(document, "unfinished"),
                .selection = list(document, "selection"),
                .left_out = list(document, "left_out"),
                .twin = each_of(document, "twin", likeness_in)};
  if (is_given(document, "shard")) run.shard = parse_shard(document["shard"]);
  std::set<std::string> ids;
  for (const auto& scenario : list(document, "scenarios")) {
    run.scenarios.push_back(scenario_in(scenario));
    const std::string& id = run.scenarios.back().id;
    if (!ids.insert(id).second) throw InputError(fmt::format("it has {} twice", id));
  }
  return run;
}

}  // namespace

RunResult read_results(const fs::path& path) {
  fs::path file = path;
  std::string problem;
  try {
    if (fs::is_directory(path)) file /= "results.json";
    return run_in(read_input(file, largest_file));
  } catch (const InputError& error) {
    problem = error.what();
  } catch (const fs::filesystem_error& error) {
    problem = error.code().message();
  } catch (const json::exception& error) {
    problem = error.what();
    problem.erase(0, problem.find("] ") + 2);  // Drop the library's error id.
  }
  throw InputError(fmt::format("cannot read the results in {}: {}.", file.string(), problem));
}

std::vector<RunResult> read_each(const Strings& paths) {
  std::vector<RunResult> runs;
  for (const auto& path : paths) runs.push_back(read_results(path));
  return runs;
}

}  // namespace gdrlab
