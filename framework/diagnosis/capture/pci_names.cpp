// Without -nn, lspci prints an id only for what its pci.ids does not name. Those names change from
// release to release, so only their lasting parts are matched.

#include "framework/diagnosis/capture/pci_names.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <deque>

#include "framework/base/errors.h"
#include "framework/machine/profile.h"

namespace gdrlab {
namespace {

/// Ids by patterns of names. The first match counts.
class IdTable {
 public:
  IdTable(std::initializer_list<std::pair<const char*, unsigned>> rows) {
    for (const auto& [pattern, id] : rows) rows_.emplace_back(pattern, id);
  }

  [[nodiscard]] unsigned find(const std::string& name) const {
    for (const auto& [pattern, id] : rows_) {
      if (RE2::PartialMatch(name, pattern)) return id;
    }
    return 0;
  }

 private:
  std::deque<std::pair<RE2, unsigned>> rows_;
};

unsigned class_named(const std::string& name) {
  static const IdTable classes{{"^3D controller", 0x0302},
                               {"^VGA compatible", 0x0300},
                               {"^Display controller", 0x0380},
                               {"^Ethernet controller", 0x0200},
                               {"^Infiniband controller", 0x0207},
                               {"^Network controller", 0x0280},
                               {"^PCI bridge", 0x0604},
                               {"^Bridge", 0x0680}};
  return classes.find(name);
}

unsigned vendor_named(const std::string& name) {
  static const IdTable vendors{{"(?i)^NVIDIA", nvidia_vendor},
                               {"^Mellanox", mellanox_vendor},
                               {"^Intel", 0x8086},
                               {"^Advanced Micro Devices", 0x1022},
                               {"^Broadcom / LSI", 0x1000},
                               {"^PLX", 0x10b5},
                               {"^PMC-Sierra|^Microchip", 0x11f8},
                               {"^Amazon", 0x1d0f}};
  return vendors.find(name);
}

unsigned gpu_named(const std::string& name) {
  static const IdTable gpus{
      {"GeForce|TITAN", 0x2507},  {"GB200", 0x2941},          {R"(GB1\d\d)", 0x2901},
      {R"(GB2\d\d)", 0x2bb5},     {"GH200", 0x2342},          {"H200 NVL", 0x233b},
      {"H200", 0x2335},           {"H100 PCIe", 0x2331},      {"H100 NVL|H100L", 0x2321},
      {"H800", 0x2324},           {"GH100", 0x2330},          {R"(AD10\d)", 0x26b9},
      {"A100 SXM4 80GB", 0x20b2}, {"A100 PCIe 40GB", 0x20f1}, {"A100 PCIe 80GB", 0x20b5},
      {"GA100", 0x20b0},          {"GA102", 0x2235},          {R"(GA10\d)", 0x24b0},
      {R"(TU1\d\d)", 0x1eb8},     {"V100 SXM3", 0x1db8},      {"V100S? PCIe", 0x1db6},
      {"GV100", 0x1db5},          {R"(GP10\d)", 0x15f8},      {R"(GM20\d)", 0x13f2},
      {"GK210", 0x102d},          {R"(GK1\d\d)", 0x1023}};
  return gpus.find(name);
}

unsigned nvswitch_named(const std::string& name) {
  static const IdTable switches{{"H100", 0x22a3}, {"A100", 0x1af1}, {"NVSwitch", 0x1ac2}};
  return switches.find(name);
}

unsigned adapter_named(const std::string& name) {
  static const IdTable adapters{{"Virtual Function", 0x101e}, {"BlueField-3", 0xa2dc},
                                {"BlueField-2", 0xa2d6},      {"Data Direct", 0x2100},
                                {"ConnectX-8", 0x1023},       {"ConnectX-7", 0x1021},
                                {"ConnectX-6 Dx", 0x101d},    {"ConnectX-6 Lx", 0x101f},
                                {"ConnectX-6", 0x101b},       {"ConnectX-5 Ex", 0x1019},
                                {"ConnectX-5", 0x1017},       {"ConnectX-4 Lx", 0x1015},
                                {"ConnectX-4", 0x1013},       {"Connect-IB", 0x1011},
                                {"ConnectX-3", 0x1003},       {"Elastic Fabric Adapter", 0xefa0}};
  return adapters.find(name);
}

}  // namespace

bool identify(PciFunction& function, const std::string& class_text,
              const std::string& device_text) {
  static const RE2 class_id(R"((?:^|\[|^Class )([[:xdigit:]]{4})\]?$)");
  static const RE2 both_ids(R"((?:^|\[|^Device )([[:xdigit:]]{4}):([[:xdigit:]]{4})\b)");
  static const RE2 device_id(R"( Device ([[:xdigit:]]{4})\b)");

  if (!RE2::PartialMatch(class_text, class_id, RE2::Hex(&function.class_code)))
    function.class_code = class_named(class_text);
  function.class_code <<= 8;
  if (RE2::PartialMatch(device_text, both_ids, RE2::Hex(&function.vendor),
                        RE2::Hex(&function.device)))
    return true;
  function.vendor = vendor_named(device_text);
  if (RE2::PartialMatch(device_text, device_id, RE2::Hex(&function.device))) return true;

  const auto base_class = function.class_code >> 16;
  if (function.vendor == nvidia_vendor && base_class == display_class) {
    function.device = gpu_named(device_text);
  } else if (function.vendor == nvidia_vendor && function.class_code == nvswitch_class) {
    function.device = nvswitch_named(device_text);
  } else if (base_class == network_class) {
    function.device = adapter_named(device_text);
    if (function.vendor != mellanox_vendor) return true;
  } else {
    return true;
  }
  if (function.device != 0) return false;
  throw InputError(fmt::format("gdrlab does not know the id of '{}'. Capture it with lspci -nnvvv",
                               printable(device_text)));
}

}  // namespace gdrlab
