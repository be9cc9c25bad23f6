#include "framework/packages/apt/dpkg.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "framework/base/digest.h"
#include "framework/base/errors.h"
#include "framework/base/resources.h"
#include "framework/node/operations.h"
#include "framework/packages/contents.h"

namespace gdrlab {
namespace {

/// The checksum of each file, by its installed path. Conffiles are left out: a site may edit them.
std::map<std::string, std::string> checksums_of(const Candidate& candidate) {
  const TempDir work;
  const fs::path root = work / "root";
  unpack_package(candidate.file, root);

  const fs::path list = root / "DEBIAN/conffiles";
  const Strings conffiles = fs::exists(list) ? words(read_file(list)) : Strings{};
  remove_tree(root / "DEBIAN");

  std::map<std::string, std::string> sums;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    const std::string path = "/" / entry.path().lexically_relative(root);
    if (!fs::is_regular_file(entry.symlink_status()) || includes(conffiles, path)) continue;
    sums[path] = sha256_of_file(entry.path());
  }
  return sums;
}

/// Maps each path that another package or the administrator diverts to its new location.
std::map<std::string, std::string> diversions(Node& node, const std::string& package) {
  std::map<std::string, std::string> moved;
  for (const auto& line :
       lines(check_fixture(node, "list diversions", {{"dpkg-divert", "--list"}}))) {
    std::string from;
    std::string to;
    std::string owner;
    if (RE2::FullMatch(line, R"((?:local )?diversion of (.+) to (.+?)(?: by (\S+))?)", &from, &to,
                       &owner) &&
        owner != package) {
      moved[from] = to;
    }
  }
  return moved;
}

}  // namespace

PackageVersions installed_versions(Node& node) {
  const Command query{
      {"dpkg-query", "-W", "-f", "${db:Status-Status} ${Package} ${Version} ${Architecture}\n"}};
  PackageVersions versions;
  for (const auto& line : lines(check_fixture(node, "list the node's packages", query))) {
    const Strings fields = words(line);
    if (fields.size() >= 3 && fields[0] != "config-files" && fields[0] != "not-installed")
      versions[name_with_architecture(fields[1], fields.back())] = fields[2];
  }
  return versions;
}

PackageState package_state(Node& node) {
  const Command query{{"sh", "-ec", read_script("framework/packages/apt/package-state.sh")}};
  PackageState state;
  for (const auto& line : lines(check_fixture(node, "read the state of the packages", query))) {
    const Strings fields = words(line);
    if (fields.size() == 2) {
      const std::string name = fields[0].substr(0, fields[0].rfind('.'));
      state.note(name.substr(0, name.find(':')), line);
    } else if (fields.size() == 4) {
      state.set_source(fields[0], fields[1]);
      state.note(fields[0], line);
    }
  }
  return state;
}

void verify_installed(Node& node, const Candidate& candidate) {
  const auto& [name, version, sha256] = candidate.record;
  if (const std::string found = installed_versions(node)[name]; found != version) {
    throw TestbedError(
        fmt::format("the node has {} {}, and not the candidate's {}", name, found, version));
  }

  const auto moved = diversions(node, name);
  Command compare{.argv = {"sha256sum", "--check", "--quiet"}, .timeout = 20min};
  for (const auto& [path, sum] : checksums_of(candidate)) {
    compare.input += fmt::format("{}  {}\n", sum, moved.contains(path) ? moved.at(path) : path);
  }
  if (compare.input.empty()) return;
  if (const CommandResult result = node.run(compare); !result.ok()) {
    throw TestbedError(fmt::format("the node's files of {} are not those in {}:\n{}", name,
                                   candidate.file.string(),
                                   indent(last_lines(result.out, 10), "  ")));
  }
}

}  // namespace gdrlab
