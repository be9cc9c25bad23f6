#pragma once

#include "framework/base/progress.h"
#include "framework/cli/subcommand.h"
#include "framework/testbed/backend.h"
#include "framework/testbed/fleet.h"

namespace gdrlab {

/// What other options imply for the backend.
struct BackendHints {
  std::optional<std::string> release;  ///< The release that the candidates were built for.
  std::optional<Platform> repeated;    ///< The platform of the run that --lock repeats.
  std::string twins_release;  ///< Of the node that --twin copies. It counts only if it can be had.
};

/// The command-line side of a backend: holds its options as members, and opens the backend.
class BackendDriver {
 public:
  struct Entry {
    std::string name;
    bool is_default = false;
    std::unique_ptr<BackendDriver> (*make)();
  };

  /// Define one at namespace scope to add a backend.
  struct Registration {
    explicit Registration(Entry entry);
  };

  /// The default comes first.
  static const std::vector<Entry>& registry();

  virtual ~BackendDriver() = default;

  /// Giving one of these options chooses this backend, unless it is among tuning_options().
  virtual void add_options(CLI::App& command) = 0;
  [[nodiscard]] virtual Strings tuning_options() const { return {}; }

  /// Starts nothing. Throws InputError for a bad option.
  virtual std::unique_ptr<Backend> open(const BackendHints& hints, Progress& progress) = 0;

  /// For a backend whose nodes outlast a run: adds the option that names the nodes.
  virtual CLI::Option* add_fleet_option(CLI::App& /*command*/) { return nullptr; }

  /// The fleet that the fleet option names, or else this machine.
  virtual std::unique_ptr<Fleet> open_fleet(Progress& /*progress*/) { return nullptr; }
};

}  // namespace gdrlab
