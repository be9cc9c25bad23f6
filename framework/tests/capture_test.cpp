// Machines from bundles, lspci and hwloc, and their profiles.

#include "framework/diagnosis/capture/capture.h"

#include <random>

#include "framework/diagnosis/bundle.h"
#include "framework/diagnosis/capture/machine_file.h"
#include "framework/scenario/catalogue.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;
using enum AdapterPort::State;

constexpr auto lspci = R"(00:00.0 Host bridge: Intel Corporation Device 09a2
	NUMA node: 0

15:01.0 PCI bridge: Intel Corporation Device 352a (rev 04) (prog-if 00 [Normal decode])
	Bus: primary=15, secondary=16, subordinate=19, sec-latency=0
		LnkCap:	Port #1, Speed 32GT/s, Width x16, ASPM L1
			TrErr- Train- SlotClk+ DLActive+ BWMgmt- ABWMgmt-
	Kernel driver in use: pcieport

16:00.0 PCI bridge: Broadcom / LSI PEX890xx PCIe Gen 5 Switch (rev b0)
	Bus: primary=16, secondary=17, subordinate=19, sec-latency=0
		LnkCap:	Port #0, Speed 32GT/s, Width x16, ASPM L1
		LnkSta:	Speed 2.5GT/s (downgraded), Width x4 (downgraded)

17:00.0 PCI bridge: Broadcom / LSI PEX890xx PCIe Gen 5 Switch (rev b0)
	Bus: primary=17, secondary=18, subordinate=18, sec-latency=0
		ACSCtl:	SrcValid+ TransBlk- ReqRedir+ CmpltRedir+ UpstreamFwd+ EgressCtrl- DirectTrans-

17:01.0 PCI bridge: Broadcom / LSI PEX890xx PCIe Gen 5 Switch (rev b0)
	Bus: primary=17, secondary=19, subordinate=19, sec-latency=0
		LnkCap:	Port #2, Speed 32GT/s, Width x8, ASPM L1

18:00.0 3D controller: NVIDIA Corporation GH100 [H100 SXM5 80GB] (rev a1)
	Region 0: Memory at 214042000000 (64-bit, prefetchable) [size=16M]
	Region 2: Memory at 210000000000 (64-bit, prefetchable) [size=256M]
	Region 4: Memory at 214000000000 (64-bit, prefetchable) [size=32M]
	Kernel driver in use: nvidia

19:00.0 Ethernet controller: Mellanox Technologies MT2910 Family [ConnectX-7]
		LnkCap:	Port #0, Speed 32GT/s, Width x16, ASPM not supported
		LnkSta:	Speed 32GT/s (ok), Width x8 (downgraded)

19:00.1 Ethernet controller: Mellanox Technologies MT2910 Family [ConnectX-7]
	Kernel modules: mlx5_core

)";

constexpr auto hwloc = R"(<?xml version="1.0" encoding="UTF-8"?>
<!-- A licence, which hwloc's own parser would refuse. -->
<topology version="3.0">
 <object type="Machine" os_index="0" cpuset="0x1" complete_cpuset="0x1" allowed_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" allowed_nodeset="0x1" gp_index="1">
  <object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" gp_index="2"/>
  <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" gp_index="3"/>
  <object type="Bridge" gp_index="4" bridge_type="0-1" depth="0" bridge_pci="0000:[40-42]">
   <object type="Bridge" gp_index="5" bridge_type="1-1" depth="1" bridge_pci="0000:[41-41]" pci_busid="0000:40:01.1" pci_type="0604 [1022:1483] [0000:0000] 00" pci_link_speed="31.507692">
    <object type="PCIDev" gp_index="6" pci_busid="0000:41:00.0" pci_type="0302 [10de:20b2] [10de:144e] a1" pci_link_speed="31.507692"/>
   </object>
   <object type="Bridge" gp_index="7" bridge_type="1-1" depth="1" bridge_pci="0000:[42-42]" pci_busid="0000:40:03.1" pci_type="0604 [1022:1483] [0000:0000] 00" pci_link_speed="15.753846">
    <object type="PCIDev" gp_index="8" pci_busid="0000:42:00.0" pci_type="0207 [15b3:101b] [0000:0000] 00" pci_link_speed="15.753846">
     <object type="OSDev" gp_index="9" name="mlx5_0" osdev_type="48"><info name="Port1State" value="1"/></object>
    </object>
   </object>
  </object>
 </object>
</topology>
)";

std::string replaced(std::string text, const std::string& pattern, const std::string& with) {
  RE2::GlobalReplace(&text, pattern, with);
  return text;
}

