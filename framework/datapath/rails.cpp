#include "framework/datapath/rails.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/datapath/premises.h"
#include "framework/node/forwarding_node.h"

namespace gdrlab {
namespace {

class RailNode : public ForwardingNode {
 public:
  RailNode(Node& node, Rail rail) : ForwardingNode(node), rail_(std::move(rail)) {}

  [[nodiscard]] std::string fabric_address() const override {
    if (rail_.address.empty())
      throw NoFabric("this test needs IP, and " + rail_.nic + " has no IP address");
    return rail_.address;
  }
  [[nodiscard]] std::string rdma_address() const override { return rail_.rdma_address(); }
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

using RailWork = std::function<std::string(Node&, Node&)>;

struct RailPair {
  [[nodiscard]] bool can_be_tested() const {
    return !own.rdma_address().empty() && !remote.rdma_address().empty();
  }

  Rail own;
  Rail remote;
};

std::vector<RailPair> rail_pairs(Node& node, Node& peer) {
  const std::vector<Rail> own = node.rails();
  const std::vector<Rail> peers = peer.rails();
  if (own.empty() || peers.empty()) return {};
  for (Node* each : {&node, &peer})
    need_whole_gpus(*each, "CUDA does not take a rail's GPU by its number");
  std::vector<RailPair> pairs;
  pairs.reserve(own.size());
  for (std::size_t i = 0; i < own.size(); ++i) pairs.push_back({own[i], peers[i % peers.size()]});
  return pairs;
}

/// Why some rail pairs cannot be tested. Empty if all can.
std::string why_untested(const std::vector<RailPair>& pairs) {
  Strings no_address;
  Strings no_adapter;
  for (const auto& pair : pairs) {
    if (pair.can_be_tested()) continue;
    const bool is_own = pair.own.rdma_address().empty();
    const Rail& rail = is_own ? pair.own : pair.remote;
    const std::string whose = is_own ? "" : "the peer's ";
    if (rail.nic.empty()) no_adapter.push_back(fmt::format("{}GPU {}", whose, rail.gpu));
    if (!rail.nic.empty()) no_address.push_back(whose + rail.nic);
  }
  Strings reasons;
  if (!no_address.empty()) {
    reasons.push_back("no transfer was made on a RoCE rail with no IP address: " +
                      join(no_address, ", "));
  }
  if (!no_adapter.empty()) {
    reasons.push_back("no transfer was made for a GPU with no rail on its PCIe switch: " +
                      join(no_adapter, ", ") +
                      ". If that is by design, name the inventory's rails.");
  }
  return join(reasons, "\n");
}

std::string try_rails(Node& node, Node& peer, const std::vector<RailPair>& pairs,
                      const RailWork& work) {
  Strings remarks;
  Strings failures;
  Strings symptoms;
  RailFailure::Adapters failed;
  std::exception_ptr skip;
  for (const auto& pair : pairs) {
    if (!pair.can_be_tested()) continue;
    const std::string name = fmt::format("GPU {} and {}", pair.own.gpu, pair.own.nic);
    RailNode near(node, pair.own);
    RailNode far(peer, pair.remote);
    try {
      const std::string remark = work(near, far);
      remarks.push_back(fmt::format("{}: {}", name, remark.empty() ? "held" : remark));
    } catch (const NodeDown&) {
      throw;
    } catch (const StepFailure& failure) {
      failures.push_back(fmt::format("with {}, {}", name, failure.what()));
      symptoms.push_back(failure.symptom());
      failed.emplace_back(pair.own.nic, pair.remote.nic);
    } catch (const Unmet&) {  // A skip must not hide a failure on another rail.
      if (!skip) skip = std::current_exception();
    }
  }
  if (!failures.empty()) {
    throw RailFailure(StepFailure(join(failures, "\n"), join(symptoms, "\n")), failed,
                      remarks.size());
  }
  if (skip) std::rethrow_exception(skip);
  if (const std::string reason = why_untested(pairs); !reason.empty()) throw NoFabric(reason);
  return join(remarks, "\n");
}

}  // namespace

std::string for_each_rail(Node& node, Node& peer, const RailWork& work) {
  const std::vector<RailPair> pairs = rail_pairs(node, peer);
  return pairs.empty() ? work(node, peer) : try_rails(node, peer, pairs, work);
}

std::string for_one_rail(Node& node, Node& peer, const RailWork& work) {
  std::vector<RailPair> pairs = rail_pairs(node, peer);
  if (const auto first = std::ranges::find_if(pairs, &RailPair::can_be_tested);
      first != pairs.end())
    pairs = {*first};
  return pairs.empty() ? work(node, peer) : try_rails(node, peer, pairs, work);
}

}  // namespace gdrlab
