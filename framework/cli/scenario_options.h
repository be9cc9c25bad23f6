#pragma once

#include "framework/cli/subcommand.h"
#include "framework/results/result.h"
#include "framework/scenario/scenario.h"

namespace gdrlab {

/// The options that choose scenarios.
struct ScenarioOptions {
  /// Adds --suite-dir and --topology, which extend the catalogue, and returns those options.
  std::vector<const CLI::Option*> add_sources_to(CLI::App& command);

  /// Adds --driver and --kernel.
  void add_variants_to(CLI::App& command);

  /// Adds the scenario patterns, --tag and --shard.
  void add_selection_to(CLI::App& command);

  [[nodiscard]] bool selects() const {
    return !patterns.empty() || !tags.empty() || has_variants();
  }
  [[nodiscard]] bool has_variants() const { return !drivers.empty() || !kernels.empty(); }
  [[nodiscard]] std::optional<Shard> shard() const;

  /// The selected scenarios, before sharding. With candidates, a pattern may also be package/NAME,
  /// the id of a candidate's own scenario.
  [[nodiscard]] std::vector<Scenario> choose(bool has_candidates = false) const;

  Strings patterns;
  Strings tags;
  Strings drivers;
  Strings kernels;
  Strings suite_folders;
  std::string topology;
  Strings first_targets;  ///< The one after each --to.
  std::string shard_text;
};

}  // namespace gdrlab
