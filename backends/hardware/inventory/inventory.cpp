#include "backends/hardware/inventory/inventory.h"

#include <pwd.h>
#include <re2/re2.h>
#include <unistd.h>

#include <array>

#include "backends/hardware/hooks/placeholder.h"
#include "backends/hardware/hooks/values.h"
#include "backends/hardware/inventory/node_groups.h"
#include "framework/base/host.h"
#include "framework/packages/apt/apt.h"

namespace gdrlab::hardware {
namespace {

/// Runs must agree on this folder, whether a shell or a service with no HOME starts them.
fs::path default_state(const Yaml& inventory) {
  const fs::path base = from_environment("XDG_STATE_HOME");
  if (base.is_absolute()) return base / "gdrlab";
  fs::path home = from_environment("HOME");
  if (const passwd* user = home.is_absolute() ? nullptr : getpwuid(getuid())) home = user->pw_dir;
  if (!home.is_absolute()) inventory.fail("this user has no home folder, so 'state' is needed");
  return home / ".local/state/gdrlab";
}

SshSettings ssh_in(const Yaml& yaml, const fs::path& folder) {
  yaml.allow_keys({"config", "timeout_seconds"});
  SshSettings ssh;
  if (const auto config = yaml.find("config")) {
    ssh.config = site_path(*config, folder);
    if (std::error_code error; !fs::exists(ssh.config, error))
      config->fail("there is no " + ssh.config.string());
  }
  if (const auto time = yaml.find("timeout_seconds"))
    ssh.timeout = std::chrono::seconds(positive(*time));
  return ssh;
}

Strings salloc_options_in(const Yaml& yaml) {
  static const RE2 chooses_nodes(R"(--(?:nodelist|nodefile|nodes)(?:=.*)?|-[wFN].*)");
  static const RE2 runs_together(R"(-[\w-]+ .*|.* -.*|.*, *--.*)");
  Strings options;
  for (const auto& item : yaml.is_text() ? std::vector{yaml} : yaml.items()) {
    refuse_placeholders(item);
    if (RE2::FullMatch(item.text(), chooses_nodes)) item.fail("gdrlab tells salloc which node");
    if (RE2::FullMatch(item.text(), runs_together))
      item.fail("each option is an item of a list, as in [--partition=gpu, --account=lab]");
    options.push_back(item.text());
  }
  return options;
}

SlurmSettings slurm_in(const Yaml& yaml) {
  yaml.allow_keys({"options", "hold_minutes", "wait_seconds"});
  SlurmSettings slurm;
  if (const auto options = yaml.find("options")) slurm.options = salloc_options_in(*options);
  if (const auto time = yaml.find("hold_minutes"))
    slurm.hold = std::chrono::minutes(positive(*time));
  if (const auto time = yaml.find("wait_seconds"))
    slurm.wait = std::chrono::seconds(positive(*time));
  return slurm;
}

// Errors never quote a repository line, since any part of it may be a password.
std::map<std::string, std::string> repositories_in(const Yaml& yaml) {
  const auto entries = entries_near_secrets(yaml);
  yaml.allow_keys({"vendor", "vendor-next", "previous", "backports", "next-release", "release",
                   "security", "proposed-updates"});
  std::map<std::string, std::string> repositories;
  for (const auto& [source, line] : entries) {
    const std::string& text = repositories[source.text()] = line.text();
    try {
      check_repository(text, source.text());
    } catch (const InputError&) {
      line.fail("a repository takes a line such as 'deb [signed-by=KEY] URL SUITE main'");
    }
    if (contains(text, "${")) line.fail("a repository takes no ${...}. Write the line out.");
  }
  return repositories;
}

std::map<std::string, std::size_t> positions_of(const std::vector<NodeEntry>& nodes) {
  std::map<std::string, std::size_t> positions;
  for (const auto& node : nodes) positions.emplace(node.name, positions.size());
  return positions;
}

}  // namespace

Capabilities NodeEntry::permissions() const {
  if (open.empty()) return {};
  Capabilities granted{Permission::destructive, Permission::reboot, Permission::changes_peer};
  if (!hooks.power.empty()) granted.insert(Permission::power);
  if (hooks.images) granted.insert(Permission::images);
  if (!scratch_disk.empty()) granted.insert(Permission::nvme);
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
  Inventory inventory{.nodes = nodes_in(yaml, folder)};
  inventory.positions = positions_of(inventory.nodes);
  if (const auto roles = yaml.find("roles")) inventory.roles = site_path(*roles, folder);
  if (inventory.roles && inventory.roles->stem() == "debian") inventory.distribution = "debian";
  if (const auto name = yaml.find("distribution"))
    inventory.distribution = name->one_of({"debian", "ubuntu"}, "distribution");
  const auto state = yaml.find("state");
  inventory.state = state ? site_path(*state, folder) : default_state(yaml);
  if (const auto parallel = yaml.find("parallel")) inventory.parallel = positive(*parallel);
  if (const auto ssh = yaml.find("ssh")) inventory.ssh = ssh_in(*ssh, folder);
  if (const auto slurm = yaml.find("slurm")) inventory.slurm = slurm_in(*slurm);
  if (const auto repositories = yaml.find("repositories"))
    inventory.repositories = repositories_in(*repositories);
  return inventory;
}

Inventory Inventory::of_this_machine() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string name = host.data();
  const bool ubuntu =
      fs::exists("/etc/os-release") && contains(read_file("/etc/os-release"), "ID=ubuntu");
  const std::vector<NodeEntry> nodes{
      {.name = from_environment("SLURMD_NODENAME", name.substr(0, name.find('.'))), .sudo = false}};
  return {.distribution = ubuntu ? "ubuntu" : "debian",
          .nodes = nodes,
          .positions = positions_of(nodes)};
}

const NodeEntry& Inventory::entry(const std::string& name) const {
  const auto found = positions.find(name);
  if (found == positions.end()) throw InputError("the inventory has no node '" + name + "'");
  return nodes[found->second];
}

}  // namespace gdrlab::hardware
