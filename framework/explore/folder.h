#pragma once

#include "framework/base/files.h"
#include "framework/explore/exploration.h"
#include "framework/explore/plan.h"

namespace gdrlab::explore {

/// Where an exploration leaves what it has found, and what it needs to go on. No other exploration
/// can use the folder while this object lives.
class Folder {
 public:
  /// An unfinished exploration of the same `subject` goes on. Any other is replaced. Throws
  /// InputError if that would lose a file that gdrlab did not write, or one that has been edited.
  Folder(fs::path root, std::string subject);

  [[nodiscard]] const Exploration& so_far() const { return so_far_; }
  [[nodiscard]] fs::path logs() const { return root_ / "logs"; }

  void add_found(const std::string& name, const std::string& text);
  void save(const Exploration& exploration, const Plan& plan);

 private:
  void take_over();
  void clear();

  fs::path root_;
  std::string subject_;
  std::optional<FileLock> lock_;
  Exploration so_far_;
  std::map<std::string, std::string> found_;  ///< The checksums of the files in found/, by name.
};

}  // namespace gdrlab::explore
