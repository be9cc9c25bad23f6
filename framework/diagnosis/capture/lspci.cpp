// Reads the output of `lspci -vvv`, with or without -n, -nn and -D.

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "framework/base/errors.h"
#include "framework/diagnosis/capture/capture.h"
#include "framework/diagnosis/capture/pci_names.h"

namespace gdrlab {
namespace {

const RE2& heading() {
  static const RE2 pattern(
      R"((?m)^[ \t]*([[:xdigit:]]{4,8}:)?([[:xdigit:]]{2}:[[:xdigit:]]{2}\.[0-7]) (.+?): (.*))",
      RE2::Latin1);
  return pattern;
}

/// All that lspci prints for one function.
struct Block {
  PciFunction function;
  std::string name;
  bool has_exact_id = true;
  Strings details;

  /// The bus that it is on, as in 0000:17.
  [[nodiscard]] std::string bus() const {
    return function.address.substr(0, function.address.rfind(':'));
  }

  /// Fills `groups` from the first line that matches.
  template <typename... Groups>
  bool find(const RE2& pattern, Groups... groups) const {
    return std::ranges::any_of(
        details, [&](const auto& line) { return RE2::PartialMatch(line, pattern, groups...); });
  }

  /// For a bridge, the bus behind it.
  [[nodiscard]] std::optional<std::string> secondary_bus() const {
    static const RE2 buses(R"(^Bus: primary=\w+, secondary=(\w\w))");
    std::string number;
    if (!find(buses, &number)) return std::nullopt;
    return bus().substr(0, bus().size() - 2) + number;
  }
};

std::vector<Block> blocks_in(std::string_view text) {
  std::vector<Block> blocks;
  std::set<std::string> addresses;
  for (const auto& line : lines(text)) {
    std::string domain;
    std::string address;
    std::string kind;
    std::string name;
    if (RE2::FullMatch(line, heading(), &domain, &address, &kind, &name)) {
      address.insert(0, domain.empty() ? "0000:" : domain);
      if (!addresses.insert(address).second)
        throw InputError(fmt::format("it lists {} twice. Give one machine's lspci -vvv", address));
      Block& block = blocks.emplace_back(Block{{address}, name});
      block.has_exact_id = identify(block.function, kind, name);
    } else if (!blocks.empty() && !trim(line).empty()) {
      blocks.back().details.push_back(trim(line));
    }
  }
  return blocks;
}

PcieLink link_in(const Block& block, const RE2& pattern) {
  PcieLink link;
  return block.find(pattern, &link.gigatransfers, &link.lanes) ? link : PcieLink{};
}

/// What NVIDIA calls BAR1 is the second region of memory.
std::uint64_t bar1_in(const Block& block) {
  static const RE2 region(R"(^(?:Region \d: )?Memory at .*\[size=(\d{1,4})([KMGT]?)\])");
  unsigned seen = 0;
  std::uint64_t count = 0;
  std::string unit;
  for (const auto& line : block.details) {
    if (RE2::PartialMatch(line, region, &count, &unit) && ++seen == 2)
      return unit.empty() ? count : count << 10 * std::string_view(" KMGT").find(unit);
  }
  return 0;
}

/// lspci prints the register's bits from the lowest up.
std::uint64_t acs_control_in(const Block& block) {
  static const RE2 control(R"(^ACSCtl:(.*))");
  std::string flags;
  std::uint64_t value = 0;
  if (!block.find(control, &flags)) return 0;
  for (unsigned bit = 0; const auto& flag : words(flags)) {
    if (bit < 7 && flag.ends_with('+')) value |= 1U << bit;
    ++bit;
  }
  return value;
}

using Bridges = std::map<std::string, const Block*>;  ///< By the bus behind each.

Bridges bridges_among(const std::vector<Block>& blocks) {
  Bridges bridges;
  for (const auto& block : blocks) {
    if (block.function.class_code != bridge_class) continue;
    const auto behind = block.secondary_bus();
    if (!behind && &block != &blocks.back())
      throw InputError(
          "it does not say which bus is behind each bridge. Capture it with lspci -vvv");
    // A bridge that has no bus says 00. Skipping it also rules out a loop.
    if (behind && *behind > block.bus()) bridges[*behind] = &block;
  }
  return bridges;
}

/// lspci ends each block with an empty line, but an editor may take the last one away.
bool ends_whole(std::string_view text, const std::vector<Block>& blocks) {
  static const RE2 after_empty_line(R"(\n[ \t\r]*\n[^\n]*\s*$)", RE2::Latin1);
  if (RE2::PartialMatch(
          std::string(text.substr(text.size() - std::min<std::size_t>(text.size(), 200))),
          after_empty_line))
    return !blocks.back().details.empty();
  const auto last_line = [](const Block& block) {
    return block.details.empty() ? "" : block.details.back();
  };
  const std::string last = last_line(blocks.back());
  return last.starts_with("Kernel ") ||
         (!last.empty() && std::ranges::count(blocks, last, last_line) > 1);
}

void check_whole(std::string_view text, const std::vector<Block>& blocks, const Bridges& bridges) {
  if (std::ranges::all_of(blocks, &Strings::empty, &Block::details))
    throw InputError("it has only lspci's headings. Capture it with lspci -vvv");
  const std::string& last = blocks.back().function.address;
  static const RE2 has_link(R"(DLActive\+)");
  const auto leads_beyond_the_end = [&](const auto& bridge) {
    return bridge.first > blocks.back().bus() && bridge.second->find(has_link);
  };
  if (!ends_whole(text, blocks) || std::ranges::any_of(bridges, leads_beyond_the_end))
    throw InputError(fmt::format("it is cut off at {}", last));

  // Only a virtual machine has GPUs and no bridges, and then it shows its chipset too.
  const auto is_of_the_stack = [](const Block& block) {
    return block.function.vendor == nvidia_vendor || block.function.vendor == mellanox_vendor;
  };
  if (std::ranges::all_of(blocks, is_of_the_stack) && bridges.empty())
    throw InputError("it lacks the bridges above its devices. Capture it without -d or -s");
}

PciFunction function_in(const Block& block, const Bridges& bridges) {
  static const RE2 capable(R"(^LnkCap:.*Speed ([\d.]+)GT/s.*Width x(\d+))");
  static const RE2 running(R"(^LnkSta:.*Speed ([\d.]+)GT/s.*Width x(\d+))");
  PciFunction function = block.function;
  function.max_link = link_in(block, capable);
  function.link = link_in(block, running);
  function.bar1_bytes = bar1_in(block);
  function.host_bridge = block.bus();
  while (bridges.contains(function.host_bridge)) {
    const Block& above = *bridges.at(function.host_bridge);
    function.bridges.insert(function.bridges.begin(), above.function.address);
    function.host_bridge = above.bus();
  }
  return function;
}

}  // namespace

bool is_lspci(std::string_view text) {
  return RE2::PartialMatch({text.data(), text.size()}, heading());
}

Capture parse_lspci(std::string_view text) {
  const std::vector<Block> blocks = blocks_in(text);
  if (blocks.empty()) throw InputError("it lists no PCI function");
  const Bridges bridges = bridges_among(blocks);
  check_whole(text, blocks, bridges);

  std::vector<PciFunction> functions;
  ByName<std::uint64_t> acs;
  ByName<std::string> names;
  for (const auto& block : blocks) {
    functions.push_back(function_in(block, bridges));
    acs[block.function.address] = acs_control_in(block);
    if (block.function.vendor == nvidia_vendor)
      names[fmt::format("{:#06x}", block.function.device)] = block.name;
  }
  Capture capture = Capture::of_listing(std::move(functions), {});
  capture.facts.acs_control = std::move(acs);
  capture.facts.gpu_names = std::move(names);
  capture.notes = {"lspci does not show the state of a port, so each is up"};
  if (!std::ranges::all_of(blocks, &Block::has_exact_id))
    capture.notes.emplace_back("some ids were taken from names, since lspci ran without -nn");
  if (!contains(text, "LnkCap:"))
    capture.notes.emplace_back(
        "links and ACS are as usual, since lspci did not run as root with -vvv");
  return capture;
}

}  // namespace gdrlab
