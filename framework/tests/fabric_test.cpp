#include "framework/diagnosis/fabric/checks.h"
#include "framework/diagnosis/fabric/subnet_text.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;

const std::string dump = R"(#
vendid=0x2c9
switchguid=0xa(a)
Switch	4 "S-000000000000000a"		# "MF0;a "b" 1xSDR" enhanced port 0 lid 3 lmc 0
[1][ext 7]	"H-01"[1](2) 		# "one" lid 1 4xNDR
[2]	"H-02"[1](3) 		# "two 1xSDR" lid 2 4xNDR

Ca	1 "H-01"		# "one"
[1](2) 	"S-000000000000000a"[1][ext 7]		# lid 1 lmc 0 "a" lid 3 4xNDR
Ca	1 "H-02"		# "two"
[1](3) 	"S-000000000000000a"[2]		# lid 2 lmc 0 "a" lid 3 4xNDR s=4 w=2
)";

std::string changed(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(Subnet, IsReadFromADumpHoweverItWasSaved) {
  std::string from_windows = "\xef\xbb\xbf";
  for (const auto& line : lines(changed(dump, "one", "\xe9"))) from_windows += line + "\r\n";
  for (const auto& text : {dump, from_windows}) {
    const Subnet subnet = parse_subnet(text, "dump");
    EXPECT_EQ(subnet.adapters(), 2U);
    EXPECT_EQ(subnet.devices[0].description, R"(MF0;a "b" 1xSDR)");
    EXPECT_THAT(subnet.devices[0].links.at(2), FieldsAre(2, 1, LinkRate{4, "NDR"}, 0));
    EXPECT_THAT(subnet.devices[2].links.at(1), FieldsAre(0, 2, LinkRate{4, "NDR"}, 2));
  }
}

TEST(Subnet, IsReadFromAListOfPorts) {
  const std::string ports =
      R"(DR path slid 0; dlid 0; 0,1 -> new Switch {000000000000000a} portnum 0
SW     9  3 0x000000000000000a 4x ???                  'leaf'
SW     9  2 0x000000000000000a 4x NDR - CA     7  1 0x0000000000000021 ( 'leaf' - 'two mlx5_0' )
SW     9  1 0x000000000000000a 2x HDR - CA     6  2 0x0000000000000012 ( 'leaf' - 'one's' )
CA     6  2 0x0000000000000012 2x HDR - SW     9  1 0x000000000000000a ( 'one's' - 'leaf' )
CA     7  1 0x0000000000000021 4x NDR - SW     9  2 0x000000000000000a ( 'two mlx5_0' - 'leaf' )
)";
  const Subnet subnet = parse_subnet(ports, "ports");
  EXPECT_EQ(subnet.cables(), 2U);
  EXPECT_EQ(subnet.devices[0].ports, 3U);
  EXPECT_EQ(subnet.devices[1].description, "one's");
  EXPECT_THAT(subnet.devices[1].links.at(2), FieldsAre(0, 1, LinkRate{2, "HDR"}, 6));
  EXPECT_THAT([&] { parse_subnet(ports.substr(0, ports.size() - 9), "ports"); },
              throws_with<InputError>("ports:6: expected a port"));
  EXPECT_THAT([&] { parse_subnet(ports.substr(0, ports.rfind("\nCA")), "ports"); },
              throws_with<InputError>("Is the file whole?"));
}

TEST(Subnet, IsRefusedWithTheLineThatIsWrong) {
  const auto refusal = [](const std::string& from, const std::string& to) {
    return [=] { parse_subnet(changed(dump, from, to), "dump"); };
  };
  const auto says = throws_with<InputError>;
  EXPECT_THAT(refusal("vendid=0x2c9", R"(include "/etc/passwd")"), says("dump:2: expected a"));
  EXPECT_THAT(refusal("vendid=0x2c9", R"([1] "H-01"[1])"), says("dump:2: this link comes before"));
  EXPECT_THAT(refusal("Switch\t4", "Switch\t999"), says("dump:4: a device has 1 to 254"));
  EXPECT_THAT(refusal("[2]\t", "[5]\t"), says("dump:6: \"S-000000000000000a\" has ports 1 to 4"));
  EXPECT_THAT(refusal("[2]\t", "[1]\t"), says("dump:6: port 1 has a link already"));
  EXPECT_THAT(refusal("[2]\t", "[3]\t"), says("dump:6: \"H-02\"[1] does not link back"));
  EXPECT_THAT(refusal("H-02\"[1]", "H-09\"[1]"), says("dump:6: there is no device \"H-09\""));
  EXPECT_THAT(refusal("H-02\"[1]", "H-02[1]"), says("dump:6: expected a link"));
  EXPECT_THAT(refusal("lid 2 4xNDR", "lid 2 3xNDR"), says("dump:6: 3xNDR is no"));
  EXPECT_THAT(refusal("1 \"H-02", "1 \"H-01"), says("dump:10: there is already a device"));
  EXPECT_THAT([] { parse_subnet("", "empty"); }, says("empty has no adapter"));
}

TEST(Subnet, ReachesIbsimWithNamesThatMeanNothingToIt) {
  const Subnet subnet = parse_subnet(
      "Ca 1 \"a#=\" # \"x\" w=1 \"\n[1] \"b\"[1]\n"
      "Ca 1 \"b\"\n[1] \"a#=\"[1]",
      "file");
  EXPECT_THAT(ibsim_text(subnet), StartsWith("Ca 1 \"device:0\" # \"a__ x_ w_1\"\n"));
  EXPECT_EQ(parse_subnet(ibsim_text(subnet), "copy").cables(), 1U);
}

TEST(FatTree, HasAsManyCablesUpAsDown) {
  const Subnet subnet = parse_subnet(ibsim_text(fat_tree(2048)), "tree");
  EXPECT_EQ(subnet.adapters(), 2048U);
  EXPECT_EQ(subnet.devices.size(), 2048U + 64 + 32);
  EXPECT_EQ(subnet.cables(), 4096U);
  EXPECT_EQ(parse_subnet(ibsim_text(fat_tree(3)), "tree").adapters(), 3U);
  EXPECT_THROW(fat_tree(1), InputError);
}

class FabricDiagnosis : public Test {
 protected:
  FabricDiagnosis() {
    node.answers["ask_real ibnetdiscover"] = {0, dump};
    std::string links;
    for (int port = 0; port < 4; ++port)
      links += "0x1 \"   one\"   1   1[  ] ==( 4X   106.25 Gbps Active/  LinkUp)==>  0xa\n";
    node.answers["ask_real iblinkinfo"] = {0, links};
    node.answers["ask_real saquery SMIR"] = {0, "\tLID......1\n\tSMState......3\n"};
    node.answers["ask_real saquery -p"] = {0, "\trate....0x95\n"};
    node.answers["ask_real ibqueryerrors"] = {1, errors};
    node.answers["ask_real dump_fts"] = {
        0,
        "Unicast lids [0x0-0x3] of switch x guid 0x000000000000000a "
        "(a):\n0x0001 001 \n0x0002 002 \n"};
  }

  void change(const std::string& tool, const std::string& from, const std::string& to) {
    std::string& out = node.answers.at("ask_real " + tool).out;
    out = changed(out, from, to);
  }

  Findings findings(const std::function<void()>& meanwhile = {}) {
    Fabric fabric(node, false);
    return diagnose(survey_fabric(fabric, meanwhile)).findings;
  }

  static auto only(const std::string& cause, const std::string& evidence) {
    return ElementsAre(AllOf(Field(&Finding::cause, cause),
                             Field(&Finding::evidence, Contains(HasSubstr(evidence)))));
  }

  const std::string errors =
      "Errors for 0xa \"a\"\n   GUID 0xa port 2: [SymbolErrorCounter == 5]\n## Summary\n";
  FakeNode node;
};

TEST_F(FabricDiagnosis, TakesOnlyErrorsThatRiseForAFault) {
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(findings([&] { change("ibqueryerrors", "== 5", "== 6"); }),
              only("link-degraded", "a[2] SymbolErrorCounter rose from 5 to 6"));
}

TEST_F(FabricDiagnosis, KeepsTheErrorsOfNamesakesApart) {
  change("ibnetdiscover", "\"H-02\"\t\t# \"two\"", "\"H-02\"\t\t# \"one\"");
  change("ibqueryerrors", "## Summary", R"(Errors for "one"
   GUID 0x2 port 1: [PortRcvErrors == 7]
Errors for "one"
   GUID 0x3 port 1: [PortRcvErrors == 9]
## Summary)");
  EXPECT_THAT(findings([&] { change("ibqueryerrors", "== 7", "== 8"); }),
              only("link-degraded", "one (0x2)[1] PortRcvErrors rose from 7 to 8"));
}

TEST_F(FabricDiagnosis, FollowsEveryRouteToItsEnd) {
  change("dump_fts", "0x0002 002", "0x0002 001");
  EXPECT_THAT(findings(), only("route-missing", "is another adapter's"));
  change("dump_fts", "0x0002 001", "0x0002 004");
  EXPECT_THAT(findings(), only("route-missing", "[4] has no link"));
  change("dump_fts", "0x0002 004", "");
  EXPECT_THAT(findings(), only("route-missing", "has no route"));
}

TEST_F(FabricDiagnosis, NamesAPortThatIsNotActive) {
  change("iblinkinfo", "Active", "Armed");
  EXPECT_THAT(findings(), only("subnet-manager-missing", "one[1] is in Armed"));
}

TEST_F(FabricDiagnosis, HoldsAnNdrPathsRateAgainstItsLinks) {
  change("saquery -p", "0x95", "0x87");
  EXPECT_THAT(findings(), only("subnet-manager-lacks-ndr", "40 Gb/s"));
}

TEST_F(FabricDiagnosis, TakesAStandbyForNoFaultAndASecondMasterForOne) {
  change("saquery SMIR", "\tLID", "\tLID..2\n\tSMState..1\n\tLID");
  EXPECT_FALSE(any_fault(findings()));
  change("saquery SMIR", "SMState..1", "SMState..3");
  EXPECT_TRUE(any_fault(findings()));
}

TEST_F(FabricDiagnosis, DoesNotTakeAToolsSilenceForHealth) {
  for (const std::string tool : {"ibqueryerrors", "saquery SMIR", "iblinkinfo", "ibnetdiscover"}) {
    const CommandResult answer = std::exchange(node.answers.at("ask_real " + tool), {});
    EXPECT_THROW(findings(), StepFailure) << tool;
    node.answers["ask_real " + tool] = answer;
  }
}

TEST(SharpNodes, OnSpinesNeedNoRouteFromOneSpineToAnother) {
  FabricFacts facts{parse_subnet(R"(Ca 1 "host"
[1] "leaf"[1] # lid 1 lmc 0
Switch 3 "leaf"
[1] "host"[1]
[2] "spine1"[1]
[3] "spine2"[1]
Switch 2 "spine1"
[1] "leaf"[2]
[2] "sharp1"[1]
Switch 2 "spine2"
[1] "leaf"[3]
[2] "sharp2"[1]
Ca 1 "sharp1" # "Mellanox Technologies Aggregation Node"
[1] "spine1"[2] # lid 2 lmc 0
Ca 1 "sharp2" # "Mellanox Technologies Aggregation Node"
[1] "spine2"[2] # lid 3 lmc 0
)",
                                 "dump")};
  facts.managers = {{1, true}};
  facts.tables = {{"leaf", {{1, 1}, {2, 2}, {3, 3}}},
                  {"spine1", {{1, 1}, {2, 2}}},
                  {"spine2", {{1, 1}, {3, 2}}}};
  EXPECT_THAT(diagnose(facts).causes(), IsEmpty());
  for (auto& device : facts.subnet.devices) device.description = "a host";
  EXPECT_THAT(diagnose(facts).causes(), ElementsAre("route-missing"));
}

TEST(Fabric, IsReadThroughTheChosenPort) {
  FakeNode node;
  Fabric(node, false, "mlx5_4/1").ask({"saquery", "SMIR"});
  EXPECT_THAT(node.history, ElementsAre(EndsWith("saquery SMIR -C mlx5_4 -P 1")));
}

TEST(Subnet, IsRefusedPastItsLimits) {
  std::string text;
  for (int i = 0; i <= 49151; ++i) text += fmt::format("Ca 1 \"{}\"\n", i);
  EXPECT_THAT([&] { parse_subnet(text, "dump"); },
              throws_with<InputError>("dump:49152: a subnet has at most"));
  const TempDir folder;
  write_file(folder / "dump", "");
  fs::resize_file(folder / "dump", 65 << 20);
  EXPECT_THAT([&] { load_subnet(folder / "dump"); }, throws_with<InputError>("limit of 64.0 MiB"));
}

TEST(Fabric, ThatIsRealIsNeverChanged) {
  FakeNode node;
  Fabric fabric(node, false);
  EXPECT_THROW(fabric.simulate(fat_tree(2)), Unmet);
  EXPECT_THROW(fabric.start_manager(), Unmet);
  EXPECT_THROW(fabric.kill_manager(), Unmet);
  EXPECT_THROW(fabric.tell("Unlink"), Unmet);
  EXPECT_THAT(node.history, IsEmpty());
}

}  // namespace
}  // namespace gdrlab
