#pragma once

#include <fmt/core.h>

#include "framework/diagnosis/diagnosis.h"

namespace gdrlab {

/// The survey of a healthy node with the whole stack, for a test to plant a fault in. Each of its
/// two GPUs shares a switch with a NIC, on host bridges of different NUMA nodes.
class SurveyedNode {
 public:
  static constexpr auto kernel = "6.1.0-50-amd64";
  static constexpr auto version = "535.261.03";
  static constexpr auto gpu0 = "0000:13:00.0";
  static constexpr auto gpu1 = "0000:23:00.0";
  static constexpr auto nic0 = "0000:14:00.0";
  static constexpr auto nic1 = "0000:24:00.0";

  SurveyedNode() {
    for (const auto* topic :
         {"acs", "ats", "nvlink_bridges", "signing", "initramfs", "upgrades", "removals",
          "settings", "kernel_parameters", "driver_options", "imex", "ucx"}) {
      survey[topic];
    }
    add("system", "system", {"kernel", kernel, "user", "0", "memlock", "8192", "uptime", "36000"});
    add("system", "system", {"packager", "dpkg", "hostname", "dgx17.lab.example.org"});
    add("kernel_log", "log",
        {"searched_for", "sxid", "searched_for", "mlx5_health", "searched_for", "driver_refusals"});
    add("shm", "shm", {"bytes", "1000000000000"});
    add_hardware();
    add_kernel(kernel);
    add_running_stack();
    add_software();
  }

  static std::string module(const std::string& file, const std::string& release = kernel) {
    return "/lib/modules/" + release + "/updates/dkms/" + file + ".ko";
  }

  /// `pairs` is key, value, key, value and so on.
  void add(const std::string& topic, const std::string& subject, const Strings& pairs) {
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      survey[topic].rows += subject + "\t" + pairs[i] + "\t" + pairs.at(i + 1) + "\n";
    }
  }

  /// Removes the rows whose subject and key match the globs.
  void drop(const std::string& topic, const std::string& subject, const std::string& key = "*") {
    Strings rows = lines(survey.at(topic).rows);
    std::erase_if(rows, [&](auto& row) { return glob_matches(subject + "\t" + key + "\t*", row); });
    survey[topic].rows = join(rows, "\n") + "\n";
  }

  void set(const std::string& topic, const std::string& subject, const Strings& pairs) {
    for (std::size_t i = 0; i < pairs.size(); i += 2) drop(topic, subject, pairs[i]);
    add(topic, subject, pairs);
  }

  void unload(const Strings& modules) {
    for (const auto& name : modules) drop("loaded", name);
  }

  void unload_driver() {
    unload({"nvidia", "nvidia_peermem", "nvidia_fs", "gdrdrv"});
    survey["smi"] = {.failure = "nvidia-smi was not run"};
    drop("services", "*");
  }

  void use_open_driver() {
    set("loaded", "nvidia", {"banner", "NVRM version: NVIDIA UNIX Open Kernel Module  535.261.03"});
    set("modules", module("nvidia-current"), {"license", "Dual MIT/GPL"});
  }

  void log(const std::string& line) { add("kernel_log", "log", {"line", line}); }

  void add_module(const std::string& path, const std::string& name, const Strings& more = {},
                  const std::string& release = kernel) {
    add("modules", path,
        {"kernel", release, "chosen", "yes", "name", name, "signature", "trusted"});
    set("modules", path, more);
  }

  /// Installs a kernel with all modules built for it, and makes it the one that boots next.
  void add_kernel(const std::string& release) {
    survey["next_kernel"].rows = "next\trelease\t" + release + "\n";
    add("headers", release, {"installed", "yes"});
    const auto built = [&](const std::string& file, const std::string& name, const Strings& more,
                           const Strings& symbols = {}) {
      add_module(module(file, release), name, more, release);
      add("symbols", module(file, release), symbols);
    };
    built("nvidia-current", "nvidia",
          {"version", version, "license", "NVIDIA", "firmware", "nvidia/535.261.03/gsp_tu10x.bin"},
          {"export", "nvidia_p2p_get_pages 0x11"});
    built("nvidia-current-peermem", "nvidia_peermem",
          {"version", version, "depends", "nvidia,ib_core"},
          {"import", "module_layout 0x1", "import", "nvidia_p2p_get_pages 0x11", "import",
           "ib_register_peer_memory_client 0x22"});
    built("mlx_compat", "mlx_compat", {"srcversion", "AA"});
    built("ib_core", "ib_core", {"srcversion", "BB", "depends", "mlx_compat"},
          {"export", "ib_register_peer_memory_client 0x22"});
    built("nvme", "nvme", {"srcversion", "CC", "depends", "mlx_compat"});
    built("nvidia-fs", "nvidia_fs", {"version", "2.13.5"});
    built("gdrdrv", "gdrdrv", {}, {"import", "nvidia_p2p_get_pages 0x11"});
    for (const auto* id : {"nvidia-current/535.261.03", "mlnx-ofed-kernel/24.04", "gdrdrv/2.4"}) {
      add("dkms", id, {"registered", "yes", "built", release});
    }
  }

