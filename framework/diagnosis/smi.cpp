#include "framework/diagnosis/smi.h"

#include <re2/re2.h>

namespace gdrlab {
namespace {

/// nvidia-smi prints 00000000:1B:00.0 for 0000:1b:00.0.
std::string address_in_sysfs(std::string address) {
  static const RE2 padding("^0*([0-9A-F]{4,}:)");
  RE2::Replace(&address, padding, R"(\1)");
  for (char& letter : address) letter = static_cast<char>(std::tolower(letter));
  return address;
}

template <typename Read>
auto by_gpu(const Records& records, const Read& read) {
  ByName<decltype(read(Record()))> all;
  for (const auto& record : records) all[address_in_sysfs(record.subject)] = read(record);
  return all;
}

GpuState gpu_state(const Record& record) {
  GpuState state{.vbios = record.text("vbios_version"),
                 .mig = record.text("mig.mode.current") == "Enabled",
                 .fabric_status = record.text("fabric.status"),
                 .in_nvlink_cluster = record.has("cluster")};
  if (record.has("fabric.state")) state.fabric_state = record.text("fabric.state");
  if (!record.has("hw_slowdown")) return state;
  state.slowdowns.emplace();
  for (const auto* reason : {"hw_slowdown", "hw_thermal_slowdown", "hw_power_brake_slowdown"}) {
    if (record.text(reason) == "Active") state.slowdowns->emplace_back(reason);
  }
  return state;
}

}  // namespace

Smi smi_of(const Records& records) {
  static const RE2 gpu_line(R"(([0-9A-F]{4,}:\w\w:\w\w\.\d), ([^,]*), (.*))");
  if (records.empty()) throw UnknownFact("nvidia-smi was not asked");
  const Record record = record_for(records, "smi");
  Smi smi{.denied = record.all("denied")};
  for (const auto& line : record.all("line")) {
    if (SmiGpu gpu; RE2::FullMatch(line, gpu_line, &gpu.address, &gpu.power_state, &gpu.name)) {
      gpu.address = address_in_sysfs(gpu.address);
      smi.gpus.push_back(gpu);
    } else if (!line.empty()) {
      smi.messages.push_back(line);
    }
  }
  return smi;
}

ByName<GpuState> gpu_states_of(const Records& records) { return by_gpu(records, gpu_state); }

ByName<RowRemaps> row_remaps_of(const Records& records) {
  return by_gpu(records, [](const Record& record) {
    const Strings yes{"Yes", "1"};  // It depends on the driver's version.
    return RowRemaps{includes(yes, record.text("pending")), includes(yes, record.text("failure"))};
  });
}

ByName<std::uint64_t> nvlinks_of(const Records& records) {
  return by_gpu(records, [](const Record& record) { return record.number("up"); });
}

}  // namespace gdrlab
