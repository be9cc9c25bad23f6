#include <fmt/core.h>

#include "framework/cli/outputs.h"
#include "framework/cli/testbed_options.h"
#include "framework/report/results_reader.h"
#include "framework/report/summary.h"
#include "framework/runner/dry_run.h"
#include "framework/runner/google_test.h"
#include "framework/runner/shards.h"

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

/// The packages that a repeat of this run may use.
std::set<PackageRecord> packages_of(const RunResult& run) {
  std::set<PackageRecord> all = run.platform.packages;
  // The packages of a user's image have no checksums. The user gives that image again.
  std::erase_if(all, [](const auto& package) { return package.sha256.empty(); });
  for (const auto& scenario : run.scenarios)
    all.insert(scenario.packages.begin(), scenario.packages.end());
  return all;
}

ExitStatus show_commands(Backend& backend, Progress& progress, const RunRequest& request) {
  const auto scenarios =
      request.shard ? scenarios_in(*request.shard, request.scenarios) : request.scenarios;
  const RoleTable roles = roles_for(backend, scenarios);
  backend.prepare(request.packages);
  bool any = false;
  bool required_is_skipped = false;
  for (const auto& scenario : scenarios) {
    const RoleTable own_roles = roles.with_driver(scenario.variant.driver);
    RunContext context{backend, own_roles, progress, origin_of(request.packages),
                       request.packages.candidates};
    for (const auto& node : request.nodes.empty() ? Strings{""} : request.nodes) {
      context.node = node;
      const bool would_run = dry_run(context, scenario);
      any |= would_run;
      required_is_skipped |= !would_run && any_glob_matches(request.policy.required, scenario.id);
    }
  }
  if (required_is_skipped) return ExitStatus::failure;
  return any ? ExitStatus::ok : ExitStatus::nothing_ran;
}

/// The table of verdicts, and how to look into each scenario that failed.
std::string closing_summary(const RunResult& run, const fs::path& out) {
  std::string text = fmt::format("{}\nResults and logs: {}", summarise(run), out.string());
  for (const auto& result : run.scenarios) {
    if (!is_red(result.verdict)) continue;
    text += fmt::format("\n\n{}: {}\n  reason:    {}\n", result.id, name_of(result.verdict),
                        result.message.substr(0, result.message.find('\n')));
    if (result.verdict == Verdict::failed) text += "  cause:     " + cause_in_brief(result) + "\n";
    text += fmt::format("  logs:      {}\n  shell:     {}", (out / result.id).string(),
                        command_for("shell", run, result));
  }
  return text;
}

class RunCommand : public Subcommand {
 public:
  void add_options(CLI::App& command) override {
    scenarios_.add_selection_to(command);
    scenarios_.add_variants_to(command);
    add_out_option(command, out_);
    add_number(command, "--jobs", jobs_, 1024, "N",
               "Scenarios at once; the default fits the cores and the memory");
    add_flag(command, "--strict", policy_.strict, "Fail the run when a known breakage reproduces");
    add_list(command, "--require", policy_.required, "PATTERN",
             "Fail the run when a matching scenario is skipped");
    auto* baseline = add_value(command, "--baseline", baseline_, "RESULTS",
                               "Fail the run when a verdict is worse than in these results");
    add_flag(command, "--ab", policy_.ab,
             "Fail only on what the candidates make worse than the archive's packages")
        ->excludes(baseline);
    add_value(command, "--lock", lock_, "RESULTS", "Repeat that run with its package versions");
    add_value(command, "--budget", budget_, "DURATION",
              "Run the most telling scenarios that fit this time, as in 10m");
    add_flag(command, "--dry-run", dry_run_,
             "Only show what would run, why and for how long; for real nodes, the commands");
    add_flag(command, "--shell-on-failure", shell_on_failure_, "Open a shell on a failed node");
    add_list(command, "--gtest", google_test_flags_, "FLAG", "")->group("");
    testbed_.add_to(command, scenarios_);
  }

  ExitStatus execute() override {
    if (includes(google_test_flags_, "--gtest_list_tests")) {
      list_as_google_tests(testbed_.choose(scenarios_), google_test_flags_);
      return ExitStatus::ok;
    }
    for (const auto& input : {lock_, baseline_}) {
      if (!input.empty() && !dry_run_) refuse_to_overwrite(input, out_, policy_.ab);
    }
    const std::optional<RunResult> lock = read_lock();
    RunRequest request = request_for(testbed_.choose(scenarios_));

    Progress progress(stdout);
    auto opened = testbed_.open(progress, lock ? std::optional(lock->platform) : std::nullopt);
    auto& [backend, packages, notes, nodes] = opened;
    if (policy_.ab && origin_of(packages) == Origin::archive)
      throw InputError(
          "--ab compares the archive with a candidate, so it needs --package or --repo");
    if (lock) packages.locked = packages_of(*lock);
    request.twin = testbed_.start_on_twin(request.scenarios, opened, progress);
    request.packages = packages;
    request.notes = notes;
    request.nodes = nodes;
    request.options = testbed_.arguments(true);
    request.archive_options = testbed_.arguments(false);
    if (dry_run_ && backend->fleet() != nullptr) return show_commands(*backend, progress, request);
    if (dry_run_)
      return preview(*backend, progress, request).items.empty() ? ExitStatus::nothing_ran
                                                                : ExitStatus::ok;

    if (scenarios_.selects()) ignore_inherited_filter();
    const RunResult run =
        is_google_test_wanted(google_test_flags_)
            ? run_as_google_tests(*backend, progress, std::move(request), google_test_flags_)
            : run_scenarios(*backend, progress, std::move(request));
    progress.say(closing_summary(run, out_));
    return exit_status(run, policy_);
  }

 private:
  /// Reads the results that --lock names. Selects their scenarios, unless the user has chosen some.
  std::optional<RunResult> read_lock() {
    if (lock_.empty()) return std::nullopt;
    RunResult lock = read_results(lock_);
    if (lock.platform.packages.empty()) throw InputError(lock_ + " names no package versions");
    if (scenarios_.selects()) return lock;
    for (const auto& result : lock.scenarios) {
      scenarios_.patterns.push_back(result.variant.base_of(result.id));
      if (!result.variant.driver.empty()) scenarios_.drivers.push_back(result.variant.driver);
      if (!result.variant.kernel.empty()) scenarios_.kernels.push_back(result.variant.kernel);
    }
    return lock;
  }

  [[nodiscard]] RunRequest request_for(std::vector<Scenario> scenarios) const {
    check_required(policy_.required, scenarios);
    RunRequest request{.scenarios = std::move(scenarios),
                       .out = out_,
                       .policy = policy_,
                       .follows_candidates = !scenarios_.selects(),
                       .shard = take_shard_from_environment(),
                       .shell_on_failure = shell_on_failure_};
    if (const auto shard = scenarios_.shard()) request.shard = shard;
    if (!baseline_.empty()) request.baseline = read_results(baseline_);
    if (!budget_.empty()) request.budget = parse_budget(budget_);
    if (jobs_ > 0) request.jobs = jobs_;
    return request;
  }

  ScenarioOptions scenarios_;
  TestbedOptions testbed_;
  Policy policy_;
  std::string out_;
  std::string baseline_;
  std::string lock_;
  std::string budget_;
  int jobs_ = 0;
  bool dry_run_ = false;
  bool shell_on_failure_ = false;
  Strings google_test_flags_;
};

const SubcommandRegistration<RunCommand> run_command("run", "Run scenarios",
                                                     "run --tag smoke --out results");

}  // namespace
}  // namespace gdrlab
