#include "framework/datapath/gpu_probe.h"
#include "framework/datapath/premises.h"
#include "framework/datapath/rails.h"
#include "framework/datapath/rdma_pair.h"
#include "framework/datapath/transfer.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;

TEST(Transfer, SendsOtherBytesEachTime) {
  FakeNode node;
  node.answers["gdrlab-probe serve"] = {0, "{\"port\":7}\n{\"ok\":true}\n"};
  node.answers["gdrlab-probe write"] = {0, "{\"ok\":true}\n"};
  RdmaPair pair(node, node);
  EXPECT_NE(pair.transfer({}).source.seed, pair.transfer({}).source.seed);
  EXPECT_THROW(pair.expect_gpudirect(false), StepFailure) << "no digest was reported";
}

TEST(Probe, ReportsTheFailedCallAmongALibrarysChatter) {
  FakeNode node;
  node.answers["gdrlab-probe register"] = {
      1,
      "libibverbs: hello\n"
      R"({"ok":false,"call":"ibv_reg_mr","code":14,"error":"Bad address"})"};
  EXPECT_THAT(register_gpu_memory(node, 1), Optional(FieldsAre("ibv_reg_mr", 14, "Bad address")));
}

TEST(Probe, IsNotSentToANodeOfAnotherArchitecture) {
  FakeNode node;
  node.answers["uname -m"] = {0, "ppc64le\n"};
  EXPECT_THAT([&] { register_gpu_memory(node, 1); }, throws_with<Unmet>("gdrlab-probe.ppc64le"));
  EXPECT_THAT(node.history, Each(Not(StartsWith("put "))));
}

TEST(Probe, DoesNotTakeSilenceForSuccess) {
  FakeNode node;
  EXPECT_THROW(register_gpu_memory(node, 1), TestbedError);
  node.answers["gdrlab-probe register"] = {128 + 11};
  EXPECT_THROW(register_gpu_memory(node, 1), StepFailure);
}

Transfer good_transfer() {
  const TransferPlan plan{.size = 100, .source = {.lead = 3}, .destination = {.lead = 9}};
  Transfer transfer = prepare_transfer(plan, 7);
  auto& [unused, source, destination, failure] = transfer;
  const auto sent = untouched(plan.source, plan.size, source.seed);
  auto target = untouched(plan.destination, plan.size, destination.seed);
  source.before = source.after = sent;
  destination.before = target;
  target.range = sent.range;
  destination.after = target;
  source.counted.registrations = destination.counted.registrations = 1;
  return transfer;
}

Strings flaws_after(const std::function<void(Transfer::End&)>& change) {
  Transfer transfer = good_transfer();
  change(transfer.destination);
  return flaws_in(transfer, true);
}

TEST(Transfer, NamesWhatIsWrongWithTheDestination) {
  const auto is = [](const std::string& flaw) { return ElementsAre(HasSubstr(flaw)); };
  EXPECT_THAT(flaws_in(good_transfer(), true), IsEmpty());
  EXPECT_THAT(flaws_after([](auto& end) { end.after = end.before; }), is("nothing arrived"));
  EXPECT_THAT(flaws_after([](auto& end) { end.before = end.after; }), is("at first"));
  EXPECT_THAT(flaws_after([](auto& end) { end.after.reset(); }), is("not read"));
  EXPECT_THAT(flaws_after([](auto& end) { ++end.after.value().range; }), is("wrong bytes"));
  EXPECT_THAT(flaws_after([](auto& end) { ++end.after.value().lead; }), is("guard bytes before"));
  EXPECT_THAT(flaws_after([](auto& end) { ++end.after.value().trail; }), is("guard bytes after"));
  EXPECT_THAT(flaws_after([](auto& end) { end.counted.pins = 1; }), is("1 pins"));
  EXPECT_THAT(flaws_after([](auto& end) { end.counted = {}; }), is("no peer client"));
}

TEST(Transfer, ProvesNothingIfTheBytesWereThereBefore) {
  Transfer transfer = good_transfer();
  EXPECT_NO_THROW(expect_delivered(transfer, true));
  transfer.destination.before = transfer.destination.after;
  EXPECT_THROW(expect_delivered(transfer, true), StepFailure);
}

TEST(Transfer, MustGoThroughAPeerClientWhereThatIsCounted) {
  Transfer transfer = good_transfer();
  transfer.destination.counted = {};
  EXPECT_THAT(flaws_in(transfer, true), ElementsAre(HasSubstr("the destination")));
  EXPECT_THAT(flaws_in(transfer, false), IsEmpty());
  transfer.plan.destination.memory = MemoryKind::host;
  EXPECT_THAT(flaws_in(transfer, true), IsEmpty());
}

TEST(Transfer, NeverStartsWithTheOneByteThatItSends) {
  const TransferPlan plan{.size = 1, .source = {.lead = 1, .trail = 1}, .destination = {.lead = 2}};
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    const Transfer transfer = prepare_transfer(plan, seed);
    ASSERT_NE(probe::pattern(transfer.source.seed, 2).back(),
              probe::pattern(transfer.destination.seed, 3).back());
  }
}

