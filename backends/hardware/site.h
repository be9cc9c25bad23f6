#pragma once

#include "backends/hardware/ledger.h"
#include "backends/hardware/transport/transport.h"
#include "framework/base/progress.h"
#include "framework/testbed/fleet.h"

namespace gdrlab::hardware {

/// An inventory's nodes, and the transports that reach them.
class Site : public Fleet {
 public:
  Site(Inventory its_inventory, Progress& its_progress);

  [[nodiscard]] Strings names() const override;
  [[nodiscard]] std::size_t width() const override { return inventory.parallel; }
  [[nodiscard]] Expectation expectation(const std::string& name) const override;
  void visit(const std::string& name, const std::function<void(Node&)>& work) override;
  void occupy(const std::string& name, const std::function<void(Node&)>& work) override;
  void drain(const std::string& name, const std::string& reason) override;
  bool resume(const std::string& name, const std::function<bool(const std::string&)>& may) override;
  [[nodiscard]] Standing standing(const std::string& name) const override;
  void clear(const std::string& name) override;

  /// A transport through Slurm if the site has it, and otherwise direct_way().
  [[nodiscard]] std::unique_ptr<Transport> scheduled_way(const NodeEntry& node) const;

  /// An ssh or local transport, which still works after a reboot and needs no slurmd.
  [[nodiscard]] std::unique_ptr<Transport> direct_way(const NodeEntry& node) const;

  const Inventory inventory;
  const std::optional<Ledger> ledger;  ///< Unset when there is no inventory file.
  Progress& progress;
};

}  // namespace gdrlab::hardware
