#include "framework/diagnosis/facts.h"

#include <re2/re2.h>

#include <algorithm>

#include "framework/diagnosis/record.h"
#include "framework/diagnosis/smi.h"
#include "framework/diagnosis/topology.h"

namespace gdrlab {
namespace {

/// Splits a value into words, padded with empty strings to at least `count`.
Strings fields(std::string_view value, std::size_t count) {
  Strings all = words(value);
  all.resize(std::max(all.size(), count));
  return all;
}

ByName<std::string> pairs(const Strings& values) {
  ByName<std::string> map;
  for (const auto& value : values) map[fields(value, 2)[0]] = fields(value, 2)[1];
  return map;
}

// Readers for the shapes that many topics have.

auto subjects(const std::string& key) {
  return [key](const Records& records) { return subjects_with(records, key); };
}

auto values(const std::string& subject, const std::string& key) {
  return [=](const Records& records) { return record_for(records, subject).all(key); };
}

auto value(const std::string& subject, const std::string& key) {
  return [=](const Records& records) { return record_for(records, subject).text(key); };
}

template <typename T>
auto by_subject(T (Record::*read)(const std::string&) const, const std::string& key) {
  return [=](const Records& records) {
    ByName<T> map;
    for (const auto& record : records) {
      if (record.has(key)) map[record.subject] = (record.*read)(key);
    }
    return map;
  };
}

template <typename T>
auto each(T (*read)(const Record&)) {
  return [read](const Records& records) {
    std::vector<T> all;
    std::ranges::transform(records, std::back_inserter(all), read);
    return all;
  };
}

System system_of(const Records& records) {
  const Record system = record_for(records, "system");
  if (!system.has("kernel")) throw UnknownFact("the kernel's release is not known");
  return {.kernel = system.text("kernel"),
          .root = system.text("user") == "0",
          .container = system.has("container"),
          .rpm = system.all("packager") == Strings{"rpm"},
          .uptime = Seconds(system.number("uptime")),
          .booting = system.has("uptime") && Seconds(system.number("uptime")) < 10min,
          .memlock_kib = leading_number(system.text("memlock")),
          .distribution = system.text("ID"),
          .codename = system.text("VERSION_CODENAME")};
}

PcieLink link_of(const Record& function, const std::string& prefix) {
  const std::uint64_t lanes = function.number(prefix + "_link_width");
  const double speed = std::atof(function.text(prefix + "_link_speed").c_str());
  return lanes > 32 || function.has("virtual") ? PcieLink{} : PcieLink{speed, lanes};
}

bool is_pci_address(const std::string& name) {
  static const RE2 address(R"([0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7])");
  return RE2::FullMatch(name, address);
}

PciFunction pci_function(const Record& record) {
  PciFunction function{.address = record.subject,
                       .vendor = record.number("vendor"),
                       .device = record.number("device"),
                       .class_code = record.number("class"),
                       .driver = record.text("driver"),
                       .is_virtual = record.has("virtual"),
                       .numa_node = leading_number(record.text("numa_node")),
                       .link = link_of(record, "current"),
                       .max_link = link_of(record, "max")};
  for (const auto& part : split(record.text("path"), "/")) {
    if (part.starts_with("pci")) {
      function.host_bridge = part;
      function.bridges.clear();
    } else if (is_pci_address(part) && part != function.address) {
      function.bridges.push_back(part);
    }
  }
  if (const auto driver = record.text("driver_override"); driver != "(null)") {
    function.reserved_for = driver;
  }
  if (record.has("iommu_group")) function.iommu_domain = record.text("iommu_group/type");
  const Strings bar = fields(record.text("bar1"), 2);
  const std::uint64_t start = leading_number(bar[0]).value_or(0);
  if (start != 0) function.bar1_bytes = leading_number(bar[1]).value_or(start) - start + 1;
  return function;
}

RdmaPort rdma_port(const Record& record) {
  constexpr unsigned is_sm = 0x2;
  RdmaPort port{.name = record.subject,
                .state = fields(record.text("state"), 2)[1],
                .physical_state = fields(record.text("phys_state"), 2)[1],
                .infiniband = record.text("link_layer") == "InfiniBand",
                .rate = record.text("rate"),
                .runs_subnet_manager = (record.number("cap_mask") & is_sm) != 0,
                .lid = record.number("lid"),
                .master_lid = record.number("sm_lid"),
                .symbol_errors = record.number("counters/symbol_error"),
                .times_down = record.number("counters/link_downed"),
                .has_received = record.number("counters/port_rcv_data") != 0};
  for (const auto& gid : record.all("gid")) {
    port.gids.push_back({fields(gid, 2)[0], fields(gid, 2)[1], gid.ends_with("v2")});
  }
  return port;
}

std::vector<RdmaDevice> rdma_devices(const Records& records) {
  std::vector<RdmaDevice> devices;
  for (const auto& record : records) {
    if (record.has("path")) {
      RdmaDevice device{.name = record.subject,
                        .iwarp = contains(record.text("node_type"), "RNIC"),
                        .firmware = record.text("fw_ver")};
      for (const auto& part : split(record.text("path"), "/")) {
        if (is_pci_address(part)) device.address = part;
      }
      // Old kernels place a soft-RoCE device in sysfs below the network interface that carries it.
      if (device.name.starts_with("rxe") || device.name.starts_with("siw")) device.address.clear();
      devices.push_back(device);
    } else if (!devices.empty()) {
      devices.back().ports.push_back(rdma_port(record));
    }
  }
  return devices;
}

Build build_of(const Record& module) { return {module.text("version"), module.text("srcversion")}; }

LoadedModules loaded_modules(const Records& records) {
  LoadedModules loaded;
  for (const auto& module : records) loaded.modules[module.subject] = build_of(module);

  // A sandbox that imitates the kernel may show the driver in /proc/driver alone.
  const std::string banner = record_for(records, "nvidia").text("banner");
  loaded.open_driver = contains(banner, "Open Kernel Module");
  if (std::string version; RE2::PartialMatch(banner, R"( (\d{3,}\.[\d.]+))", &version)) {
    loaded.modules["nvidia"].version = version;
  }
  return loaded;
}

ModuleFile module_file(const Record& record) {
  static const ByName<Signature> signatures{
      {"", Signature::none}, {"untrusted", Signature::untrusted}, {"trusted", Signature::trusted}};
  const auto signature = signatures.find(record.text("signature"));
  ModuleFile module{
      .path = record.subject,
      .kernel = record.text("kernel"),
      .name = record.text("name"),
      .build = build_of(record),
      .chosen = record.text("chosen") == "yes",
      .proprietary = record.text("license") == "NVIDIA",
      .depends = split(record.text("depends"), ","),
      .firmware = record.all("firmware"),
      .signature = signature == signatures.end() ? Signature::unverified : signature->second};
  if (module.name.empty()) throw UnknownFact("modinfo does not know " + module.path);
  return module;
}

ByName<Symbols> symbols_of(const Records& records) {
  ByName<Symbols> symbols;
  for (const auto& file : records) {
    symbols[file.subject] = {pairs(file.all("import")), pairs(file.all("export"))};
  }
  return symbols;
}

std::optional<std::string> peer_api_exporter(const Records& records) {
  if (records.empty()) return std::nullopt;
  const std::string module = records[0].text("module");
  return module.empty() ? "the kernel" : module;
}

std::pair<std::uint64_t, std::optional<std::uint64_t>> gdrdrv_majors(const Records& records) {
  const Record gdrdrv = record_for(records, "gdrdrv");
  return {gdrdrv.number("major"), leading_number(gdrdrv.text("node_major"))};
}

std::optional<std::string> signature_enforcer(const Records& records) {
  const Record kernel = record_for(records, "kernel");
  if (std::string mode;
      RE2::PartialMatch(kernel.text("lockdown"), R"(\[(integrity|confidentiality)\])", &mode)) {
    return "lockdown, in " + mode + " mode";
  }
  if (kernel.text("sig_enforce") == "Y") return "module.sig_enforce";
  return std::nullopt;
}

Ucx ucx_of(const Records& records) {
  const Record ucx = record_for(records, "ucx");
  return {ucx.has("installed"), ucx.has("cuda")};
}

DkmsModule dkms_module(const Record& record) {
  return {record.subject,        record.has("stale"), record.all("built"),
          record.text("failed"), record.all("log"),   record.all("needs")};
}

std::vector<Package> packages_of(const Records& records) {
  std::vector<Package> packages;
  for (const auto& record : records) {
    for (const auto& state : record.all("state")) {
      const Strings parts = fields(state, 2);
      if (parts[0].size() < 2) continue;
      packages.push_back({record.subject, parts[1], parts[0][0], parts[0][1]});
    }
  }
  return packages;
}

Verbs verbs_of(const Records& records) {
  const Record library = record_for(records, "libibverbs");
  const Strings abis = library.all("abi");
  return {abis.empty() ? "" : abis[0].substr(abis[0].rfind('_') + 1), library.all("provider"),
          pairs(library.all("driver"))};
}

std::vector<MemlockRule> memlock_rules(const Records& records) {
  std::vector<MemlockRule> rules;
  for (const auto& limit : record_for(records, "memlock").all("limit")) {
    const Strings parts = fields(limit, 4);
    rules.push_back({parts[0], parts[1], leading_number(parts[2]), parts[3]});
  }
  return rules;
}

bool shows_gpu_operator(const Facts& facts, const Survey& survey) {
  const auto modules = survey.find("modules");
  return (modules != survey.end() && contains(modules->second.failure, "a container of its own")) ||
         (facts.programs.known() && includes(*facts.programs, "/run/nvidia/validations"));
}

/// Corrects the facts when nvidia-smi timed out, or sees GPUs that sysfs does not show.
void reconcile_with_smi(Facts& facts, const Survey& survey) {
  if (const auto smi = survey.find("smi"); smi != survey.end() && smi->second.timed_out) {
    facts.smi = Smi{.hung = smi->second.failure};
  }
  if (!facts.smi.known() || !facts.pci.known()) return;
  const bool on_the_bus = std::ranges::count(*facts.pci, nvidia_vendor, &PciFunction::vendor) > 0;
  if (!on_the_bus && (facts.smi->hung || !facts.smi->gpus.empty())) {
    facts.pci.set_unknown("sysfs does not show the PCI functions of nvidia-smi's GPUs");
  }
}

}  // namespace

Facts facts_of(const Survey& survey) {
  const auto learn = [&](auto& fact, const std::string& topic, const auto& read) {
    try {
      const auto answer = survey.find(topic);
      if (answer == survey.end()) throw UnknownFact("the survey has no topic " + topic);
      if (!answer->second.failure.empty()) throw UnknownFact(answer->second.failure);
      fact = read(records_of(answer->second.rows));
    } catch (const UnknownFact& unknown) {
      fact.set_unknown(unknown.what());
    }
  };

  Facts facts;
  learn(facts.system, "system", system_of);
  learn(facts.pci, "pci", each(pci_function));
  learn(facts.gpu_names, "gpu_names", by_subject(&Record::text, "name"));
  learn(facts.acs_control, "acs", by_subject(&Record::number, "control"));
  learn(facts.adapters_with_ats, "ats", subjects("control"));
  learn(facts.nvlink_bridges, "nvlink_bridges", subjects("manages_switches"));
  learn(facts.rdma, "rdma", rdma_devices);

  learn(facts.loaded, "loaded", loaded_modules);
  learn(facts.peer_clients, "peer_clients", subjects("version"));
  learn(facts.peer_api_exporter, "peer_api", peer_api_exporter);
  learn(facts.storage_hooks, "storage", subjects("module"));
  learn(facts.gdrdrv_majors, "gdrdrv", gdrdrv_majors);
  learn(facts.signatures_enforced_by, "signing", signature_enforcer);
  learn(facts.kernel_log, "kernel_log", values("log", "line"));
  learn(facts.log_searches, "kernel_log", values("log", "searched_for"));
  learn(facts.kernel_parameters, "kernel_parameters", values("kernel", "parameter"));
  learn(facts.driver_options, "driver_options", by_subject(&Record::text, "value"));
  learn(facts.smi, "smi", smi_of);
  learn(facts.gpu_states, "gpu_state", gpu_states_of);
  learn(facts.row_remaps, "row_remaps", row_remaps_of);
  learn(facts.nvlinks_up, "nvlinks", nvlinks_of);
  learn(facts.imex, "imex", subjects("found"));
  learn(facts.running_services, "services", subjects("running"));
  learn(facts.failed_services, "services", subjects("failed"));
  learn(facts.changing, "services", subjects("changing"));

  learn(facts.next_kernel, "next_kernel", value("next", "release"));
  learn(facts.kernels_with_headers, "headers", subjects("installed"));
  learn(facts.modules, "modules", each(module_file));
  learn(facts.symbols, "symbols", symbols_of);
  learn(facts.initramfs_modules, "initramfs", each(module_file));
  learn(facts.driver_rules, "modprobe_rules", values("nvidia", "rule"));
  learn(facts.modprobe_settings, "module_settings", values("modprobe", "line"));
  learn(facts.modules_at_boot, "module_settings", subjects("loads"));
  learn(facts.peermem_loaders, "peermem_at_boot", subjects("loads"));
  learn(facts.gsp_firmware, "firmware", by_subject(&Record::all, "file"));
  learn(facts.dkms, "dkms", each(dkms_module));

  learn(facts.packages, "packages", packages_of);
  learn(facts.upgrades, "upgrades", by_subject(&Record::text, "version"));
  learn(facts.removed_packages, "removals", subjects("removed"));
  learn(facts.drivers_lost_in_upgrades, "removals", subjects("lost_in_upgrade"));
  learn(facts.programs, "programs", subjects("found"));
  learn(facts.fabricmanager_banner, "programs", value("nv-fabricmanager", "version"));
  learn(facts.libraries, "libraries", by_subject(&Record::all, "file"));
  learn(facts.verbs, "libraries", verbs_of);
  learn(facts.ucx, "ucx", ucx_of);
  learn(facts.shm_bytes, "shm",
        [](const Records& records) { return record_for(records, "shm").number("bytes"); });
  learn(facts.settings, "settings", by_subject(&Record::text, "value"));
  learn(facts.memlock_rules, "settings", memlock_rules);

  facts.gpu_operator = shows_gpu_operator(facts, survey);
  reconcile_with_smi(facts, survey);
  return facts;
}

}  // namespace gdrlab
