#include "framework/base/resources.h"
#include "framework/packages/apt/apt.h"
#include "framework/scenario/catalogue.h"
#include "framework/scenario/flow.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;

Scenario flow(const std::string& text) {
  const TempDir folder;
  write_file(folder / "flow.yaml", text);
  return load_flow(folder / "flow.yaml", "test/flow");
}

Strings descriptions(const Steps& steps) {
  Strings all;
  for (const auto& step : steps) all.push_back(step.description);
  return all;
}

RoleTable debian() { return RoleTable::load(data_path("framework/packages/roles/debian.yaml")); }

TEST(Flow, ReadsEveryPart) {
  const Scenario scenario = flow(R"(
summary: It works
tags: smoke
requires: [nvswitch]
peer: healthy
given:
  - {install: [driver, vim], recommends: true}
when:
  - reboot
  - {run: "true", id: mine, timeout: 5}
then:
  - gpudirect: works
known_breakage:
  at: gpudirect
  symptom: Bad address
  cause: peermem-not-loaded
  remedy: [load: nvidia-peermem]
  resume: mine
)");
  EXPECT_THAT(scenario.tags, ElementsAre("smoke"));
  EXPECT_THAT(descriptions(scenario.given), ElementsAre("install driver, vim with recommends"));
  EXPECT_EQ(descriptions(scenario.peer.value()), descriptions(steps::healthy()));
  EXPECT_THAT(descriptions(scenario.when), ElementsAre("reboot", "run true"));
  EXPECT_EQ(scenario.known_breakage.value().at, 2);
  EXPECT_EQ(scenario.known_breakage->resume, 1);
  EXPECT_THAT(needs_of(scenario), UnorderedElementsAre(Permission::destructive, Permission::reboot,
                                                       Trait::two_nodes, Trait::nvswitch));
}

TEST(Flow, ReadsTheSameWithABomAndCrLf) {
  const Scenario scenario =
      flow("\xef\xbb\xbfsummary: Größe\r\nthen:\r\n  - run: |\r\n      a\r\n      b\r\n");
  EXPECT_EQ(scenario.summary, "Größe");
  EXPECT_EQ(scenario.then.at(0).script, "a\nb\n");
}

TEST(Flow, ReadsUtf16AndBareCarriageReturns) {
  std::string utf16 = "\xff\xfe";
  for (const char letter : std::string("summary: x\rthen: [reboot]\r")) utf16 += {letter, '\0'};
  EXPECT_THAT(descriptions(flow(utf16).then), ElementsAre("reboot"));
}

TEST(Flow, NamesAnInvisibleCauseOfMalformedYaml) {
  EXPECT_THAT([] { flow("summary:\u00a0x\nthen: [reboot]"); },
              throws_with<InputError>("no-break spaces"));
  EXPECT_THAT([] { flow("summary: x\nthen:\n\t- reboot"); }, throws_with<InputError>("not tabs"));
}

struct BadFlow {
  const char* name;
  const char* text;
  const char* message;
};

std::ostream& operator<<(std::ostream& stream, const BadFlow& bad) { return stream << bad.name; }

class RefusedFlow : public TestWithParam<BadFlow> {};

TEST_P(RefusedFlow, NamesTheLineAndTheCause) {
  EXPECT_THAT([] { flow(std::string("summary: x\n") + GetParam().text); },
              throws_with<InputError>(std::string("flow.yaml:") + GetParam().message));
}

