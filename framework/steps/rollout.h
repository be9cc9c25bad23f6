#pragma once

#include "framework/scenario/scenario.h"

namespace gdrlab {

inline constexpr auto rollout_id = "upgrade/rollout";

/// Moves a node to these targets, which Move::to() describes, and back, with checks after each
/// half. With no target it upgrades everything, and takes only the driver back.
Scenario rollout(const Strings& targets = {});

}  // namespace gdrlab
