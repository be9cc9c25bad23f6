#include "framework/runner/involvement.h"

#include "framework/base/errors.h"

namespace gdrlab {

Strings Involvement::packages_of(const Step& step, const Scenario& scenario) const {
  if (step.packages.empty()) return {};
  return roles_.with_driver(scenario.variant.driver).packages(step.packages);
}

const std::optional<Involvement::Names>& Involvement::with(const Strings& packages,
                                                           bool with_recommends) {
  const auto [known, is_new] = known_.try_emplace({packages, with_recommends});
  if (!is_new) return known->second;
  try {
    const Strings all = candidates_.empty() ? Strings{} : closure_(packages, with_recommends);
    known->second.emplace();
    for (const auto& candidate : candidates_) {
      if (includes(all, candidate.record.name)) known->second->insert(candidate.record.name);
    }
  } catch (const StepFailure&) {
  }
  return known->second;
}

std::optional<Involvement::Names> Involvement::with(const Step& step, const Scenario& scenario) {
  Strings packages = packages_of(step, scenario);
  std::optional<Names> names = with(packages, step.with_recommends);
  if (!names || names->empty() || step.with_recommends) return names;
  for (const auto& given : scenario.given)
    packages = concatenated(packages, packages_of(given, scenario));
  if (const auto& together = with(packages, false))
    std::erase_if(*names, [&](const auto& name) { return !together->contains(name); });
  return names;
}

Involvement::Names Involvement::of(const Step& step, const Scenario& scenario) {
  const Strings packages = packages_of(step, scenario);
  if (packages.empty()) return {};
  const std::optional<Names> brought = with(step, scenario);
  const Names replaced = in_image();
  Names names;
  for (const auto& [file, record, control] : candidates_) {
    const bool is_new =
        !replaced.contains(record.name) || includes(names_on_node(packages), record.name);
    if (!brought || (brought->contains(record.name) && is_new)) names.insert(record.name);
  }
  return names;
}

}  // namespace gdrlab
