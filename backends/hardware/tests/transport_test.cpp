#include "backends/hardware/node/remote_node.h"
#include "backends/hardware/tests/mock_site.h"
#include "framework/support/process.h"
#include "framework/tests/node_contract.h"

namespace gdrlab {
namespace {

using namespace hardware;
using namespace testing;

void lend_this_machine(const std::function<void(Node&)>& body) {
  const NodeEntry entry{.name = "here", .sudo = false};
  RemoteNode node(entry, local_transport());
  body(node);
}

struct Connected {
  MockSite site;
  NodeEntry entry{.name = "n1"};
  RemoteNode node{entry, ssh_transport("n1", {site / "ssh_config"})};
};

void lend_by_ssh(const std::function<void(Node&)>& body) {
  Connected connected;
  body(connected.node);
}

INSTANTIATE_TEST_SUITE_P(Hardware, NodeContract,
                         Values(NodeSource{"local", lend_this_machine},
                                NodeSource{"ssh", lend_by_ssh}));

struct Ssh : Test, Connected {
  auto any_command() {
    return [this] { node.run({{"true"}}); };
  }
};

TEST_F(Ssh, LogsInOnceAndKeepsBannersOutOfTheOutput) {
  for (int i = 0; i < 3; ++i)
    EXPECT_THAT(node.run({{"echo", "x"}}), FieldsAre(0, "x\n", "", false, false));
  EXPECT_EQ(read_file(site / "n1/logins"), "\n");
}

TEST_F(Ssh, DoesNotWaitForADaemonThatKeepsThePipes) {
  const std::string daemon = trim(check(node, {{"sh", "-c", "setsid sleep 600 & echo $!"}}));
  EXPECT_TRUE(node.run({{"sh", "-c", R"(kill "$0")", daemon}}).ok());
}

TEST_F(Ssh, RefusesAChangedOrUnknownHostKeyWhateverTheConfigSays) {
  write_file(site / "known_hosts", "* " + read_file(site / "user.pub"));
  EXPECT_THAT(any_command(),
              throws_with<NodeLost>("cannot connect to n1: its host key has changed"));
  write_file(site / "known_hosts", "");
  EXPECT_THAT(any_command(), throws_with<NodeLost>("its host key is not known"));
}

TEST_F(Ssh, SaysThatItNeedsAKey) {
  write_file(site / "user.pub", "");
  EXPECT_THAT(any_command(), throws_with<NodeLost>("needs a key or an agent"));
}

TEST_F(Ssh, TellsADroppedConnectionFromAStatus) {
  const auto drop = [this](std::string_view) { node.shell().hang_up(); };
  EXPECT_THAT(([&] {
                node.run({.argv = {"sh", "-c", "while echo; do sleep 1; done"}, .on_output = drop});
              }),
              throws_with<NodeLost>("the connection to n1 dropped during `sh -c"));
  EXPECT_NO_THROW(any_command()());
}

TEST_F(Ssh, NoticesARebootThatNobodyAskedFor) {
  any_command()();
  write_file(site / "n1/boot_id", "second\n");
  EXPECT_THAT(any_command(), throws_with<NodeDown>("n1 rebooted unasked"));
}

TEST_F(Ssh, SaysWhatToDoWhenSudoRefuses) {
  write_file(site / "n1/user", "1000");
  site.add_program("n1", "sudo", "echo 'sudo: a password is required' >&2; exit 1");
  EXPECT_THAT(any_command(), throws_with<TestbedError>("sudo refuses on n1"));
}

TEST_F(Ssh, TakesAFullDiskForTheTestbedsFault) {
  write_file(site / "n1/full", "");
  EXPECT_THAT([&] { node.put("/var/tmp/x", std::string(1 << 20, 'x')); },
              throws_with<TestbedError>("a disk of n1 is full"));
}

TEST_F(Ssh, LeavesOutWhatWasLoggedBeforeTheLoan) {
  write_file(site / "n1/kernel.log", "[1] one\n[2] two\n");
  node.start_logs();
  append_file(site / "n1/kernel.log", "[3] three\n");
  EXPECT_EQ(node.logs().kernel, "[3] three\n");
}

TEST_F(Ssh, SurveysInOneCommandAsItDoesInMany) {
  const Survey many = survey_node(node);
  const Survey one = survey_remote_node(node, 1min);
  ASSERT_EQ(one.size(), many.size());
  for (const auto& [topic, answer] : many) {
    EXPECT_EQ(one.at(topic).failure, answer.failure) << topic;
    if (topic == "system") continue;  // It has the uptime.
    EXPECT_EQ(lines(one.at(topic).rows), lines(answer.rows)) << topic;
  }
}

TEST(Doctor, LosesOnlyTheDeadNodesResult) {
  const MockSite site;
  site.set_inventory("[{names: 'n[1-2]', machine: pcie-server}]");
  write_file(site / "n1/off", "");
  const CommandResult result = run_on_host(site.gdrlab({"doctor", "--json"}));
  const auto nodes = nlohmann::json::parse(result.out)["nodes"];
  EXPECT_THAT(nodes[0]["problem"].get<std::string>(), HasSubstr("cannot connect to n1"));
  EXPECT_EQ(nodes[1]["findings"][0]["cause"], "device-missing");
  EXPECT_EQ(result.status, 1);
}

}  // namespace
}  // namespace gdrlab
