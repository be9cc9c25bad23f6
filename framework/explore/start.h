#pragma once

#include "framework/diagnosis/diagnosis.h"
#include "framework/packages/package_name.h"

namespace gdrlab::explore {

/// The node after the plan's set-up, and before any action.
struct Start {
  Diagnosis diagnosis;
  std::string kernel;
  PackageVersions packages;
};

}  // namespace gdrlab::explore
