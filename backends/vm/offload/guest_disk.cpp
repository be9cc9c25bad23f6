#include "backends/vm/offload/guest_disk.h"

#include <ext2fs/ext2fs.h>

#include <array>

#include "framework/base/errors.h"
#include "framework/base/interrupt.h"

namespace gdrlab::vm {
namespace {

void check(errcode_t error) {
  throw_if_interrupted();
  if (error == 0) return;
  [[maybe_unused]] static const bool named = (initialize_ext2_error_table(), true);
  throw TestbedError(std::string("cannot read the guest's file system: ") + error_message(error));
}

/// What libext2fs reads through.
struct Partition {
  struct_io_channel channel;
  BlockDevice* device;
  std::uint64_t offset;
};

// libext2fs passes nothing but a name to its I/O manager's open().
thread_local Partition* being_opened = nullptr;

errcode_t read_blocks(io_channel channel, unsigned long long block, int count, void* into) {
  const auto* partition = static_cast<Partition*>(channel->private_data);
  const auto block_size = static_cast<std::uint64_t>(channel->block_size);
  // A negative count is in bytes.
  const std::size_t size = count < 0 ? std::size_t(-count) : std::size_t(count) * block_size;
  return partition->device->read(partition->offset + block * block_size,
                                 {static_cast<char*>(into), size})
             ? 0
             : EXT2_ET_SHORT_READ;
}

struct_io_manager partition_manager{
    .magic = EXT2_ET_MAGIC_IO_MANAGER,
    .name = "gdrlab",
    .open = [](const char* /*name*/, int /*flags*/, io_channel* channel) -> errcode_t {
      auto* partition = new Partition(*being_opened);
      partition->channel = {.magic = EXT2_ET_MAGIC_IO_CHANNEL,
                            .manager = &partition_manager,
                            .block_size = 1024,
                            .refcount = 1,
                            .private_data = partition};
      *channel = &partition->channel;
      return 0;
    },
    .close = [](io_channel channel) -> errcode_t {
      if (--channel->refcount == 0) delete static_cast<Partition*>(channel->private_data);
      return 0;
    },
    .set_blksize = [](io_channel channel, int size) -> errcode_t {
      channel->block_size = size;
      return 0;
    },
    .read_blk = [](io_channel channel, unsigned long block, int count,
                   void* into) { return read_blocks(channel, block, count, into); },
    .read_blk64 = read_blocks,
};

template <typename Number>
Number read_number(BlockDevice& device, std::uint64_t offset) {
  Number number = 0;
  if (!device.read(offset, {reinterpret_cast<char*>(&number), sizeof(number)}))
    check(EXT2_ET_SHORT_READ);
  return number;
}

std::uint64_t start_of_partition(BlockDevice& device, unsigned number) {
  constexpr std::uint64_t sector = 512;
  constexpr std::uint64_t mbr_entries = 446;
  constexpr std::uint8_t protects_gpt = 0xee;
  const std::uint64_t index = number - 1;
  if (read_number<std::uint8_t>(device, mbr_entries + 4) != protects_gpt)
    return index < 4 ? read_number<std::uint32_t>(device, mbr_entries + 16 * index + 8) * sector
                     : 0;
  const std::uint64_t gpt_entries = read_number<std::uint64_t>(device, sector + 72) * sector;
  const auto entry_size = read_number<std::uint32_t>(device, sector + 84);
  return read_number<std::uint64_t>(device, gpt_entries + entry_size * index + 32) * sector;
}

std::int64_t nanoseconds(std::uint32_t seconds, std::uint32_t extra) {
  const std::int64_t epoch = extra & EXT4_EPOCH_MASK;
  return (static_cast<std::int32_t>(seconds) + (epoch << 32)) * 1'000'000'000 +
         (extra >> EXT4_EPOCH_BITS);
}

}  // namespace

GuestDisk::GuestDisk(const std::filesystem::path& disk, State state, unsigned number)
    : device_(disk), file_system_(nullptr, ext2fs_free) {
  Partition partition{{}, &device_, start_of_partition(device_, number)};
  being_opened = &partition;
  ext2_filsys opened = nullptr;
  const errcode_t error = ext2fs_open("guest", EXT2_FLAG_64BITS, 0, 0, &partition_manager, &opened);
  being_opened = nullptr;
  file_system_.reset(opened);
  check(error);
  if (state == State::frozen && ext2fs_has_feature_journal_needs_recovery(opened->super) != 0) {
    throw TestbedError("the guest's file system is neither frozen nor unmounted");
  }
}

std::string GuestDisk::identity() const {
  return {std::begin(file_system_->super->s_uuid), std::end(file_system_->super->s_uuid)};
}

Inode GuestDisk::inode(std::uint32_t number) {
  ext2_inode_large raw{};
  check(ext2fs_read_inode_full(file_system_.get(), number, reinterpret_cast<ext2_inode*>(&raw),
                               sizeof(raw)));
  return {number,
          raw.i_generation,
          raw.i_mode,
          EXT2_I_SIZE(&raw),
          nanoseconds(raw.i_mtime, raw.i_mtime_extra),
          nanoseconds(raw.i_ctime, raw.i_ctime_extra)};
}

std::optional<Inode> GuestDisk::find(const std::string& path) {
  ext2_ino_t number = 0;
  const errcode_t error =
      ext2fs_namei(file_system_.get(), EXT2_ROOT_INO, EXT2_ROOT_INO, path.c_str(), &number);
  if (error == EXT2_ET_FILE_NOT_FOUND || error == EXT2_ET_NO_DIRECTORY) return std::nullopt;
  check(error);
  return inode(number);
}

std::vector<std::pair<std::string, Inode>> GuestDisk::list(const Inode& folder) {
  using Listing = std::vector<std::pair<std::string, Inode>>;
  const auto note = [](ext2_dir_entry* entry, int /*offset*/, int /*size*/, char* /*block*/,
                       void* into) {
    const std::string name(entry->name, static_cast<std::size_t>(ext2fs_dirent_name_len(entry)));
    // These names become paths on the host, so drop any that a kernel would refuse.
    if (!name.empty() && name != "." && name != ".." &&
        name.find_first_of(std::string_view("/\0", 2)) == std::string::npos) {
      static_cast<Listing*>(into)->emplace_back(name, Inode{entry->inode});
    }
    return 0;
  };
  Listing listing;
  check(ext2fs_dir_iterate(file_system_.get(), folder.number, 0, nullptr, note, &listing));
  for (auto& entry : listing) entry.second = inode(entry.second.number);
  return listing;
}

std::string GuestDisk::link_target(const Inode& link) {
  ext2_inode raw{};
  check(ext2fs_read_inode(file_system_.get(), link.number, &raw));
  if (ext2fs_is_fast_symlink(&raw) == 0) return read(link);
  return {reinterpret_cast<const char*>(raw.i_block), raw.i_size};
}

void GuestDisk::read(const Inode& file, const std::function<void(std::string_view)>& consume) {
  ext2_file_t opened = nullptr;
  check(ext2fs_file_open(file_system_.get(), file.number, 0, &opened));
  const std::unique_ptr<ext2_file, errcode_t (*)(ext2_file_t)> owner(opened, ext2fs_file_close);
  std::array<char, 65536> buffer;
  for (unsigned count = 1; count != 0;) {
    check(ext2fs_file_read(opened, buffer.data(), buffer.size(), &count));
    consume({buffer.data(), count});
  }
}

std::string GuestDisk::read(const Inode& file) {
  std::string contents;
  read(file, [&](std::string_view more) { contents += more; });
  return contents;
}

}  // namespace gdrlab::vm
