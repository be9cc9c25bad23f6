#pragma once

#include "backends/vm/packages/supplier.h"
#include "framework/base/progress.h"

namespace gdrlab::vm {

/// A file in vm-images/.
struct Recipe {
  std::string distribution;
  ArchiveSource source;  ///< Without its mirror.
  Strings packages;
  /// How the name of a separate package of RDMA modules begins. The kernel's release ends it.
  std::string rdma_modules;
  bool has_peer_memory = false;
  std::map<std::string, std::string> suites;      ///< Suite names, by source name.
  std::map<std::string, Strings> update_endings;  ///< Suite suffixes, by source name.

  [[nodiscard]] Suites all_suites() const;
};

/// Those that have a recipe.
Strings releases();

/// Throws InputError if there is no recipe for the release.
Recipe load_recipe(const std::string& release);
Recipe read_recipe(const fs::path& file);

/// A root file system fresh from mmdebstrap, or a user's. It has nothing of the kit yet.
struct Image {
  fs::path folder;
  std::string identity;  ///< Random, since two builds from one recipe differ.
  std::string kernel_release;
  Packages packages;

  /// The end of the kernel's command line for the boot that installs the kit.
  std::string first_boot = "root=LABEL=root init=/usr/lib/gdrlab/first-boot";
  fs::path
      additions;    ///< A folder with a `root` and an `initramfs` to go in with the kit's, if any.
  Strings lacking;  ///< Packages to install before any scenario's set-up.
  bool needs_uefi = false;
  bool has_soft_roce = true;
  bool has_peer_memory = false;  ///< Its kernel has the interface that OFED would add.

  [[nodiscard]] fs::path disk() const { return folder / "disk.raw"; }
  [[nodiscard]] fs::path kernel() const { return folder / "vmlinuz"; }
  [[nodiscard]] fs::path initramfs() const { return folder / "initrd.img"; }
};

/// Builds the image, unless the cache has one from this recipe and the archive's present packages.
Image obtain_image(Cache& cache, Archive& archive, const Recipe& recipe, Progress& progress);

/// The start of a command that runs as root of new user, mount and process namespaces.
Strings as_private_root();

}  // namespace gdrlab::vm
