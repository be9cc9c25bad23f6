#include "framework/packages/dependencies.h"

namespace gdrlab {

void Dependencies::add(const Paragraph& package) {
  const std::string name = package.field("Package");
  depends_[name] = dependencies_of(package);
  for (const auto& clause : clauses_in(package.field("Provides"))) {
    for (const auto& provided : clause) providers_[provided.name].push_back(name);
  }
}

Strings Dependencies::choices_for(const Clause& clause) const {
  Strings choices;
  for (const auto& [name, comparison, version] : clause) {
    if (depends_.contains(name)) choices.push_back(name);
    if (providers_.contains(name)) choices = concatenated(choices, providers_.at(name));
  }
  return choices;
}

Dependencies::Names Dependencies::closure(const Strings& wanted, Names installed) const {
  installed.insert(wanted.begin(), wanted.end());
  const auto is_there = [&](const auto& name) { return installed.contains(name); };
  for (Strings pending = wanted; !pending.empty();) {
    const auto package = depends_.find(pending.back());
    pending.pop_back();
    if (package == depends_.end()) continue;
    for (const auto& clause : package->second) {
      const Strings choices = choices_for(clause);
      if (choices.empty() || std::ranges::any_of(choices, is_there)) continue;
      installed.insert(choices[0]);
      pending.push_back(choices[0]);
    }
  }
  return installed;
}

}  // namespace gdrlab
