#include "framework/machine/profile.h"

#include <algorithm>

namespace gdrlab {

Link Link::with(const Link& other) const {
  return {std::min(generation, other.generation), std::min(lanes, other.lanes)};
}

bool DeviceModel::is_mlx5() const {
  // From Connect-IB on, a physical function has an odd id, and its virtual functions the next one.
  const bool is_connectx = device >= 0x1011 && device <= 0x1025 && device % 2 == 1;
  const bool is_bluefield = device == 0xa2d2 || device == 0xa2d6 || device == 0xa2dc;
  return vendor == mellanox_vendor && (is_connectx || is_bluefield);
}

const Strings& AdapterPort::state_names() {
  static const Strings names{"active", "init", "down", "lost"};
  return names;
}

bool Slot::can_carry_rdma() const {
  return is_rail && model.is_mlx5() && model.class_code == infiniband_class;
}

DeviceCounts DeviceCounts::in(std::span<const Slot> slots) {
  DeviceCounts counts;
  for (const Slot& slot : slots) {
    const DeviceCounts behind = in(slot.ports);
    counts.gpus += behind.gpus + (slot.model.is_gpu() ? 1 : 0);
    counts.nics += behind.nics + (slot.model.is_adapter() && slot.is_rail ? 1 : 0);
    counts.infiniband_nics += behind.infiniband_nics + (slot.can_carry_rdma() ? 1 : 0);
    counts.nvswitches += behind.nvswitches + (slot.model.is_nvswitch() ? 1 : 0);
  }
  return counts;
}

std::vector<Slot> MachineProfile::root_slots() const {
  std::vector<Slot> slots;
  for (const auto& bridge : host_bridges) slots.insert(slots.end(), bridge.begin(), bridge.end());
  return slots;
}

}  // namespace gdrlab
