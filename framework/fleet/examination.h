#pragma once

#include "framework/base/exit_status.h"
#include "framework/diagnosis/draining.h"
#include "framework/fleet/pairs.h"

namespace gdrlab {

struct NodeReport {
  std::string name;
  std::optional<std::string> problem;  ///< Why it could not be examined, or drained.
  ByName<std::string> traits;          ///< What should be the same across a fleet.
  Diagnosis diagnosis{.examined = false};
  bool drained = false;
  bool resumed = false;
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
  /// The wait before a node is examined again, to confirm a fault before draining it.
  std::chrono::seconds pause = time_to_recover;
  Expectation expected;  ///< Its baseline replaces the fleet's own, and what it accepts is added.
  /// If set, it gets each node's survey, on any thread.
  std::function<void(const std::string& name, const Survey&)> keep;
};

/// A problem with one node does not affect the results of the others.
FleetReport examine(Fleet& fleet, const Examination& examination);

/// Nodes whose reports are identical, including the evidence.
struct NodeGroup {
  Strings names;
  const NodeReport* first;
};

/// The largest first.
std::vector<NodeGroup> groups_of(const FleetReport& report);

/// With `strict`, what is unknown is a failure. A fleet is green only if every node was examined.
ExitStatus exit_status(const Diagnosis& diagnosis, bool strict);
ExitStatus exit_status(const FleetReport& report, bool strict);

}  // namespace gdrlab
