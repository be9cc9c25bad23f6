#pragma once

#include "framework/scenario/step.h"

namespace gdrlab {

/// Breaks if the twin has a fault that the node is known not to have, or lacks one of the node's
/// that a guest can have. Its message shows every other difference too.
Step same_findings_as(std::shared_ptr<const Facts> node);

/// The causes among these findings that lie in the hardware's health or history.
Strings faults_of_silicon(const Diagnosis& diagnosis);

}  // namespace gdrlab
