#pragma once

#include "framework/twin/imitation.h"

namespace gdrlab {

/// A guest with the machine, the settings and the packages of a node that has been captured.
class Twin {
 public:
  static constexpr auto check_id = "twin/check";

  /// Throws InputError unless it is a bundle of a node with GPUs.
  explicit Twin(const fs::path& bundle);

  [[nodiscard]] const std::string& machine() const { return machine_; }

  /// The codename of the node's release, or "" if the bundle does not tell it.
  [[nodiscard]] std::string release() const { return release_of(*node_); }

  /// The scenario in which `doctor` on the twin is compared with the bundle.
  [[nodiscard]] Scenario check() const;

  /// Makes each scenario start on the twin, without the set-up that the node has behind it. The
  /// backend must be prepared.
  std::vector<Likeness> take_on(std::vector<Scenario>& scenarios, Backend& backend,
                                const RoleTable& roles) const;

 private:
  std::shared_ptr<const Facts> node_;
  std::string machine_;
};

}  // namespace gdrlab
