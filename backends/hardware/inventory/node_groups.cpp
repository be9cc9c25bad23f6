#include "backends/hardware/inventory/node_groups.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "backends/hardware/hooks/hook_settings.h"
#include "backends/hardware/hooks/placeholder.h"
#include "backends/hardware/hooks/values.h"
#include "framework/diagnosis/capture/machine_file.h"
#include "framework/diagnosis/machine.h"
#include "framework/fleet/host_list.h"

namespace gdrlab::hardware {
namespace {

/// Limits memory use: each node copies its group's settings, so a small file can expand hugely.
constexpr std::size_t most_bytes = 256 << 20;

constexpr std::size_t most_baselines = 64;

const Strings shared_keys{"host", "machine", "sudo",         "rails",    "boot_seconds", "hooks",
                          "bmc",  "secrets", "known_traces", "baseline", "accept"};

std::size_t bytes_in(const Strings& texts) {
  std::size_t bytes = 0;
  for (const auto& text : texts) bytes += sizeof(std::string) + text.size();
  return bytes;
}

std::size_t bytes_in(const NodeEntry& node) {
  const Hooks& hooks = node.hooks;
  std::size_t bytes = node.host.size() + node.scratch_disk.size() + hooks.secrets.bytes();
  for (const Strings* texts : {&node.rails, &node.open, &node.known_traces, &node.expected.accepted,
                               &hooks.power, &hooks.console, &hooks.restore, &hooks.settings})
    bytes += bytes_in(*texts);
  if (!hooks.images) return bytes;
  for (const auto& each : hooks.images->commands) bytes += bytes_in(each.second);
  return bytes + hooks.images->inherited.size();
}

std::string host_in(const Yaml& yaml) {
  // Strict, since a ProxyCommand passes the host name to a shell.
  static const RE2 form(R"((\w[\w.-]*@)?\w[\w.:-]*)");
  std::string host = with_placeholders(yaml);
  if (!RE2::FullMatch(for_node(host, "node"), form)) yaml.fail("expected HOST or USER@HOST");
  return host;
}

Strings rails_named_in(const Yaml& yaml) {
  static const RE2 device(R"([\w.-]+)");
  std::set<std::string> seen;
  for (const auto& item : yaml.name_items()) {
    if (!RE2::FullMatch(item.text(), device))
      item.fail(fmt::format("'{}' is no RDMA device's name, as mlx5_0 is", item.text()));
    if (!seen.insert(item.text()).second) item.fail(item.text() + " is listed twice");
  }
  return yaml.names();
}

Strings scenario_patterns_in(const Yaml& yaml) {
  for (const auto& item : yaml.name_items()) {
    const std::string pattern = item.text();
    if (pattern.find_first_of("/*") == std::string::npos || pattern.ends_with("/") ||
        pattern.find_first_of(" \t${;") != std::string::npos)
      item.fail(
          fmt::format("'{}' matches no scenario. Write a list such as [upgrade/*].", pattern));
  }
  return yaml.names();
}

Strings traces_in(const Yaml& yaml) {
  Strings texts = yaml.texts();
  if (std::ranges::any_of(texts, [](const std::string& text) { return trim(text).empty(); }))
    yaml.fail("an empty text would excuse every kernel trace");
  return texts;
}

Strings accepted_in(const Yaml& yaml) {
  for (const auto& item : yaml.name_items()) read_at(item, item.text(), check_acceptance);
  return yaml.names();
}

using Baselines = std::map<fs::path, std::shared_ptr<const Facts>>;

/// Groups that name the same file share it.
std::shared_ptr<const Facts> baseline_in(const Yaml& yaml, const fs::path& folder,
                                         Baselines& baselines) {
  auto& baseline = baselines[site_path(yaml, folder)];
  if (baselines.size() > most_baselines)
    yaml.fail(fmt::format("an inventory may name at most {} baselines", most_baselines));
  if (!baseline) baseline = read_at(yaml, site_path(yaml, folder), load_baseline);
  return baseline;
}

std::string scratch_disk_in(const Yaml& yaml) {
  static const RE2 form("/dev/disk/by-(id|path)/[^/]+");
  std::string disk = with_placeholders(yaml);
  if (!RE2::FullMatch(disk, form))
    yaml.fail("name the disk in /dev/disk/by-id or by-path, since other names change at boot");
  return disk;
}

/// The settings of a group or of the defaults, with ${node} in place of a name.
struct Group {
  /// Each key that the map has replaces what was read before.
  void read(const Yaml& map, const fs::path& folder, Baselines& baselines) {
    for (const auto& [key, value] : map.entries()) places.insert_or_assign(key.text(), value);
    hooks.read(map, folder);
    if (const auto host = map.find("host")) common.host = host_in(*host);
    if (const auto machine = map.find("machine")) common.expected.machine = find_machine(*machine);
    if (const auto accept = map.find("accept")) common.expected.accepted = accepted_in(*accept);
    if (const auto baseline = map.find("baseline"))
      common.expected.baseline = baseline_in(*baseline, folder, baselines);
    if (const auto sudo = map.find("sudo")) common.sudo = sudo->flag();
    if (const auto rails = map.find("rails")) common.rails = rails_named_in(*rails);
    if (const auto traces = map.find("known_traces")) common.known_traces = traces_in(*traces);
    if (const auto time = map.find("boot_seconds"))
      common.boot_time = std::chrono::seconds(positive(*time));
    if (const auto disk = map.find("scratch_disk")) common.scratch_disk = scratch_disk_in(*disk);
    if (const auto open = map.find("open")) {
      common.open = scenario_patterns_in(*open);
      if (!common.open.empty() && hooks.commands.restore.empty())
        open->fail("a node that scenarios may change needs a restore hook");
    }
  }

