#include "backends/hardware/site.h"

#include "backends/hardware/node_lease.h"
#include "framework/diagnosis/draining.h"
#include "framework/node/operations.h"

namespace gdrlab::hardware {

Site::Site(Inventory its_inventory, Progress& its_progress)
    : inventory(std::move(its_inventory)),
      ledger(inventory.state.empty() ? std::nullopt : std::optional<Ledger>(inventory.state)),
      progress(its_progress) {}

Strings Site::names() const {
  Strings all;
  for (const auto& node : inventory.nodes) all.push_back(node.name);
  return all;
}

Expectation Site::expectation(const std::string& name) const {
  return inventory.entry(name).expected;
}

void Site::visit(const std::string& name, const std::function<void(Node&)>& work) {
  const NodeEntry& entry = inventory.entry(name);
  // Slurm starts no job on a drained node, and only a look at it can end gdrlab's own drain.
  const bool is_drained = inventory.slurm && is_own_reason(why_drained_in_slurm(name).value_or(""));
  RemoteNode node(entry, is_drained ? direct_way(entry) : scheduled_way(entry));
  work(node);
}

void Site::occupy(const std::string& name, const std::function<void(Node&)>& work) {
  NodeLease lease(*this, inventory.entry(name), {});
  work(lease.node());
}

void Site::drain(const std::string& name, const std::string& reason) {
  drain_in_slurm(name, reason);
}

bool Site::resume(const std::string& name, const std::function<bool(const std::string&)>& may) {
  const auto reason = why_drained_in_slurm(name);
  if (!reason || !may(*reason)) return false;
  undrain_in_slurm(name);
  return true;
}

Standing Site::standing(const std::string& name) const {
  Standing standing{inventory.entry(name).open};
  if (ledger) standing.leased = ledger->is_leased(name);
  if (ledger && !standing.leased) standing.quarantine = ledger->quarantine(name);
  return standing;
}

void Site::clear(const std::string& name) {
  if (!ledger) return;
  const FileLock lease = ledger->lease(name);
  RemoteNode node(inventory.entry(name), direct_way(inventory.entry(name)));
  check_fixture(node, "clear " + name, {{"rm", "-f", OpenNode::mark}});
  ledger->clear(name);
}

std::unique_ptr<Transport> Site::scheduled_way(const NodeEntry& node) const {
  return inventory.slurm ? slurm_transport(node.name, *inventory.slurm) : direct_way(node);
}

std::unique_ptr<Transport> Site::direct_way(const NodeEntry& node) const {
  return node.host.empty() ? local_transport() : ssh_transport(node.host, inventory.ssh);
}

}  // namespace gdrlab::hardware
