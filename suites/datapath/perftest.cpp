// A client that we did not write, so that the probe and the stack cannot share a mistake.

#include "framework/node/operations.h"
#include "suites/datapath/matchers.h"

namespace gdrlab {
namespace {

// perftest says that it waits before it does.
constexpr auto serve = R"(
"$@" >&2 &
until rdma resource show cm_id | grep -q 'LISTEN.*:18515'; do kill -0 $! || exit 1; sleep 0.2; done
echo listening
wait $!)";

/// The option that puts its buffer in GPU memory, if this build has one.
std::optional<std::string> gpu_option(const Stage& stage, Node& node, const std::string& program) {
  if (!stage.capabilities.contains(Capability::real_gpu)) return "--mmap=/dev/gdrlab-gpu";
  if (contains(node.run({{program, "--help"}}).out, "--use_cuda")) return "--use_cuda=0";
  return std::nullopt;
}

void runs_on_gpu_memory(Stage& stage, const std::string& program) {
  Node& peer = *stage.peer;
  const auto own_option = gpu_option(stage, stage.node, program);
  const auto peers_option = gpu_option(stage, peer, program);
  if (!own_option || !peers_option) GTEST_SKIP() << program << " was built without CUDA";

  RdmaPair pair(stage.node, peer);
  const Strings test{program, "--rdma_cm", "--size=262144", "--iters=20", "--CPU-freq"};
  const Strings client = concatenated(
      test, {*own_option, "-d", pair.device(RdmaPair::Side::client), peer.fabric_address()});
  const Strings server =
      concatenated(test, {*peers_option, "-d", pair.device(RdmaPair::Side::server)});

  const PeerCounters at_first = peer_counters(stage.node);
  std::optional<std::string> table;
  check(peer, {.argv = concatenated({"sh", "-c", serve, "sh"}, server),
               .timeout = 10min,
               .on_output = [&](std::string_view /*listening*/) {
                 if (!table) table = check(stage.node, {client, 5min});
               }});
  EXPECT_THAT(table, testing::Optional(testing::ContainsRegex("262144 +20 ")));

  const PeerCounters counted = peer_counters(stage.node) - at_first;
  EXPECT_THAT(counted, holds_nothing());
  if (is_counted(stage)) {
    EXPECT_GE(counted.registrations, 1) << "it did not use GPU memory";
  }
}

Step passes(const std::string& program) {
  return on_every_rail(program + " passes on GPU memory",
                       [program](Stage& stage) { runs_on_gpu_memory(stage, program); });
}

const CppScenario perftest({
    .id = "datapath/perftest",
    .summary = "perftest's own programs write and read GPU memory",
    .emulated = "The rates in perftest's output are an emulator's, and say nothing.",
    .given = steps::healthy_with({"perftest"}),
    .peer = steps::healthy_with({"perftest"}),
    .then = {passes("ib_write_bw"), passes("ib_read_bw")},
});

}  // namespace
}  // namespace gdrlab
