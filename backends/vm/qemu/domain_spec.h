#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "backends/vm/qemu/processor.h"

namespace gdrlab::vm {

/// A kernel for QEMU to start without a boot loader.
struct DirectBoot {
  std::filesystem::path kernel;
  std::filesystem::path initramfs;
  std::string command_line;
};

/// The two ends of a virtual Ethernet cable: Unix datagram sockets.
struct Cable {
  std::filesystem::path near;
  std::filesystem::path far;
};

/// UEFI firmware. Its variables say whether Secure Boot is on.
struct Uefi {
  std::filesystem::path code;
  std::filesystem::path variables;    ///< The guest writes to these.
  std::filesystem::path boot_folder;  ///< The guest's read-only EFI system partition.
};

/// One guest. An empty path leaves its device out. No device reaches the host's network.
struct DomainSpec {
  Processor processor;
  std::filesystem::path disk;     ///< qcow2
  std::filesystem::path inbox;    ///< A raw file that the guest sees as a read-only second disk.
  std::filesystem::path console;  ///< The serial console is appended to this file.
  std::filesystem::path agent_socket;
  std::optional<Cable> cable;
  std::optional<DirectBoot> direct_boot;
  bool awaits_memory = false;  ///< It will be given a saved state, and not boot.
  std::optional<Uefi> uefi;    ///< Unset for a BIOS.
  std::filesystem::path nvme;  ///< A raw file.
  int ssh_port = 0;            ///< A loopback port, forwarded to an inbound-only second NIC.
  bool on_daemon = false;
};

std::string domain_xml(const std::string& name, const DomainSpec& spec);

/// Escapes a value for one of QEMU's comma-separated options.
std::string qemu_escape(const std::string& value);

}  // namespace gdrlab::vm
