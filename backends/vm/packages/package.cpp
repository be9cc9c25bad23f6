#include "backends/vm/packages/package.h"

#include <fmt/core.h>

#include "framework/base/digest.h"

namespace gdrlab::vm {

std::string Package::file_name() const {
  return fmt::format("{}_{}.deb", field("Package"), field("SHA256").substr(0, 16));
}

std::string Package::index_entry() const {
  Paragraph entry = *this;
  entry.set("Filename", "./" + file_name());
  return entry.text();
}

Packages parse_index(const std::string& index) {
  Packages packages;
  for (auto& paragraph : Paragraph::all_in(index)) packages.emplace_back(std::move(paragraph));
  return packages;
}

std::string format_index(const Packages& packages) {
  std::string index;
  for (const auto& package : packages) index += package.index_entry();
  return index;
}

std::string as_dpkg_status(const Packages& packages) {
  std::string status;
  for (const auto& package : packages)
    status += (package.field("Status").empty() ? "Status: install ok installed\n" : "") +
              package.index_entry();
  return status;
}

Packages installed_in(const std::string& dpkg_status) {
  Packages packages = parse_index(dpkg_status);
  std::erase_if(packages, [](const Package& package) {
    const std::string status = package.field("Status");
    return status.ends_with(" not-installed") || status.ends_with(" config-files");
  });
  return packages;
}

PackageVersions versions_of(const Packages& packages) {
  PackageVersions versions;
  for (const auto& package : packages) versions[package.name()] = package.field("Version");
  return versions;
}

std::string fingerprint(const Packages& packages) {
  std::set<std::string> sums;
  for (const auto& package : packages) sums.insert(package.field("SHA256"));
  Digest digest;
  for (const auto& sum : sums) digest.field(sum);
  return digest.finish();
}

}  // namespace gdrlab::vm
