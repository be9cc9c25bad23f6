#pragma once

#include <optional>
#include <ostream>

#include "framework/node/node.h"

namespace gdrlab {

/// What a node's kernel has counted, over all peer clients. Zero where there is none.
struct PeerCounters {
  long registrations = 0;
  long invalidations = 0;
  long regions = 0;  ///< That are registered now.
  long pages = 0;    ///< Of those regions.
  long pins = 0;     ///< That the GPU holds. Only an emulated one tells.

  [[nodiscard]] bool holds_anything() const { return regions != 0 || pages != 0 || pins != 0; }
};

PeerCounters peer_counters(Node& node);
bool has_peer_counters(Node& node);

/// What has happened since. A real node has other jobs, so only differences mean anything.
PeerCounters operator-(const PeerCounters& now, const PeerCounters& earlier);

std::ostream& operator<<(std::ostream& stream, const PeerCounters& counters);

}  // namespace gdrlab
