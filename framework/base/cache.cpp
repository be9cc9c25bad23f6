#include "framework/base/cache.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/base/host.h"
#include "framework/base/seal.h"
#include "framework/base/text.h"

namespace gdrlab {
namespace {

constexpr auto label_file = ".label";  // Its modification time is the entry's last use.
constexpr auto seal_file = ".seal";
constexpr auto store_folder = "store";

std::uintmax_t disk_usage(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    struct stat status {};
    if (lstat(entry.path().c_str(), &status) == 0) bytes += std::uintmax_t(status.st_blocks) * 512;
  }
  return bytes;
}

/// gdrlab deletes things under the root, so it takes over only a folder that is its own or empty.
fs::path claim(const fs::path& root) {
  const fs::path tag = root / "CACHEDIR.TAG";
  const std::string contents =
      "Signature: 8a477f597d28d172789f06886806bc55\n# gdrlab's cache. It is safe to delete.\n";
  try {
    fs::create_directories(root);
    auto others = list_folder(root);
    std::erase(others, root / "lost+found");
    std::erase(others, tag);
    if (others.empty()) {
      write_file(tag, contents);
    } else if (!fs::exists(tag) || read_file(tag) != contents) {
      throw InputError(
          fmt::format("{} holds other files, so it cannot be gdrlab's cache. Set "
                      "GDRLAB_CACHE to a new or empty folder.",
                      root.string()));
    }
    if (access(root.c_str(), W_OK) != 0) throw_errno("cannot write", root);
    return fs::canonical(root);
  } catch (const fs::filesystem_error& error) {
    throw TestbedError(
        fmt::format("cannot use {} as the cache: {}. Set GDRLAB_CACHE to a folder "
                    "that you can write to.",
                    root.string(), error.code().message()));
  }
}

}  // namespace

fs::path Cache::default_root() {
  if (fs::path root = from_environment("GDRLAB_CACHE"); !root.empty()) return root;
  if (fs::path base = from_environment("XDG_CACHE_HOME"); !base.empty()) return base / "gdrlab";
  if (fs::path home = from_environment("HOME"); !home.empty()) return home / ".cache/gdrlab";
  throw InputError("there is no place for the cache, since HOME is not set. Set GDRLAB_CACHE.");
}

Cache::Cache(const fs::path& root) : root_(claim(root)), in_use_(root_ / "locks/cache") {
  // If no other process is using the cache, anything in scratch was left by a killed run.
  if (in_use_.try_lock(FileLock::Mode::exclusive)) remove_tree(root_ / "scratch");
  in_use_.lock(FileLock::Mode::shared);
  TempDir::sweep(root_ / "scratch");
  scratch_ = std::make_unique<TempDir>(root_ / "scratch");
}

fs::path Cache::place(const std::string& kind, const std::string& key) const {
  return root_ / "entries" / kind / key;
}

bool Cache::has(const std::string& kind, const std::string& key) const {
  const fs::path entry = place(kind, key);
  if (!fs::exists(entry / label_file)) return false;
  if (!fs::exists(entry / seal_file)) seal(entry, entry / seal_file);  // Older gdrlabs wrote none.
  return seal_holds(entry, entry / seal_file);
}

FileLock Cache::lock_exclusively(const std::string& kind, const std::string& key) const {
  FileLock turn(root_ / "locks" / kind / key);
  turn.lock(FileLock::Mode::exclusive);
  return turn;
}

fs::path Cache::obtain(const std::string& kind, const std::string& key, const std::string& label,
                       const Maker& make) {
  const FileLock making = lock_exclusively(kind, key);
  fs::path entry = place(kind, key);
  if (!has(kind, key)) {
    const TempDir staging(scratch());
    make(staging.path());
    seal(staging.path(), staging / seal_file);
    write_file(staging / label_file, label);
    fs::create_directories(entry.parent_path());
    remove_tree(entry);
    fs::rename(staging.path(), entry);
  }
  mark_used(entry);
  return entry;
}

void Cache::mark_used(const fs::path& entry) {
  fs::last_write_time(entry / label_file, fs::file_time_type::clock::now());
}

fs::path Cache::store(const std::string& kind, const std::string& key, const std::string& label) {
  const fs::path entry = place(kind, key);
  fs::create_directories(entry / store_folder);
  write_file(entry / label_file, label);
  return entry / store_folder;
}

void Cache::adopt(const fs::path& entries) {
  for (const auto& kind : list_folder(entries)) {
    for (const auto& offered : list_folder(kind)) {
      if (fs::is_symlink(kind) || fs::is_symlink(offered) || !fs::exists(offered / label_file))
        continue;
      const FileLock making = lock_exclusively(kind.filename(), offered.filename());
      const fs::path entry = place(kind.filename(), offered.filename());
      fs::create_directories(entry.parent_path());
      if (!fs::exists(entry)) fs::rename(offered, entry);
    }
  }
}

void Cache::check_free_space() const {
  // The disk counts as full with some space left: a tool that ran out of space may have removed its
  // partial files since.
  constexpr std::uintmax_t least = 256 << 20;
  if (fs::space(root_).available >= least) return;
  throw TestbedError(
      fmt::format("the disk of {} is full. Make room, for instance with `gdrlab cache prune --keep "
                  "5GiB`, or set GDRLAB_CACHE to another disk.",
                  root_.string()));
}

std::vector<Cache::Entry> Cache::entries() const {
  std::vector<Entry> all;
  for (const auto& kind : list_folder(root_ / "entries")) {
    for (const auto& path : list_folder(kind)) {
      if (!fs::exists(path / label_file)) continue;
      all.push_back({path, kind.filename(), read_file(path / label_file), disk_usage(path),
                     fs::last_write_time(path / label_file)});
    }
  }
  std::ranges::sort(all, std::greater(), &Entry::last_used);
  return all;
}

bool Cache::prune(std::uintmax_t limit) {
  return prune(limit, [](const Entry&) { return true; });
}

bool Cache::prune_only(const std::string& kind, std::uintmax_t limit) {
  return prune(limit, [&](const Entry& entry) { return entry.kind == kind; });
}

bool Cache::prune(std::uintmax_t limit, const std::function<bool(const Entry&)>& may_go) {
  const bool alone = in_use_.try_lock(FileLock::Mode::exclusive);
  if (alone) {
    std::uintmax_t total = 0;
    for (const auto& entry : entries()) {
      total += entry.bytes;
      if (total <= limit || !may_go(entry)) continue;
      fs::remove(entry.path / label_file);
      remove_tree(entry.path);
      fs::remove(root_ / "locks" / entry.kind / entry.path.filename());
    }
  }
  in_use_.lock(FileLock::Mode::shared);
  return alone;
}

}  // namespace gdrlab
