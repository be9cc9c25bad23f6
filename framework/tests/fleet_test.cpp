#include "framework/report/fleet.h"

#include <mutex>
#include <nlohmann/json.hpp>

#include "framework/datapath/rails.h"
#include "framework/diagnosis/machine.h"
#include "framework/fleet/host_list.h"
#include "framework/report/html/diagnosis_page.h"
#include "framework/report/json.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;

TEST(HostList, ExpandsAndFoldsRanges) {
  EXPECT_THAT(expand_hosts("dgx[008-010,017], login,r[1-2]n[9-10]"),
              ElementsAre("dgx008", "dgx009", "dgx010", "dgx017", "login", "r1n9", "r1n10", "r2n9",
                          "r2n10"));
  for (const auto* list : {"dgx[001-016,018-128]", "a7,login,b[9-11]", "n[9,010]"})
    EXPECT_EQ(fold_hosts(expand_hosts(list)), list);
}

TEST(HostList, FoldsAsManyFamiliesAsThereCanBeNodes) {
  const Strings names = expand_hosts("rack[00001-99999]-gpu0");
  EXPECT_EQ(fold_hosts(names), join(names, ","));
  EXPECT_THAT(expand_hosts("[1-2]0[47]0[4,]"), ElementsAre("104704", "204704"));
  for (const auto* list : {"[10-001100328]0[4707818]0[4,]", "a[1-999]b[1-999]", "a[1-100000],b"})
    EXPECT_THAT([&] { expand_hosts(list); }, throws_with<InputError>("more than")) << list;
}

TEST(HostList, RefusesWhatIsNoName) {
  for (const auto* list :
       {"-oProxyCommand=x", "a;b", "$(id)", "a b", "", "a,", "../a", "a[1", "a[]", "a\nb"})
    EXPECT_THAT([&] { expand_hosts(list); }, throws_with<InputError>("is no name for a node"))
        << list;
  EXPECT_THAT([] { expand_hosts("a[3-1]"); }, throws_with<InputError>("runs backwards"));
  EXPECT_THAT([] { expand_hosts("a[1-x]"); }, throws_with<InputError>("is no range"));
  EXPECT_THAT([] { expand_hosts("a[1-999999999]"); }, throws_with<InputError>("more than 100000"));
}

PairTest failing_if(const std::function<bool(const std::string&, const std::string&)>& fails) {
  return [fails](const std::string& from, const std::string& to) {
    return PairResult{from, to, fails(from, to) ? PairOutcome::failed : PairOutcome::passed};
  };
}

TEST(Ring, BlamesTheBadNodeAndNotItsNeighbours) {
  for (const auto* list : {"n[1-3]", "n[1-4]", "n[1-9]"}) {
    const Strings nodes = expand_hosts(list);
    for (const auto& bad : nodes) {
      const auto deaf_and_dumb =
          failing_if([&](auto& from, auto& to) { return from == bad || to == bad; });
      EXPECT_THAT(test_ring(nodes, 4, deaf_and_dumb).blamed, ElementsAre(Key(bad))) << list;
      const auto deaf = failing_if([&](auto& /*from*/, auto& to) { return to == bad; });
      EXPECT_THAT(test_ring(nodes, 4, deaf).blamed, ElementsAre(Key(bad))) << list;
    }
  }
}

TEST(Ring, BlamesNobodyForOnePathOrWithoutAGoodNode) {
  const auto one_path = failing_if([](auto& from, auto& to) { return from == "n2" && to == "n3"; });
  EXPECT_THAT(test_ring(expand_hosts("n[1-5]"), 4, one_path).blamed, IsEmpty());
  EXPECT_THAT(test_ring({"n1", "n2"}, 4, failing_if([](auto&, auto&) { return true; })).blamed,
              IsEmpty());
}

TEST(Ring, HasNoNodeInTwoPairsAtOnce) {
  std::mutex mutex;
  std::set<std::string> busy;
  const auto note = [&](const std::string& from, const std::string& to) {
    std::unique_lock lock(mutex);
    EXPECT_TRUE(busy.insert(from).second && busy.insert(to).second);
    lock.unlock();
    std::this_thread::sleep_for(20ms);
    lock.lock();
    busy.erase(from);
    busy.erase(to);
    return false;
  };
  EXPECT_THAT(test_ring(expand_hosts("n[1-7]"), 16, failing_if(note)).pairs, SizeIs(7));
}

TEST(FleetReport, GroupsLikeNodesAndShowsOutliers) {
  FleetReport report;
  for (const auto& name : expand_hosts("dgx[001-128]")) {
    const bool odd = name == "dgx017" || name == "dgx093";
    report.nodes.push_back(
        {.name = name, .traits = {{"driver", odd ? "535.216.03" : "535.261.03"}}, .diagnosis = {}});
  }
  EXPECT_THAT(describe(report),
              AllOf(HasSubstr("126 nodes on 535.261.03, 2 on 535.216.03 (dgx[017,093])"),
                    HasSubstr("== dgx[001-016,018-092,094-128] (126 nodes)")));
  EXPECT_EQ(nlohmann::json::parse(fleet_json(report))["groups"][1], Strings({"dgx017", "dgx093"}));
  EXPECT_EQ(exit_status(report, false), ExitStatus::ok);

  report.nodes.push_back({"dead", "no answer"});
  EXPECT_EQ(exit_status(report, false), ExitStatus::testbed_error);
  report.pairs.push_back({"dgx001", "dgx002", PairOutcome::failed});
  EXPECT_EQ(exit_status(report, false), ExitStatus::failure);
}

