// Offload's parts, on small ext4 disks made here. guest/offload_test.cpp tries them on a real
// guest.

#include "backends/vm/offload/bystanders.h"
#include "backends/vm/offload/policy.h"
#include "backends/vm/offload/replica.h"
#include "backends/vm/offload/sandbox.h"
#include "framework/base/process.h"
#include "framework/tests/fakes.h"

namespace gdrlab::vm {
namespace {

using namespace testing;

constexpr auto dkms_build = "/var/lib/dkms/nvidia/535/build";

std::optional<OffloadPlan> plan(const std::string& tool, const Strings& arguments,
                                const std::string& directory = "/",
                                const std::string& mounts = "") {
  return plan_offload(
      {.tool = tool, .directory = directory, .mounts = mounts, .arguments = arguments});
}

TEST(Bystanders, LeaveABuildsKeyAsItIsWithoutThem) {
  const std::map<std::string, Strings> files{{"gcc", {"/usr", "/usr/bin", "/usr/bin/gcc"}},
                                             {"libc6", {"/lib", "/lib/libc.so"}},
                                             {"smi",
                                              {"/usr", "/usr/bin", "/lib/nvidia", "/lib/nvidia/535",
                                               "/lib/nvidia/smi", "/usr/src/smi.c"}}};
  const Packages installed = parse_index(
      "Package: gcc\nSection: devel\nDepends: libc6\n\nPackage: libc6\n\nPackage: smi\n");
  Tree without;
  for (const auto* path :
       {"/usr/bin/gcc", "/usr/lib/libc.so", "/usr/src/smi.c", "/usr/bin/unowned"})
    add_file(without, path, "x");
  add_link(without, "/etc/alternatives/cc", "../../usr/bin/gcc");

  Tree tree = without;
  add_file(tree, "/usr/lib/nvidia/smi", "x");
  add_link(tree, "/usr/lib/nvidia/all", "/etc/alternatives/all");
  add_link(tree, "/etc/alternatives/all", "/usr/lib/nvidia/");
  add_link(tree, "/etc/alternatives/smi", "/lib/nvidia/smi");
  add_link(tree, "/usr/lib/nvidia/535", ".");
  add_link(tree, "/etc/alternatives/by-version", "/usr/lib/nvidia/535/smi");
  add_link(tree, "/usr/bin/smi", "../../etc/alternatives/smi");
  hide_bystanders(tree, installed,
                  [&](const Package& package) { return files.at(package.name()); });
  EXPECT_EQ(fingerprint(tree, false), fingerprint(without, false));
}

TEST(Bystanders, IncludeOtherSeriesAndTheDriversUsersOnlyInADriversBuild) {
  Tree alone;
  for (const auto* path :
       {"/usr/src/nvidia-535/nv.c", "/var/lib/dkms/nvidia/535/build/nv.c",
        "/usr/src/ofa_kernel/default/Module.symvers", "/var/lib/dkms/mlnx-ofed-kernel/24/a"})
    add_file(alone, path, "x");
  Tree crowded = alone;
  for (const auto* path : {"/usr/src/nvidia-fs-2.13/a.c", "/var/lib/dkms/nvidia-fs/2.13/build/a.c",
                           "/usr/src/nvidia-tesla-470-470.256/a.c", "/usr/src/gdrdrv-2.4/a.c"})
    add_file(crowded, path, "x");

  Tree tree = crowded;
  hide_other_gpu_modules(tree, "/var/lib/dkms/nvidia-fs/2.13/build");
  EXPECT_EQ(fingerprint(tree, false), fingerprint(crowded, false));
  hide_other_gpu_modules(tree, dkms_build);
  EXPECT_EQ(fingerprint(tree, false), fingerprint(alone, false));
}

TEST(OffloadPolicy, TakesModuleBuildsDepmodAndMkinitramfs) {
  EXPECT_TRUE(plan("make", {"-j1", "modules"}, dkms_build));
  EXPECT_TRUE(plan("make", {"-C", "/lib/modules/6.1/build", "M=/root/my-installer"}));
  EXPECT_TRUE(plan("depmod", {"-a", "6.1.0-50-amd64", "-F", "/boot/System.map-6.1.0-50-amd64"}));
  EXPECT_TRUE(plan("mkinitramfs", {"-o", "/boot/initrd.img.new", "6.1.0-50-amd64"}));
}

TEST(OffloadPolicy, TakesXzOnlyAsDkmsCallsIt) {
  const std::string module = dkms_build + std::string("/nvidia.ko");
  EXPECT_THAT(plan("xz", {"--check=crc32", "--lzma2=dict=1MiB", "-f", module}).value().view.show,
              Contains(module));
  EXPECT_FALSE(plan("xz", {"-c", module}));
  EXPECT_FALSE(plan("xz", {"/root/other", module}));
  EXPECT_FALSE(plan("xz", {"-f", "/root/mine.ko"}));
  EXPECT_FALSE(plan("unxz", {"-f", module}));
}

TEST(OffloadPolicy, TakesOfedsBuildScriptsAndChoosesTheirJobCount) {
  const auto planned = [](const std::string& jobs) {
    return plan("bash", {"-", "./configure", "--with-njobs=" + jobs},
                "/var/lib/dkms/mlnx-ofed-kernel/25.10/build")
        .value()
        .call;
  };
  OffloadRequest call = planned("1");
  EXPECT_EQ(call.pack(), planned("2").pack());
  set_job_count(call, 12);
  EXPECT_THAT(call.arguments, ElementsAre("-", "./configure", "--with-njobs=12"));
  EXPECT_FALSE(plan("bash", {"-", "./configure"}, dkms_build));
}

TEST(OffloadPolicy, LeavesTheRestToTheGuest) {
  EXPECT_FALSE(plan("make", {"all"}, "/root/project"));
  EXPECT_FALSE(plan("make", {"-f", "-", "show-CC"}, dkms_build));
  EXPECT_FALSE(plan("make", {"M=/root/m", "modules_install"}));
  EXPECT_FALSE(plan("make", {"M=/root/m", "modules_sign"}));
  EXPECT_FALSE(plan("make", {"M=/mnt/m"}, "/", "tmpfs /mnt tmpfs rw 0 0\n"));
  EXPECT_FALSE(plan("make", {"modules"}, dkms_build, "tmpfs /usr/src/ofa_kernel tmpfs rw 0 0\n"));
  EXPECT_FALSE(plan("depmod", {"-b", "/elsewhere"}));
  EXPECT_FALSE(plan("mkinitramfs", {"-d", "/my/settings", "-o", "/boot/x"}));
  EXPECT_FALSE(plan("mkinitramfs", {"-o", "/dev/stdout"}));
  EXPECT_FALSE(plan("sh", {}));
}

TEST(OffloadPolicy, DropsOnlyWhatCannotChangeTheResult) {
  const auto planned = plan_offload(
      {.tool = "make",
       .directory = dkms_build,
       .environment = {"SHLVL=3", "MAKEFLAGS=w -j4 --jobserver-auth=3,4 -- A=b-j", "CC=gcc-12"},
       .arguments = {"-j", "8", "-j1", "V=1", "modules"}});
  EXPECT_THAT(planned.value().call.arguments, ElementsAre("V=1", "modules"));
  EXPECT_THAT(planned->call.environment, ElementsAre("CC=gcc-12", "MAKEFLAGS=w -- A=b-j"));
}

TEST(OffloadPolicy, KeepsUsrLocalInThePathOnceAProgramCouldBeThere) {
  const std::string of_a_shell = "PATH=/usr/local/sbin:/usr/local/bin:/usr/bin";
  const auto path_in = [&](const Tree& tree) {
    OffloadRequest call{.environment = {of_a_shell}};
    shorten_search_path(call, tree);
    return call.environment.at(0);
  };
  Tree empty;
  for (const auto* folder : {"/usr/local/bin", "/usr/local/bin.old/a", "/usr/local/sbin"})
    add_folder(empty, folder);
  EXPECT_EQ(path_in(empty), "PATH=/usr/bin");

  Tree filled = empty;
  add_file(filled, "/usr/local/bin/gcc", "compiler");
  EXPECT_EQ(path_in(filled), of_a_shell);
  Tree linked = empty;
  add_link(linked, "/usr/local/sbin", "/opt/bin");
  EXPECT_EQ(path_in(linked), of_a_shell);
}

TEST(Sandbox, TellsAKilledBuildFromABrokenOne) {
  const auto make = [](const std::string& recipe) {
    return run_on_host({.argv = {"make", "-f", "-"}, .input = "all:;@" + recipe});
  };
  EXPECT_TRUE(was_killed(make("kill -KILL $$$$")));
  EXPECT_TRUE(was_killed(make("kill -KILL $$PPID")));
  EXPECT_FALSE(was_killed(make("echo Killed; false")));
}

/// Each disk is made afresh from a folder that the test edits.
class SmallDisk : public Test {
 protected:
  SmallDisk() {
    put("usr/bin/gcc-12", "compiler");
    put("usr/src/linux-headers-6.1/include/mm.h", "header");
    put("var/lib/dkms/nvidia/535/build/peermem.c", "source");
    put("var/lib/dpkg/status", "database");
  }

