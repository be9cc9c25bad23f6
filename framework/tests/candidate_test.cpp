#include "framework/base/digest.h"
#include "framework/report/output_folder.h"
#include "framework/report/results_reader.h"
#include "framework/runner/run.h"
#include "framework/runner/scenario_run.h"
#include "framework/runner/selection.h"
#include "framework/tests/fakes.h"
#include "framework/tests/packages.h"
#include "framework/tests/paths.h"

namespace gdrlab {
namespace {

using namespace testing;
using enum Verdict;

class Uploads : public Test {
 protected:
  std::string changes(const std::string& distribution, const Strings& more = {}) {
    std::string text = "Distribution: " + distribution + "\nChecksums-Sha256:\n";
    for (const auto& file : list_folder(folder.path())) {
      if (file.extension() == ".changes") continue;
      text += fmt::format(" {} 1 {}\n", sha256_of_file(file), file.filename().string());
    }
    for (const auto& name : more) text += fmt::format(" {} 1 {}\n", std::string(64, '0'), name);
    write_file(folder / "x.changes", text + "Files:\n");
    return folder / "x.changes";
  }

  static auto refused(const Strings& paths) {
    return [=] { load_upload(paths); };
  }

  TempDir folder;
  fs::path deb = make_deb(folder.path(), "aa", "1-1", "Architecture: amd64", random_bytes(100'000));
};

TEST_F(Uploads, PassOverWhatIsNotToBeInstalled) {
  make_deb(folder.path(), "aa-dbgsym", "1-1");
  make_deb(folder.path(), "bb", "1-1", "Architecture: i386");
  const Upload upload = load_upload({changes("bookworm-security", {"aa_1-1.dsc"}), deb});
  EXPECT_THAT(upload.candidates,
              ElementsAre(Field(&Candidate::record, FieldsAre("aa", "1-1", sha256_of_file(deb)))));
  EXPECT_THAT(upload.notes,
              ElementsAre(HasSubstr("aa-dbgsym_1-1.deb: debug"), HasSubstr("built for i386"),
                          HasSubstr("aa_1-1.dsc: source")));
  EXPECT_EQ(upload.release, "bookworm");
  EXPECT_THAT(load_upload({folder.path()}), FieldsAre(SizeIs(1), SizeIs(2), "bookworm"));
}

TEST_F(Uploads, TakeTheReleaseFromASignedChangesFileWithCrLf) {
  const std::string file = changes("unstable");
  write_file(file,
             "-----BEGIN PGP SIGNED MESSAGE-----\r\n\r\n" + join(lines(read_file(file)), "\r\n"));
  EXPECT_EQ(load_upload({file}).release, "sid");
  EXPECT_EQ(load_upload({changes("UNRELEASED")}).release, std::nullopt);
}

TEST_F(Uploads, TakeTheReleaseOfAFolderFromTheChangesFileOfItsPackages) {
  write_file(folder / "old.changes", "Distribution: bookworm\nChecksums-Sha256:\n 0 1 gone.deb\n");
  EXPECT_EQ(load_upload({folder.path()}).release, std::nullopt);
  changes("trixie");
  EXPECT_EQ(load_upload({folder.path()}).release, "trixie");
}

TEST_F(Uploads, AreRefusedByName) {
  const TempDir other;
  EXPECT_THAT(refused({make_deb(other.path(), "bb", "1", "Architecture: arm64")}),
              throws_with<InputError>("bb_1.deb is built for arm64"));
  EXPECT_THAT(refused({other.path()}), throws_with<InputError>("no binary package for amd64"));
  EXPECT_THAT(refused({deb, make_deb(other.path(), "aa", "2")}),
              throws_with<InputError>("are both aa"));
  EXPECT_THAT(refused({folder / "gone.deb"}), throws_with<InputError>("gone.deb"));
  EXPECT_THAT(refused({changes("sid", {"cc_1.deb"})}),
              throws_with<InputError>("lists cc_1.deb, which is not"));
  EXPECT_THAT(refused({changes("sid", {"../cc_1.deb"})}),
              throws_with<InputError>("malformed line"));

  const std::string listing = changes("sid");
  fs::resize_file(deb, 50'000);
  EXPECT_THAT(refused({listing}), throws_with<InputError>("aa_1-1.deb does not have the checksum"));
  EXPECT_THAT(refused({deb}), throws_with<InputError>("aa_1-1.deb is truncated"));
}

Strings chosen_for(const Strings& names) {
  Candidates candidates;
  for (const auto& name : names) candidates.push_back({.record = {name}});
  const std::map<std::string, Strings> brings{{"driver", {"firmware"}}, {"suite", {"tool"}}};
  const auto closure = [&](Strings packages, bool /*with_recommends*/) {
    for (const auto& name : Strings(packages)) {
      if (name == "ofed" && includes(names, "breaker")) throw StepFailure("unmet dependencies");
      if (brings.contains(name)) packages.push_back(brings.at(name)[0]);
    }
    packages.emplace_back("dkms");
    return packages;
  };
  const std::vector<Scenario> catalogue{{.id = "a/driver", .when = {steps::install({"driver"})}},
                                        {.id = "a/ofed",
                                         .given = {steps::install({"ofed"})},
                                         .peer = Steps{steps::install({"driver"})}}};
  Strings ids;
  Involvement involvement(candidates, {"debian", {}}, closure);
  for (const auto& each : scenarios_for(involvement, catalogue)) ids.push_back(each.id);
  return ids;
}

TEST(Selection, TakesWhatInvolvesACandidateAndInstallsTheRestOnce) {
  EXPECT_THAT(chosen_for({"firmware"}), ElementsAre("a/driver"));
  EXPECT_THAT(chosen_for({"dkms"}), ElementsAre("a/driver", "a/ofed"));
  EXPECT_THAT(chosen_for({"tool", "suite", "ofed"}), ElementsAre("a/ofed", "package/suite"));
  EXPECT_THAT(chosen_for({"breaker"}), ElementsAre("a/ofed", "package/breaker"));
}

class CandidateRun : public Test {
 protected:
  CandidateRun() { node.answers["dpkg-query"] = {0, "installed aa 1\n"}; }

  ScenarioResult run() {
    Progress progress(output.get());
    const Candidates candidates = load_upload({make_deb(logs.path(), "aa", "1")}).candidates;
    return run_scenario({backend, distribution, progress, Origin::candidate, candidates}, scenario,
                        logs.path());
  }

  FakeBackend backend;
  FakeNode& node = backend.nodes[0];
  RoleTable distribution{"debian", {}};
  TempDir logs;
  std::unique_ptr<FILE, int (*)(FILE*)> output{std::tmpfile(), std::fclose};
  Scenario scenario{.given = {steps::install({"bb"}), steps::install({"aa"})},
                    .peer = Steps{steps::install({"aa"})},
                    .then = {steps::load("aa")}};
};

TEST_F(CandidateRun, GivesTheCandidateToTheNodeAlone) {
  EXPECT_THAT(run(),
              AllOf(has_verdict(passed), Field(&ScenarioResult::candidates, ElementsAre("aa"))));
  EXPECT_THAT(backend.requests.at(0).nodes,
              ElementsAre(Field(&NodeRequest::origin, Origin::candidate),
                          Field(&NodeRequest::origin, Origin::archive)));
}

TEST_F(CandidateRun, IsAnErrorIfTheNodeHasOtherFilesOrAnotherVersion) {
  node.answers["sha256sum"] = {1, "/usr/share/aa: FAILED\n"};
  EXPECT_THAT(run(), has_verdict(error, "/usr/share/aa: FAILED"));
  node.answers["dpkg-query"] = {0, "installed aa 2\n"};
  EXPECT_THAT(run(), has_verdict(error, "aa 2, and not the candidate's 1"));
}

TEST_F(CandidateRun, AllowsAnotherVersionThatTheSetUpAskedFor) {
  scenario.given.push_back(steps::install({"aa=2"}));
  node.answers["dpkg-query"] = {0, "installed aa 2\n"};
  EXPECT_THAT(run(), AllOf(has_verdict(passed), Field(&ScenarioResult::candidates, IsEmpty())));
}

TEST_F(CandidateRun, BlamesItForASetUpStepOnlyFromWhereItComesIn) {
  node.answers["-- aa"] = {100};
  EXPECT_THAT(run(), has_verdict(failed, "with the candidate aa, the set-up did not hold"));
  node.answers["-- bb"] = {100};
  EXPECT_THAT(run(), has_verdict(error, "the set-up did not hold"));
  node.answers.clear();
  backend.nodes[1].answers["-- aa"] = {100};
  EXPECT_THAT(run(), has_verdict(error, "the set-up did not hold"));
}

TEST_F(CandidateRun, TakesOtherScenariosAndCandidatesAtEachCall) {
  Progress progress(output.get());
  node.answers["dpkg-query"] = {0, "installed aa 1\ninstalled bb 1\n"};
  const auto run_with = [&](const std::string& name) {
    const Scenario own{
        .id = "test/" + name, .when = {steps::install({name})}, .then = {steps::load(name)}};
    const Candidates candidates = load_upload({make_deb(logs.path(), name, "1")}).candidates;
    return run_scenarios(backend, progress, {{own}, {candidates}, logs / ("out-" + name)});
  };
  for (const std::string name : {"aa", "bb"}) {
    EXPECT_THAT(run_with(name).scenarios,
                ElementsAre(AllOf(has_verdict(passed),
                                  Field(&ScenarioResult::candidates, ElementsAre(name)))));
    EXPECT_EQ(backend.preparations.back().candidates.at(0).record.name, name);
    EXPECT_EQ(read_results(logs / ("out-" + name)).scenarios.at(0).id, "test/" + name);
  }
}

TEST_F(CandidateRun, ReplacesAPackageOfTheImageFirst) {
  backend.image = {"aa"};
  node.answers["${Conffiles}"] = {0, " /etc/kept 00\n /etc/left behind 00 obsolete\n"};
  EXPECT_THAT(run(), has_verdict(passed));
  Strings changes = node.history;
  std::erase_if(changes, [](const auto& line) {
    return !line.starts_with("apt-get") && !line.starts_with("rm ");
  });
  EXPECT_THAT(changes, ElementsAre(AllOf(HasSubstr("--reinstall"), EndsWith("aa=1")),
                                   "rm -f /etc/left behind", EndsWith("bb"), EndsWith("aa")));
}

TEST(Baseline, FailsTheRunOnlyWhenAVerdictIsWorse) {
  const auto fails = [](Verdict before, Verdict after, bool ab = false) {
    return fails_run({.verdict = after, .baseline = before}, {.ab = ab});
  };
  EXPECT_TRUE(fails(passed, reproduced));
  EXPECT_TRUE(fails(fixed, reproduced));
  EXPECT_TRUE(fails(reproduced, skipped));
  EXPECT_FALSE(fails(fixed, passed));
  EXPECT_FALSE(fails(failed, skipped));
  EXPECT_FALSE(fails(error, reproduced));
  EXPECT_TRUE(fails(failed, failed));
  EXPECT_FALSE(fails(failed, failed, true));
  EXPECT_TRUE(fails(error, failed, true));
}

TEST(Baseline, SuspectsTheTestbedOfAFixThatNoPackageMade) {
  const ScenarioResult earlier{
      .id = "a/b", .verdict = reproduced, .packages = {{"aa", "1", "00"}, {"cure"}}};
  ScenarioResult same{.id = "a/b", .verdict = fixed, .packages = {{"aa", "1", "00"}}};
  ScenarioResult rebuilt{.id = "a/b", .verdict = fixed, .packages = {{"aa", "1", "11"}}};
  ScenarioResult real = same;
  real.nodes = {"dgx001"};
  relate(real, earlier, true);
  EXPECT_THAT(real, has_verdict(fixed));
  relate(same, earlier, true);
  relate(rebuilt, earlier, true);
  EXPECT_THAT(same, has_verdict(error, "no package changed"));
  EXPECT_THAT(rebuilt, has_verdict(fixed));
}

TEST(ExitStatus, IsAnErrorWhenNoCandidateWasInstalled) {
  RunResult run{.scenarios = {{.verdict = passed}}, .candidates = {{"aa"}}};
  EXPECT_EQ(exit_status(run, {}), ExitStatus::testbed_error);
  run.scenarios[0].candidates = {"aa"};
  EXPECT_EQ(exit_status(run, {}), ExitStatus::ok);
}

TEST(Compare, ShowsRegressionsFixesPackagesAndWhereRunsPart) {
  using enum StepOutcome;
  const TempDir folder;
  OutputFolder(folder / "a")
      .save({.platform = {.packages = {{"dkms", "3.0", "00"}}},
             .scenarios = {{.id = "s/cured", .verdict = reproduced},
                           {.id = "s/hurt",
                            .verdict = passed,
                            .steps = {{"given", "install", held}, {"then", "load", held}},
                            .packages = {{"aa", "1", "11111111ff"}}},
                           {.id = "s/old", .verdict = passed}}},
            {});
  OutputFolder(folder / "b")
      .save({.platform = {.packages = {{"dkms", "3.1", "00"}}},
             .scenarios = {{.id = "s/cured", .verdict = fixed},
                           {.id = "s/hurt",
                            .verdict = failed,
                            .message = "not found",
                            .steps = {{"given", "install", cached}, {"then", "load", broke}},
                            .packages = {{"aa", "1", "22222222ff"}}}}},
            {});
  EXPECT_THAT(run_on_host({{gdrlab_program(), "compare", "a", "b/results.json"}}, folder.path()),
              FieldsAre(1,
                        "regressed   s/hurt: passed -> failed\n"
                        "  they part at  then: load, which held\n"
                        "  against       then: load, which broke\n"
                        "  not found\n"
                        "improved    s/cured: reproduced -> fixed\n"
                        "removed     s/old: passed -> not run\n\n"
                        "Packages that differ:\n"
                        "  aa: 1 (11111111) -> 1 (22222222)\n"
                        "  dkms: 3.0 -> 3.1\n\n"
                        "1 regressed, 1 improved, 1 removed\n",
                        "", _, _));
  EXPECT_THAT(run_on_host({{gdrlab_program(), "compare", "--json", "a", "a"}}, folder.path()),
              FieldsAre(0, HasSubstr(R"("trend": "same")"), "", _, _));
}

TEST(Compare, RefusesWhatIsNoResultsFile) {
  const TempDir folder;
  for (const auto& [text, reason] : std::map<std::string, std::string>{
           {"{\n\"format\": 1,", "line 2"},
           {"[]", "not a results.json"},
           {R"({"format": 2, "scenarios": []})", "Upgrade gdrlab"},
           {R"({"format": 1, "scenarios": [{"id": "a"}]})", "'verdict' not found"},
           {R"({"format": 1, "scenarios": [{"id": "a", "verdict": "ok"}]})",
            "'ok' is no verdict"}}) {
    write_file(folder / "results.json", text);
    EXPECT_THAT([&] { read_results(folder.path()); }, throws_with<InputError>(reason));
  }
}

}  // namespace
}  // namespace gdrlab
