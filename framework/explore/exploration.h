#pragma once

#include "framework/base/text.h"
#include "framework/explore/routes.h"

namespace gdrlab::explore {

/// What has gone wrong on a route. Two routes have the same fault if all of this is equal.
struct Fault {
  enum class Kind {
    broken_step,
    kernel_trace,
    finding,  ///< One that another route with the same packages at its end is known not to have.
  };

  Kind kind = Kind::broken_step;
  std::size_t part = 0;  ///< For a broken step: its action, or the plan's `then`.
  std::size_t step = 0;  ///< Its place in that part.
  std::string symptom;  ///< What the node printed, less what may vary. Empty if it printed nothing.
  std::string cause;    ///< Empty if it is not known.

  bool operator==(const Fault&) const = default;
};

/// How one route went.
struct Trial {
  std::optional<std::size_t> ended_at;  ///< The place of an action that broke or was refused.
  std::string refusal;                  ///< Why a step could not be tried, if one could not.
  std::optional<Fault> fault;
  std::string output;  ///< The end of what a broken step printed.

  // If every step held:
  std::string packages;  ///< A digest of their names and versions.
  Strings findings;      ///< The causes of the node's faults, the likeliest first.
  Strings not_ruled_out;

  [[nodiscard]] bool held() const { return refusal.empty() && !fault; }
};

struct Find {
  Fault fault;
  Route route;                   ///< The fewest actions that show the fault.
  std::optional<Route> witness;  ///< Another order of them that does not show it, if one is known.
  std::string output;

  // What a fresh run of its flow has shown:
  bool is_confirmed = false;
  std::string name;      ///< Of its files.
  std::string known_as;  ///< The scenario that declares it, if one does.
};

/// All that an exploration knows. With this it can go on after an interruption.
struct Exploration {
  /// By route, and by whether the plan's `then` followed it.
  std::map<std::pair<Route, bool>, Trial> trials;
  std::vector<Route> tried;  ///< The whole routes among them, in the order in which they ran.
  std::vector<Find> finds;
  Coverage coverage;
  bool is_complete = false;  ///< No route is left.

  [[nodiscard]] const Trial& trial_of(const Route& whole) const { return trials.at({whole, true}); }
};

}  // namespace gdrlab::explore
