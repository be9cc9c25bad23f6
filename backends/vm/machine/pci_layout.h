#pragma once

#include <optional>
#include <set>

#include "fixtures/silicon/machine_abi.h"
#include "framework/machine/profile.h"

namespace gdrlab::vm {

/// Guest RAM that the kernel is told to leave alone, and in which the 32-bit BARs lie.
constexpr gdrlab_window bar_ram{0x4000'0000, 0x6000'0000};

/// A machine with its bus numbers and addresses assigned.
struct PciLayout {
  std::vector<gdrlab_root> roots;
  std::vector<gdrlab_function> functions;
  std::vector<gdrlab_register> registers;
  std::set<std::string> notes;  ///< Where it departs from the real machine.
  unsigned working_adapters = 0;

  /// The layout as a firmware file, in the format of machine_abi.h.
  [[nodiscard]] std::string firmware() const;
};

/// Shrinks the largest BARs until the machine fits into the guest's physical addresses. Throws
/// InputError if that is not enough.
///
/// With `guest`, which is 1 or 2, the InfiniBand adapters work, and have that guest's GUIDs.
/// Without, they are only on the bus.
PciLayout lay_out(const MachineProfile& profile, unsigned address_bits,
                  std::optional<unsigned> guest = {});

}  // namespace gdrlab::vm
