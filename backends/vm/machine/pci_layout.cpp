#include "backends/vm/machine/pci_layout.h"

#include <fmt/core.h>

#include "backends/vm/machine/config_space.h"
#include "framework/base/errors.h"
#include "framework/base/text.h"

namespace gdrlab::vm {
namespace {

constexpr unsigned pci_domain = 1;  // QEMU's own devices are in domain 0.

/// Any smaller, and BAR1 would be the 256 MiB of a GPU without resizable BAR, which `doctor` flags.
constexpr std::uint64_t smallest_shrunk_bar = 512 << 20;

/// A working adapter's BAR needs RAM behind it, and so is smaller than the real one.
constexpr Bar adapter_bar{4 << 20};

/// The emulated switch has a port for each.
constexpr unsigned most_adapters = 32;

/// The least that a bridge's window can hold.
constexpr std::uint64_t smallest_bar = 1 << 20;

/// A locally administered GUID. Its last two bytes are the guest's number and the adapter's.
constexpr std::uint64_t first_guid = 0x0200'0000'0000'0000;

/// Room for the 64-bit BARs. It lies clear of RAM, of the window that firmware opens (32 to 64 GiB,
/// or the top eighth), and of the hole that AMD's processors have just below 1 TiB.
gdrlab_window high_addresses(unsigned address_bits) {
  constexpr std::uint64_t gib = 1 << 30;
  constexpr std::uint64_t tib = 1024 * gib;
  if (address_bits >= 46) return {2 * tib, 56 * tib};
  if (address_bits >= 42) return {tib, 3 * tib + 512 * gib};
  if (address_bits >= 39) return {64 * gib, 448 * gib};
  return {8 * gib, 32 * gib};
}

/// Hands out naturally aligned blocks, in rising order. Each is at least 1 MiB, as windows need.
class AddressPool {
 public:
  explicit AddressPool(const gdrlab_window& range) : next_(range.start), end_(range.end) {}

  std::uint64_t take(std::uint64_t size) {
    const std::uint64_t start = (next_ + size - 1) & ~(size - 1);
    next_ = start + size;
    return start;
  }

  [[nodiscard]] std::uint64_t next() const { return next_; }
  [[nodiscard]] bool has_overflowed() const { return next_ > end_; }

 private:
  std::uint64_t next_;
  std::uint64_t end_;
};

/// How far BARs are shrunk so that a machine fits.
struct Shrinking {
  std::uint64_t largest_bar;  ///< Of the 64-bit BARs.
  bool of_inert_devices;      ///< Whether their 32-bit BARs are the smallest possible.
};

class Enumerator {
 public:
  Enumerator(unsigned address_bits, Shrinking shrinking, std::optional<unsigned> guest)
      : address_bits_(address_bits), shrinking_(shrinking), guest_(guest) {}

  /// Nothing if the BARs do not fit.
  std::optional<PciLayout> enumerate(const MachineProfile& profile) && {
    for (const auto& ports : profile.host_bridges) {
      layout_.roots.push_back(fill_bus(
          [&](unsigned bus) { add_ports(ports, profile.root_port, PortType::root_port, bus); }));
    }
    layout_.notes.insert(profile.notes.begin(), profile.notes.end());
    if (memory_.has_overflowed() || prefetchable_.has_overflowed()) return std::nullopt;
    return std::move(layout_);
  }

 private:
  /// Opens the next bus, and returns the buses and addresses that `fill` used on and below it.
  template <typename Fill>
  gdrlab_root fill_bus(const Fill& fill) {
    const unsigned bus = next_bus_++;
    if (bus > 255) throw InputError("it needs more than 256 PCI buses");
    const std::uint64_t memory = memory_.next();
    const std::uint64_t prefetchable = prefetchable_.next();
    fill(bus);
    return {bus, next_bus_ - 1, {memory, memory_.next()}, {prefetchable, prefetchable_.next()}};
  }

  void add_bridge(ConfigSpace bridge, const gdrlab_root& behind) {
    bridge.set_buses(behind.first_bus, behind.last_bus);
    bridge.set_windows(behind.memory, behind.prefetchable);
    layout_.functions.push_back(bridge.function());
  }

  void add_ports(const std::vector<Slot>& slots, DeviceModel model, PortType type, unsigned bus) {
    if (slots.size() > 32) throw InputError("it has more than 32 ports on one bus");
    for (unsigned number = 0; const auto& slot : slots) {
      model.link = slot.limit.value_or(slot.model.link);
      ConfigSpace port(model, type, bus, number++);
      port.set_link_status(link_of(slot));
      port.set_acs(slot.acs);
      add_bridge(port, fill_bus([&](unsigned link) { add_slot(slot, link); }));
    }
  }

