#include "backends/vm/image/user_image.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "backends/vm/offload/guest_disk.h"
#include "framework/base/digest.h"
#include "framework/base/errors.h"
#include "framework/base/process.h"
#include "framework/base/resources.h"
#include "framework/diagnosis/stack.h"

namespace gdrlab::vm {
namespace {

std::string contents(GuestDisk& disk, const std::string& path) {
  const auto file = disk.find(path);
  if (!file) throw TestbedError("it has no " + path);
  return disk.read(*file);
}

std::string setting(const std::string& os_release, const std::string& name) {
  std::string value;
  RE2::PartialMatch(os_release, "(?m)^" + name + "=\"?([a-z]+)\"?$", &value);
  return value;
}

/// Empty if the folder has none.
std::string newest_kernel(GuestDisk& disk, const std::string& folder) {
  std::string newest;
  if (const auto boot = disk.find(folder + "/.")) {
    for (const auto& [name, inode] : disk.list(*boot)) {
      std::string release;
      if (RE2::FullMatch(name, R"(vmlinuz-(\d[\w.+~-]*))", &release) && is_older(newest, release))
        newest = release;
    }
  }
  return newest;
}

/// The number of the first ext4 partition that passes the test, or 0. Ubuntu's /boot is number 16.
unsigned find_partition(const fs::path& disk, const std::function<bool(GuestDisk&)>& test) {
  for (unsigned number = 1; number <= 16; ++number) {
    try {
      GuestDisk partition(disk, GuestDisk::State::synced, number);
      if (test(partition)) return number;
    } catch (const TestbedError&) {  // There is no such partition, or it is not ext4.
    }
  }
  return 0;
}

/// A view of the image that nothing can change it through.
fs::path view_of(const fs::path& file, const std::string& format, const TempDir& work) {
  check_on_host("read it", {{"qemu-img", "create", "-q", "-f", "qcow2", "-F", format, "-b", file,
                             work / "view.qcow2"}});
  return work / "view.qcow2";
}

std::string format_of(const fs::path& file) {
  const auto info = nlohmann::json::parse(
      check_on_host("read it", {{"qemu-img", "info", "--output=json", file}}));
  if (info.contains("backing-filename")) {
    throw TestbedError("it has a backing file. Flatten it with `qemu-img convert`");
  }
  return info.at("format");
}

fs::path recipe_file(const std::string& distribution) {
  return data_path("vm-images/user") / (distribution + ".yaml");
}

}  // namespace

UserImage::UserImage(const fs::path& file) : file_(fs::absolute(file)) {
  try {
    if (!fs::is_regular_file(file_)) throw TestbedError("there is no such file");
    format_ = format_of(file_);
    const TempDir work;
    inspect(view_of(file_, format_, work));
  } catch (const TestbedError& error) {
    throw InputError(
        fmt::format("cannot use the image {}: {}.\nIt must have its root in an ext4 partition, and "
                    "boot through GRUB.",
                    file.string(), error.what()));
  }
}

void UserImage::inspect(const fs::path& disk) {
  root_partition_ = find_partition(
      disk, [](GuestDisk& each) { return each.find("/usr/lib/os-release").has_value(); });
  if (root_partition_ == 0) throw TestbedError("none of its partitions has /usr/lib/os-release");
  GuestDisk root(disk, GuestDisk::State::frozen, root_partition_);
  const std::string os_release = contents(root, "/usr/lib/os-release");
  distribution_ = setting(os_release, "ID");
  codename_ = setting(os_release, "VERSION_CODENAME");
  if (!fs::exists(recipe_file(distribution_)) || codename_.empty())
    throw TestbedError("its os-release names no release of Debian or Ubuntu");

  kernel_release_ = newest_kernel(root, "/boot");
  boot_partition_ =
      !kernel_release_.empty() ? root_partition_ : find_partition(disk, [this](GuestDisk& each) {
        return !(kernel_release_ = newest_kernel(each, "")).empty();
      });
  if (boot_partition_ == 0) throw TestbedError("it has no kernel in /boot");
  const std::string initramfs = boot_file("initrd.img");
  if (!GuestDisk(disk, GuestDisk::State::frozen, boot_partition_).find(initramfs))
    throw TestbedError("it has no " + initramfs);
  if (!root.find("/usr/sbin/update-grub")) throw TestbedError("it has no /usr/sbin/update-grub");
}

std::string UserImage::boot_file(std::string_view name) const {
  return fmt::format("{}/{}-{}", boot_partition_ == root_partition_ ? "/boot" : "", name,
                     kernel_release_);
}

void UserImage::copy_to(const fs::path& folder) const {
  const Image image{folder};
  const TempDir work;
  const fs::path view = view_of(file_, format_, work);
  GuestDisk boot(view, GuestDisk::State::frozen, boot_partition_);
  write_file(image.kernel(), contents(boot, boot_file("vmlinuz")));
  write_file(image.initramfs(), contents(boot, boot_file("initrd.img")));

  GuestDisk root(view, GuestDisk::State::frozen, root_partition_);
  write_file(folder / "dpkg-status", contents(root, "/var/lib/dpkg/status"));
  for (const std::string index : {"modules.dep", "modules.symbols"})
    write_file(folder / index,
               contents(root, fmt::format("/lib/modules/{}/{}", kernel_release_, index)));
  const bool has_bios_loader = root.find("/usr/lib/grub/i386-pc/kernel.img").has_value();
  write_file(
      folder / "firmware",
      check_on_host("copy the image",
                    {.argv = {data_path("vm-images/user/import"), file_, format_, image.disk(),
                              std::to_string(root_partition_), has_bios_loader ? "bios" : "uefi"},
                     .timeout = 1h}));
  write_file(folder / "identity", to_hex(random_bytes(16)));
}

Recipe UserImage::recipe() const {
  Recipe recipe = read_recipe(recipe_file(distribution_));
  recipe.source.suite = codename_;
  if (fs::exists(data_path("vm-images") / (codename_ + ".yaml")))
    recipe.suites = load_recipe(codename_).suites;
  return recipe;
}

Image UserImage::import(Cache& cache, Progress& progress) const {
  const std::string key =
      Digest().field(sha256_of_file(file_)).tree(data_path("vm-images/user")).finish();
  const std::string label = "copy of " + file_.filename().string();
  Image image{.kernel_release = kernel_release_};
  image.folder = cache.obtain("images", key, label, [&](const fs::path& folder) {
    const Progress::Task task(progress, "make a " + label);
    copy_to(folder);
  });
  image.identity = read_file(image.folder / "identity");
  image.packages = installed_in(read_file(image.folder / "dpkg-status"));
  image.additions = data_path("vm-images/user");
  image.first_boot = "root=/dev/vda1 init=/gdrlab-first-boot";
  image.needs_uefi = trim(read_file(image.folder / "firmware")) == "uefi";

  const Recipe own = recipe();
  const std::string modules = read_file(image.folder / "modules.dep");
  image.has_soft_roce = contains(modules, "/rdma_rxe.ko");
  image.has_peer_memory =
      own.has_peer_memory ||
      contains(read_file(image.folder / "modules.symbols"), ":ib_register_peer_memory_client ");
  for (const auto& name : own.packages) {
    if (std::ranges::count(image.packages, name, &Package::name) == 0)
      image.lacking.push_back(name);
  }
  image.lacking.push_back("linux-headers-" + kernel_release_);
  if (!own.rdma_modules.empty() && !contains(modules, "/ib_uverbs.ko"))
    image.lacking.push_back(own.rdma_modules + kernel_release_);
  return image;
}

}  // namespace gdrlab::vm
