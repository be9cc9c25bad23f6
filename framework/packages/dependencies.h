#pragma once

#include <map>
#include <set>

#include "framework/base/text.h"
#include "framework/packages/relations.h"

namespace gdrlab {

/// Follows packages' dependencies by name. Unlike apt, it knows no versions, conflicts or
/// recommendations.
class Dependencies {
 public:
  using Names = std::set<std::string>;

  void add(const Paragraph& package);

  /// `installed` with `wanted` and all that those need. Of alternatives that are not there yet, it
  /// takes the first that it knows.
  [[nodiscard]] Names closure(const Strings& wanted, Names installed = {}) const;

 private:
  /// The known packages that would satisfy a clause, the preferred one first.
  [[nodiscard]] Strings choices_for(const Clause& clause) const;

  std::map<std::string, std::vector<Clause>> depends_;
  std::map<std::string, Strings> providers_;
};

}  // namespace gdrlab