TEST(PeerCounters, AddUpAllClients) {
  FakeNode node;
  node.answers["grep"] = {2,
                          "/a/nv_mem/num_alloc_mrs:5\n/a/nv_mem/num_dealloc_mrs:4\n"
                          "/a/other/num_alloc_mrs:2\n/a/nv_mem/num_reg_bytes:9\n/b/pins:1\n"
                          "/c/nvidia_peermem/refcnt:3\n"};
  EXPECT_THAT(peer_counters(node), FieldsAre(7, 0, 3, 9, 1, 3));
}

TEST(PeerCounters, SeeNoLeakInPagesThatOfedNeverCountsDown) {
  FakeNode node;
  const std::string balanced =
      "/a/num_alloc_mrs:3\n/a/num_dealloc_mrs:3\n/a/num_reg_pages:23\n/a/num_dereg_pages:0\n"
      "/a/num_reg_bytes:4096\n/b/refcnt:0\n";
  node.answers["grep"] = {2, balanced + "/a/num_dereg_bytes:4096\n"};
  EXPECT_FALSE(peer_counters(node).holds_anything());
  node.answers["grep"] = {2, balanced + "/a/num_dereg_bytes:4095\n"};
  EXPECT_TRUE(peer_counters(node).holds_anything());
}

TEST(PeerCounters, SeeALeakWhereNothingIsCounted) {
  FakeNode node;
  node.answers["/sys/module/nvidia_peermem/refcnt"] = {2, "/sys/module/nvidia_peermem/refcnt:1\n"};
  EXPECT_FALSE(has_peer_counters(node));
  EXPECT_TRUE(peer_counters(node).holds_anything());
}

/// A node with no peermem, on which registering GPU memory fails as it does on a real one.
class NodeWithoutPeermem : public FakeNode {
 public:
  explicit NodeWithoutPeermem(bool open_driver) {
    state.unload({"nvidia_peermem"});
    if (open_driver) state.use_open_driver();
    answers["cat /proc/driver/nvidia/version"] = {
        0, open_driver ? "NVIDIA UNIX Open Kernel Module" : "NVIDIA UNIX x86_64 Kernel Module"};
    answers["gdrlab-probe describe"] = {0, R"({"ok":true,"gpudirect":true,"dma_buf":true})"};
    answers["gdrlab-probe serve"] = {
        1, R"({"ok":false,"call":"ibv_reg_mr","code":14,"error":"Bad address"})"};
  }

  // Answers survey_remote_node(), whose arguments end in a mark, a time limit and the topics.
  CommandResult run(const Command& command) override {
    if (command.argv.size() < 6 || !contains(command.argv[3], "survey_"))
      return FakeNode::run(command);
    const std::string& mark = command.argv[4];
    std::string output;
    for (std::size_t i = 6; i < command.argv.size(); ++i)
      output += fmt::format("{0}\n\n{0} 0\n{1}\n", mark, state.survey[command.argv[i]].rows);
    return {0, output + mark + "\n"};
  }

  SurveyedNode state;
};

TEST(DmaBufOnly, TransfersByDmaBufAndSkipsWhatNeedsPeermem) {
  NodeWithoutPeermem node(true);
  EXPECT_THROW(RdmaPair(node, node).expect_gpudirect(false), StepFailure);
  EXPECT_THAT(node.history, testing::Contains(testing::HasSubstr("--memory gpu-dma-buf")));
  EXPECT_EQ(registrable(node, MemoryKind::gpu), MemoryKind::gpu_dma_buf);
  EXPECT_EQ(registrable(node, MemoryKind::host), MemoryKind::host);

  const auto skips = throws_with<NoFabric>("uses dma-buf and no peermem");
  EXPECT_THAT([&] { RdmaPair(node, node).transfer({.server_frees = true}); }, skips);
  EXPECT_THAT([&] { RdmaPair(node, node).measure(); }, skips);
}

TEST(Transfers, SayHowTheirGpuMemoryWasRegistered) {
  const GuardedRange dma_buf{MemoryKind::gpu_dma_buf};
  EXPECT_EQ(way_of({}), "by peermem");
  EXPECT_EQ(way_of({.source = {MemoryKind::host}, .destination = dma_buf}), "by dma-buf");
  EXPECT_EQ(way_of({.destination = dma_buf}), "by peermem and by dma-buf");
}

TEST(DmaBufOnly, IsNoExcuseForANodeWithoutGpudirect) {
  const auto expect_failure = [](FakeNode& node) {
    EXPECT_THAT([&] { RdmaPair(node, node).expect_gpudirect(false); },
                throws_with<StepFailure>("ibv_reg_mr failed: Bad address"));
  };
  NodeWithoutPeermem proprietary(false);
  expect_failure(proprietary);

  NodeWithoutPeermem soft_roce(true);
  soft_roce.state.drop("rdma", "*");
  soft_roce.state.add("rdma", "rxe0", {"path", "virtual/infiniband/rxe0"});
  expect_failure(soft_roce);

  NodeWithoutPeermem geforce(true);
  geforce.answers["gdrlab-probe describe"] = {0,
                                              R"({"ok":true,"gpudirect":false,"dma_buf":false})"};
  expect_failure(geforce);
}

