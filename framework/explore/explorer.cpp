#include "framework/explore/explorer.h"

#include <algorithm>

namespace gdrlab::explore {
namespace {

Route without(Route route, std::size_t action) {
  std::erase(route, action);
  return route;
}

bool shows(const Trial& trial, const Fault& fault) {
  return fault.kind == Fault::Kind::finding ? trial.held() && includes(trial.findings, fault.cause)
                                            : trial.fault == fault;
}

/// Whether `other` proves that the fault of `trial` is one of order.
bool is_witness(const Trial& other, const Trial& trial, const Fault& fault) {
  if (fault.kind != Fault::Kind::finding)
    return other.refusal.empty() && !other.ended_at && !shows(other, fault);
  return other.held() && other.packages == trial.packages &&
         !includes(other.not_ruled_out, fault.cause);
}

/// One fault can break different steps, as a conflict of two packages does in each order.
bool are_one(const Find& one, const Find& other) {
  return one.fault == other.fault ||
         (!one.fault.cause.empty() && one.fault.cause == other.fault.cause &&
          std::ranges::is_permutation(one.route, other.route));
}

class Explorer {
 public:
  Explorer(std::size_t actions, RouteRunner& runner, Exploration so_far)
      : actions_(actions), routes_(actions), runner_(runner), state_(std::move(so_far)) {
    for (const auto& route : state_.tried) routes_.note(route, state_.trial_of(route).ended_at);
    state_.coverage = routes_.coverage();
  }

  Exploration explore() && {
    for (auto route = routes_.next(); route && runner_.has_time(); route = routes_.next()) {
      routes_.note(*route, trial(*route, true).ended_at);
      state_.tried.push_back(*route);
      state_.coverage = routes_.coverage();
      runner_.save(state_);
      // Shrinking needs an order that works, so it waits for the reverse of each pair.
      if (!routes_.wants_pairs()) examine_new_routes();
    }
    examine_new_routes();
    state_.is_complete = !routes_.next();
    runner_.save(state_);
    return std::move(state_);
  }

 private:
  const Trial& trial(const Route& route, bool with_then) {
    const std::pair key(route, with_then);
    if (!state_.trials.contains(key)) {
      state_.trials[key] = runner_.run(route, with_then);
      runner_.save(state_);
    }
    return state_.trials.at(key);
  }

  void examine_new_routes() {
    for (; examined_ < state_.tried.size(); ++examined_) {
      const Route& route = state_.tried[examined_];
      if (const auto& fault = state_.trial_of(route).fault) pursue(*fault, route);
      for (std::size_t i = 0; i < examined_; ++i) {
        compare(route, state_.tried[i]);
        compare(state_.tried[i], route);
      }
    }
  }

  void compare(const Route& route, const Route& other) {
    const Trial& own = state_.trial_of(route);
    for (const auto& cause : own.findings) {
      const Fault fault{.kind = Fault::Kind::finding, .cause = cause};
      if (shows(own, fault) && is_witness(state_.trial_of(other), own, fault)) pursue(fault, route);
    }
  }

  void pursue(const Fault& fault, const Route& route) {
    if (std::ranges::count(pursued_, fault) > 0) return;
    pursued_.push_back(fault);
    Find find = shrunk(fault, route);
    if (std::ranges::any_of(state_.finds, [&](const Find& other) { return are_one(find, other); }))
      return;
    try_in_reverse(find);
    runner_.confirm(find);
    state_.finds.push_back(find);
    runner_.save(state_);
  }

  [[nodiscard]] std::optional<Route> witness_for(const Trial& faulty, const Fault& fault) const {
    std::optional<Route> found;
    for (const auto& route : state_.tried) {
      const Trial& other = state_.trial_of(route);
      if (!is_witness(other, faulty, fault)) continue;
      if (other.held()) return route;
      found = route;
    }
    return found;
  }

  [[nodiscard]] bool is_in_an_action(const Fault& fault) const {
    return fault.kind == Fault::Kind::broken_step && fault.part < actions_;
  }

  /// A bug report is worth more with an order that works.
  void try_in_reverse(Find& find) {
    if (find.witness || find.route.size() < 2) return;
    const Route reverse(find.route.rbegin(), find.route.rend());
    if (trial(reverse, !is_in_an_action(find.fault)).held()) find.witness = reverse;
  }

  /// Leaves out one action after another, for as long as the fault stays.
  Find shrunk(const Fault& fault, const Route& route) {
    const Trial& whole = state_.trial_of(route);
    const bool with_then = !is_in_an_action(fault);
    Find find{fault, route, with_then ? witness_for(whole, fault) : std::nullopt, whole.output};
    if (whole.ended_at) find.route.resize(*whole.ended_at + 1);

    for (bool has_shrunk = true; has_shrunk;) {
      has_shrunk = false;
      for (const std::size_t action : Route(find.route.rbegin(), find.route.rend())) {
        if (!with_then && action == fault.part) continue;
        has_shrunk |= try_without(action, find, with_then);
      }
    }
    return find;
  }

  /// Without an action, `then` may break in the same way for mere want of it. So a fault of order
  /// must stay one: the witness must still not show it.
  bool try_without(std::size_t action, Find& find, bool with_then) {
    if (find.route.size() == 2) try_in_reverse(find);  // If that works, both actions stay.
    const Route route = without(find.route, action);
    const std::optional<Route> witness =
        find.witness ? std::optional(without(*find.witness, action)) : std::nullopt;
    if (witness == route) return false;
    const Trial& shorter = trial(route, with_then);
    if (!shows(shorter, find.fault)) return false;
    if (witness && !is_witness(trial(*witness, with_then), shorter, find.fault)) return false;
    find = {find.fault, route, witness, shorter.output};
    return true;
  }

  std::size_t actions_;
  Routes routes_;
  RouteRunner& runner_;
  Exploration state_;
  std::size_t examined_ = 0;  ///< How many of the tried routes have been searched for faults.
  std::vector<Fault> pursued_;
};

}  // namespace

Exploration explore(std::size_t actions, RouteRunner& runner, Exploration so_far) {
  return Explorer(actions, runner, std::move(so_far)).explore();
}

}  // namespace gdrlab::explore
