#include "backends/hardware/node/site_packages.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "backends/hardware/node/discovery.h"
#include "framework/base/errors.h"
#include "framework/base/resources.h"
#include "framework/diagnosis/stack.h"
#include "framework/node/operations.h"
#include "framework/packages/apt/dpkg.h"
#include "framework/packages/apt/flat_repository.h"
#include "framework/packages/package_name.h"

namespace gdrlab::hardware {
namespace {

constexpr auto source_list = "/etc/apt/sources.list.d/gdrlab-site.list";
constexpr auto preferences = "/etc/apt/preferences.d/gdrlab-site";

constexpr auto candidate_pin = "release l=gdrlab-candidates";
const fs::path candidate_folder = "/var/lib/gdrlab/candidates";

void skip_if_lacking(const CommandResult& answer) {
  std::string lack;
  if (RE2::PartialMatch(
          answer.err, "E: (Unable to locate .*|.* has no installation candidate|.* was not found)",
          &lack))
    throw Unmet("neither the node's repositories nor the inventory's have a package: " + lack);
}

[[noreturn]] void refuse_stand_in(const std::string& where) {
  throw Unmet(where +
              " is one of gdrlab's stand-ins, which never reach a node that may have a real GPU");
}

}  // namespace

SitePackages::NodeTraits SitePackages::NodeTraits::of(Node& node, const Facts& facts) {
  return {installed_versions(node), is_emulated(facts),
          capabilities_in(facts).contains(Trait::nvswitch)};
}

SitePackages::SitePackages(Node& node, PackageSources sources, NodeTraits traits, fs::path scratch)
    : node_(node),
      sources_(std::move(sources)),
      traits_(std::move(traits)),
      scratch_(std::move(scratch)) {
  if (!scratch_.empty())
    check_fixture(
        node_, "copy the node's package lists",
        {{"sh", "-ec", read_script("backends/hardware/node/copy-apt.sh"), scratch_}, 10min});
  for (const auto& [file, record, control] : sources_.candidates) {
    if (traits_.image.contains(record.name))
      handed_.insert({record.name, traits_.image.at(record.name)});
  }
}

AptArguments SitePackages::supply(const PackageRequest& request) {
  const auto [arguments, planned, pins] = plan(request, {});
  const PackageVersions changes = planned.value_or(PackageVersions{});
  for (const auto& [name, version] : changes) {
    if (!version.empty()) handed_.insert({name, version});
  }
  for (const auto& [file, record, control] : sources_.candidates) {
    const bool is_installed =
        changes.contains(record.name) || includes(arguments.packages, record.name);
    if (is_installed && pins.at(record.name) == candidate_pin) handed_.insert(record);
  }
  return arguments;
}

std::optional<PackageVersions> SitePackages::foresee(const PackageRequest& request,
                                                     const PackageVersions& earlier) {
  auto [arguments, changes, pins] = plan(request, earlier);
  if (!changes || !arguments.reinstalls) return changes;
  for (const auto& [file, record, control] : sources_.candidates) {
    if (includes(arguments.packages, record.name)) changes->emplace(record.name, record.version);
  }
  return changes;
}

bool SitePackages::has_source(const Source& source) const {
  return source.is_standard || sources_.named.contains(source.name);
}

void SitePackages::expect_image_versions(const Strings& names) {
  // With an empty dpkg status, apt cannot mistake an installed version for a downloadable one.
  Strings arguments{"download", "--print-uris", "-o", "Dir::State::status=/dev/null", "--"};
  for (const auto& name : names) arguments.push_back(name + "=" + traits_.image.at(name));
  if (!names.empty()) skip_if_lacking(node_.run({apt("apt-get", arguments), 10min}));
}

fs::path SitePackages::place(const fs::path& usual) const {
  return scratch_.empty() ? usual : scratch_ / usual.relative_path();
}

Strings SitePackages::apt(const std::string& program, const Strings& arguments) const {
  if (scratch_.empty()) return concatenated({program}, arguments);
  return concatenated({program, "--config-file", scratch_ / "apt.conf"}, arguments);
}

SitePackages::Plan SitePackages::plan(const PackageRequest& request,
                                      const PackageVersions& earlier) {
  AptArguments arguments{request.names};
  if (request.has_foreign_package()) enabled_.reset();  // Its index is not fetched yet.
  enable(sources_for(request.source));
  const Pins pins = pins_for(request.source, arguments.packages);
  std::string text;
  for (const auto& [name, pin] : pins)
    text += fmt::format("Package: {}\nPin: {}\nPin-Priority: 1001\n\n", name, pin);
  node_.put(place(preferences), text);

  auto changes = simulate(request, arguments);
  if (!request.matching.empty() && traits_.has_nvswitch) {
    PackageVersions planned = changes.value_or(PackageVersions{});
    planned.insert(earlier.begin(), earlier.end());
    const auto matching = MatchingPackages::of(request, installed_versions(node_), planned);
    arguments.packages = concatenated(arguments.packages, matching.with_versions);
    changes = simulate(request, arguments);
  }
  if (request.source.rule == Source::Rule::enabled) add_same_version_candidates(arguments);
  return {arguments, changes, pins};
}

/// The sources.list lines for a request. They have the vendor's repository unless the request is
/// for "archive", since the role `ofed` names no source.
Strings SitePackages::sources_for(const Source& source) const {
  Strings lines = sources_.staging;
  if (!sources_.candidates.empty())
    lines.push_back("deb [trusted=yes] file:" + place(candidate_folder).string() + " ./");
  for (const auto& [name, line] : sources_.named) {
    if (name == source.name || (name == "vendor" && source.name != "archive"))
      lines.push_back(line);
  }
  if (!has_source(source)) throw Unmet("the inventory names no repository as " + source.name);
  return lines;
}

void SitePackages::enable(const Strings& sources) {
  if (enabled_ == sources) return;
  if (!enabled_) copy_candidates();
  enabled_.reset();
  node_.put(place(source_list), join(sources, "\n") + "\n");
  check_fixture(
      node_, "update the node's package lists",
      {.argv = apt("apt-get", {"update", "--error-on=any", "-o", "APT::Get::List-Cleanup=0"}),
       .timeout = 20min});

  if (!traits_.takes_stand_ins) {
    const std::string name = trim(check_fixture(
        node_, "look for stand-ins",
        {concatenated({"sh", "-c", read_script("backends/hardware/node/first-stand-in.sh"), "sh"},
                      apt("apt-get", {})),
         10min}));
    if (!name.empty()) refuse_stand_in("a repository's " + name);
  }
  enabled_ = sources;
}

void SitePackages::copy_candidates() {
  if (sources_.candidates.empty()) return;
  for (const auto& candidate : sources_.candidates) {
    if (!traits_.takes_stand_ins && !candidate.control.field("Stand-In").empty())
      refuse_stand_in(candidate.file);
  }
  const TempDir repository;
  write_repository(repository.path(), sources_.candidates, "gdrlab-candidates");
  for (const auto& file : list_folder(repository.path())) {
    // A simulation reads only the index.
    if (scratch_.empty() || file.extension() != ".deb")
      node_.put(place(candidate_folder) / file.filename(), read_file(file));
  }
}

/// The apt pins for a source. For "previous", it also turns `names` into NAME=VERSION, so that apt
/// fails if that version is no longer available.
SitePackages::Pins SitePackages::pins_for(const Source& source, Strings& names) {
  Pins pins;
  const auto prefer = [&](const PackageVersions& versions) {
    for (const auto& [name, version] : versions) pins[name] = "version " + version;
  };
  if (source.name == "archive") prefer(offered_by({}));
  if (!sources_.staging.empty()) prefer(offered_by(sources_.staging));
  for (const auto& candidate : sources_.candidates) pins[candidate.record.name] = candidate_pin;
  const bool is_named = sources_.named.contains(source.name);
  if (source.rule == Source::Rule::enabled) {
    if (!source.name.empty() && !is_named &&
        offered_in_suites("-" + source.name.substr(0, source.name.find('-'))).empty())
      throw Unmet("neither the node nor the inventory has a repository of " + source.name);
  } else if (is_named) {
    prefer(offered_by({sources_.named.at(source.name)}));
  } else if (source.name == "release") {
    prefer(offered_in_suites(""));
  }
  if (source.rule != Source::Rule::previous) return pins;

  prefer(traits_.image);
  for (auto& name : names) {
    if (traits_.image.contains(name)) {
      name += "=" + traits_.image.at(name);
    } else if (!is_named) {
      throw Unmet("the node's image has no " + name +
                  ", and the inventory names no repository as previous");
    }
  }
  return pins;
}

/// The versions that these sources offer, or that all enabled sources do if none is given.
PackageVersions SitePackages::offered_by(const Strings& sources) {
  Strings argv = apt("apt-cache", {"dumpavail"});
  Strings settings{"Dir::State::status=/dev/null", "Dir::Cache::pkgcache=",
                   "Dir::Cache::srcpkgcache=", "Dir::Etc::PreferencesParts=/dev/null"};
  if (!sources.empty()) {
    const fs::path only = place("/var/lib/gdrlab/only.list");
    node_.put(only, join(sources, "\n") + "\n");
    settings.insert(settings.end(),
                    {"Dir::Etc::SourceParts=/dev/null", "Dir::Etc::SourceList=" + only.string()});
  }
  for (const auto& setting : settings) argv.insert(argv.end(), {"-o", setting});
  return versions_in(argv);
}

/// The versions in the distribution's suites that have this suffix, such as "-security".
PackageVersions SitePackages::offered_in_suites(const std::string& ending) {
  Strings argv{"/usr/lib/apt/apt-helper", "cat-file", "/dev/null"};
  const Command targets{apt("apt-get", {"indextargets", "--format",
                                        "$(ORIGIN) $(SUITE) $(FILENAME)", "Identifier: Packages"})};
  const RE2 wanted("(?:Debian|Ubuntu) [a-z]+" + ending + (ending.empty() ? "" : R"(\S*)") +
                   " (/.*)");
  for (const auto& line : lines(check_fixture(node_, "list the node's repositories", targets))) {
    if (std::string file; RE2::FullMatch(line, wanted, &file)) argv.push_back(file);
  }
  return versions_in(argv);
}

/// The package versions in the index that the command `listing` prints.
PackageVersions SitePackages::versions_in(const Strings& listing) {
  // Filter on the node: a whole archive's index is too large to transfer.
  constexpr auto names_and_versions =
      R"(all=$("$@") && printf '%s\n' "$all" | sed -nE '/^(Package: |Version: |$)/p')";
  const Command list{concatenated({"sh", "-c", names_and_versions, "sh"}, listing), 10min};
  PackageVersions versions;
  for (const auto& package : Paragraph::all_in(check_fixture(node_, "list a repository", list)))
    versions[package.field("Package")] = package.field("Version");
  return versions;
}

/// The versions that apt would install, with an empty version for each removal. Returns nothing for
/// a conflict, which is left for the real step to report.
std::optional<PackageVersions> SitePackages::simulate(const PackageRequest& request,
                                                      const AptArguments& arguments) {
  const Strings action = concatenated(apt_action(request), {"--simulate", "--"});
  const CommandResult result =
      node_.run({apt("apt-get", concatenated(action, arguments.packages)), 10min});
  skip_if_lacking(result);
  if (!result.ok()) return std::nullopt;
  PackageVersions changes = planned_versions(result.out);
  for (const auto& line : lines(result.out)) {
    if (std::string name; RE2::PartialMatch(line, R"(^Remv ([^\s:]+))", &name))
      changes.emplace(name, "");
  }
  return changes;
}

/// Adds the candidates whose version is already installed, which apt would otherwise skip.
void SitePackages::add_same_version_candidates(AptArguments& arguments) {
  if (sources_.candidates.empty()) return;
  PackageVersions installed = installed_versions(node_);
  for (const auto& [file, record, control] : sources_.candidates) {
    if (installed[record.name] != record.version || handed_.contains(record)) continue;
    if (!includes(arguments.packages, record.name)) arguments.packages.push_back(record.name);
    arguments.reinstalls = true;
  }
}

}  // namespace gdrlab::hardware
