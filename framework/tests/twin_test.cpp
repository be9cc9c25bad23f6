#include "framework/twin/twin.h"

#include "framework/base/resources.h"
#include "framework/diagnosis/bundle.h"
#include "framework/report/html/results_page.h"
#include "framework/report/json.h"
#include "framework/report/results_reader.h"
#include "framework/runner/scenario_run.h"
#include "framework/steps/rollout.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;
using N = SurveyedNode;

/// An archive whose updates have moved the driver and the kernel on.
class UpdatedBackend : public FakeBackend {
 public:
  [[nodiscard]] Platform platform() const override {
    return {"fake", "bookworm", "6.1.0-60-amd64"};
  }

  std::optional<PackageVersions> offered(const Strings& packages) override {
    PackageVersions found;
    for (const auto& package : packages) {
      const auto [text, source] = PackageName::parse(package);
      const auto [name, architecture, version] = QualifiedName::parse(text);
      const std::string its = sources[source][name];
      if (!its.empty() && includes({"", "=" + its}, version)) found[name] = its;
    }
    return found;
  }

  std::map<std::string, PackageVersions> sources{
      {"",
       {{"nvidia-kernel-dkms", "535.309.01-1"},
        {"nvidia-smi", "535.309.01-1"},
        {"linux-image-amd64", "6.1.190-1"},
        {"linux-image-6.1.0-50-amd64", "6.1.176-1"},
        {"linux-headers-6.1.0-50-amd64", "6.1.176-1"},
        {"mlnx-ofed-kernel-dkms", "24.04-1"}}},
      {"release", {{"nvidia-kernel-dkms", "535.261.03-1"}, {"linux-image-amd64", "6.1.176-1"}}}};
};

class Twins : public Test {
 protected:
  Twin twin() {
    const fs::path bundle = folder / fmt::format("{}.tar.gz", ++bundles_);
    write_bundle(bundle, node.survey);
    return Twin(bundle);
  }

  Strings setup_of(const Scenario& scenario = {}) {
    std::vector<Scenario> scenarios{scenario};
    table = twin().take_on(scenarios, backend, roles);
    Strings descriptions;
    for (const auto& step : scenarios[0].given) descriptions.push_back(step.description);
    return descriptions;
  }

  Likeness row(const std::string& aspect) {
    return *std::ranges::find(table, aspect, &Likeness::aspect);
  }

  ScenarioResult check_against(const SurveyedNode& guest) {
    backend.nodes[0].answer_as(guest);
    const std::unique_ptr<FILE, int (*)(FILE*)> output(std::tmpfile(), std::fclose);
    Progress progress(output.get());
    return run_scenario({backend, roles, progress}, twin().check(), folder / "logs");
  }

  void build_peermem_without_ofed(SurveyedNode& which) {
    which.set("symbols", N::module("nvidia-current-peermem"), {"import", "module_layout 0x1"});
    which.unload({"nvidia_peermem"});
  }

  SurveyedNode node;
  UpdatedBackend backend;
  RoleTable roles = RoleTable::load(data_path("framework/packages/roles/debian.yaml"));
  TempDir folder;
  std::vector<Likeness> table;

 private:
  int bundles_ = 0;
};

TEST_F(Twins, TakeEachVersionFromTheSourceThatHasIt) {
  EXPECT_THAT(setup_of(),
              ElementsAre("boot kernel/release", "install ofed",
                          "install nvidia-kernel-dkms=535.261.03-1/release",
                          "install nvidia-fabricmanager/matching", "load nvidia-peermem at boot",
                          "reboot", HasSubstr("modprobe")));
  EXPECT_TRUE(row("release").is_same() && row("kernel").is_same() && row("driver").is_same());
  EXPECT_THAT(row("OFED").twin, StartsWith("24.04-1, since no source has"));
}

TEST_F(Twins, SayWhatNoSourceHas) {
  backend.sources.erase("release");
  backend.sources[""].erase("linux-headers-6.1.0-50-amd64");
  EXPECT_THAT(setup_of(), AllOf(Not(Contains(StartsWith("boot"))),
                                Contains("install nvidia-kernel-dkms, nvidia-smi, libcuda1")));
  EXPECT_FALSE(row("kernel").is_same());
  EXPECT_THAT(row("driver"), FieldsAre(_, "535.261.03", StartsWith("535.309.01")));
}

