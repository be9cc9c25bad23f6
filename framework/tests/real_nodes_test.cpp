// The diagnosis of nodes that are built and run as real ones are: with spare ports, other CPUs and
// adapters, and states that pass.

#include "framework/diagnosis/draining.h"
#include "framework/diagnosis/machine.h"
#include "framework/report/diagnosis.h"
#include "framework/steps/fabric.h"
#include "framework/tests/fakes.h"

namespace gdrlab::real_nodes {
namespace {

using namespace testing;

/// Each root finding, as in "error link-down", with a question mark if it is only possible.
Strings found_in(const SurveyedNode& node, const std::string& machine = "") {
  Strings all;
  for (const auto& finding : diagnose(facts_of(node.survey), {machine}).findings) {
    all.push_back(name_of(finding.severity) + " " + finding.cause + (finding.certain ? "" : "?"));
  }
  return all;
}

std::string drain_of(const SurveyedNode& node, const std::string& machine = "") {
  return reason_to_drain(diagnose(facts_of(node.survey), {machine})).value_or("none");
}

/// Eight GPUs, each on a switch with its rail. The first switch also has a two-port Ethernet card.
class Hgx : public Test, public SurveyedNode {
 protected:
  Hgx() {
    for (const auto* topic : {"pci", "rdma", "smi"}) drop(topic, "*");
    for (int n = 1; n <= 8; ++n) {
      for (const auto& bridge : {uplink(n), port(n, 0), port(n, 1)}) {
        add_function(bridge, {"vendor", "0x1000", "class", "0x060400"});
      }
      add_function(fmt::format("{}/0000:{}3:00.0", port(n, 0), n),
                   {"vendor", "0x10de", "device", "0x2330", "class", "0x030200", "driver", "nvidia",
                    "bar1", "0x1000000000 0x1fffffffff"});
      add("smi", "smi", {"line", fmt::format("00000000:{}3:00.0, P0, NVIDIA H100", n)});
      add_adapter(fmt::format("{}/0000:{}4:00.0", port(n, 1), n), fmt::format("rail{}", n),
                  "0x1021", "InfiniBand", "400 Gb/sec (4X NDR)");
    }
    for (int n = 0; n < 4; ++n) {
      add_function(fmt::format("pci0000:a0/0000:a0:0{}.0", n),
                   {"vendor", "0x10de", "class", "0x068000", "driver", "nvidia-nvswitch"});
    }
    for (const std::string n : {"0", "1"}) {
      add_adapter(port(1, 2) + "/0000:15:00." + n, "spare" + n, "0x101d", "Ethernet",
                  "100 Gb/sec (4X EDR)");
    }
    drop("modules", module("nvidia-current"), "firmware");
  }

  static std::string uplink(int n) {
    return fmt::format("pci0000:{0}0/0000:{0}0:01.0/0000:{0}1:00.0", n);
  }
  static std::string port(int n, int slot) {
    return fmt::format("{}/0000:{}2:0{}.0", uplink(n), n, slot);
  }

  void take_down(const std::string& device, const std::string& times_before = "0") {
    set("rdma", device + "/1", {"state", "1: DOWN", "counters/link_downed", times_before});
  }

