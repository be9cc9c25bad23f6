#include "framework/scenario/flow.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "framework/diagnosis/capture/machine_file.h"
#include "framework/diagnosis/causes.h"
#include "framework/scenario/step_reader.h"
#include "framework/scenario/verb.h"

namespace gdrlab {
namespace {

std::size_t find_step(const Yaml& reference, const Scenario& scenario) {
  Strings names;
  for (const auto* part : {&scenario.when, &scenario.then}) {
    for (const auto& step : *part) names.push_back(step.name);
  }
  const std::string name = reference.one_of(names, "step");
  if (std::ranges::count(names, name) > 1) {
    reference.fail(
        fmt::format("several steps are called '{}'. Give the one you mean an 'id'.", name));
  }
  return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
}

Strings stand_ins_in(const Yaml& list) {
  Strings names;
  for (const auto& item : list.name_items())
    names.push_back(item.one_of(stand_in_names(), "stand-in"));
  return names;
}

/// "debian", or one of its releases, as in "debian/trixie".
std::string parse_distribution(const Yaml& item) {
  std::string name;
  const bool has_release =
      RE2::FullMatch(item.text(), "([a-z]+)/[a-z]+", &name) && includes(RoleTable::names(), name);
  return has_release ? item.text() : item.one_of(RoleTable::names(), "distribution");
}

KnownBreakage parse_breakage(const Yaml& yaml, const Scenario& scenario, const StepReader& reader) {
  yaml.allow_keys({"at", "symptom", "cause", "distributions", "remedy", "resume", "instead"});
  KnownBreakage breakage{.at = find_step(yaml["at"], scenario),
                         .symptom = trim(nonblank(yaml["symptom"]))};
  if (const auto cause = yaml.find("cause"))
    breakage.cause = cause->one_of(Causes::known().ids(), "cause");
  if (const auto where = yaml.find("distributions")) {
    for (const auto& item : where->name_items())
      breakage.distributions.push_back(parse_distribution(item));
  }

  const auto remedy = yaml.find("remedy");
  const auto instead = yaml.find("instead");
  if (remedy && instead) yaml.fail("give either 'remedy' or 'instead'");
  if (remedy) breakage.remedy = reader.steps(*remedy);
  if (instead) breakage.instead = reader.steps(*instead);

  breakage.resume = breakage.at;
  if (const auto resume = yaml.find("resume")) {
    if (!remedy) resume->fail("'resume' goes with 'remedy'; 'instead' always starts afresh");
    breakage.resume = find_step(*resume, scenario);
    if (breakage.resume > breakage.at) resume->fail("this would skip the step that broke");
  }
  return breakage;
}

}  // namespace

Scenario load_flow(const std::filesystem::path& file, const std::string& id,
                   const Fragments& fragments) {
  const Yaml flow = Yaml::load(file);
  flow.allow_keys({"summary", "reference", "emulated", "tags", "machine", "requires", "peer",
                   "given", "when", "then", "known_breakage", "stand_ins", "fault_from",
                   "exercises", "driver"});

  Scenario scenario{.id = id, .summary = trim(nonblank(flow["summary"]))};
  if (const auto value = flow.find("reference")) scenario.reference = value->text();
  if (const auto value = flow.find("emulated")) scenario.emulated = trim(value->text());
  if (const auto value = flow.find("tags")) scenario.tags = value->names();
  if (const auto value = flow.find("exercises")) scenario.exercises = value->names();
  if (const auto value = flow.find("machine")) scenario.machine = find_machine(*value);
  if (const auto value = flow.find("driver")) scenario.variant.driver = nonblank(*value);
  if (const auto value = flow.find("stand_ins")) scenario.stand_ins = stand_ins_in(*value);
  if (const auto value = flow.find("fault_from"))
    scenario.modelled_by = value->names() == Strings{"real"} ? Strings{} : stand_ins_in(*value);
  if (const auto value = flow.find("requires")) {
    for (const auto& item : value->name_items()) {
      scenario.requirements.insert(
          capability_named(item.one_of(capability_names(), "requirement")));
    }
  }
  const StepReader reader(fragments, flow.find("peer").has_value());
  if (const auto value = flow.find("peer")) scenario.peer = reader.setup(*value);
  if (const auto value = flow.find("given")) scenario.given = reader.setup(*value);

  if (const auto value = flow.find("when")) scenario.when = reader.steps(*value);
  scenario.then = reader.steps(flow["then"]);
  if (scenario.then.empty()) flow["then"].fail("a flow must expect something");

  if (const auto value = flow.find("known_breakage")) {
    scenario.known_breakage = parse_breakage(*value, scenario, reader);
  }
  return scenario;
}

}  // namespace gdrlab
