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

Involvement::Names Involvement::of(const Step& step, const Scenario& scenario) {
  const Strings packages = packages_of(step, scenario);
  if (packages.empty()) return {};
  const std::optional<Names> brought = with(packages, step.with_recommends);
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
