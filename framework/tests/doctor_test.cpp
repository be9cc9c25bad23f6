// `gdrlab doctor` itself, with the real survey and the real tools, in a read-only sandbox whose
// /sys, /proc, /boot and /lib/modules the test lays out.

#include <nlohmann/json.hpp>

#include "framework/base/process.h"
#include "framework/base/resources.h"
#include "framework/diagnosis/bundle.h"
#include "framework/tests/fakes.h"
#include "framework/tests/paths.h"

namespace gdrlab {
namespace {

using namespace testing;
using Json = nlohmann::json;

const std::string upstream = "pci0000:00/0000:00:01.0/0000:01:00.0";
const std::string gpu_port = upstream + "/0000:02:00.0";
const std::string nic_port = upstream + "/0000:02:01.0";

class Doctor : public Test {
 protected:
  Doctor() {
    for (const auto* name :
         {"bin", "sbin", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}) {
      link(name, fs::path("/usr") / name);
    }
    // The program, which is process 2, and the sanitizers in it have to look at their own process.
    for (const std::string own : {"self", "2"}) link("proc/" + own, "/real-proc/" + own);
    for (const auto* folder : {"sys/bus/pci/devices", "sys/class", "sys/kernel/mm", "usr", "tmp",
                               "dev", "out", "etc/alternatives", "real-proc"}) {
      fs::create_directories(root / folder);
    }
    fs::create_directories(root / build_folder().relative_path());
    fs::create_directories(root / data.relative_path());
    put("proc/sys/kernel/osrelease", "6.1.0-50\n");
    put("proc/sys/kernel/hostname", "dgx17\n");
    put("proc/1/comm", "systemd\n");
    put("proc/kallsyms", "");
    put("proc/modules", "");
    put("boot/vmlinuz-6.1.0-50", "");
    program("dmesg", "echo '[    1.0] Linux version 6.1.0-50 (root@dgx17)'");
  }

  void put(const std::string& path, const std::string& text) { write_file(root / path, text); }

  void link(const fs::path& path, const fs::path& target) {
    fs::create_directories((root / path).parent_path());
    fs::create_symlink(target, root / path);
  }

  void program(const std::string& name, const std::string& script) {
    write_script(root / "opt" / name, script);
  }

  void add_function(const std::string& path, const std::string& vendor, const std::string& kind) {
    const std::string folder = "sys/devices/" + path;
    put(folder + "/vendor", vendor + "\n");
    put(folder + "/device", "0x20b0\n");
    put(folder + "/class", kind + "\n");
    put(folder + "/resource", "0x1000000 0x1ffffff 0x40200\n0x1000000000 0x1fffffffff 0x14220c\n");
    link("sys/bus/pci/devices" / fs::path(path).filename(), "/" + folder);
    if (kind != "0x060400") return;
    fs::create_directories(root / folder / "pci_bus");
    put(folder + "/config", std::string(256, '\0'));
  }

  /// ACS is the second extended capability, after advanced error reporting.
  void set_acs(const std::string& port, char control) {
    std::string config(4096, '\0');
    config.replace(0x100, 4, std::string("\x01\x00\x81\x14", 4));
    config.replace(0x148, 8, std::string("\x0d\x00\x01\x00\x5f\x00", 6) + control + '\0');
    put("sys/devices/" + port + "/config", config);
  }

  void add_hardware() {
    for (const auto& bridge :
         {fs::path(upstream).parent_path().string(), upstream, gpu_port, nic_port}) {
      add_function(bridge, "0x1000", "0x060400");
    }
    add_function(gpu_port + "/0000:03:00.0", "0x10de", "0x030200");
    add_function(nic_port + "/0000:04:00.0", "0x15b3", "0x020700");
    const std::string device = "sys/devices/" + nic_port + "/0000:04:00.0/infiniband/mlx5_0";
    put(device + "/ports/1/state", "4: ACTIVE\n");
    put(device + "/ports/1/link_layer", "Ethernet\n");
    put(device + "/ports/1/gids/3", "0000:0000:0000:0000:0000:ffff:0a0a:010a\n");
    put(device + "/ports/1/gid_attrs/types/3", "RoCE v2\n");
    link("sys/class/infiniband/mlx5_0", "/" + device);
    put("proc/modules", "nvidia 56795136 - - Live 0x0\n");
    put("proc/driver/nvidia/version",
        "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.261.03\n");
    program("nvidia-smi", "echo '00000000:03:00.0, P0, NVIDIA A100-SXM4-40GB'");
  }

