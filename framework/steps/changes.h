#pragma once

#include "framework/scenario/step.h"

namespace gdrlab::steps {

Step mark_changes();
Step show_changes();

/// The node's packages at the mark, and a line for each difference since, the kernel and the loaded
/// driver included.
PackageVersions marked_packages(Node& node);
Strings changes_since_mark(StepContext& context);

}  // namespace gdrlab::steps
