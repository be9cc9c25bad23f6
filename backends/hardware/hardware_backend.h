#pragma once

#include "framework/cli/cli.h"

namespace gdrlab::hardware {

/// Lends the nodes of an inventory, or this machine. Throws InputError for a bad option or
/// inventory.
std::unique_ptr<Backend> make_backend(const BackendOptions& options, Progress& progress);

}  // namespace gdrlab::hardware
