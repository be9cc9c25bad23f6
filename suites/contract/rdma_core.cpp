// What GPUDirect needs of rdma-core, with no GPU driver and no second node.

#include <gmock/gmock.h>

#include "framework/base/resources.h"
#include "framework/node/operations.h"
#include "framework/scenario/cpp_scenario.h"
#include "framework/steps/steps.h"

namespace gdrlab {
namespace {

Strings names_in(Node& node, const std::string& folder) {
  return words(check(node, {{"ls", folder}}));
}

void verbs_find_each_device(StepContext& context) {
  const Strings devices = names_in(context.node, "/sys/class/infiniband");
  if (devices.empty()) GTEST_SKIP() << "the node has no RDMA device";
  EXPECT_THAT(words(check(context.node, {{"ibv_devinfo", "--list"}})),
              testing::IsSupersetOf(devices));
}

/// Soft-RoCE would not miss it.
void mlx5_provider_loads(StepContext& context) {
  EXPECT_THAT(context.node.get("/etc/libibverbs.d/mlx5.driver"), testing::HasSubstr("driver mlx5"));
  const CommandResult loaded =
      context.node.run({.argv = {"ibv_devinfo", "--list"}, .environment = {"RDMAV_DRIVERS=mlx5"}});
  EXPECT_THAT(loaded.err, testing::Not(testing::HasSubstr("mlx5")));
}

void rping_checks_its_data(StepContext& context) {
  check(context.node,
        {{"sh", "-ec", read_script("suites/contract/rping.sh"), context.node.fabric_address()}});
}

const CppScenario scenario({
    .id = "contract/rdma-core",
    .summary = "rdma-core finds the adapters, has the mlx5 provider, and moves host memory",
    .given = {steps::install({"rdma"})},
    .then = {expectation("libibverbs finds each device", verbs_find_each_device),
             expectation("the provider for mlx5 loads", mlx5_provider_loads),
             expectation("rping reads and writes through rdma_cm", rping_checks_its_data)},
    .exercises = {"ibverbs-*", "libibverbs1", "librdmacm1", "rdma-core", "rdmacm-utils",
                  "/etc/libibverbs.d/*", "/*/libibverbs*", "/*/libmlx5*", "/*/librdmacm*"},
});

}  // namespace
}  // namespace gdrlab
