#pragma once

#include "framework/diagnosis/diagnosis.h"
#include "framework/machine/profile.h"

namespace gdrlab {

/// Throws UnknownFact.
DeviceCounts count_devices(const Facts& facts);

/// The devices of the machine profile that the node lacks, a line for each kind. Among adapters,
/// only rails count.
Strings missing_devices(const Facts& facts, const std::string& machine);

}  // namespace gdrlab