class Captures : public Test {
 protected:
  MachineProfile read(const std::string& text) {
    write_file(file, text);
    return read_machine(file);
  }

  MachineProfile read(const SurveyedNode& node) {
    write_bundle(file, node.survey);
    return read_machine(file);
  }

  void expect_refusal(const std::string& text, const std::string& reason) {
    EXPECT_THAT([&] { read(text); },
                ThrowsMessage<InputError>(AllOf(HasSubstr(file.string()), HasSubstr(reason))));
  }

  TempDir folder;
  fs::path file = folder / "capture";
};

TEST_F(Captures, LspciGivesTheTreeWithItsLinksBarsAndAcs) {
  const MachineProfile profile = read(lspci);
  ASSERT_THAT(profile.host_bridges, ElementsAre(SizeIs(1)));
  const Slot& upstream = profile.host_bridges[0][0];
  EXPECT_EQ(upstream.trained, (Link{1, 4}));
  ASSERT_THAT(upstream.ports, SizeIs(2));

  const Slot& gpu = upstream.ports[0];
  EXPECT_EQ(gpu.model.device, 0x2330);
  EXPECT_EQ(gpu.model.bars[1].size, 256 << 20);
  EXPECT_EQ(gpu.model.registers, DeviceModel::built_in().at("h100-sxm5").registers);
  EXPECT_EQ(gpu.acs, 0x1d);

  const Slot& adapter = upstream.ports[1];
  EXPECT_EQ(adapter.limit, (Link{5, 8}));
  EXPECT_EQ(adapter.trained, std::nullopt);
  EXPECT_THAT(adapter.functions, SizeIs(2));
  EXPECT_TRUE(adapter.can_carry_rdma() && profile.wants_connectx);
  EXPECT_THAT(profile.notes, AllOf(Contains(HasSubstr("1 PCI functions are left out")),
                                   Contains(HasSubstr("InfiniBand in place of Ethernet"))));
}

TEST_F(Captures, LspciIsTheSameHoweverItWasRunOrSaved) {
  const auto tree = read(lspci).host_bridges;
  for (const std::string& text :
       {replaced(lspci, "\n", "\r\n"), replaced(lspci, "\t", "    "), trim(lspci),
        replaced(lspci, " ", "\u00a0"), replaced(lspci, "NVIDIA", "\x1b[01;31m\\0\x1b[m"),
        "\xef\xbb\xbf" + std::string(lspci),
        "root@dgx:~# lspci -vvv\n" + std::string(lspci) + "root@dgx:~# ",
        replaced(lspci, R"((?m)^(\w\w:\w\w\.))", R"(0000:\1)"),
        replaced(lspci, R"(3D controller: (.*) \(rev)",
                 R"(3D controller [0302]: \1 [10de:2330] (rev)"),
        replaced(lspci, "3D controller: .*", "0302: 10de:2330 (rev a1)")}) {
    EXPECT_EQ(read(text).host_bridges, tree) << text;
  }
}

TEST_F(Captures, HwlocGivesTheTreeAndThePortsInFormatsTwoAndThree) {
  const MachineProfile profile = read(hwloc);
  ASSERT_THAT(profile.host_bridges, ElementsAre(SizeIs(2)));
  EXPECT_EQ(profile.host_bridges[0][0].model.device, 0x20b2);
  EXPECT_EQ(profile.host_bridges[0][0].model.link, (Link{4, 16}));
  EXPECT_THAT(profile.host_bridges[0][1].functions, ElementsAre(AdapterPort{down}));
  EXPECT_EQ(read(replaced(hwloc, " complete_cpuset=\"0x1\"", "")), profile);
  EXPECT_EQ(read(replaced(replaced(hwloc, "3.0", "2.0"), R"(type="48")", R"(type="3")")), profile);
}

TEST_F(Captures, ABundleGivesEachRailsStateAndRate) {
  SurveyedNode node;
  node.set("rdma", "mlx5_0/1", {"rate", "100 Gb/sec (4X EDR)"});
  node.set("rdma", "mlx5_1/1", {"state", "1: DOWN", "counters/link_downed", "1"});
  const std::vector<Slot> slots = read(node).root_slots();
  ASSERT_THAT(slots, SizeIs(3));
  EXPECT_THAT(slots[0].ports.at(1).functions, ElementsAre(AdapterPort{active, 100}));
  EXPECT_THAT(slots[1].ports.at(1).functions, ElementsAre(AdapterPort{lost}));
  EXPECT_TRUE(slots[2].model.is_nvswitch() && slots[2].model.inert);
}