INSTANTIATE_TEST_SUITE_P(
    Flow, RefusedFlow,
    Values(
        BadFlow{"Malformed", "then: [reboot\nwhen: ]]", "3: malformed YAML"},
        BadFlow{"StrayComma", "then: [reboot]\n---\n, x", "4: malformed YAML: stray punctuation"},
        BadFlow{"MistypedKey", "thne: [reboot]", "2: unknown key 'thne'. Did you mean 'then'?"},
        BadFlow{"MistypedStep", "then:\n- instal: x",
                "3: unknown step 'instal'. Did you mean 'install'?"},
        BadFlow{"RepeatedKey", "then: [reboot]\nthen: [reboot]", "3: 'then' is given twice"},
        BadFlow{"SecondDocument", "then: [reboot]\n---\nsummary: y", "4: a second YAML document"},
        BadFlow{"NoExpectation", "then: []", "2: a flow must expect something"},
        BadFlow{"MissingValue", "then:\n- load:\n- reboot", "3: a value is missing"},
        BadFlow{"TwoVerbs", "then:\n- load: a\n  unload: b", "4: unknown key 'unload'"},
        BadFlow{"LostNegation", "then:\n- run: ! grep x y",
                "3: text that starts with '!' must be quoted"},
        BadFlow{"OptionAsPackage", "then:\n- install: [--purge]",
                "3: '--purge' is no role or package"},
        BadFlow{"UnknownSource", "then:\n- install: [driver/previus]",
                "3: unknown source 'previus'. Did you mean 'previous'?"},
        BadFlow{"TwoSources", "then:\n- install: [aa/vendor, bb/backports]",
                "3: one step can name only one source"},
        BadFlow{"UnknownUpgrade", "then:\n- upgrade: trixie", "3: unknown source 'trixie'"},
        BadFlow{"BadSize", "then:\n- register: 1 MB", "3: a size is a number and K, M or G"},
        BadFlow{"NoPeer", "then:\n- gpudirect: works", "3: this step needs a second node"},
        BadFlow{"AmbiguousStep", "then: [reboot, reboot]\nknown_breakage: {at: reboot}",
                "3: several steps are called 'reboot'"},
        BadFlow{"EmptySymptom", "then: [reboot]\nknown_breakage: {at: reboot, symptom: ''}",
                "3: this must not be empty"},
        BadFlow{"UnknownCause",
                "then: [reboot]\nknown_breakage: {at: reboot, symptom: s, cause: link-dwn}",
                "3: unknown cause 'link-dwn'. Did you mean 'link-down'?"},
        BadFlow{"TwoCures",
                "then: [reboot]\nknown_breakage: {at: reboot, symptom: s, remedy: [], instead: []}",
                "3: give either 'remedy' or 'instead'"},
        BadFlow{
            "ResumeSkipsTheBreak",
            "then: [load: a, reboot]\n"
            "known_breakage: {at: load, symptom: s, cause: link-down, remedy: [], resume: reboot}",
            "3: this would skip the step that broke"}));

TEST(RoleTable, ReplacesRolesAndLeavesPackages) {
  EXPECT_THAT(debian().packages({"vim", "ofed"}),
              ElementsAre("vim", "mlnx-ofed-kernel-dkms", "mlnx-ofed-kernel-utils"));
}

TEST(PlannedVersions, AreThoseThatAptWouldInstall) {
  EXPECT_THAT(planned_versions("Remv old [1]\n"
                               "Inst dkms (3.0.10-8 Debian:12/stable [all])\n"
                               "Inst libc6:i386 [2.36-8] (2.36-9 Debian:12/stable [i386]) []\n"
                               "Conf other (2 Debian:12/stable [all])\n"),
              ElementsAre(Pair("dkms", "3.0.10-8"), Pair("libc6:i386", "2.36-9")));
}

TEST(RoleTable, GivesARolesSourceToThosePackagesThatHaveNone) {
  const RoleTable table("x", {{"role", {{"a", "b/matching"}}}});
  EXPECT_THAT(table.packages({"role/previous", "c/vendor"}),
              ElementsAre("a/previous", "b/matching", "c/vendor"));
  EXPECT_EQ(table.expand("apt ${role.packages}", {}), "apt a 'b*'");
}

TEST(RoleTable, EveryTableHasTheRolesOfEveryScenario) {
  for (const auto& file : list_folder(data_path("framework/packages/roles"))) {
    for (const auto& scenario : load_catalogue({data_path("suites")})) {
      EXPECT_NO_THROW(check_variables(scenario, RoleTable::load(file))) << file << scenario.id;
    }
  }
}

TEST(Flow, ExtendsTheHealthyStateAndUpgrades) {
  const Scenario scenario = flow(
      "summary: x\ngiven: [healthy, reboot]\nthen: [upgrade, upgrade: next-release, register: 2G]");
  EXPECT_THAT(scenario.given, SizeIs(steps::healthy().size() + 1));
  EXPECT_THAT(scenario.then.at(0).packages, ElementsAre("*"));
  EXPECT_THAT(scenario.then.at(1).packages, ElementsAre("*/next-release"));
  EXPECT_THAT(scenario.then.at(2).description, HasSubstr("2.0 GiB"));
}

TEST(RoleTable, QuotesItsVariablesAndLeavesTheShells) {
  const auto resolve = [](const std::string& module) { return module + "/1; x"; };
  EXPECT_EQ(debian().expand("a ${driver.dkms} ${HOME} ${f%.ko}", resolve),
            "a 'nvidia-current/1; x' ${HOME} ${f%.ko}");
}

TEST(RoleTable, RefusesAnUnknownVariableBeforeAnythingRuns) {
  EXPECT_THAT(
      [] { check_variables(flow("summary: x\nthen:\n- run: echo ${drivr.dkms}"), debian()); },
      throws_with<InputError>("flow.yaml:3: unknown variable ${drivr.dkms}"));
}

TEST(Steps, InstallOffersThePackagesAndLeavesRecommendsOut) {
  FakeNode node;
  const RoleTable distribution = debian();
  const Capabilities none;
  StepContext context{node, nullptr, node.apt, distribution, none};
  perform(steps::install({"vim"}), context);
  EXPECT_THAT(
      node.history,
      ElementsAre("offer vim", MatchesRegex("apt-get install .*--no-install-recommends.* -- vim")));
}

