#include "framework/datapath/rails.h"

#include <fmt/core.h>

#include "framework/node/forwarding_node.h"
#include "framework/support/errors.h"

namespace gdrlab {
namespace {

class RailNode : public ForwardingNode {
 public:
  RailNode(Node& node, Rail rail) : ForwardingNode(node), rail_(std::move(rail)) {}

  [[nodiscard]] std::string fabric_address() const override { return rail_.address; }
  std::vector<Rail> rails() override { return {}; }

  CommandResult run(const Command& command) override {
    Command confined = command;
    confined.environment.emplace_back("CUDA_DEVICE_ORDER=PCI_BUS_ID");
    confined.environment.push_back(fmt::format("CUDA_VISIBLE_DEVICES={}", rail_.gpu));
    return ForwardingNode::run(confined);
  }

 private:
  Rail rail_;
};

}  // namespace

std::string for_each_rail(Node& node, Node& peer,
                          const std::function<std::string(Node&, Node&)>& work) {
  const std::vector<Rail> own = node.rails();
  const std::vector<Rail> peers = peer.rails();
  if (own.empty() || peers.empty()) return work(node, peer);

  Strings remarks;
  Strings failures;
  Strings symptoms;
  Strings untried;
  for (std::size_t i = 0; i < own.size(); ++i) {
    const Rail& other = peers[i % peers.size()];
    const std::string name = fmt::format("GPU {} and {}", own[i].gpu, own[i].nic);
    if (own[i].address.empty() || other.address.empty()) {
      untried.push_back(own[i].address.empty() ? own[i].nic : "the peer's " + other.nic);
      continue;
    }
    RailNode near(node, own[i]);
    RailNode far(peer, other);
    try {
      const std::string remark = work(near, far);
      remarks.push_back(fmt::format("{}: {}", name, remark.empty() ? "held" : remark));
    } catch (const NodeDown&) {
      throw;
    } catch (const StepFailure& failure) {
      failures.push_back(fmt::format("with {}, {}", name, failure.what()));
      symptoms.push_back(failure.symptom());
    } catch (const Unmet&) {
      if (failures.empty()) throw;  // A skip must not hide what broke on an earlier rail.
    }
  }
  if (!failures.empty() && !node.is_dry())
    throw StepFailure(join(failures, "\n"), join(symptoms, "\n"));
  if (!untried.empty())
    throw NoFabric("no transfer was made on a rail with no IP address: " + join(untried, ", "));
  return join(remarks, "\n");
}

}  // namespace gdrlab
