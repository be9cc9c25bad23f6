#pragma once

#include <cstdint>
#include <string>

#include "framework/datapath/probe.h"

namespace gdrlab {

struct TransferPlan {
  MemoryKind from = MemoryKind::gpu;
  MemoryKind to = MemoryKind::gpu;
  std::size_t size = 1 << 20;
  int gpu = 0;  ///< On both nodes.
};

/// What was seen of one transfer.
struct Transfer {
  TransferPlan plan;
  std::uint64_t seed = 0;
  std::string sent;
  std::string before;  ///< The destination, as read back on the target.
  std::string after;
  long source_registrations = 0;  ///< By how many the peer clients' count rose on each node.
  long target_registrations = 0;
};

/// Writes bytes from a fresh seed from one node's memory to the other's. Throws StepFailure if a
/// call fails; what arrived is for flaws_in() to judge.
Transfer rdma_write(Node& source, Node& target, const TransferPlan& plan);

/// Why the transfer does not show that the bytes arrived; nothing if it does. With `counted`,
/// GPU memory must also have been registered through a peer client.
Strings flaws_in(const Transfer& transfer, bool counted);

/// Throws StepFailure if there is a flaw.
void expect_delivered(const Transfer& transfer, bool counted);

}  // namespace gdrlab
