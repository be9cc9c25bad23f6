// The gdrlab program itself, up to the point at which it would start a VM.

#include <netinet/in.h>
#include <sys/socket.h>

#include <nlohmann/json.hpp>

#include "framework/base/cache.h"
#include "framework/base/process.h"
#include "framework/tests/fakes.h"
#include "framework/tests/packages.h"
#include "framework/tests/paths.h"

namespace gdrlab {
namespace {

using namespace testing;

auto refusal(int status, const std::string& cause, const std::string& fix) {
  return AllOf(
      Field(&CommandResult::status, status),
      Field(&CommandResult::err, AllOf(StartsWith("gdrlab: "), HasSubstr(cause), HasSubstr(fix))));
}

class Cli : public Test {
 protected:
  ~Cli() override {
    EXPECT_FALSE(fs::exists(home / "cache/entries/images"));
    EXPECT_THAT(list_folder(home / "cache/scratch"), IsEmpty());
  }

  CommandResult gdrlab(Strings arguments, Strings wrapper = {}) {
    wrapper.emplace_back(gdrlab_program());
    arguments.insert(arguments.begin(), wrapper.begin(), wrapper.end());
    return run_on_host(
        {.argv = arguments,
         .environment = {"GDRLAB_CACHE=" + (home / "cache").string(), "GDRLAB_CACHE_LIMIT="}},
        home.path());
  }

