#include "backends/hardware/node/site_packages.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "framework/candidate/flat_repository.h"
#include "framework/diagnosis/stack.h"
#include "framework/node/operations.h"
#include "framework/node/package_name.h"
#include "framework/support/errors.h"

namespace gdrlab::hardware {
namespace {

constexpr auto source_list = "/etc/apt/sources.list.d/gdrlab-site.list";
constexpr auto preferences = "/etc/apt/preferences.d/gdrlab-site";
constexpr auto candidate_pin = "release o=gdrlab-candidates";
const fs::path candidate_folder = "/var/lib/gdrlab/candidates";

std::string file_name(const Candidate& candidate) { return candidate.record.sha256 + ".deb"; }

[[noreturn]] void refuse_stand_in(const std::string& where) {
  throw Unmet(where +
              " is one of gdrlab's stand-ins, which never reach a node that may have a real GPU");
}

}  // namespace

SitePackages::SitePackages(Node& node, PackageSources sources, NodeTraits traits)
    : node_(node), sources_(std::move(sources)), traits_(std::move(traits)) {
  for (const auto& [file, record, control] : sources_.candidates) {
    if (traits_.image.contains(record.name))
      handed_.insert({record.name, traits_.image.at(record.name)});
  }
}

AptArguments SitePackages::provide(const Strings& packages, bool with_recommends) {
  AptArguments arguments{.options = {"--allow-downgrades"}};
  Strings matching;
  std::string source;
  bool everything = false;
  for (const auto& text : packages) {
    const PackageName package = PackageName::parse(text);
    if (package.source == "matching") {
      if (traits_.has_nvswitch) matching.push_back(package.name);
      continue;
    }
    if (!package.source.empty()) source = package.source;
    everything |= package.name == PackageName::everything;
    if (package.name != PackageName::everything) arguments.packages.push_back(package.name);
  }

  enable(sources_for(source));
  const Pins pins = pins_for(source, arguments.packages);
  std::string text;
  for (const auto& [name, pin] : pins)
    text += fmt::format("Package: {}\nPin: {}\nPin-Priority: 1001\n\n", name, pin);
  node_.put(preferences, text);

  Versions changes = rehearse(arguments, everything, with_recommends);
  if (!matching.empty()) {
    add_matching(matching, changes, arguments);
    changes = rehearse(arguments, everything, with_recommends);
  }
  if (source.empty()) add_same_version_candidates(arguments);
  for (const auto& [name, version] : changes) handed_.insert({name, version});
  for (const auto& [file, record, control] : sources_.candidates) {
    const bool is_installed =
        changes.contains(record.name) || includes(arguments.packages, record.name);
    if (is_installed && pins.at(record.name) == candidate_pin) handed_.insert(record);
  }
  return arguments;
}

/// The vendor's repository is always among them, since the role `ofed` names no source.
Strings SitePackages::sources_for(const std::string& source) const {
  Strings lines = sources_.staging;
  if (!sources_.candidates.empty())
    lines.push_back("deb [trusted=yes] file:" + candidate_folder.string() + " ./");
  for (const auto& [name, line] : sources_.named) {
    if (name == source || (name == "vendor" && source != "archive")) lines.push_back(line);
  }
  if (!includes({"", "archive", "previous"}, source) && !sources_.named.contains(source))
    throw Unmet("the inventory names no repository as " + source);
  return lines;
}

void SitePackages::enable(const Strings& sources) {
  if (enabled_ == sources) return;
  if (!enabled_) copy_candidates();
  enabled_.reset();
  node_.put(source_list, join(sources, "\n") + "\n");
  check_fixture(node_, "update the node's package lists",
                {.argv = {"apt-get", "update", "--error-on=any", "-o", "APT::Get::List-Cleanup=0"},
                 .timeout = 20min});

  constexpr auto first_stand_in = R"sh(
apt-get indextargets --format '$(FILENAME)' 'Identifier: Packages' | xargs -r /usr/lib/apt/apt-helper cat-file |
    awk '/^Package:/ { name = $2 } /^Stand-In:/ && !seen++ { print name }')sh";
  if (!traits_.takes_stand_ins) {
    const std::string name =
        trim(check_fixture(node_, "look for stand-ins", {{"sh", "-c", first_stand_in}, 10min}));
    if (!name.empty()) refuse_stand_in("a repository's " + name);
  }
  enabled_ = sources;
}

