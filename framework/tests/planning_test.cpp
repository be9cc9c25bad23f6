// Which scenarios run, in which order, and what the results say of that.

#include "framework/packages/contents.h"
#include "framework/packages/dependencies.h"
#include "framework/report/results_reader.h"
#include "framework/report/summary.h"
#include "framework/results/merge.h"
#include "framework/runner/run.h"
#include "framework/runner/variants.h"
#include "framework/tests/fakes.h"
#include "framework/tests/packages.h"

namespace gdrlab {
namespace {

using namespace testing;

Proposal proposal(const std::string& id, double weight, Seconds time,
                  const std::string& subject = "aa") {
  return {id, {{subject, {weight}}}, {.rest = time}};
}

Strings ids_in(const Agenda& agenda) {
  Strings ids;
  for (const auto& item : agenda.items) ids.push_back(item.id);
  return ids;
}

TEST(Agenda, TakesTheDirectTestBeforeTheCheapOneAndListsWhatDoesNotFit) {
  const Agenda agenda = Agenda::of(
      {proposal("cheap", 0.2, 20s), proposal("long", 4, 20min), proposal("direct", 100, 5min)}, 1,
      10min);
  EXPECT_THAT(ids_in(agenda), ElementsAre("direct", "cheap"));
  EXPECT_THAT(agenda.left_out, ElementsAre("long"));
  EXPECT_EQ(agenda.time, 320s);
}

TEST(Agenda, TestsEachCandidateBeforeAnyOneTwice) {
  const Agenda agenda = Agenda::of(
      {proposal("a1", 30, 60s), proposal("a2", 30, 70s), proposal("b", 30, 100s, "bb")}, 1, {});
  EXPECT_THAT(ids_in(agenda), ElementsAre("a1", "b", "a2"));
}

TEST(Agenda, PaysForASharedStateOnceAndWaitsForIt) {
  std::vector proposals{proposal("a", 1, 10s), proposal("b", 1, 10s)};
  for (auto& each : proposals) each.estimate.setups[0] = {{"state", 100s}};
  EXPECT_EQ(Agenda::of(proposals, 1, {}).time, 120s);
  EXPECT_EQ(Agenda::of(proposals, 2, {}).time, 110s);
}

TEST(Agenda, KeepsWhatIsRequiredAndOneScenarioAtLeast) {
  std::vector proposals{proposal("a", 100, 1h), proposal("b", 1, 1h)};
  EXPECT_THAT(ids_in(Agenda::of(proposals, 1, 1min)), ElementsAre("a"));
  proposals[1].is_required = true;
  EXPECT_THAT(ids_in(Agenda::of(proposals, 1, 1min)), ElementsAre("b"));
}

TEST(Budget, NeedsItsUnit) {
  for (const auto* text : {"90m", "1h30m", "1.5h", "5400s", "90 min", "1H 30M"})
    EXPECT_EQ(parse_budget(text), 90min) << text;
  for (const auto* text : {"10", "m", "0s", "-1m", "10ms", "1,5h", "9999h"})
    EXPECT_THROW(parse_budget(text), InputError) << text;
}

TEST(Dependencies, TakeWhatIsThereOrElseTheFirstChoice) {
  Dependencies graph;
  for (const auto& package : Paragraph::all_in(
           "Package: a\nDepends: gone | b (>= 1) | c,\n virtual:any\n\nPackage: b\n\nPackage: c\n\n"
           "Package: d\nProvides: virtual (= 1)\nPre-Depends: a\n"))
    graph.add(package);
  EXPECT_THAT(graph.closure({"a"}), ElementsAre("a", "b", "d"));
  EXPECT_THAT(graph.closure({"a"}, {"c"}), ElementsAre("a", "c", "d"));
}

TEST(Involvement, LeavesOutAnAlternativeThatTheSetUpMakesNeedless) {
  Dependencies graph;
  for (const auto& package : Paragraph::all_in(
           "Package: fs\nDepends: closed | open\n\nPackage: closed\n\nPackage: open\n"))
    graph.add(package);
  const Candidate closed{.record = {"closed"}};
  Involvement involvement({closed}, {"debian", {}},
                          [&](const Strings& wanted, bool /*with_recommends*/) {
                            const auto names = graph.closure(wanted);
                            return Strings(names.begin(), names.end());
                          });
  const Step step = steps::install({"fs"});
  EXPECT_THAT(involvement.of(step, {}), ElementsAre("closed"));
  EXPECT_THAT(involvement.of(step, {.given = {steps::install({"open"})}}), IsEmpty());
}

TEST(Differences, LeaveOutThePackagesOwnVersion) {
  const TempDir folder;
  const auto build = [&](const std::string& version, const std::string& depends, const char* text) {
    return make_deb(folder.path(), "aa", version, "Architecture: all\nDepends: " + depends, text);
  };
  const fs::path old = build("1", "bb (= 1)", "x");
  EXPECT_THAT(differences_between(build("2", "bb (= 2)", "x"), old), IsEmpty());
  EXPECT_THAT(differences_between(build("3", "bb (= 3), cc", "y"), old),
              ElementsAre("/usr/share/aa", "DEBIAN/control"));
}

/// Its image has the package aa, and it keeps notes.
class ArchiveBackend : public FakeBackend {
 public:
  ArchiveBackend() {
    image = {"aa"};
    nodes[0].answers["dpkg-query"] = {0, "installed aa 2\n"};
  }
  std::optional<fs::path> archive_build(const std::string& /*package*/) override {
    return make_deb(home.path(), "aa", "1");
  }
  std::optional<fs::path> timings_folder() override { return home.path(); }
  std::optional<PackageVersions> offered(const Strings& packages) override {
    return contains(packages.at(0), "999") ? PackageVersions{}
                                           : PackageVersions{{packages[0], "1"}};
  }

