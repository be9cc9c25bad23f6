#pragma once

#include <map>
#include <optional>
#include <vector>

namespace gdrlab::explore {

/// Some of a plan's actions in an order, by their numbers.
using Route = std::vector<std::size_t>;

struct Share {
  std::size_t done = 0;
  std::size_t all = 0;
};

struct Coverage {
  Share routes;  ///< Those that were tried, or that begin as one did that ended early.
  Share pairs;
  Share triples;
};

/// Chooses the next order of some actions to try. An ordered pair or triple is covered once a route
/// has begun its actions in that order, with or without others between them.
class Routes {
 public:
  explicit Routes(std::size_t actions);

  /// The route that covers the most new pairs, and then triples. Among equals, it is the one that
  /// shares the longest beginning with an earlier route.
  [[nodiscard]] std::optional<Route> next() const;

  /// If an action broke or was refused, `ended_at` is its place in the route. No route with the
  /// same beginning is offered after that.
  void note(const Route& route, std::optional<std::size_t> ended_at);

  [[nodiscard]] bool wants_pairs() const { return pairs_.has_tries(); }
  [[nodiscard]] Coverage coverage() const;

 private:
  /// The ordered selections of one length.
  struct Tuples {
    Tuples(std::size_t actions, std::size_t length);
    [[nodiscard]] std::size_t gain_from(const Route& route) const;
    [[nodiscard]] bool has_tries() const;
    [[nodiscard]] Share share() const { return {all - uncovered.size(), all}; }
    void note(const Route& route, std::size_t begun);

    std::map<Route, int> uncovered;  ///< With the tries that each has left.
    std::size_t all = 0;
  };

  [[nodiscard]] std::size_t shared_beginning(const Route& route) const;

  std::vector<Route> open_;
  std::vector<Route> tried_;
  std::size_t possible_;
  Tuples pairs_;
  Tuples triples_;
};

/// Whether the route has all of `part`'s actions, in that order.
bool follows(const Route& route, const Route& part);

}  // namespace gdrlab::explore
