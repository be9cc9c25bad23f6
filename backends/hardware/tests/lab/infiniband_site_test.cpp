// What a lab does with its nodes, on two guests with eight rails that have no IP address.

#include <nlohmann/json.hpp>

#include "backends/hardware/tests/lab/vm_site.h"
#include "backends/vm/tests/guest/lab.h"
#include "framework/report/results_reader.h"

namespace gdrlab::hardware {
namespace {

using namespace testing;

class OnInfiniband : public Test {
 protected:
  static void SetUpTestSuite() { site = std::make_unique<VmSite>(VmSite::Kind::infiniband); }
  static void TearDownTestSuite() { site.reset(); }

  static void set_cable(const std::string& action) {
    site->as_root("node", "/usr/lib/gdrlab/fabric " + action + " 3");
  }

  static ScenarioResult roll_out(const std::string& target) {
    site->gdrlab({"run", "--nodes", "node", "upgrade/rollout", "--to", target});
    return read_results(*site / "gdrlab-results").scenarios.at(0);
  }

  static std::string newest_driver() {
    return site->as_root("node",
                         "sed -n '/^Package: nvidia-kernel-dkms$/,/^$/s/^Version: //p' "
                         "/var/lib/gdrlab/archive/Packages");
  }

  inline static std::unique_ptr<VmSite> site;
};

TEST_F(OnInfiniband, PairsNameTheRailWhoseCableIsPulled) {
  ASSERT_THAT(site->as_root("node", "ip -4 address"), Not(HasSubstr("198.18.")));
  set_cable("unplug");
  const auto report =
      nlohmann::json::parse(site->gdrlab({"doctor", "--pairs", "--json", "--timeout", "120"}).out);
  EXPECT_THAT(roll_out("driver=" + newest_driver()),
              has_verdict(Verdict::skipped, "the rail of GPU 3 has no Active port"));
  set_cable("plug");

  ASSERT_EQ(report["pairs"].size(), 2U);
  for (const auto& pair : report["pairs"]) EXPECT_EQ(pair["rails_held"], 7) << pair;
  const auto& finding = report["nodes"][0]["findings"][0];
  EXPECT_EQ(finding["cause"], "link-down");
  EXPECT_THAT(finding["consequences"].dump(), HasSubstr("mlx5_3 of node did not reach"));
  EXPECT_THAT(report["nodes"][1]["findings"].dump(), Not(HasSubstr("rail-unreachable")));
}

TEST_F(OnInfiniband, ARolloutRunsToTheUpdateAndBack) {
  const std::string update = newest_driver();
  const ScenarioResult result = roll_out("driver=" + update);
  EXPECT_THAT(result, has_verdict(Verdict::passed));
  EXPECT_THAT(result.steps, Contains(Field(&StepResult::message, HasSubstr("-> " + update))));
}

}  // namespace
}  // namespace gdrlab::hardware
