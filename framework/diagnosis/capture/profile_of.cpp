// Turns a capture into a profile.

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <bit>
#include <set>

#include "framework/base/errors.h"
#include "framework/diagnosis/capture/capture.h"
#include "framework/diagnosis/gpu_rails.h"

namespace gdrlab {
namespace {

constexpr std::size_t most_bridges_above = 32;

/// One card: a GPU, an NVSwitch, or an adapter with all its functions.
struct Device {
  const PciFunction* function;
  std::vector<Nic> nics;
};

using Devices = std::vector<Device>;

std::optional<Link> link_of(const PcieLink& link) {
  const std::array speeds{2.5, 5.0, 8.0, 16.0, 32.0, 64.0};
  const auto* speed = std::ranges::find(speeds, link.gigatransfers);
  if (speed == speeds.end() || link.lanes == 0 || link.lanes > 32) return std::nullopt;
  return Link{static_cast<unsigned>(speed - speeds.begin() + 1), static_cast<unsigned>(link.lanes)};
}

/// The function's ids and link, on the built-in device of its kind whose id is nearest. NVIDIA
/// numbers its GPUs by architecture, so that device has a chip id which the driver accepts.
DeviceModel model_like(const PciFunction& function) {
  DeviceModel own{static_cast<std::uint16_t>(function.vendor),
                  static_cast<std::uint16_t>(function.device),
                  static_cast<std::uint32_t>(function.class_code & 0xffff00)};
  const auto unlikeness = [&](const auto& each) {
    const DeviceModel& known = each.second;
    return std::tuple(known.is_gpu() != own.is_gpu() || known.is_adapter() != own.is_adapter() ||
                          known.is_nvswitch() != own.is_nvswitch(),
                      std::abs(known.device - own.device));
  };
  const DeviceModel& nearest =
      std::ranges::min_element(DeviceModel::built_in(), {}, unlikeness)->second;
  own.link = link_of(function.max_link).value_or(nearest.link);
  own.bars = nearest.bars;
  own.registers = nearest.registers;
  own.inert = nearest.inert;
  return own;
}

class Converter {
 public:
  explicit Converter(const Facts& facts) : facts_(facts), rails_(rail_groups(facts)) {}

  MachineProfile convert() && {
    ByName<Devices> by_host_bridge;
    for (const auto& device : devices())
      by_host_bridge[device.function->host_bridge].push_back(device);
    for (const auto& [name, devices] : by_host_bridge)
      profile_.host_bridges.push_back(bus_of(devices, 0));

    const PciFunction gpu = gpus_of(facts_).at(0);
    profile_.root_port = bridge_at(gpu.bridges.empty() ? "" : gpu.bridges[0], "epyc-root-port");
    profile_.wants_connectx = profile_.devices().infiniband_nics > 0;
    if (const auto others = std::ranges::count_if(
            *facts_.pci, [&](auto& each) { return !kept_.contains(each.address); }))
      notes_.insert(fmt::format(
          "{} PCI functions are left out, which lead to no GPU, NVSwitch or RDMA adapter", others));
    if (by_host_bridge.size() > 1) notes_.insert("all host bridges are on one NUMA node");
    profile_.notes = {notes_.begin(), notes_.end()};
    return std::move(profile_);
  }

 private:
  Devices devices() {
    ByName<Device> by_slot;
    for (const auto& list : {gpus_of(facts_), nvswitches_of(facts_)}) {
      for (const auto& each : list)
        by_slot[slot_of(each.address)] = {function_at(facts_, each.address)};
    }
    for (const auto& nic : nics_of(facts_)) {
      if (nic.function == nullptr || nic.function->is_virtual ||
          nic.function->class_code >> 16 != network_class)
        continue;
      Device& card =
          by_slot.try_emplace(slot_of(nic.function->address), Device{nic.function}).first->second;
      if (card.nics.size() < 8 && kept_.insert(nic.function->address).second)
        card.nics.push_back(nic);
    }
    Devices all;
    for (const auto& [slot, device] : by_slot) {
      const Strings& above = device.function->bridges;
      if (above.size() > most_bridges_above)
        throw InputError(
            fmt::format("it has more than {} bridges above one device", most_bridges_above));
      kept_.insert(device.function->address);
      kept_.insert(above.begin(), above.end());
      all.push_back(device);
    }
    return all;
  }

  /// The slots of a bus that has `depth` bridges above it. A device that sits on that bus itself,
  /// as it may in a virtual machine, gets a port.
  std::vector<Slot> bus_of(const Devices& devices, std::size_t depth) {
    ByName<Devices> by_port;
    for (const auto& device : devices) by_port[step_to(device, depth)].push_back(device);
    std::vector<Slot> slots;
    for (const auto& [port, behind] : by_port) {
      const bool is_device = behind.size() == 1 && behind[0].function->bridges.size() <= depth + 1;
      Slot& slot =
          slots.emplace_back(is_device ? slot_for(behind[0]) : switch_for(behind, depth + 1));
      if (port == behind[0].function->address) continue;
      const PciFunction* below = function_at(facts_, step_to(behind[0], depth + 1));
      plug(slot, port, below != nullptr ? below->link : PcieLink{});
    }
    return slots;
  }

