#pragma once

#include "framework/fleet/record.h"

namespace gdrlab {

/// How the nodes differ, then each group of identical nodes with its findings, then the pairs.
std::string describe(const FleetReport& report);

/// What changed on which nodes, then each group of nodes with the faults that are new.
std::string describe(const FleetChange& change);

/// A line for each set of nodes with the same permissions, lease and quarantine state.
std::string describe_standings(const Fleet& fleet, const Strings& names);

/// For each trait, how many nodes have which value.
std::string describe_traits(const FleetReport& report);

}  // namespace gdrlab
