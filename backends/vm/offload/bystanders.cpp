#include "backends/vm/offload/bystanders.h"

#include <re2/re2.h>
#include <sys/stat.h>

#include "backends/vm/offload/policy.h"
#include "framework/base/files.h"
#include "framework/packages/dependencies.h"

namespace gdrlab::vm {
namespace {

using Paths = std::set<std::string>;

/// Whether a build may use the package, or look whether it is there, without depending on it.
bool is_tool(const Package& package) {
  static const RE2 section("(.*/)?(devel|libdevel|interpreters|perl|python|shells|vcs)");
  static const RE2 name(
      "linux-.*|bc|cpio|dwarves|file|kmod|lsb-release|openssl|pahole|patch|rpm|xz-utils|zstd");
  return package.field("Essential") == "yes" || package.field("Priority") == "required" ||
         RE2::FullMatch(package.field("Section"), section) || RE2::FullMatch(package.name(), name);
}

Dependencies::Names tools_among(const Packages& installed) {
  Dependencies graph;
  Strings tools;
  for (const auto& package : installed) {
    if (package.name() == package.field("Package")) graph.add(package);
    if (is_tool(package)) tools.push_back(package.name());
  }
  return graph.closure(tools);
}

/// Where a path really is, since /lib and its kin are links into /usr.
std::string merged(const std::string& path) {
  static const RE2 aliased("^/(bin|sbin|lib|lib32|lib64)/");
  return RE2::PartialMatch(path, aliased) ? "/usr" + path : path;
}

bool always_stays(const std::string& path) {
  static const RE2 kept("^/(usr/src|usr/lib/modules|var/lib/dkms)(/|$)");
  return RE2::PartialMatch(path, kept);
}

/// Whether the path is hidden, or leads through a folder or a link that is.
bool is_within(const Paths& hidden, fs::path path) {
  for (; path.has_relative_path(); path = path.parent_path()) {
    if (hidden.contains(path)) return true;
  }
  return false;
}

/// Such links are made by update-alternatives and ldconfig, and so belong to no package.
void add_links_to(Paths& hidden, const Tree& tree) {
  std::map<std::string, std::string> targets;
  for (const auto& [path, entry] : tree) {
    if (S_ISLNK(entry.inode.mode) && !always_stays(path))
      targets[path] =
          merged((fs::path(path).parent_path() / entry.text / "").lexically_normal().parent_path());
  }
  const auto hide_if_dangling = [&](const auto& link) {
    if (is_within(hidden, link.second)) hidden.insert(link.first);
    return hidden.contains(link.first);
  };
  while (std::erase_if(targets, hide_if_dangling) > 0) continue;
}

}  // namespace

void hide_bystanders(Tree& tree, const Packages& installed, const FilesOf& files_of) {
  const auto tools = tools_among(installed);
  Paths hidden;
  Paths shown;
  for (const auto& package : installed) {
    for (const auto& path : files_of(package))
      (tools.contains(package.name()) || always_stays(merged(path)) ? shown : hidden)
          .insert(merged(path));
  }
  std::erase_if(hidden, [&](const auto& path) { return shown.contains(path); });
  add_links_to(hidden, tree);

  // From the last path to the first, so that a folder comes after what it holds.
  for (const auto& path : Strings(hidden.rbegin(), hidden.rend())) {
    const auto inside = tree.lower_bound(path + "/");
    if (inside == tree.end() || !inside->first.starts_with(path + "/")) tree.erase(path);
  }
}

void hide_bystanders(Tree& tree, GuestDisk& disk) {
  const auto text_of = [&](const std::string& path) {
    const auto file = disk.find(path);
    return file && S_ISREG(file->mode) ? disk.read(*file) : "";
  };
  hide_bystanders(tree, installed_in(text_of("/var/lib/dpkg/status")), [&](const Package& package) {
    const bool has_architecture = package.field("Multi-Arch") == "same";
    return lines(text_of("/var/lib/dpkg/info/" + package.field("Package") +
                         (has_architecture ? ":" + package.field("Architecture") : "") + ".list"));
  });
}

void hide_other_gpu_modules(Tree& tree, const std::string& build_folder) {
  if (!is_driver_build(build_folder)) return;
  static const RE2 of_kin("^(/(?:usr/src|var/lib/dkms)/(?:nvidia|gdrdrv|nv_peer_mem)[^/]*)");
  std::string name;
  std::string version;
  RE2::PartialMatch(build_folder, "^/var/lib/dkms/([^/]+)/([^/]+)", &name, &version);
  const Strings own{"/var/lib/dkms/" + name, "/usr/src/" + name + "-" + version};
  std::erase_if(tree, [&](const auto& entry) {
    std::string folder;
    return RE2::PartialMatch(entry.first, of_kin, &folder) && !includes(own, folder);
  });
}

}  // namespace gdrlab::vm
