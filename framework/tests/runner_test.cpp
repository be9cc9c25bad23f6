#include "framework/runner/scenario_run.h"
#include "framework/steps/steps.h"
#include "framework/testbed/broken_archive.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;

constexpr auto warning = "[   7.100000] WARNING: CPU: 0 PID: 1 at mm/gup.c:1 pin+0x1/0x2\n";

/// The scenario is the shape of Debian bug 1074350, on a fake node that has the bug.
class Runner : public Test {
 protected:
  Runner() {
    SurveyedNode faulty;
    faulty.set("symbols", SurveyedNode::module("nvidia-current-peermem"),
               {"import", "module_layout 0x1"});
    faulty.unload({"nvidia_peermem"});
    node.answer_as(faulty);
    node.answers["modprobe -- nvidia-peermem"] = {1, "", "could not insert: Invalid argument\n"};
  }

  static Step act(const std::string& description, const std::function<void()>& action) {
    return custom_step("act", description, [action](StepContext& /*context*/) { action(); });
  }

  void let_it_load() { node.answers.erase("modprobe -- nvidia-peermem"); }

  void repair() {
    node.answer_as(SurveyedNode());
    let_it_load();
  }

  ScenarioResult run() {
    Progress progress(output.get());
    return run_scenario({backend, distribution, progress}, scenario, logs.path());
  }

  Strings steps_run() {
    Strings all;
    for (const auto& step : run().steps)
      all.push_back(step.phase + " " + step.description + " " + name_of(step.outcome));
    return all;
  }

  FakeBackend backend;
  FakeNode& node = backend.nodes[0];
  RoleTable distribution{"debian", {{"driver", {{"nvidia-kernel-dkms"}}}}};
  TempDir logs;
  std::unique_ptr<FILE, int (*)(FILE*)> output{std::tmpfile(), std::fclose};
  Scenario scenario{
      .id = "test/it",
      .given = {steps::install({"driver"})},
      .when = {steps::reboot()},
      .then = {steps::load("nvidia-peermem")},
      .known_breakage = KnownBreakage{.at = 1,
                                      .symptom = "Invalid argument",
                                      .cause = "peermem-built-without-ofed",
                                      .remedy = Steps{act("repair", [this] { repair(); })},
                                      .resume = 1}};
  KnownBreakage& known = *scenario.known_breakage;
};

TEST_F(Runner, ReproducesAKnownBreakageThatTheRemedyCures) {
  const ScenarioResult result = run();
  EXPECT_THAT(result, has_verdict(Verdict::reproduced));
  EXPECT_THAT(result.diagnosis.causes(), ElementsAre("peermem-built-without-ofed"));
  EXPECT_THAT(result.diagnosis.findings.at(0).consequences,
              Contains(Field(&Finding::cause, "peermem-not-loaded")));
  EXPECT_THAT(result.stand_ins, ElementsAre("everything"));
  EXPECT_THAT(read_file(logs / "node/commands.log"), HasSubstr("stderr: could not insert"));
}

TEST_F(Runner, PassesAnInjectedFaultOnlyWithItsSymptomAndItsDiagnosis) {
  scenario.known_breakage.reset();
  scenario.emulated = "It shows less here.";
  const auto with = [&](const Steps& then) {
    scenario.then = then;
    return run();
  };
  const Step load = steps::load("nvidia-peermem");
  const ScenarioResult result =
      with({steps::fails(load, "Invalid argument"), steps::diagnosis("peermem-built-without-ofed"),
            steps::ruled_out("link-down")});
  EXPECT_THAT(result, has_verdict(Verdict::passed, "It shows less here."));
  EXPECT_THAT(result.diagnosis.causes(), ElementsAre("peermem-built-without-ofed"));

  EXPECT_THAT(with({steps::fails(load, "nvidia-peermem")}),
              has_verdict(Verdict::failed, "Invalid argument"));
  EXPECT_THAT(with({steps::fails(steps::load("other"), "x")}),
              has_verdict(Verdict::failed, "did not fail"));
  EXPECT_THAT(with({steps::diagnosis("peermem-not-loaded")}),
              has_verdict(Verdict::failed, "ranks peermem-built"));
  EXPECT_THAT(with({steps::ruled_out("peermem-not-loaded")}),
              has_verdict(Verdict::failed, "still found"));
  EXPECT_THAT(with({steps::ruled_out("repository-signature")}),
              has_verdict(Verdict::failed, "does not show"));
}