  TempDir home;
};

TEST_F(Cli, ListsFlowsAndCppScenariosAlike) {
  EXPECT_THAT(gdrlab({"list", "--tag", "smoke"}).out,
              AllOf(HasSubstr("install/peermem-after-ofed "), HasSubstr("datapath/write ")));
  EXPECT_THAT(gdrlab({"list", "--json", "datapath/write"}).out,
              AllOf(HasSubstr(R"("id": "datapath/write")"), Not(HasSubstr("install/"))));
}

TEST_F(Cli, LooksUpACause) {
  EXPECT_THAT(gdrlab({"causes", "*-without-ofed"}).out,
              AllOf(StartsWith("peermem-built-without-ofed: "), HasSubstr("  remedy:  ")));
  EXPECT_THAT(gdrlab({"causes", "peermem-not-loded"}),
              refusal(2, "no cause", "peermem-not-loaded"));
}

TEST_F(Cli, IsAGoogleTestProgram) {
  EXPECT_THAT(
      gdrlab({"--gtest_list_tests"}).out,
      AllOf(HasSubstr("install.\n"), HasSubstr("  peermem_after_ofed\n"), HasSubstr("  write\n")));
}

TEST_F(Cli, RefusesAnUnknownScenario) {
  EXPECT_THAT(gdrlab({"run", "install/peermem-after-ofd"}),
              refusal(2, "no scenario matches", "'install/peermem-after-ofed'"));
}

TEST_F(Cli, RefusesAnUnknownCommandOrOption) {
  EXPECT_THAT(gdrlab({"rnu"}), refusal(2, "unknown command", "'run'"));
  EXPECT_THAT(gdrlab({"run", "--fast"}), refusal(2, "--fast", "gdrlab run --help"));
  EXPECT_THAT(gdrlab({"run", "--release", "potato"}), refusal(2, "potato", "bookworm"));
  for (const auto* command : {"run", "doctor", "nodes"})
    EXPECT_THAT(gdrlab({command, "--inventory", ""}), refusal(2, "--inventory", "is empty"));
  EXPECT_THAT(gdrlab({"run", "--mirror", "a b"}), refusal(2, "--mirror", "URL"));
}

TEST_F(Cli, RefusesMalformedYaml) {
  write_file(home / "mine/bad.yaml", "summary: x\nthen:\n  - a: b: c\n");
  EXPECT_THAT(gdrlab({"run", "--suite-dir", "mine"}),
              refusal(2, "mine/bad.yaml:3: malformed YAML", "Check"));
}

TEST_F(Cli, RefusesAnUnknownMachine) {
  write_file(home / "mine/it.yaml", "summary: x\nmachine: dgx-a10\nthen: [reboot]\n");
  EXPECT_THAT(gdrlab({"run", "--suite-dir", "mine", "mine/it"}),
              refusal(2, "mine/it.yaml:2: unknown machine", "'dgx-a100'"));
}

TEST_F(Cli, RefusesAnImageThatItCannotUse) {
  const auto with_image = [&] { return gdrlab({"run", "--image", "my,image"}); };
  EXPECT_THAT(with_image(), refusal(2, "my,image", "no such file"));
  write_file(home / "my,image", "This is no disk.");
  EXPECT_THAT(with_image(), refusal(2, "my,image", "root in an ext4 partition"));

  const auto rebuild = [&] {
    check_on_host("make a disk",
                  {{"sh", "-ec", R"(PATH=$PATH:/usr/sbin; rm -f raw; truncate -s 10M raw
        printf 'label: gpt\nstart=4096\n' | sfdisk -q raw; mke2fs -qF -E offset=2097152 -d root raw 4M
        qemu-img convert -O qcow2 raw my,image)"}},
                  home.path());
  };
  write_file(home / "root/usr/lib/os-release", "ID=fedora\n");
  rebuild();
  EXPECT_THAT(with_image(), refusal(2, "my,image", "no release of Debian or Ubuntu"));
  write_file(home / "root/usr/lib/os-release", "ID=ubuntu\nVERSION_CODENAME=\"jammy\"\n");
  rebuild();
  EXPECT_THAT(with_image(), refusal(2, "my,image", "no kernel in /boot"));
  write_file(home / "root/boot/vmlinuz-5.15", "");
  rebuild();
  EXPECT_THAT(with_image(), refusal(2, "my,image", "no /boot/initrd.img-5.15"));
  for (const auto* file :
       {"boot/initrd.img-5.15", "usr/sbin/update-grub", "usr/lib/grub/i386-pc/kernel.img"}) {
    write_file(home / "root" / file, "");
  }
  rebuild();
  EXPECT_THAT(with_image(), refusal(2, "Ubuntu's archive", "--mirror"));
}

TEST_F(Cli, FindsAnImagesRootAndItsBootInAnyPartitions) {
  write_file(home / "root/usr/lib/os-release", "ID=ubuntu\nVERSION_CODENAME=noble\n");
  write_file(home / "root/usr/sbin/update-grub", "");
  write_file(home / "boot/vmlinuz-6.8.0-60-generic", "");
  write_file(home / "boot/initrd.img-6.8.0-60-generic", "");
  check_on_host("make a disk", {{"sh", "-ec", R"(PATH=$PATH:/usr/sbin; truncate -s 12M raw
      printf 'label: gpt\nraw16: start=2048, size=8192\nraw2: start=10240, size=8192\n' | sfdisk -q raw
      mke2fs -qF -E offset=1048576 -d boot raw 4M; mke2fs -qF -E offset=5242880 -d root raw 4M)"}},
                home.path());
  // It is taken, and then the mirror is found wanting.
  EXPECT_THAT(gdrlab({"run", "--image", "raw"}), refusal(2, "Ubuntu's archive", "--mirror"));
}

TEST_F(Cli, RefusesAMachineThatIsTooLargeForAGuest) {
  write_file(home / "big.yaml", "root_port: epyc-root-port\nhost_bridges: [" +
                                    join(Strings(40, "[h100-sxm5]"), ", ") + "]");
  EXPECT_THAT(gdrlab({"run", "--machine", "big.yaml"}),
              refusal(2, "big.yaml", "too large for a guest"));
}

TEST_F(Cli, RefusesAnOutputFolderThatCannotBeMade) {
  write_file(home / "file", "");
  EXPECT_THAT(gdrlab({"run", "--out", "file/results"}), refusal(2, "file/results", "--out"));
}

TEST_F(Cli, NamesAMissingToolAndItsPackage) {
  EXPECT_THAT(gdrlab({"run"}, {"env", "PATH=" + home.path().string()}),
              refusal(3, "mmdebstrap", "apt-get install apt apt-utils bubblewrap"));
}

TEST_F(Cli, PrunesTheCacheHoweverARunEnds) {
  const fs::path large = Cache(home / "cache").store("things", "large", "");
  constexpr std::size_t size = 16 << 20;
  write_file(large / "data", std::string(size, 'x'));
  for (std::size_t link = 0; link * size <= Cache::default_limit; ++link)  // Each link counts.
    fs::create_hard_link(large / "data", large / std::to_string(link));
  const fs::path small = Cache(home / "cache").store("things", "small", "");

  EXPECT_EQ(gdrlab({"run"}, {"env", "PATH=" + home.path().string()}).status, 3);
  EXPECT_FALSE(fs::exists(large));
  EXPECT_TRUE(fs::exists(small));
}

TEST_F(Cli, KeepsAsMuchOfTheCacheAsItIsTold) {
  const fs::path entry = Cache(home / "cache").store("things", "large", "");
  const auto keeps = [&](const std::string& variable, const Strings& arguments) {
    write_file(Cache(home / "cache").store("things", "large", "") / "data",
               std::string(2 << 20, 'x'));
    gdrlab(arguments, {"env", "PATH=" + home.path().string(), "GDRLAB_CACHE_LIMIT=" + variable});
    return fs::exists(entry);
  };
  EXPECT_FALSE(keeps("", {"run", "--cache-limit", "1MiB"}));
  EXPECT_FALSE(keeps("1MiB", {"run"}));
  EXPECT_FALSE(keeps("1MiB", {"cache", "prune"}));
  EXPECT_TRUE(keeps("1MiB", {"run", "--cache-limit", "3MiB"}));
  EXPECT_TRUE(keeps("1MiB", {"cache", "prune", "--keep", "3MiB"}));

  for (const Strings& command : {Strings{"run"}, Strings{"cache", "prune"}}) {
    EXPECT_THAT(gdrlab(command, {"env", "GDRLAB_CACHE_LIMIT=plenty"}),
                refusal(2, "not 'plenty'", "GDRLAB_CACHE_LIMIT"));
    EXPECT_TRUE(fs::exists(entry));
  }
  EXPECT_EQ(gdrlab({"list"}, {"env", "GDRLAB_CACHE_LIMIT=plenty"}).status, 0);
}

TEST_F(Cli, NamesMissingUserNamespaces) {
  // The limit belongs to the new namespace, so the host's stays as it is.
  const Strings forbid{"unshare",
                       "--map-root-user",
                       "sh",
                       "-c",
                       R"(echo 0 >/proc/sys/user/max_user_namespaces && exec "$@")",
                       "sh"};
  EXPECT_THAT(gdrlab({"run"}, forbid),
              refusal(3, "no user namespaces", "user.max_user_namespaces"));
}

TEST_F(Cli, NamesAnUnreachableMirror) {
  // A port that is ours, and on which nothing listens.
  const UniqueFd held(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(address);
  ASSERT_EQ(bind(held.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(held.get(), reinterpret_cast<sockaddr*>(&address), &size);
  const std::string place = "127.0.0.1:" + std::to_string(ntohs(address.sin_port)) + "/debian";

  const CommandResult result = gdrlab({"run", "--mirror", "http://me:secret@" + place});
  EXPECT_THAT(result, refusal(3, "cannot fetch the package index of bookworm at http://" + place,
                              "--mirror"));
  EXPECT_THAT(result.err, Not(HasSubstr("secret")));
}

TEST_F(Cli, RefusesAHostOfAnotherArchitecture) {
  EXPECT_THAT(gdrlab({"run", "datapath/write"}, {"setarch", "i686"}),
              refusal(3, "this one is i686", "x86-64"));
}

TEST_F(Cli, RefusesAnAcceleratorOrAMachineThatCannotBeMeant) {
  EXPECT_THAT(gdrlab({"run", "--accelerator", "xen"}), refusal(2, "xen", "kvm"));
  EXPECT_THAT(gdrlab({"run", "--accelerator", "kvm", "--local"}),
              refusal(2, "--accelerator", "vm"));
  EXPECT_THAT(gdrlab({"run", "--machine", "dgx-h10", "datapath/write"}),
              refusal(2, "dgx-h10", "dgx-h100"));
  EXPECT_THAT(gdrlab({"run", "--machine", "dgx-h100", "--local"}),
              refusal(2, "--machine", "--local"));
}

TEST_F(Cli, RefusesAMirrorWhoseIndexIsNotSigned) {
  write_file(home / "mirror/dists/bookworm/Release", "Suite: bookworm\n");
  EXPECT_THAT(gdrlab({"run", "--mirror", "file:" + (home / "mirror").string()}),
              refusal(3, "cannot verify", "--mirror"));
}

TEST_F(Cli, EveryHelpHasAnExample) {
  const auto commands_in = [](const std::string& help) {
    Strings names;
    const std::size_t start = std::min(help.find("Subcommands:"), help.size());
    for (const auto& line : lines(help.substr(start, help.find("\n\n", start) - start))) {
      if (line.starts_with("  ") && line[2] != ' ') names.push_back(words(line).at(0));
    }
    return names;
  };
  std::vector<Strings> commands{{}};
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const std::string help = gdrlab(concatenated(commands[i], {"--help"})).out;
    EXPECT_THAT(help, HasSubstr("Example:\n  gdrlab " + join(commands[i], " ")));
    for (const auto& name : commands_in(help))
      commands.push_back(concatenated(commands[i], {name}));
  }
  EXPECT_THAT(commands, Contains(Strings{"cache", "prune"}));
}

TEST_F(Cli, CompletesInBash) {
  const auto completions = [](const Strings& typed) {
    const std::string script = R"(. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _gdrlab "$1"; echo "${COMPREPLY[@]}")";
    return words(run_on_host({concatenated({"bash", "-c", script,
                                            source_folder() / "ci/packaging/completion.bash",
                                            gdrlab_program()},
                                           typed)})
                     .out);
  };
  EXPECT_THAT(completions({"ca"}), ElementsAre("cache", "causes"));
  EXPECT_THAT(completions({"cache", "pr"}), ElementsAre("prune"));
  EXPECT_THAT(completions({"cache", "prune", "--k"}), ElementsAre("--keep"));
  EXPECT_THAT(completions({"run", "--no-o"}), ElementsAre("--no-offload"));
  EXPECT_THAT(completions({"run", "--tag", "sm"}), ElementsAre("smoke"));
  EXPECT_THAT(completions({"run", "--ab", "datapath/wr"}), ElementsAre("datapath/write"));
  EXPECT_THAT(completions({"run", "--package", "d"}), IsEmpty());
}

TEST_F(Cli, DividesARunByGoogleTestsVariablesAndMergesIt) {
  for (const std::string name : {"a", "b"}) {
    write_file(home / "mine" / (name + ".yaml"),
               "summary: x\nrequires: real-gpu\nthen: [reboot]\ngiven: [run: " + name + "]");
  }
  const Strings run{"run", "--suite-dir", "mine", "mine/*", "--out"};
  gdrlab(concatenated(run, {"one"}), {"env", "GTEST_TOTAL_SHARDS=2", "GTEST_SHARD_INDEX=0"});
  gdrlab(concatenated(run, {"two", "--shard", "2/2", "--require", "mine/b"}));
  EXPECT_THAT(gdrlab({"merge", "one"}), refusal(2, "2/2", "missing"));
  EXPECT_THAT(gdrlab({"merge", "one", "two", "--out", "two"}), refusal(2, "overwritten", "--out"));
  EXPECT_THAT(gdrlab({"merge", "two", "one"}),
              FieldsAre(1, HasSubstr("skipped     mine/a\nskipped     mine/b\n"), "", _, _));
}

TEST_F(Cli, TakesARunThatDidNotFinishForNoComparison) {
  write_file(home / "mine/it.yaml", "summary: x\nrequires: real-gpu\nthen: [reboot]\n");
  gdrlab({"run", "--suite-dir", "mine", "mine/it", "--out", "whole"});
  auto results = nlohmann::json::parse(read_file(home / "whole/results.json"));
  results["scenarios"][0]["verdict"] = "passed";
  write_file(home / "whole/results.json", results.dump());
  results["unfinished"] = {"mine/other"};
  write_file(home / "killed/results.json", results.dump());
  EXPECT_EQ(gdrlab({"compare", "killed", "whole"}).status, 0);
  EXPECT_EQ(gdrlab({"compare", "whole", "killed"}).status, 3);
}

TEST_F(Cli, FindsACandidatesOwnScenarioByItsId) {
  const fs::path candidate = make_deb(home.path(), "tool", "1");
  EXPECT_THAT(gdrlab({"run", "--package", candidate, "package/tool", "--gtest_list_tests"}).out,
              HasSubstr("package.\n  tool\n"));
}

TEST_F(Cli, RefusesADaemonOnAnotherMachine) {
  EXPECT_THAT(gdrlab({"run", "--connect", "qemu+ssh://host.invalid/system"}),
              refusal(2, "--connect", "qemu:///system"));
}

TEST_F(Cli, SaysThatNothingRanWhenAllIsSkipped) {
  write_file(home / "mine/it.yaml", "summary: x\nrequires: real-gpu\nthen: [reboot]\n");
  EXPECT_EQ(gdrlab({"run", "--suite-dir", "mine", "mine/it"}).status, 4);
  EXPECT_THAT(read_file(home / "gdrlab-results/results.json"),
              HasSubstr(R"("verdict": "skipped")"));
  EXPECT_EQ(gdrlab({"run", "--suite-dir", "mine", "--require", "mine/*", "mine/it"}).status, 1);
}

}  // namespace
}  // namespace gdrlab
