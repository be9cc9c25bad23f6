#include "framework/scenario/verb.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace gdrlab {
namespace {

std::map<std::string, Verb>& verbs_by_name() {
  static std::map<std::string, Verb> verbs;
  return verbs;
}

template <typename Function>
Strings verbs_with(Function Verb::*function) {
  Strings names;
  for (const auto& [name, verb] : verbs_by_name()) {
    if (verb.*function != nullptr) names.push_back(name);
  }
  return names;
}

}  // namespace

Verb::Registration::Registration(Verb verb) {
  const std::string name = verb.name;
  verbs_by_name().emplace(name, std::move(verb));
}

const Verb& Verb::named(std::string_view name) { return verbs_by_name().at(std::string(name)); }

Step parse_step(const Yaml& item) {
  static const Strings names = verbs_with(&Verb::parse);
  if (!item.is_map()) {
    const Verb& verb = Verb::named(item.one_of(names, "step"));
    if (!verb.stands_alone) item.fail(fmt::format("write this as '{}: VALUE'", verb.name));
    return verb.parse(item, verb.name);
  }

  const auto entries = item.entries();
  const auto entry = std::ranges::find_if(
      entries, [](const auto& each) { return includes(names, each.first.text()); });
  if (entry == entries.end()) {
    for (const auto& [key, value] : entries) {
      if (!includes({"id", "on"}, key.text()))
        std::ignore = key.one_of(concatenated(names, {"use"}), "step");
    }
    item.fail("this step does nothing. Choose from: " + join(names, ", ") + ".");
  }

  const Verb& verb = Verb::named(entry->first.text());
  item.allow_keys(concatenated({verb.name, "id", "on"}, verb.options));
  Step step = verb.parse(item, verb.name);
  if (const auto on = item.find("on"); on && on->one_of({"node", "peer"}, "node") == "peer")
    step = on_peer(step);
  if (const auto id = item.find("id")) step.id = step.name = nonblank(*id);
  return step;
}

Strings expanding_verbs() { return verbs_with(&Verb::expand); }

std::string nonblank(const Yaml& value) {
  if (trim(value.text()).empty()) value.fail("this must not be empty");
  return value.text();
}

}  // namespace gdrlab
