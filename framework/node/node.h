#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "framework/base/command.h"
#include "framework/node/provisioner.h"

namespace gdrlab {

/// A GPU, and the adapter that serves it.
struct Rail {
  int gpu = 0;  ///< Counted in the order of PCI addresses.
  std::string nic;
  std::string address;  ///< Its IP address, if it has one.
  std::string gid;      ///< For an InfiniBand port, in the form that the probe takes.

  /// What the probe connects to. Empty if the rail has no such address.
  [[nodiscard]] const std::string& rdma_address() const { return gid.empty() ? address : gid; }

  bool operator==(const Rail&) const = default;
};

struct Logs {
  std::string kernel;
  std::string journal;  ///< It also has the kernel's messages from earlier boots.
};

/// A machine under test, as root. Everything else is built on these, in operations.h.
///
/// Any call throws NodeDown if the machine has panicked or hung, and NodeLost if the means of
/// reaching it broke. One thread uses a node at a time.
class Node {
 public:
  virtual ~Node() = default;

  /// Its IP address on the RDMA fabric. Throws NoFabric if it has none.
  [[nodiscard]] virtual std::string fabric_address() const = 0;

  /// The address at which the probe reaches it. On InfiniBand this may be a GID.
  [[nodiscard]] virtual std::string rdma_address() const { return fabric_address(); }

  /// The rails to test. Empty if all GPUs share fabric_address().
  virtual std::vector<Rail> rails() { return {}; }

  /// A command that fails or times out is a result, not an exception.
  /// If its on_output throws, the command is killed and the exception passes through.
  virtual CommandResult run(const Command& command) = 0;

  /// Replaces the file, and makes the folders above it.
  virtual void put(const std::string& path, std::string_view contents) = 0;
  virtual std::string get(const std::string& path) = 0;

  /// Pulls or plugs in one adapter's cable, or all. The adapters are counted in the order of their
  /// PCI addresses. This needs Permission::cable.
  virtual void set_cable(bool plugged, std::optional<unsigned> adapter);

  /// Turns off the subnet manager in its InfiniBand switch, for good. This needs Permission::cable.
  virtual void stop_switch_manager();

  /// This needs Permission::images.
  virtual Provisioner& provisioner();

  /// These return once the node answers with another boot id. Cutting power also restores it.
  virtual void reboot() = 0;
  virtual void cut_power() = 0;

  /// All that its console has shown, over every boot. This works even when the node is down.
  virtual std::string console() = 0;

  /// The node's logs since it was acquired.
  virtual Logs logs();

  /// How long it has waited so far for builds that were not in a cache.
  [[nodiscard]] virtual Seconds build_time() const { return {}; }
};

}  // namespace gdrlab
