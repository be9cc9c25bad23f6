#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "framework/report/html/results_page.h"
#include "framework/report/json.h"
#include "framework/report/markdown.h"
#include "framework/report/output_folder.h"
#include "framework/report/results_reader.h"
#include "framework/tests/sample_run.h"

namespace gdrlab {
namespace {

using namespace testing;

RunResult run_of(const std::vector<Verdict>& verdicts) {
  RunResult run{{"vm", "bookworm", "6.1", "tcg", {{"dkms", "3.0", "abc"}}}};
  for (const Verdict verdict : verdicts)
    run.scenarios.push_back({"suite/" + name_of(verdict), verdict});
  return run;
}

TEST(ExitStatus, FollowsTheVerdicts) {
  using enum Verdict;
  const auto status = [](const std::vector<Verdict>& verdicts, const Policy& policy = {}) {
    return static_cast<int>(exit_status(run_of(verdicts), policy));
  };
  EXPECT_EQ(status({passed, reproduced, fixed, skipped}), 0);
  EXPECT_EQ(status({passed, failed}), 1);
  EXPECT_EQ(status({error, failed}), 1);
  EXPECT_EQ(status({passed, error}), 3);
  EXPECT_EQ(status({skipped}), 4);
  EXPECT_EQ(status({}), 4);
  EXPECT_EQ(status({reproduced}, {.strict = true}), 1);
  EXPECT_EQ(status({passed, skipped}, {.required = {"suite/s*"}}), 1);
}

class Reports : public Test {
 protected:
  pugi::xml_document junit(const RunResult& run, const Policy& policy = {}) {
    OutputFolder(out.path()).save(run, policy);
    pugi::xml_document document;
    EXPECT_TRUE(document.load_file((out / "junit.xml").c_str()));
    return document;
  }

  nlohmann::json json(const RunResult& run) {
    OutputFolder(out.path()).save(run, {});
    return nlohmann::json::parse(read_file(out / "results.json"));
  }

  TempDir out;
};

TEST_F(Reports, ResultsKeepTheirContract) {
  RunResult run = run_of({Verdict::reproduced});
  run.scenarios[0].duration = Seconds(141.24);
  run.scenarios[0].diagnosis.findings = {{"peermem-not-loaded"}};
  run.scenarios[0].stand_ins = {"gpu", "ofed"};
  run.scenarios[0].steps = {{"when", "reboot", StepOutcome::held}};

  const auto flat = json(run).flatten();
  const auto expected = nlohmann::json::parse(R"({
    "format": 1, "backend": "vm", "release": "bookworm", "kernel": "6.1", "accelerator": "tcg",
    "packages": [{"name": "dkms", "version": "3.0", "sha256": "abc"}],
    "scenarios": [{"id": "suite/reproduced", "verdict": "reproduced", "seconds": 141.2,
      "causes": ["peermem-not-loaded"], "stand_ins": ["gpu", "ofed"],
      "steps": [{"phase": "when", "step": "reboot", "outcome": "held"}]}]})")
                            .flatten();
  for (const auto& field : expected.items())
    EXPECT_EQ(flat.at(field.key()), field.value()) << field.key();
}

TEST_F(Reports, JunitIsRedExactlyWhereTheRunFails) {
  using enum Verdict;
  const RunResult run = run_of({passed, reproduced, fixed, failed, skipped, error});
  const auto marked = [&](const Policy& policy) {
    const auto document = junit(run, policy);
    Strings all;
    for (const auto& found : document.select_nodes("//failure|//error|//skipped")) {
      all.push_back(std::string(found.parent().attribute("name").value()) + " " +
                    found.node().name());
    }
    return all;
  };
  EXPECT_THAT(marked({}), UnorderedElementsAre("suite/failed failure", "suite/skipped skipped",
                                               "suite/error error"));
  EXPECT_THAT(marked({.strict = true}), Contains("suite/reproduced failure"));
}

TEST_F(Reports, ANodesOutputStaysText) {
  RunResult run = run_of({Verdict::failed});
  run.scenarios[0].message = "</failure><a b=\"]]>& \x01\xff";
  EXPECT_STREQ(junit(run).select_node("//failure").node().attribute("message").value(),
               "</failure><a b=\"]]>& \\x01\\xff");
  EXPECT_EQ(json(run)["scenarios"][0]["message"], "</failure><a b=\"]]>& \x01\uFFFD");
}

TEST_F(Reports, ResultsReadBackWhole) {
  OutputFolder(out.path()).save(sample_run(), {});
  const RunResult read = read_results(out.path());
  EXPECT_EQ(results_json(read), results_json(sample_run()));
  EXPECT_EQ(results_page({read}), read_file(out / "report.html"));
}

TEST_F(Reports, ResultsWithOnlyTheFirstReleasesFieldsStillOpen) {
  write_file(out / "results.json", R"({"format": 1, "backend": "vm", "release": "bookworm",
    "kernel": "6.1", "accelerator": "tcg", "packages": [],
    "scenarios": [{"id": "a/b", "verdict": "failed", "message": "why", "seconds": 1.5, "causes": [],
      "steps": [{"phase": "when", "step": "reboot", "outcome": "broke", "seconds": 1}]}]})");
  EXPECT_THAT(results_page({read_results(out.path())}),
              AllOf(HasSubstr("gdrlab run a/b"), HasSubstr("reboot"), HasSubstr("why")));
}

TEST(ReportPage, OpensALoneScenarioAndGivesItsEvidenceBeforeItsSteps) {
  RunResult run{.scenarios = {sample_failure("install/known")}};
  run.scenarios[0].verdict = Verdict::reproduced;
  run.scenarios[0].diagnosis.findings.at(0).evidence = {"an upgrade removed the driver"};
  const std::string page = report_page(run);
  EXPECT_THAT(page, HasSubstr(R"(<details class="scenario" open)"));
  EXPECT_LT(page.find("an upgrade removed the driver"), page.find("<h3>Steps"));
}

TEST(Markdown, PutsWhatFailsFirstAndKeepsTextAsText) {
  RunResult run = sample_run();
  run.scenarios[0].id = "a|b <i> [x](y)";
  run.scenarios.back().message = "```\n# heading";
  const std::string summary = markdown_summary(run, {});
  EXPECT_LT(summary.find("| upgrade/regressed | **failed**, was passed | peermem-not-loaded"),
            summary.find(R"(| a\|b \<i\> \[x\](y) | passed)"));
  EXPECT_THAT(summary, AllOf(HasSubstr(R"(a\|b)"), HasSubstr("\n      # heading\n"),
                             HasSubstr("gdrlab run upgrade/regressed --package 'my dkms.deb'")));
}

TEST_F(Reports, ANewRunClearsOnlyItsOwnOldLogs) {
  write_file(out / "a/b/node/console.log", "old");
  write_file(out / "a/b/notes.txt", "mine");
  EXPECT_EQ(OutputFolder(out.path()).logs_for("a/b"), out / "a/b");
  EXPECT_FALSE(fs::exists(out / "a/b/node/console.log"));
  EXPECT_TRUE(fs::exists(out / "a/b/notes.txt"));
}

}  // namespace
}  // namespace gdrlab
