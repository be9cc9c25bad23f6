#include "backends/vm/image/kit.h"

#include <fmt/core.h>

#include <array>

#include "framework/base/archive_writer.h"
#include "framework/base/digest.h"
#include "framework/base/resources.h"

namespace gdrlab::vm {
namespace {

constexpr std::array programs{"gdrlab-agent", "gdrlab-shim", "libcuda.so.1", "libnvidia-ml.so.1"};

}  // namespace

Kit::Kit(Cache& cache, const Silicon& silicon, const Image& image, PciLayout machine,
         std::optional<Uefi> uefi)
    : cache_(cache),
      silicon_(silicon),
      image_(image),
      machine_(std::move(machine)),
      uefi_(std::move(uefi)) {}

std::string Kit::fingerprint() const {
  Digest digest;
  digest.tree(data_path("vm-images/kit")).field(machine_.firmware());
  for (const auto& file : Silicon::sources(Silicon::Part::machine)) digest.field(read_file(file));
  if (has_connectx()) {
    for (const auto& file : Silicon::sources(Silicon::Part::connectx))
      digest.field(read_file(file));
  }
  for (const auto* program : programs) digest.field(sha256_of_file(helper_path(program)));
  if (!image_.additions.empty()) digest.tree(image_.additions);
  // The folder's name is the firmware's cache key.
  if (uefi_) digest.field(uefi_->code.parent_path().filename().native());
  return digest.finish();
}

// A separate initramfs, so that the devices exist before udev starts, and the guest's own initramfs
// stays as its tools made it.
std::string Kit::early_initramfs() const {
  const TempDir work(cache_.scratch());
  ArchiveWriter cpio(work / "machine.cpio", ArchiveWriter::Format::cpio);
  cpio.add_contents(data_path("vm-images/kit/initramfs"));
  if (!image_.additions.empty()) cpio.add_contents(image_.additions / "initramfs");
  const fs::path firmware = fs::path("usr/lib/firmware") / GDRLAB_MACHINE_FIRMWARE;
  fs::path folder;
  for (const auto& part : firmware.parent_path()) cpio.add_folder(folder /= part);
  cpio.add_text(firmware, machine_.firmware());
  cpio.finish();
  return read_file(work / "machine.cpio") +
         silicon_.archive_for(image_.kernel_release, has_connectx());
}

void Kit::write(const fs::path& file) const {
  const fs::path silicon = Silicon::guest_file;
  ArchiveWriter tar(file, ArchiveWriter::Format::tar);
  tar.add_contents(data_path("vm-images/kit/root"));
  if (!image_.additions.empty()) tar.add_contents(image_.additions / "root");
  for (const std::string program : programs)
    tar.add_file("usr/lib/gdrlab/" + program, helper_path(program), 0755);
  tar.add_text(silicon.relative_path(), early_initramfs());
  tar.add_text(
      "etc/default/grub.d/silicon.cfg",
      fmt::format("GRUB_EARLY_INITRD_LINUX_CUSTOM={}\n"
                  "GRUB_CMDLINE_LINUX=\"$GRUB_CMDLINE_LINUX \"'memmap={:#x}\\${:#x}'\n",
                  silicon.filename().string(), bar_ram.end - bar_ram.start, bar_ram.start));
  if (uefi_) {
    tar.add_file("var/lib/shim-signed/mok/MOK.priv", silicon_.keys() / "owner.key", 0600);
    tar.add_file("var/lib/shim-signed/mok/MOK.der", silicon_.keys() / "owner.der");
  }
  tar.finish();
}

}  // namespace gdrlab::vm
