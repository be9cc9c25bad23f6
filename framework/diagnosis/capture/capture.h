#pragma once

#include "framework/diagnosis/facts.h"
#include "framework/machine/profile.h"

namespace gdrlab {

/// What some tool has recorded of a machine's hardware.
struct Capture {
  /// From a tool that lists every PCI function. It tells physical functions from virtual ones.
  static Capture of_listing(std::vector<PciFunction> functions, std::vector<RdmaDevice> rdma);

  Facts facts;    ///< At least `pci` and `rdma` are known.
  Strings notes;  ///< What the tool does not record.
};

// These throw InputError, with a reason that does not name the file.

/// Whether the text has one of the headings with which lspci starts a device.
bool is_lspci(std::string_view text);
Capture parse_lspci(std::string_view text);

Capture parse_hwloc(std::string_view xml);

/// The GPUs, NVSwitches and adapters, with the switches above them.
MachineProfile profile_of(const Capture& capture);

}  // namespace gdrlab
