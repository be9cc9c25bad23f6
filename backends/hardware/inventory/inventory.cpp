#include "backends/hardware/inventory/inventory.h"

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "framework/diagnosis/machine.h"
#include "framework/fleet/host_list.h"
#include "framework/node/package_name.h"
#include "framework/support/errors.h"
#include "framework/support/host.h"

namespace gdrlab::hardware {
namespace {

const Strings shared_keys{"host",         "machine", "sudo", "rails",
                          "boot_seconds", "hooks",   "bmc",  "secrets"};

fs::path default_state() {
  const fs::path base = from_environment("XDG_STATE_HOME");
  if (base.is_absolute()) return base / "gdrlab";
  return fs::path(from_environment("HOME")) / ".local/state/gdrlab";
}

/// Calls `read`, and gives what it refuses the value's place in the file.
template <typename Read>
auto at(const Yaml& value, Read read) {
  const std::string text = value.text();
  try {
    return read(text);
  } catch (const InputError& error) {
    value.fail(error.what());
  }
}

std::uint64_t positive(const Yaml& value) {
  if (value.number() == 0 || value.number() > 1'000'000)
    value.fail("expected a number from 1 to 1000000");
  return value.number();
}

class Group {
 public:
  Group(Yaml own, std::optional<Yaml> defaults, fs::path folder)
      : own_(std::move(own)), defaults_(std::move(defaults)), folder_(std::move(folder)) {
    own_.allow_keys(concatenated({"names", "open", "scratch_disk"}, shared_keys));
    if (const auto machine = find("machine")) at(*machine, Census::of_profile);
  }

  [[nodiscard]] NodeEntry entry(const std::string& name) const {
    NodeEntry node{
        .name = name,
        .host = name,
        .hooks = Hooks::parse(name, find("hooks"), find("bmc"), find("secrets"), folder_)};
    if (const auto host = find("host")) {
      node.host = for_node(host->text(), name);
      // ssh hands it to a shell, in a ProxyCommand.
      if (!RE2::FullMatch(node.host, R"((\w[\w.-]*@)?\w[\w.:-]*)"))
        host->fail("expected HOST or USER@HOST");
    }
    if (const auto machine = find("machine")) node.machine = machine->text();
    if (const auto sudo = find("sudo")) node.sudo = sudo->flag();
    if (const auto rails = find("rails")) node.rails = rails->texts();
    if (const auto time = find("boot_seconds"))
      node.boot_time = std::chrono::seconds(positive(*time));
    if (const auto disk = own_.find("scratch_disk")) {
      node.scratch_disk = disk->text();
      if (!RE2::FullMatch(node.scratch_disk, "/dev/disk/by-(id|path)/[^/]+"))
        disk->fail("name the disk in /dev/disk/by-id or by-path, since other names change at boot");
    }
    if (const auto open = own_.find("open")) {
      node.open = open->texts();
      if (!node.open.empty() && node.hooks.restore.empty())
        open->fail("a node that scenarios may change needs a restore hook");
    }
    return node;
  }

 private:
  [[nodiscard]] std::optional<Yaml> find(const std::string& key) const {
    if (auto value = own_.find(key)) return value;
    return defaults_ ? defaults_->find(key) : std::nullopt;
  }

