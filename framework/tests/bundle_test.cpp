#include "framework/diagnosis/bundle.h"

#include "framework/base/process.h"
#include "framework/diagnosis/redact.h"
#include "framework/report/diagnosis.h"
#include "framework/tests/fakes.h"
#include "framework/tests/paths.h"

namespace gdrlab {
namespace {

using namespace testing;

std::string all_text(const Survey& survey) {
  std::string text;
  for (const auto& [topic, answer] : survey) text += answer.rows + answer.failure + "\n";
  return text;
}

TEST(Redaction, ReplacesWhatIdentifiesAndChangesNoFinding) {
  const Strings secrets{"dgx17",     "lab.example.org", "10.20.30.40",      "0a0a:010a",
                        "fe11:2233", "0c:42:a1",        "2a01:4f8",         "1654321098765",
                        "alice",     "8a7b6c5d",        "0c42a1fffe112233", "repo.corp"};
  SurveyedNode node;
  node.set("rdma", "mlx5_0/1", {"link_layer", "Ethernet"});
  node.add("rdma", "mlx5_0/1", {"gid", "1 fe80:0000:0000:0000:0e42:a1ff:fe11:2233 RoCE v2"});
  node.set("rdma", "mlx5_1/1", {"link_layer", "Ethernet"});
  node.add("rdma", "mlx5_1/1", {"gid", "3 0000:0000:0000:0000:0000:ffff:0a0a:010a RoCE v2"});
  node.log(
      "NVRM: Xid (PCI:0000:13:00): 79, on DGX17 at 10.20.30.40, 2a01:4f8::1, 0c:42:a1:11:22:33");
  node.log("NVRM: GPU-8a7b6c5d-1111-2222-3333-444455556666 Serial Number: 1654321098765");
  node.log("rocex0c42a1fffe112233 of dgx17.lab.example.org, and nfs.lab.example.org");
  node.add("libraries", "libnccl", {"file", "/home/alice/lib/libnccl.so.2.18.3"});
  node.survey["upgrades"] = {.failure = "E: Failed to fetch https://bob:pw@repo.corp/x"};

  const Survey anonymous = redacted(node.survey);
  for (const auto& secret : secrets) {
    EXPECT_THAT(all_text(node.survey), HasSubstr(secret));
    EXPECT_THAT(all_text(anonymous), Not(HasSubstr(secret)));
  }
  EXPECT_THAT(all_text(anonymous), AllOf(Not(HasSubstr("DGX17")), HasSubstr(".so.1.14.51.0"),
                                         HasSubstr("24.04-OFED.24.04.0.6.6.1")));
  node.survey["upgrades"] = anonymous.at("upgrades");
  EXPECT_THAT(node.diagnosis().causes(), ElementsAre("gpu-xid", "roce-gid-mismatch"));
  EXPECT_EQ(describe(diagnose(facts_of(anonymous))), describe(node.diagnosis()));
}

TEST(Redaction, LeavesTheStacksOwnWordsToAHostNamedAfterThem) {
  SurveyedNode node;
  node.set("system", "system", {"hostname", "nvidia"});
  const Survey anonymous = redacted(node.survey);
  EXPECT_THAT(anonymous.at("system").rows, Not(HasSubstr("nvidia")));
  EXPECT_EQ(describe(diagnose(facts_of(anonymous))), describe(node.diagnosis()));
}

TEST(Redaction, LeavesNoNameAddressOrSecretInAnyForm) {
  const std::map<std::string, std::string> lines_by_secret{
      {"bert", "cc -I/gpfs/projects/bert/include: error: x"},
      {"carla", "error: /usr/local/carla/x.h not found"},
      {"dora", "error: ~dora/x.h, ../../dora/y.h"},
      {"emil", "error: built by emil on monday"},
      {"fritz", "error: write to fritz.m@mail.example"},
      {"s3cr3t", "error: https://repo.example/a/s3cr3t/x?y=s3cr3t"},
      {"hunter2", "error: curl --password hunter2 -u me:hunter2 API_TOKEN=hunter2"},
      {"two words", "error: {\"secret\": \"two words\"}"},
      {"eyJhbGci", "error: Authorization: Bearer eyJhbGci"},
      {"10.4.4.4", "error: to nfs-10.4.4.4, 10.4.4.4:2049 and 10.4.4.4."},
      {"beef", "error: [64:ff9b::beef]:443 and addr:2a01:beef:: and ::ffff:10.1.1.1"},
      {"acme", "error: cannot resolve build.acme.com"}};
  SurveyedNode node;
  node.add("system", "system", {"username", "emil"});
  for (const auto& [secret, line] : lines_by_secret) {
    node.add("dkms", "gdrdrv/2.4", {"log", line});
    node.survey["upgrades"].failure += line + " ";
  }
  node.add("libraries", "libnccl", {"file", "/net/10.9.8.7/Gina Roth/lib/libnccl.so.2.18.3"});
  node.add("modprobe_rules", "nvidia", {"rule", "/opt/hans/load.sh -xTOPSECRET"});
  node.add("peermem_at_boot", "/etc/cron.d/ingrid", {"loads", "yes"});
  node.add("settings", "memlock", {"limit", "name1 - unlimited /etc/security/limits.d/jonas.conf"});
  node.add("dkms", "gdrdrv/2.4", {"log", "os-usermap.c: error: y"});
  node.log("NVRM: Xid (PCI:0000:13:00): 31, pid=7, name=karls_model, Ch 8");

  const std::string text = all_text(redacted(node.survey));
  for (const auto& [secret, line] : lines_by_secret) EXPECT_THAT(text, Not(HasSubstr(secret)));
  EXPECT_THAT(text, Not(ContainsRegex("10\\.[19]\\.|Gina|Roth|hans|TOPSECRET|ingrid|jonas|karl")));
  EXPECT_THAT(text, AllOf(HasSubstr("/lib/libnccl.so.2.18.3"), HasSubstr("os-usermap.c: error: y"),
                          HasSubstr("(PCI:0000:13:00): 31"),
                          HasSubstr("modprobe -i nvidia-current $CMDLINE_OPTS")));
}

TEST(Redaction, ChangesNoFactOfAHostOrUserThatIsNamedLikeOne) {
  const Survey usual = redacted(SurveyedNode().survey);
  for (const auto* name :
       {"a100", "A100", "nvidia", "amd64", "mlx5", "535", "1", "version", "lib"}) {
    SurveyedNode node;
    node.set("system", "system", {"hostname", name, "username", name});
    EXPECT_EQ(redacted(node.survey), usual) << name;
  }
  SurveyedNode node;
  node.set("system", "system", {"hostname", "a100"});
  node.log("NVRM: the A100 of a100");
  EXPECT_THAT(redacted(node.survey).at("kernel_log").rows, HasSubstr("the A100 of host"));
}

class Bundle : public Test {
 protected:
  /// Runs a script that makes `b`, in a folder that has a good bundle unpacked as `good`.
  void make(const std::string& script) {
    write_bundle(folder / "b", SurveyedNode().survey);
    check_on_host("make a bundle",
                  {{"sh", "-ec", "rm -rf good; tar xf b; mv gdrlab-bundle good; " + script}},
                  folder.path());
  }

