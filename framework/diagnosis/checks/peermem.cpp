// The two ways to register GPU memory: a peer-memory client, mostly on OFED, and dma-buf.

#include "framework/diagnosis/checks/check.h"

namespace gdrlab {
namespace {

using enum Severity;

constexpr auto peer_api = "ib_register_peer_memory_client";

/// Why this node needs a peer-memory client. Unset if dma-buf works or there is no RDMA adapter.
std::optional<std::string> need_for_peermem(const Facts& facts) {
  if (rdma_adapters(facts).empty()) return std::nullopt;
  const auto obstacle = dmabuf_obstacle(facts);
  return obstacle ? "dma-buf is no alternative: " + *obstacle : obstacle;
}

/// The module that exports the peer-memory API on that kernel.
std::optional<std::string> api_exporter(const Facts& facts, const Boot& boot) {
  if (boot.running) return *facts.peer_api_exporter;
  for (const auto& module : *facts.modules) {
    const auto symbols = facts.symbols->find(module.path);
    if (module.kernel == boot.kernel && symbols != facts.symbols->end() &&
        symbols->second.exports.contains(peer_api)) {
      return module.name;
    }
  }
  return std::nullopt;
}

Faults api_missing(const Facts& facts, const Boot& boot) {
  const auto need = need_for_peermem(facts);
  if (!need || driver_version(facts).empty() || api_exporter(facts, boot)) return {};
  if (!boot.running && !*facts.peer_api_exporter) return {};

  const ModuleFile* peermem =
      facts.modules.known() ? module_for(facts, boot.kernel, "nvidia_peermem") : nullptr;
  return {{boot.severity, fmt::format("{} has no module that exports {}", boot.label, peer_api),
           peermem != nullptr ? "Install OFED, then: " + rebuild_command(facts, *peermem) : ""},
          {info, *need}};
}

// Judged by the module's imports, because peermem logs nothing when it was built without the API.
bool can_register(const Facts& facts, const ModuleFile& peermem) {
  const auto symbols = facts.symbols->find(peermem.path);
  if (symbols == facts.symbols->end()) return !peermem.depends.empty();
  return symbols->second.imports.contains(peer_api);
}

Faults built_without_ofed(const Facts& facts, const Boot& boot) {
  const ModuleFile* peermem = module_for(facts, boot.kernel, "nvidia_peermem");
  if (peermem == nullptr || can_register(facts, *peermem)) return {};
  const auto exporter = api_exporter(facts, boot);
  if (!exporter) return {};

  Severity severity = loaded_peer_client(facts).empty() ? boot.severity : warning;
  if (!need_for_peermem(facts) || loaded_peer_client(facts) == "nv_peer_mem") severity = info;
  return faults_from(severity,
                     {fmt::format("{} does not import {}", peermem->path, peer_api),
                      fmt::format("{} exports it now", *exporter)},
                     rebuild_command(facts, *peermem));
}

Faults not_built(const Facts& facts, const Boot& boot) {
  const ModuleFile* driver = module_for(facts, boot.kernel, "nvidia");
  if (driver == nullptr || module_for(facts, boot.kernel, "nvidia_peermem") != nullptr ||
      module_for(facts, boot.kernel, "nv_peer_mem") != nullptr || !need_for_peermem(facts)) {
    return {};
  }
  return {{loaded_peer_client(facts).empty() ? boot.severity : warning,
           fmt::format("{} has {}, but no nvidia-peermem beside it", boot.label, driver->path),
           "Install a driver package that builds nvidia-peermem, as those from release 470 on "
           "should."}};
}

Faults duplicate(const Facts& facts) {
  const ModuleFile* legacy = running_module(facts, "nv_peer_mem");
  const ModuleFile* current = running_module(facts, "nvidia_peermem");
  if (legacy == nullptr || current == nullptr) return {};
  Strings packages;
  for (const auto& package : *facts.packages) {
    if (glob_matches("nvidia?peer?memory*", package.name)) packages.push_back(package.name);
  }
  return {
      {warning, fmt::format("both {} and {} are installed", legacy->path, current->path),
       packages.empty() ? "" : remove_command(facts, packages) + " && modprobe nvidia-peermem"}};
}

Faults peermem_not_loaded(const Facts& facts) {
  if (!is_loaded(facts, "nvidia") || !loaded_peer_client(facts).empty()) return {};
  const auto need = need_for_peermem(facts);
  if (!need) return {};
  return faults_from(error,
                     {"nvidia is loaded, but neither nvidia_peermem nor nv_peer_mem is", *need});
}

Faults lost_at_reboot(const Facts& facts) {
  const std::string client = loaded_peer_client(facts);
  if (client.empty() || !need_for_peermem(facts) || !facts.peermem_loaders->empty()) return {};
  return {{warning,
           client + " is loaded, but no modules-load.d file, enabled unit or udev rule names it",
           client == "nv_peer_mem" ? "systemctl enable nv_peer_mem" : ""}};
}

Faults devx_umem(const Facts& facts) {
  if (!is_loaded(facts, "nv_peer_mem")) return {};
  return {{info, "the peer client is nv_peer_mem"}};
}

Faults dmabuf_demanded(const Facts& facts) {
  if (setting(facts, "NCCL_DMABUF_ENABLE") != "1" || rdma_adapters(facts).empty()) return {};
  const auto obstacle = dmabuf_obstacle(facts);
  if (!obstacle) return {};
  return {{warning, "NCCL_DMABUF_ENABLE=1 asks for dma-buf, but " + *obstacle}};
}

Faults ofed_not_started(const Facts& facts) {
  const ModuleFile* compat = running_module(facts, "mlx_compat");
  if (compat == nullptr || nics_of(facts).empty()) return {};
  if (!is_loaded(facts, "mlx_compat")) return {{error, compat->path + " is not loaded"}};

  Faults faults;
  for (const auto& [name, build] : facts.loaded->modules) {
    const ModuleFile* file = running_module(facts, name);
    if (file == nullptr || !differ(build, file->build)) continue;
    if (file != compat && !includes(file->depends, "mlx_compat")) continue;
    faults.push_back({warning, fmt::format("the loaded {} is {}, and {} is {}", name,
                                           describe(build), file->path, describe(file->build))});
  }
  return faults;
}

Faults ofed_in_use(const Facts& facts) {
  if (!includes(*facts.failed_services, "openibd")) return {};
  Strings modules;
  for (const auto* user : {"nvidia_peermem", "nv_peer_mem", "nvme_rdma", "nvmet_rdma", "rpcrdma",
                           "ib_isert", "ko2iblnd", "ksmbd", "smc"}) {
    if (is_loaded(facts, user)) modules.emplace_back(user);
  }
  Strings evidence;
  Strings commands;
  if (includes(*facts.running_services, "opensm")) {
    evidence.emplace_back("openibd has failed, and opensm is running");
    commands.emplace_back("systemctl stop 'opensm*'");
  }
  if (!modules.empty()) {
    evidence.push_back("openibd has failed, and the RDMA core is held by " + join(modules, ", "));
    commands.push_back("rmmod " + join(modules, " "));
  }
  commands.emplace_back("systemctl restart openibd");
  return faults_from(error, evidence, join(commands, " && "));
}

}  // namespace

Checks peermem_checks() {
  using enum Impact;
  return {{"ofed-module-in-use", none, ofed_in_use},
          {"ofed-not-started", none, ofed_not_started},
          {"peer-memory-api-missing", none, for_running_kernel(api_missing)},
          {"peer-memory-api-missing", none, for_next_kernel(api_missing)},
          {"peermem-built-without-ofed", none, for_running_kernel(built_without_ofed)},
          {"peermem-built-without-ofed", none, for_next_kernel(built_without_ofed)},
          {"module-not-built-for-kernel", none, for_running_kernel(not_built)},
          {"module-not-built-for-kernel", none, for_next_kernel(not_built)},
          {"peermem-duplicate", none, duplicate},
          {"peermem-not-loaded", blocks, peermem_not_loaded},
          {"peermem-lost-at-reboot", none, lost_at_reboot},
          {"devx-umem-unsupported", none, devx_umem},
          {"dmabuf-unsupported", none, dmabuf_demanded}};
}

}  // namespace gdrlab
