#include "framework/packages/package_request.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/packages/version.h"

namespace gdrlab {

PackageRequest PackageRequest::of(const Strings& packages, bool with_recommends) {
  PackageRequest request{.with_recommends = with_recommends};
  for (const auto& package : packages) {
    const auto [name, source] = PackageName::parse(package);
    if (Source::named(source).rule == Source::Rule::matching) {
      if (!includes(request.matching, name)) request.matching.push_back(name);
      continue;
    }
    if (!source.empty() && !includes({"", source}, request.source.name)) {
      throw InputError("one step can name only one source, and these name several: " +
                       join(packages, ", "));
    }
    if (!source.empty()) request.source = Source::named(source);
    request.upgrades_all |= name == PackageName::everything;
    if (name != PackageName::everything) request.names.push_back(name);
  }
  return request;
}

bool PackageRequest::has_foreign_package() const {
  return std::ranges::any_of(
      names, [](const auto& name) { return !QualifiedName::parse(name).architecture.empty(); });
}

MatchingPackages MatchingPackages::of(const PackageRequest& request,
                                      const PackageVersions& installed,
                                      const PackageVersions& planned) {
  std::string driver;
  for (const auto* packages : {&installed, &planned}) {
    for (const auto& [name, whole_version] : *packages) {
      const std::string version = has_drivers_version(name) ? driver_version_in(whole_version) : "";
      if (!version.empty()) driver = version;
    }
  }
  if (driver.empty())
    throw Unmet("the node has no driver for " + join(request.matching, ", ") + " to match");

  MatchingPackages matching{driver};
  for (const auto& name : request.matching) {
    // Ubuntu's own packages keep the branch in their names, where NVIDIA's have dropped it.
    const auto has_branch = [&](const auto& each) {
      return RE2::FullMatch(each.first, RE2::QuoteMeta(name) + R"(-(5[89]|[6-9]\d)\d)");
    };
    matching.names.push_back(std::ranges::any_of(installed, has_branch)
                                 ? name + "-" + driver.substr(0, driver.find('.'))
                                 : name_for_driver(name, driver));
    matching.with_versions.push_back(fmt::format("{}={}-*", matching.names.back(), driver));
  }
  return matching;
}

bool builds_driver(const std::string& package) {
  return RE2::FullMatch(package, "nvidia-(.*-)?kernel-dkms|nvidia-dkms(-.*)?");
}

bool has_drivers_version(const std::string& package) {
  return builds_driver(package) ||
         RE2::FullMatch(package,
                        R"(nvidia-(kernel-open-dkms|(kernel-common|driver|open)-\d{3}.*|open))");
}

// From driver release 580 on, package names have no branch suffix.
std::string name_for_driver(const std::string& package, const std::string& version) {
  return is_older(version, "580") ? package + "-" + version.substr(0, version.find('.')) : package;
}

}  // namespace gdrlab