  void put(const std::string& path, const std::string& contents) {
    write_file(files / path, contents);
  }

  void link(const std::string& path, const std::string& target) {
    fs::remove(files / path);
    fs::create_symlink(target, files / path);
  }

  GuestDisk& disk() {
    const fs::path image = work / "disk.raw";
    opened.reset();
    std::string boot_record(512, '\0');
    boot_record[455] = 8;  // The first partition starts at sector 2048.
    write_file(image, boot_record);
    check_on_host("make a disk", {{"mke2fs", "-q", "-t", "ext4", "-E", "offset=1048576", "-d",
                                   files.path(), image, "8M"}});
    return opened.emplace(image);
  }

  Tree tree() { return reader.read(disk(), plan("make", {"modules"}, dkms_build).value().view); }
  std::string key() { return fingerprint(tree(), false); }

  void expect_new_key(const std::function<void()>& change) {
    const std::string before = key();
    change();
    EXPECT_NE(key(), before);
  }

  TempDir files;
  TempDir work;
  TreeReader reader;
  std::optional<GuestDisk> opened;
};

using BuildKey = SmallDisk;

TEST_F(BuildKey, ChangesWhenOfaKernelAppearsEvenEmpty) {
  expect_new_key([&] { fs::create_directory(files / "usr/src/ofa_kernel"); });
}

TEST_F(BuildKey, ChangesWhenTheDefaultLinkIsRepointed) {
  put("usr/src/ofa_kernel/a/Module.symvers", "same");
  put("usr/src/ofa_kernel/b/Module.symvers", "same");
  put("etc/alternatives/README", "");
  link("usr/src/ofa_kernel/default", "a");
  expect_new_key(
      [&] { link("usr/src/ofa_kernel/default", "/etc/alternatives/ofa_kernel_headers"); });
  link("etc/alternatives/ofa_kernel_headers", "/usr/src/ofa_kernel/a");
  expect_new_key([&] { link("etc/alternatives/ofa_kernel_headers", "/usr/src/ofa_kernel/b"); });
}

TEST_F(BuildKey, ChangesWithASourceAHeaderTheCompilerOrAMode) {
  expect_new_key([&] { put("var/lib/dkms/nvidia/535/build/peermem.c", "Source"); });
  expect_new_key([&] { put("usr/src/linux-headers-6.1/include/mm.h", "Header"); });
  expect_new_key([&] { put("usr/bin/gcc-12", "Compiler"); });
  expect_new_key([&] { fs::permissions(files / "usr/bin/gcc-12", fs::perms::owner_all); });
  expect_new_key([&] { put("var/lib/dkms/mlnx-ofed-kernel/24.04/build/Module.symvers", ""); });
}

TEST_F(BuildKey, IgnoresWhatTheSandboxDoesNotShow) {
  put("usr/share/keep", "");
  put("usr/lib/keep", "");
  const std::string before = key();
  put("var/lib/dpkg/status", "another database");
  put("usr/share/doc/x/changelog", "");
  put("var/lib/dkms/mok.key", "secret");
  put("var/lib/dkms/nvidia/535/build/make.log", "a date");
  put("var/lib/dkms/nvidia/535/6.1.0/x86_64/module/nvidia.ko", "the last build");
  put("usr/lib/glx/libGL.so.1", "chosen by a trigger, after the first build");
  EXPECT_EQ(key(), before);
}

using InitramfsPolicy = SmallDisk;

TEST_F(InitramfsPolicy, StaysInTheGuestIfItWouldLookAtDevices) {
  const std::string stated = "MODULES=most\nFSTYPE=ext4\nRESUME=none\n";
  put("etc/initramfs-tools/initramfs.conf", "# MODULES=dep\n" + stated);
  EXPECT_FALSE(initramfs_needs_guest(disk()));
  for (const auto* probing : {"MODULES=dep", "FSTYPE=\"auto\"", "export RESUME=auto"}) {
    put("etc/initramfs-tools/conf.d/site", probing);
    EXPECT_TRUE(initramfs_needs_guest(disk())) << probing;
  }
  put("etc/initramfs-tools/conf.d/site", stated);
  put("usr/share/initramfs-tools/hooks/cryptroot", "");
  EXPECT_TRUE(initramfs_needs_guest(disk()));
}

class ReplicaTest : public SmallDisk {
 protected:
  void update() {
    const Tree wanted = tree();
    replica.update(wanted, *opened);
  }

