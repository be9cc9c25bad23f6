#pragma once

#include "framework/packages/package_name.h"

namespace gdrlab {

/// What one install or upgrade asks for.
struct PackageRequest {
  /// Each package is written as a PackageName. Throws InputError if they name several sources.
  static PackageRequest of(const Strings& packages, bool with_recommends = false);

  [[nodiscard]] bool has_foreign_package() const;

  Strings names;
  Strings matching;  ///< The packages that must match the version of the node's driver.
  Source source;
  bool upgrades_all = false;
  bool with_recommends = false;
};

/// A request's `matching` packages, for one driver.
struct MatchingPackages {
  /// Matches the driver in `planned`, or else the installed driver. A planned package with no
  /// version is to be removed. Throws Unmet if there is no driver.
  static MatchingPackages of(const PackageRequest& request, const PackageVersions& installed,
                             const PackageVersions& planned);

  std::string driver_version;
  Strings names;
  Strings with_versions;  ///< As NAME=GLOB.
};

/// Whether a package of this name has the sources of NVIDIA's modules.
bool builds_driver(const std::string& package);

/// Whether a package of this name tells which driver a node has, even if its modules are prebuilt.
bool has_drivers_version(const std::string& package);

/// What fabric manager's or NSCQ's package is called for a driver's version.
std::string name_for_driver(const std::string& package, const std::string& version);

}  // namespace gdrlab
