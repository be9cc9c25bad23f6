#pragma once

#include <functional>

#include "framework/packages/package_manager.h"

namespace gdrlab {

/// What a node's apt must be told to install a request.
struct AptArguments {
  Strings packages;
  bool reinstalls = false;  ///< A package replaces another build of the same version.
};

/// The package manager of Debian and Ubuntu.
class Apt : public PackageManager {
 public:
  /// A backend's way of making a request's packages available to its node.
  using Supply = std::function<AptArguments(const PackageRequest&)>;

  explicit Apt(Supply supply) : supply_(std::move(supply)) {}

  PackageVersions installed(Node& node) const override;
  PackageState state(Node& node) const override;
  void fetch(Node& node, const PackageRequest& request) const override;
  void install(Node& node, const PackageRequest& request) const override;
  void reinstall(Node& node, const Candidates& candidates) const override;
  void drop_obsolete_files(Node& node, const Strings& names) const override;
  void remove_kernel(Node& node, const std::string& release) const override;
  void verify(Node& node, const Candidate& candidate) const override;
  [[nodiscard]] Command install_command(const PackageRequest& request) const override;
  [[nodiscard]] Command purge_command(const Strings& names) const override;
  [[nodiscard]] Command remove_command(const Strings& names) const override;

 private:
  AptArguments supply(Node& node, const PackageRequest& request) const;

  Supply supply_;
};

/// The action and options with which apt-get carries out a request.
Strings apt_action(const PackageRequest& request);

/// The version of each package that `apt-get --simulate` says it would install.
PackageVersions planned_versions(const std::string& simulation);

/// Throws InputError, which names the setting, unless this is one line of a sources.list.
void check_repository(const std::string& line, const std::string& setting);

/// Whether this output of a failed step is apt's refusal to start, which changes nothing.
bool is_refusal_of_apt(const std::string& output);

}  // namespace gdrlab
