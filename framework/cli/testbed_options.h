#pragma once

#include "framework/cli/backend_driver.h"
#include "framework/cli/scenario_options.h"
#include "framework/twin/twin.h"

namespace gdrlab {

/// The options that decide what scenarios run on: the backends' own, and the user's packages.
class TestbedOptions {
 public:
  struct Opened {
    std::unique_ptr<Backend> backend;
    UserPackages packages;
    Strings notes;  ///< Which files of --package were ignored, and why.
    Strings nodes;  ///< The nodes that --nodes names.
  };

  /// Also adds the options from which `scenarios` takes its sources.
  void add_to(CLI::App& command, ScenarioOptions& scenarios);

  /// The selected scenarios, placed. With --twin, the first is the twin's check.
  [[nodiscard]] std::vector<Scenario> choose(ScenarioOptions scenarios);

  /// Gives the scenarios the machine of --machine or --twin in place of the default one. A twin
  /// leaves out those that need another machine.
  [[nodiscard]] std::vector<Scenario> place(std::vector<Scenario> scenarios);

  /// Starts nothing. Throws InputError for a bad option or package.
  Opened open(Progress& progress, std::optional<Platform> repeated = {});

  /// With --twin, makes the scenarios start on the twin, and shows how like its node that will be.
  std::vector<Likeness> start_on_twin(std::vector<Scenario>& scenarios, const Opened& opened,
                                      Progress& progress);

  [[nodiscard]] bool has_twin() const { return !twin_file_.empty(); }

  /// The options as they were given, with or without the user's packages.
  [[nodiscard]] Strings arguments(bool with_packages) const;

 private:
  struct Driver {
    std::string name;
    std::unique_ptr<BackendDriver> driver;
    std::vector<const CLI::Option*> options;

    /// The name of an option that was given and that no other backend could honour, or "".
    [[nodiscard]] std::string deciding_option() const;
  };

  [[nodiscard]] const Driver& chosen_driver() const;
  const Twin& twin();

  std::vector<Driver> drivers_;
  std::vector<const CLI::Option*> recorded_;
  std::string backend_name_;
  std::string nodes_;
  std::string machine_;
  std::string twin_file_;
  std::optional<Twin> twin_;
  Strings packages_;
  Strings repositories_;
};

}  // namespace gdrlab
