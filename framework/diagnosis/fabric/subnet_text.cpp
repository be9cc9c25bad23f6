#include "framework/diagnosis/fabric/subnet_text.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/base/interrupt.h"
#include "framework/base/text.h"

namespace gdrlab {
namespace {

// A subnet has 49151 unicast LIDs, and a dump of that many devices takes about 40 MiB.
constexpr std::size_t most_devices = 49151;
constexpr unsigned most_ports = 254;
constexpr std::uintmax_t largest_dump = 64 << 20;

/// Matches as Latin-1, because an administrator may put any bytes in a node description.
struct Pattern : RE2 {
  explicit Pattern(const char* pattern) : RE2(pattern, RE2::Latin1) {}
};

class Parser {
 public:
  explicit Parser(std::string name) : name_(std::move(name)) {}

  Subnet parse(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      ++line_;
      throw_if_interrupted();
      take(trim(line));
    }
    for (const auto& end : ends_) resolve(end);
    for (const auto& end : ends_) check_other_end(end);
    if (subnet_.adapters() == 0 || ends_.empty())
      throw InputError(name_ + " has no adapter with a link. Give it what ibnetdiscover prints.");
    return std::move(subnet_);
  }

 private:
  /// A link line. Its remote device may be defined later in the file.
  struct End {
    std::size_t line;
    std::size_t device;
    unsigned port;
    std::string remote;
  };

  [[noreturn]] void fail(std::size_t line, const std::string& problem) const {
    throw InputError(printable(fmt::format("{}:{}: {}", name_, line, problem)));
  }

  void take(const std::string& line) {
    static const Pattern aside(
        R"(|#.*|(vendid|devid|\w*guids?)=0[xX][[:xdigit:]]+.*|Non-Chassis Nodes|Chassis \d.*|)"
        R"(Hostname: .*|ibwarn: .*|DR path .*)");
    if (RE2::FullMatch(line, aside)) return;
    if (contains(line, std::string_view("\0", 1))) fail(line_, "this is not UTF-8 text");
    static const Pattern port_row(R"((?:CA|SW|RT)\s+\d+\s+\d+\s+0x)");
    if (re2::StringPiece start(line); RE2::Consume(&start, port_row)) return take_port(line);
    line.starts_with("[") ? take_link(line) : take_device(line);
  }

  /// A row of `ibnetdiscover --ports`. It has no line for a device, and names an adapter's port by
  /// the port's GUID, so each of those ports becomes an adapter.
  void take_port(const std::string& line) {
    static const Pattern form(
        R"re((\w\w)\s+(\d{1,9})\s+(\d{1,9})\s+(0x\w+)\s+(\S+)x\s+(\S+)\s+)re"
        R"re((?:-\s+\w\w\s+\d+\s+(\d{1,9})\s+(0x\w+)\s+\(\s*'(.*)' - '.*'\s*\)|'(.*)'))re");
    End end{line_};
    Subnet::Link link;
    std::string kind;
    std::string guid;
    std::string lanes;
    std::string remote_port;
    std::string description;
    std::string description_if_down;
    if (!RE2::FullMatch(line, form, &kind, &link.lid, &end.port, &guid, &lanes, &link.rate.speed,
                        &remote_port, &end.remote, &description, &description_if_down)) {
      fail(line_, "expected a port, as ibnetdiscover --ports prints it. Is the line whole?");
    }
    if (end.port == 0 || end.port > most_ports) fail(line_, "a port's number is 1 to 254");
    if (!index_.contains(guid))
      add_device({kind == "SW", guid, description + description_if_down, end.port});
    end.device = index_.at(guid);
    Subnet::Device& device = subnet_.devices[end.device];
    device.ports = std::max(device.ports, end.port);
    if (end.remote.empty()) return;

    if (!RE2::FullMatch(lanes, R"((\d{1,2}))", &link.rate.lanes)) link.rate.lanes = 0;
    link.remote_port = static_cast<unsigned>(std::stoul(remote_port));
    if (device.is_switch) link.lid = 0;
    add_link(end, link);
  }

