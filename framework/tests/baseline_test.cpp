// A node beside a good one, what a site accepts, and what follows for Slurm and for monitoring.

#include <re2/re2.h>

#include "framework/diagnosis/redact.h"
#include "framework/diagnosis/traits.h"
#include "framework/fleet/record.h"
#include "framework/report/diagnosis.h"
#include "framework/report/fleet.h"
#include "framework/report/prometheus.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;
using N = SurveyedNode;

Diagnosis beside(const N& good, const N& node, const Strings& accepted = {}) {
  return diagnose(
      facts_of(node.survey),
      {.baseline = std::make_shared<Facts>(facts_of(good.survey)), .accepted = accepted});
}

Strings faults_in(const Diagnosis& diagnosis) {
  Strings faults;
  for (const auto& finding : diagnosis.findings) {
    if (finding.severity != Severity::info)
      faults.push_back(name_of(finding.severity) + " " + finding.cause);
  }
  return faults;
}

N with(const std::string& topic, const std::string& subject, const Strings& pairs) {
  N node;
  node.set(topic, subject, pairs);
  return node;
}

N with_rail_down(const std::string& port) { return with("rdma", port, {"state", "1: DOWN"}); }

TEST(Baseline, FindsNothingOnItsTwinAndKnowsEveryTrait) {
  const Diagnosis diagnosis = beside(N(), N());
  EXPECT_THAT(diagnosis.findings, IsEmpty());
  EXPECT_THAT(diagnosis.unknown, IsEmpty());
  EXPECT_THAT(traits_of(facts_of(N().survey)),
              IsSupersetOf({Pair("ports", "2 x 200G InfiniBand"), Pair("nvlinks", "2 x 12 up"),
                            Pair("pcie_links", "6 x x16 at 16 GT/s")}));
}

TEST(Baseline, NamesEachDifferenceByItsOwnCause) {
  N slow;  // Every rail is slow, so only a baseline shows it.
  for (const auto* port : {"mlx5_0/1", "mlx5_1/1"}) slow.set("rdma", port, {"rate", "100 Gb/sec"});
  N gone;
  gone.drop("pci", N::nic1);
  gone.drop("rdma", "mlx5_1*");
  const std::string differs = "warning differs-from-baseline";
  const std::vector<std::tuple<N, std::string, std::string>> cases{
      {slow, "warning link-degraded", "mlx5_1/1 is 100G InfiniBand here, and 200G"},
      {gone, "error device-missing", "0000:24:00.0 is none here"},
      {with_rail_down("mlx5_1/1"), "error link-down", "mlx5_1/1 is down here"},
      {with("pci", N::nic0, {"current_link_width", "8", "max_link_width", "8"}),
       "warning pcie-link-degraded", "x8 at 16 GT/s here, and x16"},
      {with("rdma", "mlx5_0", {"fw_ver", "20.31.1014"}), differs,
       "20.31.1014 here, and 20.39.1002"},
      {with("kernel_parameters", "kernel", {"parameter", "iommu=pt"}), differs, "iommu=pt here"},
      {with("settings", "NCCL_DMABUF_ENABLE", {"value", "0"}), differs, "NCCL_DMABUF_ENABLE is 0"},
      {with("driver_options", "NvLinkDisable", {"value", "1"}), differs, "NvLinkDisable is 1"}};
  for (const auto& [node, fault, evidence] : cases) {
    const Diagnosis diagnosis = beside(N(), node);
    EXPECT_THAT(faults_in(diagnosis), ElementsAre(fault)) << describe(diagnosis);
    EXPECT_THAT(describe(diagnosis), HasSubstr(evidence));
  }
}

TEST(Baseline, ExcusesOnlyTheFaultThatItHasToo) {
  const N good = with_rail_down("mlx5_1/1");
  N once_up = good;
  once_up.set("rdma", "mlx5_1/1", {"counters/link_downed", "1"});
  EXPECT_THAT(faults_in(once_up.diagnosis()), ElementsAre("error link-down"));
  EXPECT_THAT(faults_in(beside(good, once_up)), IsEmpty());
  EXPECT_EQ(beside(good, once_up).gpus[1].paths[1].outlook, Outlook::blocked);
  EXPECT_THAT(faults_in(beside(good, with_rail_down("mlx5_0/1"))), Contains("error link-down"));

  N mild;
  mild.log("NVRM: Xid (PCI:0000:13:00): 13, Graphics Exception");
  N grave;
  grave.log("NVRM: Xid (PCI:0000:13:00): 79, GPU has fallen off the bus.");
  EXPECT_THAT(faults_in(beside(mild, grave)), ElementsAre("error gpu-xid"));
}

TEST(Baseline, TakesTheSameDevicesUnderOtherNames) {
  N renamed;
  RE2::GlobalReplace(&renamed.survey["rdma"].rows, "mlx5_", "ibp");
  EXPECT_THAT(faults_in(beside(N(), renamed)), IsEmpty());
}

TEST(Baseline, IsTheSameAfterItWasAnonymised) {
  const N node = with("kernel_parameters", "kernel", {"parameter", "iommu.passthrough=1"});
  N captured = node;
  captured.survey = redacted(node.survey);
  EXPECT_THAT(beside(captured, node).findings, IsEmpty());
}