void SitePackages::copy_candidates() {
  if (sources_.candidates.empty()) return;
  std::string index;
  for (const auto& candidate : sources_.candidates) {
    if (!traits_.takes_stand_ins && contains(candidate.control, "\nStand-In:"))
      refuse_stand_in(candidate.file);
    index += index_entry(candidate, file_name(candidate));
  }
  for (const auto& candidate : sources_.candidates)
    node_.put(candidate_folder / file_name(candidate), read_file(candidate.file));
  node_.put(candidate_folder / "Packages", index);
  node_.put(candidate_folder / "Release", release_file("Origin: gdrlab-candidates", index));
}

/// Where a version is asked for by name, apt says so if it can no longer be had.
SitePackages::Pins SitePackages::pins_for(const std::string& source, Strings& names) {
  Pins pins;
  const auto prefer = [&](const Versions& versions) {
    for (const auto& [name, version] : versions) pins[name] = "version " + version;
  };
  if (source == "archive") prefer(offered_by({}));
  if (!sources_.staging.empty()) prefer(offered_by(sources_.staging));
  for (const auto& candidate : sources_.candidates) pins[candidate.record.name] = candidate_pin;
  if (sources_.named.contains(source)) prefer(offered_by({sources_.named.at(source)}));
  if (source != "previous") return pins;

  prefer(traits_.image);
  for (auto& name : names) {
    if (traits_.image.contains(name)) {
      name += "=" + traits_.image.at(name);
    } else if (!sources_.named.contains(source)) {
      throw Unmet("the node's image has no " + name +
                  ", and the inventory names no repository as previous");
    }
  }
  return pins;
}

/// With no sources, by all that are enabled.
SitePackages::Versions SitePackages::offered_by(const Strings& sources) {
  Strings argv{"apt-cache", "dumpavail"};
  Strings settings{"Dir::State::status=/dev/null", "Dir::Cache::pkgcache=",
                   "Dir::Cache::srcpkgcache=", "Dir::Etc::PreferencesParts=/dev/null"};
  if (!sources.empty()) {
    constexpr auto only = "/var/lib/gdrlab/only.list";
    node_.put(only, join(sources, "\n") + "\n");
    settings.insert(settings.end(), {"Dir::Etc::SourceParts=/dev/null",
                                     std::string("Dir::Etc::SourceList=") + only});
  }
  for (const auto& setting : settings) argv.insert(argv.end(), {"-o", setting});

  Versions versions;
  std::string name;
  constexpr auto names_and_versions =
      R"(all=$("$@") && printf '%s\n' "$all" | sed -nE '/^(Package|Version): /p')";
  const Command list{concatenated({"sh", "-c", names_and_versions, "sh"}, argv), 10min};
  for (const auto& line : lines(check_fixture(node_, "list a repository", list))) {
    if (line.starts_with("Package")) name = words(line).at(1);
    if (line.starts_with("Version")) versions[name] = words(line).at(1);
  }
  return versions;
}

/// What apt would install. A conflict is left for the step itself to meet.
SitePackages::Versions SitePackages::rehearse(const AptArguments& arguments, bool everything,
                                              bool with_recommends) {
  const Strings apt{"apt-get", "--simulate", everything ? "dist-upgrade" : "install",
                    with_recommends ? "--install-recommends" : "--no-install-recommends", "--"};
  const CommandResult result = node_.run({concatenated(apt, arguments.packages), 10min});
  std::string lack;
  if (RE2::PartialMatch(
          result.err, "E: (Unable to locate .*|.* has no installation candidate|.* was not found)",
          &lack))
    throw Unmet("neither the node's repositories nor the inventory's have a package: " + lack);
  return planned_versions(result.out);
}

void SitePackages::add_matching(const Strings& names, const Versions& changes,
                                AptArguments& arguments) {
  std::string version = node_.is_dry() ? "VERSION" : "";
  for (const Versions& versions : {installed_versions(node_), changes}) {
    for (const auto& [name, whole] : versions) {
      if (builds_driver(name)) version = driver_version_in(whole);
    }
  }
  if (version.empty()) throw Unmet("the node has no driver for " + join(names, ", ") + " to match");
  for (const auto& name : names)
    arguments.packages.push_back(fmt::format("{}={}-*", name_for_driver(name, version), version));
}

/// apt would leave these be.
void SitePackages::add_same_version_candidates(AptArguments& arguments) {
  if (sources_.candidates.empty()) return;
  Versions installed = installed_versions(node_);
  for (const auto& [file, record, control] : sources_.candidates) {
    if (installed[record.name] != record.version || handed_.contains(record)) continue;
    if (!includes(arguments.packages, record.name)) arguments.packages.push_back(record.name);
    if (!includes(arguments.options, "--reinstall")) arguments.options.emplace_back("--reinstall");
  }
}

}  // namespace gdrlab::hardware
