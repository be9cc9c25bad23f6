#pragma once

#include "framework/runner/estimator.h"

namespace gdrlab {

/// A scenario that could be put on the agenda.
struct Proposal {
  std::string id;
  std::map<std::string, Relevance> relevance;  ///< By what it tests, such as a candidate.
  Estimate estimate;
  bool is_required = false;
};

/// Scenarios in the order in which they start.
struct Agenda {
  struct Item {
    std::string id;
    std::string reason;
    Seconds time;
    bool is_essential;  ///< It runs whatever is left of the budget.
  };

  /// Takes again and again the proposal that tells most for its time, given those before it. The
  /// first and the required ones are taken even if they do not fit.
  static Agenda of(std::vector<Proposal> proposals, std::size_t jobs,
                   std::optional<Seconds> budget);

  std::vector<Item> items;
  Strings left_out;
  std::size_t jobs = 1;
  Seconds time{};
};

std::string describe(const Agenda& agenda);

/// From "10m", "90s" or "1h30m". Throws InputError.
Seconds parse_budget(const std::string& text);

}  // namespace gdrlab
