#pragma once

#include "backends/vm/image/image.h"

namespace gdrlab::vm {

/// A user's own cloud image. Its file is only read.
class UserImage {
 public:
  /// Throws InputError if this is no image that gdrlab can use.
  explicit UserImage(const fs::path& file);

  /// The recipe in vm-images/user/ for the image's distribution, set to the image's release. It
  /// lists the packages that gdrlab needs in a guest, and installs if the image lacks them.
  [[nodiscard]] Recipe recipe() const;

  /// Copies the image into the cache, onto a larger disk.
  Image import(Cache& cache, Progress& progress) const;

 private:
  void inspect(const fs::path& disk);
  /// The path of the kernel's `vmlinuz` or `initrd.img` in the partition that holds it.
  [[nodiscard]] std::string boot_file(std::string_view name) const;
  void copy_to(const fs::path& folder) const;

  fs::path file_;
  std::string format_;
  std::string distribution_;
  std::string codename_;
  std::string kernel_release_;
  unsigned root_partition_ = 0;
  unsigned boot_partition_ = 0;  ///< The root's, unless /boot is separate.
};

}  // namespace gdrlab::vm
