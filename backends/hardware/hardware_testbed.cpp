#include "backends/hardware/hardware_testbed.h"

#include <fmt/core.h>

#include <algorithm>

#include "backends/hardware/node_choice.h"
#include "framework/base/parallel.h"
#include "framework/datapath/counters.h"
#include "framework/node/operations.h"

namespace gdrlab::hardware {
namespace {

class HardwareTestbed : public Testbed {
 public:
  HardwareTestbed(Site& site, const TestbedRequest& request, const PackageSources& sources)
      : site_(site),
        sources_(sources),
        leased_(choose_nodes(site, request, sources, NodeLease::Mode::exclusive)) {
    if (leased_.size() > 1 && leased_[0].will_change) check_fabric(request);
  }

  void set_up(const TestbedRequest& request) {
    for (std::size_t i = 0; i < leased_.size(); ++i) {
      if (leased_[i].will_change) leased_[i].lease->prepare(sources_of(request.nodes[i], sources_));
    }
    in_parallel(leased_.size(), leased_.size(), [&](std::size_t i) {
      const LeasedNode& leased = leased_[i];
      if (!leased.will_change) return;
      leased.lease->open();
      for (const auto& step : request.nodes[i].setup) {
        if (!leased.holds(step)) step.apply(leased.lease->node(), leased.lease->package_manager());
      }
    });

    const bool counted = std::ranges::all_of(
        leased_, [](const LeasedNode& each) { return has_peer_counters(each.lease->remote()); });
    if (counted) leased_[0].capabilities.insert(Trait::peer_counters);
    if (!counted && request.needs.contains(Trait::peer_counters))
      throw Unmet("it requires peer-counters, which the nodes' OFED does not show");
  }

  Node& node(std::size_t index) override { return leased_.at(index).lease->node(); }

  const PackageManager& package_manager(std::size_t index) override {
    return leased_.at(index).lease->package_manager();
  }

  [[nodiscard]] std::set<std::string> stand_ins() const override {
    const auto emulated = [](const LeasedNode& each) { return is_emulated(each.lease->facts()); };
    if (std::ranges::none_of(leased_, emulated)) return {};
    std::set<std::string> used = emulated_silicon();
    for (const auto& leased : leased_) {
      try {
        for (const auto& name :
             words(leased.lease->remote().run({{"dpkg-query", "-W", "-f", "${Stand-In} "}}).out))
          used.insert(name);
      } catch (const std::exception&) {  // Collecting the logs comes next, and reports the error.
      }
    }
    return used;
  }

  [[nodiscard]] std::set<PackageRecord> packages() const override {
    std::set<PackageRecord> all;
    for (const auto& leased : leased_) {
      if (const OpenNode* open = leased.lease->opened())
        all.insert(open->handed().begin(), open->handed().end());
    }
    return all;
  }

  int shell() override { return leased_[0].lease->remote().shell().interact(); }

  [[nodiscard]] std::vector<RealNode> real_nodes() const override {
    std::vector<RealNode> nodes;
    for (const auto& leased : leased_)
      nodes.push_back({leased.entry().name, leased.entry().expected.machine, leased.capabilities,
                       leased.entry().known_traces});
    return nodes;
  }

  void release() override {
    Strings problems(leased_.size());
    in_parallel(leased_.size(), leased_.size(), [&](std::size_t i) {
      NodeLease& lease = *leased_[i].lease;
      try {
        lease.release();
      } catch (const std::exception& error) {
        problems[i] = error.what();
      }
      if (const std::string console = lease.remote().console(); !console.empty())
        write_file(leased_[i].log_folder / "console.log", console);
    });
    std::erase(problems, "");
    if (!problems.empty()) throw TestbedError(join(problems, "\n"));
  }

 private:
  /// Throws NoFabric if a node is already set up but has no RDMA address, unless a script in the
  /// scenario might give it one.
  void check_fabric(const TestbedRequest& request) const {
    const bool has_script =
        std::ranges::count(request.when, PackageEffect::unknown, &StepOutline::effect) > 0;
    for (const auto& leased : leased_) {
      if (leased.is_set_up && !(has_script && leased.will_change))
        std::ignore = leased.lease->remote().rdma_address();
    }
  }

  Site& site_;
  const PackageSources& sources_;
  std::vector<LeasedNode> leased_;
};

}  // namespace

std::unique_ptr<Testbed> assemble(Site& site, const TestbedRequest& request,
                                  const PackageSources& sources) {
  auto testbed = std::make_unique<HardwareTestbed>(site, request, sources);
  try {
    testbed->set_up(request);
  } catch (const std::exception& problem) {
    try {
      testbed->release();
    } catch (const TestbedError& error) {
      throw TestbedError(fmt::format("{}\nAfterwards, {}", problem.what(), error.what()));
    }
    throw;
  }
  return testbed;
}

}  // namespace gdrlab::hardware
