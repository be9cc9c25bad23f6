#pragma once

#include "framework/packages/package_request.h"
#include "framework/packages/package_state.h"

namespace gdrlab {

/// A change that a site rolls out, in terms of the packages that one node has. So it does not
/// matter whether its modules are prebuilt or DKMS's, open or proprietary, the distribution's or
/// NVIDIA's.
struct Move {
  /// Each target is NAME=VERSION, where NAME is a package, or `driver`, `ofed` or `kernel`. With no
  /// target, everything is upgraded. Throws Unmet if the node lacks what is to move.
  static Move to(const Strings& targets, const PackageVersions& installed,
                 const PackageState& state);

  /// What undoes every difference between the two.
  static PackageRequest back(const PackageVersions& before, const PackageVersions& now);

  PackageRequest request;
  Strings family;  ///< The move has tested nothing unless it changes one of these packages.
};

/// Throws InputError unless the text is NAME=VERSION.
void check_target(const std::string& text);

/// The installed packages that have the driver's version, without fabric manager and NSCQ.
Strings driver_packages(const PackageVersions& installed);

/// Fabric manager and NSCQ, as far as the node has them, for PackageRequest::matching.
Strings driver_companions(const PackageVersions& installed);

}  // namespace gdrlab
