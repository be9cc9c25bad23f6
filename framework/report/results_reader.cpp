#include "framework/report/results_reader.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "framework/support/errors.h"

namespace gdrlab {
namespace {

using nlohmann::json;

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

std::set<PackageRecord> packages_in(const json& object) {
  std::set<PackageRecord> packages;
  for (const auto& package : list(object, "packages")) {
    packages.insert({package.at("name"), package.at("version"), package.value("sha256", "")});
  }
  return packages;
}

ScenarioResult scenario_in(const json& object) {
  ScenarioResult result{.id = object.at("id"),
                        .verdict = named(object.at("verdict"), Verdict::error, "verdict"),
                        .message = object.value("message", ""),
                        .packages = packages_in(object)};
  for (const auto& step : list(object, "steps")) {
    result.steps.push_back({.phase = step.at("phase"),
                            .description = step.at("step"),
                            .outcome = named(step.at("outcome"), StepOutcome::skipped, "outcome")});
  }
  return result;
}

RunResult run_in(const std::string& text) {
  const auto shallow = [](int depth, auto /*event*/, auto& /*value*/) {
    if (depth > 32) throw InputError("it is nested too deeply");
    return true;
  };
  const json document = json::parse(text, shallow);
  if (!document.contains("scenarios") || !document.value("format", json()).is_number()) {
    throw InputError("it is not a results.json of `gdrlab run`");
  }
  if (document["format"] != 1) {
    throw InputError(fmt::format("its format is {}, and this gdrlab knows 1. Upgrade gdrlab",
                                 document["format"].dump()));
  }
  RunResult run{{document.value("backend", ""), document.value("release", ""),
                 document.value("kernel", ""), document.value("accelerator", ""),
                 packages_in(document)}};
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
    return run_in(read_file(file));
  } catch (const InputError& error) {
    problem = error.what();
  } catch (const fs::filesystem_error& error) {
    problem = error.code().message();
  } catch (const json::exception& error) {
    problem = error.what();
    problem.erase(0, problem.find("] ") + 2);  // The library's number for the error.
  }
  throw InputError(fmt::format("cannot read the results in {}: {}.", file.string(), problem));
}

}  // namespace gdrlab
