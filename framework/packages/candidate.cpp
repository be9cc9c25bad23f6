#include "framework/packages/candidate.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "framework/base/digest.h"
#include "framework/base/errors.h"
#include "framework/base/process.h"
#include "framework/base/text_decoder.h"

namespace gdrlab {
namespace {

constexpr auto architecture = "amd64";
constexpr std::uintmax_t largest_changes_file = 4 << 20;

/// The first paragraph that has this field. A signature around a .changes file has paragraphs too.
Paragraph paragraph_with(const std::string& field, std::string_view text) {
  for (auto& paragraph : Paragraph::all_in(text)) {
    if (!paragraph.field(field).empty()) return paragraph;
  }
  return {};
}

Paragraph read_changes(const fs::path& file) {
  return paragraph_with("Checksums-Sha256",
                        TextDecoder().decode(read_input(file, largest_changes_file)));
}

/// Also lists the package's files, since only then does dpkg-deb read the data member and notice
/// damage there.
Candidate read_package(const fs::path& file) {
  const std::string path = fs::absolute(file);
  if (!fs::is_regular_file(path)) throw InputError(file.string() + " is no regular file");
  CommandResult result = run_on_host({{"dpkg-deb", "--field", path}});
  const Paragraph control = paragraph_with("Package", result.out);
  if (result.ok()) {
    result = run_on_host({.argv = {"dpkg-deb", "--contents", path}, .timeout = 20min});
  }
  if (!result.ok()) {
    const Strings said = lines(result.err);
    throw InputError(
        fmt::format("{} is truncated, damaged or no .deb. Build or fetch it again.\n  {}",
                    file.string(), said.empty() ? "" : said[0]));
  }
  Candidate candidate{
      path, {control.field("Package"), control.field("Version"), sha256_of_file(file)}, control};
  if (!RE2::FullMatch(candidate.record.name, "[a-z0-9][a-z0-9.+-]+") ||
      !RE2::FullMatch(candidate.record.version, "[0-9][A-Za-z0-9.+~:-]*")) {
    throw InputError(file.string() + " has no valid Package and Version fields");
  }
  return candidate;
}

/// Why the file is not an installable package, if its name alone shows that.
std::optional<std::string> unfit_by_name(const fs::path& file) {
  if (file.extension() == ".ddeb" || contains(file.filename().string(), "-dbgsym_")) {
    return "debug symbols";
  }
  if (file.extension() == ".udeb") return "for the installer";
  if (file.extension() != ".deb") return "source or build information";
  return std::nullopt;
}

std::optional<std::string> why_foreign(const Candidate& candidate) {
  const std::string built_for = candidate.control.field("Architecture");
  if (built_for == architecture || built_for == "all") return std::nullopt;
  return fmt::format("built for {}, and the guests are {}", built_for, architecture);
}

/// An upload to bookworm-security or bookworm-backports is for bookworm.
std::optional<std::string> release_of(const Paragraph& changes) {
  const Strings targets = words(changes.field("Distribution"));
  if (targets.empty() || targets[0] == "UNRELEASED") return std::nullopt;
  if (targets[0] == "unstable" || targets[0] == "experimental") return "sid";
  return targets[0].substr(0, targets[0].find('-'));
}

class UploadReader {
 public:
  void add(const fs::path& path) {
    if (!fs::exists(path)) throw InputError(fmt::format("there is no file {}", path.string()));
    if (fs::is_directory(path)) {
      add_folder(path);
    } else if (path.extension() == ".changes") {
      add_changes(path);
    } else {
      Candidate candidate = read_package(path);
      if (const auto foreign = why_foreign(candidate)) {
        throw InputError(fmt::format("{} is {}", path.string(), *foreign));
      }
      keep(std::move(candidate));
    }
  }

  Upload upload;

 private:
  void add_folder(const fs::path& folder) {
    for (const auto& file : list_folder(folder)) {
      if (file.extension().string().ends_with("deb")) add_if_fit(file);
      if (file.extension() != ".changes") continue;
      // One that lists no package of the folder is left over from another build.
      const Paragraph changes = read_changes(file);
      const auto is_there = [&](const std::string& name) {
        return name.ends_with(".deb") && fs::exists(folder / name);
      };
      if (std::ranges::any_of(words(changes.field("Checksums-Sha256")), is_there))
        take_release(changes, file);
    }
  }

  void add_changes(const fs::path& file) {
    const Paragraph changes = read_changes(file);
    const Strings entries = lines(changes.field("Checksums-Sha256"));
    if (entries.empty()) throw InputError(file.string() + " has no Checksums-Sha256 field");
    for (const auto& entry : entries) {
      std::string sum;
      std::string name;
      if (!RE2::FullMatch(entry, R"( *([0-9a-f]{64}) +\d+ +([^/\s]+) *)", &sum, &name)) {
        throw InputError(fmt::format("{} has a malformed line: {}", file.string(), trim(entry)));
      }
      const fs::path listed = file.parent_path() / name;
      if (!fs::is_regular_file(listed)) {
        if (!unfit_by_name(listed)) {
          throw InputError(fmt::format("{} lists {}, which is not beside it", file.string(), name));
        }
      } else if (sha256_of_file(listed) != sum) {
        throw InputError(fmt::format("{} does not have the checksum that {} gives it",
                                     listed.string(), file.string()));
      }
      add_if_fit(listed);
    }

    take_release(changes, file);
  }

  void take_release(const Paragraph& changes, const fs::path& file) {
    const auto release = release_of(changes);
    if (release && upload.release && release != upload.release) {
      throw InputError(fmt::format("{} is for {}, and another .changes file for {}", file.string(),
                                   *release, *upload.release));
    }
    if (release) upload.release = release;
  }

  void add_if_fit(const fs::path& file) {
    auto unfit = unfit_by_name(file);
    if (!unfit) {
      Candidate candidate = read_package(file);
      unfit = why_foreign(candidate);
      if (!unfit) return keep(std::move(candidate));
    }
    upload.notes.push_back(fmt::format("passed over {}: {}", file.filename().string(), *unfit));
  }

  void keep(Candidate candidate) {
    for (const auto& earlier : upload.candidates) {
      if (earlier.record == candidate.record) return;
      if (earlier.record.name != candidate.record.name) continue;
      throw InputError(fmt::format("{} and {} are both {}. Give one of them.",
                                   earlier.file.string(), candidate.file.string(),
                                   candidate.record.name));
    }
    upload.candidates.push_back(std::move(candidate));
  }
};

}  // namespace

Upload load_upload(const Strings& paths) {
  UploadReader reader;
  try {
    for (const auto& path : paths) reader.add(path);
  } catch (const fs::filesystem_error& error) {
    throw InputError(
        fmt::format("cannot read {}: {}", error.path1().string(), error.code().message()));
  }
  if (!paths.empty() && reader.upload.candidates.empty()) {
    throw InputError(
        trim(fmt::format("there is no binary package for {} in {}\n{}", architecture,
                         join(paths, ", "), indent(join(reader.upload.notes, "\n"), "  "))));
  }
  return std::move(reader.upload);
}

}  // namespace gdrlab