TEST_F(Runner, TakesACauseThatNoStateShowsFromTheStepsOutput) {
  known.symptom = "is not signed";
  known.cause = "repository-signature";
  auto& said = node.answers["modprobe -- nvidia-peermem"].err;
  said = "this is not signed by me\n";
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "ranks peermem-built-without-ofed first"));
  said = "E: The repository 'file:/srv/doca ./ Release' is not signed.\n";
  EXPECT_THAT(run(), has_verdict(Verdict::reproduced));
}

TEST_F(Runner, JudgesTheOtherStepsOfANodeWithNoFabricAndPassesNothing) {
  const Step transfer = act("transfer", [] { throw NoFabric("there is no fabric"); });
  scenario.then.push_back(transfer);
  EXPECT_THAT(run(), has_verdict(Verdict::skipped, "no fabric. Apart from that, it broke with"));
  EXPECT_THAT(steps_run(), Contains("then transfer skipped"));
  scenario.then.push_back(act("later", [] { throw StepFailure("no"); }));
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "later"));
  scenario.then.back() = act("later", [] { throw Unmet("there is no cable"); });
  EXPECT_THAT(run(), has_verdict(Verdict::skipped, "Apart from that, there is no cable"));
}

TEST_F(Runner, SkipsWhatNeedsASourceThatTheTestbedLacks) {
  scenario.when = {steps::upgrade("backports")};
  EXPECT_THAT(run(), has_verdict(Verdict::skipped, "no package source called backports"));
}

TEST_F(Runner, BlamesTheArchiveForASetUpThatItsOwnPackagesBreak) {
  scenario.given = {act("install", [] { throw BrokenArchive("dkms 3 did not install"); })};
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "the archive's own packages are broken: dkms 3"));
}

TEST_F(Runner, GivesThePeerTheCandidatesWhenTheArchiveIsBroken) {
  scenario.peer = {act("install", [this] {
    if (backend.requests.back().nodes.at(1).origin == Origin::archive) throw BrokenArchive("no");
  })};
  Progress progress(output.get());
  EXPECT_THAT(
      run_scenario({backend, distribution, progress, Origin::candidate}, scenario, logs.path()),
      has_verdict(Verdict::reproduced));
  EXPECT_THAT(backend.requests, SizeIs(2));
}

TEST_F(Runner, StartsNoStepUnlessThePeersSetUpHolds) {
  scenario.peer = {act("set up", [] { throw BrokenArchive("no"); })};
  EXPECT_THAT(steps_run(), ElementsAre("given install driver held", "peer set up broke"));
  EXPECT_THAT(node.history, Not(Contains("reboot")));
}

TEST_F(Runner, ResumesAtTheNamedStep) {
  known.resume = 0;
  backend.setup_is_cached = true;
  EXPECT_THAT(steps_run(), ElementsAre("given install driver cached", "when reboot held",
                                       "then load nvidia-peermem broke", "remedy repair held",
                                       "when reboot held", "then load nvidia-peermem held"));
}

TEST_F(Runner, StartsAgainFromGivenForInstead) {
  known.instead = std::exchange(known.remedy, {});
  EXPECT_THAT(steps_run(),
              ElementsAre("given install driver held", "when reboot held",
                          "then load nvidia-peermem broke", "given install driver held",
                          "instead repair held", "then load nvidia-peermem held"));
}

TEST_F(Runner, CallsItFixedWhenEveryStepHolds) {
  repair();
  EXPECT_THAT(run(), has_verdict(Verdict::fixed));
}

TEST_F(Runner, PassesWhenNoBreakageIsDeclared) {
  repair();
  scenario.known_breakage.reset();
  EXPECT_THAT(run(), has_verdict(Verdict::passed));
}

TEST_F(Runner, FailsABreakageThatIsKnownOnlyOnAnotherDistribution) {
  known.distributions = {"ubuntu"};
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "Invalid argument"));
}

TEST_F(Runner, KnowsABreakageOnlyOnTheReleaseThatItNames) {
  known.distributions = {"debian/trixie"};
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "Invalid argument"));
  known.distributions = {"debian/" + backend.platform().release};
  EXPECT_THAT(run(), has_verdict(Verdict::reproduced));
}

