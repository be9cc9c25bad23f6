#pragma once

#include "framework/results/result.h"
#include "framework/runner/relevance.h"

namespace gdrlab {

/// The work that a scenario has before it.
struct Estimate {
  /// Work that is done once, for all scenarios that name its product: a saved state, or a build.
  struct Stage {
    std::string product;
    Seconds time;
  };

  std::array<std::vector<Stage>, 2> setups;  ///< The node's and the peer's, which run side by side.
  Seconds rest{};
};

/// Tells how long scenarios will take, from notes on earlier runs. A step that has never run gets a
/// typical time. A state that was once made is taken to be still in the cache.
class Estimator {
 public:
  /// Without a folder, nothing is known and nothing is learnt.
  Estimator(std::optional<fs::path> notes, const Platform& platform, Involvement& involvement);

  Estimate of(const Scenario& scenario, const Differences& differences);

  /// `result` is of a run with the candidates, if there are any.
  void learn(const Scenario& scenario, const ScenarioResult& result);

 private:
  /// A set-up step, and the state that it makes.
  struct State {
    std::string key;
    std::string phase;
    Step step;
  };

  std::vector<State> states_of(const Scenario& scenario, bool of_peer);
  std::string driver_build(const Scenario& scenario, bool with_candidates);
  std::optional<Estimate::Stage> missing_build(const Scenario& scenario,
                                               const Differences& differences);
  [[nodiscard]] bool installs_driver(const Step& step, const Scenario& scenario) const;
  [[nodiscard]] Seconds time_of(const Step& step, const std::string& phase,
                                const Scenario& scenario) const;
  [[nodiscard]] Seconds typical_time(const Step& step, const Scenario& scenario) const;
  [[nodiscard]] std::optional<Seconds> recall(const std::string& key) const;
  void note(const std::string& key, Seconds time = {}) const;

  std::optional<fs::path> notes_;
  std::string image_;  ///< A digest of its packages.
  Involvement& involvement_;
};

}  // namespace gdrlab
