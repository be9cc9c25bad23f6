#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "framework/base/text.h"
#include "framework/diagnosis/survey.h"

namespace gdrlab {

class UnknownFact : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// Something about a node, or the reason why it could not be found out. Using an unknown fact
/// throws UnknownFact, so no check can mistake it for an empty one.
template <typename T>
class Fact {
 public:
  Fact& operator=(T value) {
    value_ = std::move(value);
    return *this;
  }
  void set_unknown(std::string reason) {
    value_.reset();
    reason_ = std::move(reason);
  }

  [[nodiscard]] bool known() const { return value_.has_value(); }
  const T& operator*() const {
    if (!value_) throw UnknownFact(reason_);
    return *value_;
  }
  const T* operator->() const { return &**this; }

 private:
  std::optional<T> value_;
  std::string reason_;
};

template <typename T>
using ByName = std::map<std::string, T, std::less<>>;

struct System {
  std::string kernel;
  bool root = false;
  bool container = false;
  bool rpm = false;
  Seconds uptime{};
  bool booting = false;  ///< Booted so recently that links and services may still be starting.
  std::optional<std::uint64_t> memlock_kib;  ///< The surveying process's limit. Unset: none.
  std::string distribution;  ///< These two are from os-release. Older surveys lack them.
  std::string codename;
};

struct PcieLink {
  double gigatransfers = 0;  ///< Both are 0 for a function that has no link of its own.
  std::uint64_t lanes = 0;
};

struct PciFunction {
  std::string address;
  std::string host_bridge;
  Strings bridges;  ///< The bridges above the function, from the root port down.
  std::uint64_t vendor = 0;
  std::uint64_t device = 0;
  std::uint64_t class_code = 0;
  std::string driver;
  std::string reserved_for;  ///< Its driver_override: the only driver that may bind, if set.
  bool is_virtual = false;
  std::optional<std::uint64_t> numa_node;
  PcieLink link;
  PcieLink max_link;
  std::optional<std::string> iommu_domain;  ///< Empty if the kernel does not tell the type.
  std::uint64_t bar1_bytes = 0;
};

struct Gid {
  std::string index;
  std::string address;
  bool roce_v2 = false;
};

struct RdmaPort {
  std::string name;   ///< As in mlx5_0/1.
  std::string state;  ///< DOWN, INIT, ARMED or ACTIVE.
  std::string physical_state;
  bool infiniband = false;
  std::string rate;  ///< As in "400 Gb/sec (4X NDR)".
  bool runs_subnet_manager = false;
  std::uint64_t lid = 0;
  std::uint64_t master_lid = 0;
  std::uint64_t symbol_errors = 0;
  std::uint64_t times_down = 0;
  bool has_received = false;
  std::vector<Gid> gids;
};

struct RdmaDevice {
  std::string name;
  std::string address;  ///< The PCI address. Empty for soft-RoCE and soft-iWARP.
  bool iwarp = false;
  std::string firmware;  ///< Its version. Older surveys lack it.
  std::vector<RdmaPort> ports;
};

/// What tells one build of a module from another.
struct Build {
  std::string version;
  std::string source_hash;
};

struct LoadedModules {
  ByName<Build> modules;
  bool open_driver = false;
};

enum class Signature { none, untrusted, unverified, trusted };

struct ModuleFile {
  std::string path;
  std::string kernel;
  std::string name;  ///< The in-kernel name, so "nvidia" for Debian's nvidia-current.ko too.
  Build build;
  bool chosen = false;  ///< depmod prefers it to other files of its name.
  bool proprietary = false;
  Strings depends;
  Strings firmware;
  Signature signature = Signature::none;
};

/// The CRC of each symbol by which the stack's modules link. Empty without CONFIG_MODVERSIONS.
struct Symbols {
  ByName<std::string> imports;
  ByName<std::string> exports;
};

struct DkmsModule {
  std::string id;  ///< As in nvidia/535.261.03.
  bool stale = false;
  Strings built_for;
  std::string failed_for;  ///< The kernel named in the make.log of a failed build.
  Strings errors;
  Strings needs;  ///< The modules that DKMS builds first.
};

struct Package {
  std::string name;
  std::string version;
  char wish = 'i';  ///< dpkg's letters for the desired and actual state, even on rpm.
  char state = 'i';