  /// Where to report an error about this key: at its value, or else at the group's `names`.
  [[nodiscard]] const Yaml& place(const std::string& key) const {
    return places.at(places.contains(key) ? key : "names");
  }

  NodeEntry common{.host = "${node}"};
  HookSettings hooks;
  std::map<std::string, Yaml> places;
};

class NodeList {
 public:
  void add(const Group& group) {
    const Yaml& names = group.place("names");
    const std::string list = join(names.texts(), ",");
    for (const auto& name : read_at(names, list, expand_hosts)) add(group, name);
  }

  std::vector<NodeEntry> nodes;

 private:
  void add(const Group& group, const std::string& name) {
    const Yaml& names = group.place("names");
    if (nodes.size() == most_hosts)
      names.fail(fmt::format("that is more than {} nodes", most_hosts));
    if (!names_.insert(name).second) names.fail(name + " is listed twice");

    NodeEntry& node = nodes.emplace_back(group.common);
    node.name = name;
    node.host = for_node(node.host, name);
    node.scratch_disk = for_node(node.scratch_disk, name);
    node.hooks = group.hooks.of(name, secret_files_);
    if ((bytes_ += bytes_in(node)) > most_bytes)
      names.fail("the settings of all nodes come to more than " + format_size(most_bytes));
    claim_all(group, node);
  }

  void claim_all(const Group& group, const NodeEntry& node) {
    std::string host = node.host.substr(node.host.find('@') + 1);
    std::ranges::transform(host, host.begin(), [](unsigned char c) { return std::tolower(c); });
    claim("the host " + host, node, group.place("host"));
    if (group.hooks.bmc)
      claim("the BMC " + group.hooks.bmc->identity(node.name), node, group.place("bmc"));
    // A by-path name is a slot, the same on identical nodes. A by-id name is one physical disk.
    if (node.scratch_disk.starts_with("/dev/disk/by-id/"))
      claim("the disk " + node.scratch_disk, node, group.place("scratch_disk"));

    // Hooks with the same arguments and BMC would act on the same node. That matters only for open
    // nodes, since no other node's hooks are run.
    if (node.open.empty()) return;
    const auto claim_hook = [&](const std::string& kind, const Strings& command) {
      if (command.empty()) return;
      const std::string key = kind + " " + shell_join(concatenated(node.hooks.settings, command));
      claim(key, node, group.place("hooks"), "one " + kind + " hook");
    };
    claim_hook("power", node.hooks.power);
    claim_hook("restore", node.hooks.restore);
    claim_hook("console", node.hooks.console);
  }

  /// Fails at `place` if another node has claimed `thing`. The error calls it `shown`, if given.
  void claim(const std::string& thing, const NodeEntry& node, const Yaml& place,
             const std::string& shown = {}) {
    const auto [owner, is_new] = owners_.emplace(thing, node.name);
    if (is_new) return;
    place.fail(fmt::format("{} and {} would share {}. Give each its own, as with ${{node}}.",
                           owner->second, node.name, shown.empty() ? thing : shown));
  }

  std::set<std::string> names_;
  std::map<std::string, std::string> owners_;
  Secrets::Files secret_files_;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<NodeEntry> nodes_in(const Yaml& inventory, const fs::path& folder) {
  Baselines baselines;
  Group defaults;
  if (const auto yaml = inventory.find("defaults")) {
    yaml->allow_keys(shared_keys);
    defaults.read(*yaml, folder, baselines);
  }
  NodeList list;
  for (const auto& item : inventory["nodes"].items()) {
    item.allow_keys(concatenated({"names", "open", "scratch_disk"}, shared_keys));
    Group group = defaults;
    group.places.emplace("names", item["names"]);
    group.read(item, folder, baselines);
    list.add(group);
  }
  if (list.nodes.empty()) inventory["nodes"].fail("the inventory has no node");
  return std::move(list.nodes);
}

}  // namespace gdrlab::hardware
