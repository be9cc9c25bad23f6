#pragma once

#include "framework/base/files.h"
#include "framework/results/result.h"

namespace gdrlab {

/// Where a run leaves its results and each scenario's logs. It replaces only files that gdrlab
/// wrote, and no other run can use the folder while this object lives.
class OutputFolder {
 public:
  /// Throws InputError if the folder cannot be written, is in use, or has others' files in the way.
  explicit OutputFolder(const fs::path& root);

  /// Whether a run in `root` would replace these results, given as a file or as its folder.
  static bool would_replace(const fs::path& root, const fs::path& results);

  /// Adds .earlier to the names of the results there, unless a run is using the folder. Returns
  /// whether there were any.
  static bool set_aside(const fs::path& root);

  [[nodiscard]] const fs::path& path() const { return root_; }

  /// The scenario's folder, cleared of an earlier run's logs. Throws InputError if someone
  /// else's files are in their places.
  [[nodiscard]] fs::path logs_for(const std::string& id) const;

  /// Like logs_for(id), with a subfolder for each of the nodes that the scenario runs on.
  [[nodiscard]] fs::path logs_for(const std::string& id, const Strings& nodes) const;

  /// The logs that are there now, as paths from this folder.
  [[nodiscard]] Strings logs_of(const std::string& id, const Strings& nodes) const;

  /// Copies a scenario's logs from another run's folder, if that has them.
  void copy_logs(const fs::path& other, const std::string& id) const;

  /// Replaces results.json, junit.xml, report.html and summary.md, each atomically.
  void save(const RunResult& run, const Policy& policy) const;

 private:
  fs::path root_;
  std::optional<FileLock> lock_;
};

}  // namespace gdrlab