Strings command_lines(const std::string& step) {
  const FakeNode node;
  Strings all;
  for (const auto& command :
       commands_of(flow("summary: x\nthen:\n- " + step).then.at(0), node.apt, debian()))
    all.push_back(shell_join(command.argv));
  return all;
}

TEST(Steps, TellTheirCommandsWithoutANode) {
  EXPECT_THAT(command_lines("{install: ofed, moves: ofed}"),
              ElementsAre(EndsWith("-- mlnx-ofed-kernel-dkms mlnx-ofed-kernel-utils")));
  EXPECT_THAT(command_lines("{fails: {load: a}, symptom: b}"), ElementsAre("modprobe -- a"));
  EXPECT_THAT(command_lines("load-at-boot: a, b"),
              ElementsAre(EndsWith("/etc/modules-load.d/a.conf a b")));
  EXPECT_THAT(command_lines("{initramfs: update, add: nvme}"),
              ElementsAre(EndsWith("/etc/initramfs-tools/modules nvme"), "update-initramfs -u"));
  EXPECT_THAT(command_lines("kernel-parameters: [a=1, b]"),
              ElementsAre(_, HasSubstr("$GRUB_CMDLINE_LINUX a=1 b"), "update-grub"));
  EXPECT_THAT(command_lines("diagnosis: link-down"), IsEmpty());
  for (const std::string step : {"kernel-parameters: a=$(id)", "load-at-boot: ../a",
                                 "load-at-boot: []", "{initramfs: update, add: -a}"})
    EXPECT_THAT([&] { command_lines(step); }, throws_with<InputError>("flow.yaml:3: "));
}

TEST(Steps, HaveKeysThatFollowWhatTheyDoAndNotWhatTheyAreCalled) {
  const Step install = steps::install({"ofed"});
  Step renamed = install;
  renamed.description = renamed.name = "something else";
  EXPECT_EQ(key_of(renamed), key_of(install));
  EXPECT_EQ(key_of(steps::healthy().at(0)), key_of(install));

  std::set<std::string> keys;
  for (const Step& step :
       {install, steps::install({"ofed"}, true), steps::install({"ofed", "a"}),
        steps::fetch({"ofed"}), steps::moving(install, {"ofed"}), steps::fails(install, "a"),
        steps::fails(install, "b"), steps::upgrade(), steps::upgrade("security")})
    EXPECT_TRUE(keys.insert(key_of(step)).second) << step.description;
}

class Catalogue : public Test {
 protected:
  Catalogue() {
    write_file(root / "mine/a/one.yaml", "summary: x\ntags: [quick]\nthen: [reboot]");
    write_file(root / "mine/a/two.yml", "summary: x\nthen: [reboot]");
    write_file(root / "mine/top.yaml", "summary: x\ntags: [quick]\nthen: [reboot]");
  }

  Strings ids(const Strings& patterns, const Strings& tags) {
    Strings all;
    for (const auto& each : select_scenarios(load_catalogue({root / "mine"}), patterns, tags))
      all.push_back(each.id);
    return all;
  }

  TempDir root;
};

TEST_F(Catalogue, SelectsByPatternAndTag) {
  EXPECT_THAT(ids({}, {}), ElementsAre("a/one", "a/two", "mine/top"));
  EXPECT_THAT(ids({"a/*"}, {}), ElementsAre("a/one", "a/two"));
  EXPECT_THAT(ids({"a/*"}, {"quick"}), ElementsAre("a/one"));
}

TEST_F(Catalogue, RefusesWhatMatchesNothingEvenBesideWhatDoes) {
  EXPECT_THAT(
      [&] {
        ids({"a/one", "a/tow"}, {});
      },
      throws_with<InputError>("Did you mean 'a/two'?"));
  EXPECT_THAT([&] { ids({}, {"quik"}); }, throws_with<InputError>("Did you mean 'quick'?"));
}

TEST_F(Catalogue, RefusesTwoFlowsWithOneId) {
  write_file(root / "mine/a/one.yml", "summary: x\nthen: [reboot]");
  EXPECT_THAT([&] { ids({}, {}); }, throws_with<InputError>("already a scenario called a/one"));
}

TEST_F(Catalogue, SharesFragmentsAmongFlows) {
  write_file(root / "mine/fragments/inner.yaml", "- {load: a, id: it}\n- reboot");
  write_file(root / "mine/fragments/outer.yaml", "- use: inner\n- unload: a");
  write_file(root / "mine/fragments/flow.yaml", "summary: x\nthen: [use: outer, cut-power]");
  EXPECT_THAT(ids({"fragments/*"}, {}), ElementsAre("fragments/flow"));
  const Steps steps =
      select_scenarios(load_catalogue({root / "mine"}), {"fragments/*"}, {}).at(0).then;
  EXPECT_THAT(descriptions(steps), ElementsAre("load a", "reboot", "unload a", "cut power"));
  EXPECT_EQ(steps.at(0).name, "it");
}

