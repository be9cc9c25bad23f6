// What flows can say, and what the results tell of each step.

#include <re2/re2.h>

#include "framework/base/resources.h"
#include "framework/report/html/results_page.h"
#include "framework/runner/scenario_run.h"
#include "framework/scenario/flow.h"
#include "framework/steps/script_lines.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;
using enum Verdict;

class FlowSteps : public Test {
 protected:
  FlowSteps() { backend.has.insert(Permission::changes_peer); }

  Scenario flow(const std::string& text) {
    write_file(folder / "flow.yaml", "summary: x\n" + text);
    return load_flow(folder / "flow.yaml", "a/b");
  }

  ScenarioResult run(const Scenario& scenario) {
    Progress progress(output.get());
    return run_scenario({backend, roles, progress}, scenario, folder / "logs");
  }

  void expect_refusal(const std::string& text, const std::string& cause) {
    EXPECT_THAT([&] { flow(text); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("flow.yaml:2"), HasSubstr(cause))))
        << text;
  }

  FakeBackend backend;
  FakeNode& node = backend.nodes[0];
  FakeNode& peer = backend.nodes[1];
  RoleTable roles = RoleTable::load(data_path("framework/packages/roles/debian.yaml"));
  TempDir folder;
  std::unique_ptr<FILE, int (*)(FILE*)> output{std::tmpfile(), std::fclose};
};

TEST_F(FlowSteps, NameVersionsAndTheForeignArchitecture) {
  EXPECT_THAT(
      run(flow("then: [install: [headless-driver=1:2-3, libcuda1:i386], remove: [aa:i386]]")),
      has_verdict(passed));
  EXPECT_THAT(node.history, IsSupersetOf<Matcher<std::string>>(
                                {"dpkg --add-architecture i386",
                                 "offer nvidia-kernel-dkms=1:2-3 nvidia-smi=1:2-3 libcuda1:i386",
                                 AllOf(StartsWith("apt-get remove"), EndsWith(" aa:i386"))}));
  expect_refusal("then: [install: [aa=]]", "no version");
  expect_refusal("then: [install: [aa=1-]]", "no version");
  expect_refusal("then: [install: [aa:arm64]]", "only be i386");
  expect_refusal("then: [absent: [aa=1]]", "without versions");
}

TEST_F(FlowSteps, TellTheArchitecturesOfOnePackageApart) {
  node.answers["dpkg-query"] = {0, "installed aa 1 i386\n"};
  EXPECT_THAT(run(flow("then: [absent: [aa]]")), has_verdict(passed));
  EXPECT_THAT(run(flow("then: [absent: [aa:i386]]")), has_verdict(failed));
}

TEST_F(FlowSteps, RunOnThePeerAndHaveItDiagnosed) {
  peer.answers["modprobe -- bad"] = {1, "", "no such module"};
  const Scenario scenario =
      flow("peer: []\nthen: [{reboot: true, on: peer}, {load: bad, on: peer}]");
  EXPECT_TRUE(needs_of(scenario).contains(Permission::changes_peer));
  const ScenarioResult result = run(scenario);
  EXPECT_THAT(result, has_verdict(failed, "load bad on the peer"));
  EXPECT_THAT(result.steps.back().output, HasSubstr("no such module"));
  EXPECT_THAT(node.history, Not(Contains("reboot")));
  EXPECT_THAT(peer.history, Contains("reboot"));
  EXPECT_THAT(read_file(folder / "logs/peer/commands.log"), HasSubstr("=== diagnosis"));
  expect_refusal("then: [{load: a, on: peer}]", "needs a second node");
}

TEST_F(FlowSteps, ExpectOutput) {
  node.answers["-- ask"] = {0, "one\ntwo\n"};
  EXPECT_THAT(run(flow("then: [{run: ask, output: ^two$}]")), has_verdict(passed));
  EXPECT_THAT(run(flow("then: [{run: ask, output: ask}]")),
              has_verdict(failed, "nothing that matches"));
  expect_refusal("then: [{run: ask, output: (}]", "no regular expression");
}

