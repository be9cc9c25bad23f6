#include "framework/packages/apt/apt.h"

#include <re2/re2.h>

#include "framework/base/errors.h"
#include "framework/node/operations.h"
#include "framework/packages/apt/dpkg.h"

namespace gdrlab {
namespace {

Command apt_get(const Strings& action, const Strings& packages) {
  const Strings options{"--yes", "-o", "Dpkg::Use-Pty=0", "--"};
  return {.argv = concatenated(concatenated({"apt-get"}, action), concatenated(options, packages)),
          .timeout = 45min,
          .environment = {"DEBIAN_FRONTEND=noninteractive"}};
}

Command apt_get_install(const PackageRequest& request, const AptArguments& arguments) {
  Strings action = concatenated(apt_action(request), {"--allow-downgrades"});
  if (arguments.reinstalls) action.emplace_back("--reinstall");
  return apt_get(action, arguments.packages);
}

}  // namespace

PackageVersions Apt::installed(Node& node) const { return installed_versions(node); }
PackageState Apt::state(Node& node) const { return package_state(node); }

AptArguments Apt::supply(Node& node, const PackageRequest& request) const {
  if (request.has_foreign_package())
    check(node, {{"dpkg", "--add-architecture", foreign_architecture}});
  return supply_(request);
}

void Apt::fetch(Node& node, const PackageRequest& request) const { supply(node, request); }

void Apt::install(Node& node, const PackageRequest& request) const {
  check(node, apt_get_install(request, supply(node, request)));
}

void Apt::reinstall(Node& node, const Candidates& candidates) const {
  PackageRequest request;
  for (const auto& each : candidates)
    request.names.push_back(each.record.name + "=" + each.record.version);
  check(node, apt_get_install(request, {supply_(request).packages, true}));
}

void Apt::drop_obsolete_files(Node& node, const Strings& names) const {
  static const RE2 obsolete(R"( (/.*) \w+ obsolete)");
  const Command query{concatenated({"dpkg-query", "-W", "-f", "${Conffiles}\n", "--"}, names)};
  for (const auto& line : lines(check(node, query))) {
    if (std::string file; RE2::FullMatch(line, obsolete, &file)) check(node, {{"rm", "-f", file}});
  }
}

void Apt::remove_kernel(Node& node, const std::string& release) const {
  Strings packages{"linux-image-" + release};
  // apt may have removed the headers already, to make room for those of an older kernel.
  if (const auto headers = "linux-headers-" + release; installed(node).contains(headers))
    packages.push_back(headers);
  check(node, apt_get({"purge"}, packages));
}

void Apt::verify(Node& node, const Candidate& candidate) const {
  verify_installed(node, candidate);
}

Command Apt::install_command(const PackageRequest& request) const {
  Strings packages = request.names;
  for (const auto& name : request.matching) packages.push_back(name + "=DRIVER_VERSION");
  return apt_get_install(request, {packages});
}

Command Apt::purge_command(const Strings& names) const {
  return apt_get({"purge", "--autoremove"}, names);
}

Command Apt::remove_command(const Strings& names) const {
  return apt_get({"remove", "--autoremove"}, names);
}

Strings apt_action(const PackageRequest& request) {
  return {request.upgrades_all ? "dist-upgrade" : "install",
          request.with_recommends ? "--install-recommends" : "--no-install-recommends"};
}

PackageVersions planned_versions(const std::string& simulation) {
  static const RE2 installation(R"(Inst ([^\s:]+):?(\S*) (?:\[\S+\] )?\((\S+) .*)");
  PackageVersions versions;
  for (const auto& line : lines(simulation)) {
    std::string name;
    std::string architecture;
    std::string version;
    if (RE2::FullMatch(line, installation, &name, &architecture, &version))
      versions[name_with_architecture(name, architecture)] = version;
  }
  return versions;
}

void check_repository(const std::string& line, const std::string& setting) {
  if (RE2::FullMatch(line, R"(deb +(\[[^\]\n]*\] +)?[a-z+]+:/\S+( +[^\s#]+)+ *)")) return;
  throw InputError(setting + " takes a line such as 'deb [signed-by=KEY] URL SUITE main', not '" +
                   line + "'");
}

bool is_refusal_of_apt(const std::string& output) {
  static const RE2 refusal(
      "(?m)^ *E: (Unable to (correct problems|locate package|satisfy dependencies)|Unmet "
      "dependencies|"
      "Held packages were changed|Packages were downgraded|Error, pkgProblemResolver|Version .* "
      "was not found|Package .* has no installation candidate)",
      RE2::Latin1);
  return RE2::PartialMatch(output, refusal);
}

}  // namespace gdrlab
