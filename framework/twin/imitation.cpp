#include "framework/twin/imitation.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "framework/diagnosis/stack.h"
#include "framework/packages/move.h"
#include "framework/steps/steps.h"

namespace gdrlab {
namespace {

/// A bundle may come from anywhere, and its words end up in commands and settings.
Strings only_matching(Strings texts, const RE2& form) {
  std::erase_if(texts, [&](const auto& text) { return !RE2::FullMatch(text, form); });
  return texts;
}

bool is_package_name(const std::string& text) {
  return RE2::FullMatch(text, "[a-z0-9][a-z0-9.+-]*[a-z0-9+]");
}

bool is_version(const std::string& text) { return RE2::FullMatch(text, R"(\d[\w.+~:-]*)"); }

std::string or_none(const std::string& text) { return text.empty() ? "none" : text; }

Strings from_source(Strings packages, const std::string& source) {
  for (auto& name : packages) name = PackageName{name, source}.text();
  return packages;
}

class Imitator {
 public:
  Imitator(const Facts& node, Backend& backend, const RoleTable& roles)
      : node_(node), backend_(backend), roles_(roles), diagnosis_(diagnose(node)) {
    for (const auto& package : *node.packages) {
      if (package.has_files() && is_package_name(package.name) && is_version(package.version))
        installed_[package.name] = package.version;
    }
  }

  Imitation imitate() && {
    const std::string release = release_of(node_);
    note("release", release.empty() ? "not in the bundle" : release, backend_.platform().release);
    add_kernel();
    add_settings();

    // peermem takes OFED's symbols only if OFED is there when DKMS builds the driver.
    const bool driver_came_first = has_fault("peermem-built-without-ofed");
    if (!driver_came_first) add_ofed();
    add_driver();
    if (driver_came_first) add_ofed();
    if (has("driver") && has("ofed"))
      note_same("built first", driver_came_first ? "the driver" : "OFED");

    add_fabric_manager();
    add_other_modules();
    add_holds();
    add_boot();
    return std::move(twin_);
  }

 private:
  void note(const std::string& aspect, const std::string& node, const std::string& twin) {
    twin_.table.push_back({aspect, printable(node), printable(twin)});
  }
  void note_same(const std::string& aspect, const std::string& value) {
    note(aspect, value, value);
  }

  void add(const Step& step, const std::string& name = "") {
    twin_.setup.emplace_back(step).id = name;
  }
  [[nodiscard]] bool has(const std::string& role) const { return includes(twin_.roles, role); }

  [[nodiscard]] bool has_fault(const std::string& cause) const {
    return find_cause(diagnosis_.findings, cause) != nullptr;
  }

  PackageVersions offered(const Strings& packages, const std::string& source = "") {
    return backend_.offered(from_source(packages, source)).value_or(PackageVersions{});
  }

  /// Empty if the source lacks the package.
  std::string version_in(const std::string& source, const std::string& package) {
    const PackageVersions found = offered({package}, source);
    return found.empty() ? "" : found.begin()->second;
  }

  /// The source whose own version of the package matches. The default source is "".
  std::optional<std::string> source_with(const std::string& package, const std::string& version) {
    for (const std::string source : {"", "release", "backports"}) {
      if (const auto its = version_in(source, package); !its.empty() && glob_matches(version, its))
        return source;
    }
    return std::nullopt;
  }

  /// These of the node's packages at its versions, if any source has the first at its version.
  std::optional<Strings> same_builds(const Strings& names) {
    if (names.empty() || !installed_.contains(names[0])) return std::nullopt;
    const std::string source = source_with(names[0], installed_.at(names[0])).value_or("");
    Strings wanted;
    for (const auto& name : names) {
      if (installed_.contains(name)) wanted.push_back(name + "=" + installed_.at(name));
    }
    const PackageVersions found = offered(wanted, source);
    if (!found.contains(names[0])) return std::nullopt;
    std::erase_if(
        wanted, [&](const auto& each) { return !found.contains(QualifiedName::parse(each).name); });
    return from_source(wanted, source);
  }

