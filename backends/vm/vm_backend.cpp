#include "backends/vm/vm_backend.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <atomic>

#include "backends/vm/image/secure_boot.h"
#include "backends/vm/image/user_image.h"
#include "backends/vm/packages/host_apt.h"
#include "backends/vm/packages/snapshot.h"
#include "backends/vm/packages/stand_ins.h"
#include "backends/vm/preflight.h"
#include "backends/vm/qemu/kvm_trial.h"
#include "backends/vm/vm_testbed.h"
#include "framework/base/digest.h"
#include "framework/base/errors.h"
#include "framework/base/host.h"
#include "framework/base/resources.h"
#include "framework/diagnosis/capture/machine_file.h"
#include "framework/packages/dependencies.h"

namespace gdrlab::vm {
namespace {

/// The URL goes into sources.list, so it must be a single plain word.
void check_mirror(const std::string& url, const std::string& option) {
  if (url.empty() || RE2::FullMatch(url, R"([a-z+]+:/[^\s#"\[\]]+)")) return;
  throw InputError(fmt::format("{} takes the URL of a Debian archive, not '{}'", option, url));
}

[[noreturn]] void refuse_kvm(const std::string& obstacle) {
  throw TestbedError(fmt::format(
      "KVM cannot be used: {}. Without --accelerator kvm, the guests are emulated.", obstacle));
}

bool needs_infiniband(const TestbedRequest& request) {
  Capabilities needs = request.needs;
  for (const auto& node : request.nodes) {
    for (const auto& step : node.setup) needs.insert(step.needs.begin(), step.needs.end());
  }
  return needs.contains(Trait::infiniband);
}

void check_fit(const std::string& machine) {
  try {
    lay_out(profile_of(machine), Processor{}.address_bits, 1);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("the machine of {} is too large for a guest: {}.", machine, error.what()));
  }
}

/// Without sources, versions and architectures.
Strings plain_names(const Strings& packages) {
  Strings names;
  for (const auto& package : packages) {
    const std::string name = QualifiedName::parse(PackageName::parse(package).name).name;
    if (name != PackageName::everything) names.push_back(name);
  }
  return names;
}

class VmBackend : public Backend {
 public:
  VmBackend(Settings settings, Progress& progress)
      : settings_(std::move(settings)),
        progress_(progress),
        user_image_(settings_.image.empty() ? std::nullopt
                                            : std::optional(UserImage(settings_.image))),
        recipe_(user_image_ ? user_image_->recipe() : load_recipe(settings_.release)) {
    if (!settings_.snapshot.empty()) {
      const Mirrors mirrors =
          snapshot_mirrors(snapshot_id(settings_.snapshot),
                           {settings_.mirror, settings_.security_mirror}, recipe_.source.origin);
      settings_.mirror = mirrors.main;
      settings_.security_mirror = mirrors.security;
    }
    if (settings_.mirror.empty() && recipe_.distribution != "debian") {
      throw InputError(
          fmt::format("name a mirror of {}'s archive with --mirror", recipe_.source.origin));
    }
    check_mirror(settings_.mirror, "--mirror");
    check_mirror(settings_.security_mirror, "--security-mirror");
    if (!settings_.connect.empty()) check_daemon_uri(settings_.connect);
  }

  // Prunes the cache last: only then is it known which entries the run used, and how much it added.
  ~VmBackend() override {
    try {
      if (cache_) cache_->prune(settings_.cache_limit);
    } catch (const std::exception& error) {
      progress_.say("The cache was not pruned: " + message_of(error));
    }
  }

  [[nodiscard]] std::string distribution() const override { return recipe_.distribution; }

