#pragma once

#include "framework/node/node.h"

namespace gdrlab {

/// A base for decorators: forwards every call to another node.
class ForwardingNode : public Node {
 public:
  explicit ForwardingNode(Node& inner) : inner_(inner) {}

  [[nodiscard]] std::string fabric_address() const override { return inner_.fabric_address(); }
  [[nodiscard]] std::string rdma_address() const override { return inner_.rdma_address(); }
  std::vector<Rail> rails() override { return inner_.rails(); }
  CommandResult run(const Command& command) override { return inner_.run(command); }
  void put(const std::string& path, std::string_view contents) override {
    inner_.put(path, contents);
  }
  std::string get(const std::string& path) override { return inner_.get(path); }
  void set_cable(bool plugged, std::optional<unsigned> adapter) override {
    inner_.set_cable(plugged, adapter);
  }
  void stop_switch_manager() override { inner_.stop_switch_manager(); }
  Provisioner& provisioner() override { return inner_.provisioner(); }
  void reboot() override { inner_.reboot(); }
  void cut_power() override { inner_.cut_power(); }
  std::string console() override { return inner_.console(); }
  Logs logs() override { return inner_.logs(); }
  [[nodiscard]] Seconds build_time() const override { return inner_.build_time(); }

 private:
  Node& inner_;
};

}  // namespace gdrlab
