#pragma once

#include <string_view>
#include <vector>

namespace gdrlab::explain {

// Readers of `nvidia-smi topo -m`. Each returns the faulty rows. `matrix` is a gist that starts at
// the heading GPU0, and may go on beyond the matrix.

/// The GPUs with no NIC on their PCIe switch where others have one, or none on their CPU.
std::vector<std::string_view> gpus_far_from_nics(std::string_view matrix);

/// The GPUs with fewer NVLinks than the others, where most GPUs are linked each to each.
std::vector<std::string_view> gpus_lacking_nvlinks(std::string_view matrix);

}  // namespace gdrlab::explain
