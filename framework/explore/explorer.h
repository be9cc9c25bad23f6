#pragma once

#include "framework/explore/exploration.h"

namespace gdrlab::explore {

/// What the search needs of the world.
class RouteRunner {
 public:
  virtual ~RouteRunner() = default;

  virtual Trial run(const Route& route, bool with_then) = 0;

  /// Fills in the rest of a find that has been shrunk.
  virtual void confirm(Find& find) = 0;

  /// Called after each trial and each find.
  virtual void save(const Exploration& exploration) = 0;

  /// Whether to start another whole route. A fault is always shrunk and confirmed.
  [[nodiscard]] virtual bool has_time() const = 0;
};

/// Tries orders of that many actions, and goes on from `so_far`. No trial is run twice.
Exploration explore(std::size_t actions, RouteRunner& runner, Exploration so_far = {});

}  // namespace gdrlab::explore
