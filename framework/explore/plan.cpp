#include "framework/explore/plan.h"

#include <fmt/core.h>

#include "framework/base/resources.h"
#include "framework/diagnosis/capture/machine_file.h"
#include "framework/scenario/step_reader.h"
#include "framework/scenario/verb.h"

namespace gdrlab::explore {
namespace {

constexpr std::size_t most_actions = 8;

fs::path file_of(const std::string& name_or_file) {
  if (fs::exists(name_or_file) && !fs::is_directory(name_or_file)) return name_or_file;
  Strings names;
  for (const auto& file : list_folder(data_path("framework/explore/plans"))) {
    if (file.stem() == name_or_file) return file;
    names.push_back(file.stem());
  }
  throw InputError(fmt::format("'{}' is no file and no plan that ships.{} Those are: {}.",
                               name_or_file, suggestion(name_or_file, names), join(names, ", ")));
}

std::vector<Yaml> setup_items(const Yaml& list, const Fragments& fragments) {
  return list.is_text() ? std::vector{list} : fragments.items_of(list);
}

/// A find's flow lies in another folder, and names each step that can break.
void check_repeatable(const std::vector<Yaml>& items, bool is_setup) {
  for (const auto& item : items) {
    if (item.is_map() && item.find("copy"))
      item.fail("a plan copies no file. Write the file in a 'run' step.");
    if (!is_setup && item.is_text() && includes(expanding_verbs(), item.text()))
      item.fail(fmt::format("'{}' belongs under 'given' or 'peer'", item.text()));
  }
}

std::vector<WrittenSteps> actions_in(const Yaml& list, const Fragments& fragments) {
  std::vector<WrittenSteps> actions;
  for (const auto& action : list.items()) {
    if (actions.size() == most_actions)
      action.fail(fmt::format(
          "a plan has at most {} actions. Join some in a fragment, or move them to 'given'.",
          most_actions));
    const std::vector<Yaml> items = fragments.expanded({action});
    if (items.empty()) action.fail("this action has no step");
    check_repeatable(items, false);
    actions.push_back({StepReader::setup(items), items});
    if (std::ranges::any_of(actions.back().steps, &Step::is_premise))
      action.fail("'absent' belongs under 'given' or 'then'");
  }
  if (actions.empty()) list.fail("a plan needs at least one action");
  return actions;
}

}  // namespace

Plan Plan::load(const std::string& name_or_file, const Fragments& fragments) {
  const fs::path file = file_of(name_or_file);
  const Yaml yaml = Yaml::load(file);
  yaml.allow_keys({"summary", "machine", "peer", "given", "actions", "then"});
  const StepReader reader(fragments, yaml.find("peer").has_value());

  Plan plan{{.id = "explore/" + file.stem().string(), .summary = trim(nonblank(yaml["summary"]))},
            actions_in(yaml["actions"], fragments)};
  if (const auto machine = yaml.find("machine")) plan.start.machine = find_machine(*machine);
  if (const auto given = yaml.find("given")) {
    plan.start.given = reader.setup(*given);
    check_repeatable(plan.given = setup_items(*given, fragments), true);
  }
  if (const auto peer = yaml.find("peer")) {
    plan.start.peer = reader.setup(*peer);
    check_repeatable(plan.peer.emplace(setup_items(*peer, fragments)), true);
  }
  WrittenSteps& then = plan.parts.emplace_back();
  if (const auto list = yaml.find("then")) then = {reader.steps(*list), fragments.items_of(*list)};
  check_repeatable(then.items, false);
  return plan;
}

std::string Plan::label(std::size_t action) const {
  Strings labels;
  for (const auto& step : parts.at(action).steps)
    labels.push_back(step.id.empty() ? lines(step.description).at(0) : step.id);
  return join(labels, " and ");
}

std::string Plan::describe(const Route& route) const {
  Strings labels;
  for (const std::size_t action : route) labels.push_back(label(action));
  return labels.empty() ? "no action" : join(labels, "; ");
}

}  // namespace gdrlab::explore
