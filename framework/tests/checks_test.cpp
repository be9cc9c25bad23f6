// Each check, on a node with its fault and on nodes that only look as if they had it.

#include <gmock/gmock.h>

#include <set>

#include "framework/diagnosis/causes.h"
#include "framework/report/diagnosis.h"
#include "framework/tests/surveyed_node.h"

namespace gdrlab::planted {
namespace {

using namespace testing;
using enum Severity;
using N = SurveyedNode;
using Change = void (*)(N&);

constexpr auto next = "6.1.0-51-amd64";
const std::string driver = N::module("nvidia-current");
const std::string peermem = N::module("nvidia-current-peermem");

/// Takes the driver's modules away from a kernel, as if DKMS had not built them.
void unbuild(N& n, const std::string& kernel) {
  n.drop("modules", N::module("nvidia*", kernel));
  n.drop("dkms", "nvidia-current/*", "built");
  if (kernel == N::kernel) {
    n.unload_driver();
  } else {
    n.add("dkms", "nvidia-current/535.261.03", {"built", N::kernel});
  }
}

void fail_build(N& n, const std::string& kernel, const std::string& line) {
  unbuild(n, kernel);
  n.add("dkms", "nvidia-current/535.261.03",
        {"failed", kernel, "log", "warning: the compiler differs from the one used", "log", line});
}

void build_peermem_without_ofed(N& n, const std::string& kernel) {
  n.set("symbols", N::module("nvidia-current-peermem", kernel), {"import", "module_layout 0x1"});
  if (kernel == N::kernel) n.unload({"nvidia_peermem"});
}

void upgrade_driver_on_disk(N& n) {
  n.set("modules", driver, {"version", "550.163.01", "firmware", ""});
}

void use_roce(N& n) {
  n.set("rdma", "mlx5_0/1", {"link_layer", "Ethernet"});
  n.add("rdma", "mlx5_0/1",
        {"gid", "0 fe80:0000:0000:0000:0e42:a1ff:fe11:2233 IB/RoCE v1", "gid",
         "1 fe80:0000:0000:0000:0e42:a1ff:fe11:2233 RoCE v2"});
}

void give_roce_an_address(N& n) {
  use_roce(n);
  n.add("rdma", "mlx5_0/1", {"gid", "3 0000:0000:0000:0000:0000:ffff:0a0a:010a RoCE v2"});
}

void remove_second_nic(N& n) {
  n.drop("pci", N::nic1);
  n.drop("rdma", "mlx5_1*");
}

void hide_peer_clients(N& n, const std::string& nccl) {
  n.drop("peer_clients", "*");
  n.set("libraries", "libnccl", {"file", "/usr/lib/libnccl.so." + nccl});
}

struct Planted {
  std::string cause;  ///< It must be ranked first.
  Severity severity;
  std::string text;  ///< In its evidence or remedy.
  Change plant;
};

const std::vector<Planted> package_faults{
    {"package-conflict", error, "dpkg --remove ibutils",
     [](N& n) {
       n.add("packages", "ibutils", {"state", "ii 1.5.7"});
       n.add("packages", "ibutils2", {"state", "in"});
     }},
    {"package-removal-cascade", warning, "RDMA library: python3-torch\n",
     [](N& n) {
       n.add("removals", "libucx0", {"removed", "yes"});
       n.add("removals", "python3-torch", {"removed", "yes"});
     }},
    {"leftover-init-script", error, "rdma-core is half configured",
     [](N& n) {
       n.add("programs", "/etc/init.d/iwpmd", {"found", "yes"});
       n.set("packages", "rdma-core", {"state", "iF 2404mlnx51-1"});
     }},
    {"package-half-configured", error, "nvidia-kernel-dkms is unpacked",
     [](N& n) {
       n.set("packages", "nvidia-kernel-dkms", {"state", "iU 535.261.03-1"});
     }},
    {"package-half-configured", error, "dnf remove --duplicates",
     [](N& n) {
       n.set("system", "system", {"packager", "rpm"});
       n.add("packages", "rdma-core", {"state", "ii 48.0-1.el9"});
     }},
};

const std::vector<Planted> build_faults{
    {"dkms-stale-tree", warning, "rm -r /var/lib/dkms/nvidia/390.48",
     [](N& n) {
       n.add("dkms", "nvidia/390.48", {"stale", "yes"});
     }},
    {"dkms-dependency-missing", warning,
     "=nvidia-x-open' >>/var/lib/dkms/nvidia-fs/2.13/source/dkms.conf",
     [](N& n) {
       n.add("dkms", "nvidia-x-open/1", {"built", N::kernel});
       n.add("dkms", "nvidia-fs/2.13", {"needs", "nvidia-x", "built", N::kernel});
     }},
    {"dkms-dependency-missing", error, "MODULE/VERSION/source/dkms.conf",
     [](N& n) {
       n.add("dkms", "nvidia-fs/2.13", {"needs", "nvidia-x"});
     }},
    {"dkms-dependency-missing", error, "MODULE/VERSION/source/dkms.conf",
     [](N& n) {
       n.add("dkms", "nvidia-fs/2.13", {"needs", "nvidia-x", "built", N::kernel});
       n.add("packages", "linux-image-6.1.0-51-amd64", {"state", "iF 6.1.180-1"});
     }},
    {"kernel-headers-missing", error, "apt-get install linux-headers-6.1.0-50-amd64",
     [](N& n) {
       unbuild(n, N::kernel);
       n.drop("headers", "*");
     }},
    {"kernel-headers-missing", warning, "dnf install kernel-devel-6.1.0-51-amd64",
     [](N& n) {
       n.set("system", "system", {"packager", "rpm"});
       n.add_kernel(next);
       unbuild(n, next);
       n.drop("headers", next);
     }},
    {"compiler-mismatch", error, "make.log: cc: error: unrecognized",
     [](N& n) { fail_build(n, N::kernel, "cc: error: unrecognized command-line option '-fx'"); }},
    {"compiler-mismatch", warning, "gcc-12: not found",
     [](N& n) {
       n.add_kernel(next);
       fail_build(n, next, "/bin/sh: 1: gcc-12: not found");
     }},
    {"dkms-build-failed", error, "nv.c:9: error",
     [](N& n) { fail_build(n, N::kernel, "nv.c:9: error: implicit declaration"); }},
    {"dkms-build-failed", warning, "which boots next, has no nvidia module",
     [](N& n) {
       n.add_kernel(next);
       fail_build(n, next, "nv.c:9: error: implicit declaration");
     }},
    {"dkms-build-failed", error, "dkms remove old/1 --all",
     [](N& n) {
       n.add("dkms", "old/1", {"failed", next, "log", "old.c:9: error: implicit declaration"});
       n.add("packages", std::string("linux-image-") + next, {"state", "iF 6.1.180-1"});
     }},
    {"dkms-build-failed", error, "or remove that kernel",
     [](N& n) {
       fail_build(n, next, "nv-time.h:9: error: implicit declaration");
       n.add("packages", std::string("linux-headers-") + next, {"state", "iF 6.1.180-1"});
     }},
    {"module-license-conflict", error, "GPL-incompatible",
     [](N& n) {
       fail_build(n, N::kernel,
                  "ERROR: GPL-incompatible module nvidia.ko uses GPL-only symbol 'x'");
     }},
    {"module-license-conflict", warning, "GPL-incompatible",
     [](N& n) {
       n.add_kernel(next);
       fail_build(n, next, "ERROR: GPL-incompatible module nvidia.ko uses GPL-only symbol 'x'");
     }},
    {"module-not-built-for-kernel", error, "dkms autoinstall -k 6.1.0-50-amd64",
     [](N& n) { unbuild(n, N::kernel); }},
    {"module-not-built-for-kernel", warning, "OFED is installed, but kernel 6.1.0-51-amd64",
     [](N& n) {
       n.add_kernel(next);
       n.drop("modules", N::module("[mi]*", next));
     }},
};

const std::vector<Planted> module_faults{
    {"module-signature-rejected", error, "enforced by lockdown, in integrity mode",
     [](N& n) {
       n.add("signing", "kernel", {"lockdown", "none [integrity] confidentiality"});
       n.set("modules", driver, {"signature", "untrusted"});
       n.unload_driver();
     }},
    {"module-signature-rejected", error, "unavailable key is rejected",
     [](N& n) {
       n.add("signing", "kernel", {"sig_enforce", "Y"});
       n.log("Loading of module with unavailable key is rejected");
       n.unload_driver();
     }},
    {"module-signature-rejected", warning, "6.1.0-51-amd64/updates/dkms/nvidia-current.ko is not",
     [](N& n) {
       n.add("signing", "kernel", {"sig_enforce", "Y"});
       n.add_kernel(next);
       n.drop("modules", N::module("nvidia-current", next), "signature");
     }},
    {"module-alias-missing", error, "no rule maps", [](N& n) { n.drop("modprobe_rules", "*"); }},
    {"module-shadowed", error, "(version 550.163.01) hides /lib/modules/prebuilt/nvidia.ko",
     [](N& n) {
       n.add_module("/lib/modules/prebuilt/nvidia.ko", "nvidia",
                    {"chosen", "no", "version", N::version});
       upgrade_driver_on_disk(n);
     }},
    {"module-shadowed", warning, "6.1.0-51-amd64/kernel/nvme.ko",
     [](N& n) {
       n.add_kernel(next);
       n.set("modules", N::module("nvme", next), {"chosen", "no"});
       n.add_module("/lib/modules/6.1.0-51-amd64/kernel/nvme.ko", "nvme", {}, next);
     }},
    {"stale-initramfs", error, "is version 535.216.03 and is loaded",
     [](N& n) {
       n.add("initramfs", "/boot/initrd:nvidia.ko",
             {"kernel", N::kernel, "name", "nvidia", "version", "535.216.03"});
       n.set("loaded", "nvidia", {"banner", "Kernel Module  535.216.03"});
     }},
    {"stale-initramfs", warning, "dracut --force --kver 6.1.0-51-amd64",
     [](N& n) {
       n.add_kernel(next);
       n.add("programs", "dracut", {"found", "yes"});
       n.add("initramfs", "/boot/initrd:usr/lib/modules/6.1.0-51-amd64/kernel/nvme.ko",
             {"kernel", next, "name", "nvme"});
     }},
    {"module-symbol-mismatch", error,
     "CRC 0x22, but " + N::module("ib_core") + " exports it with 0x23",
     [](N& n) {
       n.set("symbols", N::module("ib_core"), {"export", "ib_register_peer_memory_client 0x23"});
       n.unload({"nvidia_peermem"});
     }},
    {"module-symbol-mismatch", warning, "dkms build --force gdrdrv/2.4 -k 6.1.0-51-amd64",
     [](N& n) {
       n.add_kernel(next);
       n.set("symbols", N::module("gdrdrv", next), {"import", "nvidia_p2p_get_pages 0x12"});
     }},
    {"module-symbol-mismatch", warning, "rpcrdma.ko is the kernel's own, and does not link",
     [](N& n) {
       n.add_module("/lib/modules/6.1.0-50-amd64/kernel/net/sunrpc/xprtrdma/rpcrdma.ko", "rpcrdma",
                    {});
       n.log("rpcrdma: disagrees about version of symbol ib_create_qp_kernel");
     }},
    {"module-license-conflict", error, "nvidia-fs 2.19.7 links only to the open driver",
     [](N& n) {
       n.set("modules", N::module("nvidia-fs"), {"version", "2.19.7", "depends", "nvidia"});
       n.unload({"nvidia_fs"});
     }},
};

const std::vector<Planted> driver_faults{
    {"gpu-without-gpudirect", error, "Geforce RTX 3050",
     [](N& n) {
       n.survey["smi"] = {.failure = "nvidia-smi is not installed"};
       for (const auto* gpu : {N::gpu0, N::gpu1}) n.set("pci", gpu, {"device", "0x2507"});
       n.add("gpu_names", "0x2507", {"name", "GA106 [Geforce RTX 3050]"});
     }},
    {"gpu-bound-to-other-driver", error, "echo blacklist nouveau",
     [](N& n) {
       n.unload_driver();
       for (const auto* gpu : {N::gpu0, N::gpu1}) n.set("pci", gpu, {"driver", "nouveau"});
     }},
    {"gpu-bound-to-other-driver", warning, "0000:23:00.0 is bound to vfio-pci",
     [](N& n) {
       n.set("pci", N::gpu1, {"driver", "vfio-pci"});
     }},
    {"wrong-module-flavour", warning, "(10de:2901) works only with the open",
     [](N& n) {
       n.set("pci", N::gpu0, {"device", "0x2901"});
     }},
    {"wrong-module-flavour", error, "(10de:1db5) works only with the proprietary",
     [](N& n) {
       n.use_open_driver();
       for (const auto* gpu : {N::gpu0, N::gpu1}) n.set("pci", gpu, {"device", "0x1db5"});
     }},
    {"gsp-firmware-missing", error, "lacks nvidia/535.261.03/gsp_tu10x.bin",
     [](N& n) {
       n.use_open_driver();
       n.drop("firmware", "*");
     }},
    {"gsp-firmware-mismatch", error, "got version 535.216.03",
     [](N& n) {
       n.log(
           "NVRM: GSP firmware image version mismatch: got version 535.216.03, expected version "
           "535.261.03");
     }},
    {"driver-not-loaded", error, "modprobe nvidia", [](N& n) { n.unload_driver(); }},
    {"driver-library-mismatch", error, "the module is 535.261.03, but the library is",
     [](N& n) {
       upgrade_driver_on_disk(n);
       n.set("libraries", "libcuda", {"file", "/usr/lib/libcuda.so.550.163.01"});
       n.set("smi", "smi", {"status", "18", "line", "Failed to initialize NVML"});
     }},
    {"driver-library-mismatch", warning, "the next boot loads", upgrade_driver_on_disk},
    {"gpu-xid", error, "Xid 79 on 0000:13:00, once",
     [](N& n) { n.log("NVRM: Xid (PCI:0000:13:00): 79, pid=0, GPU has fallen off the bus."); }},
    {"gpu-xid", info, "Xid 31", [](N& n) { n.log("NVRM: Xid (PCI:0000:13:00): 31, pid=9"); }},
    {"driver-unresponsive", error, "no answer came within 20 s",
     [](N& n) { n.survey["smi"] = {.failure = "no answer came within 20 s", .timed_out = true}; }},
    {"gpu-init-failed", error, "lists no GPU: No devices were found",
     [](N& n) {
       n.set("smi", "smi", {"status", "6", "line", "No devices were found"});
     }},
    {"gpu-init-failed", error, "0000:23:00.0 is on the bus",
     [](N& n) {
       n.set("smi", "smi", {"line", "00000000:13:00.0, P0, NVIDIA A100"});
     }},
};

const std::vector<Planted> nvswitch_faults{
    {"fabricmanager-version-mismatch", error, "install 'nvidia-fabricmanager-535=535.261.03-*'",
     [](N& n) {
       n.add("programs", "nv-fabricmanager", {"version", "Fabric Manager version is : 535.216.03"});
       n.drop("services", "*");
     }},
    {"fabricmanager-version-mismatch", warning, "the next boot loads driver 550.163.01",
     [](N& n) {
       upgrade_driver_on_disk(n);
       n.drop("libraries", "lib[cn][uv][di]*");
     }},
    {"fabricmanager-version-mismatch", warning, "apt-mark hold nvidia-kernel-dkms nvidia-fabric",
     [](N& n) {
       n.add("upgrades", "nvidia-kernel-dkms", {"version", "535.274.02-1"});
     }},
    {"fabricmanager-prerequisite-missing", error, "modprobe ib_umad",
     [](N& n) {
       n.add("nvlink_bridges", "0000:40:00.0", {"manages_switches", "yes"});
       n.drop("services", "*");
     }},
    {"fabricmanager-not-running", error, "installed but not running",
     [](N& n) { n.drop("services", "*"); }},
    {"fabricmanager-not-running", error, "dnf install nvidia-fabric-manager-535.261.03",
     [](N& n) {
       n.set("system", "system", {"packager", "rpm"});
       n.drop("services", "*");
       n.drop("packages", "nvidia-fabric*");
     }},
    {"nscq-version-mismatch", warning, "libnvidia-nscq is 535.216.03",
     [](N& n) {
       n.set("libraries", "libnvidia-nscq", {"file", "/lib/libnvidia-nscq.so.535.216.03"});
     }},
};

const std::vector<Planted> peermem_faults{
    {"ofed-module-in-use", error, "rmmod nvidia_peermem && systemctl restart openibd",
     [](N& n) {
       n.add("services", "openibd", {"failed", "yes"});
     }},
    {"ofed-not-started", error, "mlx_compat.ko is not loaded",
     [](N& n) { n.unload({"mlx_compat"}); }},
    {"ofed-not-started", warning, "the loaded ib_core is build 99",
     [](N& n) {
       n.add("loaded", "ib_core", {"srcversion", "99"});
     }},
    {"peer-memory-api-missing", error, "Install OFED, then: dkms build --force nvidia-current/",
     [](N& n) {
       build_peermem_without_ofed(n, N::kernel);
       n.drop("peer_api", "*");
     }},
    {"peer-memory-api-missing", warning, "which boots next, has no module that exports",
     [](N& n) {
       n.add_kernel(next);
       n.drop("symbols", N::module("ib_core", next));
     }},
    {"peermem-built-without-ofed", error, "dkms install --force nvidia-current/535.261.03\n",
     [](N& n) { build_peermem_without_ofed(n, N::kernel); }},
    {"peermem-built-without-ofed", error, "does not import",
     [](N& n) {
       n.drop("symbols", "*");  // A kernel without CONFIG_MODVERSIONS.
       n.set("modules", peermem, {"depends", ""});
       n.unload({"nvidia_peermem"});
     }},
    {"peermem-built-without-ofed", warning, "-k 6.1.0-51-amd64",
     [](N& n) {
       n.add_kernel(next);
       build_peermem_without_ofed(n, next);
     }},
    {"module-not-built-for-kernel", error, "no nvidia-peermem beside it",
     [](N& n) {
       n.drop("modules", peermem);
       n.unload({"nvidia_peermem"});
     }},
    {"module-not-built-for-kernel", error, "no nvidia-peermem beside it",
     [](N& n) {
       n.drop("modules", peermem);
       n.drop("peer_api", "*");  // OFED alone would not cure this.
       n.unload({"nvidia_peermem"});
     }},
    {"module-not-built-for-kernel", warning, "no nvidia-peermem beside it",
     [](N& n) {
       n.add_kernel(next);
       n.drop("modules", N::module("nvidia-current-peermem", next));
     }},
    {"peermem-duplicate", warning, "apt-get purge nvidia-peer-memory-dkms",
     [](N& n) {
       n.add_module(N::module("nv_peer_mem"), "nv_peer_mem");
       n.add("packages", "nvidia-peer-memory-dkms", {"state", "ii 1.1-0"});
     }},
    {"peermem-not-loaded", error, "needs the open driver",
     [](N& n) { n.unload({"nvidia_peermem"}); }},
    {"peermem-not-loaded", error, "needs rdma-core 34, and this is 28",
     [](N& n) {
       n.use_open_driver();
       n.unload({"nvidia_peermem"});
       n.set("libraries", "libibverbs", {"file", "/usr/lib/libibverbs.so.1.8.28.0"});
     }},
    {"peermem-lost-at-reboot", warning, "modules-load.d",
     [](N& n) { n.drop("peermem_at_boot", "*"); }},
    {"devx-umem-unsupported", info, "nv_peer_mem",
     [](N& n) {
       n.unload({"nvidia_peermem"});
       n.add("loaded", "nv_peer_mem", {"loaded", "yes"});
     }},
    {"dmabuf-unsupported", warning, "it needs the open driver",
     [](N& n) {
       n.add("settings", "NCCL_DMABUF_ENABLE", {"value", "1"});
     }},
};

const std::vector<Planted> pci_faults{
    {"bar1-too-small", warning, "256.0 MiB",
     [](N& n) {
       n.set("pci", N::gpu0, {"bar1", "0x10000000 0x1fffffff"});
     }},
    {"bar1-too-small", error, "has no address",
     [](N& n) {
       n.set("pci", N::gpu0, {"bar1", "0x0 0x0"});
     }},
    {"acs-redirect", error, "setpci -s 0000:12:01.0 ECAP_ACS+6.w=0:1d",
     [](N& n) {
       n.add("acs", "0000:12:01.0", {"control", "29"});
     }},
    {"iommu-translating", warning, "mlx5_0 is in an IOMMU domain of type DMA-FQ",
     [](N& n) {
       n.add("pci", N::nic0, {"iommu_group", "yes", "iommu_group/type", "DMA-FQ"});
     }},
    {"iommu-translating", error, "PTE Write access",
     [](N& n) {
       n.add("pci", N::nic0, {"iommu_group", "yes", "iommu_group/type", "DMA"});
       n.log(
           "DMAR: [DMA Write] Request device [14:00.0] fault addr 0x0 PTE Write access is not set");
     }},
    {"gpu-nic-distance", warning, "nearest to 0000:23:00.0 is mlx5_0, at SYS", remove_second_nic},
    {"gpu-nic-distance", info, "at SYS",
     [](N& n) {
       remove_second_nic(n);
       n.add("settings", "NCCL_NET_GDR_LEVEL", {"value", "SYS"});
     }},
    {"pcie-link-degraded", warning, "0000:14:00.0 runs x8 at 16 GT/s, and can do x16",
     [](N& n) {
       n.set("pci", N::nic0, {"current_link_width", "8"});
     }},
    {"pcie-link-degraded", warning, "0000:13:00.0 runs x16 at 2.5 GT/s",
     [](N& n) {
       n.set("pci", N::gpu0, {"current_link_speed", "2.5 GT/s PCIe"});
     }},
    {"pcie-link-degraded", info, "saving power",
     [](N& n) {
       n.set("pci", N::gpu0, {"current_link_speed", "2.5 GT/s PCIe"});
       n.set("smi", "smi",
             {"line", "00000000:13:00.0, P8, L4", "line", "00000000:23:00.0, P0, L4"});
     }},
    {"pcie-link-degraded", info, "its slot can do no more",
     [](N& n) {
       n.set("pci", N::nic0, {"max_link_speed", "32.0 GT/s PCIe"});
     }},
};

const std::vector<Planted> rdma_faults{
    {"rdma-device-missing", error, "0000:14:00.0 has no RDMA device",
     [](N& n) { n.drop("rdma", "*"); }},
    {"libibverbs-missing", error, "apt-get install libibverbs1",
     [](N& n) { n.drop("libraries", "libibverbs"); }},
    {"verbs-provider-abi-mismatch", error, "version 34, and there is only libmlx5-rdmav25.so",
     [](N& n) {
       n.set("libraries", "libibverbs", {"provider", "libmlx5-rdmav25.so"});
     }},
    {"verbs-providers-missing", error, "mlx5 is not installed",
     [](N& n) { n.drop("libraries", "libibverbs", "provider"); }},
    {"verbs-providers-missing", error, "no file in /etc/libibverbs.d",
     [](N& n) { n.drop("libraries", "libibverbs", "driver"); }},
    {"verbs-provider-leftover", info, "rm /etc/libibverbs.d/efa.driver",
     [](N& n) {
       n.add("libraries", "libibverbs", {"driver", "efa.driver efa"});
     }},
    {"rdma-device-renamed", warning, "NCCL_IB_HCA is =mlx5:1,ibp5s0, and the adapters are mlx5_0",
     [](N& n) {
       n.add("settings", "NCCL_IB_HCA", {"value", "=mlx5:1,ibp5s0"});
     }},
    {"memlock-limit", warning, "this process may lock 8192 KiB",
     [](N& n) {
       n.set("system", "system", {"user", "1000"});
     }},
    {"memlock-limit", warning, "/etc/security/limits.conf lets everyone lock 64 KiB",
     [](N& n) {
       n.add("settings", "memlock", {"limit", "* - 64 /etc/security/limits.conf"});
     }},
    {"link-down", error, "mlx5_1/1 is down (Polling), and was up before",
     [](N& n) {
       n.set("rdma", "mlx5_1/1",
             {"state", "1: DOWN", "phys_state", "2: Polling", "counters/link_downed", "1"});
     }},
    {"adapter-firmware-fault", error, "health compromised",
     [](N& n) {
       n.log("mlx5_core 0000:14:00.0: poll_health:801:(pid 0): device's health compromised");
     }},
    {"link-down", warning, "it is a rail of 0000:23:00.0",
     [](N& n) {
       n.set("rdma", "mlx5_1/1", {"state", "1: DOWN"});
     }},
    {"link-degraded", warning, "mlx5_1/1 runs at 50 Gb/sec (1X HDR)",
     [](N& n) {
       n.set("rdma", "mlx5_1/1", {"rate", "50 Gb/sec (1X HDR)"});
     }},
    {"link-degraded", warning, "its twin mlx5_0 at 200",
     [](N& n) {
       n.set("rdma", "mlx5_1/1", {"rate", "100 Gb/sec (4X EDR)"});
     }},
    {"link-degraded", warning, "1201 symbol errors in at most 10 h",
     [](N& n) {
       n.set("rdma", "mlx5_1/1", {"counters/symbol_error", "1201"});
     }},
    {"subnet-manager-missing", error, "past Init",
     [](N& n) {
       n.set("rdma", "mlx5_1/1", {"state", "2: INIT"});
     }},
    {"subnet-manager-duplicate", warning, "the master is elsewhere",
     [](N& n) {
       n.set("rdma", "mlx5_1/1", {"cap_mask", "0x2651e84a"});
     }},
    {"subnet-manager-lacks-ndr", error, "opensm 3.3.23-2 manages mlx5_1/1",
     [](N& n) {
       n.set("rdma", "mlx5_1/1", {"cap_mask", "0x2", "lid", "0x1", "rate", "200 Gb/sec (2X NDR)"});
       n.add("packages", "opensm", {"state", "ii 3.3.23-2"});
     }},
    {"roce-gid-mismatch", info, "only link-local", use_roce},
    {"roce-gid-mismatch", warning, "only link-local",
     [](N& n) {
       use_roce(n);
       n.set("rdma", "mlx5_1/1", {"link_layer", "Ethernet"});
     }},
    {"roce-gid-mismatch", error, "export NCCL_IB_GID_INDEX=3",
     [](N& n) {
       give_roce_an_address(n);
       n.add("settings", "NCCL_IB_GID_INDEX", {"value", "5"});
     }},
};

const std::vector<Planted> application_faults{
    {"gds-driver-unsupported", warning, "modprobe nvidia-fs",
     [](N& n) { n.unload({"nvidia_fs"}); }},
    {"gds-driver-unsupported", error, "the loaded nvme has no hook for nvidia-fs, although",
     [](N& n) { n.drop("storage", "*"); }},
    {"gdrdrv-not-loaded", warning, "gdrdrv.ko is not loaded", [](N& n) { n.unload({"gdrdrv"}); }},
    {"gdrdrv-node-missing", error, "mknod -m 666 /dev/gdrdrv c 240 0",
     [](N& n) { n.drop("gdrdrv", "gdrdrv", "node_major"); }},
    {"gdrdrv-node-missing", error, "has major 241",
     [](N& n) {
       n.set("gdrdrv", "gdrdrv", {"node_major", "0xf1"});
     }},
    {"peermem-not-detected", warning, "NCCL 2.22.3 looks",
     [](N& n) { hide_peer_clients(n, "2.22.3"); }},
    {"peermem-not-detected", warning, "NCCL 2.21.5 looks",
     [](N& n) {
       hide_peer_clients(n, "2.21.5");
       n.add("peer_clients", "nv_mem_nc", {"version", N::version});
     }},
    {"peermem-not-detected", warning, "NVSHMEM 3.2.5",
     [](N& n) {
       hide_peer_clients(n, "2.23.4");
       n.set("libraries", "libnvshmem_host", {"file", "/usr/lib/libnvshmem_host.so.3.2.5"});
     }},
    {"launcher-missing", warning, "PATH has none of", [](N& n) { n.drop("programs", "mpirun"); }},
    {"remote-transport-missing", warning, "no active RDMA port",
     [](N& n) {
       n.drop("rdma", "*");
       n.drop("pci", "0000:?4:00.0");
     }},
};

const std::string smi_gpu1 = std::string("0000") + N::gpu1;

const std::vector<Planted> health_faults{
    {"gpu-throttled", warning, "0000:23:00.0 reports hw_slowdown, hw_power_brake_slowdown",
     [](N& n) {
       n.set("gpu_state", smi_gpu1, {"hw_slowdown", "Active", "hw_power_brake_slowdown", "Active"});
     }},
    {"gpu-memory-remap-pending", error, "at its next reset",
     [](N& n) {
       n.set("row_remaps", smi_gpu1, {"pending", "Yes"});
     }},
    {"gpu-memory-remap-pending", error, "failed to remap",
     [](N& n) {
       n.set("row_remaps", smi_gpu1, {"failure", "1"});
     }},
    {"nvlink-down", error, "has 10 NVLinks up, and its siblings have 12",
     [](N& n) {
       n.set("nvlinks", smi_gpu1, {"up", "10"});
     }},
    {"nvlink-fabric-stale", error, "is In Progress",
     [](N& n) {
       n.set("gpu_state", smi_gpu1, {"fabric.state", "In Progress"});
     }},
    {"nvlink-fabric-stale", error, "with Insufficient Resources",
     [](N& n) {
       n.set("gpu_state", smi_gpu1,
             {"fabric.state", "Completed", "fabric.status", "Insufficient Resources"});
     }},
    {"nvlink-fabric-stale", warning, "OUT_OF_SYNC",
     [](N& n) { n.log("NVRM: Check failed [NV_ERR_FABRIC_STATE_OUT_OF_SYNC]"); }},
    {"fabricmanager-not-running", error, "nvlink-fabric-stale",
     [](N& n) {
       n.drop("services", "*");
       n.set("gpu_state", smi_gpu1, {"fabric.state", "In Progress"});
     }},
    {"imex-channel-missing", warning, "has no channel",
     [](N& n) {
       n.add("gpu_state", smi_gpu1, {"cluster", "yes"});
       n.add("imex", "daemon", {"found", "yes"});
     }},
    {"gpu-dropped-by-driver", error, "no support after branch 470",
     [](N& n) {
       for (const auto* gpu : {N::gpu0, N::gpu1}) n.set("pci", gpu, {"device", "0x102d"});
     }},
    {"driver-in-use", warning, "non-zero usage count",
     [](N& n) {
       n.log("NVRM: Attempting to remove device 0000:13:00.0 with non-zero usage count!");
     }},
    {"gpu-pin-unaligned", info, "not aligned",
     [](N& n) {
       n.log("NVRM: Invalid argument in nv_p2p_get_pages,address or length are not aligned");
     }},
    {"ibgda-unavailable", warning, "PeerMappingOverride=1",
     [](N& n) {
       n.add("settings", "NVSHMEM_IB_ENABLE_IBGDA", {"value", "1"});
       n.unload({"gdrdrv"});
       n.drop("modules", N::module("gdrdrv"));
       n.drop("dkms", "gdrdrv/*");
     }},
    {"ucx-without-cuda", info, "no libuct_cuda",
     [](N& n) {
       n.add("ucx", "ucx", {"installed", "yes"});
     }},
    {"shm-too-small", warning, "64",
     [](N& n) {
       n.set("shm", "shm", {"bytes", "67108864"});
     }},
    {"container-lacks-device", error, "may open none",
     [](N& n) {
       n.add("system", "system", {"container", "yes"});
       n.set("smi", "smi",
             {"line", "Failed to initialize NVML: Unknown Error", "denied", "/dev/nvidia0"});
     }},
};

const std::map<std::string, const std::vector<Planted>*> groups{
    {"Health", &health_faults},   {"Packages", &package_faults},
    {"Builds", &build_faults},    {"Modules", &module_faults},
    {"Driver", &driver_faults},   {"NvSwitch", &nvswitch_faults},
    {"Peermem", &peermem_faults}, {"Pci", &pci_faults},
    {"Rdma", &rdma_faults},       {"Applications", &application_faults}};

TEST(Checks, RankEachPlantedFaultFirst) {
  for (const auto& [group, faults] : groups) {
    for (const auto& [cause, severity, text, plant] : *faults) {
      N node;
      plant(node);
      const Diagnosis diagnosis = node.diagnosis();
      const std::string report = describe(diagnosis);
      SCOPED_TRACE(Message() << group << ", " << cause << "\n" << report);
      const Finding first = diagnosis.findings.empty() ? Finding{} : diagnosis.findings[0];
      EXPECT_EQ(first.cause, cause);
      EXPECT_EQ(first.severity, severity);
      EXPECT_THAT(report.substr(0, report.find("\n2. ")), HasSubstr(text));
    }
  }
}

TEST(Checks, AllHaveAPlantedFault) {
  std::set<std::string> planted;
  for (const auto& [group, faults] : groups) {
    for (const auto& fault : *faults) planted.insert(fault.cause);
  }
  EXPECT_THAT(diagnosable_causes(), UnorderedElementsAreArray(planted));
}

// Whether a signature verifies shows only when the repository is asked.
TEST(Checks, CoverEveryCauseThatANodeCanShow) {
  Strings covered = diagnosable_causes();
  covered.emplace_back("repository-signature");        // Only apt's output shows it.
  covered.emplace_back("route-missing");               // Only the fabric does.
  covered.emplace_back("vmm-memory-not-registrable");  // Only a program's log does.
  covered.emplace_back("differs-from-baseline");
  covered.emplace_back("rail-unreachable");
  covered.emplace_back("device-missing");  // It takes a profile,
  covered.emplace_back("transfers-fail");  // and this takes other nodes.
  EXPECT_THAT(Causes::known().ids(), UnorderedElementsAreArray(covered));
}

TEST(Checks, AllRunAndFindNothingOnAHealthyNode) {
  const Diagnosis diagnosis = N().diagnosis();
  EXPECT_EQ(diagnosis.ruled_out.size(), diagnosable_causes().size()) << describe(diagnosis);
}

TEST(Checks, FindNothingInWhatOnlyLooksLikeAFault) {
  const std::map<std::string, Change> harmless{
      {"a second kernel with all its modules", [](N& n) { n.add_kernel(next); }},
      {"dma-buf in place of peermem",
       [](N& n) {
         n.use_open_driver();
         n.unload({"nvidia_peermem"});
         for (const auto* topic : {"peer_api", "peer_clients", "peermem_at_boot"})
           n.drop(topic, "*");
       }},
      {"NCCL that looks in /sys/module", [](N& n) { hide_peer_clients(n, "2.23.4"); }},
      {"ACS on a root port",
       [](N& n) {
         n.add("acs", "0000:10:01.0", {"control", "29"});
       }},
      {"ACS that only validates",
       [](N& n) {
         n.add("acs", "0000:12:01.0", {"control", "1"});
       }},
      {"an IOMMU in passthrough",
       [](N& n) {
         n.add("pci", N::nic0, {"iommu_group", "yes", "iommu_group/type", "identity"});
       }},
      {"an IOMMU on Grace",
       [](N& n) {
         n.add("pci", N::nic0, {"iommu_group", "yes", "iommu_group/type", "DMA"});
         n.set("pci", "0000:10:01.0", {"vendor", "0x10de"});
       }},
      {"CUDA's forward-compatible library",
       [](N& n) {
         n.set("libraries", "libcuda", {"file", "/usr/local/cuda/compat/libcuda.so.550.1"});
       }},
      {"an upgrade that moves both",
       [](N& n) {
         n.add("upgrades", "nvidia-kernel-dkms", {"version", "535.274.02-1"});
         n.add("upgrades", "nvidia-fabricmanager-535", {"version", "535.274.02-1"});
       }},
      {"switches that a service VM manages",
       [](N& n) {
         n.set("pci", "0000:30:00.0", {"driver", "vfio-pci"});
         n.drop("services", "*");
       }},
      {"the log of a build that has since succeeded",
       [](N& n) {
         n.add("dkms", "gdrdrv/2.4", {"failed", N::kernel, "log", "x.c: error: y"});
       }},
      {"a flavour of the driver that is not selected",
       [](N& n) {
         n.add_module(N::module("nvidia-tesla-470"), "nvidia", {"version", "470.256.02"});
       }},
      {"the same build in the initramfs, stripped",
       [](N& n) {
         n.add("initramfs", "/boot/i:n.ko",
               {"kernel", N::kernel, "name", "nvidia", "version", N::version});
       }},
      {"unsigned modules that nothing refuses", [](N& n) { n.drop("modules", "*", "signature"); }},
      {"a memlock rule that a later one lifts",
       [](N& n) {
         n.add("settings", "memlock", {"limit", "* hard 64 a", "limit", "* - unlimited b"});
       }},
      {"a signer whose name is not its key's",
       [](N& n) {
         n.add("signing", "kernel", {"sig_enforce", "Y"});
         n.set("modules", driver, {"signature", "untrusted"});
         n.add_module(N::module("rpcrdma"), "rpcrdma", {"signature", "untrusted"});
       }},
      {"adapters that are named by a prefix",
       [](N& n) {
         n.add("settings", "NCCL_IB_HCA", {"value", "ibp,mlx5:1"});
       }},
      {"MIG, which turns a GPU's NVLinks off",
       [](N& n) {
         n.set("gpu_state", smi_gpu1, {"mig.mode.current", "Enabled"});
         n.set("nvlinks", smi_gpu1, {"up", "0"});
       }},
      {"a GPU that has registered with the fabric",
       [](N& n) {
         n.set("gpu_state", smi_gpu1, {"fabric.state", "Completed", "fabric.status", "Success"});
       }},
      {"IBGDA with its driver option",
       [](N& n) {
         n.add("settings", "NVSHMEM_IB_ENABLE_IBGDA", {"value", "1"});
         n.add("driver_options", "RegistryDwords", {"value", "PeerMappingOverride=1;"});
       }},
      {"RoCE with an address", give_roce_an_address},
      {"P2PDMA in place of nvidia-fs",
       [](N& n) {
         n.use_open_driver();
         n.unload({"nvidia_fs"});
         for (const auto* hook : {"p2pdma_pgmap_ops", "use_pci_p2pdma"})
           n.add("storage", hook, {"module", ""});
       }},
  };
  for (const auto& [name, change] : harmless) {
    N node;
    change(node);
    const Diagnosis diagnosis = node.diagnosis();
    EXPECT_EQ(diagnosis.ruled_out.size(), diagnosable_causes().size()) << name << "\n"
                                                                       << describe(diagnosis);
  }
}

TEST(Checks, LeaveUnknownWhatEmulatedDevicesCannotShow) {
  N node;
  node.drop("smi", "*");  // As in the bundles of guests from release 0.1.
  node.drop("rdma", "*");
  node.drop("pci", "0000:?4:00.0", "driver");
  for (const auto* nic : {N::nic0, N::nic1})
    node.set("pci", nic, {"driver_override", "gdrlab_pci"});
  node.add("rdma", "rxe0", {"path", "virtual/infiniband/rxe0"});
  node.add("rdma", "rxe0/1", {"state", "4: ACTIVE", "link_layer", "Ethernet"});
  node.add("libraries", "libibverbs",
           {"provider", "librxe-rdmav34.so", "driver", "rxe.driver rxe"});
  EXPECT_THAT(node.diagnosis().causes(), IsEmpty());
  EXPECT_THAT(node.diagnosis().unknown,
              ElementsAre(Key("adapter-firmware-fault"), Key("driver-unresponsive"),
                          Key("gpu-init-failed"), Key("nvlink-down")));

  // A guest has always only just booted, and its one port is soft-RoCE.
  node.set("system", "system", {"uptime", "40"});
  node.set("rdma", "rxe0/1", {"state", "1: DOWN"});
  EXPECT_THAT(node.diagnosis().findings, ElementsAre(AllOf(Field(&Finding::cause, "link-down"),
                                                           Field(&Finding::severity, error))));
}

TEST(Checks, TakeAHiddenCopyForTheMeantOneOnlyByItsVersion) {
  N node;
  node.drop("libraries", "libnvidia-ml");
  node.add_module("/lib/modules/old/nvme.ko", "nvme", {"chosen", "no", "srcversion", "OLD"});
  EXPECT_THAT(node.diagnosis().findings, ElementsAre(Field(&Finding::severity, Severity::info)));
}

TEST(Checks, DoNotAskOfedToRunWithoutAnAdapter) {
  N node;
  node.drop("rdma", "*");
  node.drop("pci", "0000:?4:00.0");
  node.drop("libraries", "libnvshmem_host");
  node.unload({"mlx_compat", "ib_core", "nvidia_peermem"});
  EXPECT_FALSE(any_fault(node.diagnosis().findings)) << describe(node.diagnosis());
}

TEST(Checks, RaiseNoAlarmWhicheverTopicIsUnknown) {
  for (const auto& [topic, answer] : N().survey) {
    N node;
    node.survey[topic] = {.failure = "it needs root"};
    EXPECT_THAT(node.diagnosis().causes(), IsEmpty()) << topic;
  }
}

TEST(Checks, NeverRuleOutAFaultWhicheverTopicIsUnknown) {
  for (const auto& [group, faults] : groups) {
    for (const auto& fault : *faults) {
      N faulty;
      fault.plant(faulty);
      for (const auto& [topic, answer] : faulty.survey) {
        N node = faulty;
        node.survey[topic] = {.failure = "it needs root"};
        const Diagnosis diagnosis = node.diagnosis();
        EXPECT_TRUE(find_cause(diagnosis.findings, fault.cause) ||
                    diagnosis.unknown.contains(fault.cause))
            << fault.cause << " passes without " << topic;
      }
    }
  }
}

}  // namespace
}  // namespace gdrlab::planted