  [[nodiscard]] Capabilities capabilities(const std::string& machine) const override {
    Capabilities all{Permission::destructive, Permission::reboot,      Permission::power,
                     Trait::two_nodes,        Trait::peer_counters,    Permission::cable,
                     Permission::nvme,        Permission::changes_peer};
    const MachineProfile& profile = profile_of(machine);
    if (!includes(MachineProfile::names(), machine)) check_fit(machine);
    if (profile.devices().nvswitches > 0) all.insert(Trait::nvswitch);
    if (!profile.secure_boot) all.insert(Permission::images);  // Direct boot skips Secure Boot.
    if (profile.devices().infiniband_nics > 0 && settings_.nic != "soft-roce")
      all.insert(Trait::infiniband);
    return all;
  }

  [[nodiscard]] std::string why_not(Capability missing) const override {
    if (missing != Capability(Trait::infiniband)) return {};
    return settings_.nic == "soft-roce" ? "--nic is soft-roce" : "the machine has no such adapter";
  }

  [[nodiscard]] std::set<std::string> stand_ins() const override { return emulated_silicon(); }

  void prepare(const UserPackages& packages) override {
    if (may_have_new_states_.exchange(false))
      open_cache().prune_only("states", settings_.cache_limit);
    if (host_ && packages == user_packages_) return;
    const std::optional<Processor> known = host_ ? std::optional(host_->processor) : std::nullopt;
    host_.reset();
    check_host(recipe_, open_cache());
    if (const auto no_device = why_no_kvm_device(); no_device && settings_.accelerator == "kvm")
      refuse_kvm(*no_device);

    user_packages_ = packages;
    open_archive();
    if (!hypervisor_)
      hypervisor_.emplace(settings_.connect, cache_->store("host", "qemu", "what QEMU can do"));
    image_ = user_image_ ? user_image_->import(*cache_, progress_)
                         : obtain_image(*cache_, *archive_, recipe_, progress_);
    if (user_image_) check_headers();
    offers_real_ofed_ = supplier_->offers_real_ofed(Origin::candidate);
    if (image_.has_peer_memory) supplier_->leave_out_ofed_stand_in();
    silicon_.emplace(*cache_, progress_, *archive_, image_);
    if (settings_.offload && !offloader_) offloader_.emplace(*cache_, progress_);
    host_.emplace(host_with(known ? *known : choose_processor()));
  }

  [[nodiscard]] Origin peer_origin() const override {
    return offers_real_ofed_ ? Origin::candidate : Origin::archive;
  }

  [[nodiscard]] Platform platform() const override {
    if (!host_) return {"vm", recipe_.source.suite};
    Platform platform{"vm", recipe_.source.suite, image_.kernel_release,
                      name_of(host_->processor.accelerator)};
    for (const auto& package : image_.packages) platform.packages.insert(package.record());
    platform.updates = archive_->enabled_updates().empty() ? "none" : settings_.updates;
    return platform;
  }

  [[nodiscard]] Capacity capacity() const override {
    return capacity_of(HostShare::measure(), host_.value().processor);
  }

  Strings closure(const Strings& packages, bool with_recommends) override {
    Strings names;
    for (const auto& package : image_.packages) names.push_back(package.field("Package"));
    if (packages.empty()) return names;
    try {
      for (const auto& package : supplier_
                                     ->order(PackageRequest::of(packages, with_recommends),
                                             as_dpkg_status(image_.packages), Origin::candidate)
                                     .packages) {
        names.push_back(package.field("Package"));
      }
    } catch (const Unmet&) {  // Either the scenario is skipped, or an earlier step adds the driver.
    }
    return names;
  }

  // apt takes a second for each answer, and a catalogue has dozens of questions.
  Closure quick_closure(const Strings& packages) override {
    Dependencies graph;
    for (const auto& package :
         archive_->with_dependencies(plain_names(packages), Origin::candidate))
      graph.add(package);
    const Strings image = closure({}, false);
    return [this, graph, image](const Strings& wanted, bool with_recommends) {
      if (with_recommends) return closure(wanted, true);
      const auto names = graph.closure(plain_names(wanted), {image.begin(), image.end()});
      return Strings(names.begin(), names.end());
    };
  }

  std::optional<PackageVersions> offered(const Strings& packages) override {
    if (!archive_) open_archive();
    return versions_of(supplier_->look_up(PackageRequest::of(packages)));
  }

