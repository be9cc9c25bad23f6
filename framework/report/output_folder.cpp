#include "framework/report/output_folder.h"

#include <fmt/core.h>

#include <array>
#include <fstream>

#include "framework/base/errors.h"
#include "framework/report/html/results_page.h"
#include "framework/report/json.h"
#include "framework/report/junit.h"
#include "framework/report/markdown.h"
#include "framework/report/own_files.h"

namespace gdrlab {

namespace {

constexpr auto lock_file = ".gdrlab.lock";
constexpr std::array node_folders{"node", "peer", "instead/node", "instead/peer"};
constexpr std::array log_files{"commands.log", "console.log", "kernel.log", "journal.log",
                               "offload.log"};
constexpr std::array<std::pair<const char*, Written>, 4> result_files{
    {{"results.json", Written::results},
     {"junit.xml", Written::junit},
     {"report.html", Written::page},
     {"summary.md", Written::summary}}};

/// A node's log folder is known to be gdrlab's by how its commands.log starts. Results of released
/// versions may have only console.log, if no step was reached.
void clear_logs(const fs::path& folder) {
  std::string start(5, '\0');
  std::ifstream(folder / "commands.log").read(start.data(), std::ssize(start));
  const bool has_record = start == "\n=== " || start.starts_with("$ ");
  for (const std::string_view name : log_files) {
    if (!has_record && name != "console.log" && !holds_nothing(folder / name))
      refuse_to_overwrite(folder / name, "--out");
  }
  for (const auto* name : log_files) {
    if (std::error_code missing; fs::exists(fs::symlink_status(folder / name, missing)))
      fs::remove(folder / name);
  }
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& root) : root_(fs::absolute(root).lexically_normal()) {
  for (const auto& [name, kind] : result_files) {
    if (!holds_nothing(root_ / name) && !is_own(root_ / name, kind))
      refuse_to_overwrite(root / name, "--out");
  }
  try {
    const TempDir trial(root_);
    if (!lock_.emplace(root_ / lock_file).try_lock(FileLock::Mode::exclusive)) {
      throw InputError(fmt::format(
          "another run is writing to {}. Choose another folder with --out.", root.string()));
    }
    TempDir::sweep(root_);
  } catch (const fs::filesystem_error& error) {
    throw InputError(
        fmt::format("cannot write results to {}: {}. Choose another folder with --out.",
                    root.string(), error.code().message()));
  }
}

bool OutputFolder::would_replace(const fs::path& root, const fs::path& results) {
  std::error_code missing;
  const fs::path file = fs::is_directory(results, missing) ? results / "results.json" : results;
  return fs::equivalent(root / "results.json", file, missing);
}

bool OutputFolder::set_aside(const fs::path& root) {
  if (!is_own(root / "results.json", Written::results)) return false;
  FileLock lock(root / lock_file);
  if (!lock.try_lock(FileLock::Mode::exclusive)) return false;
  for (const auto& [name, kind] : result_files) {
    const fs::path earlier = root / (std::string(name) + ".earlier");
    if (is_own(root / name, kind) && (holds_nothing(earlier) || is_own(earlier, kind)))
      fs::rename(root / name, earlier);
  }
  return !fs::exists(root / "results.json");
}

fs::path OutputFolder::logs_for(const std::string& id) const {
  fs::path folder = root_ / id;
  for (const auto* node : node_folders) clear_logs(folder / node);
  return folder;
}

fs::path OutputFolder::logs_for(const std::string& id, const Strings& nodes) const {
  for (const auto& node : nodes) std::ignore = logs_for(fs::path(id) / node);
  return logs_for(id);
}

Strings OutputFolder::logs_of(const std::string& id, const Strings& nodes) const {
  Strings found;
  for (const auto& real_node : nodes.empty() ? Strings{""} : nodes) {
    for (const auto* node : node_folders) {
      for (const auto* name : log_files) {
        const fs::path log = fs::path(id) / real_node / node / name;
        if (fs::exists(root_ / log)) found.push_back(log);
      }
    }
  }
  return found;
}

void OutputFolder::copy_logs(const fs::path& other, const std::string& id) const {
  const fs::path relative = fs::path(id).lexically_normal();
  if (relative.is_absolute() || relative.empty() || relative.begin()->native().starts_with(".") ||
      !fs::is_directory(other / relative)) {
    return;
  }
  fs::create_directories(logs_for(id));
  using enum fs::copy_options;
  fs::copy(other / relative, root_ / relative, recursive | overwrite_existing | skip_symlinks);
}

void OutputFolder::save(const RunResult& run, const Policy& policy) const {
  replace_file(root_ / "results.json", results_json(run));
  replace_file(root_ / "junit.xml", junit_xml(run, policy));
  replace_file(root_ / "report.html", report_page(run));
  replace_file(root_ / "summary.md", markdown_summary(run, policy));
}

}  // namespace gdrlab
