#pragma once

#include <optional>

#include "backends/vm/agent/offload_request.h"
#include "backends/vm/offload/tree.h"

namespace gdrlab::vm {

/// How a call is to be offloaded.
struct OffloadPlan {
  OffloadRequest call;       ///< Without -j, and without variables that only identify the caller.
  View view;                 ///< The guest's files that the call sees, which its key must cover.
  std::string build_folder;  ///< Where make will work.
  bool hides_bystanders = false;  ///< See hide_bystanders().
};

/// Decides from the call alone. Nothing means that it has to run in the guest.
std::optional<OffloadPlan> plan_offload(const OffloadRequest& call);

/// Puts a number of parallel jobs into a planned call, in place of the one that the guest chose.
void set_job_count(OffloadRequest& call, unsigned jobs);

/// A shell's PATH begins with /usr/local/sbin and /usr/local/bin, and a maintainer script's does
/// not. Drops both if they are empty, so that a manual rebuild can hit a package build's cache
/// entry.
void shorten_search_path(OffloadRequest& call, const Tree& tree);

/// Whether mkinitramfs, as this guest has set it up, would look at its devices or at /sys.
bool initramfs_needs_guest(GuestDisk& disk);

/// Whether DKMS builds a series of NVIDIA's driver in this folder.
bool is_driver_build(const std::string& folder);

/// The guest's files that every kernel module build sees.
View toolchain_view();

}  // namespace gdrlab::vm
