#pragma once

#include "framework/diagnosis/facts.h"
#include "framework/packages/package_request.h"
#include "framework/packages/version.h"

namespace gdrlab {

// Queries on a node's software. Any function that takes Facts may throw UnknownFact.

/// Whether two builds are known to be different ones.
bool differ(const Build& a, const Build& b);
std::string describe(const Build& build);

bool is_loaded(const Facts& facts, std::string_view module);

/// The file that modprobe would load. Null if that kernel has none.
const ModuleFile* module_for(const Facts& facts, const std::string& kernel, std::string_view name);
const ModuleFile* running_module(const Facts& facts, std::string_view name);

/// Whether the module came with the kernel.
bool is_inbox(const ModuleFile& module);

/// The version of the loaded driver, or else of the installed one, or else "".
std::string driver_version(const Facts& facts);

/// Whether the node booted so recently that links and services may still be starting.
bool is_booting(const Facts& facts);

/// Whether the service `what` is known to be starting or stopping. For "packages", whether a
/// package manager is running.
bool is_changing(const Facts& facts, std::string_view what);

/// The peer-memory client that is loaded, or else "".
std::string loaded_peer_client(const Facts& facts);

/// Why GPU memory cannot be registered as a dma-buf, which needs no peer client.
std::optional<std::string> dmabuf_obstacle(const Facts& facts);

/// The first package that matches the glob and has its files on disk. Null if there is none.
const Package* installed(const Facts& facts, const std::string& pattern);
bool has_ofed(const Facts& facts);

/// The file that the loader takes for a name such as libcuda.
std::optional<std::string> library_file(const Facts& facts, std::string_view name);

/// The value of one of NCCL's or NVSHMEM's variables, or else "".
std::string setting(const Facts& facts, std::string_view name);

/// The lines of the kernel log that match, each once.
Strings logged(const Facts& facts, const std::string& regex);

/// Throws UnknownFact unless the survey kept this kind of message from the kernel log.
void require_log_search(const Facts& facts, const std::string& kind);

/// The version of the installed OFED, or else "".
std::string ofed_version(const Facts& facts);

/// The installed fabric manager's package, or null, and its version, or "".
const Package* fabric_manager_package(const Facts& facts);
std::string fabric_manager_version(const Facts& facts);

/// A command for this node's package manager.
std::string install_command(const Facts& facts, const Strings& debs, const Strings& rpms);
std::string remove_command(const Facts& facts, const Strings& packages);

/// The command that rebuilds the module with DKMS, or advice if DKMS does not have it.
std::string rebuild_command(const Facts& facts, const ModuleFile& module);

}  // namespace gdrlab
