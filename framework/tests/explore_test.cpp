#include <csignal>
#include <nlohmann/json.hpp>
#include <random>

#include "framework/base/interrupt.h"
#include "framework/base/resources.h"
#include "framework/explore/explorer.h"
#include "framework/explore/find_text.h"
#include "framework/explore/known_find.h"
#include "framework/explore/run.h"
#include "framework/explore/symptom.h"
#include "framework/runner/context.h"
#include "framework/scenario/flow.h"
#include "framework/tests/fakes.h"

namespace gdrlab::explore {
namespace {

using namespace testing;

Coverage after(Routes& routes, int count) {
  for (int i = 0; i < count; ++i) routes.note(routes.next().value(), std::nullopt);
  return routes.coverage();
}

TEST(RouteOrder, CoversEachPairOfSixInTwoRoutesAndEachTripleInTwelve) {
  Routes routes(6);
  EXPECT_THAT(after(routes, 2).pairs, FieldsAre(30, 30));
  EXPECT_THAT(after(routes, 10).triples, FieldsAre(120, 120));
  EXPECT_THAT(after(routes, 708).routes, FieldsAre(720, 720));
  EXPECT_EQ(routes.next(), std::nullopt);
}

TEST(RouteOrder, OffersNoRouteThatBeginsAsOneThatEndedEarly) {
  Routes routes(4);
  routes.note({2, 1, 0, 3}, 1);
  EXPECT_THAT(routes.coverage().routes, FieldsAre(2, 24));
  EXPECT_THAT(routes.coverage().pairs, FieldsAre(1, 12));
  for (auto route = routes.next(); route; route = routes.next()) {
    EXPECT_THAT(*route, Not(ElementsAre(2, 1, _, _)));
    routes.note(*route, std::nullopt);
  }
}

/// A world that is a function from routes to trials.
class Model : public RouteRunner {
 public:
  explicit Model(std::function<Trial(const Route&)> world) : world_(std::move(world)) {}

  Trial run(const Route& route, bool with_then) override {
    EXPECT_TRUE(runs.emplace(route, with_then).second) << "a trial was run twice";
    return world_(route);
  }
  void confirm(Find& find) override { find.is_confirmed = true; }
  void save(const Exploration& exploration) override { routes_ = exploration.tried.size(); }
  [[nodiscard]] bool has_time() const override { return routes_ < most_routes; }

  std::set<std::pair<Route, bool>> runs;
  std::size_t most_routes = 1000;

