#pragma once

#include "framework/support/files.h"

namespace gdrlab::vm {

/// Writes what a zstd file holds to a file or a socket.
void unpack_zstd(const fs::path& file, const UniqueFd& to);

}  // namespace gdrlab::vm