  /// Makes an ELF file with just the sections that kmod reads, and compresses it.
  void add_module(const std::string& kernel, const std::string& file, const std::string& name,
                  const std::string& assembly = "") {
    const fs::path home = root / "lib/modules" / kernel;
    const fs::path object = home / "updates/dkms" / (file + ".ko");
    fs::create_directories(object.parent_path());
    check_on_host("assemble a module",
                  {.argv = {"sh", "-ec", R"(as -o "$0"; xz "$0")", object},
                   .input = fmt::format(".section .modinfo\n.asciz \"name={}\"\n"
                                        ".asciz \"version=535.261.03\"\n{}\n",
                                        name, assembly)});
    append_file(home / "modules.dep", "updates/dkms/" + file + ".ko.xz:\n");
  }

  CommandResult doctor(const Strings& arguments, Strings environment = {}) {
    const std::string build = build_folder();
    Strings argv{"bwrap",      "--unshare-pid", "--ro-bind", root.path(),    "/",          "--dev",
                 "/dev",       "--tmpfs",       "/tmp",      "--bind",       root / "out", "/out",
                 "--clearenv", "--setenv",      "PATH",      "/opt:/usr/bin"};
    argv.insert(argv.end(), {"--proc", "/real-proc"});
    for (const std::string& folder : Strings{"/usr", "/etc/alternatives", build, data}) {
      argv.insert(argv.end(), {"--ro-bind", folder, folder});
    }
    environment.insert(environment.begin(), "env");
    environment.insert(environment.end(), {gdrlab_program(), "doctor"});
    argv.insert(argv.end(), environment.begin(), environment.end());
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    return run_on_host({argv});
  }

