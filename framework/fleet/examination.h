#pragma once

#include "framework/fleet/pairs.h"
#include "framework/run/result.h"

namespace gdrlab {

struct NodeReport {
  std::string name;
  std::optional<std::string> problem;         ///< Why it could not be examined, or drained.
  std::map<std::string, std::string> traits;  ///< What should be the same across a fleet.
  Diagnosis diagnosis{.examined = false};
  bool drained = false;
};

struct FleetReport {
  std::vector<NodeReport> nodes;
  std::vector<PairResult> pairs;
};

struct Examination {
  Strings nodes;
  std::chrono::seconds timeout = 20s;  ///< For each topic of a node's survey.
  bool pairs = false;
  bool drain = false;
};

/// What goes wrong with one node costs no other its result.
FleetReport examine(Fleet& fleet, const Examination& examination);

/// The reason with which to drain a node: its first error, if it has one.
std::optional<std::string> reason_to_drain(const Diagnosis& diagnosis);

/// Nodes that have the same traits and the same causes.
struct NodeGroup {
  Strings names;
  const NodeReport* first;
};

/// The largest first.
std::vector<NodeGroup> groups_of(const FleetReport& report);

/// With `strict`, what is unknown is a failure.
ExitStatus exit_status(const Diagnosis& diagnosis, bool strict);
ExitStatus exit_status(const FleetReport& report, bool strict);

}  // namespace gdrlab
