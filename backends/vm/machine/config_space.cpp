#include "backends/vm/machine/config_space.h"

#include <linux/pci_regs.h>

#include <algorithm>

#include "fixtures/silicon/connectx/port_abi.h"

namespace gdrlab::vm {
namespace {

constexpr unsigned express = 0x40;
constexpr unsigned msi_x = 0x9c;
constexpr unsigned acs = PCI_CFG_SPACE_SIZE;            // A port has this,
constexpr unsigned serial_number = PCI_CFG_SPACE_SIZE;  // and an endpoint may have this.
constexpr unsigned unused_irq = 5;  // NVIDIA's driver refuses a GPU that has no interrupt.

constexpr unsigned usual_services = PCI_ACS_SV | PCI_ACS_TB | PCI_ACS_RR | PCI_ACS_CR | PCI_ACS_UF;

unsigned link_register(const Link& link) {
  return link.generation | link.lanes << PCI_EXP_LNKSTA_NLW_SHIFT;
}

/// A bridge's window runs through its limit, and is closed if that lies below its base.
std::pair<std::uint64_t, std::uint64_t> base_and_limit(const gdrlab_window& window) {
  if (window.start == window.end) return {0xfff00000, 0};
  return {window.start, window.end - 1};
}

}  // namespace

ConfigSpace::ConfigSpace(const DeviceModel& model, PortType type, unsigned bus, unsigned slot)
    : next_bar_(PCI_BASE_ADDRESS_0) {
  function_.bus = static_cast<__u16>(bus);
  function_.devfn = static_cast<__u16>(slot << 3);
  function_.flags = model.inert ? GDRLAB_FUNCTION_INERT : 0;

  set(PCI_VENDOR_ID, 2, model.vendor);
  set(PCI_DEVICE_ID, 2, model.device);
  set(PCI_COMMAND, 2, PCI_COMMAND_MEMORY,
      PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE);
  set(PCI_STATUS, 2, PCI_STATUS_CAP_LIST);
  set(PCI_CLASS_PROG, 3, model.class_code);
  set(PCI_CACHE_LINE_SIZE, 1, 0, 0xff);
  set(PCI_CAPABILITY_LIST, 1, express);
  if (type == PortType::endpoint) {
    set(PCI_SUBSYSTEM_VENDOR_ID, 2, model.vendor);
    set(PCI_INTERRUPT_LINE, 1, unused_irq, 0xff);
    set(PCI_INTERRUPT_PIN, 1, 1);
    set(GDRLAB_GPU_FUSES, 1, model.gpudirect ? 0 : GDRLAB_FUSE_NO_GPUDIRECT);
  } else {
    set(PCI_HEADER_TYPE, 1, PCI_HEADER_TYPE_BRIDGE);
    set(PCI_IO_BASE, 1, 0xf0);  // Above the limit: no I/O window.
    set(PCI_BRIDGE_CONTROL, 2, 0, 0xff);
  }
  add_express_capability(model, type);
}

void ConfigSpace::add_express_capability(const DeviceModel& model, PortType type) {
  set(express, 1, PCI_CAP_ID_EXP);
  set(express + PCI_EXP_FLAGS, 2, 2 | static_cast<unsigned>(type) << 4);
  set(express + PCI_EXP_DEVCAP, 4, PCI_EXP_DEVCAP_RBER | 1);  // Payloads of up to 256 bytes.
  set(express + PCI_EXP_DEVCTL, 2, PCI_EXP_DEVCTL_READRQ_512B | PCI_EXP_DEVCTL_PAYLOAD_256B,
      0x7fff);
  set(express + PCI_EXP_LNKCAP, 4, link_register(model.link));
  set(express + PCI_EXP_LNKCAP2, 4, ((1U << model.link.generation) - 1) << 1);
  set(express + PCI_EXP_LNKCTL2, 2, model.link.generation);
  set_link_status(model.link);
}

void ConfigSpace::set_link_status(const Link& link) {
  set(express + PCI_EXP_LNKSTA, 2, link_register(link));
}

void ConfigSpace::set_acs(unsigned control) {
  set(acs, 4, PCI_EXT_CAP_ID_ACS | 1 << 16);
  set(acs + PCI_ACS_CAP, 2, usual_services | control);
  set(acs + PCI_ACS_CTRL, 2, control, usual_services | control);
}

void ConfigSpace::set_function(unsigned number) {
  constexpr unsigned multi_function = 0x80;
  function_.devfn |= static_cast<__u16>(number);
  set(PCI_HEADER_TYPE, 1, PCI_HEADER_TYPE_NORMAL | multi_function);
}

void ConfigSpace::set_adapter_port(const AdapterPort& port) {
  constexpr std::array states{GDRLAB_PORT_ACTIVE, GDRLAB_PORT_INIT, GDRLAB_PORT_DOWN,
                              GDRLAB_PORT_LOST};
  set(GDRLAB_PORT_STATE, 1, static_cast<unsigned>(states.at(static_cast<std::size_t>(port.state))));
  if (const auto* rate = std::ranges::find(AdapterPort::rates, port.rate);
      rate != AdapterPort::rates.end())
    set(GDRLAB_PORT_SPEED, 1, 1U << (rate - AdapterPort::rates.begin()));
}

// The kernel sizes a BAR by finding which of its bits can be written.
void ConfigSpace::add_bar(const Bar& bar, std::uint64_t address) {
  const unsigned size = bar.prefetchable ? 8 : 4;
  const unsigned kind =
      bar.prefetchable ? PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH : 0;
  set(next_bar_, size, address | kind, ~(bar.size - 1));
  next_bar_ += size;
}

void ConfigSpace::add_interrupt_table() {
  constexpr unsigned vectors = 64;
  set(PCI_INTERRUPT_PIN, 1, 0);
  set(express + PCI_CAP_LIST_NEXT, 1, msi_x);
  set(msi_x, 1, PCI_CAP_ID_MSIX);
  set(msi_x + PCI_MSIX_FLAGS, 2, vectors - 1, PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL);
  set(msi_x + PCI_MSIX_TABLE, 4, 0x4000);
  set(msi_x + PCI_MSIX_PBA, 4, 0x5000);
}

void ConfigSpace::add_serial_number(std::uint64_t number) {
  set(serial_number, 4, PCI_EXT_CAP_ID_DSN | 1 << 16);
  set(serial_number + 4, 8, number);
}

void ConfigSpace::set_buses(unsigned secondary, unsigned subordinate) {
  set(PCI_PRIMARY_BUS, 1, function_.bus);
  set(PCI_SECONDARY_BUS, 1, secondary);
  set(PCI_SUBORDINATE_BUS, 1, subordinate);
}

void ConfigSpace::set_windows(const gdrlab_window& memory, const gdrlab_window& prefetchable) {
  constexpr unsigned address_bits = 0xfff0;
  const auto [base, limit] = base_and_limit(memory);
  set(PCI_MEMORY_BASE, 2, base >> 16 & address_bits, address_bits);
  set(PCI_MEMORY_LIMIT, 2, limit >> 16 & address_bits, address_bits);

  const auto [wide_base, wide_limit] = base_and_limit(prefetchable);
  set(PCI_PREF_MEMORY_BASE, 2, (wide_base >> 16 & address_bits) | PCI_PREF_RANGE_TYPE_64,
      address_bits);
  set(PCI_PREF_MEMORY_LIMIT, 2, (wide_limit >> 16 & address_bits) | PCI_PREF_RANGE_TYPE_64,
      address_bits);
  set(PCI_PREF_BASE_UPPER32, 4, wide_base >> 32, ~0U);
  set(PCI_PREF_LIMIT_UPPER32, 4, wide_limit >> 32, ~0U);
}

void ConfigSpace::set(unsigned offset, unsigned size, std::uint64_t value, std::uint64_t writable) {
  for (unsigned i = 0; i < size; ++i) {
    function_.config[offset + i] = static_cast<__u8>(value >> 8 * i);
    function_.writable[offset + i] = static_cast<__u8>(writable >> 8 * i);
  }
}

}  // namespace gdrlab::vm