  static Link link_of(const Slot& slot) {
    const Link best = slot.model.link.with(slot.limit.value_or(slot.model.link));
    return best.with(slot.trained.value_or(best));
  }

  void add_slot(const Slot& slot, unsigned bus) {
    if (slot.ports.empty()) return add_functions(slot, bus);
    ConfigSpace upstream(slot.model, PortType::upstream_port, bus, 0);
    upstream.set_link_status(link_of(slot));
    add_bridge(upstream, fill_bus([&](unsigned inner) {
                 add_ports(slot.ports, slot.model, PortType::downstream_port, inner);
               }));
  }

  void add_functions(const Slot& slot, unsigned bus) {
    for (unsigned number = 0; const auto& port : slot.functions) {
      ConfigSpace function = guest_ && slot.can_carry_rdma()
                                 ? adapter(slot.model, port, bus, *guest_)
                                 : endpoint(slot.model, bus);
      function.set_link_status(link_of(slot));
      if (slot.functions.size() > 1) function.set_function(number++);
      layout_.functions.push_back(function.function());
    }
  }

  ConfigSpace endpoint(const DeviceModel& model, unsigned bus) {
    ConfigSpace function(model, PortType::endpoint, bus, 0);
    for (const auto& bar : model.bars) {
      const std::uint64_t size = size_of(bar, model);
      const std::uint64_t address = (bar.prefetchable ? prefetchable_ : memory_).take(size);
      function.add_bar({size, bar.prefetchable}, address);
      if (&bar != model.bars.data()) continue;
      for (const auto& [offset, value] : model.registers) {
        layout_.registers.push_back({address + offset, value});
      }
    }
    return function;
  }

  ConfigSpace adapter(DeviceModel model, const AdapterPort& port, unsigned bus, unsigned guest) {
    if (layout_.working_adapters == most_adapters)
      throw InputError(fmt::format("its rails have more than {} ports", most_adapters));
    model.inert = false;
    ConfigSpace function(model, PortType::endpoint, bus, 0);
    function.add_bar(adapter_bar, memory_.take(adapter_bar.size));
    function.add_interrupt_table();
    function.add_serial_number(first_guid | guest << 8 | ++layout_.working_adapters);
    function.set_adapter_port(port);
    return function;
  }

  std::uint64_t size_of(const Bar& bar, const DeviceModel& model) {
    if (!bar.prefetchable && shrinking_.of_inert_devices && model.inert &&
        model.registers.empty()) {
      layout_.notes.insert(
          "the BARs of NVSwitches were shrunk to 1 MiB, to leave room for the GPUs'");
      return smallest_bar;
    }
    if (!bar.prefetchable || bar.size <= shrinking_.largest_bar) return bar.size;
    layout_.notes.insert(
        fmt::format("BARs of {} were shrunk to {}, since the processor has {} address bits",
                    format_size(bar.size), format_size(shrinking_.largest_bar), address_bits_));
    return shrinking_.largest_bar;
  }

  unsigned address_bits_;
  Shrinking shrinking_;
  std::optional<unsigned> guest_;
  PciLayout layout_;
  unsigned next_bus_ = 0;
  AddressPool memory_{bar_ram};
  AddressPool prefetchable_{high_addresses(address_bits_)};
};

template <typename T>
std::string_view bytes_of(const T* items, std::size_t count) {
  return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

}  // namespace

std::string PciLayout::firmware() const {
  const gdrlab_machine header{GDRLAB_MACHINE_MAGIC, pci_domain, static_cast<__u32>(roots.size()),
                              static_cast<__u32>(functions.size()), registers.size()};
  return std::string(bytes_of(&header, 1))
      .append(bytes_of(roots.data(), roots.size()))
      .append(bytes_of(functions.data(), functions.size()))
      .append(bytes_of(registers.data(), registers.size()));
}

PciLayout lay_out(const MachineProfile& profile, unsigned address_bits,
                  std::optional<unsigned> guest) {
  for (std::uint64_t largest = 1ULL << 44; largest >= smallest_shrunk_bar; largest /= 2) {
    for (const bool of_inert_devices : {false, true}) {
      if (auto layout =
              Enumerator(address_bits, {largest, of_inert_devices}, guest).enumerate(profile))
        return *layout;
    }
  }
  throw InputError(
      "its BARs do not fit into the guest's addresses, which have room for about 30 GPUs");
}

}  // namespace gdrlab::vm