TEST_F(Runner, FailsABreakAtAnotherStep) {
  known.at = 0;
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "at another step"));
}

TEST_F(Runner, DoesNotTakeTheCommandItselfForTheSymptom) {
  known.symptom = "nvidia-peermem";
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "did not appear"));
}

TEST_F(Runner, FailsADeclaredCauseThatIsFoundButNotFirst) {
  known.cause = "peermem-not-loaded";
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "ranks peermem-built-without-ofed first"));
}

TEST_F(Runner, FailsARemedyThatDoesNothing) {
  known.remedy = Steps{steps::run("true")};
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "the remedy did not work"));
}

TEST_F(Runner, FailsARemedyThatLeavesTheCause) {
  known.remedy = Steps{act("hide it", [&] { let_it_load(); })};
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "is still found"));
}

TEST_F(Runner, DoesNotTakeAnUnknownCauseForOneThatIsGone) {
  known.remedy.value().push_back(
      act("break modinfo", [&] { node.answers["survey_modules"] = {127}; }));
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "it is unknown whether"));
}

TEST_F(Runner, FailsOnATraceInTheKernelLog) {
  node.answers["dmesg"] = {0, warning};
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "node: WARNING: CPU: 0 PID: 1"));
}

TEST_F(Runner, FailsOnATraceFromAnEarlierBoot) {
  node.answers["journalctl"] = {0, "[    7.1] gdrlab kernel: BUG: scheduling while atomic\n"};
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "BUG: scheduling"));
}

TEST_F(Runner, FailsOnATraceOnThePeersConsole) {
  scenario.peer = Steps{};
  backend.nodes[1].console_text = warning;
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "peer: WARNING"));
}

TEST_F(Runner, DoesNotPassWithAnUnreadKernelLog) {
  node.answers["dmesg"] = {1};
  EXPECT_THAT(run(), has_verdict(Verdict::error, "cannot read the kernel log"));
}

TEST_F(Runner, FailsWhenAStepTakesTheNodeDown) {
  scenario.when = {act("crash", [&] { node.down = true; })};
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "the fake node is down"));
}

TEST_F(Runner, GivesErrorWhenTheTestbedBreaks) {
  scenario.when = {act("lose it", [] { throw TestbedError("QEMU is gone"); })};
  EXPECT_THAT(run(), has_verdict(Verdict::error, "QEMU is gone"));
}

TEST_F(Runner, DoesNotBlameTheNodeForWhatALostPeerCaused) {
  scenario.peer = Steps{};
  scenario.when = {act("send", [&] {
    backend.nodes[1].lost = true;
    throw StepFailure("the connection timed out");
  })};
  EXPECT_THAT(run(), has_verdict(Verdict::error, "the fake node is lost"));
}

TEST_F(Runner, GivesErrorWhenTheSetUpDoesNotHold) {
  node.answers["apt-get install"] = {100};
  EXPECT_THAT(run(), has_verdict(Verdict::error, "the set-up did not hold"));
}

TEST_F(Runner, SkipsWithTheUnmetNeedAndBorrowsNothing) {
  scenario.requirements = {Trait::real_gpu};
  backend.has.erase(Permission::reboot);
  EXPECT_THAT(run(), has_verdict(Verdict::skipped, "reboot, real-gpu"));
  EXPECT_THAT(backend.requests, IsEmpty());
}

TEST_F(Runner, DefinesASetUpStepByThePackagesBehindItsRole) {
  run();
  distribution = {"debian", {{"driver", {{"nvidia-open-kernel-dkms"}}}}};
  run();
  EXPECT_NE(backend.requests.at(0).nodes[0].setup[0].key,
            backend.requests.at(1).nodes[0].setup[0].key);
}

TEST_F(Runner, TurnsAFailedAssertionIntoFailed) {
  scenario.then = {expectation("sums", [](StepContext&) { EXPECT_EQ(1 + 1, 3) << "arithmetic"; })};
  EXPECT_THAT(run(), has_verdict(Verdict::failed, "arithmetic"));
}

TEST_F(Runner, TurnsASkippedAssertionIntoSkipped) {
  scenario.then = {expectation("needs NCCL", [](StepContext&) { GTEST_SKIP() << "no NCCL"; })};
  EXPECT_THAT(run(), has_verdict(Verdict::skipped, "no NCCL"));
}

}  // namespace
}  // namespace gdrlab
