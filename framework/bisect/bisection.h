#pragma once

#include "framework/base/progress.h"
#include "framework/bisect/changes.h"
#include "framework/scenario/scenario.h"

namespace gdrlab::bisect {

struct Request {
  Scenario scenario;
  RunResult good;
  RunResult bad;
  UserPackages packages;  ///< What every mix has: the good run's repositories.
  /// Finds a package of either run.
  std::function<std::optional<fs::path>(const PackageRecord&)> find_file;
  fs::path out;  ///< Each run leaves its results in a folder there.
};

struct Bisection {
  std::vector<Change> culprits;
  /// What had to move for the culprits' sake, and is harmless without them.
  std::vector<Change> needed;
  std::size_t runs = 0;
};

/// The scenario's result in the run that `option` names. Throws InputError if it has no verdict.
const ScenarioResult& result_in(const RunResult& run, const std::string& id, const char* option);

/// Names the fewest of the bad run's packages that make the scenario go as it did there, on the
/// backend of the good run. Throws InputError if the runs cannot be compared, and TestbedError if
/// one of them does not repeat.
Bisection bisect(Backend& backend, Progress& progress, const Request& request);

}  // namespace gdrlab::bisect
