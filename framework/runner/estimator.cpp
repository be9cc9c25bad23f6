#include "framework/runner/estimator.h"

#include <fmt/core.h>

#include <fstream>

#include "framework/base/digest.h"
#include "framework/packages/package_request.h"

namespace gdrlab {
namespace {

// Typical times for an emulated guest on a host with two cores.
constexpr Seconds typical_reboot = 50s;
constexpr Seconds typical_save = 6s;
constexpr Seconds typical_overhead = 15s;  ///< Restoring, diagnosing, and collecting the logs.
constexpr Seconds first_driver_build = 240s;
constexpr Seconds later_driver_build = 110s;  ///< With the compiler's cache.

std::string overhead_key(const Scenario& scenario) { return "overhead of " + scenario.id; }

std::string own_key(const Scenario& scenario, const std::string& phase, const std::string& step) {
  return fmt::format("{} {}: {}", scenario.id, phase, step);
}

/// The steps after the set-up, by phase, if the scenario goes as it is declared to.
std::vector<std::pair<std::string, Steps>> phases_of(const Scenario& scenario) {
  const KnownBreakage known = scenario.known_breakage.value_or(KnownBreakage{});
  return {{"when", scenario.when},
          {"then", scenario.then},
          {"remedy", known.remedy.value_or(Steps{})},
          {"instead", known.instead.value_or(Steps{})}};
}

/// The time from the end of the set-up on in which no step was running.
Seconds overhead_in(const ScenarioResult& result) {
  Seconds setup_end{};
  Seconds under_test{};
  for (const auto& step : result.steps) {
    if (!includes({"candidate", "given", "peer"}, step.phase)) {
      under_test += step.duration;
    } else if (step.start) {
      setup_end = std::max(setup_end, *step.start + step.duration + typical_save);
    }
  }
  return std::max(Seconds(), result.duration - setup_end - under_test);
}

}  // namespace

Estimator::Estimator(std::optional<fs::path> notes, const Platform& platform,
                     Involvement& involvement)
    : notes_(std::move(notes)), involvement_(involvement) {
  Digest digest;
  for (const auto& package : platform.packages) digest.field(package.sha256);
  image_ = digest.finish();
}

Estimate Estimator::of(const Scenario& scenario, const Differences& differences) {
  Estimate estimate{.rest = recall(overhead_key(scenario)).value_or(typical_overhead)};
  for (const bool of_peer : {false, true}) {
    for (const auto& [key, phase, step] : states_of(scenario, of_peer)) {
      if (!recall(key))
        estimate.setups.at(of_peer ? 1 : 0)
            .push_back({key, time_of(step, phase, scenario) + typical_save});
    }
  }
  if (const auto build = missing_build(scenario, differences)) estimate.setups[0].push_back(*build);
  for (const auto& [phase, steps] : phases_of(scenario)) {
    for (const auto& step : steps) estimate.rest += time_of(step, phase, scenario);
  }
  return estimate;
}

void Estimator::learn(const Scenario& scenario, const ScenarioResult& result) {
  if (!notes_) return;
  for (const auto& step : result.steps) {
    if (step.outcome != StepOutcome::held) continue;
    for (const auto& key : {own_key(scenario, step.phase, step.description), step.description})
      note(key, step.duration - step.build_time);
  }
  if (is_red(result.verdict) || result.verdict == Verdict::skipped) return;

  note(overhead_key(scenario), overhead_in(result));
  for (const bool of_peer : {false, true}) {
    for (const auto& state : states_of(scenario, of_peer)) note(state.key);
  }
  note(driver_build(scenario, true));
}

std::vector<Estimator::State> Estimator::states_of(const Scenario& scenario, bool of_peer) {
  if (of_peer && !scenario.peer) return {};
  std::string key = image_ + scenario.machine +
                    (needs_of(scenario).contains(Trait::infiniband) ? " infiniband" : "");
  std::vector<State> states{{key, "boot", {.verb = "first boot"}}};
  const auto add = [&](const std::string& phase, const Step& step,
                       const Involvement::Names& candidates) {
    Digest digest;
    digest.field(key)
        .field(step.description)
        .field(join(involvement_.packages_of(step, scenario), " "));
    for (const auto& [file, record, control] : involvement_.candidates()) {
      if (!of_peer && candidates.contains(record.name)) digest.field(record.sha256);
    }
    states.push_back({key = digest.finish(), phase, step});
  };

  if (const auto names = involvement_.in_image(); !of_peer && !names.empty())
    add("candidate",
        {.verb = "install",
         .description = "replace the image's " + join({names.begin(), names.end()}, ", ")},
        names);
  for (const auto& step : of_peer ? *scenario.peer : scenario.given) {
    if (!step.is_premise()) add(of_peer ? "peer" : "given", step, involvement_.of(step, scenario));
  }
  return states;
}

bool Estimator::installs_driver(const Step& step, const Scenario& scenario) const {
  return std::ranges::any_of(names_on_node(involvement_.packages_of(step, scenario)),
                             builds_driver);
}

/// What identifies the driver that the scenario's node builds. Empty if it builds none.
std::string Estimator::driver_build(const Scenario& scenario, bool with_candidates) {
  bool has_ofed = false;  // The build reads its symbols.
  for (const auto* part : {&scenario.given, &scenario.when}) {
    for (const auto& step : *part) {
      has_ofed |= contains(join(involvement_.packages_of(step, scenario), " "), "mlnx-ofed-kernel");
      if (!installs_driver(step, scenario)) continue;
      std::string key =
          image_ + scenario.variant.kernel + involvement_.packages_of(step, scenario)[0];
      if (!has_ofed) key += " without OFED";
      for (const auto& [file, record, control] : involvement_.candidates()) {
        if (with_candidates && builds_driver(record.name)) key += record.sha256;
      }
      return key;
    }
  }
  return {};
}

std::optional<Estimate::Stage> Estimator::missing_build(const Scenario& scenario,
                                                        const Differences& differences) {
  const std::string build = driver_build(scenario, true);
  if (build.empty() || recall(build)) return std::nullopt;
  if (!recall(driver_build(scenario, false))) return Estimate::Stage{build, first_driver_build};

  const auto has_other_sources = [](const auto& candidate) {
    return builds_driver(candidate.first) && contains(join(candidate.second, " "), "/usr/src/");
  };
  if (std::ranges::none_of(differences, has_other_sources)) return std::nullopt;
  return Estimate::Stage{build, later_driver_build};
}

Seconds Estimator::time_of(const Step& step, const std::string& phase,
                           const Scenario& scenario) const {
  for (const auto& key : {own_key(scenario, phase, step.description), step.description}) {
    if (const auto time = recall(key)) return *time;
  }
  // A reboot shows how fast these guests are.
  return typical_time(step, scenario) *
         (recall("reboot").value_or(typical_reboot) / typical_reboot);
}

Seconds Estimator::typical_time(const Step& step, const Scenario& scenario) const {
  static const std::map<std::string, Seconds> by_verb{
      {"boot-kernel", 150s}, {"custom", 20s},       {"cut-power", typical_reboot},
      {"diagnosis", 7s},     {"first boot", 100s},  {"gpudirect", 14s},
      {"image", 20s},        {"image-kernel", 40s}, {"initramfs", 15s},
      {"install", 25s},      {"purge", 25s},        {"reboot", typical_reboot},
      {"remove", 25s},       {"ruled-out", 7s},     {"run", 8s},
      {"upgrade", 150s}};
  const std::string packages = join(involvement_.packages_of(step, scenario), " ");
  if (step.verb == "install" && (contains(packages, "-dkms") || contains(packages, "linux-image-")))
    return 75s;
  if (by_verb.contains(step.verb)) return by_verb.at(step.verb);
  return step.inner.empty() ? 3s : typical_time(step.inner[0], scenario);
}

std::optional<Seconds> Estimator::recall(const std::string& key) const {
  double seconds = 0;
  if (!notes_ || !(std::ifstream(*notes_ / Digest().update(key).finish()) >> seconds))
    return std::nullopt;
  return Seconds(seconds);
}

// The mean with the last note damps the luck of a single run.
void Estimator::note(const std::string& key, Seconds time) const {
  const Seconds mean = (time + recall(key).value_or(time)) / 2;
  std::ofstream(notes_.value() / Digest().update(key).finish()) << mean.count();
}

}  // namespace gdrlab
