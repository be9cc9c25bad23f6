#pragma once

#include <string>

namespace gdrlab::explore {

/// The part of a broken step's output that names the failure, and should be the same in the next
/// run.
std::string symptom_in(const std::string& output);

}  // namespace gdrlab::explore