  TempDir home;
};

class Planning : public Test {
 protected:
  static Scenario scenario(const std::string& id, const Strings& exercises = {}) {
    return {.id = id, .then = {steps::reboot()}, .exercises = exercises};
  }

  RunRequest request(std::vector<Scenario> scenarios) {
    const fs::path deb = make_deb(out.path(), "aa", "2", "Architecture: all", "changed");
    return {.scenarios = std::move(scenarios),
            .packages = {load_upload({deb}).candidates},
            .out = out / "results",
            .follows_candidates = true};
  }

  ArchiveBackend backend;
  TempDir out;
  std::unique_ptr<FILE, int (*)(FILE*)> output{std::tmpfile(), std::fclose};
  Progress progress{output.get()};
};

TEST_F(Planning, PutsFirstWhatExercisesAChangedFileAndStartsNoNode) {
  const Agenda agenda =
      preview(backend, progress,
              request({scenario("a/any"), scenario("b/name", {"*aa"}),
                       scenario("c/file", {"/usr/share/a*"}), scenario("d/other", {"/etc/*"})}));
  EXPECT_THAT(ids_in(agenda), ElementsAre("c/file", "b/name", "a/any", "d/other"));
  EXPECT_EQ(agenda.items[0].reason, "it exercises /usr/share/aa");
  EXPECT_THAT(backend.requests, IsEmpty());
  EXPECT_FALSE(fs::exists(out / "results"));
}

TEST_F(Planning, RecordsWhatTheBudgetLeftOutAndThenKnowsBetter) {
  RunRequest wanted = request({scenario("a/any"), scenario("b/name", {"aa"})});
  wanted.budget = 1min;
  wanted.shard = Shard{1, 1};
  const RunResult first = run_scenarios(backend, progress, wanted);
  EXPECT_THAT(first.scenarios, ElementsAre(Field(&ScenarioResult::id, "b/name")));
  EXPECT_THAT(read_results(wanted.out).left_out, ElementsAre("a/any"));
  EXPECT_EQ(exit_status(merge({first}), {}), ExitStatus::ok);

  EXPECT_THAT(run_scenarios(backend, progress, wanted).scenarios, SizeIs(2));
}

TEST_F(Planning, CountsOneBuildOfTheDriverWithOfedAndOneWithout) {
  Involvement involvement({}, {"debian", {}}, {});
  Estimator estimator(std::nullopt, {}, involvement);
  const auto build_after = [&](const std::string& package) {
    const Scenario flow{
        .when = {steps::install({package}), steps::install({"nvidia-kernel-dkms"})}};
    return estimator.of(flow, {}).setups[0].back().product;
  };
  EXPECT_EQ(build_after("perftest"), build_after("opensm"));
  EXPECT_NE(build_after("perftest"), build_after("mlnx-ofed-kernel-dkms"));
}

TEST_F(Planning, RunsTheArchivesSideOnlyOfWhatDidNotPass) {
  backend.nodes[0].answers["modprobe -- bad"] = {1};
  RunRequest wanted = request({scenario("a/good"), {.id = "b/bad", .then = {steps::load("bad")}}});
  wanted.policy.ab = true;
  EXPECT_EQ(exit_status(run_scenarios(backend, progress, wanted), wanted.policy), ExitStatus::ok);
  const RunResult archive = read_results(wanted.out / "archive");
  EXPECT_THAT(archive.scenarios, ElementsAre(Field(&ScenarioResult::id, "b/bad")));
  EXPECT_THAT(archive.unfinished, IsEmpty());
}

TEST_F(Planning, LeavesThePeerItsUsualDriver) {
  const Steps driver{steps::install({"bare-driver"})};
  const Scenario both{
      .id = "a/b", .given = driver, .peer = driver, .then = {steps::load("nvidia")}};
  run_scenarios(backend, progress,
                {.scenarios = variants_of({both}, {"open"}, {}), .out = out / "results"});
  EXPECT_THAT(backend.nodes[0].history, Contains(HasSubstr("nvidia-open-kernel-dkms")));
  EXPECT_THAT(backend.nodes[1].history, AllOf(Contains(HasSubstr("nvidia-kernel-dkms")),
                                              Not(Contains(HasSubstr("nvidia-open")))));
}

TEST_F(Planning, GivesAMatrixOfDriversAndKernels) {
  backend.nodes[0].answers
      ["apt-get install --no-install-recommends --allow-downgrades --yes -o Dpkg::Use-Pty=0 -- "
       "nvidia-tesla-470-kernel-dkms"] = {100};
  const Scenario loads{.id = "a/b", .then = {steps::install({"bare-driver"})}};
  const auto run = [&](const Strings& drivers, const Strings& kernels) {
    return run_scenarios(
        backend, progress,
        {.scenarios = variants_of({loads}, drivers, kernels), .out = out / "results"});
  };
  run({"current,tesla-470"}, {"6.1.0-50", "6.12.9+deb13"});
  const RunResult result = read_results(out / "results");
  EXPECT_THAT(summarise(result), EndsWith("a/b           6.1.0-50          6.12.9+deb13\n"
                                          "  current     passed            passed\n"
                                          "  tesla-470   failed: unknown   failed: unknown"));
  EXPECT_EQ(command_for("run", result, result.scenarios[0]),
            "gdrlab run a/b --driver current --kernel 6.1.0-50");
  EXPECT_THAT(backend.nodes[0].history,
              Contains("offer linux-image-6.12.9+deb13-amd64 linux-headers-6.12.9+deb13-amd64"));

  for (const auto* series : {"tesla-999", "telsa-470", "bare"})
    EXPECT_THROW(run({series}, {}), InputError) << series;
  for (const auto* kernel : {"6.999", "backport", "-o"})
    EXPECT_THROW(run({}, {kernel}), InputError) << kernel;
}

}  // namespace
}  // namespace gdrlab
