#pragma once

#include "framework/scenario/scenario.h"

namespace gdrlab {

/// The scenario that --driver and --kernel run unless others are chosen.
inline constexpr auto matrix_scenario = "install/driver-loads";

/// Each scenario once for each combination of a driver series and a kernel. Either list may be
/// empty. A kernel is a source, such as "backports", or a release, such as "6.1.0-50". Throws
/// InputError.
std::vector<Scenario> variants_of(const std::vector<Scenario>& scenarios, const Strings& drivers,
                                  const Strings& kernels);

}  // namespace gdrlab
