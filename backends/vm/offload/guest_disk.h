#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/vm/offload/block_device.h"

struct struct_ext2_filsys;

namespace gdrlab::vm {

struct Inode {
  std::uint32_t number = 0;
  std::uint32_t generation = 0;
  std::uint32_t mode = 0;
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  std::int64_t changed_ns = 0;
};

/// The ext4 file system in a partition of a disk's MBR or GPT, read in this process with libext2fs.
/// It needs no privilege and no FUSE, and keeps a guest's file system away from the host's kernel.
class GuestDisk {
 public:
  /// `frozen` is frozen or unmounted. `synced` is still mounted, as in a saved state: the journal
  /// is not replayed, so do not read files that have changed since the sync.
  enum class State { frozen, synced };

  explicit GuestDisk(const std::filesystem::path& disk, State state = State::frozen,
                     unsigned number = 1);

  /// The file system's UUID.
  [[nodiscard]] std::string identity() const;

  /// Follows links in all but the last component.
  std::optional<Inode> find(const std::string& path);

  /// Without "." and "..". No name is empty or holds a slash.
  std::vector<std::pair<std::string, Inode>> list(const Inode& folder);

  std::string link_target(const Inode& link);
  void read(const Inode& file, const std::function<void(std::string_view)>& consume);
  std::string read(const Inode& file);

 private:
  Inode inode(std::uint32_t number);

  BlockDevice device_;
  std::unique_ptr<struct_ext2_filsys, void (*)(struct_ext2_filsys*)> file_system_;
};

}  // namespace gdrlab::vm
