// The control for every other transfer: it is peermem that makes GPU memory usable, and nothing
// else does. With no peer client the RDMA core returns the error of its ordinary pinning.

#include <gmock/gmock.h>

#include "framework/datapath/probe.h"
#include "framework/diagnosis/diagnosis.h"
#include "framework/scenario/cpp_scenario.h"

namespace gdrlab {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::Eq;
using testing::FieldsAre;
using testing::Optional;

std::optional<FailedCall> registration_failure(Stage& stage, MemoryKind memory) {
  return Probe(stage.node, memory, std::string(1 << 20, '\0')).register_buffer();
}

void gpu_memory_registers(Stage& stage) {
  EXPECT_THAT(registration_failure(stage, MemoryKind::gpu), Eq(std::nullopt));
}

void only_gpu_memory_is_refused(Stage& stage) {
  EXPECT_THAT(registration_failure(stage, MemoryKind::gpu),
              Optional(FieldsAre("ibv_reg_mr", EFAULT, _)));
  EXPECT_THAT(registration_failure(stage, MemoryKind::host), Eq(std::nullopt));
}

void the_cause_is_named(Stage& stage) {
  EXPECT_THAT(diagnose(stage.node).causes(), ElementsAre("peermem-not-loaded"));
}

const CppScenario no_peermem({
    .id = "datapath/no-peermem",
    .summary = "Without peermem, registering GPU memory fails with EFAULT",
    .tags = {"smoke"},
    .given = steps::healthy(),
    .when = {steps::unload("nvidia-peermem")},
    .then = {expectation("GPU memory is refused, and host memory is not",
                         only_gpu_memory_is_refused),
             expectation("the diagnosis names the missing module", the_cause_is_named),
             steps::load("nvidia-peermem"),
             expectation("GPU memory registers again", gpu_memory_registers)},
});

}  // namespace
}  // namespace gdrlab