  /// The address of the bridge at that depth above the device, or else the device's own.
  static const std::string& step_to(const Device& device, std::size_t depth) {
    const Strings& bridges = device.function->bridges;
    return depth < bridges.size() ? bridges[depth] : device.function->address;
  }

  /// Devices that share a bus with no upstream port between get a switch.
  Slot switch_for(const Devices& behind, std::size_t depth) {
    const std::string upstream = step_to(behind[0], depth);
    if (std::ranges::all_of(behind, [&](auto& each) { return step_to(each, depth) == upstream; }))
      return {bridge_at(upstream, "pex88000"), bus_of(behind, depth + 1)};
    return {bridge_at("", "pex88000"), bus_of(behind, depth)};
  }

  [[nodiscard]] DeviceModel bridge_at(const std::string& address, const std::string& usual) const {
    DeviceModel model = DeviceModel::built_in().at(usual);
    const PciFunction* function = function_at(facts_, address);
    if (function == nullptr) return model;
    model.link = link_of(function->max_link).value_or(model.link);
    if (function->vendor == 0 || function->vendor >= 0xffff || function->device == 0) return model;
    model.vendor = static_cast<std::uint16_t>(function->vendor);
    model.device = static_cast<std::uint16_t>(function->device);
    return model;
  }

  /// Gives the slot what the capture says of the port above it, and of their link.
  void plug(Slot& slot, const std::string& port, const PcieLink& running) const {
    Link best = slot.model.link;
    const PciFunction* function = function_at(facts_, port);
    if (const auto limit = function != nullptr ? link_of(function->max_link) : std::nullopt;
        limit && best.with(*limit) != best)
      slot.limit = best = best.with(*limit);
    if (const auto now = link_of(running); now && best.with(*now) != best)
      slot.trained = best.with(*now);
    if (facts_.acs_control.known() && facts_.acs_control->contains(port))
      slot.acs = facts_.acs_control->at(port) & 0x7f;
  }

  Slot slot_for(const Device& device) {
    const PciFunction& function = *device.function;
    Slot slot{model_like(function)};
    if (slot.model.is_adapter()) return with_ports(slot, device.nics);
    if (!slot.model.is_gpu()) return slot;
    if (std::has_single_bit(function.bar1_bytes))
      slot.model.bars.at(1).size =
          std::clamp<std::uint64_t>(function.bar1_bytes, 1 << 20, 1ULL << 42);
    slot.model.gpudirect =
        !RE2::PartialMatch(model_of(facts_, function).value_or(""), "(?i)geforce|titan");
    return slot;
  }

  Slot with_ports(Slot slot, const std::vector<Nic>& nics) {
    slot.is_rail = is_rail(rails_, nics.at(0).name);
    slot.functions.resize(nics.size());
    if (!slot.is_rail) {
      notes_.insert("adapters that are no GPU's rail are on the bus, and have no driver");
    } else if (!slot.model.is_mlx5()) {
      notes_.insert(
          "the rails are on the bus, but gdrlab cannot emulate their model. Soft-RoCE carries the "
          "traffic");
    } else {
      if (std::exchange(slot.model.class_code, infiniband_class) != infiniband_class)
        notes_.insert(
            "the rails are InfiniBand in place of Ethernet, which the emulated adapter lacks");
      std::ranges::transform(nics, slot.functions.begin(),
                             std::bind_front(&Converter::port_of, this));
    }
    return slot;
  }

  AdapterPort port_of(const Nic& nic) {
    using enum AdapterPort::State;
    if (nic.device == nullptr || nic.device->ports.empty()) return {};
    const RdmaPort& port = nic.device->ports[0];
    if (port.state == "DOWN") return {port.has_received || port.times_down > 0 ? lost : down};
    if (port.state != "ACTIVE") return {init};
    const double gigabits = std::atof(port.rate.c_str());
    if (!(gigabits > 0)) return {};
    const unsigned rate = std::ranges::min(AdapterPort::rates, {},
                                           [&](double each) { return std::abs(each - gigabits); });
    if (rate != gigabits) notes_.insert(fmt::format("ports of {} Gb/s run at {}", gigabits, rate));
    return {active, rate};
  }

  const Facts& facts_;
  std::vector<RailGroup> rails_;
  std::set<std::string> kept_;
  std::set<std::string> notes_;
  MachineProfile profile_;
};

}  // namespace

MachineProfile profile_of(const Capture& capture) {
  try {
    if (gpus_of(capture.facts).empty()) throw InputError("it has no NVIDIA GPU");
    MachineProfile profile = Converter(capture.facts).convert();
    profile.notes = concatenated(profile.notes, capture.notes);
    return profile;
  } catch (const UnknownFact& unknown) {
    throw InputError(fmt::format("it does not show the machine's devices: {}", unknown.what()));
  }
}

}  // namespace gdrlab