  const fs::path data = fs::canonical(data_path("framework"));
  TempDir root;
};

TEST_F(Doctor, TellsAMachineWithoutAGpuSoInOneLine) {
  EXPECT_THAT(doctor({}),
              FieldsAre(4, MatchesRegex("This machine has no NVIDIA GPU[^\n]*\n"), "", _, _));
  EXPECT_THAT(Json::parse(doctor({"--json"}).out).at("findings"), IsEmpty());
}

TEST_F(Doctor, DoesNotTakeAMissingSysfsForAMissingGpu) {
  fs::remove_all(root / "sys");
  EXPECT_THAT(doctor({}).out,
              HasSubstr("unknown whether this machine has an NVIDIA GPU: /sys is not"));
}

TEST_F(Doctor, ReadsAcsFromConfigurationSpace) {
  add_hardware();
  set_acs(gpu_port, 0x01);
  set_acs(nic_port, 0x1d);
  EXPECT_THAT(doctor({}).out, AllOf(HasSubstr("0000:02:01.0 has ACS control 0x001d"),
                                    Not(HasSubstr("0000:02:00.0 has ACS"))));

  // This much is what the kernel lets an ordinary user read.
  fs::resize_file(root / "sys/devices" / nic_port / "config", 64);
  EXPECT_EQ(Json::parse(doctor({"--json"}).out).at("unknown_causes").at("acs-redirect"),
            "reading PCI configuration space needs root");
}

TEST_F(Doctor, ReadsAnAdaptersAtsFromConfigurationSpace) {
  add_hardware();
  set_acs(nic_port, 0x5d);
  const std::string file = "sys/devices/" + nic_port + "/0000:04:00.0/config";
  std::string config(4096, '\0');
  put(file, config);
  EXPECT_THAT(doctor({}).out, HasSubstr("error: acs-redirect"));
  put(file, config.replace(0x100, 8, std::string("\x0f\x00\x01\x00\x20\x00\x00\x80", 8)));
  EXPECT_THAT(doctor({}).out, Not(HasSubstr("acs-redirect")));
}

TEST_F(Doctor, KeepsASeriousMessageThatAFloodOfOthersFollows) {
  add_hardware();
  program("dmesg", R"sh(
echo '[ 1.0] NVRM: Xid (PCI:0000:03:00): 48, pid=1, name=a'
echo '[ 2.0] nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 30 LTSSM Fault Up'
echo "[ 3.0] mlx5_core 0000:04:00.0: poll_health:801:(pid 0): device's health compromised"
seq 9000 | sed 's/.*/[ 4.0] NVRM: Xid (PCI:0000:03:00): 13, pid=&, name=a/')sh");
  EXPECT_THAT(doctor({}).out, AllOf(HasSubstr("Xid 48 on 0000:03:00, once"),
                                    HasSubstr("SXid 20034 on 0000:05:00.0, once"),
                                    HasSubstr("Xid 13 on 0000:03:00, more than once"),
                                    HasSubstr("error: adapter-firmware-fault")));
}

TEST_F(Doctor, TellsARunningDpkgFromAnInterruptedOne) {
  add_hardware();
  put("var/lib/dpkg/status",
      "Package: vim\nStatus: install ok installed\nVersion: 1\n"
      "Architecture: all\nMaintainer: x\nDescription: x\n");
  put("var/lib/dpkg/updates/0001", "");
  put("var/lib/dpkg/lock", "");
  EXPECT_THAT(doctor({}).out, HasSubstr("dpkg was interrupted"));
  const std::string inode =
      trim(check_on_host("stat", {{"stat", "-c", "%i", root / "var/lib/dpkg/lock"}}));
  put("proc/locks", "1: POSIX  ADVISORY  WRITE 812 fd:01:" + inode + " 0 EOF\n");
  EXPECT_EQ(Json::parse(doctor({"--json"}).out).at("unknown_causes").at("package-half-configured"),
            "a package manager is at work");
}

TEST_F(Doctor, FindsBar1BehindAFirstRegionOf32Or64Bits) {
  add_hardware();
  for (const std::string upper_half : {"", "0x0 0x0 0x0\n"}) {
    put("sys/devices/" + gpu_port + "/0000:03:00.0/resource",
        "0x1000000 0x1ffffff 0x14220c\n" + upper_half +
            "0x10000000 0x1fffffff 0x14220c\n0x0 0x0 0x0\n0x2000000 0x3ffffff 0x14220c\n");
    EXPECT_THAT(doctor({}).out, HasSubstr("BAR1 of 0000:03:00.0 is 256.0 MiB"));
  }
}

TEST_F(Doctor, ComparesSymbolVersionsInCompressedAndRenamedModules) {
  add_hardware();
  add_module("6.1.0-50", "nvidia-current", "nvidia", ".set __crc_nvidia_p2p_get_pages, 0x1111");
  add_module("6.1.0-50", "nvidia-current-peermem", "nvidia_peermem",
             ".section __versions\n.quad 0x2222\n.asciz \"nvidia_p2p_get_pages\"\n.balign 64");
  EXPECT_THAT(doctor({}).out,
              ContainsRegex("peermem.ko.xz wants nvidia_p2p_get_pages with CRC 0x0*2222, but "
                            "[^ ]*/nvidia-current.ko.xz exports it with 0x0*1111"));
}

TEST_F(Doctor, FollowsGrubToTheKernelThatBootsNext) {
  add_hardware();
  add_module("6.1.0-50", "nvidia", "nvidia");
  add_module("6.1.0-50", "nvidia-peermem", "nvidia_peermem");
  std::string menu =
      "menuentry 'Debian' $id 'simple' {\n\tlinux /vmlinuz-6.1.0-52 ro\n}\n"
      "submenu 'Advanced' $id 'advanced' {\n";
  for (const auto* kernel : {"6.1.0-52", "6.1.0-51", "6.1.0-50"}) {
    put(fmt::format("boot/vmlinuz-{}", kernel), "");
    menu += fmt::format("\tmenuentry 'Linux {0}' $id 'id-{0}' {{\n\t\tlinux /vmlinuz-{0}\n\t}}\n",
                        kernel);
  }
  const auto next = [&](const std::string& choice, const std::string& saved) {
    put("boot/grub/grub.cfg",
        "if x; then\n   set default=\"${next_entry}\"\nelse\n"
        "   set default=\"" +
            choice + "\"\nfi\n" + menu + "}\n");
    put("boot/grub/grubenv", saved);
    return doctor({}).out;
  };
  EXPECT_THAT(next("0", ""), HasSubstr("kernel 6.1.0-52, which boots next, has no nvidia module"));
  EXPECT_THAT(next("1>1", ""), HasSubstr("kernel 6.1.0-51, which boots next"));
  EXPECT_THAT(next("${saved_entry}", "saved_entry=advanced>id-6.1.0-51\n"),
              HasSubstr("kernel 6.1.0-51,"));
  EXPECT_THAT(next("0", "next_entry=Advanced>Linux 6.1.0-50\n"), Not(HasSubstr("boots next")));
  EXPECT_THAT(next("7", ""), HasSubstr("the boot loader does not tell which kernel boots next"));
}

TEST_F(Doctor, HeedsTheSitesDkmsConfOnlyIfAutoinstallDoes) {
  add_hardware();
  put("var/lib/dkms/gdrdrv/2.4/source/dkms.conf", "BUILD_DEPENDS[0]=packaged\n");
  put("etc/dkms/gdrdrv.conf", "BUILD_DEPENDS[0]=local\n");
  put("var/lib/dpkg/status",
      "Package: dkms\nStatus: install ok installed\nVersion: 1\nArchitecture: all\n"
      "Maintainer: x\nDescription: x\n");
  const auto with_dkms = [&](const std::string& version) {
    program("dkms", version.empty() ? "exit 1" : "echo " + version);
    return doctor({}).out;
  };
  for (const auto* old : {"dkms:2.8", "dkms-3.0.10", "dkms-3.1.4", ""})
    EXPECT_THAT(with_dkms(old), HasSubstr("is built after packaged")) << old;
  for (const auto* recent : {"dkms-3.1.5", "dkms-3.1.10"})
    EXPECT_THAT(with_dkms(recent), HasSubstr("is built after local")) << recent;
}

TEST_F(Doctor, TellsADriverThatAnUpgradeRemovedFromOneThatItsOwnerDid) {
  add_hardware();
  put("var/lib/dpkg/status", "");
  const auto after = [&](const std::string& command) {
    put("var/log/apt/history.log",
        "Commandline: " + command +
            "\nRemove: vim:amd64 (9), nvidia-open-kernel-dkms:amd64 (535.261.03-1)\n");
    return doctor({}).out;
  };
  EXPECT_THAT(after("apt full-upgrade"), HasSubstr("an upgrade removed nvidia-open-kernel-dkms,"));
  EXPECT_THAT(after("apt remove nvidia-*"), Not(HasSubstr("an upgrade removed")));
}

TEST_F(Doctor, ReadsTheTracesOfDkmsDpkgAndApt) {
  add_hardware();
  link("var/lib/dkms/nvidia/390.48/source", "/usr/src/nvidia-390.48");
  put("var/lib/dkms/gdrdrv/2.4/source/dkms.conf",
      "BUILD_DEPENDS[0]=\"replaced\"\nBUILD_DEPENDS[1]=$unknown\n");
  put("etc/dkms/gdrdrv.conf", "BUILD_DEPENDS='absent'\n");
  program("dkms", "echo dkms-3.2.2");
  put("var/lib/dkms/gdrdrv/2.4/build/make.log",
      "DKMS make.log for gdrdrv-2.4 for kernel 6.1.0-50 (x86_64)\n"
      " CONFTEST: dma_fence_set_error\n#undef NV_FENCE_SET_ERROR_PRESENT\n"
      "cc -Werror=date-time -Wno-error -c gdrdrv.c\nIn file included from linux/error-injection.h\n"
      "gdrdrv.c:7: error: no vm_flags\n");
  const auto package = [](const std::string& name, const std::string& state) {
    return fmt::format(
        "Package: {}\nStatus: install ok {}\nVersion: 1\nArchitecture: all\n"
        "Maintainer: x\nDescription: x\n\n",
        name, state);
  };
  put("var/lib/dpkg/status", package("rdma-core", "half-configured") + package("vim", "installed"));
  put("var/log/apt/history.log",
      "Commandline: apt install ucx\nRemove: libucx0:amd64 (1.13), vim:amd64 (9), mpich:amd64 "
      "(4)\n");
  EXPECT_THAT(doctor({}).out, AllOf(HasSubstr("/var/lib/dkms/nvidia/390.48/source leads to no"),
                                    HasSubstr("make.log: gdrdrv.c:7: error: no vm_flags"),
                                    HasSubstr("gdrdrv/2.4 is built after absent, which"),
                                    Not(ContainsRegex("after (replaced|.unknown)")),
                                    HasSubstr("rdma-core is half configured"),
                                    HasSubstr("along with an RDMA library: mpich\n")));
}

TEST_F(Doctor, ReadsAnRpmSystemsPackagesAndUpgrades) {
  add_hardware();
  add_function("pci0000:00/0000:00:02.0", "0x10de", "0x068000");
  put("proc/77/comm", "nv-fabricmanage\n");
  program("nv-fabricmanager", "echo 'Fabric Manager version is : 535.261.03'");
  program("rpm",
          "printf 'ii %s 535.261.03-1.el9\\n' kmod-nvidia-latest-dkms nvidia-fabric-manager");
  program("dnf", "echo; echo 'kmod-nvidia-latest-dkms.x86_64  3:580.95.05-1.el9  cuda'; exit 100");
  EXPECT_THAT(doctor({}).out, HasSubstr("leave kmod-nvidia-latest-dkms at 580.95.05 and "
                                        "nvidia-fabric-manager at 535.261.03"));

  program("dnf", "echo 'Error: Cache-only enabled but no cache' >&2; exit 1");
  EXPECT_THAT(Json::parse(doctor({"--json"}).out).at("unknown_causes").dump(),
              HasSubstr("Cache-only enabled but no cache"));
}

TEST_F(Doctor, AsksNvidiaSmiOnlyForFieldsThatItsVersionHas) {
  add_hardware();
  program("nvidia-smi", R"sh(case "$1" in
--help-query-gpu) echo '"pci.bus_id" or "gpu_bus_id"'; echo '"clocks_throttle_reasons.hw_slowdown"' ;;
--query-gpu=pci.bus_id,pstate,name) echo '00000000:03:00.0, P0, Tesla V100-SXM2-32GB' ;;
--query-gpu=pci.bus_id,clocks_throttle_reasons.hw_slowdown) echo '00000000:03:00.0, Active' ;;
--query-gpu=uuid,pci.bus_id) printf 'GPU-a, 00000000:03:00.0\nGPU-b, 00000000:05:00.0\n' ;;
nvlink) printf 'GPU 0: V100 (UUID: GPU-a)\n\t Link 0: 25.781 GB/s\n\t Link 1: <inactive>\n' ;;
--help) ;;
*) echo 'Field is not a valid field to query.'; exit 2 ;;
esac)sh");
  const Json report = Json::parse(doctor({"--json", "--capture", "/out/node.tar.gz"}).out);
  EXPECT_THAT(report["findings"].dump(), HasSubstr("0000:03:00.0 reports hw_slowdown"));
  EXPECT_EQ(report["unknown_causes"]["gpu-memory-remap-pending"],
            "this nvidia-smi knows no row remaps");
  EXPECT_EQ(read_bundle(root / "out/node.tar.gz").at("nvlinks").rows, "00000000:03:00.0\tup\t1\n");
}

