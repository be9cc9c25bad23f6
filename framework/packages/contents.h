#pragma once

#include "framework/base/files.h"
#include "framework/base/text.h"

namespace gdrlab {

/// Unpacks a .deb into a new folder, with its control files in DEBIAN/ there.
void unpack_package(const fs::path& deb, const fs::path& folder);

/// What two builds of a package do differently: the paths of the files that differ or are in only
/// one, and control files such as "DEBIAN/postinst". "DEBIAN/control" stands for the relations to
/// other packages. Documentation does not count, and neither does the package's own version.
Strings differences_between(const fs::path& deb, const fs::path& other);

}  // namespace gdrlab