TEST(FleetReport, GroupsNoNodesWhoseEvidenceDiffers) {
  FleetReport report;
  for (const std::string down : {"mlx5_0/1", "mlx5_1/1", "mlx5_1/1"}) {
    SurveyedNode node;
    node.set("rdma", down, {"state", "1: DOWN"});
    report.nodes.push_back(
        {.name = fmt::format("n{}", report.nodes.size() + 1), .diagnosis = node.diagnosis()});
  }
  EXPECT_THAT(groups_of(report), ElementsAre(Field(&NodeGroup::names, ElementsAre("n2", "n3")),
                                             Field(&NodeGroup::names, ElementsAre("n1"))));
  report.nodes[2].drained = true;
  EXPECT_THAT(groups_of(report), SizeIs(3));
}

TEST(FleetReport, IsNotGreenWithANodeThatWasNotExamined) {
  SurveyedNode bare;
  bare.drop("pci", "0000:?3:00.0");
  bare.drop("smi", "*");
  FleetReport report{.nodes = {{.name = "n1", .diagnosis = bare.diagnosis()}}};
  EXPECT_EQ(exit_status(report, false), ExitStatus::nothing_ran);
  report.nodes.push_back({.name = "n2", .diagnosis = SurveyedNode().diagnosis()});
  EXPECT_EQ(exit_status(report, false), ExitStatus::testbed_error);
  EXPECT_THAT(describe(report), HasSubstr("Not examined."));
  EXPECT_THAT(fleet_page(report), HasSubstr(">not examined</span>"));
}

TEST(FleetReport, BadgesANodeByItsWorstFindingEvenIfItCouldNotBeDrained) {
  NodeReport node{"dgx001", "scontrol refused"};
  node.diagnosis.examined = true;
  node.diagnosis.findings = {{.cause = "memlock-limit", .severity = Severity::warning},
                             {.cause = "transfers-fail", .severity = Severity::error}};
  EXPECT_THAT(fleet_page({.nodes = {node}}), HasSubstr(">failed</span>"));
}

TEST(Machine, AMissingDeviceRanksFirstAndIsTheReasonToDrain) {
  const Facts facts = facts_of(SurveyedNode().survey);
  EXPECT_EQ(reason_to_drain(diagnose(facts, {""})), std::nullopt);
  const Diagnosis diagnosis = diagnose(facts, {"dgx-a100"});
  EXPECT_EQ(reason_to_drain(diagnosis), "gdrlab: device-missing");
  EXPECT_THAT(diagnosis.findings.at(0).evidence, Contains("it has 2 of a dgx-a100's 8 GPUs"));
}

struct RailedNode : FakeNode {
  std::vector<Rail> own{
      {0, "mlx5_0", "10.0.0.1"}, {1, "mlx5_1", "10.0.1.1"}, {2, "mlx5_2", "10.0.2.1"}};
  Strings environment;

  std::vector<Rail> rails() override { return own; }
  CommandResult run(const Command& command) override {
    environment = command.environment;
    return {};
  }
};

TEST(Rails, AreAllTriedWithTheirOwnGpuAndAddress) {
  RailedNode node;
  RailedNode peer;
  Strings seen;
  const auto work = [&](Node& near, Node& far) {
    near.run({{"probe"}});
    seen.push_back(node.environment.back() + " " + far.fabric_address());
    if (near.fabric_address() == "10.0.1.1") throw StepFailure("it broke");
    return "";
  };
  EXPECT_THAT([&] { for_each_rail(node, peer, work); },
              throws_with<StepFailure>("with GPU 1 and mlx5_1, it broke"));
  EXPECT_THAT(seen,
              ElementsAre("CUDA_VISIBLE_DEVICES=0 10.0.0.1", "CUDA_VISIBLE_DEVICES=1 10.0.1.1",
                          "CUDA_VISIBLE_DEVICES=2 10.0.2.1"));

  const auto then_skips = [&](Node& near, Node& far) {
    if (near.fabric_address() == "10.0.2.1") throw Unmet("not on this one");
    return work(near, far);
  };
  EXPECT_THROW(for_each_rail(node, peer, then_skips), StepFailure);

  node.own[1].address.clear();
  EXPECT_THAT([&] { for_each_rail(node, peer, work); },
              throws_with<NoFabric>("no IP address: mlx5_1"));
}

TEST(Rails, NeedNoIpAddressOnInfiniband) {
  RailedNode node;
  node.own = {{0, "mlx5_0", "", "ib:fe80::1/0xffff"}};
  const auto by_gid = [](Node& /*near*/, Node& far) { return far.rdma_address(); };
  EXPECT_EQ(for_each_rail(node, node, by_gid), "GPU 0 and mlx5_0: ib:fe80::1/0xffff");
  const auto by_ip = [](Node& /*near*/, Node& far) { return far.fabric_address(); };
  EXPECT_THAT([&] { for_each_rail(node, node, by_ip); },
              throws_with<NoFabric>("mlx5_0 has no IP address"));
}

TEST(Confirmation, TakesASkipOrAnErrorForNoRun) {
  using enum Verdict;
  const RunResult vm{
      {"vm"}, {{"a", reproduced}, {"b", passed}, {"c", passed}, {"d", passed}, {"e", skipped}}};
  const RunResult real{{.backend = "hardware", .has_real_nodes = true},
                       {{"a", reproduced}, {"b", failed}, {"c", error}, {"e", passed}}};
  for (const auto& scenarios : {confirm(vm, real), confirm(real, vm)}) {
    Strings marks;
    for (const auto& each : scenarios)
      marks.push_back(each.change.id + " " + name_of(each.confirmation));
    EXPECT_THAT(marks, UnorderedElementsAre("a confirmed", "b diverged", "c not-run-on-hardware",
                                            "d not-run-on-hardware", "e not-run-on-vms"));
  }
}

}  // namespace
}  // namespace gdrlab
