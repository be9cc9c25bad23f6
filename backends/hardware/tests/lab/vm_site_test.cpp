// The hardware backend against the real sshd, sudo, systemd and Slurm of two guests.

#include "backends/hardware/tests/lab/vm_site.h"

#include "backends/vm/tests/guest/lab.h"
#include "framework/base/process.h"
#include "framework/base/resources.h"
#include "framework/report/results_reader.h"
#include "framework/results/confirmation.h"
#include "framework/scenario/catalogue.h"

namespace gdrlab::hardware {
namespace {

using namespace testing;

class OnGuests : public Test {
 protected:
  static void SetUpTestSuite() { site = std::make_unique<VmSite>(VmSite::Kind::slurm); }
  static void TearDownTestSuite() { site.reset(); }

  static ScenarioResult run_flow(const std::string& text, const std::string& more = "") {
    write_file(*site / "own/flow.yaml", "summary: a test\n" + text);
    EXPECT_EQ(site->gdrlab({"run", "--suite-dir", "own", "own/flow"}, more).err, "");
    return read_results(*site / "gdrlab-results").scenarios.at(0);
  }

  inline static std::unique_ptr<VmSite> site;
};

TEST_F(OnGuests, ASudoThatWantsAPasswordIsExplained) {
  EXPECT_THAT(site->gdrlab({"doctor", "--nodes", "node"}, "", "typist").out,
              AllOf(HasSubstr("sudo refuses on node"), HasSubstr("a password is required")));
}

TEST_F(OnGuests, ANodeIsHeldInSlurmAcrossAReboot) {
  const auto result = run_flow(R"(
when: [reboot]
then:
  - run: scontrol show reservation gdrlab-node | grep State=ACTIVE
  - fails: {run: su lab -c 'srun --chdir=/ --immediate=5 --nodelist=node true'}
    symptom: Unable to allocate resources)",
                               "slurm: {}");
  EXPECT_THAT(result, has_verdict(Verdict::passed));
  EXPECT_THAT(site->as_root("peer", "scontrol show reservation"), HasSubstr("No reservations"));
  EXPECT_EQ(
      site->as_root("peer",
                    "runuser -u lab -- srun --chdir=/ --immediate=120 --nodelist=node hostname"),
      "node");
}

TEST_F(OnGuests, APowerCutGoesThroughTheHook) {
  EXPECT_THAT(
      run_flow("when: [run: touch /run/before, cut-power]\nthen: [run: test ! -e /run/before]"),
      has_verdict(Verdict::passed));
}

TEST_F(OnGuests, ScenariosGiveTheVerdictsOfTheVmBackend) {
  const Strings ids{"install/peermem-after-ofed", "datapath/write"};
  RunResult on_vms{{"vm"}};
  for (const auto& scenario : select_scenarios(load_catalogue({data_path("suites")}), ids, {}))
    on_vms.scenarios.push_back(run_scenario(vm::lab(), scenario, *site / "vm-logs" / scenario.id));

  EXPECT_EQ(site->gdrlab(concatenated({"run"}, ids)).status, 0);
  const auto is = [](Confirmation confirmation) {
    return Field(&ConfirmedScenario::confirmation, confirmation);
  };
  const auto confirmed = is(Confirmation::confirmed);
  RunResult on_hardware = read_results(*site / "gdrlab-results");
  EXPECT_THAT(confirm(on_vms, on_hardware), Each(is(Confirmation::not_run_on_hardware)));
  for (auto& result : on_hardware.scenarios) result.stand_ins.clear();  // As on real GPUs.
  EXPECT_THAT(confirm(on_vms, on_hardware), ElementsAre(confirmed, confirmed));
  EXPECT_THAT(on_hardware.scenarios,
              UnorderedElementsAre(has_verdict(Verdict::reproduced), has_verdict(Verdict::passed)));
}

// It leaves the node with the whole stack, so it comes last.
TEST_F(OnGuests, PairsAreTestedThroughSrun) {
  site->as_root("node", R"(set -e; export DEBIAN_FRONTEND=noninteractive
apt-get install -qq --no-install-recommends mlnx-ofed-kernel-dkms mlnx-ofed-kernel-utils
apt-get install -qq --no-install-recommends nvidia-kernel-dkms nvidia-smi libcuda1 'nvidia-fabricmanager*'
echo nvidia-peermem >/etc/modules-load.d/peermem.conf; sync)");
  check_on_host("cycle the power", {{*site / "hook", "power", "node"}, 20min});
  site->as_root("peer", "scontrol update NodeName=node State=RESUME; true");
  EXPECT_THAT(site->gdrlab({"doctor", "--pairs"}, "slurm: {wait_seconds: 180}").out,
              HasSubstr("Bytes arrived between 2 of 2 pairs"));
}

}  // namespace
}  // namespace gdrlab::hardware