 private:
  std::function<Trial(const Route&)> world_;
  std::size_t routes_ = 0;
};

std::size_t place_of(std::size_t action, const Route& route) {
  return static_cast<std::size_t>(std::ranges::find(route, action) - route.begin());
}

TEST(ExplorerProperty, ShrinksAnyPlantedOrderToItself) {
  std::mt19937 random(26);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 60; ++round) {
    Route planted{0, 1, 2, 3, 4};
    std::ranges::shuffle(planted, random);
    planted.resize(2 + random() % 2);
    const bool breaks_then = round % 2 == 0;
    Model model([&](const Route& route) {
      if (!follows(route, planted)) return Trial{};
      if (breaks_then) return Trial{.fault = Fault{.part = 5, .symptom = "x"}};
      return Trial{place_of(planted.back(), route), "",
                   Fault{.part = planted.back(), .symptom = "x"}};
    });
    model.most_routes = 14;
    EXPECT_THAT(explore(5, model).finds, ElementsAre(Field(&Find::route, planted))) << round;
  }
}

TEST(Explorer, KeepsAnActionWhoseAbsenceBreaksThenInTheSameWay) {
  Model model([](const Route& route) {
    return follows(route, {1, 0}) ? Trial{} : Trial{.fault = Fault{.part = 3}};
  });
  EXPECT_THAT(explore(3, model).finds, ElementsAre(AllOf(Field(&Find::route, Route{0, 1}),
                                                         Field(&Find::witness, Route{1, 0}))));
}

TEST(Explorer, LooksForAnOrderThatWorksIfNoWholeRouteDid) {
  // Action 2 does what action 0 does, as a package that depends on another.
  Model model([](const Route& route) {
    const bool is_faulty = follows(route, {0, 1}) || follows(route, {2, 1});
    return is_faulty ? Trial{.fault = Fault{.part = 3}} : Trial{};
  });
  model.most_routes = 2;
  EXPECT_THAT(explore(3, model).finds, ElementsAre(AllOf(Field(&Find::route, Route{0, 1}),
                                                         Field(&Find::witness, Route{1, 0}))));
}

TEST(Explorer, FindsAFindingThatOnlyOneOfTwoRoutesWithTheSamePackagesHas) {
  const auto world = [](bool same_packages) {
    return [=](const Route& route) {
      const bool is_faulty = follows(route, {2, 0});
      const Strings findings = is_faulty ? Strings{"stale-initramfs"} : Strings{};
      return Trial{.packages = same_packages || !is_faulty ? "a" : "b",
                   .findings = findings,
                   .not_ruled_out = findings};
    };
  };
  Model same(world(true));
  EXPECT_THAT(explore(3, same).finds, ElementsAre(Field(&Find::route, Route{2, 0})));
  Model other(world(false));
  EXPECT_THAT(explore(3, other).finds, IsEmpty());
}

TEST(Explorer, TakesAConflictInBothOrdersForOneFindAndARefusalForNone) {
  Model model([](const Route& route) {
    if (route.at(0) == 2) return Trial{0, "apt refuses"};
    const std::size_t later = std::max(place_of(0, route), place_of(1, route));
    if (later == route.size()) return Trial{};
    return Trial{later, "",
                 Fault{.part = route[later], .symptom = "x", .cause = "package-conflict"}};
  });
  EXPECT_THAT(explore(3, model).finds, ElementsAre(Field(&Find::route, Route{0, 1})));
}

TEST(Symptom, IsTheFirstComplaintWithoutWhatVaries) {
  EXPECT_EQ(symptom_in("Unpacking libgpg-error0 ...\nmodprobe: ERROR: could not insert 'x': "
                       "Invalid argument\nmodprobe: ERROR: a.c:1047"),
            "modprobe: ERROR: could not insert 'x': Invalid argument");
  EXPECT_EQ(symptom_in("Error! Bad return status for module build on kernel: 6.1.0-50 (x86_64)"),
            "Error! Bad return status for module build on kernel:");
  EXPECT_EQ(symptom_in("dpkg: error processing archive /tmp/a-X/b.deb (--unpack):\n trying to "
                       "overwrite '/a', which is also in package c 1.0"),
            "trying to overwrite '/a', which is also in package c");
  EXPECT_EQ(symptom_in("Building module(s)...(bad exit status: 2)\nFailed command:\nmake modules\n"
                       "Error! Bad return status for module build on kernel: 6.12.1 (x86_64)"),
            "Error! Bad return status for module build on kernel:");
  EXPECT_EQ(symptom_in("Setting up b\nthe index is stale\n"), "the index is stale");
  EXPECT_EQ(symptom_in(""), "");
}

/// Each testbed starts with no package. Installing `late` after `early` breaks, and apt refuses
/// `picky` without `late`.
class PlantedBackend : public FakeBackend {
 public:
  std::unique_ptr<Testbed> acquire(const TestbedRequest& request) override {
    if (acquisitions_left-- == 0) throw Interrupted{SIGINT};
    FakeNode& node = nodes[0];
    node.history.clear();
    node.before_run = [this, &node](const std::string& line) {
      const auto was_asked = [&](const std::string& name) {
        return includes(node.history, "offer " + name);
      };
      const bool breaks = is_planted && line.starts_with("apt-get") && line.ends_with(" late") &&
                          was_asked("early");
      node.answers["apt-get"] =
          breaks ? CommandResult{100, "", "late: cannot read the index of early\n"}
                 : CommandResult{};
      if (line.ends_with(" picky") && !was_asked("late"))
        node.answers["apt-get"] = {100, "", "E: Unable to correct problems\n"};
    };
    return FakeBackend::acquire(request);
  }

  bool is_planted = true;
  int acquisitions_left = 1000;
};

class Plans : public Test {
 protected:
  Plan load(const std::string& text) {
    write_file(folder / "plan.yaml", "summary: x\n" + text);
    return Plan::load(folder / "plan.yaml");
  }

  Exploration run() {
    const std::unique_ptr<FILE, int (*)(FILE*)> output(std::tmpfile(), std::fclose);
    Progress progress(output.get());
    return run_plan(backend, progress,
                    {.plan = load("actions: [install: late, install: other, install: early, "
                                  "install: picky]\nthen: [reboot]"),
                     .out = out});
  }

