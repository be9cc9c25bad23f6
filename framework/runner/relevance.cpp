#include "framework/runner/relevance.h"

#include <fmt/core.h>

namespace gdrlab {
namespace {

/// Where a scenario meets a candidate.
struct Contact {
  bool in_setup = false;
  bool installed = false;  ///< By a step under test.
  bool removed = false;    ///< Likewise.
};

std::map<std::string, Contact> contacts_of(const Scenario& scenario, Involvement& involvement) {
  std::map<std::string, Contact> contacts;
  for (const auto& name : involvement.in_image()) contacts[name] = {};
  for (const auto& step : scenario.given) {
    for (const auto& name : involvement.of(step, scenario)) contacts[name].in_setup = true;
  }
  for (const auto* part : {&scenario.when, &scenario.then}) {
    for (const auto& step : *part) {
      for (const auto& name : involvement.of(step, scenario)) contacts[name].installed = true;
      if (step.effect != PackageEffect::purges) continue;
      for (const auto& name : involvement.of({.packages = step.unwanted}, scenario)) {
        if (contacts.contains(name)) contacts[name].removed = true;
      }
    }
  }
  return contacts;
}

Relevance judge(const std::string& name, const Contact& contact, const Strings& changed,
                const Strings& exercised) {
  const auto has_changed = [&](const Strings& files) {
    return std::ranges::find_first_of(changed, files) != changed.end();
  };
  Strings paths = exercised;
  std::erase_if(paths, [](const auto& pattern) { return !pattern.starts_with("/"); });
  for (const auto& path : changed) {
    if (any_glob_matches(paths, path)) return {100, "it exercises " + path};
  }
  if (contact.removed && has_changed({"DEBIAN/prerm", "DEBIAN/postrm"}))
    return {100, fmt::format("it runs the changed removal scripts of {}", name)};
  if (any_glob_matches(exercised, name)) return {30, "it exercises " + name};
  if (contact.installed &&
      has_changed({"DEBIAN/preinst", "DEBIAN/postinst", "DEBIAN/triggers", "DEBIAN/control"}))
    return {12, fmt::format("it installs {}, whose scripts or relations have changed", name)};
  if (contact.installed) return {4, "it installs " + name};
  if (contact.in_setup) return {1, "its set-up installs " + name};
  return {0.2, "its image has " + name};
}

}  // namespace

std::map<std::string, Relevance> relevance_of(const Scenario& scenario, Involvement& involvement,
                                              const Differences& differences) {
  std::map<std::string, Relevance> all;
  for (const auto& [name, contact] : contacts_of(scenario, involvement)) {
    const auto known = differences.find(name);
    all[name] = judge(name, contact, known == differences.end() ? Strings{} : known->second,
                      scenario.exercises);
    // Most packages of an upload are the archive's, under a new version.
    if (known != differences.end() && known->second.empty()) all[name].weight /= 50;
  }
  return all;
}

}  // namespace gdrlab