TEST_F(Twins, RepeatTheOrderOfTheBuilds) {
  build_peermem_without_ofed(node);
  const Strings setup = setup_of();
  EXPECT_THAT(setup.at(1), HasSubstr("nvidia-kernel-dkms"));
  EXPECT_EQ(setup.at(2), "install ofed");
  EXPECT_EQ(setup.back(), "reboot");
}

TEST_F(Twins, HaveFabricManagerAtItsOwnVersionAndNothingAtBootIfTheNodeHasNot) {
  node.set("packages", "nvidia-fabricmanager-535", {"state", "ii 535.216.03-1"});
  node.drop("peermem_at_boot", "*");
  EXPECT_THAT(setup_of(), AllOf(Contains("install nvidia-fabricmanager-535=535.216.03-*"),
                                Not(Contains(HasSubstr("at boot")))));
}

TEST_F(Twins, TakeSettingsButNoCommandFromABundle) {
  node.add("kernel_parameters", "kernel", {"parameter", "iommu=pt", "parameter", "pci=$(reboot)"});
  node.add("module_settings", "modprobe",
           {"line", "options nvidia NVreg_RegistryDwords=\"A=1;\"", "line",
            "install nvidia /bin/rm -r /"});
  node.add("packages", "nvidia-$(reboot)", {"state", "hi 535.261.03-1"});
  const std::string setup = join(setup_of(), "\n");
  EXPECT_THAT(setup, AllOf(HasSubstr("parameters iommu=pt\n"), HasSubstr("NVreg_RegistryDwords"),
                           Not(HasSubstr("$(")), Not(HasSubstr("/bin/rm"))));
  EXPECT_FALSE(row("modprobe settings").is_same());
}

TEST_F(Twins, ReplaceTheSetUpThatTheNodeHasBehindIt) {
  const Strings own = setup_of();
  EXPECT_EQ(setup_of(rollout({"driver=535.309.01"})), own);
  EXPECT_EQ(setup_of({.given = steps::healthy_with({"perftest"})}),
            concatenated(own, {"install perftest"}));
}

TEST_F(Twins, PassTheirCheckOnlyWithTheNodesFaults) {
  EXPECT_THAT(check_against(node), has_verdict(Verdict::passed));
  SurveyedNode broken = node;
  build_peermem_without_ofed(broken);
  EXPECT_THAT(check_against(broken),
              has_verdict(Verdict::failed, "only the twin has peermem-built-without-ofed"));
  node = broken;
  EXPECT_THAT(check_against(broken), has_verdict(Verdict::passed));
  EXPECT_THAT(check_against({}),
              has_verdict(Verdict::failed, "only the node has peermem-built-without-ofed"));
}

TEST_F(Twins, ShowButExcuseAFaultOfTheHardware) {
  node.log("NVRM: Xid (PCI:0000:13:00): 79, GPU has fallen off the bus.");
  const ScenarioResult result = check_against({});
  EXPECT_THAT(result, has_verdict(Verdict::passed));
  EXPECT_THAT(result.steps.back().message, HasSubstr("only the node has gpu-xid"));
  setup_of();
  EXPECT_EQ(row("faults of the hardware").node, "gpu-xid");
}

TEST_F(Twins, AreRefusedForABundleWithoutSoftware) {
  node.survey["packages"] = {.failure = "this is a container"};
  EXPECT_THAT([&] { twin(); }, throws_with<InputError>("this is a container"));
}

TEST_F(Twins, HaveTheirTableInTheResultsAndTheReport) {
  const RunResult run{.twin = {{"driver", "<580>", "535"}}};
  write_file(folder / "results.json", results_json(run));
  EXPECT_THAT(read_results(folder / "results.json").twin,
              ElementsAre(FieldsAre("driver", "<580>", "535")));
  EXPECT_THAT(report_page(run),
              AllOf(HasSubstr("Its twin"), HasSubstr("580"), Not(HasSubstr("<580>"))));
}

}  // namespace
}  // namespace gdrlab