  void take_device(const std::string& line) {
    static const Pattern header(
        R"re((Switch|Ca|Hca|Rt)\s+(\d{1,9})\s+"([^"]+)"\s*(?:#\s*(?:"(.*)")?.*)?)re");
    std::string kind;
    Subnet::Device device;
    if (!RE2::FullMatch(line, header, &kind, &device.ports, &device.id, &device.description))
      fail(line_, R"(expected a device, as in Switch 36 "leaf1", or a link, as in [1] "host1"[1])");
    if (device.ports == 0 || device.ports > most_ports) fail(line_, "a device has 1 to 254 ports");
    device.is_switch = kind == "Switch";
    add_device(std::move(device));
  }

  void add_device(Subnet::Device device) {
    if (index_.size() == most_devices)
      fail(line_, fmt::format("a subnet has at most {} devices", most_devices));
    if (!index_.emplace(device.id, subnet_.devices.size()).second)
      fail(line_, fmt::format("there is already a device \"{}\"", device.id));
    subnet_.devices.push_back(std::move(device));
  }

  void take_link(const std::string& line) {
    static const Pattern form(
        R"re(\[(\d{1,9})\](?:\[ext \d+\]|\(\w+\)|\s)*"([^"]+)"\[(\d{1,9})\])re"
        R"re((?:\[ext \d+\]|\(\w+\)|\s)*(?:#(.*))?)re");
    static const Pattern own_lid(R"(^\s*lid (\d+) lmc)");
    static const Pattern rate(R"((?:^|\s)(\d{1,2})x([^\s"]+)[^"]*$)");
    End end{line_, subnet_.devices.size() - 1};
    Subnet::Link link;
    std::string comment;
    if (!RE2::FullMatch(line, form, &end.port, &end.remote, &link.remote_port, &comment))
      fail(line_, R"(expected a link, as in [1] "host1"[1] # 4xHDR)");
    if (subnet_.devices.empty()) fail(line_, "this link comes before any device");

    RE2::PartialMatch(comment, own_lid, &link.lid);
    RE2::PartialMatch(comment, rate, &link.rate.lanes, &link.rate.speed);
    add_link(end, link);
  }

  void add_link(const End& end, const Subnet::Link& link) {
    const std::string lanes = std::to_string(link.rate.lanes);
    if (link.rate.gigabits() == 0 || !includes({"1", "2", "4", "8", "12"}, lanes))
      fail(line_, link.rate.text() + " is no InfiniBand rate that gdrlab knows");
    Subnet::Device& device = subnet_.devices[end.device];
    check_port(line_, device, end.port);
    if (!device.links.emplace(end.port, link).second)
      fail(line_, fmt::format("port {} has a link already", end.port));
    ends_.push_back(end);
  }

  void check_port(std::size_t line, const Subnet::Device& device, unsigned port) const {
    if (port >= 1 && port <= device.ports) return;
    fail(line,
         fmt::format("\"{}\" has ports 1 to {}, and no port {}", device.id, device.ports, port));
  }

  void resolve(const End& end) {
    const auto remote = index_.find(end.remote);
    if (remote == index_.end())
      fail(end.line, fmt::format("there is no device \"{}\". Is the file whole?", end.remote));
    Subnet::Link& link = subnet_.devices[end.device].links.at(end.port);
    link.remote = remote->second;
    check_port(end.line, subnet_.devices[link.remote], link.remote_port);
    if (link.remote == end.device && link.remote_port == end.port)
      fail(end.line, "this port is linked to itself");
  }

  void check_other_end(const End& end) const {
    const Subnet::Link& link = subnet_.devices[end.device].links.at(end.port);
    const auto& links = subnet_.devices[link.remote].links;
    const auto back = links.find(link.remote_port);
    if (back == links.end() || back->second.remote != end.device ||
        back->second.remote_port != end.port) {
      fail(end.line,
           fmt::format("\"{}\"[{}] does not link back to this port", end.remote, link.remote_port));
    }
  }

  std::string name_;
  std::size_t line_ = 0;
  Subnet subnet_;
  std::map<std::string, std::size_t> index_;
  std::vector<End> ends_;
};

/// ibsim treats quotes, '#', '@' and '=' as syntax anywhere, and keeps 64 bytes of a name.
std::string harmless(std::string text) {
  static const Pattern other(R"([^\w .:;/-])");
  RE2::GlobalReplace(&text, other, "_");
  return text.substr(0, 63);
}

std::string ibsim_id(const Subnet& subnet, std::size_t index) {
  static const Pattern plain(R"([\w.-]{1,48})");
  const std::string& id = subnet.devices[index].id;
  return RE2::FullMatch(id, plain) ? id : fmt::format("device:{}", index);
}

}  // namespace

Subnet parse_subnet(std::string_view text, const std::string& name) {
  return Parser(name).parse(text);
}

Subnet load_subnet(const fs::path& file) {
  if (!fs::is_regular_file(file)) throw InputError(file.string() + " is not a file");
  return parse_subnet(read_input(file, largest_dump), file);
}

std::string ibsim_text(const Subnet& subnet) {
  std::string text;
  for (std::size_t i = 0; i < subnet.devices.size(); ++i) {
    const auto& [is_switch, id, description, ports, links] = subnet.devices[i];
    // ibsim makes up its own GUIDs, so the description has to say which device is meant.
    text += fmt::format("{} {} \"{}\" # \"{}\"\n", is_switch ? "Switch" : "Ca", ports,
                        ibsim_id(subnet, i), harmless(trim(join({id, description}, " "))));
    for (const auto& [port, link] : links) {
      text += fmt::format("[{}] \"{}\"[{}] # lid 0 {}\n", port, ibsim_id(subnet, link.remote),
                          link.remote_port, link.rate.text());
    }
    text += '\n';
  }
  return text;
}

}  // namespace gdrlab
