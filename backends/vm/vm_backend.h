#pragma once

#include <array>

#include "backends/vm/qemu/hypervisor.h"
#include "framework/base/cache.h"
#include "framework/base/progress.h"
#include "framework/testbed/backend.h"

namespace gdrlab::vm {

struct Settings {
  std::string release = "bookworm";
  std::string image;                 ///< The user's own image, used instead of `release`.
  std::string mirror;                ///< Empty: the one in the host's apt configuration.
  std::string security_mirror;       ///< Likewise.
  std::string snapshot;              ///< A date. The mirrors are then those of all snapshots.
  std::string updates = "security";  ///< Or none, or proposed.
  std::string accelerator = "auto";  ///< Or kvm, or tcg.
  std::string nic;  ///< soft-roce or connectx. Empty: connectx where a scenario needs it.
  bool offload = true;
  std::string connect;  ///< A libvirt daemon's URI. Empty: the embedded driver.
  std::uintmax_t cache_limit = Cache::default_limit;  ///< Bytes to keep in the cache after a run.

  /// For each node, a port on loopback that leads to the guest's port 22 from its next boot on.
  std::array<int, 2> ssh_ports{};

  /// libvirt allows a process one embedded driver, so all backends of a process must share this.
  std::shared_ptr<std::optional<Hypervisor>> hypervisor =
      std::make_shared<std::optional<Hypervisor>>();
};

/// Its nodes are QEMU guests with emulated GPUs. Throws InputError for a bad setting.
std::unique_ptr<Backend> make_backend(const Settings& settings, Progress& progress);

}  // namespace gdrlab::vm
