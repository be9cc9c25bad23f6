#pragma once

#include "backends/vm/guest/vm_node.h"

namespace gdrlab::vm {

/// Opens a root shell on the guest, with an editor, strace and a `gdrlab` that the host answers.
/// The guest's packages stay as they are, since they may be what the user has come to look at.
int open_shell(const Host& host, VmNode& node);

}  // namespace gdrlab::vm