  void expect_refusal(const std::string& script, const std::string& reason) {
    make(script);
    EXPECT_THAT([&] { read_bundle(folder / "b"); }, throws_with<InputError>(reason)) << script;
  }

  TempDir folder;
};

TEST_F(Bundle, HoldsTheWholeSurvey) {
  SurveyedNode node;
  node.log("not UTF-8: \xff");
  node.survey["smi"] = {.failure = "no answer came", .timed_out = true};
  write_bundle(folder / "b", node.survey);
  EXPECT_EQ(read_bundle(folder / "b"), node.survey);
}

TEST_F(Bundle, OpensAfterItWasUnpackedAndPackedAgain) {
  make("echo note >good/README; tar cf b -C good .");
  EXPECT_EQ(read_bundle(folder / "b"), SurveyedNode().survey);
}

// This is format 1 as it was first written. Every later release has to read it.
TEST_F(Bundle, OfFormat1KeepsItsMeaningAndLeavesNewerTopicsUnknown) {
  write_file(folder / "old/manifest.json", R"({"format": 1, "topics": {
      "pci": {"failure": "", "timed_out": false}, "loaded": {"failure": "", "timed_out": false},
      "acs": {"failure": "it needs root", "timed_out": false}}})");
  write_file(folder / "old/pci.tsv",
             "0000:03:00.0\tvendor\t0x10de\n0000:03:00.0\tclass\t0x030200\n");
  write_file(folder / "old/loaded.tsv", "nouveau\tloaded\tyes\n");
  make("tar czf b old");
  const Diagnosis diagnosis = diagnose(facts_of(read_bundle(folder / "b")));
  EXPECT_THAT(diagnosis.causes(), Contains("driver-not-loaded"));
  EXPECT_THAT(diagnosis.unknown, Contains(Pair("dkms-stale-tree", "the survey has no topic dkms")));
}

