#include <linux/pci_regs.h>

#include "backends/vm/image/secure_boot.h"
#include "backends/vm/machine/pci_layout.h"
#include "backends/vm/qemu/domain_spec.h"
#include "fixtures/silicon/connectx/port_abi.h"
#include "framework/base/resources.h"
#include "framework/tests/fakes.h"

namespace gdrlab::vm {
namespace {

using namespace testing;

std::uint64_t little_endian(const __u8* bytes, unsigned size) {
  std::uint64_t value = 0;
  while (size-- > 0) value = value << 8 | bytes[size];
  return value;
}

std::uint64_t config(const gdrlab_function& function, unsigned offset, unsigned size) {
  return little_endian(function.config + offset, size);
}

class DgxA100 : public Test {
 protected:
  std::vector<gdrlab_function> with_id(std::uint32_t device_and_vendor) {
    auto found = layout.functions;
    std::erase_if(found, [&](const auto& each) { return config(each, 0, 4) != device_and_vendor; });
    return found;
  }

  MachineProfile profile = MachineProfile::named("dgx-a100");
  PciLayout layout = lay_out(profile, 46);
};

TEST_F(DgxA100, HasItsDevices) {
  EXPECT_THAT(with_id(0x20b010de), SizeIs(8));
  EXPECT_THAT(with_id(0x1af110de), SizeIs(6));
  EXPECT_THAT(with_id(0x101b15b3),
              AllOf(SizeIs(8), Each(Field(&gdrlab_function::flags, GDRLAB_FUNCTION_INERT))));
  EXPECT_TRUE(profile.devices().nvswitches > 0);
}

TEST_F(DgxA100, GivesWorkingAdaptersRamAndGuidsOfTheirOwn) {
  std::set<std::uint64_t> guids;
  for (const unsigned guest : {1U, 2U}) {
    layout = lay_out(profile, 46, guest);
    EXPECT_EQ(layout.working_adapters, 8);
    for (const auto& adapter : with_id(0x101b15b3)) {
      EXPECT_EQ(adapter.flags, 0);
      EXPECT_THAT(config(adapter, PCI_BASE_ADDRESS_0, 4),
                  AllOf(Ge(bar_ram.start), Lt(bar_ram.end)));
      guids.insert(config(adapter, PCI_CFG_SPACE_SIZE + 4, 8));
    }
  }
  EXPECT_THAT(guids, SizeIs(16));
}

TEST_F(DgxA100, ShowsEachSlotsLinkAcsAndPorts) {
  Slot& adapter = profile.host_bridges[0][0].ports[2].ports[0];
  adapter.limit = {4, 8};
  adapter.trained = {1, 4};
  adapter.acs = PCI_ACS_RR;
  adapter.functions = {{AdapterPort::State::lost}, {.rate = 100}};
  profile.host_bridges[0][0].ports[2].ports[1].is_rail = false;
  layout = lay_out(profile, 46, 1);

  constexpr unsigned express = 0x40;
  const auto adapters = with_id(0x101b15b3);
  ASSERT_THAT(adapters, SizeIs(9));
  EXPECT_EQ(config(adapters[0], express + PCI_EXP_LNKCAP, 2), 0x104);
  EXPECT_EQ(config(adapters[0], express + PCI_EXP_LNKSTA, 2), 0x41);
  EXPECT_EQ(config(adapters[0], PCI_HEADER_TYPE, 1), 0x80);
  EXPECT_EQ(config(adapters[0], GDRLAB_PORT_STATE, 1), GDRLAB_PORT_LOST);
  EXPECT_EQ(adapters[1].devfn, 1);
  EXPECT_EQ(config(adapters[1], GDRLAB_PORT_SPEED, 1), 2);
  EXPECT_EQ(adapters[2].flags, GDRLAB_FUNCTION_INERT);

  const auto ports = with_id(0xc0101000);
  const auto port = *std::ranges::find_if(ports, [&](const auto& each) {
    return config(each, PCI_SECONDARY_BUS, 1) == adapters[0].bus;
  });
  EXPECT_EQ(config(port, express + PCI_EXP_LNKCAP, 2), 0x84);
  EXPECT_EQ(config(port, PCI_CFG_SPACE_SIZE + PCI_ACS_CTRL, 2), PCI_ACS_RR);
}

TEST(Profiles, HaveRoomForWorkingAdapters) {
  for (const auto& name : MachineProfile::names()) {
    const MachineProfile& profile = MachineProfile::named(name);
    EXPECT_EQ(lay_out(profile, 39, 1).working_adapters, profile.devices().infiniband_nics) << name;
  }
}

TEST_F(DgxA100, GivesEachGpuItsChipIdInReservedRam) {
  for (const auto& gpu : with_id(0x20b010de)) {
    const std::uint64_t bar0 = config(gpu, PCI_BASE_ADDRESS_0, 4);
    EXPECT_THAT(bar0, AllOf(Ge(bar_ram.start), Lt(bar_ram.end)));
    EXPECT_THAT(layout.registers, Contains(FieldsAre(bar0, 0x170000a1)).Times(1));
  }
}

TEST_F(DgxA100, RoutesBar1ThroughEveryBridgeAboveItAndNoOther) {
  for (const auto& gpu : with_id(0x20b010de)) {
    const std::uint64_t start = config(gpu, PCI_BASE_ADDRESS_1, 8) & ~0xfULL;
    const std::uint64_t size = ~little_endian(gpu.writable + PCI_BASE_ADDRESS_1, 8) + 1;
    EXPECT_EQ(size, 64ULL << 30);
    int above = 0;
    for (const auto& bridge : layout.functions) {
      if (config(bridge, PCI_HEADER_TYPE, 1) != PCI_HEADER_TYPE_BRIDGE) continue;
      const auto edge = [&](unsigned low, unsigned high) {
        return (config(bridge, low, 2) & 0xfff0) << 16 | config(bridge, high, 4) << 32;
      };
      const bool leads_there = config(bridge, PCI_SECONDARY_BUS, 1) <= gpu.bus &&
                               gpu.bus <= config(bridge, PCI_SUBORDINATE_BUS, 1);
      const bool forwards =
          edge(PCI_PREF_MEMORY_BASE, PCI_PREF_BASE_UPPER32) <= start &&
          start + size <= edge(PCI_PREF_MEMORY_LIMIT, PCI_PREF_LIMIT_UPPER32) + (1 << 20);
      EXPECT_EQ(forwards, leads_there);
      above += leads_there ? 1 : 0;
    }
    EXPECT_EQ(above, 3);
  }
}

TEST_F(DgxA100, HasASecondSwitchBetweenEachGpuAndItsAdapters) {
  const auto bridges_above = [&](const gdrlab_function& device) {
    return std::ranges::count_if(layout.functions, [&](const gdrlab_function& bridge) {
      return config(bridge, PCI_HEADER_TYPE, 1) == PCI_HEADER_TYPE_BRIDGE &&
             config(bridge, PCI_SECONDARY_BUS, 1) <= device.bus &&
             device.bus <= config(bridge, PCI_SUBORDINATE_BUS, 1);
    });
  };
  // A root port, and two ports of each switch.
  EXPECT_THAT(with_id(0x20b010de), Each(ResultOf(bridges_above, 3)));
  EXPECT_THAT(with_id(0x101b15b3), Each(ResultOf(bridges_above, 5)));
}

TEST_F(DgxA100, GivesUpItsSwitchesBarsAndThenIsRefusedAsItOutgrowsTheGuest) {
  profile.host_bridges.resize(6, profile.host_bridges.back());
  EXPECT_THAT(lay_out(profile, 46).notes, ElementsAre(HasSubstr("NVSwitches were shrunk")));
  profile.host_bridges.resize(4);
  profile.host_bridges.resize(17, profile.host_bridges.front());
  EXPECT_THAT([&] { lay_out(profile, 46); }, throws_with<InputError>("do not fit"));
}

TEST(MachineProfile, EachFitsTheGuestAndHasItsGpus) {
  const auto fuses = [](const std::string& machine) {
    std::vector<std::uint64_t> all;
    for (const auto& each : lay_out(MachineProfile::named(machine), 46).functions) {
      if (config(each, PCI_CLASS_DEVICE + 1, 1) == 3)
        all.push_back(config(each, GDRLAB_GPU_FUSES, 1));
    }
    return all;
  };
  EXPECT_THAT(fuses("dgx-h100"), AllOf(SizeIs(8), Each(0)));
  EXPECT_THAT(fuses("pcie-server"), AllOf(SizeIs(4), Each(0)));
  EXPECT_THAT(fuses("rtx-workstation"), ElementsAre(0));
  EXPECT_THAT(fuses("secure-boot-server"), ElementsAre(0));
  EXPECT_THAT(fuses("geforce-workstation"), ElementsAre(GDRLAB_FUSE_NO_GPUDIRECT));
}

/// Each 64-bit BAR of the machine's devices.
std::vector<gdrlab_window> wide_bars(const PciLayout& layout) {
  std::vector<gdrlab_window> bars;
  for (const auto& function : layout.functions) {
    if (config(function, PCI_HEADER_TYPE, 1) != PCI_HEADER_TYPE_NORMAL) continue;
    for (unsigned place = PCI_BASE_ADDRESS_0; place < PCI_BASE_ADDRESS_5; place += 4) {
      if ((config(function, place, 1) & PCI_BASE_ADDRESS_MEM_TYPE_64) == 0) continue;
      const std::uint64_t start = config(function, place, 8) & ~0xfULL;
      bars.push_back({start, start + ~little_endian(function.writable + place, 8) + 1});
      place += 4;
    }
  }
  return bars;
}

TEST(MachineProfile, EachFitsEveryProcessorWithNoBarThatDoctorCallsSmall) {
  const fs::path folder = data_path("framework/machine/profiles");
  const auto count_small = [](const PciLayout& layout) {
    return std::ranges::count_if(wide_bars(layout),
                                 [](const auto& bar) { return bar.end - bar.start <= 256 << 20; });
  };
  for (const auto& file : list_folder(folder)) {
    if (file.stem() == "devices") continue;
    const MachineProfile profile = MachineProfile::load(file);
    const PciLayout whole = lay_out(profile, 46);
    EXPECT_THAT(whole.notes, IsEmpty()) << file;
    for (unsigned bits = 36; bits <= 52; ++bits) {
      const PciLayout layout = lay_out(profile, bits);
      EXPECT_THAT(wide_bars(layout),
                  AllOf(Not(IsEmpty()), Each(Field(&gdrlab_window::end, Le(1ULL << bits)))))
          << file << bits;
      EXPECT_EQ(count_small(layout), count_small(whole)) << file << bits;
    }
  }
}

TEST_F(DgxA100, SaysHowFarItsBarsShrank) {
  EXPECT_THAT(
      lay_out(profile, 39).notes,
      ElementsAre(
          "BARs of 64.0 GiB were shrunk to 16.0 GiB, since the processor has 39 address bits"));
}

TEST(DomainXml, AsksLibvirtForNoNumberOfAddressBits) {
  EXPECT_THAT(domain_xml("vm", {}),
              AllOf(Not(HasSubstr("maxphysaddr")), HasSubstr("cpu.phys-bits=46")));
  EXPECT_THAT(domain_xml("vm", {.processor = Processor::of_host("", 2)}),
              AllOf(HasSubstr(R"(<maxphysaddr mode="passthrough")"), Not(HasSubstr("phys-bits"))));
}

TEST(SecureBoot, AddsTheOwnersKeysAfterTheLastVariableOrRefuses) {
  const std::string once = with_owner_keys(std::string(400, '\xff'), {"first"});
  const std::string twice = with_owner_keys(once, {"second"});
  EXPECT_EQ(twice.find("first"), 0x64 + 60 + 16 + 44);
  EXPECT_EQ(twice.find("second"), 0x64 + 128 + 60 + 16 + 44);
  EXPECT_THAT([&] { with_owner_keys(twice, {"third"}); }, throws_with<TestbedError>("no room"));
}

TEST(MachineProfile, NamesAnUnknownDeviceWithItsLine) {
  const TempDir folder;
  write_file(folder / "m.yaml",
             "root_port: epyc-root-port\nswitch: pex88000\nhost_bridges: [[connectx6]]");
  EXPECT_THAT(
      [&] { MachineProfile::load(folder / "m.yaml"); },
      throws_with<InputError>("m.yaml:3: unknown device 'connectx6'. Did you mean 'connectx-6'?"));
}

TEST(DomainXml, KeepsOddPathsAsData) {
  const std::string xml = domain_xml("vm", {.disk = "/a\"><b&", .cable = Cable{"/x,y=z", "/far"}});
  EXPECT_THAT(xml, HasSubstr(R"(file="/a&quot;>&lt;b&amp;")"));
  EXPECT_THAT(xml, HasSubstr("local.path=/x,,y=z,"));
}

TEST(DomainXml, DoesNotAskARestoredGuestToAnnounceItself) {
  EXPECT_THAT(domain_xml("vm", {.cable = Cable{"/near", "/far"}}),
              HasSubstr(",guest_announce=off"));
}

}  // namespace
}  // namespace gdrlab::vm
