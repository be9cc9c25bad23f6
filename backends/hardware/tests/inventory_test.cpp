#include "backends/hardware/inventory/inventory.h"

#include "framework/base/process.h"
#include "framework/base/resources.h"
#include "framework/tests/fakes.h"
#include "framework/tests/paths.h"

namespace gdrlab::hardware {
namespace {

using namespace testing;

class InventoryFile : public Test {
 protected:
  Inventory load(const std::string& text) {
    write_file(home / "lab.yaml", text);
    return Inventory::load(home / "lab.yaml");
  }

  void expect_refusal(const std::string& text, const std::string& complaint) {
    EXPECT_THAT([&] { load(text); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("lab.yaml:2"), HasSubstr(complaint),
                                                Not(HasSubstr("hunter2")))))
        << text;
  }

  static std::string bmc(const std::string& more) {
    return "bmc: {preset: redfish, user: u, password: {file: pw}, " + more + "}";
  }

  TempDir home;
};

TEST_F(InventoryFile, GivesGroupsTheirBaselinesAndAcceptedFindings) {
  check_on_host("pack a bundle", {{"tar", "-czf", home / "good.tar.gz", "-C",
                                   data_path("framework/tests/h200"), "gdrlab-bundle"}});
  const Inventory inventory = load(
      "nodes:\n  - {names: a, baseline: good.tar.gz, accept: 'link-down:mlx5_3, memlock-limit'}\n"
      "  - {names: b, baseline: good.tar.gz}\n  - {names: c}\n");
  EXPECT_THAT(inventory.entry("a").expected.accepted,
              ElementsAre("link-down:mlx5_3", "memlock-limit"));
  EXPECT_THAT(inventory.entry("a").expected.baseline,
              AllOf(NotNull(), inventory.entry("b").expected.baseline));
  EXPECT_THAT(inventory.entry("c").expected.baseline, IsNull());
  expect_refusal("nodes:\n  - {names: a, baseline: gone.tar.gz}", "gone.tar.gz");
  expect_refusal("nodes:\n  - {names: a, accept: link-dwon}", "link-down");
}

TEST_F(InventoryFile, GivesEachNodeOfARangeTheDefaults) {
  const Inventory inventory = load(
      "\xEF\xBB\xBF"
      "defaults: {machine: dgx-h100, host: 'root@${node}-mgmt'}\r\nnodes:\r\n"
      "  - names: dgx[001-128]\r\n  - {names: odd, machine: pcie-server}\r\n");
  ASSERT_THAT(inventory.nodes, SizeIs(129));
  EXPECT_EQ(inventory.entry("dgx128").host, "root@dgx128-mgmt");
  EXPECT_EQ(inventory.entry("dgx128").expected.machine, "dgx-h100");
  EXPECT_EQ(inventory.entry("odd").expected.machine, "pcie-server");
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
      {"{names: a, boot_seconds: 0}", "expected a number from 1"},
      {"{names: a, rails: [mlx5_0 mlx5_1]}", "no RDMA device's name"},
      {"{names: a, rails: 'mlx5_0:1'}", "no RDMA device's name"},
      {"{names: a, rails: [mlx5_0, mlx5_0]}", "listed twice"},
      {"{names: a, open: true}", "matches no scenario"},
      {"{names: a, open: [a/* b/*]}", "matches no scenario"},
      {"{names: a, known_traces: ['']}", "every kernel trace"},
      {"{names: a, secrets: {X: {env: $hunter2}}}", "with no '$'"},
      {"{names: a, secrets: {X:hunter2}}", "a space after the colon"},
      {"{names: a, secrets: {X: {hunter2}}}", "never stands in the inventory"},
      {"{names: a, secrets: {X: {file: /dev/zero}}}", "larger than the limit of 64.0 KiB"},
      {"{names: a, bmc: {password:hunter2}}", "a space after the colon"},
      {"{names: a, " + bmc("address: 'https://u:hunter2@b'") + "}", "their own keys"},
      {"{names: a, " + bmc("address: 'http://b', certificate: c") + "}", "checks no certificate"}};
  for (const auto& [group, complaint] : mistakes) expect_refusal("nodes:\n  - " + group, complaint);

