#pragma once

#include <optional>
#include <string>

#include "framework/machine/profile.h"
#include "framework/scenario/step.h"
#include "framework/testbed/variant.h"

namespace gdrlab {

/// A way in which a scenario is known to break, and the cure. Step indices count the `when` steps
/// and then the `then` steps.
struct KnownBreakage {
  std::size_t at = 0;
  std::string symptom;    ///< Text that the node prints as it breaks.
  std::string cause;      ///< What the diagnosis must rank first. Empty if it is not known.
  Strings distributions;  ///< Where it is known. Empty means everywhere.

  /// Repairs the node in place; the scenario goes on from step `resume`. An empty remedy claims
  /// that a second try works.
  std::optional<Steps> remedy;
  std::size_t resume = 0;
  std::optional<Steps> instead;  ///< Or: restart from `given`, with these steps as `when`.

  [[nodiscard]] bool has_cure() const { return instead || remedy; }
  [[nodiscard]] bool applies_to(const std::string& distribution, const std::string& release) const;
};

/// States behaviour that users want. It names no backend.
struct Scenario {
  std::string id;  ///< "suite/name"
  std::string summary;
  std::string reference;
  /// What the scenario cannot show with stand-ins. Added to its result if any stand-in was used.
  std::string emulated;
  Strings tags;
  std::string machine = default_machine;
  Capabilities requirements;  ///< Beyond those that its steps imply.

  Steps given;                ///< Set-up, whose end state a backend may have saved.
  std::optional<Steps> peer;  ///< The set-up of a second node, if there is one.
  Steps when;                 ///< What is under test. Always executed.
  Steps then;
  std::optional<KnownBreakage> known_breakage;
  Strings stand_ins;  ///< The stand-ins that its own steps use, on any testbed.
  /// The stand-ins that produce its known or injected fault. Empty if real software produces it.
  std::optional<Strings> modelled_by;
  /// Globs over what it tests most directly: packages' names, and paths of their files.
  Strings exercises;
  Variant variant;
};

/// Everything that the scenario needs of a testbed.
Capabilities needs_of(const Scenario& scenario);

/// Like needs_of(), without what only the set-up needs.
Capabilities needs_beyond_setup(Scenario scenario);

/// Throws InputError if the scenario uses a variable or a role that the distribution lacks.
void check_variables(const Scenario& scenario, const RoleTable& distribution);

}  // namespace gdrlab
