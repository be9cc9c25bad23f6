#pragma once

#include "backends/hardware/inventory/secrets.h"
#include "framework/provision/hook_provisioner.h"

namespace gdrlab::hardware {

/// The site's commands for one node. They run on the machine that gdrlab runs on.
struct Hooks {
  /// `hooks`, `bmc` and `secrets` are the inventory's keys of those names.
  static Hooks parse(const std::string& node, const std::optional<Yaml>& hooks,
                     const std::optional<Yaml>& bmc, const std::optional<Yaml>& secrets,
                     const fs::path& folder);

  /// With the settings and secrets in its environment.
  [[nodiscard]] Command prepared(Command command) const;

  /// Nothing in the result shows a secret.
  [[nodiscard]] CommandResult run(const Command& command) const;

  // Each is empty if the site has none.
  Strings power;    ///< Powers the node off and on.
  Strings console;  ///< Prints its console for as long as it runs.
  Strings restore;  ///< Has it boot from its pristine image.
  std::optional<ImageHooks> images;

  Strings settings;
  Secrets secrets;
};

/// The text, with the node's name for each ${node}.
std::string for_node(std::string text, const std::string& node);

}  // namespace gdrlab::hardware
