// Writes a profile as a person would: one line for each device, and nothing that is a default.

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "framework/machine/profile.h"

namespace gdrlab {
namespace {

using YAML::BeginMap;
using YAML::BeginSeq;
using YAML::EndMap;
using YAML::EndSeq;
using YAML::Flow;

std::string usual_name(const DeviceModel& model) {
  for (const auto& [name, known] : DeviceModel::built_in()) {
    if (known.vendor == model.vendor && known.device == model.device) return name;
  }
  const auto* kind = model.is_gpu()        ? "gpu"
                     : model.is_adapter()  ? "adapter"
                     : model.is_nvswitch() ? "nvswitch"
                                           : "bridge";
  return fmt::format("{}-{:04x}", kind, model.device);
}

std::string text_of(const Bar& bar) {
  const bool in_gibibytes = bar.size >= 1 << 30;
  return fmt::format("{}{}{}", bar.size >> (in_gibibytes ? 30 : 20), in_gibibytes ? "G" : "M",
                     bar.prefetchable ? " prefetchable" : "");
}

std::string text_of(const AdapterPort& port) {
  if (port.rate != 0) return std::to_string(port.rate);
  return AdapterPort::state_names().at(static_cast<std::size_t>(port.state));
}

class ProfileWriter {
 public:
  std::string write(const MachineProfile& profile) && {
    out_ << BeginMap;
    if (!profile.notes.empty()) {
      out_ << "notes" << BeginSeq;
      for (const auto& note : profile.notes) out_ << note;
      out_ << EndSeq;
    }
    if (profile.wants_connectx)
      out_ << "nic"
           << "connectx";
    if (profile.secure_boot) out_ << "secure_boot" << true;
    if (profile.performance != Thresholds{}) {
      out_ << "performance" << Flow << BeginMap << "line_rate_percent"
           << profile.performance.line_rate_percent << "round_trip_microseconds"
           << profile.performance.round_trip_microseconds << EndMap;
    }
    out_ << "root_port" << name_of(profile.root_port) << "host_bridges" << BeginSeq;
    for (const auto& bridge : profile.host_bridges) write_bus(bridge);
    out_ << EndSeq << "devices" << BeginMap;
    for (const auto& [name, model] : models_) write_model(name, model);
    out_ << EndMap << EndMap;
    return std::string(out_.c_str()) + "\n";
  }

 private:
  /// Two devices with one id may still differ, as in their BARs.
  std::string name_of(const DeviceModel& model) {
    const std::string stem = usual_name(model);
    for (unsigned number = 1;; ++number) {
      std::string name = number == 1 ? stem : fmt::format("{}.{}", stem, number);
      if (models_.try_emplace(name, model).first->second == model) return name;
    }
  }

  void write_link(const char* key, const Link& link) {
    out_ << key << Flow << BeginMap << "generation" << link.generation << "lanes" << link.lanes
         << EndMap;
  }

  void write_bus(const std::vector<Slot>& slots) {
    out_ << BeginSeq;
    for (const auto& slot : slots) {
      if (slot == Slot{slot.model}) {
        out_ << name_of(slot.model);
      } else {
        write_slot(slot);
      }
    }
    out_ << EndSeq;
  }

  void write_slot(const Slot& slot) {
    out_ << (slot.ports.empty() ? Flow : YAML::Block) << BeginMap << "device"
         << name_of(slot.model);
    if (slot.limit) write_link("slot", *slot.limit);
    if (slot.trained) write_link("link", *slot.trained);
    if (slot.acs != 0) out_ << "acs" << fmt::format("{:#x}", slot.acs);
    if (!slot.is_rail) out_ << "rail" << false;
    if (slot.functions != Slot{}.functions) {
      out_ << "ports" << BeginSeq;
      for (const auto& port : slot.functions) out_ << text_of(port);
      out_ << EndSeq;
    }
    if (!slot.ports.empty()) {
      out_ << "switch";
      write_bus(slot.ports);
    }
    out_ << EndMap;
  }

  void write_model(const std::string& name, const DeviceModel& model) {
    out_ << name << BeginMap << "id" << fmt::format("{:04x}:{:04x}", model.vendor, model.device)
         << "class" << fmt::format("{:#08x}", model.class_code);
    write_link("link", model.link);
    if (!model.bars.empty()) {
      out_ << "bars" << Flow << BeginSeq;
      for (const auto& bar : model.bars) out_ << text_of(bar);
      out_ << EndSeq;
    }
    if (!model.registers.empty()) {
      out_ << "registers" << Flow << BeginMap;
      for (const auto& [offset, value] : model.registers)
        out_ << fmt::format("{:#x}", offset) << fmt::format("{:#x}", value);
      out_ << EndMap;
    }
    if (model.inert) out_ << "inert" << true;
    if (!model.gpudirect) out_ << "gpudirect" << false;
    out_ << EndMap;
  }

  YAML::Emitter out_;
  std::map<std::string, DeviceModel> models_;
};

}  // namespace

std::string MachineProfile::text() const { return ProfileWriter().write(*this); }

}  // namespace gdrlab
