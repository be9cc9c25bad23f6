#pragma once

#include <thread>

#include "backends/vm/vm_backend.h"
#include "framework/base/command.h"
#include "framework/runner/active_testbed.h"

namespace gdrlab::hardware {

/// Two guests that stand for a site's nodes. They are reached by their sshd, boot again when they
/// reboot, and obey power and restore hooks. `peer` has the whole stack.
class VmSite {
 public:
  enum class Kind {
    /// `node` has the base image and a repository with the driver and OFED. `peer` is Slurm's
    /// controller.
    slurm,
    /// Eight rails with no IP address. `node` has the release's driver, and its update to be had.
    infiniband,
  };

  explicit VmSite(Kind kind);
  VmSite(const VmSite&) = delete;
  VmSite& operator=(const VmSite&) = delete;
  ~VmSite();

  /// Runs gdrlab with an inventory that opens `node` to every scenario. `more` is top-level YAML.
  CommandResult gdrlab(const Strings& arguments, const std::string& more = "",
                       const std::string& user = "lab") const;

  std::string as_root(const std::string& node, const std::string& script) const;

  fs::path operator/(const fs::path& name) const { return home_ / name; }

 private:
  void install(const std::string& name, Node& guest) const;
  void keep(const std::string& name, Node& guest, const std::stop_token& stop) const;

  Kind kind_;
  TempDir home_;
  vm::Settings settings_;
  std::unique_ptr<Backend> backend_;
  ScenarioResult record_;
  std::optional<ActiveTestbed> active_;
  std::vector<std::jthread> keepers_;
};

}  // namespace gdrlab::hardware
