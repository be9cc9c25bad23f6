#include "framework/runner/selection.h"

#include <algorithm>
#include <set>

#include "framework/base/errors.h"
#include "framework/steps/steps.h"

namespace gdrlab {

Scenario install_and_purge(const std::string& package) {
  return {.id = "package/" + package,
          .summary = package + " installs and purges",
          .when = {steps::install({package})},
          .then = {steps::purge({package})}};
}

std::vector<Scenario> scenarios_for(Involvement& involvement,
                                    const std::vector<Scenario>& catalogue) {
  using Names = Involvement::Names;
  const Names in_the_image = involvement.in_image();
  Names covered = in_the_image;
  std::vector<Scenario> chosen;
  for (const auto& scenario : catalogue) {
    bool involved = !in_the_image.empty();
    for (const auto* part : {&scenario.given, &scenario.when, &scenario.then}) {
      for (const auto& step : *part) {
        if (step.packages.empty()) continue;
        // A candidate may be why the packages cannot be installed, so run the scenario to show it.
        const auto names = involvement.with(step, scenario);
        involved = involved || !names || !names->empty();
        if (names) covered.insert(names->begin(), names->end());
      }
    }
    if (involved) chosen.push_back(scenario);
  }

  // Of the uncovered candidates, take first those that pull in the most other candidates.
  std::vector<std::pair<std::string, Names>> rest;
  for (const auto& candidate : involvement.candidates()) {
    const std::string& name = candidate.record.name;
    if (!covered.contains(name))
      rest.emplace_back(name, involvement.with({name}, false).value_or(Names{}));
  }
  std::ranges::stable_sort(rest, std::greater{},
                           [](const auto& each) { return each.second.size(); });
  for (const auto& [name, brought] : rest) {
    if (covered.contains(name)) continue;
    chosen.push_back(install_and_purge(name));
    covered.insert(brought.begin(), brought.end());
  }
  return chosen;
}

}  // namespace gdrlab