struct NodeWithRails : FakeNode {
  std::vector<Rail> rails() override { return own; }
  std::vector<Rail> own{{0, "", ""}, {1, "mlx5_1", "10.0.1.1"}, {2, "mlx5_2", "10.0.2.1"}};
};

TEST(RailPairs, AreSkippedWithTheReasonAfterTheOthersAreTried) {
  NodeWithRails node;
  Strings tried;
  const auto work = [&](Node& near, Node& /*far*/) {
    return tried.emplace_back(near.fabric_address());
  };
  EXPECT_THAT([&] { for_each_rail(node, node, work); },
              throws_with<NoFabric>("no rail on its PCIe switch: GPU 0"));
  EXPECT_THAT(tried, ElementsAre("10.0.1.1", "10.0.2.1"));
  EXPECT_EQ(for_one_rail(node, node, work), "GPU 1 and mlx5_1: 10.0.1.1");

  const auto skips_then_breaks = [](Node& near, Node& /*far*/) -> std::string {
    if (near.fabric_address() == "10.0.1.1") throw Unmet("not on this one");
    throw StepFailure("it broke");
  };
  EXPECT_THROW(for_each_rail(node, node, skips_then_breaks), StepFailure);

  node.answers["mig.mode.current"] = {0, "GPU 0: A100\n  MIG 1g.5gb Device 0\n"};
  EXPECT_THAT([&] { for_each_rail(node, node, work); }, throws_with<NoFabric>("MIG mode"));
  EXPECT_NO_THROW(GpuProbe{node});
  node.answers["mig.mode.current"] = {0, "GPU 0: A100\n"};
  EXPECT_THAT([&] { GpuProbe{node}; }, throws_with<NoFabric>("has no instance"));
}

TEST(RdmaPair, TakesNoProcessesWordForItsEchoes) {
  FakeNode node;
  node.answers["gdrlab-probe serve"] = {0, "{\"port\":7}\n{\"ok\":true}\n"};
  node.answers["gdrlab-probe churn"] = {0, "{\"under_way\":true}\n{\"ok\":true,\"echoes\":1}\n"};
  EXPECT_EQ(RdmaPair(node, node).churn(2, 3), 0U);
}

TEST(RdmaPair, MeasuresAgainstTheSlowerPort) {
  FakeNode client;
  FakeNode server;
  server.answers["serve"] = {0, "{\"port\":7}\n{\"ok\":true,\"port_name\":\"b/ports/1\"}\n"};
  server.answers["b/ports/1/rate"] = {0, "200 Gb/sec (4X HDR)\n"};
  client.answers["measure"] = {
      0,
      R"({"ok":true,"port_name":"a/ports/1","bytes_per_second":2e10,"round_trip_seconds":4e-6})"};
  client.answers["a/ports/1/rate"] = {0, "400 Gb/sec (4X NDR)\n"};
  EXPECT_THAT(RdmaPair(client, server).measure(), FieldsAre(200, DoubleEq(160), DoubleEq(4)));
  EXPECT_THAT(server.history, Contains(HasSubstr("--relaxed-ordering")));
}

TEST(Performance, IsHeldAgainstTheProfile) {
  EXPECT_THAT(shortfalls({200, 180, 20}, {}), IsEmpty());
  EXPECT_THAT(shortfalls({200, 179, 21}, {}),
              ElementsAre(HasSubstr("less than 90% of 200"), HasSubstr("longer than 20")));
  EXPECT_THAT(shortfalls({0, 179, 1}, {}), ElementsAre(HasSubstr("not known")));

  const TempDir folder;
  const std::string tree =
      "\nroot_port: epyc-root-port\nswitch: pex88000\nhost_bridges: [[connectx-6]]";
  write_file(folder / "a.yaml", "performance: {line_rate_percent: 95}" + tree);
  EXPECT_THAT(MachineProfile::load(folder / "a.yaml").performance, FieldsAre(95, 20));
  write_file(folder / "a.yaml", "performance:\n  line_rate_percent: 101" + tree);
  EXPECT_THAT([&] { MachineProfile::load(folder / "a.yaml"); }, throws_with<InputError>(":2"));
}

TEST(GpuProbe, ComparesWhatCameBackWithItsOwnSeed) {
  FakeNode node;
  node.answers["gdrlab-probe copy"] = {0, R"({"ok":true,"digest":1})"};
  EXPECT_FALSE(GpuProbe(node).copy(MemoryKind::gpu, 8).intact);
}

}  // namespace
}  // namespace gdrlab
