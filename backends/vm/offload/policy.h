#pragma once

#include <optional>

#include "backends/vm/agent/offload_request.h"
#include "backends/vm/offload/tree.h"

namespace gdrlab::vm {

/// How a call is to be offloaded.
struct OffloadPlan {
  OffloadRequest call;  ///< Less its -j, and the variables that only say who started it.
  View view;            ///< All that it will see of the guest, and so all that its key must cover.
  std::string build_folder;  ///< Where make will work.
};

/// Decides from the call alone. Nothing means that it has to run in the guest.
std::optional<OffloadPlan> plan_offload(const OffloadRequest& call);

/// A shell's PATH begins with two folders of /usr/local, which a maintainer script's lacks. Drops
/// them if both are empty, so that a rebuild by hand can have the outcome of a package's build.
void shorten_search_path(OffloadRequest& call, const Tree& tree);

/// Whether mkinitramfs, as this guest has set it up, would look at its devices or at /sys.
bool initramfs_needs_guest(GuestDisk& disk);

/// What any build of a kernel module is shown.
View toolchain_view();

}  // namespace gdrlab::vm
