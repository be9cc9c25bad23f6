#include "framework/explore/routes.h"

#include <algorithm>
#include <numeric>

namespace gdrlab::explore {
namespace {

/// A tuple that every route fails to reach, because apt refuses it, must not hold up the others.
constexpr int tries_for_a_tuple = 2;

std::vector<Route> orders_of(std::size_t actions) {
  Route route(actions);
  std::iota(route.begin(), route.end(), 0);
  std::vector<Route> all{route};
  while (std::ranges::next_permutation(route).found) all.push_back(route);
  return all;
}

Route beginning(const Route& route, std::size_t length) {
  return {route.begin(), route.begin() + static_cast<std::ptrdiff_t>(length)};
}

}  // namespace

bool follows(const Route& route, const Route& part) {
  std::size_t matched = 0;
  for (const std::size_t action : route) {
    if (matched < part.size() && action == part[matched]) ++matched;
  }
  return matched == part.size();
}

Routes::Tuples::Tuples(std::size_t actions, std::size_t length) {
  if (length > actions) return;
  for (const auto& route : orders_of(actions))
    uncovered[beginning(route, length)] = tries_for_a_tuple;
  all = uncovered.size();
}

std::size_t Routes::Tuples::gain_from(const Route& route) const {
  return static_cast<std::size_t>(std::ranges::count_if(
      uncovered, [&](const auto& each) { return each.second > 0 && follows(route, each.first); }));
}

bool Routes::Tuples::has_tries() const {
  return std::ranges::any_of(uncovered, [](const auto& each) { return each.second > 0; });
}

void Routes::Tuples::note(const Route& route, std::size_t begun) {
  const Route reached = beginning(route, begun);
  std::erase_if(uncovered, [&](const auto& each) { return follows(reached, each.first); });
  for (auto& [tuple, tries] : uncovered) tries -= follows(route, tuple) ? 1 : 0;
}

Routes::Routes(std::size_t actions)
    : open_(orders_of(actions)),
      possible_(open_.size()),
      pairs_(actions, 2),
      triples_(actions, 3) {}

std::optional<Route> Routes::next() const {
  if (open_.empty()) return std::nullopt;
  // Neighbours in lexical order share the most.
  if (!pairs_.has_tries() && !triples_.has_tries()) return open_.front();
  std::vector<std::tuple<std::size_t, std::size_t, std::size_t>> merits;
  for (const auto& route : open_)
    merits.emplace_back(pairs_.gain_from(route), triples_.gain_from(route),
                        shared_beginning(route));
  return *(open_.begin() + (std::ranges::max_element(merits) - merits.begin()));
}

std::size_t Routes::shared_beginning(const Route& route) const {
  std::ptrdiff_t longest = 0;
  for (const auto& other : tried_)
    longest = std::max(longest, std::ranges::mismatch(route, other).in1 - route.begin());
  return static_cast<std::size_t>(longest);
}

void Routes::note(const Route& route, std::optional<std::size_t> ended_at) {
  const Route begun = beginning(route, ended_at ? *ended_at + 1 : route.size());
  std::erase_if(open_, [&](const Route& each) {
    return std::equal(begun.begin(), begun.end(), each.begin());
  });
  tried_.push_back(route);
  pairs_.note(route, begun.size());
  triples_.note(route, begun.size());
}

Coverage Routes::coverage() const {
  return {{possible_ - open_.size(), possible_}, pairs_.share(), triples_.share()};
}

}  // namespace gdrlab::explore
