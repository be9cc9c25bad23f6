#pragma once

#include <string>
#include <vector>

#include "framework/packages/candidate.h"
#include "framework/packages/package_name.h"
#include "framework/packages/paragraph.h"
#include "framework/testbed/backend.h"

namespace gdrlab::vm {

/// One paragraph of an apt index.
class Package : public Paragraph {
 public:
  explicit Package(Paragraph paragraph) : Paragraph(std::move(paragraph)) {}

  /// With ":i386" if it is of that architecture.
  [[nodiscard]] std::string name() const {
    return name_with_architecture(field("Package"), field("Architecture"));
  }
  [[nodiscard]] PackageRecord record() const { return {name(), field("Version"), field("SHA256")}; }

  /// Its file's name in a guest's archive, and its paragraph in that archive's index.
  [[nodiscard]] std::string file_name() const;
  [[nodiscard]] std::string index_entry() const;
};

using Packages = std::vector<Package>;

Packages parse_index(const std::string& index);
std::string format_index(const Packages& packages);

/// The status file of a system that has just these installed.
std::string as_dpkg_status(const Packages& packages);

/// The packages that have their files on a system with this status file.
Packages installed_in(const std::string& dpkg_status);

PackageVersions versions_of(const Packages& packages);

/// A digest of the exact contents of these packages.
std::string fingerprint(const Packages& packages);

}  // namespace gdrlab::vm