  const std::map<std::string, std::string> settings{
      {"repositories: {vendor: 'https://a@b:hunter2@c/ ./'}", "takes a line such as"},
      {"state: $HOME/x", "takes no variable"},
      {"state: 'x/${node}'", "stands for nothing here"},
      {"slurm: {options: [--nodelist=b]}", "tells salloc which node"},
      {"slurm: {options: --partition=a --account=b}", "an item of a list"}};
  for (const auto& [setting, complaint] : settings)
    expect_refusal("nodes: [{names: a}]\n" + setting, complaint);
  EXPECT_THAT([&] { load("defaults: {open: '*'}\nnodes: [{names: a}]"); },
              throws_with<InputError>("'open'"));
  EXPECT_THAT([&] { load("nodes: []"); }, throws_with<InputError>("has no node"));
}

TEST_F(InventoryFile, RefusesWhatOnlyLooksLikeTheNodesName) {
  for (const std::string slip :
       {"$node", "${name}", "{node}", "${NODE}", "$NODE", "${nod}", "{{ node }}", "$(node)",
        "${ node }", "${node", "<node>", "$host"}) {
    for (const std::string& key : {"host: '" + slip + "-mgmt'", bmc("address: '" + slip + "-bmc'"),
                                   "hooks: {restore: [./reimage, '" + slip + "']}",
                                   "secrets: {X: {file: 'keys/" + slip + "'}}",
                                   "scratch_disk: '/dev/disk/by-id/" + slip + "'"})
      expect_refusal("nodes:\n  - {names: a, " + key + "}", "A node's name is ${node}");
  }
}

TEST_F(InventoryFile, RefusesOneThingForManyNodes) {
  const std::map<std::string, std::string> mistakes{
      {"{names: 'a[1-2]', host: x}", "a1 and a2 would share the host x"},
      {"{names: a, host: root@x}, {names: b, host: X}", "a and b would share the host x"},
      {"{names: a}, {names: b, host: a}", "a and b would share the host a"},
      {"{names: 'a[1-2]', " + bmc("address: x") + "}", "would share the BMC x"},
      {"{names: a, " + bmc("address: x") + "}, {names: b, " + bmc("address: 'https://x/'") + "}",
       "would share the BMC x"},
      {"{names: 'a[1-2]', scratch_disk: /dev/disk/by-id/x}", "would share the disk"},
      {"{names: 'a[1-2]', open: '*', hooks: {restore: [r, a1]}}", "would share one restore hook"},
      {"{names: 'a[1-2]', open: '*', hooks: {restore: [r, '${node}'], power: [p]}}",
       "would share one power hook"}};
  for (const auto& [groups, complaint] : mistakes)
    expect_refusal("nodes:\n  [" + groups + "]", complaint);
  expect_refusal("nodes: [{names: a}, {names: b}]\ndefaults: {host: x}", "would share the host x");

  const Inventory blades = load("nodes: [{names: 'a[1-2]', scratch_disk: /dev/disk/by-path/x, " +
                                bmc("address: chassis, system: '${node}'") + "}]");
  EXPECT_THAT(blades.entry("a2").hooks.settings, Contains("BMC_SYSTEM=a2"));
}

