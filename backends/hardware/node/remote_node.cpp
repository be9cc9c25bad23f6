#include "backends/hardware/node/remote_node.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "framework/base/interrupt.h"
#include "framework/base/resources.h"
#include "framework/datapath/rail_choice.h"
#include "framework/diagnosis/kernel_log.h"
#include "framework/node/operations.h"

namespace gdrlab::hardware {

RemoteNode::RemoteNode(const NodeEntry& entry, std::unique_ptr<Transport> transport)
    : entry_(entry), shell_(entry.name, std::move(transport), entry.sudo) {}

RemoteNode::~RemoteNode() { end_console(); }

std::string RemoteNode::fabric_address() const {
  if (address_.empty()) throw NoFabric(entry_.name + " has no RDMA adapter with an IP address");
  return address_;
}

std::string RemoteNode::rdma_address() const { return gid_.empty() ? fabric_address() : gid_; }

CommandResult RemoteNode::run(const Command& command) {
  if (down_) throw NodeDown(*down_, console());
  CommandResult result;
  try {
    result = shell_.run(command);
  } catch (const ConnectionLost& lost) {
    // Only the console tells a panic from a fault in the network.
    if (!kernel_traces(console()).empty())
      give_up(lost.what() + std::string(", after a kernel trace"));
    throw NodeLost(lost.what());
  }
  if (const std::string before = std::exchange(boot_id_, shell_.boot_id());
      !before.empty() && before != boot_id_)
    give_up(entry_.name + " rebooted unasked");
  if (!result.ok() && contains(result.err, "No space left on device"))
    throw TestbedError(
        fmt::format("a disk of {} is full: {}", entry_.name, describe_failure(command, result)));
  return result;
}

void RemoteNode::put(const std::string& path, std::string_view contents) {
  put_by_command(*this, path, contents);
}

std::string RemoteNode::get(const std::string& path) { return get_by_command(*this, path); }

void RemoteNode::refuse() const {
  throw Unmet("the inventory does not open " + entry_.name + " to this scenario");
}

void RemoteNode::reboot() { refuse(); }
void RemoteNode::cut_power() { refuse(); }

std::string RemoteNode::console() {
  return console_ ? entry_.hooks.secrets.hidden_in(console_->output()) : "";
}

// If the console hook has already exited, the BMC's session may be someone else's, so it is left.
void RemoteNode::end_console() noexcept {
  try {
    const Uninterrupted to_the_end;
    const bool is_ours = console_ && !console_->result();
    console_.reset();
    if (is_ours && !entry_.hooks.end_console.empty())
      std::ignore = entry_.hooks.run({entry_.hooks.end_console, 30s});
  } catch (...) {  // The BMC ends an idle session in time.
  }
}

void RemoteNode::watch_console() {
  end_console();
  if (!entry_.hooks.console.empty())
    console_.emplace(entry_.hooks.prepared({entry_.hooks.console}));
}

void RemoteNode::start_logs() {
  const Strings said =
      lines(check_fixture(*this, "read the clock", {{"sh", "-c", "date +%s; dmesg | tail -n 1"}}));
  logs_since_ = said.at(0);
  last_foreign_line_ = said.size() > 1 ? said[1] + "\n" : "";
}

Logs RemoteNode::logs() {
  std::string kernel = check_fixture(*this, "read the kernel log of " + entry_.name, {{"dmesg"}});
  if (const auto at = kernel.rfind(last_foreign_line_);
      !last_foreign_line_.empty() && at != std::string::npos)
    kernel.erase(0, at + last_foreign_line_.size());
  const auto journal = run({{"journalctl", "--no-pager", "--merge", "--output=short-monotonic",
                             "--since=@" + logs_since_}});
  return {std::move(kernel), journal.out + journal.err};
}

Facts RemoteNode::discover() {
  Facts facts = hardware_facts(*this);
  const Addresses addresses = rdma_addresses(*this);
  const std::vector<Rail> found = rails_in(facts, addresses, entry_.rails);
  if (rails_.empty() && !rails_in(facts, addresses).empty()) {
    for (const auto& nic : entry_.rails) {
      if (std::ranges::count(found, nic, &Rail::nic) == 0)
        throw TestbedError(fmt::format("the inventory names the rail {}, which is no adapter of {}",
                                       nic, entry_.name));
    }
  }
  active_ports_.merge(active_ports(facts));

  const auto is_reachable = [](const Rail& rail) { return !rail.rdma_address().empty(); };
  const auto has_ip = [](const Rail& rail) { return !rail.address.empty(); };
  const auto are_no_fewer = [&](const auto& kind) {
    return std::ranges::count_if(found, kind) >= std::ranges::count_if(rails_, kind);
  };
  if (are_no_fewer(is_reachable) && are_no_fewer(has_ip)) rails_ = found;
  std::vector<DeviceAddresses> usable;
  for (const auto& rail : rails_) usable.push_back({rail.address, rail.gid});
  if (rails_.empty()) {
    for (const auto& each : addresses) usable.push_back(each.second);
  }
  std::ranges::reverse(usable);  // So that the first of each kind stands for the node.
  for (const auto& [ip, gid] : usable) {
    if (!ip.empty()) address_ = ip;
    if (!gid.empty()) gid_ = gid;
  }
  return facts;
}

std::optional<std::string> RemoteNode::why_not_booted() {
  std::optional<std::string> obstacle = "no answer came";
  for (const Stopwatch watch; watch.elapsed() < entry_.boot_time; std::this_thread::sleep_for(1s)) {
    throw_if_interrupted();
    try {
      shell_.hang_up();
      shell_.run({{"true"}});
      obstacle = "it still has its old boot id";
      if (shell_.boot_id() == boot_id_) continue;
      obstacle = "systemd has not finished starting it";
      if (!shell_
               .run({{"sh", "-c", read_script("backends/hardware/node/await-boot.sh")},
                     entry_.boot_time})
               .ok())
        continue;
      boot_id_ = shell_.boot_id();
      down_.reset();
      last_foreign_line_.clear();
      obstacle.reset();
      break;
    } catch (const TestbedError& error) {
      obstacle = error.what();
    }
  }
  if (!obstacle) await_ports();
  return obstacle;
}

// A link trains, and gets its LID and its address, well after systemd has finished. One that stays
// down is for the scenario to judge.
void RemoteNode::await_ports() {
  if (active_ports_.empty()) return;
  const auto are_back = [this] {
    const auto active = active_ports(facts_of(survey_remote_node(*this, 1min, {"rdma"})));
    if (!std::ranges::includes(active, active_ports_)) return false;
    std::set<std::string> addresses{""};
    for (const auto& each : rdma_addresses(*this)) addresses.insert(each.second.ip);
    return std::ranges::all_of(rails_,
                               [&](const Rail& rail) { return addresses.contains(rail.address); });
  };
  const auto longest = std::min<std::chrono::seconds>(entry_.boot_time, 5min);
  for (const Stopwatch watch; !are_back() && watch.elapsed() < longest; throw_if_interrupted())
    std::this_thread::sleep_for(1s);
}

void RemoteNode::note_boot() {
  try {
    shell_.run({{"true"}});
    boot_id_ = shell_.boot_id();
  } catch (const TestbedError&) {
  }
}

void RemoteNode::give_up(const std::string& reason) {
  down_ = reason;
  throw NodeDown(reason, console());
}

}  // namespace gdrlab::hardware