TEST(Baseline, TakesARepeatedKernelParameterAsOne) {
  const N once = with("kernel_parameters", "kernel", {"parameter", "iommu=pt"});
  const N twice =
      with("kernel_parameters", "kernel", {"parameter", "iommu=pt", "parameter", "iommu=pt"});
  EXPECT_THAT(beside(once, twice).findings, IsEmpty());
}

TEST(Baseline, LeavesUnknownWhatItsBundleLacks) {
  N old;
  old.survey.erase("kernel_parameters");
  EXPECT_THAT(beside(old, N()).unknown,
              ElementsAre(Pair("differs-from-baseline", HasSubstr("for the baseline"))));
}

TEST(Baseline, ShowsThatEveryGpuIsGone) {
  N bare;
  bare.drop("pci", "0000:?3:00.0");
  bare.drop("smi", "*");
  EXPECT_EQ(reason_to_drain(beside(N(), bare)), "gdrlab: device-missing");
}

TEST(Accept, TakesACauseOrOneDevicesFault) {
  const N node = with_rail_down("mlx5_1/1");
  EXPECT_THAT(faults_in(beside(N(), node, {"link-down"})), IsEmpty());
  EXPECT_THAT(faults_in(beside(N(), node, {"link-down:mlx5_1"})), IsEmpty());
  EXPECT_THAT(faults_in(beside(N(), node, {"link-down:mlx5_0"})), SizeIs(1));
  EXPECT_THAT([] { check_acceptance("link-dwon"); }, throws_with<InputError>("'link-down'?"));
}

TEST(Resume, NeedsGdrlabsOwnReasonAndItsCauseRuledOut) {
  const Diagnosis clean = N().diagnosis();
  EXPECT_TRUE(may_resume(clean, "gdrlab: link-down"));
  for (const auto* reason : {"link-down", "bad fan", "gdrlab: its restore failed",
                             "gdrlab: transfers-fail", "gdrlab: device-missing"})
    EXPECT_FALSE(may_resume(clean, reason)) << reason;
  EXPECT_TRUE(may_resume(beside(N(), N()), "gdrlab: device-missing"));

  N blind;
  blind.survey["kernel_log"] = {.failure = "reading the kernel log needs root"};
  EXPECT_FALSE(may_resume(blind.diagnosis(), "gdrlab: gpu-xid"));
  EXPECT_FALSE(
      may_resume(with("system", "system", {"uptime", "60"}).diagnosis(), "gdrlab: gpu-xid"));
  EXPECT_FALSE(may_resume(beside(N(), with_rail_down("mlx5_0/1")), "gdrlab: gpu-xid"));
}

TEST(Record, ShowsWhatChangedAndOnlyTheFaultsThatAreNew) {
  const TempDir home;
  const auto record = [&](const std::string& folder, const ByName<N>& nodes) {
    start_record(home / folder);
    for (const auto& [name, node] : nodes) add_to_record(home / folder, name, node.survey);
  };
  const N upgraded = with("rdma", "mlx5_0", {"fw_ver", "20.43.1014"});
  const N spare = with_rail_down("mlx5_1/1");
  record("before", {{"n1", N()}, {"n2", spare}, {"n3", N()}});
  record("good", {{"n1", upgraded}, {"n2", spare}, {"n3", upgraded}});
  record("bad", {{"n1", upgraded}, {"n2", spare}, {"n3", spare}});
  record("short", {{"n1", upgraded}});
  const auto status = [&](const std::string& after) {
    return exit_status(compare_records(home / "before", home / after).after, false);
  };
  EXPECT_EQ(status("good"), ExitStatus::ok);
  EXPECT_EQ(status("bad"), ExitStatus::failure);
  EXPECT_EQ(status("short"), ExitStatus::testbed_error);
  EXPECT_THAT(describe(compare_records(home / "before", home / "good")),
              AllOf(HasSubstr("n[1,3]: 2 x 20.39.1002 -> 1 x 20.39.1002 + 1 x 20.43.1014"),
                    HasSubstr("n2: still 2 x 20.39.1002"), Not(HasSubstr("link-down"))));
  EXPECT_THAT([&] { start_record(home / "good"); }, throws_with<InputError>("is there already"));
}

TEST(Prometheus, HasASeriesForEachFindingAndKeepsNamesAsText) {
  FleetReport report;
  report.nodes.push_back({.name = "a\"\\\n", .diagnosis = beside(N(), with_rail_down("mlx5_1/1"))});
  report.nodes.push_back({"dead", "no answer"});
  EXPECT_THAT(
      lines(prometheus_text(report, 17)),
      IsSupersetOf({R"(gdrlab_last_run_timestamp_seconds 17)", R"(gdrlab_examined{node="dead"} 0)",
                    R"(gdrlab_findings{node="a\"\\\n",severity="error"} 1)",
                    R"(gdrlab_findings{node="a\"\\\n",severity="warning"} 0)",
                    R"(gdrlab_gpudirect_paths{node="a\"\\\n",gpu="0000:23:00.0"} 0)"}));
}

}  // namespace
}  // namespace gdrlab