  std::optional<fs::path> file_of(const PackageRecord& package) override {
    if (!archive_) open_archive();
    return supplier_->file_of(package);
  }

  std::optional<fs::path> archive_build(const std::string& package) override {
    const Packages found = archive_->look_up({{package}});
    if (found.size() != 1 || found[0].name() != package) return std::nullopt;
    return archive_->fetch(found).at(0);
  }

  std::optional<fs::path> timings_folder() override {
    const std::string key =
        Digest()
            .field(recipe_.source.suite + name_of(host_.value().processor.accelerator))
            .field(settings_.nic + (settings_.offload ? "" : ", no offload"))
            .finish();
    return cache_->store("host", key, "how long steps take");
  }

  std::unique_ptr<Testbed> acquire(const TestbedRequest& request) override {
    return acquire(host_.value(), request);
  }

 private:
  std::unique_ptr<Testbed> acquire(const Host& host, const TestbedRequest& request) {
    may_have_new_states_ = true;
    StateCache states(host, image_);
    const MachineProfile& profile = profile_of(request.machine);
    std::optional<Uefi> uefi;
    if (profile.secure_boot) {
      uefi = secure_boot_firmware(
          *cache_, *archive_, {silicon_->keys() / "silicon.der", silicon_->keys() / "owner.der"});
    } else if (image_.needs_uefi) {
      uefi = plain_firmware(*cache_, *archive_);
    }
    const bool has_connectx = takes_connectx(host, profile, request);
    if (!has_connectx && !image_.has_soft_roce && request.nodes.size() > 1)
      throw Unmet(
          "the image's kernel has no soft-RoCE, so two nodes need InfiniBand adapters and --nic "
          "connectx");

    // The driver reads its GUID once. So with adapters that work, two guests share no saved state.
    std::vector<Kit> kits;
    for (unsigned guest = 1; guest <= request.nodes.size(); ++guest) {
      kits.emplace_back(*cache_, *silicon_, image_,
                        lay_out(profile, host.processor.address_bits,
                                has_connectx ? std::optional(guest) : std::nullopt),
                        uefi);
    }
    return std::make_unique<VmTestbed>(host, states, kits, request);
  }

  [[nodiscard]] bool takes_connectx(const Host& host, const MachineProfile& profile,
                                    const TestbedRequest& request) const {
    if (profile.devices().infiniband_nics == 0) {
      if (settings_.nic != "connectx") return false;
      throw Unmet(fmt::format("--nic connectx needs an InfiniBand adapter, and a {} has none",
                              label_of_machine(request.machine)));
    }
    if (!settings_.nic.empty()) return settings_.nic == "connectx";
    // The vendor's OFED has no soft-RoCE.
    return profile.wants_connectx || needs_infiniband(request) || host.image_has_real_ofed ||
           !image_.has_soft_roce ||
           (offers_real_ofed_ && request.nodes.at(0).origin == Origin::candidate);
  }

  /// The emulation's modules are built for the image's kernel, as the driver is.
  void check_headers() {
    const std::string headers = "linux-headers-" + image_.kernel_release;
    if (std::ranges::count(image_.packages, headers, &Package::name) > 0 ||
        !archive_->look_up({{headers}}).empty())
      return;
    throw InputError(
        fmt::format("the image lacks {}, and the archive no longer has it, so no module can be "
                    "built for its kernel.\n"
                    "Give --snapshot with the day on which the image was made. Or install the "
                    "headers in the image, or a newer kernel.",
                    headers));
  }

  Host host_with(Processor processor) {
    return {*cache_,
            progress_,
            *hypervisor_,
            *archive_,
            *supplier_,
            *silicon_,
            offloader_ ? &*offloader_ : nullptr,
            std::move(processor),
            has_real_ofed(image_.packages),
            user_image_.has_value(),
            settings_.ssh_ports};
  }