  void add_kernel() {
    const std::string& kernel = node_.system->kernel;
    const Strings packages{"linux-image-" + kernel, "linux-headers-" + kernel};
    twin_.roles.emplace_back("kernel");
    if (kernel == backend_.platform().kernel) return note_same("kernel", kernel);

    for (const std::string source : {"", "backports"}) {
      const PackageVersions found =
          is_package_name(packages[0]) ? offered(packages, source) : PackageVersions{};
      if (found.size() != packages.size()) continue;
      // With the metapackage, an upgrade of the twin brings the next kernel.
      const auto of_meta =
          source_with(roles_.packages({"kernel-image"}).at(0), found.at(packages[0]));
      add(steps::boot_kernel(of_meta ? from_source({"kernel"}, *of_meta)
                                     : from_source(packages, source)));
      return note_same("kernel", kernel);
    }
    lacks_kernel_ = true;
    note("kernel", kernel, "the release's, since no source has that one with its headers");
  }

  void add_settings() {
    if (node_.kernel_parameters.known()) {
      Strings parameters = only_matching(*node_.kernel_parameters, R"([\w.,:=+@-]+)");
      // Only Intel's parameter brings the emulated IOMMU, whereas AMD's IOMMU is on by default.
      if (has_fault("iommu-translating") && !includes(parameters, "intel_iommu=on"))
        parameters.emplace_back("intel_iommu=on");
      if (!parameters.empty()) add(steps::kernel_parameters(parameters));
      note("kernel parameters", or_none(join(*node_.kernel_parameters, " ")),
           or_none(join(parameters, " ")));
    } else {
      note("kernel parameters", "not in the bundle", "none");
    }

    if (!node_.modprobe_settings.known())
      return note("modprobe settings", "not in the bundle", "none");
    const Strings settings = only_matching(
        *node_.modprobe_settings,
        R"((options|blacklist|softdep) [\w .,:;="'+-]+|install +[\w-]+ /bin/(true|false))");
    if (!settings.empty())
      add(steps::run("printf '%s\\n' " + shell_join(settings) + " >/etc/modprobe.d/site.conf"),
          "set the modules' options");
    note("modprobe settings", or_none(join(*node_.modprobe_settings, "; ")),
         or_none(join(settings, "; ")));
  }

  void add_ofed() {
    const std::string version = ofed_version(node_);
    const bool has_interface =
        node_.peer_api_exporter.known() && node_.peer_api_exporter->has_value();
    if (version.empty() && !has_interface) return note_same("OFED", "none");

    twin_.roles.emplace_back("ofed");
    const Strings packages = roles_.packages({"ofed"});
    if (const auto same = same_builds(packages)) {
      add(steps::install(*same));
      return note_same("OFED", version);
    }
    const std::string source = !version.empty() && !is_older(version, "24.10") &&
                                       !version_in("vendor-next", packages[0]).empty()
                                   ? "vendor-next"
                                   : "";
    add(steps::install(from_source({"ofed"}, source)));
    note("OFED", version.empty() ? "none, and the kernel has the peer-memory interface" : version,
         version_in(source, packages[0]) + ", since no source has the node's");
  }

  void add_driver() {
    const std::string version = driver_version(node_);
    const Strings packages = driver_packages(installed_);
    if (version.empty() && packages.empty()) return note_same("driver", "none");

    const ModuleFile* module = running_module(node_, "nvidia");
    const bool is_open = module != nullptr ? !module->proprietary : node_.loaded->open_driver;
    const auto described = [&](const std::string& its) {
      return driver_version_in(its) + (is_open ? ", open" : "");
    };
    twin_.roles = concatenated(
        twin_.roles, {"driver", "bare-driver", is_open ? "open-driver" : "proprietary-modules"});
    if (const auto same = same_builds(packages)) {
      add(steps::install(*same), "install the node's driver");
      return note("driver", described(version.empty() ? installed_.at(packages[0]) : version),
                  described(installed_.at(packages[0])));
    }

    // The open modules may lag behind the updates, and then fit only the point release.
    const Strings usual = roles_.with_driver(is_open ? "open" : "").packages({"bare-driver"});
    const bool is_behind = driver_version_in(version_in("", usual.at(0))) !=
                           driver_version_in(version_in("", usual.at(1)));
    const std::string source =
        is_behind ? "release" : source_with(usual[0], version + "-*").value_or("");
    if (is_behind && lacks_kernel_)
      twin_.setup.insert(twin_.setup.begin(), steps::boot_kernel({"kernel/release"}));
    add(steps::install(from_source(usual, source)));
    note("driver", described(version),
         described(version_in(source, usual[0])) + ", from the release's own packages");
  }

  void add_fabric_manager() {
    const std::string version =
        node_.fabricmanager_banner.known() ? fabric_manager_version(node_) : "";
    if (version.empty() || !has("driver")) return note("fabric manager", or_none(version), "none");

    twin_.roles.emplace_back("fabricmanager");
    const std::string drivers = driver_version(node_);
    Strings packages;
    for (const std::string name : {"nvidia-fabricmanager", "libnvidia-nscq"}) {
      const Package* own = installed(node_, name + "*");
      const std::string its = packages.empty() ? version
                              : own != nullptr ? driver_version_in(own->version)
                                               : "";
      if (its.empty()) continue;
      packages.push_back(its == drivers ? name + "/matching"
                                        : fmt::format("{}={}-*", name_for_driver(name, its), its));
    }
    add(steps::install(packages));
    note_same("fabric manager", version == drivers ? "at the driver's version" : version);

    if (has_fault("fabricmanager-not-running") && !has_fault("fabricmanager-version-mismatch") &&
        !has_fault("driver-not-loaded"))
      add(steps::run("systemctl disable nvidia-fabricmanager"),
          "keep fabric manager from starting");
  }

  void add_other_modules() {
    for (const auto& [name, source] :
         {std::pair{"nvidia-fs-dkms", ""}, {"gdrdrv-dkms", "vendor"}}) {
      if (!installed_.contains(name)) continue;
      if (const auto same = same_builds({name})) {
        add(steps::install(*same));
        note_same(name, installed_.at(name));
      } else {
        const std::string version = version_in(source, name);
        if (!version.empty()) add(steps::install(from_source({name}, source)));
        note(name, installed_.at(name), or_none(version));
      }
    }
  }

  void add_holds() {
    Strings held;
    for (const auto& package : *node_.packages) {
      if (package.wish == 'h' && installed_.contains(package.name)) held.push_back(package.name);
    }
    if (held.empty()) return;
    add(steps::run(
            "for name in " + shell_join(held) +
            R"(; do if dpkg --status "$name" >/dev/null 2>&1; then apt-mark hold "$name"; fi; done)"),
        "hold the node's held packages");
    note_same("on hold", join(held, ", "));
  }

  void add_boot() {
    Strings modules = node_.modules_at_boot.known()
                          ? only_matching(*node_.modules_at_boot, R"(\w[\w-]*)")
                          : Strings{};
    // A node may load peermem from a unit or a rule too, and under the name of its own packaging.
    std::erase_if(modules, [](const auto& name) { return contains(name, "peermem"); });
    if (node_.peermem_loaders.known() && !node_.peermem_loaders->empty())
      modules.emplace_back("nvidia-peermem");
    if (!modules.empty()) add(steps::load_at_boot(modules));
    note_same("loaded at boot", or_none(join(modules, ", ")));
    add(steps::reboot());

    // If the module does not load here, the twin's check shows why.
    twin_.has_peermem = is_loaded(node_, "nvidia_peermem");
    if (twin_.has_peermem)
      add(steps::run("modprobe nvidia-peermem || true"), "load peermem, as the node has");
  }

  const Facts& node_;
  Backend& backend_;
  const RoleTable& roles_;
  Diagnosis diagnosis_;
  PackageVersions installed_;
  bool lacks_kernel_ = false;
  Imitation twin_;
};

}  // namespace

Imitation imitate(const Facts& node, Backend& backend, const RoleTable& roles) {
  return Imitator(node, backend, roles).imitate();
}

std::string release_of(const Facts& node) {
  const System& system = *node.system;
  if (!system.distribution.empty())
    return system.codename.empty() ? system.distribution : system.codename;
  if (RE2::FullMatch(system.kernel, R"(6\.1\.0-\d+-(cloud-)?amd64|.*\+deb12-.*)"))
    return "bookworm";
  return contains(system.kernel, "+deb13") ? "trixie" : "";
}

}  // namespace gdrlab
