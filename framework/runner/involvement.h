#pragma once

#include <map>

#include "framework/scenario/scenario.h"
#include "framework/testbed/backend.h"

namespace gdrlab {

/// Finds, and caches, which candidates a node gets.
class Involvement {
 public:
  using Names = std::set<std::string>;

  Involvement(Candidates candidates, RoleTable roles, Closure closure)
      : candidates_(std::move(candidates)),
        roles_(std::move(roles)),
        closure_(std::move(closure)) {}

  [[nodiscard]] const Candidates& candidates() const { return candidates_; }

  /// The packages that a step of this scenario names, with its roles replaced.
  [[nodiscard]] Strings packages_of(const Step& step, const Scenario& scenario) const;

  /// Those that a node has once it has these packages. Unset if it cannot install them.
  const std::optional<Names>& with(const Strings& packages, bool with_recommends);

  /// The same for a step's packages, less any alternative that the scenario's set-up makes
  /// needless.
  std::optional<Names> with(const Step& step, const Scenario& scenario);

  /// Those that replace packages of the image.
  Names in_image() { return with({}, false).value_or(Names{}); }

  /// Those that a step installs, or names. If it cannot install its packages, any candidate may be
  /// the reason, so all count.
  Names of(const Step& step, const Scenario& scenario);

 private:
  Candidates candidates_;
  RoleTable roles_;
  Closure closure_;
  std::map<std::pair<Strings, bool>, std::optional<Names>> known_;
};

}  // namespace gdrlab
