#include <random>

#include "framework/bisect/bisection.h"
#include "framework/packages/relations.h"
#include "framework/tests/fakes.h"
#include "framework/tests/packages.h"

namespace gdrlab::bisect {
namespace {

using namespace testing;

bool has_all(const Mix& mix, const Mix& part) { return std::ranges::includes(mix, part); }

TEST(Search, NamesAnyOneOfSixteenInSevenRunsWithBothEnds) {
  for (std::size_t culprit = 0; culprit < 16; ++culprit) {
    std::set<Mix> asked{{}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
    const auto judge = [&](const Mix& mix) {
      asked.insert(mix);
      return mix.contains(culprit) ? Outcome::bad : Outcome::good;
    };
    EXPECT_THAT(find_culprits(16, judge), ElementsAre(culprit));
    EXPECT_LE(asked.size(), 7) << culprit;
  }
}

TEST(SearchProperty, NamesChangesThatBreakOnlyTogetherAndPassesOverUnusableMixes) {
  std::mt19937 random(26);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 500; ++round) {
    const Mix culprits{random() % 12, random() % 12, random() % 12};
    const std::size_t picky = random() % 12;
    const std::size_t its_partner = random() % 12;
    const auto judge = [&](const Mix& mix) {
      if (mix.contains(picky) && !mix.contains(its_partner)) return Outcome::unusable;
      return has_all(mix, culprits) ? Outcome::bad : Outcome::good;
    };
    Mix expected = culprits;
    if (culprits.contains(picky)) expected.insert(its_partner);
    EXPECT_EQ(find_culprits(12, judge), expected) << round;
  }
}

Candidate package(const std::string& name, const std::string& version,
                  const std::string& more = "") {
  return {
      "",
      {name, version},
      Paragraph::all_in(fmt::format("Package: {}\nVersion: {}\n{}\n", name, version, more)).at(0)};
}

TEST(Relations, AreMetByVersionOrByWhatIsProvided) {
  const Paragraph control = package("aa", "2-1", "Provides: bb (= 5), cc").control;
  const auto is_met = [&](const std::string& text) {
    return clauses_in(text).at(0).at(0).is_met_by(control);
  };
  for (const auto* text :
       {"aa", "aa:any (= 2-1)", "aa (>= 2)", "aa (<< 3)", "aa(<=2-1)", "bb (>> 4)", "cc"})
    EXPECT_TRUE(is_met(text)) << text;
  for (const auto* text : {"a", "aa (= 2)", "aa (>> 2-1)", "aa (<< 2-1)", "bb (= 4)", "cc (>= 1)"})
    EXPECT_FALSE(is_met(text)) << text;
}

TEST(Groups, JoinWhatCanOnlyMoveTogetherAndComeAfterWhatTheyNeed) {
  const Groups groups(
      {{package("tool", "1", "Depends: lib (>= 1)"), package("tool", "2", "Depends: lib (>= 2)")},
       {package("lib", "1", "Depends: data (= 1)"), package("lib", "2", "Depends: data (= 2)")},
       {package("data", "1"), package("data", "2")},
       {package("meta", "1", "Depends: image-1"), package("meta", "2", "Depends: image-2")},
       {std::nullopt, package("image-2", "2")}});
  ASSERT_EQ(groups.size(), 3);
  EXPECT_THAT(groups.members({0}), ElementsAre(1, 2));
  EXPECT_THAT(groups.members({1}), ElementsAre(3, 4));
  EXPECT_THAT(groups.members({2}), ElementsAre(0));
  EXPECT_THAT(groups.with_needs({2}), ElementsAre(0, 1, 2));
}

/// Its node breaks if the candidates include version 2 of each of `culprits`.
class MixedBackend : public FakeBackend {
 public:
  void prepare(const UserPackages& packages) override {
    const auto is_given = [&](const std::string& name) {
      return std::ranges::any_of(packages.candidates, [&](auto& each) {
        return each.record.name == name && each.record.version == "2";
      });
    };
    for (const auto& each : packages.candidates) {
      if (each.record.version == "2") tried.insert(each.record.name);
    }
    nodes[0].answers["modprobe"].status = std::ranges::all_of(culprits, is_given) ? 1 : 0;
  }

  Strings culprits;
  std::set<std::string> tried;  ///< The packages that some run had at version 2.
};

class Bisecting : public Test {
 protected:
  Bisecting() {
    request.good.scenarios = {{"a/b", Verdict::passed}};
    request.bad.scenarios = {{.id = "a/b",
                              .verdict = Verdict::failed,
                              .steps = {{"then", "load aa", StepOutcome::broke}}}};
    for (const std::string name : {"aa", "bb", "cc", "dd"}) {
      add(request.good, name, "1");
      add(request.bad, name, name == "dd" ? "1" : "2");
    }
    request.find_file = [this](const PackageRecord& record) {
      return files.contains(record) ? std::optional(files.at(record)) : std::nullopt;
    };
  }

  void add(RunResult& run, const std::string& name, const std::string& version) {
    const PackageRecord record{name, version, name + version};
    files[record] = make_deb(folder.path(), name, version);
    run.scenarios[0].packages.insert(record);
  }

  Strings culprits() {
    const std::unique_ptr<FILE, int (*)(FILE*)> output(std::tmpfile(), std::fclose);
    Progress progress(output.get());
    Strings names;
    for (const auto& change : bisect(backend, progress, request).culprits)
      names.push_back(change.bad.record.name);
    return names;
  }

  TempDir folder;
  std::map<PackageRecord, fs::path> files;
  MixedBackend backend;
  Request request{.scenario = {.id = "a/b", .then = {steps::load("aa")}}, .out = folder / "out"};
};

TEST_F(Bisecting, NamesOnePackageOrTwo) {
  for (const Strings& planted : {Strings{"bb"}, Strings{"aa", "cc"}}) {
    backend.culprits = planted;
    EXPECT_EQ(culprits(), planted);
  }
}

TEST_F(Bisecting, ReplacesAPackageOfTheImageOnlyIfTheOthersAreNotToBlame) {
  request.bad.platform.packages.insert({"aa", "2", "aa2"});
  backend.culprits = {"cc"};
  EXPECT_THAT(culprits(), ElementsAre("cc"));
  EXPECT_THAT(backend.tried, ElementsAre("bb", "cc"));
  backend.culprits = {"aa", "cc"};
  EXPECT_THAT(culprits(), ElementsAre("aa", "cc"));
}

TEST_F(Bisecting, SaysWhichVerdictDoesNotRepeat) {
  backend.culprits = {"dd"};
  EXPECT_THAT([&] { culprits(); },
              throws_with<TestbedError>("the bad run's verdict does not repeat"));
  backend.culprits = {};
  EXPECT_THAT([&] { culprits(); },
              throws_with<TestbedError>("the good run's verdict does not repeat"));
}

TEST_F(Bisecting, NamesThePackagesThatCannotBeFound) {
  files.erase({"cc", "1", "cc1"});
  EXPECT_THAT([&] { culprits(); }, throws_with<InputError>("cc 1"));
}

TEST_F(Bisecting, RefusesRunsThatWentAlikeOrHadTheSamePackages) {
  request.bad.scenarios[0].packages = request.good.scenarios[0].packages;
  EXPECT_THAT([&] { culprits(); }, throws_with<InputError>("the same packages"));
  request.bad = request.good;
  EXPECT_THAT([&] { culprits(); }, throws_with<InputError>("passed in both runs"));
}

}  // namespace
}  // namespace gdrlab::bisect
