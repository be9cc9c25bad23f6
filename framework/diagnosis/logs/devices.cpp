#include "framework/diagnosis/logs/devices.h"

#include <re2/re2.h>

#include <algorithm>

#include "framework/base/text.h"

namespace gdrlab::explain {
namespace {

struct Regex : RE2 {
  explicit Regex(const char* pattern) : RE2(pattern, RE2::Latin1) {}
};

constexpr PciAddress domain_of(PciAddress address) { return address >> 16; }
constexpr unsigned bus_of(PciAddress address) { return address >> 8 & 0xff; }

/// Removes and returns the first word.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(word.size());
  return word;
}

/// A quick test, since every line of a log gets it.
bool ends_like_an_address(std::string_view word) {
  return word.size() >= 7 && word[word.size() - 2] == '.' && word[word.size() - 5] == ':';
}

}  // namespace

std::optional<PciAddress> address_in(std::string_view text) {
  static const Regex form(R"(\b(?:(?:0x)?([0-9a-f]{4,5}):)?(?:0x)?([0-9a-f]{2}):)"
                          R"((?:0x)?([01][0-9a-f])\.([0-7])\b)");
  std::string domain;
  unsigned bus = 0;
  unsigned slot = 0;
  unsigned function = 0;
  if (!RE2::PartialMatch({text.data(), text.size()}, form, &domain, RE2::Hex(&bus), RE2::Hex(&slot),
                         &function)) {
    return std::nullopt;
  }
  return std::stoull("0" + domain, nullptr, 16) << 16 | bus << 8 | slot << 3 | function;
}

std::optional<PciAddress> Devices::read(std::uint64_t number, std::string_view line) {
  // A block ends at a blank line, which leaves a gap in the numbers, or at the next command.
  if (block_ && (number > last_number_ + 1 || contains(line, "lspci"))) block_.reset();
  last_number_ = number;

  std::string_view rest = line;
  if (ends_like_an_address(take_word(rest))) {
    read_heading(line);
  } else if (const auto second = take_word(rest);
             second.ends_with(':') && ends_like_an_address(second.substr(0, second.size() - 1))) {
    read_kernel_message(line);
  } else if (const auto device = block_ ? devices_.find(*block_) : devices_.end();
             device != devices_.end()) {
    read_detail(device->second, line);
  }
  return block_;
}

void Devices::learn(PciAddress address, Kind kind) {
  if (devices_.size() < most || devices_.contains(address)) devices_[address].kind = kind;
}

void Devices::read_heading(std::string_view line) {
  static const Regex heading(R"(\s*\S+ [A-Z3][\w /-]+(?: \[\w{4}\])?: .*)");
  static const Regex ours(
      R"((?:3D|VGA compatible|Display) controller[^:]*: NVIDIA|Infiniband controller|)"
      R"(Mellanox|ConnectX|Elastic Fabric|NetXtreme-E|BCM576\d\d\b|E810|Omni-Path|Cassini)");
  const re2::StringPiece text(line.data(), line.size());
  block_ = RE2::FullMatch(text, heading) ? address_in(line) : std::nullopt;
  if (!block_) return;
  if (contains(line, "PCI bridge")) return learn(*block_, Kind::bridge);
  learn(*block_, RE2::PartialMatch(text, ours) ? Kind::gpu_or_adapter : Kind::other);
}

/// A device is another one if a driver that has nothing to do with GPUDirect speaks for it.
void Devices::read_kernel_message(std::string_view line) {
  static const Regex others(
      R"(i915|xe|ast|mgag200|[uoex]hci[-_](?:hcd|pci)|ahci|tg3|igb|igc|e1000e|ixgbe|r8169|iwlwifi|)"
      R"(snd_hda_intel|megaraid_sas|mpt3sas|smartpqi|hpsa|hpilo|ioatdma|idxd|mei_me|thunderbolt)");
  std::string_view rest = line;
  if (!RE2::FullMatch(std::string(take_word(rest)), others)) return;
  if (const auto address = address_in(take_word(rest))) learn(*address, Kind::other);
}

void Devices::read_detail(Device& device, std::string_view line) {
  if (device.kind != Kind::bridge) return;
  static const Regex buses(R"(secondary=([0-9a-f]{2}), subordinate=([0-9a-f]{2}))");
  if (std::pair<unsigned, unsigned> range; RE2::PartialMatch(
          {line.data(), line.size()}, buses, RE2::Hex(&range.first), RE2::Hex(&range.second))) {
    device.buses = range;
  }
  device.faces_down |= contains(line, ") Root Port") || contains(line, ") Downstream Port");
}

bool Devices::matters(PciAddress address, About about) const {
  const auto found = devices_.find(address);
  if (found == devices_.end()) return true;
  const Device& device = found->second;
  if (device.kind != Kind::bridge) return device.kind == Kind::gpu_or_adapter;

  const auto is_ours = [](const auto& each) { return each.second.kind == Kind::gpu_or_adapter; };
  if (!device.buses || std::ranges::none_of(devices_, is_ours)) return true;
  if (about == About::link && device.faces_down) return false;
  return std::ranges::any_of(devices_, [&](const auto& each) {
    return is_ours(each) && domain_of(each.first) == domain_of(address) &&
           bus_of(each.first) >= device.buses->first && bus_of(each.first) <= device.buses->second;
  });
}

}  // namespace gdrlab::explain
