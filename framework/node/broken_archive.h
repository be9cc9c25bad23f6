#pragma once

#include "framework/support/errors.h"

namespace gdrlab {

/// A package of the distribution's own did not install during set-up. That is a fact about the
/// software, where any other failure of a set-up step may be a fixture's.
class BrokenArchive : public StepFailure {
 public:
  using StepFailure::StepFailure;
};

}  // namespace gdrlab
