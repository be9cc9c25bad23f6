#pragma once

#include <map>

#include "framework/datapath/rails.h"
#include "framework/testbed/fleet.h"

namespace gdrlab {

enum class PairOutcome { passed, failed, skipped, error };

std::string name_of(PairOutcome outcome);

struct PairResult {
  std::string from;
  std::string to;
  PairOutcome outcome = PairOutcome::error;
  std::string message;
  RailFailure::Adapters failed_rails;  ///< Only if other rails of the pair worked.
  std::size_t rails_held = 0;
};

using PairTest = std::function<PairResult(const std::string& from, const std::string& to)>;

/// Writes from one node's GPU memory to the other's, on every rail.
PairResult try_pair(Fleet& fleet, const std::string& from, const std::string& to);

struct RingResult {
  std::vector<PairResult> pairs;
  std::map<std::string, Strings> blamed;  ///< The evidence against each bad node.
};

/// Has each node send to the next, so that all send and receive once. Each end of a pair that fails
/// is then tried with a node that is known to work, and blamed if that fails too.
RingResult test_ring(const Strings& nodes, std::size_t width, const PairTest& test);

}  // namespace gdrlab
