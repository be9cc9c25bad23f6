// Software built on GPUDirect: storage, GDRCopy, NCCL and NVSHMEM. All of it is optional.

#include <algorithm>

#include "framework/diagnosis/checks/check.h"
#include "framework/diagnosis/diagnosis.h"

namespace gdrlab {
namespace {

using enum Severity;

Faults storage_unsupported(const Facts& facts) {
  const bool loaded = is_loaded(facts, "nvidia_fs");
  if (!loaded && running_module(facts, "nvidia_fs") == nullptr &&
      installed(facts, "nvidia-gds*") == nullptr) {
    return {};
  }
  const Strings& hooks = *facts.storage_hooks;
  const bool p2pdma = includes(hooks, "p2pdma_pgmap_ops") && includes(hooks, "use_pci_p2pdma");
  if (p2pdma && facts.loaded->open_driver) return {};
  if (!loaded) return {{warning, "nvidia_fs is not loaded", "modprobe nvidia-fs"}};

  // A node's system disk may be an NVMe that GDS is not meant for, so one working driver will do.
  const auto has_hook = [&](const std::string& prefix) {
    return std::ranges::any_of(hooks, [&](const std::string& symbol) {
      return symbol.starts_with(prefix) && symbol.ends_with("_register_nvfs_dma_ops");
    });
  };
  Faults faults;
  for (const auto& [module, prefix] :
       {std::pair{"nvme", "nvme_v"}, {"nvme_rdma", "nvme_rdma_v"}, {"rpcrdma", "rpcrdma"}}) {
    if (!is_loaded(facts, module) || has_hook(prefix)) continue;
    const ModuleFile* file = facts.modules.known() ? running_module(facts, module) : nullptr;
    const bool replaced = file != nullptr && !is_inbox(*file);
    faults.push_back({replaced ? error : (has_hook("") ? info : warning),
                      fmt::format("the loaded {} has no hook for nvidia-fs{}", module,
                                  replaced ? ", although " + file->path + " is installed" : "")});
  }
  if (faults.empty() && !has_hook("")) {
    faults.push_back({warning, "no loaded storage driver has a hook for nvidia-fs"});
  }
  return faults;
}

Faults gdrdrv_not_loaded(const Facts& facts) {
  if (is_loaded(facts, "gdrdrv")) return {};
  if (const ModuleFile* module = running_module(facts, "gdrdrv")) {
    return {{warning, module->path + " is not loaded", "/etc/init.d/gdrdrv start"}};
  }
  // Other packages pull in the library, so its presence does not mean that GDRCopy is wanted.
  const auto library = library_file(facts, "libgdrapi");
  if (!library) return {};
  return {{info, *library + " is installed, and gdrdrv is not"}};
}

Faults gdrdrv_node_missing(const Facts& facts) {
  if (!is_loaded(facts, "gdrdrv")) return {};
  const auto& [driver, node] = *facts.gdrdrv_majors;
  if (node == driver) return {};
  return {{error,
           node ? fmt::format("/dev/gdrdrv has major {}, and gdrdrv has {}", *node, driver)
                : "gdrdrv is loaded, and there is no /dev/gdrdrv",
           fmt::format("rm -f /dev/gdrdrv && mknod -m 666 /dev/gdrdrv c {} 0", driver)}};
}

std::optional<std::string> library_version(const Facts& facts, std::string_view name) {
  const auto file = library_file(facts, name);
  if (!file || !contains(*file, ".so.")) return std::nullopt;
  return file->substr(file->rfind(".so.") + 4);
}

/// Whether one of the clients shows in /sys/kernel/mm/memory_peers, where the libraries look.
bool sysfs_shows(const Facts& facts, const Strings& clients) {
  return std::ranges::any_of(clients,
                             [&](auto& name) { return includes(*facts.peer_clients, name); });
}

bool nccl_finds_a_way(const Facts& facts, const std::string& version) {
  if (!is_older(version, "2.13") && setting(facts, "NCCL_DMABUF_ENABLE") != "0" &&
      !dmabuf_obstacle(facts)) {
    return true;
  }
  if (is_older(version, "2.9.8")) return sysfs_shows(facts, {"nv_mem"});
  if (is_older(version, "2.22")) return sysfs_shows(facts, {"nv_mem", "nvidia-peermem"});
  return sysfs_shows(facts, {"nv_mem", "nv_mem_nc"}) ||
         (!is_older(version, "2.23") && is_loaded(facts, "nvidia_peermem"));
}

/// Follows the detection logic of NVSHMEM 3.4.5. Earlier releases may not look in /sys/module.
bool nvshmem_finds_a_way(const Facts& facts, const std::string& version) {
  return (setting(facts, "NVSHMEM_IB_DISABLE_DMABUF").empty() && !dmabuf_obstacle(facts)) ||
         sysfs_shows(facts, {"nv_mem", "nvidia-peermem"}) ||
         (!is_older(version, "3.4.5") && is_loaded(facts, "nvidia_peermem"));
}

Faults peermem_not_detected(const Facts& facts) {
  const std::string client = loaded_peer_client(facts);
  if (client.empty()) return {};
  const std::string hidden = client + " is loaded, but not where ";
  Faults faults;
  if (const auto nccl = library_version(facts, "libnccl");
      nccl && !nccl_finds_a_way(facts, *nccl)) {
    faults.push_back(
        {warning, hidden + "NCCL " + *nccl + " looks, in /sys/kernel/mm/memory_peers"});
  } else if (!nccl && !nccl_finds_a_way(facts, "2.22")) {
    faults.push_back({info, hidden + "NCCL before 2.23 looks, which a Python package may bring"});
  }
  const auto nvshmem = library_version(facts, "libnvshmem_host");
  if (nvshmem && !nvshmem_finds_a_way(facts, *nvshmem)) {
    faults.push_back({.severity = warning,
                      .evidence = hidden + "NVSHMEM " + *nvshmem + " is known to look",
                      .certain = !is_older(*nvshmem, "3.4.5")});
  }
  return faults;
}

/// NCCL_IB_HCA lists prefixes of names, or whole names after "=", or names to leave out after "^".
Faults named_adapter_missing(const Facts& facts) {
  const std::string list = setting(facts, "NCCL_IB_HCA");
  if (list.empty() || list.starts_with("^")) return {};
  Strings present;
  for (const auto& device : *facts.rdma) present.push_back(device.name);
  const auto exists = [&](const std::string& entry) {
    const std::string name = entry.substr(0, entry.find(':'));
    return std::ranges::any_of(present, [&](const std::string& each) {
      return list.starts_with("=") ? each == name : each.starts_with(name);
    });
  };
  if (present.empty() || std::ranges::any_of(split(list, "=, \"'\r"), exists)) return {};
  return {{warning,
           fmt::format("NCCL_IB_HCA is {}, and the adapters are {}", list, join(present, ", "))}};
}

const Strings launchers{"nvshmrun", "hydra_pmi_proxy", "mpirun", "mpiexec", "srun"};

bool has_launcher(const Facts& facts) {
  return std::ranges::find_first_of(*facts.programs, launchers) != facts.programs->end();
}

Faults launcher_missing(const Facts& facts) {
  if (!library_file(facts, "libnvshmem_host") || has_launcher(facts)) return {};
  return {{warning, "NVSHMEM is installed, and PATH has none of " + join(launchers, ", ")}};
}

Faults transport_missing(const Facts& facts) {
  const auto version = library_version(facts, "libnvshmem_host");
  if (!version) return {};
  const auto lacks = [](const std::string& what) {
    return Faults{{warning, "NVSHMEM is installed, and has no " + what}};
  };
  if (!library_file(facts, "libibverbs")) return lacks("libibverbs");
  const bool any_active = std::ranges::any_of(rdma_adapters(facts), [](const RdmaDevice& device) {
    return std::ranges::count(device.ports, "ACTIVE", &RdmaPort::state) > 0;
  });
  if (!any_active) return lacks("active RDMA port");
  if (loaded_peer_client(facts).empty() && !nvshmem_finds_a_way(facts, *version)) {
    return lacks("way to register GPU memory");
  }
  return {};
}

/// With GDRCopy the CPU rings the doorbell, which works but is slower.
Faults ibgda_unavailable(const Facts& facts) {
  if (includes({"", "0", "false"}, setting(facts, "NVSHMEM_IB_ENABLE_IBGDA"))) return {};
  const auto keys = facts.driver_options->find("RegistryDwords");
  if (keys != facts.driver_options->end() && contains(keys->second, "PeerMappingOverride=1"))
    return {};
  return {{is_loaded(facts, "gdrdrv") ? info : warning,
           "NVSHMEM_IB_ENABLE_IBGDA is set, and the driver lacks PeerMappingOverride=1"}};
}

/// Only worth knowing, since MPI brings in a UCX that a site may never use with GPUs.
Faults ucx_without_cuda(const Facts& facts) {
  if (!facts.ucx->installed || facts.ucx->has_cuda || rdma_adapters(facts).empty()) return {};
  return {{info, "the UCX that the loader finds has no libuct_cuda"}};
}

Faults shm_too_small(const Facts& facts) {
  constexpr std::uint64_t dockers_default = 64 << 20;
  if (*facts.shm_bytes == 0 || *facts.shm_bytes > dockers_default) return {};  // 0 is no limit.
  if (facts.smi->gpus.size() < 2) return {};
  return {{warning, fmt::format("/dev/shm has {}, for {} GPUs", format_size(*facts.shm_bytes),
                                facts.smi->gpus.size())}};
}

/// The fault is a program's, and the node is well.
Faults pin_unaligned(const Facts& facts) {
  require_log_search(facts, "driver_refusals");
  return faults_from(info, logged(facts, "address or length are not aligned"));
}

}  // namespace

Strings missing_for_nvshmem(const Facts& facts) {
  Strings causes;
  if (!has_launcher(facts)) causes.emplace_back("launcher-missing");
  if (!library_file(facts, "libibverbs")) causes.emplace_back("libibverbs-missing");
  if (!nvshmem_finds_a_way(facts, library_version(facts, "libnvshmem_host").value_or("3.4.5")))
    causes.emplace_back(loaded_peer_client(facts).empty() ? "peermem-not-loaded"
                                                          : "peermem-not-detected");
  if (!is_loaded(facts, "gdrdrv")) causes.emplace_back("gdrdrv-not-loaded");
  if (!gdrdrv_node_missing(facts).empty()) causes.emplace_back("gdrdrv-node-missing");
  return causes;
}

Checks application_checks() {
  using enum Impact;
  return {{"gds-driver-unsupported", none, storage_unsupported},
          {"gdrdrv-not-loaded", none, gdrdrv_not_loaded},
          {"gdrdrv-node-missing", none, gdrdrv_node_missing},
          {"peermem-not-detected", none, peermem_not_detected},
          {"rdma-device-renamed", none, named_adapter_missing},
          {"ibgda-unavailable", none, ibgda_unavailable},
          {"ucx-without-cuda", none, ucx_without_cuda},
          {"shm-too-small", none, shm_too_small},
          {"gpu-pin-unaligned", none, pin_unaligned},
          {"launcher-missing", none, launcher_missing},
          {"remote-transport-missing", none, transport_missing}};
}

}  // namespace gdrlab
