#pragma once

#include <map>

#include "framework/diagnosis/facts.h"
#include "framework/node/capability.h"

namespace gdrlab::hardware {

using Addresses = std::map<std::string, std::string>;  ///< By RDMA device.

/// Enough facts for the functions below.
Facts hardware_facts(Node& node);

/// The first IP address of each RDMA device. The connection manager finds its GID from that.
Addresses rdma_addresses(Node& node);

/// The processes that compute on its GPUs, whoever's they are.
Strings gpu_processes(Node& node);

/// What is unknown counts as missing.
Capabilities capabilities_in(const Facts& facts);
bool has_rdma_adapter(const Facts& facts);

/// Unlike the lack of Capability::real_gpu, this is never true for want of knowing.
bool is_emulated(const Facts& facts);

/// Gives each GPU one of its nearest adapters, and a different one where there are enough. There
/// are no rails if RDMA is done in software.
std::vector<Rail> rails_in(const Facts& facts, const Addresses& addresses);

}  // namespace gdrlab::hardware
