#pragma once

#include <functional>

#include "framework/diagnosis/diagnosis.h"

namespace gdrlab {

/// The reason to drain the node, if any: the root cause of the most urgent `certain` error that
/// calls for a drain. While the node is not settled, only causes marked at-once count.
std::optional<std::string> reason_to_drain(const Diagnosis& diagnosis);

/// Time enough for a link to train and the subnet manager to sweep it, or for a service to restart.
constexpr std::chrono::seconds time_to_recover{10};

/// As reason_to_drain(), but an error that may be transient must still be there after the pause.
std::optional<std::string> lasting_reason_to_drain(const Diagnosis& diagnosis,
                                                   std::chrono::seconds pause,
                                                   const std::function<Diagnosis()>& look_again);

/// Whether gdrlab gave this reason for a drain.
bool is_own_reason(const std::string& reason);

/// Whether the node was examined while settled, and has no error.
bool is_clean(const Diagnosis& diagnosis);

/// Whether a node that was drained for `reason` may take jobs again: the reason is one of gdrlab's,
/// its cause has been checked and is gone, and the node is clean.
bool may_resume(const Diagnosis& diagnosis, const std::string& reason);

}  // namespace gdrlab