TEST_F(InventoryFile, ReadsListsWithOrWithoutBrackets) {
  const Inventory inventory = load(R"(
defaults:
  known_traces: "UBSAN: array-index-out-of-bounds in a, b"
repositories: {release: deb file:/a ./, security: deb file:/b ./, proposed-updates: deb file:/c ./}
nodes:
  - names: [a, "b[1-2]"]
    open: x/*, y/*
    rails: mlx5_0, mlx5_3
    hooks: {restore: [r, "${node}"]}
  - {names: c, known_traces: [one, two]})");
  const NodeEntry& node = inventory.entry("b2");
  EXPECT_THAT(node.open, ElementsAre("x/*", "y/*"));
  EXPECT_THAT(node.rails, ElementsAre("mlx5_0", "mlx5_3"));
  EXPECT_THAT(node.known_traces, ElementsAre("UBSAN: array-index-out-of-bounds in a, b"));
  EXPECT_THAT(inventory.entry("c").known_traces, ElementsAre("one", "two"));
  EXPECT_EQ(inventory.repositories.at("security"), "deb file:/b ./");
}

TEST_F(InventoryFile, ReadsEachNodesSecretAsAnEditorSavesIt) {
  write_file(home / "keys/a", "\xEF\xBB\xBFone\r\n");
  write_file(home / "keys/b", std::string("\xFF\xFEt\0w\0o\0", 8));
  const Inventory inventory = load("nodes: [{names: 'a,b', secrets: {X: {file: 'keys/${node}'}}}]");
  EXPECT_THAT(inventory.entry("a").hooks.secrets.environment(), ElementsAre("X=one"));
  EXPECT_EQ(inventory.entry("a").hooks.secrets.hidden_in("one, oneone."),
            "[secret], [secret][secret].");
  EXPECT_THAT([&] { inventory.entry("b").hooks.check("b"); },
              throws_with<TestbedError>("is not UTF-8 text"));
}

TEST_F(InventoryFile, HasLimits) {
  EXPECT_EQ(load("nodes: [{names: 'a[1-100000]'}]").entry("a100000").host, "a100000");
  expect_refusal("nodes: [{names: 'a[1-60000]'},\n  {names: 'b[1-60000]'}]",
                 "more than 100000 nodes");
  expect_refusal(
      "nodes:\n  - {names: 'a[1-9999]', known_traces: " + std::string(1 << 20, 'x') + "}",
      "more than 256.0 MiB");
}

TEST_F(InventoryFile, KeepsItsStateInTheHomeFolder) {
  const auto nodes = [&](const std::string& state, const Strings& environment) {
    write_file(home / "lab.yaml", "nodes: [{names: gdrlab-test}]\n" + state);
    return check_on_host("list the nodes",
                         {concatenated(concatenated({"env", "-uXDG_STATE_HOME"}, environment),
                                       {gdrlab_program(), "nodes", "--inventory", "lab.yaml"})},
                         home.path());
  };
  write_file(home / "me/x/gdrlab-test.quarantine", "at home");
  EXPECT_THAT(nodes("state: ~/x", {"HOME=" + (home / "me").string()}), HasSubstr("at home"));
  write_file(home / ".local/state/gdrlab/gdrlab-test.quarantine", "in the current folder");
  EXPECT_EQ(nodes("", {"-uHOME"}), "gdrlab-test: read-only\n");
}

TEST_F(InventoryFile, FindsAHookThatCannotBeRun) {
  write_script(home / "good", "");
  write_script(home / "windows", "");
  write_file(home / "windows", "#!/bin/sh\r\n");
  write_script(home / "orphan", "");
  write_file(home / "orphan", "#!/no/python\n");
  write_file(home / "plain", "#!/bin/sh\n");
  const auto check = [&](const std::string& hooks) {
    return [this, hooks] {
      load("nodes: [{names: a, hooks: {" + hooks + "}}]").nodes[0].hooks.check("a");
    };
  };
  EXPECT_NO_THROW(check("restore: ./good, power: [sh]")());
  EXPECT_THAT(check("console: ./plain"), throws_with<TestbedError>("a hook of a, cannot be run"));
  EXPECT_THAT(check("power: ./windows"), throws_with<TestbedError>("Windows line ends"));
  EXPECT_THAT(check("restore: ./orphan"), throws_with<TestbedError>("there is no /no/python"));
}

TEST(InventoryOfFormat1, StillOpens) {
  const fs::path folder = source_folder() / "backends/hardware/tests/format-1";
  const Inventory inventory = Inventory::load(folder / "inventory.yaml");
  ASSERT_THAT(inventory.nodes, SizeIs(19));
  EXPECT_EQ(inventory.state, folder / "ledger");
  EXPECT_THAT(inventory.slurm.value().options,
              ElementsAre("--partition=burn-in", "--account", "ops"));
  const NodeEntry& canary = inventory.entry("canary2");
  EXPECT_EQ(canary.host, "admin@canary2-mgmt");
  EXPECT_THAT(
      canary.hooks.restore,
      ElementsAre("sh", "-c", R"(node=$0; redeploy --token "${TOKEN}" "$node")", "canary2"));
  EXPECT_THAT(canary.permissions("upgrade/kernel"),
              IsSupersetOf({Permission::power, Permission::images, Permission::nvme}));
  EXPECT_THAT(inventory.entry("spare1").hooks.settings,
              IsSupersetOf({"BMC_ADDRESS=https://spare1-bmc", "BMC_SYSTEM=Self"}));
}

}  // namespace
}  // namespace gdrlab::hardware
