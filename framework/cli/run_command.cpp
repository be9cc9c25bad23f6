#include <fmt/core.h>

#include <algorithm>

#include "framework/candidate/selection.h"
#include "framework/cli/bench.h"
#include "framework/report/output_folder.h"
#include "framework/report/results_reader.h"
#include "framework/report/summary.h"
#include "framework/run/canaries.h"
#include "framework/run/comparison.h"
#include "framework/run/dry_run.h"
#include "framework/run/google_test.h"
#include "framework/run/runner.h"
#include "framework/support/errors.h"

namespace gdrlab {
namespace {

void check_required(const Strings& required, const std::vector<Scenario>& scenarios) {
  for (const auto& pattern : required) {
    const auto matches = [&](const Scenario& scenario) {
      return glob_matches(pattern, scenario.id);
    };
    if (std::ranges::none_of(scenarios, matches)) {
      throw InputError(fmt::format("--require '{}' matches none of the chosen scenarios", pattern));
    }
  }
}

std::optional<RunResult> results_if_named(const std::optional<std::string>& path) {
  return path ? std::optional(read_results(*path)) : std::nullopt;
}

/// Makes the options those of the run that is to be repeated.
Options locked(Options options, const std::optional<RunResult>& lock) {
  if (!lock) return options;
  if (lock->platform.packages.empty())
    throw InputError(*options.lock + " names no package versions");
  if (!options.release) options.release = lock->platform.release;
  options.backend.locked = lock->platform.packages;
  const bool choose = options.patterns.empty() && options.tags.empty() && options.packages.empty();
  // A user's image tells no checksums. It is for the user to give the same one again.
  if (std::erase_if(options.backend.locked, [](const auto& each) { return each.sha256.empty(); }) >
          0 &&
      options.backend.image.empty()) {
    throw InputError(*options.lock + " was run with --image. Give that image again.");
  }
  for (const auto& scenario : lock->scenarios) {
    options.backend.locked.insert(scenario.packages.begin(), scenario.packages.end());
    if (choose) options.patterns.push_back(scenario.id);
  }
  return options;
}

ExitStatus show_commands(const Options& options) {
  const std::vector<Scenario> scenarios = chosen_scenarios(options);
  check_required(options.policy.required, scenarios);
  Bench bench(options, scenarios);
  bench.prepare();
  bool any = false;
  bool required_is_skipped = false;
  RunContext context = bench.context();
  for (const auto& scenario : scenarios) {
    for (const auto& node : bench.nodes().empty() ? Strings{""} : bench.nodes()) {
      context.node = node;
      const bool would_run = dry_run(context, scenario);
      any |= would_run;
      required_is_skipped |= !would_run && any_glob_matches(options.policy.required, scenario.id);
    }
  }
  if (required_is_skipped) return ExitStatus::failure;
  return any ? ExitStatus::ok : ExitStatus::nothing_ran;
}

class Run {
 public:
  explicit Run(const Options& options)
      : options_(options),
        scenarios_(chosen_scenarios(options)),
        baseline_(results_if_named(options.baseline)),
        bench_(options, scenarios_),
        out_(options.out),
        run_{.platform = {.backend = options.backend_name, .release = bench_.release()},
             .notes = bench_.upload().notes} {
    check_required(options.policy.required, scenarios_);
    if (options.policy.ab && bench_.context().origin == Origin::archive) {
      throw InputError(
          "--ab compares the archive with a candidate, so it needs --package or --repo");
    }
    for (const auto& candidate : bench_.upload().candidates)
      run_.candidates.insert(candidate.record);
    if (options.policy.ab) archive_out_.emplace(out_.path() / "archive");
    archive_run_.platform = run_.platform;
    save();  // An earlier run's results must not pass for this one's.
  }

  ExitStatus execute() {
    for (const auto& note : run_.notes) bench_.progress.say(note);
    if (!run_.candidates.empty() && options_.patterns.empty() && options_.tags.empty()) {
      choose_for_candidates();
    }
    run_as_google_tests(scenarios_, options_.google_test_flags, options_.policy,
                        [this](const Scenario& scenario) { return run_one(scenario); });
    bench_.progress.say(
        fmt::format("{}\nResults and logs: {}", summarise(run_), out_.path().string()));
    return exit_status(run_, options_.policy);
  }

 private:
  void prepare() {
    if (std::exchange(prepared_, true)) return;
    archive_run_.platform = run_.platform = bench_.prepare();
  }

  void choose_for_candidates() {
    prepare();
    const RunContext context = bench_.context();
    scenarios_ = scenarios_for(context.candidates, scenarios_, context.distribution,
                               [&](const Strings& packages, bool with_recommends) {
                                 return context.backend.closure(packages, with_recommends);
                               });
    Strings ids;
    for (const auto& scenario : scenarios_) ids.push_back(scenario.id);
    bench_.progress.say("These scenarios involve the candidates:\n" +
                        indent(join(ids, "\n"), "  "));
  }

  ScenarioResult run_in(const RunContext& context, const Scenario& scenario, const fs::path& logs,
                        bool shell_on_failure = false) {
    if (bench_.nodes().empty()) return run_scenario(context, scenario, logs, shell_on_failure);
    return run_on_each(context, bench_.nodes(), scenario, logs, shell_on_failure);
  }

  ScenarioResult run_one(const Scenario& scenario) {
    if (!unmet_needs(bench_.context().backend, scenario)) prepare();
    if (archive_out_) {
      bench_.progress.say(fmt::format("{}, on the archive's packages", scenario.id));
      archive_run_.scenarios.push_back(
          run_in(bench_.archive_context(), scenario, archive_out_->logs_for(scenario.id)));
      bench_.progress.say(describe(archive_run_.scenarios.back()) + "\n");
    }

    bench_.progress.say(fmt::format("{}: {}", scenario.id, scenario.summary));
    const fs::path logs = out_.logs_for(scenario.id);
    ScenarioResult result = run_in(bench_.context(), scenario, logs, options_.shell_on_failure);
    if (archive_out_) relate(result, run_.platform, archive_run_);
    if (baseline_) relate(result, run_.platform, *baseline_);
    run_.scenarios.push_back(result);
    save();

    const bool broke = result.verdict == Verdict::failed || result.verdict == Verdict::error;
    bench_.progress.say(describe(result) + (broke ? "\n  logs:      " + logs.string() : "") + "\n");
    return result;
  }

  void save() const {
    out_.save(run_, options_.policy);
    if (archive_out_) archive_out_->save(archive_run_, {});
  }

  const Options& options_;
  std::vector<Scenario> scenarios_;
  std::optional<RunResult> baseline_;
  Bench bench_;
  OutputFolder out_;
  RunResult run_;
  std::optional<OutputFolder> archive_out_;
  RunResult archive_run_;
  bool prepared_ = false;
};

}  // namespace

ExitStatus run_command(const Options& options) {
  if (includes(options.google_test_flags, "--gtest_list_tests")) {
    run_as_google_tests(chosen_scenarios(options), options.google_test_flags, options.policy, {});
    return ExitStatus::ok;
  }
  if (options.backend.dry_run) return show_commands(options);
  return Run(locked(options, results_if_named(options.lock))).execute();
}

}  // namespace gdrlab
