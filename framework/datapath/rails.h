#pragma once

#include "framework/base/errors.h"
#include "framework/node/node.h"

namespace gdrlab {

/// The work failed on some of a node's rails.
class RailFailure : public StepFailure {
 public:
  using Adapters =
      std::vector<std::pair<std::string, std::string>>;  ///< The node's and the peer's.

  RailFailure(const StepFailure& failure, Adapters its_failed, std::size_t its_held)
      : StepFailure(failure), failed(std::move(its_failed)), held(its_held) {}

  Adapters failed;
  std::size_t held;
};

/// Calls `work` for each rail of the node, paired with the peer's rail of the same index (wrapping
/// around if the peer has fewer). Each node that `work` receives shows only that rail's GPU, and
/// has the rail's addresses as its own. If either node has no rails, `work` is called once
/// with the nodes unchanged.
///
/// Tries every rail, then throws one RailFailure for all that failed, or else a skip for any that
/// could not be tested. Returns the remarks from `work`, one line for each rail.
std::string for_each_rail(Node& node, Node& peer,
                          const std::function<std::string(Node&, Node&)>& work);

/// As for_each_rail(), but only on the first testable rail. For tests where any rail will do.
std::string for_one_rail(Node& node, Node& peer,
                         const std::function<std::string(Node&, Node&)>& work);

}  // namespace gdrlab