  TempDir folder;
  fs::path out = folder / "out";
  PlantedBackend backend;
};

TEST_F(Plans, AFindIsAFlowThatDeclaresItsBreakageAndABugReport) {
  ASSERT_THAT(run().finds, ElementsAre(AllOf(Field(&Find::route, Route{2, 0}),
                                             Field(&Find::is_confirmed, true))));
  const auto index = nlohmann::json::parse(read_file(out / "explore.json"));
  EXPECT_EQ(index["routes_possible"], 24);
  EXPECT_EQ(index["routes_settled"], 24);
  const Scenario flow = load_flow(out / index["finds"][0]["flow"], "found/a");
  EXPECT_THAT(flow.when, ElementsAre(Field(&Step::description, "install early"),
                                     Field(&Step::description, "install late")));
  EXPECT_THAT(
      flow.known_breakage,
      Optional(AllOf(Field(&KnownBreakage::at, 1),
                     Field(&KnownBreakage::symptom, "late: cannot read the index of early"))));
  EXPECT_THAT(read_file(out / index["finds"][0]["bug_report"]),
              HasSubstr("    apt-get install --no-install-recommends early\n    apt-get install "
                        "--no-install-recommends late\n"));
  EXPECT_THAT(read_file(out / "report.html"), HasSubstr("refused"));
}

TEST_F(Plans, ABugReportHasTheNodesOwnVersionsAndShowsTheSymptom) {
  const Plan plan = load(
      "given: [boot-kernel: [kernel/previous], install: [driver/release]]\n"
      "actions: [install: [ofed/vendor-next], upgrade]");
  const Start start{
      .kernel = "6.1.0-47-amd64",
      .packages = {
          {"bash", "5"}, {"libcuda1", "535.1-1"}, {"nvidia-fabricmanager-535", "535.1-1"}}};
  RunResult run{.platform = {"vm", "bookworm"}};
  run.scenarios = {
      {.steps = {{.phase = "peer", .packages = {{"libcuda1", "", "535.2-1"}}},
                 {.phase = "when", .packages = {{"mlnx-ofed-kernel-dkms", "", "24.10"}}}}}};
  const Find find{.fault = {.part = 1, .symptom = "no room"},
                  .route = {0, 1},
                  .output = "there is no room\n" + join(Strings(40, "aftermath"), "\n")};
  EXPECT_THAT(bug_report_of(find, plan, roles_for(backend, {}), start, run),
              AllOf(HasSubstr("kernel is 6.1.0-47-amd64, with its headers, as root:\n\n"
                              "    apt-get -t bookworm install"),
                    HasSubstr(" libcuda1 nvidia-fabricmanager-535=535.1-1\n"),
                    HasSubstr(" mlnx-ofed-kernel-dkms=24.10 "), HasSubstr("    there is no room\n"),
                    HasSubstr("    libcuda1 535.1-1\n"), Not(HasSubstr("bash"))));
}

TEST_F(Plans, ABugReportSaysWhereToGetThePackagesThatWereStandIns) {
  const Plan plan = load("actions: [install: [ofed]]");
  RunResult run{.platform = {"vm", "bookworm"}};
  run.scenarios = {{.stand_ins = {"gpu", "ofed"}}};
  EXPECT_THAT(bug_report_of({.route = {0}}, plan, roles_for(backend, {}), {}, run),
              AllOf(HasSubstr("NVIDIA's DOCA repository"), Not(HasSubstr("Fabric manager"))));
}

TEST_F(Plans, ABugReportQuotesTheEvidenceForItsCause) {
  const Plan plan = load("actions: [install: [driver]]");
  RunResult run{.platform = {"vm", "bookworm"}, .scenarios = {{}}};
  run.scenarios[0].diagnosis.findings = {
      {.cause = "nouveau-bound", .evidence = {"nouveau has the GPU"}},
      {.cause = "dkms-build-failed", .evidence = {"a.c:1: error: too few arguments"}}};
  const Find find{.fault = {.cause = "dkms-build-failed"}, .route = {0}};
  EXPECT_THAT(bug_report_of(find, plan, roles_for(backend, {}), {}, run),
              AllOf(HasSubstr("    a.c:1: error: too few arguments\n"), Not(HasSubstr("nouveau"))));
}

TEST_F(Plans, AFindIsKnownOnlyFromAScenarioThatBreaksAtTheSameStepOnThisRelease) {
  std::vector<Scenario> catalogue;
  for (const std::string name :
       {"install/doca-ibutils-conflict", "install/peermem-after-ofed", "upgrade/kernel-too-new",
        "install/legacy-peermem-deb", "upgrade/ofed-under-peermem"})
    catalogue.push_back(load_flow(data_path("suites/" + name + ".yaml"), name));
  const Plan plan = load(
      "actions: [install: [kernel], install: [driver], install: [ofed]]\n"
      "then: [load: nvidia-peermem, load: rpcrdma]");
  const auto known_as = [&](const Find& find, const std::string& release = "trixie") {
    return scenario_declaring(find, plan, catalogue, roles_for(backend, {}), release);
  };

  const auto build_fails_in = [](std::size_t action) {
    return Find{.fault = {.part = action, .cause = "dkms-build-failed"},
                .output = "Error! Bad return status for module build"};
  };
  EXPECT_EQ(known_as(build_fails_in(0)), "upgrade/kernel-too-new");
  EXPECT_EQ(known_as(build_fails_in(0), "bookworm"), "");
  EXPECT_EQ(known_as(build_fails_in(1)), "");
  EXPECT_EQ(known_as({.fault = {.part = 1, .cause = "package-conflict"},
                      .output = "trying to overwrite '/a'"}),
            "");

  const auto load_fails_at = [](std::size_t step) {
    return Find{.fault = {.part = 3, .step = step, .cause = "module-symbol-mismatch"},
                .output = "Invalid argument"};
  };
  EXPECT_EQ(known_as(load_fails_at(0)), "upgrade/ofed-under-peermem");
  EXPECT_EQ(known_as(load_fails_at(1)), "");

  const Fault finding{.kind = Fault::Kind::finding, .cause = "peermem-built-without-ofed"};
  EXPECT_EQ(known_as({.fault = finding, .route = {1, 2}}), "install/peermem-after-ofed");
  EXPECT_EQ(known_as({.fault = finding, .route = {2, 0}}), "");
}

TEST_F(Plans, TheSamePlanWithoutTheFaultGivesNoFind) {
  backend.is_planted = false;
  const Exploration exploration = run();
  EXPECT_THAT(exploration.finds, IsEmpty());
  EXPECT_TRUE(exploration.is_complete);
}

TEST_F(Plans, AnExplorationGoesOnWhereItWasInterruptedAndAFinishedOneStartsAnew) {
  run();
  const std::size_t whole = std::exchange(backend.requests, {}).size();
  backend.acquisitions_left = 12;
  EXPECT_THROW(run(), Interrupted);
  backend.acquisitions_left = 1000;
  EXPECT_THAT(run().finds, SizeIs(1));
  // Only the starting state, and the trial that was under way, are taken twice.
  EXPECT_THAT(backend.requests.size(), AllOf(Ge(whole + 1), Le(whole + 2)));
}

TEST_F(Plans, AnEditedFindAndAForeignFolderAreKept) {
  const fs::path flow = out / "found" / (run().finds.at(0).name + ".yaml");
  append_file(flow, "# mine\n");
  EXPECT_THAT([&] { run(); }, throws_with<InputError>(flow.string()));
  out = folder / "other";
  write_file(out / "logs/mine", "");
  EXPECT_THAT([&] { run(); }, throws_with<InputError>("not of an exploration"));
  EXPECT_TRUE(fs::exists(flow) && fs::exists(out / "logs/mine"));
}

TEST_F(Plans, ThoseThatShipLoadAndABadOneIsRefusedWithItsLine) {
  for (const auto& file : list_folder(data_path("framework/explore/plans")))
    EXPECT_GE(Plan::load(file.stem()).action_count(), 3);
  const auto refuses = [&](const std::string& text, const std::string& reason) {
    EXPECT_THAT([&] { load(text); }, throws_with<InputError>(reason));
  };
  refuses("action: [reboot]", "plan.yaml:2: unknown key 'action'. Did you mean 'actions'?");
  refuses("actions: []", "plan.yaml:2: a plan needs at least one action");
  refuses("actions:\n" + join(Strings(9, "  - reboot\n"), ""),
          "plan.yaml:11: a plan has at most 8 actions");
  refuses("actions:\n  - instal: [a]", "plan.yaml:3");
  refuses("actions: [reboot]\nthen: [gpudirect: works]",
          "plan.yaml:3: this step needs a second node");
}

}  // namespace
}  // namespace gdrlab::explore
