// OFED replaces the RDMA core with one whose symbols have other versions, and leaves the kernel's
// own users of that core in place.

#include <gtest/gtest.h>

#include "framework/node/operations.h"
#include "framework/scenario/cpp_scenario.h"
#include "framework/steps/steps.h"

namespace gdrlab {
namespace {

void ofed_brings_its_core(StepContext& context) {
  if (contains(check(context.node, {{"modinfo", "--filename", "ib_core"}}), "/kernel/"))
    GTEST_SKIP() << "this OFED keeps the kernel's ib_core. Give the vendor's with --repo.";
}

const CppScenario scenario({
    .id = "install/ofed-breaks-inbox-modules",
    .summary = "The kernel's NFS over RDMA still loads after OFED is installed",
    .reference = "https://github.com/LINBIT/drbd/issues/59",
    .given = {steps::absent({"ofed", "gds-drivers"})},
    .when = {steps::install({"ofed"}),
             expectation("OFED has replaced the RDMA core", ofed_brings_its_core), steps::reboot()},
    .then = {steps::load("rpcrdma")},
    .known_breakage = KnownBreakage{.at = 3,
                                    .symptom = "Invalid argument",
                                    .cause = "module-symbol-mismatch",
                                    .remedy = Steps{steps::purge({"ofed"}), steps::reboot()},
                                    .resume = 3},
    .modelled_by = Strings{},
});

}  // namespace
}  // namespace gdrlab
