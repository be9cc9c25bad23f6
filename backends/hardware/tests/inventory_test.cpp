#include "backends/hardware/inventory/inventory.h"

#include "backends/hardware/node/discovery.h"
#include "framework/tests/fakes.h"

namespace gdrlab::hardware {
namespace {

using namespace testing;

class InventoryFile : public Test {
 protected:
  Inventory load(const std::string& text) {
    write_file(home / "lab.yaml", text);
    return Inventory::load(home / "lab.yaml");
  }

  /// Runs a preset's power hook against a mock of its program, and returns what that was told.
  std::string power_cycle(const std::string& preset, const std::string& program,
                          const std::string& mock) {
    write_file(home / "password", "a \"b\\\n");
    write_script(home / "bin" / program,
                 "log=" + (home / "log").string() + "\necho \"$*\" >>$log\n" + mock);
    const Hooks hooks = load("nodes: [{names: n1, bmc: {preset: " + preset +
                             ", address: '${node}-bmc', user: admin, password: {file: password}}}]")
                            .nodes[0]
                            .hooks;
    const auto result = hooks.run(
        {concatenated({"env", "PATH=" + (home / "bin").string() + ":/usr/bin:/bin"}, hooks.power)});
    EXPECT_TRUE(result.ok()) << result.err;
    return read_file(home / "log");
  }

  TempDir home;
};

TEST_F(InventoryFile, GivesEachNodeOfARangeTheDefaults) {
  const Inventory inventory = load(
      "\xEF\xBB\xBF"
      "defaults: {machine: dgx-h100, host: 'root@${node}-mgmt'}\r\nnodes:\r\n"
      "  - names: dgx[001-128]\r\n  - {names: odd, machine: pcie-server}\r\n");
  ASSERT_THAT(inventory.nodes, SizeIs(129));
  EXPECT_EQ(inventory.entry("dgx128").host, "root@dgx128-mgmt");
  EXPECT_EQ(inventory.entry("dgx128").machine, "dgx-h100");
  EXPECT_EQ(inventory.entry("odd").machine, "pcie-server");
  EXPECT_THAT(inventory.entry("odd").permissions(), IsEmpty());
}

TEST_F(InventoryFile, RefusesWhatIsWrongWithItsLine) {
  const std::map<std::string, std::string> mistakes{
      {"{names: a, open: '*'}", "needs a restore hook"},
      {"{names: a, machnie: x}", "Did you mean 'machine'?"},
      {"{names: a, machine: dgx-h10}", "Did you mean 'dgx-h100'?"},
      {"{names: '-oProxyCommand=x'}", "is no name for a node"},
      {"{names: a, host: 'a;id'}", "expected HOST or USER@HOST"},
      {"{names: 'a[1-2],a2'}", "a2 is listed twice"},
      {"{names: a, secrets: {X: hunter2}}", "never stands in the inventory"},
      {"{names: a, hooks: {restore: 'x y'}}", "which no shell reads"},
      {"{names: a, scratch_disk: /dev/nvme0n1}", "other names change at boot"},
      {"{names: a, boot_seconds: 0}", "expected a number from 1"}};
  for (const auto& [group, complaint] : mistakes) {
    const std::string text = "nodes:\n  - " + group;
    EXPECT_THAT([&] { load(text); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("lab.yaml:2"), HasSubstr(complaint),
                                                Not(HasSubstr("hunter2")))));
  }
  EXPECT_THAT([&] { load("defaults: {open: '*'}\nnodes: [{names: a}]"); },
              throws_with<InputError>("'open'"));
  EXPECT_THAT([&] { load("nodes: []"); }, throws_with<InputError>("has no node"));
}

TEST_F(InventoryFile, IpmitoolGetsItsPasswordFromTheEnvironment) {
  const std::string log = power_cycle(
      "ipmitool", "ipmitool", R"([ "$IPMI_PASSWORD" = 'a "b\' ] && echo Chassis Power is off)");
  const std::string call = "-I lanplus -H n1-bmc -U admin -E chassis power ";
  EXPECT_THAT(lines(log), ElementsAre(call + "off", call + "status", call + "on"));
}

TEST_F(InventoryFile, RedfishGetsItsPasswordByAPipe) {
  const std::string log = power_cycle("redfish", "curl", R"sh(
[ "$(cat)" = 'user = "admin:a \"b\\"' ] || exit 22
case $* in
*/Systems) echo '{"Members": [{"@odata.id": "/redfish/v1/Systems/1"}]}' ;;
*/1) grep -q ForceOff $log && echo '{"PowerState": "Off"}' || echo '{"PowerState": "On"}' ;;
esac)sh");
  EXPECT_THAT(
      lines(log).back(),
      EndsWith(R"("On"} --url https://n1-bmc/redfish/v1/Systems/1/Actions/ComputerSystem.Reset)"));
  EXPECT_THAT(log, AllOf(HasSubstr("ForceOff"), Not(HasSubstr("admin"))));
}

TEST(Discovery, PairsEachGpuWithItsNearestAdapter) {
  SurveyedNode node;
  const Addresses addresses{{"mlx5_0", "10.0.0.1"}, {"mlx5_1", "10.0.1.1"}};
  EXPECT_THAT(rails_in(facts_of(node.survey), addresses),
              ElementsAre(Rail{0, "mlx5_0", "10.0.0.1"}, Rail{1, "mlx5_1", "10.0.1.1"}));

  // Another adapter must not cover for one that has died.
  node.drop("rdma", "mlx5_1*");
  EXPECT_THAT(rails_in(facts_of(node.survey), addresses),
              ElementsAre(Rail{0, "mlx5_0", "10.0.0.1"}, Rail{1, SurveyedNode::nic1, ""}));
}

TEST(Discovery, GivesGpusOnOneSwitchAnAdapterEach) {
  SurveyedNode node;
  const std::string port = "pci0000:10/0000:10:01.0/0000:11:00.0/0000:12:0";
  node.set("pci", SurveyedNode::gpu1, {"path", port + "2.0/" + SurveyedNode::gpu1});
  node.set("pci", SurveyedNode::nic1, {"path", port + "3.0/" + SurveyedNode::nic1});
  EXPECT_THAT(rails_in(facts_of(node.survey), {}),
              ElementsAre(Rail{0, "mlx5_0"}, Rail{1, "mlx5_1"}));
}

TEST(Discovery, TakesNothingEmulatedForReal) {
  using enum Capability;
  SurveyedNode node;
  EXPECT_THAT(capabilities_in(facts_of(node.survey)),
              UnorderedElementsAre(nvswitch, real_gpu, real_nic, infiniband));
  node.add("loaded", "gdrlab_gpu", {"loaded", "yes"});
  EXPECT_THAT(capabilities_in(facts_of(node.survey)), ElementsAre(nvswitch));
  EXPECT_FALSE(is_emulated(facts_of({})));
}

}  // namespace
}  // namespace gdrlab::hardware