  Processor choose_processor() {
    std::optional<std::string> obstacle = why_no_kvm_device();
    if (settings_.accelerator == "tcg") {
      obstacle = "--accelerator tcg";
    } else if (!obstacle) {
      // A guest needs many cores only if it compiles.
      const unsigned cores = std::min(host_cpu_count(), offloader_ ? 2U : 8U);
      Processor native = Processor::of_host(read_file("/proc/cpuinfo"), cores);
      // KVM's saved state depends on the host's kernel.
      native.identity += read_file("/proc/sys/kernel/osrelease");
      obstacle = try_kvm(native);
      if (!obstacle) return native;
    }
    if (settings_.accelerator == "kvm") refuse_kvm(*obstacle);
    progress_.say(fmt::format("No KVM ({}), so the guests are emulated. {}", *obstacle,
                              offloader_ ? "Their module builds run on the host."
                                         : "Without offload, one driver build takes hours."));
    return {};
  }

  /// Why KVM does not work, if it does not. The trial acquires a node, which tests booting, saving
  /// and restoring. Most runs need that saved state anyway.
  std::optional<std::string> try_kvm(const Processor& native) {
    const std::string key = Digest()
                                .field(read_file("/proc/sys/kernel/random/boot_id"))
                                .field(hypervisor_->qemu_version() + settings_.connect)
                                .field(image_.kernel_release)
                                .finish();
    const KvmTrials trials(cache_->store("host", key, "trials of KVM"), [&] {
      start_kernel(*hypervisor_, native, image_.kernel());
      const TempDir logs(cache_->scratch());
      const auto testbed =
          acquire(host_with(native), {default_machine, {{"trial of KVM", {}, logs.path()}}});
      check_boot_log(testbed->node(0).console());
    });
    return settings_.accelerator == "kvm" ? trials.obstacle_now() : trials.obstacle();
  }

  Cache& open_cache() { return cache_ ? *cache_ : cache_.emplace(Cache::default_root()); }

  void open_archive() {
    Cache& cache = open_cache();
    ArchiveSource source = recipe_.source;
    source.mirror = settings_.mirror.empty() ? host_mirror(source.keyring) : settings_.mirror;
    source.security_mirror = settings_.security_mirror;
    if (source.security_mirror.empty()) {
      source.security_mirror = recipe_.distribution == "debian"
                                   ? security_mirror_beside(source.mirror, source.keyring)
                                   : source.mirror;
    }
    for (const auto& mirror : {source.mirror, source.security_mirror}) {
      if (is_frozen(mirror)) source.frozen_mirrors.push_back(mirror);
    }
    Suites suites = recipe_.all_suites();
    const std::string enabled =
        settings_.updates == "proposed" ? "proposed-updates" : settings_.updates;
    if (suites.updates.contains(enabled)) source.updates = suites.updates[enabled];

    const Progress::Task task(progress_, "fetch and verify the package index");
    archive_.emplace(cache, source,
                     stand_in_repository(cache, data_path("fixtures/vendor/ofed/packages")),
                     user_packages_, [&](Archive& archive, const auto& packages) {
                       Supplier(archive, cache, progress_, suites).search(packages);
                     });
    supplier_.emplace(*archive_, cache, progress_, suites);
  }

  Settings settings_;
  Progress& progress_;
  std::optional<UserImage> user_image_;
  Recipe recipe_;
  std::atomic<bool> may_have_new_states_ = false;  ///< Since the cache was last pruned.

  // Made by prepare().
  UserPackages user_packages_;
  bool offers_real_ofed_ = false;
  std::optional<Cache> cache_;
  std::optional<Archive> archive_;
  std::optional<Supplier> supplier_;
  std::optional<Hypervisor>& hypervisor_ = *settings_.hypervisor;
  std::optional<Offloader> offloader_;
  Image image_;
  std::optional<Silicon> silicon_;
  std::optional<Host> host_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Settings& settings, Progress& progress) {
  return std::make_unique<VmBackend>(settings, progress);
}

}  // namespace gdrlab::vm
