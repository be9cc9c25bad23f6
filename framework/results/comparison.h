#pragma once

#include "framework/results/result.h"

namespace gdrlab {

struct PackageChange {
  std::string name;
  Strings before;  ///< Versions, with the start of the checksum where only that differs.
  Strings after;
};

/// The first step at which two runs of a scenario differ. A side is unset if its run ended earlier.
struct Divergence {
  std::optional<StepResult> before;
  std::optional<StepResult> after;
};

enum class Trend { regressed, improved, changed, same, added, removed };

std::string name_of(Trend trend);

struct ScenarioChange {
  std::string id;
  Trend trend;
  std::optional<Verdict> before;
  std::optional<Verdict> after;
  std::string message;  ///< The later run's message.
  std::optional<Divergence> divergence;
};

struct Comparison {
  std::vector<ScenarioChange> scenarios;  ///< In the order of Trend.
  std::vector<PackageChange> packages;    ///< Of the images, and of the scenarios that both ran.
};

Comparison compare(const RunResult& before, const RunResult& after);

/// Records the earlier verdict as the result's baseline. If a known breakage is gone although no
/// package changed, the testbed is suspect and the verdict becomes `error`.
void relate(ScenarioResult& result, const ScenarioResult& before, bool same_image);

/// Whether --ab has to run a scenario on the archive's packages too. A pass cannot be a regression,
/// but only the archive's side shows which packages a repository has supplied.
bool needs_archive_side(const ScenarioResult& result, bool has_repositories);

/// Like relate(), for --ab. Packages that came from the user's repositories count as candidates.
void relate_to_archive(ScenarioResult& result, const ScenarioResult& on_the_archive,
                       bool has_repositories);

}  // namespace gdrlab