  Replica replica{work.path()};
};

TEST_F(ReplicaTest, HoldsTheViewAndNothingElse) {
  const std::string long_target(200, 'x');
  link("usr/bin/cc", long_target);
  update();
  EXPECT_EQ(read_file(replica.path_of("/usr/bin/gcc-12")), "compiler");
  EXPECT_EQ(fs::read_symlink(replica.path_of("/usr/bin/cc")), long_target);
  EXPECT_FALSE(fs::exists(replica.path_of("/var/lib/dpkg")));
  EXPECT_THAT(replica.take_changes(), FieldsAre(IsEmpty(), IsEmpty()));
}

TEST_F(ReplicaTest, ReportsWritesAndDeletionsAndThenForgetsThem) {
  update();
  const fs::path compiler = replica.path_of("/usr/bin/gcc-12");
  const auto old_time = fs::last_write_time(compiler);
  write_file(compiler, "COMPILER");
  fs::last_write_time(compiler, old_time);
  write_file(replica.path_of("/new/file"), "");
  fs::remove_all(replica.path_of("/usr/src"));

  const Changes changes = replica.take_changes();
  EXPECT_THAT(changes.deleted, ElementsAre("/usr/src"));
  EXPECT_THAT(changes.written, ElementsAre(Key("/new"), Key("/usr/bin/gcc-12"), Key("/new/file")));

  update();
  EXPECT_EQ(read_file(compiler), "compiler");
  EXPECT_FALSE(fs::exists(replica.path_of("/new")));
  EXPECT_TRUE(fs::exists(replica.path_of("/usr/src/linux-headers-6.1/include/mm.h")));
}

TEST_F(ReplicaTest, NeverFollowsALinkThatACommandLeft) {
  const TempDir outside;
  write_file(outside / "gcc-12", "the host's");
  update();
  fs::remove_all(replica.path_of("/usr/bin"));
  fs::create_directory_symlink(outside.path(), replica.path_of("/usr/bin"));

  const Changes changes = replica.take_changes();
  EXPECT_THAT(changes.deleted, ElementsAre("/usr/bin"));
  EXPECT_THAT(changes.written, ElementsAre(Key("/usr/bin")));
  update();
  EXPECT_EQ(read_file(outside / "gcc-12"), "the host's");
  EXPECT_EQ(read_file(replica.path_of("/usr/bin/gcc-12")), "compiler");
}

TEST_F(ReplicaTest, GoesWholeWithoutFollowingTheLinksOfAnInterruptedCommand) {
  const TempDir outside;
  const TempDir parent;
  write_file(outside / "gcc-12", "the host's");
  {
    Replica doomed(parent.path());
    const Tree wanted = tree();
    doomed.update(wanted, *opened);
    fs::remove_all(doomed.path_of("/usr/bin"));
    fs::create_directory_symlink(outside.path(), doomed.path_of("/usr/bin"));
  }
  EXPECT_EQ(read_file(outside / "gcc-12"), "the host's");
  EXPECT_THAT(list_folder(parent.path()), IsEmpty());
}

}  // namespace
}  // namespace gdrlab::vm