TEST_F(Doctor, ReplacesItsOwnMetricsAndNoOtherFile) {
  add_hardware();
  for (int run = 0; run < 2; ++run)
    EXPECT_NE(doctor({"--prometheus", "/out/gdrlab.prom"}).status, 2);
  EXPECT_THAT(read_file(root / "out/gdrlab.prom"), HasSubstr("\ngdrlab_examined 1\n"));
  EXPECT_THAT(list_folder(root / "out"), SizeIs(1));
  put("out/other.prom", "up 1\n");
  EXPECT_THAT(doctor({"--prometheus", "/out/other.prom"}).err, HasSubstr("did not write it"));
}

TEST_F(Doctor, MakesAFindingOfAHungNvidiaSmi) {
  add_hardware();
  program("nvidia-smi", "exec sleep 600");
  EXPECT_THAT(doctor({"--timeout", "3"}),
              FieldsAre(1, HasSubstr("nvidia-smi was started, and no answer came within 3 s"), _,
                        false, _));
}

TEST_F(Doctor, DoesNotLetNvidiaSmiLoadTheDriver) {
  add_hardware();
  add_module("6.1.0-50", "nvidia", "nvidia");
  put("proc/modules", "");
  fs::remove_all(root / "proc/driver");
  program("nvidia-smi", "touch /out/ran");
  EXPECT_THAT(doctor({}).out, HasSubstr("error: driver-not-loaded"));
  EXPECT_FALSE(fs::exists(root / "out/ran"));
}

