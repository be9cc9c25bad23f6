#pragma once

#include "backends/vm/packages/archive.h"
#include "backends/vm/qemu/domain_spec.h"

namespace gdrlab::vm {

/// The host's OVMF with Secure Boot on, and the archive's signed shim and GRUB, which go on to the
/// guest's own GRUB configuration. The certificates are enrolled as the machine owner's.
Uefi secure_boot_firmware(Cache& cache, Archive& archive,
                          const std::vector<fs::path>& certificates);

/// The same with Secure Boot off and no shim, for an image that no BIOS can boot.
Uefi plain_firmware(Cache& cache, Archive& archive);

/// An OVMF variable store, with these DER certificates added as shim's MokList.
std::string with_owner_keys(std::string store, const Strings& certificates);

}  // namespace gdrlab::vm
