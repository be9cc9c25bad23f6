#pragma once

#include <set>
#include <string>
#include <vector>

#include "framework/base/exit_status.h"
#include "framework/diagnosis/diagnosis.h"
#include "framework/node/operations.h"
#include "framework/testbed/backend.h"
#include "framework/testbed/variant.h"

namespace gdrlab {

enum class Verdict { passed, reproduced, fixed, failed, skipped, error };

enum class StepOutcome { held, broke, cached, not_run, skipped };

inline bool is_red(Verdict verdict) {
  return verdict == Verdict::failed || verdict == Verdict::error;
}

/// From best to worst: passed or fixed, reproduced, skipped, failed. An error is neither better nor
/// worse than any verdict.
bool is_worse(Verdict verdict, Verdict other);

std::string name_of(Verdict verdict);
std::string name_of(StepOutcome outcome);

struct StepResult {
  std::string phase;  ///< candidate, given, peer, when, then, remedy or instead
  std::string description;
  StepOutcome outcome = StepOutcome::not_run;
  Seconds duration{};
  std::string message;
  std::string output;      ///< The tail of its command log.
  std::string kernel_log;  ///< If it broke: the tail of the kernel log, or else of the console.
  bool installs = false;   ///< Whether it installs or upgrades. This is not stored.
  std::string id;
  std::optional<Seconds> start;  ///< From the start of its scenario.
  Seconds build_time{};          ///< The part of `duration` that a warm cache would have spared.
  std::vector<PackageMove> packages;
  std::string kernel;  ///< The one that was running after it.

  /// Its id, or else the first line of its description.
  [[nodiscard]] std::string label() const;
};

/// As in "when: install driver, which broke". An unset step is one past the last.
std::string describe(const std::optional<StepResult>& step);

/// Where a scenario's fault came from.
enum class FaultOrigin { real, modelled, unknown };
std::string name_of(FaultOrigin origin);

struct ScenarioResult {
  std::string id;
  Verdict verdict = Verdict::error;
  std::string message;  ///< Why it has that verdict.
  Seconds duration{};
  std::vector<StepResult> steps;
  /// The node's diagnosis when a step broke, with only the findings attributed to that failure.
  Diagnosis diagnosis;
  Strings kernel_traces;
  std::set<std::string> stand_ins;
  std::set<PackageRecord> packages;
  std::set<std::string> candidates;  ///< Names of the candidates that took part.
  std::optional<Verdict> baseline;   ///< Its verdict in the baseline, or on the archive's packages.
  Strings nodes;                     ///< The real nodes that it ran on.
  Findings earlier_findings;         ///< Findings that the steps did not cause.
  Strings known_traces;              ///< Kernel traces that count as no fault.
  Running running;                   ///< On the node, at the end.
  std::optional<FaultOrigin> fault_origin;  ///< Unset if there was no fault.
  std::set<std::string> modelled_by;
  bool fails_anew = false;  ///< The baseline failed too, but in a different way.
  std::set<std::string> emulation_notes;
  Variant variant;
  std::string parting;  ///< The first step at which it differs from its baseline, in words.
  Strings logs;         ///< Paths from the folder of the results.
};

/// What fails a run, besides `failed`, `error` and a verdict that is worse than its baseline.
struct Policy {
  bool strict = false;  ///< `reproduced` fails the run.
  Strings required;     ///< Skipping a scenario that matches one of these patterns fails the run.
  bool ab = false;      ///< A failure is excused if the archive's packages fail in the same way.
};

/// One of several parts of a run, counted from 1.
struct Shard {
  std::size_t number;
  std::size_t count;
};

/// From "K/N". Throws InputError.
Shard parse_shard(const std::string& text);

/// One respect in which a twin is, or cannot be, like its node.
struct Likeness {
  std::string aspect;
  std::string node;
  std::string twin;

  [[nodiscard]] bool is_same() const { return node == twin; }
};

struct RunResult {
  Platform platform;
  std::vector<ScenarioResult> scenarios;
  std::set<PackageRecord> candidates;
  Strings notes;
  Strings options;  ///< The `gdrlab run` options that recreate the same testbed.
  Policy policy;
  std::optional<Shard> shard;
  Strings unfinished;          ///< The scenarios that were chosen, and have no verdict yet.
  Strings selection;           ///< For a shard: the scenarios of all shards together.
  Strings left_out;            ///< The scenarios that did not fit the budget.
  std::vector<Likeness> twin;  ///< Empty unless the nodes under test were twins.
};

/// Finds a run's results by their ids. The run must outlive it.
class ResultIndex {
 public:
  explicit ResultIndex(const RunResult& run);

  /// Null if the run has no such scenario.
  [[nodiscard]] const ScenarioResult* find(const std::string& id) const;

 private:
  std::map<std::string_view, const ScenarioResult*> by_id_;
};

bool has_regressed(const ScenarioResult& result);

/// The ids of the scenarios that installed the candidate.
Strings coverage(const RunResult& run, const std::string& candidate);

/// Whether the run has candidates or --ab, yet no scenario tested a candidate. Always false for a
/// shard, since another shard may have tested one.
bool candidates_went_untested(const RunResult& run);

bool fails_run(const ScenarioResult& result, const Policy& policy);

/// Why a run is not green although none of its scenarios fails it or is unfinished.
std::optional<std::string> why_run_proves_nothing(const RunResult& run, const Policy& policy);

/// A failure outranks an error: it is a fact about the software, whatever else went wrong.
ExitStatus exit_status(const RunResult& run, const Policy& policy);

}  // namespace gdrlab
