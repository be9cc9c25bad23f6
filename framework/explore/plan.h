#pragma once

#include "framework/explore/routes.h"
#include "framework/scenario/fragments.h"
#include "framework/scenario/scenario.h"

namespace gdrlab::explore {

/// Steps as their file has them, with every fragment in place. A find's flow repeats them.
struct WrittenSteps {
  Steps steps;
  std::vector<Yaml> items;  ///< One for each step.
};

/// Actions to try in any order, as docs/explore.md describes them.
struct Plan {
  /// Takes a file, or the name of a plan that ships. Throws InputError.
  static Plan load(const std::string& name_or_file,
                   const Fragments& fragments = Fragments::built_in());

  /// The number that stands for `then` among those of the actions.
  [[nodiscard]] std::size_t then_part() const { return parts.size() - 1; }
  [[nodiscard]] std::size_t action_count() const { return parts.size() - 1; }

  [[nodiscard]] std::string label(std::size_t action) const;
  [[nodiscard]] std::string describe(const Route& route) const;

  Scenario start;                   ///< The machine and the set-up of every route.
  std::vector<WrittenSteps> parts;  ///< The actions, and last `then`.
  std::vector<Yaml> given;
  std::optional<std::vector<Yaml>> peer;
};

}  // namespace gdrlab::explore
