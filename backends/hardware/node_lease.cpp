#include "backends/hardware/node_lease.h"

#include <fmt/core.h>

#include "framework/base/interrupt.h"
#include "framework/datapath/registration.h"
#include "framework/diagnosis/machine.h"

namespace gdrlab::hardware {
namespace {

std::string in_quarantine(const std::string& node, const std::string& reason) {
  return fmt::format(
      "{0} is in quarantine: {1}\nRestore it, then run `gdrlab nodes --inventory FILE --clear "
      "{0}`.",
      node, reason);
}

}  // namespace

NodeLease::NodeLease(Site& site, const NodeEntry& entry, Capabilities permissions, Mode mode)
    : site_(site), entry_(entry), permissions_(std::move(permissions)), mode_(mode) {
  if (site.ledger) {
    if (mode == Mode::exclusive) lease_ = site.ledger->lease(entry.name);
    if (const auto reason = site.ledger->quarantine(entry.name))
      throw TestbedError(in_quarantine(entry.name, *reason));
  }
  if (site.inventory.slurm && !permissions_.empty() && mode == Mode::exclusive)
    reservation_.emplace(entry.name, *site.inventory.slurm);
  remote_ = std::make_unique<RemoteNode>(
      entry, permissions_.empty() ? site.scheduled_way(entry) : site.direct_way(entry));
  refuse_if_unavailable();
}

NodeLease::~NodeLease() {
  try {
    release();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gdrlab: %s\n", error.what());
  } catch (const Interrupted&) {
    std::fprintf(stderr, "gdrlab: %s may not have been restored\n", entry_.name.c_str());
  }
}

void NodeLease::refuse_if_unavailable() {
  const std::string& name = entry_.name;
  remote_->start_logs();
  lock();
  if (remote_->run({{"test", "-e", OpenNode::mark}}).ok())
    throw TestbedError(in_quarantine(name, "another run has changed it, and has not restored it"));
  if (const Strings busy = gpu_processes(*remote_); !busy.empty())
    throw TestbedError(fmt::format("{} has GPU processes running: {}", name, join(busy, ", ")));

  facts_ = remote_->discover();
  if (entry_.expected.machine.empty()) return;
  try {
    if (const Strings missing = missing_devices(facts_, entry_.expected.machine); !missing.empty())
      throw TestbedError(fmt::format("{} is not whole: {}", name, join(missing, "; ")));
  } catch (const UnknownFact& unknown) {
    throw TestbedError(fmt::format("it is unknown whether {} is a {}: {}", name,
                                   entry_.expected.machine, unknown.what()));
  }
}

void NodeLease::lock() {
  if (mode_ == Mode::exclusive) lock_.emplace(remote_->shell(), entry_.name);
}

Node& NodeLease::node() {
  if (open_) return *open_;
  return *remote_;
}

AptArguments NodeLease::supply(const PackageRequest& request) {
  if (!open_) throw Unmet("the inventory does not open " + entry_.name + " to this scenario");
  return open_->supply(request);
}

void NodeLease::prepare(const PackageSources& sources) {
  if (permissions_.empty()) throw std::logic_error(entry_.name + " is read-only");
  prepared_ = std::make_unique<OpenNode>(*remote_, sources, site_.progress, [this] { lock(); });
}

void NodeLease::open() {
  if (site_.ledger)
    site_.ledger->put_in_quarantine(entry_.name, "a run has changed it, and has not restored it");
  open_ = std::move(prepared_);
  open_->begin();
}

void NodeLease::release() {
  if (std::exchange(released_, true) || mode_ == Mode::look_only) return;
  const Uninterrupted to_the_end;
  if (open_) return restore();
  try {
    remove_probe(node());
  } catch (const std::exception&) {  // If the node is lost, that has been reported already.
  }
}

void NodeLease::restore() {
  try {
    const Progress::Task task(site_.progress, "restore " + entry_.name);
    open_->restore();
  } catch (const std::exception& error) {
    const std::string reason = fmt::format("its restore failed: {}", error.what());
    if (site_.ledger) site_.ledger->put_in_quarantine(entry_.name, reason);
    if (reservation_) site_.drain(entry_.name, "gdrlab: its restore failed");
    throw TestbedError(in_quarantine(entry_.name, reason));
  }
  if (site_.ledger) site_.ledger->clear(entry_.name);
  if (reservation_) reservation_->resume_node();
}

}  // namespace gdrlab::hardware
