#include "framework/explore/folder.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "framework/base/digest.h"
#include "framework/explore/find_text.h"
#include "framework/explore/page.h"
#include "framework/report/own_files.h"

namespace gdrlab::explore {
namespace {

using Json = nlohmann::ordered_json;

constexpr auto index_file = "explore.json";
constexpr std::uintmax_t index_limit = 256 << 20;

const Strings kind_names{"broken-step", "kernel-trace", "finding"};

Json fault_json(const Fault& fault) {
  return {{"kind", kind_names.at(static_cast<std::size_t>(fault.kind))},
          {"part", fault.part},
          {"step", fault.step},
          {"symptom", fault.symptom},
          {"cause", fault.cause}};
}

Fault fault_in(const Json& json) {
  const auto kind = std::ranges::find(kind_names, json.at("kind").get<std::string>());
  if (kind == kind_names.end()) throw InputError("it has a fault of an unknown kind");
  return {static_cast<Fault::Kind>(kind - kind_names.begin()), json.at("part"), json.at("step"),
          json.at("symptom"), json.at("cause")};
}

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <typename T>
std::optional<T> unless_null(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<T>());
}

Json find_json(const Find& find, const Plan& plan) {
  Strings actions;
  for (const std::size_t action : find.route) actions.push_back(plan.label(action));
  return {{"flow", find.is_confirmed ? Json("found/" + find.name + ".yaml") : Json()},
          {"bug_report", find.is_confirmed ? Json("found/" + find.name + ".md") : Json()},
          {"summary", describe(find, plan)},
          {"actions", actions},
          {"known", !find.known_as.empty()},
          {"known_as", find.known_as},
          {"name", find.name},
          {"fault", fault_json(find.fault)},
          {"route", find.route},
          {"witness", or_null(find.witness)},
          {"output", find.output}};
}

Find find_in(const Json& json) {
  return {fault_in(json.at("fault")),
          json.at("route"),
          unless_null<Route>(json.at("witness")),
          json.at("output"),
          !json.at("flow").is_null(),
          json.at("name"),
          json.at("known_as")};
}

Json trial_json(const std::pair<Route, bool>& key, const Trial& trial) {
  return {{"route", key.first},
          {"with_then", key.second},
          {"ended_at", or_null(trial.ended_at)},
          {"refusal", trial.refusal},
          {"fault", trial.fault ? fault_json(*trial.fault) : Json()},
          {"output", trial.output},
          {"packages", trial.packages},
          {"findings", trial.findings},
          {"not_ruled_out", trial.not_ruled_out}};
}

Trial trial_in(const Json& json) {
  return {unless_null<std::size_t>(json.at("ended_at")),
          json.at("refusal"),
          json.at("fault").is_null() ? std::nullopt : std::optional(fault_in(json.at("fault"))),
          json.at("output"),
          json.at("packages"),
          json.at("findings"),
          json.at("not_ruled_out")};
}

Json state_json(const Exploration& exploration) {
  Json trials = Json::array();
  for (const auto& [key, trial] : exploration.trials) trials.push_back(trial_json(key, trial));
  return {{"tried", exploration.tried}, {"trials", trials}};
}

Exploration exploration_in(const Json& index) {
  Exploration exploration{.tried = index.at("state").at("tried")};
  for (const auto& trial : index.at("state").at("trials"))
    exploration.trials[{trial.at("route").get<Route>(), trial.at("with_then").get<bool>()}] =
        trial_in(trial);
  for (const auto* list : {"finds", "did_not_repeat"}) {
    for (const auto& find : index.at(list)) exploration.finds.push_back(find_in(find));
  }
  return exploration;
}

/// The state is trusted only as gdrlab wrote it, since its numbers index the plan.
std::string seal_of(const std::string& subject, const Json& index) {
  return Digest()
      .field(subject)
      .field(index.at("state").dump())
      .field(index.at("finds").dump())
      .field(index.at("did_not_repeat").dump())
      .finish();
}

}  // namespace

Folder::Folder(fs::path root, std::string subject)
    : root_(std::move(root)), subject_(std::move(subject)) {
  try {
    if (!lock_.emplace(root_ / ".gdrlab.lock").try_lock(FileLock::Mode::exclusive))
      throw InputError(fmt::format(
          "another run is writing to {}. Choose another folder with --out.", root_.string()));
    if (!holds_nothing(root_ / index_file)) {
      take_over();
      return;
    }
    for (const auto* name : {"found", "logs", "report.html"}) {
      if (fs::exists(root_ / name)) {
        throw InputError(fmt::format(
            "{} is there already, and is not of an exploration. Choose another folder with --out.",
            (root_ / name).string()));
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot write to {}: {}. Choose another folder with --out.",
                                 root_.string(), error.code().message()));
  } catch (const nlohmann::json::exception&) {
    refuse_to_overwrite(root_ / index_file, "--out");
  }
}

void Folder::take_over() {
  const auto shallow = [](int depth, auto /*event*/, auto& /*value*/) { return depth < 16; };
  const Json index = Json::parse(read_input(root_ / index_file, index_limit), shallow);
  found_ = index.at("checksums").get<std::map<std::string, std::string>>();
  if (!index.at("complete") && index.at("seal") == seal_of(subject_, index)) {
    so_far_ = exploration_in(index);
  } else {
    clear();
  }
}

void Folder::clear() {
  const std::vector<fs::path> files = list_folder(root_ / "found");
  for (const auto& file : files) {
    const auto written = found_.find(file.filename());
    if (written == found_.end() || written->second != sha256_of_file(file)) {
      throw InputError(
          fmt::format("{} is not as the last exploration left it. Move it, or choose another "
                      "folder with --out.",
                      file.string()));
    }
  }
  for (const auto& file : files) fs::remove(file);
  remove_tree(logs());
  found_.clear();
}

void Folder::add_found(const std::string& name, const std::string& text) {
  write_file(root_ / "found" / name, text);
  found_[name] = Digest().update(text).finish();
}

void Folder::save(const Exploration& exploration, const Plan& plan) {
  const auto& [routes, pairs, triples] = exploration.coverage;
  Json index{{"format", 1},
             {"summary", plan.start.summary},
             {"complete", exploration.is_complete},
             {"routes_possible", routes.all},
             {"routes_tried", exploration.tried.size()},
             {"routes_settled", routes.done},
             {"pairs_possible", pairs.all},
             {"pairs_covered", pairs.done},
             {"triples_possible", triples.all},
             {"triples_covered", triples.done},
             {"finds", Json::array()},
             {"did_not_repeat", Json::array()},
             {"checksums", found_},
             {"state", state_json(exploration)}};
  for (const auto& find : exploration.finds)
    index[find.is_confirmed ? "finds" : "did_not_repeat"].push_back(find_json(find, plan));
  index["seal"] = seal_of(subject_, index);
  replace_file(root_ / index_file, index.dump(1) + "\n");
  replace_file(root_ / "report.html", page_of(exploration, plan));
}

}  // namespace gdrlab::explore