  void remove_rail(int n) {
    drop("pci", fmt::format("0000:{}4:00.0", n));
    drop("rdma", fmt::format("rail{}*", n));
  }
};

TEST_F(Hgx, IsHealthyWithMorePortsThanItsProfile) {
  EXPECT_THAT(found_in(*this, "dgx-h100"), IsEmpty());
}

TEST_F(Hgx, HasNoFaultInASparePortEvenIfThatOnceHadACable) {
  take_down("spare0");
  take_down("spare1", "3");
  EXPECT_THAT(found_in(*this, "dgx-h100"), ElementsAre("info link-down"));
}

TEST_F(Hgx, HasNoFaultInTheUnusedSecondPortOfEachRail) {
  for (int n = 1; n <= 8; ++n) {
    const std::string name = fmt::format("second{}", n);
    add_adapter(fmt::format("{}/0000:{}4:00.1", port(n, 1), n), name, "0x1021", "InfiniBand",
                "400 Gb/sec (4X NDR)");
    take_down(name);
  }
  EXPECT_THAT(found_in(*this, "dgx-h100"), ElementsAre("info link-down"));

  for (int n = 1; n <= 7; ++n) set("rdma", fmt::format("second{}/1", n), {"state", "4: ACTIVE"});
  EXPECT_THAT(found_in(*this), ElementsAre("warning link-down"));
}

TEST_F(Hgx, HasLostARailAlthoughAnotherPortOnThatSwitchIsUp) {
  take_down("rail1");
  EXPECT_THAT(found_in(*this), ElementsAre("warning link-down"));
  EXPECT_EQ(drain_of(*this), "none");
  EXPECT_THAT(found_in(*this, "dgx-h100"), ElementsAre("error link-down"));
  EXPECT_EQ(drain_of(*this, "dgx-h100"), "gdrlab: link-down");
  take_down("rail1", "1");
  EXPECT_EQ(drain_of(*this), "gdrlab: link-down");
}

TEST_F(Hgx, WithNoRailUpHasAnErrorButMayNeverHaveHadAFabric) {
  for (int n = 1; n <= 8; ++n) take_down(fmt::format("rail{}", n));
  EXPECT_THAT(found_in(*this), ElementsAre("error link-down?"));
  EXPECT_EQ(drain_of(*this), "none");
  EXPECT_THAT(found_in(*this, "dgx-h100"), ElementsAre("error link-down"));
}

TEST_F(Hgx, MissesARailWhosePlaceAnEthernetCardSeemsToFill) {
  remove_rail(1);
  EXPECT_THAT(missing_devices(facts_of(survey), "dgx-h100"),
              ElementsAre("it has 7 of a dgx-h100's 8 RDMA adapters",
                          "the switch of 0000:13:00.0 has 0 of 1 rail adapters"));
  EXPECT_THAT(found_in(*this), ElementsAre("warning rdma-device-missing"));
}

TEST_F(Hgx, MissesARailWhileStorageCardsOfTheSameModelFillTheCount) {
  remove_rail(5);
  add_adapter(port(2, 2) + "/0000:25:00.0", "storage", "0x1021", "InfiniBand",
              "200 Gb/sec (4X HDR)");
  EXPECT_THAT(found_in(*this, "dgx-h100"), ElementsAre("error device-missing"));
}

TEST_F(Hgx, DoesNotMissTheRailOfAGpuThatIsGone) {
  drop("pci", "0000:53:00.0");
  EXPECT_THAT(missing_devices(facts_of(survey), "dgx-h100"),
              ElementsAre("it has 7 of a dgx-h100's 8 GPUs"));
}

TEST_F(Hgx, TakesANewerModelForARail) {
  set("pci", "0000:54:00.0", {"device", "0x1023"});
  EXPECT_THAT(found_in(*this, "dgx-h100"), IsEmpty());
}

TEST_F(Hgx, HasLostARailWhoseDriverMadeNoDevice) {
  drop("rdma", "rail3*");
  EXPECT_THAT(found_in(*this), ElementsAre("warning rdma-device-missing"));
  EXPECT_THAT(found_in(*this, "dgx-h100"), ElementsAre("error rdma-device-missing"));
}

TEST_F(Hgx, ShowsASlowRailOverRoceToo) {
  for (int n = 1; n <= 8; ++n) set("rdma", fmt::format("rail{}/1", n), {"link_layer", "Ethernet"});
  EXPECT_THAT(found_in(*this), IsEmpty());
  set("rdma", "rail4/1", {"rate", "100 Gb/sec (4X EDR)"});
  EXPECT_THAT(found_in(*this), ElementsAre("warning link-degraded"));
}

TEST_F(Hgx, ShowsALinkThatKeepsGoingDown) {
  set("rdma", "rail4/1", {"counters/link_downed", "3"});
  EXPECT_THAT(found_in(*this), IsEmpty());
  set("rdma", "rail4/1", {"counters/link_downed", "40"});
  EXPECT_THAT(found_in(*this), ElementsAre("warning link-degraded"));
  set("system", "system", {"uptime", "31536000"});
  EXPECT_THAT(found_in(*this), IsEmpty());
  set("rdma", "rail4/1", {"counters/link_downed", "255"});
  EXPECT_THAT(found_in(*this), ElementsAre("warning link-degraded"));
}

TEST_F(Hgx, ShowsASlowUplink) {
  set("pci", "0000:31:00.0", {"current_link_speed", "2.5 GT/s PCIe", "current_link_width", "4"});
  EXPECT_THAT(diagnosis().findings.at(0).evidence,
              ElementsAre("the switch's uplink 0000:31:00.0 runs x4 at 2.5 GT/s, and can do x16 at "
                          "16 GT/s"));
}

TEST_F(Hgx, ReadsTheFabricOfItsRailsAndNotThatOfItsNvlinkBridge) {
  for (const std::string n : {"0", "1", "2", "3"}) {
    add_adapter("pci0000:00/0000:00:01.0/0000:05:00." + n, "bridge" + n, "0x1021", "InfiniBand",
                "100 Gb/sec (1X NDR)");
    set("pci", "0000:05:00." + n, {"max_link_width", "2", "current_link_width", "2"});
  }
  set("rdma", "bridge0/1", {"state", "2: INIT"});
  drop("pci", "0000:a0:*");
  add("nvlink_bridges", "0000:05:00.2", {"manages_switches", "yes"});
  EXPECT_THAT(found_in(*this), IsEmpty());
  EXPECT_EQ(count_devices(facts_of(survey)).nics, 10U);
  EXPECT_TRUE(has_nvlink_switches(facts_of(survey)));
  EXPECT_EQ(infiniband_port(facts_of(survey)), "rail1/1");

  drop("services", "*");
  EXPECT_NE(find_cause(diagnosis().findings, "fabricmanager-not-running"), nullptr);

  survey["nvlink_bridges"] = {.failure = "it needs root"};
  EXPECT_EQ(count_devices(facts_of(survey)).nics, 10U);
}

TEST(Grace, NeedsNoSwitchBetweenAGpuAndItsAdapter) {
  SurveyedNode node;
  node.use_open_driver();
  node.set("pci", SurveyedNode::nic0, {"path", "pci0000:18/0000:18:00.0/0000:14:00.0"});
  node.set("pci", SurveyedNode::nic1, {"path", "pci0000:28/0000:28:00.0/0000:24:00.0"});
  EXPECT_THAT(found_in(node), ElementsAre("warning gpu-nic-distance"));
  for (const auto* gpu : {SurveyedNode::gpu0, SurveyedNode::gpu1})
    node.set("pci", gpu, {"device", "0x2941"});
  node.drop("modules", "*", "firmware");
  EXPECT_THAT(found_in(node), IsEmpty());
  EXPECT_THAT(describe(node.diagnosis()), HasSubstr("NODE yes  SYS poor"));
  node.set("rdma", "mlx5_1/1", {"state", "1: DOWN"});
  EXPECT_THAT(found_in(node), ElementsAre("warning link-down"));
}

class Acs : public Test, public SurveyedNode {
 protected:
  void set_controls(int root, int toward_gpu, int toward_adapter) {
    set("acs", "0000:10:01.0", {"control", std::to_string(root)});
    set("acs", "0000:12:00.0", {"control", std::to_string(toward_gpu)});
    set("acs", "0000:12:01.0", {"control", std::to_string(toward_adapter)});
  }
};

TEST_F(Acs, KeepsWhatAtsNeeds) {
  set_controls(0x1d, 0x1d, 0x5d);
  EXPECT_THAT(found_in(*this), ElementsAre("error acs-redirect"));
  add("ats", nic0, {"control", "32768"});
  EXPECT_THAT(found_in(*this), IsEmpty());
  set_controls(0x1d, 0x1d, 0x1d);
  EXPECT_EQ(diagnosis().findings.at(0).remedy, "setpci -s 0000:12:01.0 ECAP_ACS+6.w=5d:5d");
}

TEST_F(Acs, ThatIsSetForAtsIsUnknownInABundleWithoutThatFact) {
  set_controls(0x1d, 0x1d, 0x5d);
  survey.erase("ats");
  EXPECT_THAT(found_in(*this), IsEmpty());
  EXPECT_THAT(diagnosis().unknown, ElementsAre(Key("acs-redirect")));
}

TEST_F(Acs, KeepsWhatDataDirectNeeds) {
  set("pci", "0000:10:01.0", {"vendor", "0x10de"});
  add_function("pci0000:10/0000:10:01.0/0000:11:00.0/0000:12:01.0/0000:14:00.1",
               {"vendor", "0x15b3", "device", "0x2100", "class", "0x080100"});
  set_controls(0x1c, 0x15, 0x19);
  EXPECT_THAT(found_in(*this), IsEmpty());
  for (const int wrong : {0, 0x1d}) {
    set_controls(wrong, wrong, wrong);
    EXPECT_THAT(diagnosis().findings,
                ElementsAre(AllOf(Field(&Finding::evidence, SizeIs(3)),
                                  Field(&Finding::remedy, HasSubstr("rdma_topo write-grub-acs")))));
  }
}

using Change = void (*)(SurveyedNode&);

TEST(Draining, WaitsUntilTheNodeHasBootedAndNothingIsBeingChanged) {
  const std::map<std::string, Change> faults{
      {"subnet-manager-missing",
       [](auto& n) {
         n.set("rdma", "mlx5_1/1", {"state", "2: INIT"});
       }},
      {"fabricmanager-not-running", [](auto& n) { n.drop("services", "*"); }},
      {"driver-not-loaded", [](auto& n) { n.unload_driver(); }},
      {"peermem-not-loaded", [](auto& n) { n.unload({"nvidia_peermem"}); }},
      {"rdma-device-missing", [](auto& n) { n.drop("rdma", "*"); }},
      {"driver-unresponsive", [](auto& n) {
         n.survey["smi"] = {"", "no answer", true};
       }}};
  for (const auto& [cause, plant] : faults) {
    SurveyedNode node;
    plant(node);
    EXPECT_EQ(drain_of(node), "gdrlab: " + cause);
    for (const auto* what : {"packages", "openibd", "nvidia-fabricmanager"}) {
      SurveyedNode changing = node;
      changing.add("services", what, {"changing", "yes"});
      EXPECT_EQ(drain_of(changing), "none") << cause;
    }
    node.set("system", "system", {"uptime", "45"});
    EXPECT_EQ(drain_of(node), "none") << cause;
  }
}

TEST(Draining, DoesNotWaitWithAGpuThatNeedsAReset) {
  SurveyedNode node;
  node.set("system", "system", {"uptime", "45"});
  node.log("NVRM: Xid (PCI:0000:13:00): 79, GPU has fallen off the bus.");
  EXPECT_EQ(lasting_reason_to_drain(node.diagnosis(), 0s, [] { return Diagnosis(); }),
            "gdrlab: gpu-xid");
}

TEST(Draining, TakesASecondLookAtWhatMayPass) {
  SurveyedNode node;
  node.set("rdma", "mlx5_1/1", {"state", "2: INIT"});
  const auto after = [&](const SurveyedNode& later) {
    return lasting_reason_to_drain(node.diagnosis(), 0s, [&] { return later.diagnosis(); });
  };
  EXPECT_EQ(after(node), "gdrlab: subnet-manager-missing");
  SurveyedNode later;
  EXPECT_EQ(after(later), std::nullopt);
  later.drop("services", "*");
  EXPECT_EQ(after(later), std::nullopt);
}

TEST(Draining, LeavesANodeThatCanRunItsJobs) {
  const std::vector<Change> errors{[](auto& n) {
                                     n.add("packages", "dpkg", {"state", "iH"});
                                   },
                                   [](auto& n) { n.drop("libraries", "libibverbs"); },
                                   [](auto& n) { n.drop("gdrdrv", "gdrdrv", "node_major"); },
                                   [](auto& n) { n.drop("storage", "*"); },
                                   [](auto& n) {
                                     n.add("services", "openibd", {"failed", "yes"});
                                   }};
  for (const auto plant : errors) {
    SurveyedNode node;
    plant(node);
    EXPECT_THAT(found_in(node), Contains(StartsWith("error")));
    EXPECT_EQ(drain_of(node), "none") << describe(node.diagnosis());
  }
}

TEST(Diagnosis, LeavesUnknownWhatOnlyLooksBrokenFromWhereItStands) {
  const std::map<std::string, Change> cases{
      {"package-half-configured",
       [](auto& n) {
         n.add("packages", "dpkg", {"state", "iH"});
         n.add("services", "packages", {"changing", "yes"});
       }},
      {"libibverbs-missing",
       [](auto& n) {
         n.drop("libraries", "*");
         n.survey["modules"] = {.failure = "the driver is run from a container of its own"};
       }},
      {"gpu-init-failed",
       [](auto& n) {
         n.set("smi", "smi", {"denied", "/dev/nvidia0", "line", "No devices were found"});
       }},
      {"gpu-xid", [](auto& n) { n.drop("kernel_log", "*"); }},
      {"adapter-firmware-fault", [](auto& n) { n.drop("kernel_log", "*"); }}};
  for (const auto& [cause, change] : cases) {
    SurveyedNode node;
    change(node);
    EXPECT_THAT(found_in(node), IsEmpty()) << cause;
    EXPECT_THAT(node.diagnosis().unknown, Contains(Key(cause)));
  }
}

TEST(Diagnosis, TakesAnAdapterThatHasRecoveredForAWarning) {
  SurveyedNode node;
  node.log("mlx5_core 0000:14:00.0: poll_health:702:(pid 0): Fatal error 1 detected");
  node.log("mlx5_core 0000:24:00.0: health recovery succeeded");
  EXPECT_EQ(drain_of(node), "gdrlab: adapter-firmware-fault");
  node.log("mlx5_core 0000:14:00.0: health recovery succeeded");
  EXPECT_THAT(found_in(node), ElementsAre("warning adapter-firmware-fault"));
}

}  // namespace
}  // namespace gdrlab::real_nodes
