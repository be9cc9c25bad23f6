#pragma once

#include "framework/support/text.h"

namespace gdrlab::vm {

/// The Debian mirror in the host's apt configuration. Throws TestbedError if there is none.
std::string host_mirror();

/// The same for Debian's security updates. Empty if there is none.
std::string host_security_mirror();

/// The lines of the host's apt configuration that say how to reach a mirror: proxies and the like.
Strings host_transport_settings();

}  // namespace gdrlab::vm
