#pragma once

#include "framework/run/result.h"
#include "framework/support/files.h"

namespace gdrlab {

/// Where a run leaves its results and each scenario's logs. It touches only files that it names.
class OutputFolder {
 public:
  /// Throws InputError if the folder cannot be written.
  explicit OutputFolder(const fs::path& root);

  [[nodiscard]] const fs::path& path() const { return root_; }

  /// The scenario's folder, cleared of an earlier run's logs.
  [[nodiscard]] fs::path logs_for(const std::string& id) const;

  /// The same for a scenario that runs on each of these nodes, with a folder for each.
  [[nodiscard]] fs::path logs_for(const std::string& id, const Strings& nodes) const;

  /// Copies a scenario's logs from another run's folder, if that has them.
  void copy_logs(const fs::path& other, const std::string& id) const;

  /// Replaces results.json, junit.xml, report.html and summary.md, each in one move.
  void save(const RunResult& run, const Policy& policy) const;

 private:
  fs::path root_;
};

}  // namespace gdrlab
