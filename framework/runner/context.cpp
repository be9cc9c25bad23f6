#include "framework/runner/context.h"

#include "framework/base/resources.h"

namespace gdrlab {

Origin origin_of(const UserPackages& packages) {
  return packages.candidates.empty() && packages.repositories.empty() ? Origin::archive
                                                                      : Origin::candidate;
}

RoleTable roles_for(const Backend& backend, const std::vector<Scenario>& scenarios) {
  const std::string name = backend.distribution();
  const fs::path built_in = data_path("framework/packages/roles") / (name + ".yaml");
  RoleTable roles = RoleTable::load(backend.role_table().value_or(built_in), name);
  for (const auto& scenario : scenarios)
    check_variables(scenario, roles.with_driver(scenario.variant.driver));
  return roles;
}

std::optional<std::string> unmet_needs(const Backend& backend, const Scenario& scenario) {
  const Capabilities available = backend.capabilities(scenario.machine);
  Strings missing;
  for (const Capability need :
       backend.finds_nodes_set_up() ? needs_beyond_setup(scenario) : needs_of(scenario)) {
    if (available.contains(need)) continue;
    const std::string why = backend.why_not(need);
    missing.push_back(name_of(need) + (why.empty() ? "" : " (" + why + ")"));
  }
  if (missing.empty()) return std::nullopt;
  return "it requires what this testbed lacks: " + join(missing, ", ");
}

}  // namespace gdrlab