TEST_F(Catalogue, RefusesAFragmentThatIsUnknownOrHasNoEnd) {
  const auto refuses = [&](const std::string& name, const std::string& reason) {
    write_file(root / "mine/top.yaml", "summary: x\nthen: [reboot, use: " + name + "]");
    EXPECT_THAT([&] { ids({}, {}); }, throws_with<InputError>(reason));
  };
  write_file(root / "mine/fragments/loop.yaml", "- use: loop");
  write_file(root / "mine/fragments/f0.yaml", "[]");
  for (int i = 1; i <= 20; ++i)
    write_file(root / fmt::format("mine/fragments/f{}.yaml", i),
               fmt::format("[use: f{0}, use: f{0}, use: f{0}]", i - 1));
  refuses("lop", "top.yaml:2: unknown fragment 'lop'. Did you mean 'loop'?");
  refuses("loop", "loop.yaml:1: the fragment 'loop' uses itself");
  refuses("f15", "more steps than the limit");
  refuses("f20", "nested deeper than the limit");
}

TEST(Flow, ReadsListsWithoutTheirBrackets) {
  const Scenario scenario =
      flow("summary: x\ntags: nightly, slow\nrequires: nvme, cable\nthen:\n  - install: aa, bb\n");
  EXPECT_THAT(scenario.tags, ElementsAre("nightly", "slow"));
  EXPECT_THAT(scenario.requirements, SizeIs(2));
  EXPECT_THAT(scenario.then.at(0).packages, ElementsAre("aa", "bb"));
}

TEST(Flow, RefusesASlipWithItsLine) {
  std::string chain = "then:\n  - &a0 {run: a}\n";
  std::string bomb = "tags:\n  - &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) {
    chain += fmt::format("  - &a{} {{fails: *a{}, symptom: x}}\n", i, i - 1);
    bomb += fmt::format("  - &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  }
  for (const auto& [text, reason] : std::map<std::string, std::string>{
           {"tags: nightly slow", ":2: is 'nightly slow' one name or several?"},
           {"then: [upgrade: matching]", ":2: 'matching' goes with a package"},
           {"then: [load: nvidia nvidia-uvm]", ":2: name one module"},
           {"then: [ruled-out: repository-signature]", ":2: a node's state does not show"},
           {"machine: dgx-a10", ":2: "},
           {"fault_from: offed", ":2: unknown stand-in 'offed'"},
           {"then: [reboot]\nknown_breakage: {at: reboot, symptom: x, cause: gpu-xid,\n "
            "distributions: [debain]}",
            ":4: unknown distribution 'debain'"},
           {"then:\n  - &a {fails: *a, symptom: x}", ":3: this alias is inside"},
           {chain, "nested more than 32 deep"},
           {bomb, "the aliases expand to more than"},
           {std::string(5 << 20, '#'), "larger than the limit of 4.0 MiB"}}) {
    const std::string whole = "summary: x\n" + text + "\n";
    EXPECT_THAT([&] { flow(whole); }, throws_with<InputError>(reason));
  }
  EXPECT_THAT([] { check_variables(flow("summary: x\nthen:\n  - absent: [drvier]\n"), debian()); },
              throws_with<InputError>(":3: 'drvier' is no role. Did you mean 'driver'?"));
}

TEST(RoleTable, ReadsASitesTableAsItIsMeantOrRefusesIt) {
  const TempDir folder;
  const auto load = [&](const std::string& text) {
    write_file(folder / "roles.yaml", text);
    return RoleTable::load(folder / "roles.yaml", "ubuntu");
  };
  EXPECT_THAT(load("driver:\n  packages: foo, bar\n").packages({"driver"}),
              ElementsAre("foo", "bar"));
  for (const auto& [text, reason] : std::map<std::string, std::string>{
           {"driver:\n  packages: [foo bar]", ":2: 'foo bar' is no package name"},
           {"driver:\n  packages: [foo/vendr]", ":2: unknown source 'vendr'"},
           {"driver:\n  packages: []", ":2: name at least one"},
           {"driver:\n  packages: foo\n  dkms: nvidia/550", ":3: give the DKMS module's name"},
           {"drivers:\n  packages: foo", ":1: the table has no role 'driver'"}}) {
    const std::string table = text;
    EXPECT_THAT([&] { load(table); }, throws_with<InputError>(reason));
  }
}

}  // namespace
}  // namespace gdrlab
