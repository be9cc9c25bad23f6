#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

namespace gdrlab::explain {

/// The PCI devices on which a message matters.
enum class About {
  link,  ///< GPUs, RDMA adapters, and the upstream ports of the switches above them.
  path,  ///< GPUs, RDMA adapters, and all bridges above them.
};

/// A PCI function's domain, bus, slot and function number, in one number.
using PciAddress = std::uint64_t;

/// The first PCI address in the text.
std::optional<PciAddress> address_in(std::string_view text);

/// What logs tell of a machine's PCI devices, in lspci's headings and in the kernel's messages.
class Devices {
 public:
  static constexpr std::size_t most = 4096;

  /// Takes the lines in order. Returns the device whose block of `lspci -v` this line is in.
  std::optional<PciAddress> read(std::uint64_t number, std::string_view line);

  /// False only if the logs show the device to be another one.
  [[nodiscard]] bool matters(PciAddress address, About about) const;

 private:
  enum class Kind { gpu_or_adapter, bridge, other };

  struct Device {
    Kind kind;
    bool faces_down = false;  ///< A root or downstream port, whose link is the next device's.
    std::optional<std::pair<unsigned, unsigned>> buses;  ///< The first and last below a bridge.
  };

  void learn(PciAddress address, Kind kind);
  void read_heading(std::string_view line);
  void read_kernel_message(std::string_view line);
  static void read_detail(Device& device, std::string_view line);

  std::map<PciAddress, Device> devices_;
  std::optional<PciAddress> block_;
  std::uint64_t last_number_ = 0;
};

}  // namespace gdrlab::explain