TEST_F(FlowSteps, CopyAFileFromBesideTheFlow) {
  const std::string text = "then: [copy: {from: tool, to: /opt/}]";
  expect_refusal(text, "No such file");
  write_script(folder / "tool", "true");
  const Scenario first = flow(text);
  EXPECT_THAT(run(first), has_verdict(passed));
  EXPECT_THAT(node.history, IsSupersetOf({"put /opt/tool", "chmod 755 -- /opt/tool"}));

  write_script(folder / "tool", "false");
  EXPECT_NE(key_of(flow(text).then[0]), key_of(first.then[0]));
  EXPECT_THAT(run(first), has_verdict(error, "has changed"));
  expect_refusal("then: [copy: {from: tool, to: opt}]", "from / on");
  expect_refusal("then: [copy: {from: /dev/zero, to: /a}]", "no regular file");
}

TEST_F(FlowSteps, ExpectAFailureWithNoCauseOrRemedy) {
  const Scenario scenario = flow("then: [load: aa]\nknown_breakage: {at: load, symptom: Busy}");
  EXPECT_THAT(run(scenario), has_verdict(fixed));
  node.answers["modprobe -- aa"] = {1, "", "Busy"};
  EXPECT_THAT(run(scenario), has_verdict(reproduced, "No remedy is known"));
  EXPECT_THAT(run(flow("then: [load: aa]\nknown_breakage: {at: load, symptom: Busy, remedy: []}")),
              has_verdict(failed, "the remedy did not work"));
  node.answers["modprobe -- aa"] = {1, "", "Other"};
  EXPECT_THAT(run(scenario), has_verdict(failed, "did not appear"));
}

TEST_F(FlowSteps, AreReportedByTheirIdsWithWhatTheyChanged) {
  node.answers["dpkg-query"] = {0, "installed gone 1\ninstalled moved 1\ninstalled same 1\n"};
  node.answers["uname -r"] = {0, "6.1.0-59-amd64\n"};
  Step step = custom_step("x", "one\ntwo", [&](StepContext& /*context*/) {
    node.answers["dpkg-query"] = {0, "installed moved 2\ninstalled new 1\ninstalled same 1\n"};
  });
  step.effect = PackageEffect::unknown;
  step.id = "the upgrade";
  RunResult result{.scenarios = {run({.id = "a/b", .then = {step}})}};
  EXPECT_THAT(result.scenarios[0].steps.at(0).packages,
              ElementsAre(FieldsAre("gone", "1", ""), FieldsAre("moved", "1", "2"),
                          FieldsAre("new", "", "1")));

  result.scenarios[0].logs = {"javascript:a b#"};
  EXPECT_THAT(report_page(result),
              AllOf(HasSubstr("It removed </b>gone 1."), HasSubstr("the upgrade"),
                    HasSubstr("6.1.0-59-amd64"), HasSubstr(R"(href="./javascript%3Aa%20b%23")")));
  EXPECT_THAT(results_page({result}), Not(HasSubstr("javascript")));
}

/// Runs commands in a real shell, with a folder of its own in place of /run.
class ShellNode : public FakeNode {
 public:
  CommandResult run(const Command& command) override {
    Command own = command;
    RE2::Replace(&own.argv.back(), "/run/gdrlab-line", (home_ / "line").string());
    return run_on_host(own);
  }

 private:
  TempDir home_;
};

TEST(TrackedScript, DoesWhatTheScriptDoesAndNamesTheLineThatFailed) {
  const std::string script = R"(# A comment
cat <<END
not a command
END
echo "two
lines" \
  joined |
  tr a-z A-Z
! true
echo $? "$@"
case a in
a) echo a ;;
esac

if true; then
  false
fi
echo never
)";
  ShellNode node;
  const TrackedScript tracked(script);
  const CommandResult plain = node.run({{"sh", "-ec", script}});
  const CommandResult result = node.run({{"sh", "-ec", tracked.text()}});
  EXPECT_EQ(std::tie(result.status, result.out, result.err),
            std::tie(plain.status, plain.out, plain.err));
  EXPECT_EQ(tracked.last_place(node), "line 15, `if true; then`");
  EXPECT_EQ(TrackedScript("a |\nb").text(), "a |\nb");
}

}  // namespace
}  // namespace gdrlab
