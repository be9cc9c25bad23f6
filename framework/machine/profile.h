#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "framework/base/text.h"

namespace gdrlab {

// PCI class codes: the first two are base classes.
constexpr unsigned network_class = 0x02;
constexpr unsigned display_class = 0x03;
constexpr unsigned bridge_class = 0x060400;
constexpr unsigned nvswitch_class = 0x068000;
constexpr unsigned infiniband_class = 0x020700;

constexpr unsigned nvidia_vendor = 0x10de;
constexpr unsigned mellanox_vendor = 0x15b3;

/// The profile of a scenario that names none. Such a scenario runs on any real node.
constexpr auto default_machine = "dgx-a100";

struct Bar {
  std::uint64_t size = 0;
  bool prefetchable = false;  ///< If true, also 64-bit. If false, 32-bit and backed by RAM.

  bool operator==(const Bar&) const = default;
};

/// A PCI Express link, or the most that one of its ends can do.
struct Link {
  unsigned generation = 0;
  unsigned lanes = 0;

  /// What two ends agree on.
  [[nodiscard]] Link with(const Link& other) const;

  bool operator==(const Link&) const = default;
};

struct DeviceModel {
  /// Those of profiles/devices.yaml, by name.
  static const std::map<std::string, DeviceModel>& built_in();

  std::uint16_t vendor = 0;
  std::uint16_t device = 0;
  std::uint32_t class_code = 0;
  Link link;
  std::vector<Bar> bars;
  std::map<std::uint64_t, std::uint32_t> registers;  ///< By offset in the first BAR.
  bool inert = false;
  bool gpudirect = true;

  [[nodiscard]] bool is_gpu() const { return class_code >> 16 == display_class; }
  [[nodiscard]] bool is_adapter() const { return class_code >> 16 == network_class; }
  [[nodiscard]] bool is_nvswitch() const { return class_code == nvswitch_class; }

  /// Whether it is a physical function that mlx5_core drives.
  [[nodiscard]] bool is_mlx5() const;

  bool operator==(const DeviceModel&) const = default;
};

/// The port of one of an adapter's functions.
struct AdapterPort {
  enum class State {
    active,
    init,  ///< It has a link, and no subnet manager has configured it.
    down,
    lost,  ///< It is down, and its counters show that it was up.
  };
  static const Strings& state_names();

  /// In Gb/s, those of four lanes of FDR, EDR, HDR and NDR.
  static constexpr std::array rates{56U, 100U, 200U, 400U};

  State state = State::active;
  unsigned rate = 0;  ///< One of `rates`, or 0 for what the adapter usually has.

  bool operator==(const AdapterPort&) const = default;
};

/// What is plugged into a port: a device, or a switch with more ports.
struct Slot {
  DeviceModel model;
  std::vector<Slot> ports;  ///< Empty unless it is a switch.

  std::optional<Link> limit;    ///< What the port can do, if that is less than the device can.
  std::optional<Link> trained;  ///< How the link runs, if that is less than both ends can do.
  unsigned acs = 0;             ///< The port's ACS control register.

  std::vector<AdapterPort> functions{AdapterPort{}};
  bool is_rail = true;  ///< False for an adapter that serves storage or management.

  /// Whether the emulated ConnectX can stand behind it.
  [[nodiscard]] bool can_carry_rdma() const;

  bool operator==(const Slot&) const = default;
};

struct DeviceCounts {
  std::size_t gpus = 0;
  std::size_t nvswitches = 0;
  std::size_t nics = 0;  ///< Only rails.
  std::size_t infiniband_nics = 0;

  /// The devices in these slots and behind their switches.
  static DeviceCounts in(std::span<const Slot> slots);
};

/// The bandwidth and latency that RDMA writes between two GPUs must achieve.
struct Thresholds {
  unsigned line_rate_percent = 90;
  unsigned round_trip_microseconds = 20;

  bool operator==(const Thresholds&) const = default;
};

/// A machine model: its PCI tree, and what is expected of it.
struct MachineProfile {
  DeviceModel root_port;
  std::vector<std::vector<Slot>> host_bridges;
  bool secure_boot = false;
  Thresholds performance;
  bool wants_connectx = false;  ///< Its adapters work even where soft-RoCE would be enough.
  Strings notes;                ///< Where it departs from the real machine.

  /// A built-in profile. Throws InputError, which lists the choices, for an unknown name.
  static const MachineProfile& named(const std::string& name);
  static Strings names();

  /// Reads the format that docs/twins.md describes. Throws InputError.
  static MachineProfile load(const std::filesystem::path& file);

  /// What load() reads. It defines every device that it uses.
  [[nodiscard]] std::string text() const;

  /// The slots of all host bridges.
  [[nodiscard]] std::vector<Slot> root_slots() const;
  [[nodiscard]] DeviceCounts devices() const { return DeviceCounts::in(root_slots()); }

  bool operator==(const MachineProfile&) const = default;
};

}  // namespace gdrlab
