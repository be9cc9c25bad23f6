#include "framework/packages/contents.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <future>
#include <map>

#include "framework/base/digest.h"
#include "framework/base/process.h"
#include "framework/packages/package_name.h"
#include "framework/packages/paragraph.h"

namespace gdrlab {
namespace {

/// For each path, a text that differs whenever the file does.
using Contents = std::map<std::string, std::string>;

std::string relations_in(const fs::path& control_file) {
  const Paragraph control = Paragraph::all_in(read_file(control_file)).at(0);
  std::string relations;
  for (const auto* field :
       {"Pre-Depends", "Depends", "Recommends", "Conflicts", "Breaks", "Replaces", "Provides"})
    relations += join(words(control.field(field)), "") + "\n";
  RE2::GlobalReplace(&relations, RE2::QuoteMeta(control.field("Version")), "");
  return relations;
}

Contents contents_of(const fs::path& deb) {
  static const RE2 no_behaviour("DEBIAN/md5sums|/usr/share/(bug|doc|info|lintian|man)/.*");
  const TempDir work;
  const fs::path root = work / "root";
  unpack_package(deb, root);

  Contents contents;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    std::string path = entry.path().lexically_relative(root);
    if (!path.starts_with("DEBIAN/")) path.insert(0, "/");
    const fs::file_status status = entry.symlink_status();
    if (RE2::FullMatch(path, no_behaviour)) continue;
    if (fs::is_symlink(status)) {
      contents[path] = fs::read_symlink(entry);
    } else if (fs::is_regular_file(status)) {
      contents[path] = path == "DEBIAN/control"
                           ? relations_in(entry)
                           : fmt::format("{:o} {}", static_cast<int>(status.permissions()),
                                         sha256_of_file(entry));
    }
  }
  return contents;
}

}  // namespace

void unpack_package(const fs::path& deb, const fs::path& folder) {
  check_on_host("unpack " + deb.string(),
                {.argv = {"dpkg-deb", "--raw-extract", deb, folder}, .timeout = 20min});
}

Strings differences_between(const fs::path& deb, const fs::path& other) {
  auto reading = std::async(std::launch::async, contents_of, other);
  const Contents own = contents_of(deb);
  Strings paths;
  for (const auto& move : moves_between(reading.get(), own)) paths.push_back(move.name);
  return paths;
}

}  // namespace gdrlab
