#pragma once

#include "framework/node/node.h"
#include "framework/packages/candidate.h"
#include "framework/packages/package_request.h"
#include "framework/packages/package_state.h"

namespace gdrlab {

/// A node's package manager. Each call takes the node, so that the caller can pass one that logs
/// commands. A failed change throws StepFailure, and a source that the node lacks throws Unmet.
class PackageManager {
 public:
  virtual ~PackageManager() = default;

  /// The packages that have their files on the node.
  virtual PackageVersions installed(Node& node) const = 0;
  virtual PackageState state(Node& node) const = 0;

  /// Makes the packages available to the node, and installs nothing.
  virtual void fetch(Node& node, const PackageRequest& request) const = 0;
  virtual void install(Node& node, const PackageRequest& request) const = 0;

  /// Replaces the installed packages by the candidates, whatever their versions.
  virtual void reinstall(Node& node, const Candidates& candidates) const = 0;

  /// Deletes the configuration files that earlier versions of these packages have left behind.
  virtual void drop_obsolete_files(Node& node, const Strings& names) const = 0;

  /// Removes the image and the headers of a kernel.
  virtual void remove_kernel(Node& node, const std::string& release) const = 0;

  /// Throws TestbedError unless the node has the candidate's version and files. The version alone
  /// proves nothing, since a rebuilt package may have the same version as the archive's.
  virtual void verify(Node& node, const Candidate& candidate) const = 0;

  /// What install() runs, as far as that is known without asking the node.
  [[nodiscard]] virtual Command install_command(const PackageRequest& request) const = 0;

  /// The command also purges dependencies that were installed only for these packages.
  [[nodiscard]] virtual Command purge_command(const Strings& names) const = 0;
  /// Like purge_command(), but the packages' configuration stays.
  [[nodiscard]] virtual Command remove_command(const Strings& names) const = 0;
};

}  // namespace gdrlab