TEST_F(Captures, ANodeIsNotFaultedByItsOwnProfileButIsByAnothers) {
  SurveyedNode node;
  node.add_adapter("pci0000:40/0000:40:00.0", "mlx5_2", "0x101d", "Ethernet",
                   "100 Gb/sec (2X HDR)");
  write_bundle(file, node.survey);
  const Expectation expected{find_machine(file.string())};
  EXPECT_THAT(diagnose(facts_of(node.survey), expected).causes(), IsEmpty());

  node.drop("pci", SurveyedNode::nic1);
  node.drop("rdma", "mlx5_1*");
  EXPECT_THAT(diagnose(facts_of(node.survey), expected).causes(), Contains("device-missing"));
}

TEST_F(Captures, WhatIsNoWholeMachineIsRefusedByName) {
  const std::string whole = lspci;
  expect_refusal(whole.substr(0, whole.find("[size=256M]")), "cut off at 0000:18:00.0");
  expect_refusal(whole.substr(0, whole.find("16:00.0")), "cut off at 0000:15:01.0");
  expect_refusal(replaced(whole, "(?m)^\t.*\n", ""), "lspci -vvv");
  expect_refusal(whole.substr(whole.find("18:00.0")), "without -d or -s");
  expect_refusal(whole + whole, "twice");
  expect_refusal(replaced(whole, "NVIDIA Corporation", "Matrox"), "no NVIDIA GPU");
  expect_refusal(replaced(whole, R"(GH100 \[.*\])", "ZZ900"), "lspci -nnvvv");
  expect_refusal(std::string(hwloc).substr(0, 900), "cut off");
  expect_refusal("<html></html>", "not hwloc's");
  expect_refusal("CA 'mlx5_0'\n", "not a profile, a bundle");
  expect_refusal("", "not a profile, a bundle");
  expect_refusal("root_port: epyc-root-port\nhost_bridges: [[connectx-6]]", "no GPU");
}

TEST_F(Captures, APrintedProfileReadsBackTheSame) {
  std::vector<MachineProfile> profiles{read(lspci), read(hwloc), read(SurveyedNode())};
  for (const auto& name : MachineProfile::names()) profiles.push_back(MachineProfile::named(name));
  for (const auto& profile : profiles) EXPECT_EQ(read(profile.text()), profile) << profile.text();
}

TEST_F(Captures, AFlowTakesTheMachineBesideIt) {
  write_file(folder / "mine/node.yaml", read(lspci).text());
  write_file(folder / "mine/flow.yaml", "summary: x\nmachine: ./node.yaml\nthen: [reboot]");
  const auto flows = select_scenarios(load_catalogue({folder / "mine"}), {"mine/*"}, {});
  ASSERT_THAT(flows, SizeIs(1));
  EXPECT_EQ(profile_of(flows[0].machine), read(lspci));
}

/// The endpoints of a profile, in the order in which a guest enumerates them.
void enumerate(const std::vector<Slot>& slots, const PciFunction& above, int& count,
               std::vector<PciFunction>& endpoints) {
  for (const auto& slot : slots) {
    PciFunction function = above;
    function.bridges.push_back(std::to_string(++count));
    if (slot.ports.empty()) endpoints.push_back(function);
    function.bridges.push_back(std::to_string(++count));
    enumerate(slot.ports, function, count, endpoints);
  }
}

// Virtual machines have devices on any bus, and bridges that come in no pairs.
TEST(CaptureProperty, EveryTreeKeepsItsDistances) {
  std::mt19937 random(25);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 300; ++round) {
    std::vector<PciFunction> devices(2 + random() % 6);
    for (auto& device : devices) {
      device = {.host_bridge = std::to_string(random() % 2),
                .vendor = nvidia_vendor,
                .device = 0x20b0,
                .class_code = 0x030200};
      std::string path = device.host_bridge;
      for (auto depth = random() % 6; depth > 0; --depth)
        device.bridges.push_back(path += std::to_string(random() % 2));
      device.address = fmt::format("{}_{}.0", path, &device - devices.data());
    }
    std::ranges::sort(devices, {}, &PciFunction::address);

    std::vector<PciFunction> twins;
    int count = 0;
    for (const auto& bridge : profile_of(Capture::of_listing(devices, {})).host_bridges)
      enumerate(bridge, {.host_bridge = std::to_string(++count)}, count, twins);
    ASSERT_EQ(twins.size(), devices.size());
    for (std::size_t a = 0; a < devices.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        // An unpaired bridge can turn one switch into two, and no more than that.
        EXPECT_EQ(std::max(distance(twins[a], twins[b]), Distance::pxb),
                  std::max(distance(devices[a], devices[b]), Distance::pxb))
            << devices[a].address << " and " << devices[b].address;
      }
    }
  }
}

}  // namespace
}  // namespace gdrlab
