#pragma once

#include "framework/results/result.h"
#include "framework/scenario/scenario.h"

namespace gdrlab {

/// How a guest gets a node's software and settings, as far as they can be had.
struct Imitation {
  Steps setup;
  std::vector<Likeness> table;
  Strings roles;             ///< Those that the set-up fills, such as "driver".
  bool has_peermem = false;  ///< Whether the set-up ends with it loaded.
};

/// The backend must be prepared. The node's system, packages and modules must be known.
Imitation imitate(const Facts& node, Backend& backend, const RoleTable& roles);

/// The codename of the node's release, or "". In an older bundle only Debian's kernels tell it.
std::string release_of(const Facts& node);

}  // namespace gdrlab