  [[nodiscard]] bool has_files() const { return state != 'n' && state != 'c'; }
};

struct SmiGpu {
  std::string address;
  std::string power_state;
  std::string name;
};

struct Smi {
  std::optional<std::string> hung;  ///< Set if nvidia-smi timed out. Says after how long.
  std::vector<SmiGpu> gpus;
  Strings messages;
  Strings denied;  ///< The GPUs' device nodes that the surveying process may not open.
};

/// What nvidia-smi says of a GPU's state. A field that its version lacks is unset.
struct GpuState {
  std::string vbios;
  bool mig = false;
  std::optional<Strings> slowdowns;  ///< The hardware's reasons that are active.
  std::optional<std::string> fabric_state;
  std::string fabric_status;
  bool in_nvlink_cluster = false;  ///< Its NVLinks lead to other nodes.
};

struct RowRemaps {
  bool pending = false;
  bool failed = false;
};

struct Ucx {
  bool installed = false;
  bool has_cuda = false;
};

struct Verbs {
  std::string abi;              ///< The 34 of libmlx5-rdmav34.so.
  Strings providers;            ///< File names.
  ByName<std::string> drivers;  ///< The provider that each file of /etc/libibverbs.d names.
};

struct MemlockRule {
  std::string who;  ///< `*`, or an alias for a user or group.
  std::string kind;
  std::optional<std::uint64_t> kib;
  std::string file;
};

/// What is known of a node. Plain data, which the checks judge.
struct Facts {
  Fact<System> system;

  Fact<std::vector<PciFunction>> pci;   ///< NVIDIA's functions, NICs, and the bridges above them.
  Fact<ByName<std::string>> gpu_names;  ///< By device id, as in 0x20b0.
  Fact<ByName<std::uint64_t>> acs_control;
  Fact<Strings> adapters_with_ats;  ///< By address.
  Fact<Strings> nvlink_bridges;     ///< Only functions marked as bridges in their product data.
  Fact<std::vector<RdmaDevice>> rdma;
  std::size_t expected_rails = 0;  ///< From the machine profile, if there is one.

  Fact<LoadedModules> loaded;
  Fact<Strings> peer_clients;  ///< The clients that sysfs shows. There may be others.
  Fact<std::optional<std::string>> peer_api_exporter;
  Fact<Strings> storage_hooks;  ///< Kernel symbols and cuFile settings by which GDS works.
  Fact<std::pair<std::uint64_t, std::optional<std::uint64_t>>> gdrdrv_majors;  ///< Driver, node.
  Fact<std::optional<std::string>> signatures_enforced_by;
  Fact<Strings> kernel_log;         ///< Only lines that a check may want.
  Fact<Strings> log_searches;       ///< Kinds of log line searched for. Older surveys lack some.
  Fact<Strings> kernel_parameters;  ///< Only those that bear on the stack.
  Fact<ByName<std::string>> driver_options;
  Fact<Smi> smi;
  Fact<ByName<GpuState>> gpu_states;  ///< By address, as are the next two.
  Fact<ByName<RowRemaps>> row_remaps;
  Fact<ByName<std::uint64_t>> nvlinks_up;
  Fact<Strings> imex;  ///< Which of `channel` and `daemon` are there.
  Fact<Strings> running_services;
  Fact<Strings> failed_services;
  Fact<Strings> changing;     ///< Services that are starting or stopping, and `packages`.
  bool gpu_operator = false;  ///< Whether Kubernetes' GPU Operator is known to run here.

  Fact<std::string> next_kernel;
  Fact<Strings> kernels_with_headers;
  Fact<std::vector<ModuleFile>> modules;            ///< For the running and the next kernel.
  Fact<ByName<Symbols>> symbols;                    ///< By a module's path.
  Fact<std::vector<ModuleFile>> initramfs_modules;  ///< Only copies that may be stale.
  Fact<Strings> driver_rules;                       ///< How modprobe is told to load `nvidia`.
  Fact<Strings> modprobe_settings;  ///< The site's own lines about the stack's modules.
  Fact<Strings> modules_at_boot;    ///< Those of the stack that modules-load.d lists.
  Fact<Strings> peermem_loaders;
  Fact<ByName<Strings>> gsp_firmware;  ///< By the driver's version.
  Fact<std::vector<DkmsModule>> dkms;

  Fact<std::vector<Package>> packages;  ///< The stack's, and all broken ones.
  Fact<ByName<std::string>> upgrades;
  Fact<Strings> removed_packages;
  Fact<Strings> drivers_lost_in_upgrades;
  Fact<Strings> programs;
  Fact<std::string> fabricmanager_banner;
  Fact<ByName<Strings>> libraries;  ///< The files for a name such as libcuda. The first is used.
  Fact<Verbs> verbs;
  Fact<Ucx> ucx;
  Fact<std::uint64_t> shm_bytes;
  Fact<ByName<std::string>> settings;  ///< NCCL and NVSHMEM variables.
  Fact<std::vector<MemlockRule>> memlock_rules;
};

/// A pure function. What the survey lacks is unknown.
Facts facts_of(const Survey& survey);

}  // namespace gdrlab
