#pragma once

#include "framework/base/files.h"

// gdrlab overwrites only its own files, which it recognises by their contents.
namespace gdrlab {

enum class Written { results, junit, page, summary, metrics };

/// Whether writing there would lose nothing: the file is missing, empty, or special, as a pipe is.
bool holds_nothing(const fs::path& file);

/// Whether gdrlab wrote it, as a file of that kind.
bool is_own(const fs::path& file, Written kind);

/// Throws InputError for a file that gdrlab did not write. `option` is the command-line option that
/// named the file or its folder.
[[noreturn]] void refuse_to_overwrite(const fs::path& file, const std::string& option);

}  // namespace gdrlab