TEST_F(Bundle, OfTheFirstReleaseOpensWhole) {
  const fs::path released = source_folder() / "framework/tests/released";
  make("tar czf b -C " + shell_quote(released.string()) + " gdrlab-bundle");
  const Survey survey = read_bundle(folder / "b");
  EXPECT_THAT(survey, SizeIs(30));
  const Diagnosis diagnosis = diagnose(facts_of(survey));
  EXPECT_EQ(diagnosis.overview, "Linux 6.1.0-50, driver 535.261.03, nvidia_peermem");
  EXPECT_THAT(diagnosis.causes(),
              ElementsAre("gpu-xid", "acs-redirect", "libibverbs-missing",
                          "module-not-built-for-kernel", "peermem-not-detected"));
  EXPECT_THAT(diagnosis.gpus, ElementsAre(Field(&Gpu::model, "NVIDIA A100-SXM4-40GB")));
  EXPECT_THAT(diagnosis.unknown, Contains(Key("adapter-firmware-fault")));
}

// Captured in a container on a healthy H200, with driver 580.178.04 and no RDMA adapter.
TEST_F(Bundle, OfARealGpuRaisesNoAlarm) {
  const fs::path captured = source_folder() / "framework/tests/h200";
  make("tar czf b -C " + shell_quote(captured.string()) + " gdrlab-bundle");
  const Diagnosis diagnosis = diagnose(facts_of(read_bundle(folder / "b")));
  EXPECT_THAT(diagnosis.findings, ElementsAre(Field(&Finding::severity, Severity::info)));
  EXPECT_THAT(diagnosis.ruled_out,
              IsSupersetOf({"gpu-memory-remap-pending", "gpu-throttled", "imex-channel-missing",
                            "nvlink-down", "nvlink-fabric-stale", "shm-too-small"}));
}

TEST_F(Bundle, IsRefusedPastEachLimit) {
  const auto with = [](const std::string& topic, int count, const std::string& rows) {
    return fmt::format("seq {} | sed 's/.*/{}/' >>good/{}.tsv; tar czf b good", count, rows, topic);
  };
  expect_refusal("ln -sf /dev/zero b", "larger than the limit of 8.0 MiB");
  fs::remove(folder / "b");
  expect_refusal(with("rdma", 4097, R"(&\tpath\tx)"), "more than 4096 subjects in rdma");
  expect_refusal(with("modules", 513, R"(&\tname\tx)"), "more than 512 subjects in modules");
  expect_refusal(with("kernel_log", 5001, R"(log\tline\t&)"), "more than 5000 kernel messages");
  expect_refusal(with("pci", 65, R"(&\tvendor\t0x10de\n&\tclass\t0x030200)"), "more than 64 GPUs");
}

TEST_F(Bundle, IsRefusedWithTheReason) {
  expect_refusal("tar czPf b good good/../good/pci.tsv", "'good/../good/pci.tsv' leads out");
  expect_refusal("tar czPf b \"$PWD/good\"", "leads out of the bundle");
  expect_refusal("ln -s /etc/passwd good/x; tar czf b good", "'good/x' is not a plain file");
  expect_refusal("echo '{\"format\": 2}' >good/manifest.json; tar czf b good", "2, is newer");
  expect_refusal("echo '{\"format\": \"1\"}' >good/manifest.json; tar czf b good", "no number");
  expect_refusal("echo '{' >good/manifest.json; tar czf b good", "manifest is malformed");
  expect_refusal("yes [ | head -n 99999 >good/manifest.json; tar czf b good", "nested too deeply");
  expect_refusal("rm good/manifest.json; tar czf b good", "it has no manifest.json");
  expect_refusal("rm good/pci.tsv; tar czf b good", "it has no pci.tsv");
  expect_refusal("truncate -s 100G good/x; tar czSf b good", "more than 4.0 MiB");
  expect_refusal("truncate -s 900 b", "cannot read the bundle");
  expect_refusal("yes NVRM | head -n 999 >b", "use `gdrlab explain`");
  expect_refusal("rm b", "No such file");
}

}  // namespace
}  // namespace gdrlab
