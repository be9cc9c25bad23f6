#include "backends/vm/packages/supplier.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "backends/vm/packages/stand_ins.h"
#include "framework/base/errors.h"
#include "framework/packages/package_name.h"
#include "framework/packages/version.h"

namespace gdrlab::vm {
namespace {

constexpr auto ofed_modules = "mlnx-ofed-kernel-dkms";

std::string source_package(const Package& package) {
  return words(package.field("Source") + " " + package.field("Package")).at(0);
}

/// Adds the installed packages among `names`, to be reinstalled even at the same version.
void add_installed(const Strings& names, Request& request) {
  for (const auto& package : installed_in(request.dpkg_status)) {
    const std::string name = package.field("Package");
    if (includes(names, name) && !includes(request.names, name)) request.names.push_back(name);
  }
  request.reinstall = true;
}

}  // namespace

Delivery Supplier::order(const PackageRequest& wanted, const std::string& dpkg_status,
                         Origin origin) {
  Request request{.names = wanted.names,
                  .with_recommends = wanted.with_recommends,
                  .dpkg_status = dpkg_status,
                  .origin = origin,
                  .upgrade = wanted.upgrades_all};
  if (!needs_ofed_stand_in_ && includes(request.names, ofed_modules) && !offers_real_ofed(origin))
    std::erase_if(request.names,
                  [](const auto& name) { return name.starts_with("mlnx-ofed-kernel-"); });
  need_series(request);
  open_named_companions(request);
  if (!wanted.source.name.empty()) use_source(wanted.source, request);
  if (request.upgrade && wanted.source.rule == Source::Rule::enabled && origin == Origin::candidate)
    add_installed(archive_.candidate_names(), request);

  Delivery delivery{.request = request};
  if (request.upgrade || !request.names.empty()) delivery.packages = archive_.resolve(request);
  if (!wanted.matching.empty()) add_matching(wanted, delivery);
  return delivery;
}

Packages Supplier::look_up(const PackageRequest& wanted) {
  Request request{.names = wanted.names, .origin = Origin::candidate};
  try {
    if (!wanted.source.name.empty()) use_source(wanted.source, request);
  } catch (const Unmet&) {
    return {};
  }
  return archive_.look_up(request);
}

std::optional<fs::path> Supplier::file_of(const PackageRecord& package) {
  if (cache_.has("packages", package.sha256)) {
    Package cached{Paragraph{}};
    cached.set("Package", package.name);
    cached.set("Version", package.version);
    cached.set("SHA256", package.sha256);
    return archive_.fetch({cached}).at(0);
  }
  const Request request{{package.name + "=" + package.version}};
  const auto is_offered = [&](const Packages& found) {
    return found.size() == 1 && found[0].record() == package;
  };
  Packages found = archive_.look_up(request);
  if (!is_offered(found)) {
    search({package});
    found = archive_.look_up(request);
  }
  return is_offered(found) ? std::optional(archive_.fetch(found).at(0)) : std::nullopt;
}

bool Supplier::offers_real_ofed(Origin origin) {
  return has_real_ofed(archive_.look_up({.names = {ofed_modules}, .origin = origin}));
}

/// Each release carries only some of the driver's older series.
void Supplier::need_series(const Request& request) {
  for (const auto& name : request.names) {
    if (RE2::FullMatch(name, "nvidia-(tesla|legacy).*-kernel-dkms") &&
        archive_.look_up({.names = {name}, .origin = request.origin}).empty())
      throw Unmet("this release has no " + name);
  }
}

/// Fabric manager and NSCQ have a stand-in of any version that is asked for.
void Supplier::open_named_companions(const Request& request) {
  for (const auto& name : request.names) {
    if (!RE2::FullMatch(name, R"((nvidia-fabricmanager|libnvidia-nscq)(-\d+)?=.*)")) continue;
    const std::string version = driver_version_in(QualifiedName::parse(name).version.substr(1));
    if (!version.empty() && archive_.look_up({.names = {name}, .origin = request.origin}).empty())
      open_matching(version);
  }
}

void Supplier::use_source(const Source& source, Request& request) {
  if (source.rule == Source::Rule::enabled) return enable_updates(source.name, request);
  if (source.rule == Source::Rule::previous) return prefer_previous(request);
  prefer(source.name, request);
}

void Supplier::prefer(const std::string& source, Request& request) {
  if (source == Archive::point_release) return prefer_point_release(request);
  if (source == Archive::own_source) {
    request.preferred = source;
  } else if (!source.starts_with("vendor")) {
    request.preferred = open_suite(source);
  } else if (!offers_real_ofed(request.origin)) {
    open_vendor(source);
    request.preferred = source;
  } else if (source != "vendor") {
    throw Unmet("it needs a second release of OFED, and --repo names one");
  }
}

// If the user gave packages, the upgrade ends at them, so "previous" is the archive's version.
void Supplier::prefer_previous(Request& request) {
  if (const Strings changed = changed_by_user(request); !changed.empty()) {
    request.origin = Origin::archive;
    request.preferred = Archive::own_source;
    return add_installed(changed, request);
  }
  if (!request.upgrade && take_previous_kernel(request)) return;

  if (!archive_.enabled_updates().empty() &&
      (request.upgrade || has_earlier(request.names.at(0), Archive::point_release))) {
    request.preferred = Archive::point_release;
    return;
  }
  request.preferred = open_suite("previous");
  if (!request.upgrade && !has_earlier(request.names.at(0), request.preferred))
    throw Unmet(
        fmt::format("{} has no earlier version of {}", request.preferred, request.names[0]));
}

bool Supplier::has_earlier(const std::string& name, const std::string& source) {
  const Packages now = archive_.look_up({{name}});
  const Packages before = archive_.look_up({.names = {name}, .preferred = source});
  return !now.empty() && !before.empty() &&
         is_older(before[0].field("Version"), now[0].field("Version"));
}

// A candidate replaces the point release's package only if it has the same upstream version.
// Another upstream version would not fit the rest of the point release.
void Supplier::prefer_point_release(Request& request) {
  request.preferred = Archive::point_release;
  if (request.origin != Origin::candidate || archive_.candidates().empty()) return;
  for (const auto& released :
       archive_.look_up({.names = archive_.candidate_names(), .preferred = request.preferred})) {
    for (const auto& [file, record, control] : archive_.candidates()) {
      if (record.name == released.field("Package") &&
          upstream_version(record.version) == upstream_version(released.field("Version"))) {
        request.overriding.push_back(record.name);
      }
    }
  }
}

// The suites are only enabled, as in a user's sources.list, so the highest version wins.
void Supplier::enable_updates(const std::string& source, Request& request) {
  const auto suites = suites_.updates.find(source);
  if (suites == suites_.updates.end())
    throw Unmet("this release has no package source called " + source);
  for (const auto& suite : suites->second) {
    if (includes(archive_.enabled_updates(), suite)) continue;
    fetch_index(suite);
    request.updates.push_back(suite);
  }
}

/// The packages for which the user's build differs from the archive's, among the requested ones and
/// others from the same source packages.
Strings Supplier::changed_by_user(const Request& request) {
  if (request.origin != Origin::candidate) return {};
  const Packages archives = archive_.resolve({request.names});
  Strings families;
  for (const auto& package : archives) {
    if (includes(request.names, package.field("Package")))
      families.push_back(source_package(package));
  }
  Strings changed;
  for (const auto& package :
       archive_.resolve({.names = request.names, .origin = Origin::candidate})) {
    const bool related = includes(families, source_package(package)) ||
                         includes(request.names, package.field("Package"));
    if (related && std::ranges::count(archives, package.record(), &Package::record) == 0) {
      changed.push_back(package.field("Package"));
    }
  }
  return changed;
}

/// Points the request at the newest kernel older than the point release's, if there is one. A suite
/// keeps several under versioned names, and some have no headers left, so those are skipped.
bool Supplier::take_previous_kernel(Request& request) {
  std::string flavour;
  if (!RE2::FullMatch(request.names.at(0), R"(linux-image-(\D.*))", &flavour)) return false;
  const Packages meta =
      archive_.look_up({.names = {request.names[0]}, .preferred = Archive::point_release});
  const RE2 versioned(R"(linux-image-(\d[^-]*(?:-\d+)?)-)" + RE2::QuoteMeta(flavour));
  std::string current;
  if (meta.empty() || !RE2::PartialMatch(meta[0].field("Depends"), versioned, &current))
    return false;

  Strings kernels = archive_.names_starting("linux-image-");
  std::erase_if(kernels, [&](const auto& name) { return !RE2::FullMatch(name, versioned); });
  const Strings headers = archive_.names_starting("linux-headers-");
  std::erase_if(kernels, [&](std::string name) {
    RE2::Replace(&name, "-image-", "-headers-");
    return !includes(headers, name);
  });
  if (kernels.empty()) return false;

  std::string previous;
  for (const auto& kernel : archive_.look_up({kernels})) {
    std::string release;
    RE2::FullMatch(kernel.field("Package"), versioned, &release);
    if (is_older(release, current) && is_older(previous, release)) previous = release;
  }
  if (previous.empty()) return false;
  for (auto& name : request.names)
    RE2::Replace(&name, "^linux-(image|headers)-", "\\0" + previous + "-");
  return true;
}

void Supplier::add_matching(const PackageRequest& wanted, Delivery& delivery) {
  Request& request = delivery.request;
  const auto matching = MatchingPackages::of(wanted, versions_of(installed_in(request.dpkg_status)),
                                             versions_of(delivery.packages));
  open_matching(matching.driver_version);
  request.names = concatenated(request.names, matching.names);
  const Packages more =
      archive_.resolve(matching.with_versions, false, request.dpkg_status, request.origin);
  delivery.packages.insert(delivery.packages.end(), more.begin(), more.end());
}

std::string Supplier::open_suite(const std::string& source) {
  const auto suite = suites_.others.find(source);
  if (suite == suites_.others.end())
    throw Unmet("this release has no package source called " + source);
  fetch_index(suite->second);
  return suite->second;
}

void Supplier::fetch_index(const std::string& suite) {
  if (archive_.has_source(suite)) return;
  const Progress::Task task(progress_, "fetch and verify the package index of " + suite);
  archive_.add_suite(suite);
}

void Supplier::open_vendor(const std::string& release) {
  if (archive_.has_source(release)) return;
  archive_.add_repository(release, vendor_repositories(cache_, progress_, archive_));
}

void Supplier::open_matching(const std::string& driver_version) {
  const std::string name = "fabricmanager-" + driver_version;
  if (archive_.has_source(name)) return;
  archive_.add_repository(name, fabric_manager_repository(cache_, driver_version));
}

void Supplier::search(const std::set<PackageRecord>& packages) {
  bool others = false;
  for (const auto& package : packages) {
    const std::string version = driver_version_in(package.version);
    if (!version.empty() && RE2::PartialMatch(package.name, "fabricmanager|nscq")) {
      open_matching(version);
    } else {
      others = true;
    }
  }
  if (!others) return;
  for (const auto& suite : suites_.others) open_suite(suite.first);
  for (const auto& updates : suites_.updates) {
    Request unused;
    enable_updates(updates.first, unused);
  }
  for (const auto* release : {"vendor", "vendor-next"}) open_vendor(release);
}

bool has_real_ofed(const Packages& packages) {
  return std::ranges::any_of(packages, [](const Package& package) {
    return package.field("Package") == ofed_modules && package.field("Stand-In").empty();
  });
}

}  // namespace gdrlab::vm