  Yaml own_;
  std::optional<Yaml> defaults_;
  fs::path folder_;
};

std::vector<NodeEntry> nodes_in(const Yaml& yaml, const fs::path& folder) {
  const auto defaults = yaml.find("defaults");
  if (defaults) defaults->allow_keys(shared_keys);
  std::vector<NodeEntry> nodes;
  std::set<std::string> seen;
  for (const auto& item : yaml["nodes"].items()) {
    const Group group(item, defaults, folder);
    for (const auto& name : at(item["names"], expand_hosts)) {
      if (!seen.insert(name).second) item["names"].fail(name + " is listed twice");
      nodes.push_back(group.entry(name));
    }
  }
  if (nodes.empty()) yaml["nodes"].fail("the inventory has no node");
  return nodes;
}

SshSettings ssh_in(const Yaml& yaml, const fs::path& folder) {
  yaml.allow_keys({"config", "timeout_seconds"});
  SshSettings ssh;
  if (const auto config = yaml.find("config")) {
    ssh.config = folder / config->text();
    if (!fs::exists(ssh.config)) config->fail("there is no " + ssh.config.string());
  }
  if (const auto time = yaml.find("timeout_seconds"))
    ssh.timeout = std::chrono::seconds(positive(*time));
  return ssh;
}

SlurmSettings slurm_in(const Yaml& yaml) {
  yaml.allow_keys({"options", "hold_minutes", "wait_seconds"});
  SlurmSettings slurm;
  if (const auto options = yaml.find("options")) slurm.options = options->texts();
  if (const auto time = yaml.find("hold_minutes"))
    slurm.hold = std::chrono::minutes(positive(*time));
  if (const auto time = yaml.find("wait_seconds"))
    slurm.wait = std::chrono::seconds(positive(*time));
  return slurm;
}

}  // namespace

Capabilities NodeEntry::permissions() const {
  if (open.empty()) return {};
  Capabilities granted{Capability::destructive, Capability::reboot, Capability::changes_peer};
  if (!hooks.power.empty()) granted.insert(Capability::power);
  if (hooks.images) granted.insert(Capability::images);
  if (!scratch_disk.empty()) granted.insert(Capability::nvme);
  return granted;
}

Capabilities NodeEntry::permissions(const std::string& scenario) const {
  return !scenario.empty() && any_glob_matches(open, scenario) ? permissions() : Capabilities{};
}

Inventory Inventory::load(const fs::path& file) {
  const Yaml yaml = Yaml::load(file);
  yaml.allow_keys({"distribution", "roles", "state", "parallel", "ssh", "slurm", "repositories",
                   "defaults", "nodes"});
  const fs::path folder = fs::absolute(file).parent_path();
  Inventory inventory{.state = default_state(), .nodes = nodes_in(yaml, folder)};
  if (const auto roles = yaml.find("roles")) inventory.roles = folder / roles->text();
  if (inventory.roles && inventory.roles->stem() == "debian") inventory.distribution = "debian";
  if (const auto name = yaml.find("distribution"))
    inventory.distribution = name->one_of({"debian", "ubuntu"}, "distribution");
  if (const auto state = yaml.find("state")) inventory.state = folder / state->text();
  if (const auto parallel = yaml.find("parallel")) inventory.parallel = positive(*parallel);
  if (const auto ssh = yaml.find("ssh")) inventory.ssh = ssh_in(*ssh, folder);
  if (const auto slurm = yaml.find("slurm")) inventory.slurm = slurm_in(*slurm);
  if (const auto repositories = yaml.find("repositories")) {
    repositories->allow_keys({"vendor", "vendor-next", "previous", "backports", "next-release"});
    for (const auto& [source, line] : repositories->entries()) {
      at(line, [](const std::string& text) { check_repository(text, "a repository"); });
      inventory.repositories[source.text()] = line.text();
    }
  }
  return inventory;
}

Inventory Inventory::of_this_machine() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string name = host.data();
  const bool ubuntu =
      fs::exists("/etc/os-release") && contains(read_file("/etc/os-release"), "ID=ubuntu");
  return {.distribution = ubuntu ? "ubuntu" : "debian",
          .nodes = {{.name = from_environment("SLURMD_NODENAME", name.substr(0, name.find('.'))),
                     .sudo = false}}};
}

const NodeEntry& Inventory::entry(const std::string& name) const {
  const auto found = std::ranges::find(nodes, name, &NodeEntry::name);
  if (found == nodes.end()) throw InputError("the inventory has no node '" + name + "'");
  return *found;
}

}  // namespace gdrlab::hardware
