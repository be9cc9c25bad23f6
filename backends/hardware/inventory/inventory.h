#pragma once

#include "backends/hardware/hooks/hooks.h"
#include "framework/diagnosis/expectation.h"
#include "framework/node/capability.h"

namespace gdrlab::hardware {

struct NodeEntry {
  std::string name;
  std::string host;  ///< The ssh destination. Empty for this machine.
  Expectation expected;
  bool sudo = true;
  Strings rails;         ///< The adapters to test. Empty for those that serve the GPUs.
  Strings open;          ///< Patterns of the scenarios that may change it.
  Strings known_traces;  ///< A kernel trace whose first line has one of these is no failure.
  std::string scratch_disk;
  std::chrono::seconds boot_time = 20min;
  Hooks hooks;

  /// What the inventory allows this scenario to do to the node.
  [[nodiscard]] Capabilities permissions(const std::string& scenario) const;

  /// What the inventory allows any scenario that matches `open` to do.
  [[nodiscard]] Capabilities permissions() const;
};

struct SshSettings {
  fs::path config;  ///< Empty for the user's own.
  std::chrono::seconds timeout = 15s;
};

struct SlurmSettings {
  Strings options;                 ///< For salloc.
  std::chrono::minutes hold = 8h;  ///< The time limit of an allocation or reservation.
  std::chrono::seconds wait = 1min;
};

/// docs/lab.md has the format.
struct Inventory {
  /// Throws InputError, with file and line, for any mistake in the file.
  static Inventory load(const fs::path& file);
  static Inventory of_this_machine();

  [[nodiscard]] const NodeEntry& entry(const std::string& name) const;

  std::string distribution = "ubuntu";
  std::optional<fs::path> roles;
  fs::path state;  ///< Where leases and quarantines are kept.
  std::size_t parallel = 16;
  SshSettings ssh;
  std::optional<SlurmSettings> slurm;
  std::map<std::string, std::string> repositories;  ///< Lines of a sources.list, by source.
  std::vector<NodeEntry> nodes;
  std::map<std::string, std::size_t> positions;  ///< Indexes into `nodes`, by name.
};

}  // namespace gdrlab::hardware