  void add_function(const std::string& path, const Strings& identity) {
    const std::string address = path.substr(path.rfind('/') + 1);
    add("pci", address,
        {"path", path, "driver_override", "(null)", "numa_node", address[5] == '1' ? "0" : "1",
         "current_link_speed", "16.0 GT/s PCIe", "current_link_width", "16", "max_link_speed",
         "16.0 GT/s PCIe", "max_link_width", "16"});
    add("pci", address, identity);
  }

  /// Adds a ConnectX function with one active port, at the end of that PCI path.
  void add_adapter(const std::string& path, const std::string& name, const std::string& device,
                   const std::string& layer, const std::string& rate) {
    add_function(path, {"vendor", "0x15b3", "device", device, "class",
                        layer == "Ethernet" ? "0x020000" : "0x020700", "driver", "mlx5_core"});
    add("rdma", name, {"path", path + "/infiniband/" + name, "fw_ver", "20.39.1002"});
    add("rdma", name + "/1",
        {"state", "4: ACTIVE", "phys_state", "5: LinkUp", "link_layer", layer, "rate", rate, "lid",
         "0x7", "sm_lid", "0x1", "cap_mask", "0x2651e848"});
  }

  [[nodiscard]] Diagnosis diagnosis() const { return diagnose(facts_of(survey)); }

  Survey survey;

 private:
  void add_hardware() {
    for (const int n : {1, 2}) {
      const auto at = [n](int bus, int slot) {
        return fmt::format("0000:{}{}:0{}.0", n, bus, slot);
      };
      const std::string root_port = fmt::format("pci0000:{}0/{}", n, at(0, 1));
      const std::string upstream = root_port + "/" + at(1, 0);
      const Strings ports{upstream + "/" + at(2, 0), upstream + "/" + at(2, 1)};
      for (const auto& bridge : {root_port, upstream, ports[0], ports[1]}) {
        add_function(bridge, {"vendor", "0x1000", "class", "0x060400"});
      }
      add_function(ports[0] + "/" + at(3, 0),
                   {"vendor", "0x10de", "device", "0x20b0", "class", "0x030200", "driver", "nvidia",
                    "bar1", "0x1000000000 0x1fffffffff"});
      add("smi", "smi", {"line", "0000" + at(3, 0) + ", P0, NVIDIA A100-SXM4-40GB"});
      add("gpu_state", "0000" + at(3, 0),
          {"vbios_version", "92.00.45.00.05", "mig.mode.current", "Disabled", "fabric.state", "N/A",
           "fabric.status", "N/A", "hw_slowdown", "Not Active"});
      add("row_remaps", "0000" + at(3, 0), {"pending", "No", "failure", "0"});
      add("nvlinks", "0000" + at(3, 0), {"up", "12"});
      add_adapter(ports[1] + "/" + at(4, 0), fmt::format("mlx5_{}", n - 1), "0x101b", "InfiniBand",
                  "200 Gb/sec (4X HDR)");
    }
    add_function("pci0000:30/0000:30:00.0",
                 {"vendor", "0x10de", "class", "0x068000", "driver", "nvidia-nvswitch"});
    add("gpu_names", "0x20b0", {"name", "GA100 [A100 SXM4 40GB]"});
  }

  void add_running_stack() {
    add("loaded", "nvidia",
        {"banner", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.261.03"});
    for (const auto* name :
         {"nvidia_peermem", "nvidia_fs", "gdrdrv", "mlx_compat", "ib_core", "nvme"}) {
      add("loaded", name, {"loaded", "yes"});
    }
    add("peer_clients", "nv_mem", {"version", version});
    add("peer_api", "ib_register_peer_memory_client", {"module", "ib_core"});
    add("storage", "nvme_v1_register_nvfs_dma_ops", {"module", "nvme"});
    add("gdrdrv", "gdrdrv", {"major", "240", "node_major", "0xf0"});
    add("services", "nv-fabricmanage", {"running", "yes"});
    add("modprobe_rules", "nvidia", {"rule", "modprobe -i nvidia-current $CMDLINE_OPTS"});
    add("peermem_at_boot", "/etc/modules-load.d/peermem.conf", {"loads", "yes"});
    add("firmware", version, {"file", "/lib/firmware/nvidia/535.261.03/gsp_tu10x.bin"});
  }

  void add_software() {
    add("packages", "nvidia-kernel-dkms", {"state", "ii 535.261.03-1"});
    add("packages", "nvidia-fabricmanager-535", {"state", "ii 535.261.03-1"});
    add("packages", "mlnx-ofed-kernel-dkms", {"state", "ii 24.04-OFED.24.04.0.6.6.1"});
    add("packages", "rdma-core", {"state", "ii 2404mlnx51-1.2404066"});
    add("programs", "mpirun", {"found", "yes"});
    for (const std::string file :
         {"libcuda.so.535.261.03", "libnvidia-ml.so.535.261.03", "libnvidia-nscq.so.535.261.03",
          "libibverbs.so.1.14.51.0", "libnccl.so.2.21.5", "libnvshmem_host.so.3.4.5"}) {
      add("libraries", file.substr(0, file.find('.')), {"file", "/usr/lib/" + file});
    }
    add("libraries", "libibverbs",
        {"abi", "IBVERBS_PRIVATE_34", "provider", "libmlx5-rdmav34.so", "driver",
         "mlx5.driver mlx5"});
  }
};

}  // namespace gdrlab
