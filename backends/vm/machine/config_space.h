#pragma once

#include "fixtures/silicon/machine_abi.h"
#include "framework/machine/profile.h"

namespace gdrlab::vm {

/// The values are those of the PCI Express capability's port type.
enum class PortType { endpoint = 0, root_port = 4, upstream_port = 5, downstream_port = 6 };

/// Builds one PCI Express function's configuration space, as firmware would leave it.
class ConfigSpace {
 public:
  ConfigSpace(const DeviceModel& model, PortType type, unsigned bus, unsigned slot);

  /// For one of several functions of a device.
  void set_function(unsigned number);

  /// How the link runs. By default it runs at the most that the model can do.
  void set_link_status(const Link& link);

  /// For an endpoint: its next BAR.
  void add_bar(const Bar& bar, std::uint64_t address);

  /// For an endpoint: MSI-X with its table in the first BAR, and a serial number.
  void add_interrupt_table();
  void add_serial_number(std::uint64_t number);

  /// For a working adapter: how its port starts.
  void set_adapter_port(const AdapterPort& port);

  /// For a port: the access control services that firmware has turned on.
  void set_acs(unsigned control);

  /// For a port: the buses and the addresses behind it.
  void set_buses(unsigned secondary, unsigned subordinate);
  void set_windows(const gdrlab_window& memory, const gdrlab_window& prefetchable);

  [[nodiscard]] const gdrlab_function& function() const { return function_; }

 private:
  void set(unsigned offset, unsigned size, std::uint64_t value, std::uint64_t writable = 0);
  void add_express_capability(const DeviceModel& model, PortType type);

  gdrlab_function function_{};
  unsigned next_bar_;
};

}  // namespace gdrlab::vm
