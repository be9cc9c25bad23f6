#pragma once

#include "backends/vm/guest/state_cache.h"

namespace gdrlab::vm {

/// One or two guests, joined by a cable. They are set up in parallel.
class VmTestbed : public Testbed {
 public:
  /// There is a kit for each node of the request.
  VmTestbed(const Host& host, StateCache& states, const std::vector<Kit>& kits,
            const TestbedRequest& request);

  Node& node(std::size_t index) override { return *nodes_.at(index); }
  const PackageManager& package_manager(std::size_t index) override {
    return nodes_.at(index)->package_manager();
  }
  [[nodiscard]] std::set<std::string> stand_ins() const override;
  [[nodiscard]] std::set<PackageRecord> packages() const override;
  [[nodiscard]] std::set<std::string> emulation_notes() const override { return notes_; }
  int shell() override;

 private:
  Host host_;
  Capabilities needs_;
  bool has_connectx_;
  std::set<std::string> notes_;
  std::vector<std::unique_ptr<VmNode>> nodes_;
};

}  // namespace gdrlab::vm
