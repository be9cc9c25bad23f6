#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "framework/base/files.h"

namespace gdrlab {

/// Folders that are costly to make, found by kind and key. An entry appears whole or not at all,
/// never changes afterwards, and is made once even if several threads or runs want it together.
/// One that has been damaged is made again.
class Cache {
 public:
  struct Entry {
    fs::path path;
    std::string kind;
    std::string label;
    std::uintmax_t bytes;
    fs::file_time_type last_used;
  };

  /// Fills the folder that it is given. The folder becomes an entry unless this throws.
  using Maker = std::function<void(const fs::path&)>;

  static constexpr std::uintmax_t default_limit = std::uintmax_t{20} << 30;

  /// $GDRLAB_CACHE, else $XDG_CACHE_HOME/gdrlab, else ~/.cache/gdrlab.
  static fs::path default_root();

  /// While this object lives, no other process prunes the cache.
  explicit Cache(const fs::path& root);

  [[nodiscard]] const fs::path& root() const { return root_; }

  /// A folder for large temporary files. The destructor removes it, or after a crash the next run.
  [[nodiscard]] const fs::path& scratch() const { return scratch_->path(); }

  [[nodiscard]] bool has(const std::string& kind, const std::string& key) const;
  fs::path obtain(const std::string& kind, const std::string& key, const std::string& label,
                  const Maker& make);

  /// Records a use of an entry that was obtained earlier.
  static void mark_used(const fs::path& entry);

  /// A folder for a tool that keeps and verifies its own cache. Only such entries may change.
  fs::path store(const std::string& kind, const std::string& key, const std::string& label);

  /// Takes the exclusive lock for this kind and key, waiting for any other thread or run.
  [[nodiscard]] FileLock lock_exclusively(const std::string& kind, const std::string& key) const;

  /// Moves in the entries of another cache's `entries` folder that this one lacks.
  void adopt(const fs::path& entries);

  /// Throws TestbedError if the disk is full, so that the software under test is not blamed.
  void check_free_space() const;

  /// The most recently used first.
  [[nodiscard]] std::vector<Entry> entries() const;

  /// Removes the least recently used entries until the rest fit. Returns false, and removes
  /// nothing, if another process is using the cache.
  bool prune(std::uintmax_t limit);

  /// The same, but every entry of another kind stays.
  bool prune_only(const std::string& kind, std::uintmax_t limit);

 private:
  bool prune(std::uintmax_t limit, const std::function<bool(const Entry&)>& may_go);
  [[nodiscard]] fs::path place(const std::string& kind, const std::string& key) const;

  fs::path root_;
  FileLock in_use_;
  std::unique_ptr<TempDir> scratch_;
};

}  // namespace gdrlab