TEST_F(Doctor, RaisesNoAlarmAboutWhatAContainerHides) {
  add_hardware();
  put("proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX Open Kernel Module  535.261.03\n");
  const CommandResult result = doctor({}, {"container=podman"});
  EXPECT_THAT(result, FieldsAre(0, HasSubstr("because this is a container"), "", _, _));
  EXPECT_EQ(doctor({"--strict"}, {"container=podman"}).status, 1);
}

TEST_F(Doctor, LooksForNoDriverFilesUnderTheGpuOperator) {
  add_hardware();
  append_file(root / "proc/modules", "nvidia_peermem 16384 0 - Live 0x0\n");
  put("proc/kallsyms", "0 T ib_register_peer_memory_client\t[ib_uverbs]\n");
  const auto unknown = [&] { return Json::parse(doctor({"--json"}).out).at("unknown_causes"); };
  EXPECT_FALSE(unknown().contains("peermem-lost-at-reboot"));
  fs::create_directories(root / "run/nvidia/driver/usr");
  EXPECT_TRUE(unknown().contains("peermem-lost-at-reboot"));
  EXPECT_TRUE(unknown().contains("module-not-built-for-kernel"));
}

TEST_F(Doctor, GivesTheSameFindingsFromABundle) {
  add_hardware();
  set_acs(nic_port, 0x1d);
  const CommandResult live = doctor({"--json"});
  EXPECT_EQ(doctor({"--json", "--capture", "/out/b.tar.gz"}).out, live.out);

  const fs::path bundle = root / "out/b.tar.gz";
  EXPECT_THAT(run_on_host({{gdrlab_program(), "doctor", "--json", "--from", bundle}}),
              FieldsAre(1, live.out, "", _, _));
  EXPECT_THAT(check_on_host("unpack", {{"tar", "xOf", bundle}}),
              AllOf(HasSubstr("RoCE v2"), Not(HasSubstr("dgx17")), Not(HasSubstr("0a0a"))));
  EXPECT_THAT(doctor({"--capture", "/boot/b"}), FieldsAre(2, "", HasSubstr("Read-only"), _, _));
}

}  // namespace
}  // namespace gdrlab
